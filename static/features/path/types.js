// The shapes of the answers about the critical path. See docs/critical-path.md.

/**
 * Where an interval is drawn. Without a depth, it is looked for at the top of its stack.
 * @typedef {{node: number, track_id: number | null, row: number | null, depth?: number | null}} Seat
 */

/**
 * @typedef {object} StepFacts
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {string} kind
 * @property {string} name for a gap, its reason
 * @property {number | null} interval_id null for a gap and for the runtime
 * @property {number} [about_id] what a gap held up, or the runtime's longest piece
 * @property {number} [count] of steps merged; the rest describes the longest
 */

/** @typedef {StepFacts & Seat} Step */

/**
 * @typedef {object} Total
 * @property {number} ns
 * @property {number} steps
 * @property {{interval_id: number, start_ns: number, stop_ns: number} | null} longest
 */

/**
 * @typedef {object} PathSummary
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {number} step_count
 * @property {number} explained_share
 * @property {{code: string, message: string}[]} warnings
 * @property {(Total & {activity: string})[]} by_activity
 * @property {(Total & {kind: string})[]} by_kind
 * @property {(Total & {reason: string})[]} by_gap
 * @property {(Total & {kind: string | null, name: string | null, gap_ns: number})[]} by_name
 * @property {(Total & {name: string | null, total_ns: number})[]} by_range
 * @property {(Total & {node: number})[]} by_node
 */

/**
 * @typedef {Seat & {interval_id: number, kind: string, name: string, start_ns: number,
 *     stop_ns: number}} Mention
 */

/** @typedef {Mention & {at_ns: number, within: Mention | null}} Reason */
/** @typedef {Mention & {at_ns: number, own_ns: number}} Neighbour */
/** @typedef {'launched_by' | 'waited_for' | 'held_by'} ReasonKey */

/**
 * @typedef {object} WhyFacts
 * @property {number} ready_ns
 * @property {number} running_ns
 * @property {ReasonKey | 'itself' | null} decided_by
 * @property {boolean} uncertain
 * @property {Neighbour[]} causes
 * @property {Neighbour[]} effects
 */

/** @typedef {Mention & WhyFacts & Record<ReasonKey, Reason | null>} Why */

/**
 * @typedef {object} Slack
 * @property {number} threshold_ns
 * @property {number} nearly_critical_count
 * @property {(Mention & {slack_ns: number})[]} nearly_critical
 */

/**
 * @typedef {object} ClockReport
 * @property {number} messages
 * @property {number} early_messages_raw
 * @property {number} violation_raw_ns
 * @property {number} early_messages
 * @property {number} violation_ns
 */

/**
 * @typedef {object} Prediction
 * @property {number} recorded_ns
 * @property {number} predicted_ns
 * @property {{target: string, factor: number, matches: number}[]} scales
 * @property {string[]} assumptions
 */

/** @typedef {{path: string, stage: string, fraction: number}} Work */

export {};
