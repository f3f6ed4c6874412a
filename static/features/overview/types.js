// The shapes of the overview. See docs/findings.md.

/** @import {Stretch} from '../../api/types.js' */

/** @typedef {{kind: string, name?: string, ns: number, doubtful_ns: number, longest: Stretch | null}} Share */

/**
 * @typedef {object} Machine
 * @property {number} nodes
 * @property {number} hosts
 * @property {{name: string, count: number}[]} processors
 */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {string} title
 * @property {number} cost_ns
 * @property {number} share
 * @property {boolean} overlaps
 * @property {'blind_spot' | 'cause' | 'symptom'} group
 * @property {{text: string, link: Stretch}[]} notes
 * @property {string} advice
 * @property {Stretch} link
 * @property {{name: string, ns: number, count: number, link: Stretch}[]} evidence
 * @property {string | null} backtrace
 */

/**
 * @typedef {object} Findings
 * @property {{start_ns: number, stop_ns: number, nodes: number[] | null} | null} within null for the whole run
 * @property {boolean} [scope_needs_server] an exported page gave the whole run in place of a region
 * @property {number} window_ns the path's length in the window, which shares are of
 * @property {number} path_ns the part of that on the chosen nodes
 * @property {number} explained_ns
 * @property {{reason: string, ns: number}[]} unexplained
 * @property {number} tail_ns how long the logs go on after the path's end
 * @property {{message: string}[]} path_warnings
 * @property {(Share & {activity: string})[]} by_activity
 * @property {Share[]} by_kind
 * @property {Share[]} biggest
 * @property {Finding[]} findings
 */

export {};
