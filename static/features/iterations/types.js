// The shapes of /iteration-bars and /iteration-costs. See docs/routes.md.

/**
 * One iteration, or several neighbours merged.
 * @typedef {object} Bar
 * @property {number} first
 * @property {number} count
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {number} warm_up_count
 * @property {number} slow_count
 * @property {number} longest_index
 * @property {number} longest_ns
 * @property {Record<string, number>} by_cause the sums over its iterations
 */

/** @typedef {{cause: string, name: string | null, source: string | null, ns: number, interval_id: number}} Cost */

/**
 * @typedef {object} Iteration
 * @property {number} index
 * @property {number} start_ns
 * @property {number} stop_ns
 * @property {'warm-up' | 'steady' | 'slow'} class
 * @property {Cost[]} costs
 */

/**
 * The answer for a run with a loop. Any other has no iterations, and nulls.
 * @typedef {object} Chart
 * @property {number} iteration_count
 * @property {Iteration} typical
 * @property {Iteration} longest after the warm-up
 * @property {Bar[]} bars
 */

export {};
