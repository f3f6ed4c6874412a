// The shape of /efficiency. See docs/efficiency.md.

/** @import {Stretch} from '../../api/types.js' */

/**
 * @typedef {object} Factors
 * @property {number | null} parallel_efficiency
 * @property {number | null} load_balance
 * @property {number | null} communication_efficiency
 */

/** @typedef {{node: number, useful_ns: number}} Rank */

/**
 * @typedef {object} Levels
 * @property {string} name
 * @property {number} count
 * @property {(Factors & {count: number, busiest: Rank, idlest: Rank}) | null} ranks
 * @property {Factors | null} threads
 */

/** @typedef {{ns: number, count: number, link: Stretch}} Sum */
/** @typedef {{name: string | null, source: string | null}} Place */

/**
 * @typedef {object} Device
 * @property {number} node
 * @property {string} name
 * @property {number | null} idle_share
 * @property {number | null} overlap_share
 * @property {number} span_ns
 * @property {number} outside_ns
 * @property {number} waiting_ns
 * @property {number} communication_ns
 * @property {number} exposed_ns
 */

/** @typedef {{count: number, bytes: number, unsized: number}} Amount */

/**
 * @typedef {object} Accounts
 * @property {{start_ns: number, stop_ns: number, nodes: number[] | null} | null} within
 * @property {string | null} unknown_because
 * @property {number} elapsed_ns
 * @property {number} set_up_ns
 * @property {number} unused_ns
 * @property {(Factors & Levels)[]} processors
 * @property {(Sum & {class: string})[]} waits
 * @property {(Sum & Place & {class: string})[]} waiting_lines
 * @property {(Sum & Place & {node: number | null})[]} wait_causes
 * @property {number} traced_ns
 * @property {Device[]} devices
 * @property {{messages: Amount, collectives: Amount, with_absent_ranks: number}} traffic
 * @property {boolean} [scope_needs_server] an exported page gave the whole run's answer instead
 */

/** @typedef {Factors & Accounts} Efficiency */

export {};
