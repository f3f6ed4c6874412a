// The source lines of the intervals on screen. Painters cannot wait, so a frame notes the ids that
// it lacks, and these are fetched in batches after it.

/** @import {ProfileData} from '../../core/data/profile-data.js' */

/** So many ids keep a URL under the 8 KiB that proxies usually allow. */
const BATCH = 400;
const MAX_REQUESTS = 2;
const MAX_KEPT = 500_000;

export class Sources {
    #data;
    /** @type {Map<number, string | null>} Null is no line, or one that is on its way. */
    #known = new Map();
    /** @type {Set<number>} */
    #wanted = new Set();
    #pending = 0;

    /** @param {ProfileData} data */
    constructor(data) {
        this.#data = data;
    }

    get busy() {
        return this.#pending > 0;
    }

    /** @param {number} id */
    get(id) {
        const source = this.#known.get(id);
        if (source === undefined && this.#wanted.size < BATCH * MAX_REQUESTS) this.#wanted.add(id);
        return source ?? null;
    }

    /** What does not fit is asked for again by the frame that the answers bring. */
    fetchWanted() {
        const ids = [...this.#wanted];
        this.#wanted.clear();
        while (ids.length && this.#pending < MAX_REQUESTS) this.#fetch(ids.splice(0, BATCH));
    }

    /** @param {number[]} ids */
    async #fetch(ids) {
        const { client, listener } = this.#data;
        if (this.#known.size >= MAX_KEPT) this.#known.clear();
        for (const id of ids) this.#known.set(id, null);
        this.#pending++;
        try {
            const { sources } = await client.get('/interval-sources', { ids: ids.join() });
            ids.forEach((id, i) => this.#known.set(id, sources[i]));
        } catch (error) {
            listener.failed(error);
        }
        this.#pending--;
        listener.arrived();
    }
}
