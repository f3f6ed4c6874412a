// A cache of intervals for painters, which cannot wait. An outline is a whole interval with its
// outermost ancestor, where a tile has only a slice of it.

/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {ProfileData} from './profile-data.js' */

/** @typedef {{interval: IntervalDetails, root: Interval | null}} Outline */

const MAX_KEPT = 4096;
const MAX_REQUESTS = 2;

export class Outlines {
    #data;
    /** @type {Map<number, Outline | null>} */
    #known = new Map();
    #pending = 0;

    /** @param {ProfileData} data */
    constructor(data) {
        this.#data = data;
    }

    get busy() {
        return this.#pending > 0;
    }

    /**
     * Gives null until the outline has been fetched, and then another frame is drawn.
     * @param {number} id
     */
    get(id) {
        if (!this.#known.has(id) && this.#pending < MAX_REQUESTS) this.#fetch(id);
        return this.#known.get(id) ?? null;
    }

    /** @param {number} id */
    async #fetch(id) {
        if (this.#known.size >= MAX_KEPT) this.#known.clear();
        this.#known.set(id, null);
        this.#pending++;
        try {
            const interval = await this.#data.client.interval(id, 0);
            this.#known.set(id, { interval, root: interval.ancestors[0] ?? null });
        } catch (error) {
            this.#data.listener.failed(error);
        }
        this.#pending--;
        this.#data.listener.arrived();
    }
}
