// Answers about memories, traffic and relatives, as in docs/api.md.

/** @import {Interval} from '../../api/types.js' */

/**
 * @typedef {object} Memory
 * @property {number} track_id
 * @property {number} node
 * @property {string} name
 * @property {number} capacity 0 if unknown
 * @property {number} peak
 * @property {number} peak_ns
 */

/**
 * @typedef {object} Alive
 * @property {number} at_ns
 * @property {number} live_bytes
 * @property {number} live_count
 * @property {(Interval & {size: number})[]} instances
 */

/**
 * @typedef {object} Flow
 * @property {string} name
 * @property {string | null} source
 * @property {number | null} source_node
 * @property {string | null} target
 * @property {number | null} target_node
 * @property {number} first_id
 * @property {number} bytes
 * @property {number} transfers
 * @property {number} time_ns
 */

/** @typedef {{bytes: number, transfers: number, flows: Flow[]}} Traffic */

/**
 * @typedef {object} Relatives
 * @property {Interval | null} creator
 * @property {Interval | null} task
 * @property {Interval | null} parent_task
 * @property {Interval | null} previous
 * @property {Interval[]} children
 * @property {number} child_count
 * @property {Interval[]} parts
 * @property {number} part_count
 * @property {string | null} mapper
 * @property {number | null} bytes_per_s
 * @property {number} running_ns
 * @property {number} blocked_ns
 * @property {number} waiting_ready_ns
 */

export {};
