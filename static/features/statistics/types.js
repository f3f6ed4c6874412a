// The answers of /statistics, as docs/statistics.md describes them.

/**
 * @typedef {object} Sums A row of any view.
 * @property {string} kind
 * @property {string} name
 * @property {string} [source] in the view by line
 * @property {number} count
 * @property {number} total_ns
 * @property {number} self_ns
 * @property {number} waiting_ns
 */

/**
 * @typedef {object} Spread
 * @property {number} cut_count
 * @property {number} mean_ns
 * @property {number} deviation_ns
 * @property {number} min_ns
 * @property {number} p50_ns
 * @property {number} p90_ns
 * @property {number} p99_ns
 * @property {number} max_ns
 * @property {boolean} exact
 * @property {number[]} bar_edges_ns
 * @property {number[]} bar_counts
 */

/** @typedef {Sums & Spread} NameRow */
/** @typedef {Sums & {depth: number}} TreeRow */
/** @typedef {{view: 'names', rows: NameRow[]} | {view: 'lines', rows: NameRow[]} | {view: 'top-down' | 'bottom-up', rows: TreeRow[]}} Statistics */

export {};
