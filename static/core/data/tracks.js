// The tree of tracks, fetched a node at a time.

/** @import {Track} from '../../api/types.js' */
/** @import {ProfileData} from './profile-data.js' */

const MAX_REQUESTS = 4;

/** @param {number} id of a track or an interval */
export function nodeOf(id) {
    return Math.floor(id / 2 ** 32);
}

export class Tracks {
    #data;
    /** @type {Map<number, Track>} */
    #byId = new Map();
    /** @type {Map<number | null, Track[]>} */
    #children = new Map();
    /** @type {Map<number, Promise<void>>} */
    #loads = new Map();
    #pending = 0;

    /** @param {ProfileData} data */
    constructor(data) {
        this.#data = data;
        this.nodes = new Map(data.profile.nodes.map((info) => [info.node, info]));
    }

    get busy() {
        return this.#pending > 0;
    }

    /** @param {number | null} id */
    get(id) {
        return id === null ? undefined : this.#byId.get(id);
    }

    /** @param {number} id */
    childrenOf(id) {
        return this.#children.get(id) ?? [];
    }

    /**
     * A track with those above it, from its node down.
     * @param {number | null} id
     */
    pathTo(id) {
        const path = [];
        for (let track = this.get(id); track; track = this.get(track.parent_id))
            path.unshift(track);
        return path;
    }

    /** @param {number} node */
    offsetOf(node) {
        return this.nodes.get(node)?.offset_ns ?? 0;
    }

    /**
     * Loads a node that is on screen, unless others are keeping the server busy. Their arrival
     * draws a new frame, which asks again.
     * @param {number} node
     */
    want(node) {
        if (this.#pending < MAX_REQUESTS) this.load(node);
    }

    /** @param {number} node */
    load(node) {
        const load = this.#loads.get(node) ?? this.#fetch(node);
        this.#loads.set(node, load);
        return load;
    }

    /** @param {number} node */
    async #fetch(node) {
        if (!this.nodes.has(node)) return;
        this.#pending++;
        try {
            /** @type {{tracks: Track[]}} */
            const { tracks } = await this.#data.client.get('/tracks', { node });
            for (const track of tracks) {
                const siblings = this.#children.get(track.parent_id) ?? [];
                siblings.push(track);
                this.#children.set(track.parent_id, siblings);
                this.#byId.set(track.id, track);
            }
        } catch (error) {
            this.#data.listener.failed(error);
        }
        this.#pending--;
        this.#data.listener.reshaped();
    }
}
