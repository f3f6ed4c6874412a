// The answers about SQL, as docs/sql.md describes them.

/** @typedef {string | number | null} Cell */

/**
 * @typedef {object} QueryAnswer
 * @property {{name: string, is_interval: boolean}[]} columns
 * @property {Cell[][]} rows
 * @property {string | null} next
 */

/** @typedef {{name: string, summary: string, columns: string[]}} Table */

export {};
