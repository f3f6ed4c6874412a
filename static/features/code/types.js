// The answer of /code: see docs/sources.md.

/** @import {Stretch} from '../../api/types.js' */

/**
 * @typedef {object} LineCost
 * @property {string} source
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} ns
 * @property {Stretch | null} link
 */
/**
 * @typedef {object} Costs
 * @property {'iteration' | 'run'} per
 * @property {'shown' | 'absent' | 'withheld' | 'exported'} code
 * @property {number} whole_ns
 * @property {LineCost[]} lines
 */
/**
 * @typedef {object} Listing
 * @property {string} file
 * @property {string | null} path
 * @property {string | null} problem
 * @property {string[]} text
 */

export {};
