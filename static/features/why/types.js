// The shape of an answer to "why". See docs/critical-path.md.

/** @import {Mention} from '../path/types.js' */

/** @typedef {Mention & {at_ns: number, within: Mention | null}} Moment */
/** @typedef {Mention & {at_ns: number, own_ns: number}} Neighbour */
/** @typedef {'launched_by' | 'waited_for' | 'held_by'} ReasonKey */
/** @typedef {{reason: string, start_ns: number, stop_ns: number}} Gap */

/**
 * @typedef {object} Skipped
 * @property {number} links
 * @property {number} ns
 * @property {number} unexplained_ns
 * @property {Moment} longest
 * @property {number} longest_ns
 */

/**
 * @typedef {object} WhyFacts
 * @property {number} ready_ns
 * @property {number} running_ns
 * @property {ReasonKey | 'itself' | null} decided_by
 * @property {boolean} uncertain
 * @property {number} blind_ns
 * @property {Moment | null} guess what ended just before the end of a wait that the logs hide
 * @property {boolean} [guess_needs_server] an exported page does not have the guess
 * @property {Gap[]} gaps
 * @property {Moment | null} moment the one that was asked about
 * @property {(Moment & {in_runtime: boolean}) | null} decided where the path goes on
 * @property {Skipped | null} skipped
 * @property {Neighbour[]} causes
 * @property {Neighbour[]} effects
 */

/** @typedef {Mention & WhyFacts & Record<ReasonKey, Moment | null>} Why */

export {};
