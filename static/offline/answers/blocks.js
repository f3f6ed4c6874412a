// Finds the block that holds an interval, an iteration or some attributes.

import { Columns } from './columns.js';
import { damaged, leftOut } from './refusal.js';

/** @import {Store} from '../store.js' */

/**
 * @typedef {object} About
 * @property {string[]} kinds this and the next two are the names of stored numbers
 * @property {string[]} dependencies
 * @property {string[]} reasons
 * @property {string[]} facts
 * @property {[number, number][]} counts each node, and how many intervals it has
 * @property {number} shortest_stall_ns
 * @property {number} block_intervals
 * @property {number} block_attributes
 * @property {number} block_contents
 * @property {number} block_iterations
 */

export const IDS_IN_NODE = 2 ** 32;

/** @param {number} id */
export function nodeOf(id) {
    return Math.floor(id / IDS_IN_NODE);
}

/**
 * An id's place in its block.
 * @param {number} id
 * @param {number} size of a block
 */
export function placeIn(id, size) {
    return ((id % IDS_IN_NODE) - 1) % size;
}

export class Blocks {
    #store;
    #counts;

    /**
     * @param {Store} store
     * @param {About} about
     */
    constructor(store, about) {
        this.#store = store;
        this.#counts = new Map(about.counts);
        this.about = about;
    }

    /** @param {number} id */
    hasInterval(id) {
        const index = id % IDS_IN_NODE;
        return index >= 1 && index <= (this.#counts.get(nodeOf(id)) ?? 0);
    }

    /**
     * A block that the site must have. It is shared, so the caller must not change it.
     * @template Decoded
     * @param {string} key
     * @param {(bytes: Uint8Array) => Decoded} decode
     * @returns {Promise<Decoded>}
     */
    async load(key, decode) {
        const block = await this.#store.load(`answers/${key}`, decode);
        if (block !== null) return block;
        const refusal = await this.#store.text(`refusals/${key}`);
        throw refusal === null ? damaged() : leftOut(refusal);
    }

    /**
     * @param {string} key
     * @returns {Promise<any>}
     */
    json(key) {
        return this.load(key, (bytes) => JSON.parse(new TextDecoder().decode(bytes)));
    }

    /**
     * The block of one sort that holds an interval, and the interval's place in it.
     * @template Decoded
     * @param {'places' | 'links' | 'gates'} sort
     * @param {number} id
     * @param {(columns: Columns) => Decoded} decode
     * @returns {Promise<[Decoded, number]>}
     */
    async holding(sort, id, decode) {
        const place = placeIn(id, this.about.block_intervals);
        const key = `${sort}/${id - place}`;
        return [await this.load(key, (bytes) => decode(new Columns(bytes))), place];
    }
}
