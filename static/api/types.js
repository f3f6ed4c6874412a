// The answers that the core and the pages use. A feature declares its own. See docs/routes.md.

/**
 * @typedef {object} ProfileEntry
 * @property {string} id
 * @property {string} name
 * @property {'importing' | 'ready' | 'failed'} state
 * @property {{stage: string, fraction: number}} [progress]
 * @property {string} [error]
 * @property {string} [pinned_id] once it is ready: means this run, whatever comes in its place
 */

/**
 * @typedef {{duration_ns: number, interval_count: number, node_count: number,
 *     busy_percent: number[]}} Preview
 * @typedef {'auto' | 'one' | 'separate'} Grouping
 * @typedef {ProfileEntry & {path: string | null, size: number, modified: number,
 *     grouping: {chosen: Grouping, why: string | null, other: Grouping | null},
 *     preview: Preview | null}} LibraryEntry Outside a library, it has only a ProfileEntry's keys.
 * @typedef {{profiles: LibraryEntry[], total: number, next: string | null,
 *     library: {upload_limit: number} | null}} Listing
 */

/**
 * @typedef {{trait: string, value: string, kind: string | null, is_part: boolean,
 *     at_start: boolean}} Trait
 */

/** @typedef {{node: number, host: string | null, offset_ns: number, track_id: number}} NodeInfo */

/**
 * @typedef {object} Profile
 * @property {string} format
 * @property {string} id
 * @property {string} name
 * @property {string} fingerprint
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {number} interval_count
 * @property {{code: string, count: number, message: string}[]} warnings
 * @property {NodeInfo[]} nodes
 * @property {Trait[]} traits
 * @property {string[]} groups
 * @property {string[]} group_kinds the kind of the tracks in each of those
 * @property {string[]} task_names
 */

/**
 * @typedef {object} Track
 * @property {number} id
 * @property {number | null} parent_id
 * @property {number} node
 * @property {string} name
 * @property {string} kind
 * @property {number} rows
 * @property {number[]} depths
 * @property {number} count
 * @property {'busy' | 'bytes' | 'value' | null} plot
 * @property {number | null} capacity
 * @property {number | null} peak
 * @property {{min?: number, max?: number} | null} [details] a counter's range
 */

/**
 * @typedef {object} Interval
 * @property {number} id
 * @property {number} node
 * @property {number | null} track_id
 * @property {string} kind
 * @property {string} name
 * @property {number} start_ns
 * @property {number} stop_ns
 */

/** @typedef {Interval & {dependency: string, at_ns: number | null, source?: string | null}} Dependency */

/**
 * @typedef {object} Surroundings
 * @property {number | null} row
 * @property {number | null} depth
 * @property {number | null} created_ns
 * @property {number | null} ready_ns
 * @property {Interval[]} ancestors
 * @property {Record<string, unknown>} metadata
 * @property {Dependency[]} causes
 * @property {Dependency[]} effects
 * @property {number} cause_count
 * @property {number} effect_count
 */

/** @typedef {Interval & Surroundings & {source?: string | null}} IntervalDetails */

/**
 * @typedef {object} Utilization
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {number} capacity what a value of 1 stands for
 * @property {boolean} [of_peak] whether that is only a peak, since a capacity is unknown
 * @property {number[]} values
 * @property {{node: number, track_id: number, capacity: number, of_peak?: boolean, values: number[]}[]} nodes
 */

/**
 * Where an interval is drawn. Without a depth, it is looked for at the top of its stack.
 * @typedef {{node: number, track_id: number | null, row: number | null, depth?: number | null}} Seat
 */

/** @typedef {{interval_id: number, start_ns: number, stop_ns: number}} Stretch Of an interval. */

/** @typedef {{path: string, stage: string, fraction: number}} Work A slow request. */

export {};
