// The shapes of the overview. See docs/findings.md.

/** @import {Stretch} from '../../api/types.js' */

/** @typedef {{kind: string, name?: string, ns: number, doubtful_ns: number, longest: Stretch | null}} Share */

/**
 * @typedef {object} Machine
 * @property {number} nodes
 * @property {number} hosts
 * @property {{name: string, count: number}[]} processors
 */

/** @typedef {{name: string | null, source: string | null, node: number | null}} Subject */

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
 * @property {Subject} subject
 * @property {{name: string, ns: number, count: number, subject: Subject, link: Stretch}[]} evidence
 * @property {string | null} backtrace
 */

/**
 * The idle time of one kind of processor. Times are means for one of them.
 * @typedef {object} Idle
 * @property {string} name
 * @property {number} count
 * @property {number} ns
 * @property {number} share
 * @property {{text: string, share: number, subjects: (Omit<Subject, 'node'> & {link: Stretch})[]}[]} causes
 */

/** @typedef {{ns: number, lead_in_ns?: number, parts: {name: string | null, ns: number, link: Stretch}[]}} Side */

/**
 * The loop after its warm-up. Costs are means for one iteration.
 * @typedef {object} Steady
 * @property {number} iterations
 * @property {number} median_ns
 * @property {number} mean_ns
 * @property {number} warm_up_count
 * @property {number} slow_count
 * @property {string} found_by
 * @property {number} path_ns
 * @property {number} explained_share
 * @property {{index: number, start_ns: number, stop_ns: number}} typical
 * @property {{source: string | null, name: string | null, ns: number, work_ns: number, link: Stretch}[]} by_source
 * @property {Side['parts']} without_source
 * @property {Side} start_up
 * @property {Side} shutdown
 * @property {Finding[]} findings
 * @property {Idle[]} idle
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
 * @property {{code: string, message: string}[]} path_warnings
 * @property {(Share & {activity: string})[]} by_activity
 * @property {Share[]} by_kind
 * @property {number} iteration_count
 * @property {string | null} why_no_iterations in a cut
 * @property {Share[]} biggest
 * @property {Steady | null} steady
 * @property {Finding[]} findings
 * @property {Idle[]} idle
 */

export {};
