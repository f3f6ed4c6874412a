// The shapes of the answers about the critical path. See docs/critical-path.md.

/** @import {Seat, Stretch} from '../../api/types.js' */

/** @typedef {'inferred' | 'blind' | 'unsure' | 'absent'} Doubt */

/**
 * @typedef {object} StepFacts
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {string} kind
 * @property {string} name for a gap, its reason
 * @property {number | null} interval_id null for a gap and for the runtime
 * @property {number} [about_id] what a gap held up, or the runtime's longest piece
 * @property {string | null} [source]
 * @property {Doubt} [doubt] why it does not count as explained
 * @property {number} [count] how many steps were merged into it; its other facts are the longest one's
 */

/** @typedef {StepFacts & Seat} Step */

/**
 * @typedef {object} Total
 * @property {number} ns
 * @property {number} doubtful_ns the part of `ns` on steps with a doubt
 * @property {number} steps
 * @property {Stretch | null} longest
 */

/**
 * @typedef {object} PathSummary
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {number} step_count
 * @property {number} path_ns
 * @property {number} explained_ns
 * @property {number} explained_share
 * @property {number} inferred_ns
 * @property {number} blind_ns
 * @property {number} unsure_ns
 * @property {number} absent_ns
 * @property {{code: string, message: string}[]} warnings
 * @property {(Total & {activity: string})[]} by_activity
 * @property {(Total & {kind: string})[]} by_kind
 * @property {(Total & {reason: string})[]} by_gap
 * @property {(Total & {kind: string | null, name: string | null, gap_ns: number})[]} by_name
 * @property {(Total & {name: string | null, total_ns: number})[]} by_range
 * @property {(Total & {source: string | null, gap_ns: number})[]} by_source
 * @property {(Total & {node: number})[]} by_node
 */

/**
 * @typedef {Seat & {interval_id: number, kind: string, name: string, start_ns: number,
 *     stop_ns: number, source?: string | null}} Mention
 */

/**
 * @typedef {object} Slack
 * @property {number} threshold_ns
 * @property {number} nearly_critical_count
 * @property {(Mention & {slack_ns: number})[]} nearly_critical
 */

export {};
