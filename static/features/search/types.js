// The answers of the search routes: see docs/search.md.

/**
 * @typedef {object} Match
 * @property {number} interval_id
 * @property {number} node
 * @property {number} track_id
 * @property {string} kind
 * @property {string} name
 * @property {number} start_ns
 * @property {number} stop_ns
 */

/**
 * @typedef {object} Matches
 * @property {number} count
 * @property {number} total_ns
 * @property {{kind: string, count: number}[]} kinds
 * @property {number} start_ns of the bins
 * @property {number} stop_ns
 * @property {number[]} bins
 * @property {number} offset how many matches come before this page
 * @property {Match[]} matches
 * @property {{message: string}[]} warnings
 */

/** @typedef {[start: number, stop: number][]} SpanList */
/** @typedef {{track_id: number, row: number, depth: number, spans: SpanList}} MatchStrip */
/** @typedef {{truncated: boolean, strips: MatchStrip[]}} MatchSpans */

export {};
