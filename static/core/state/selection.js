// Turns the selected id into the interval's details, and finds how deep its task's stack goes.

import { levelFor, sourceOf } from '../data/tiles.js';
import { messageOf } from '../../util/dom.js';

/** @import {Why} from '../../features/path/types.js' */
/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {ProfileData} from '../data/profile-data.js' */
/** @import {Store} from './store.js' */

/**
 * @typedef {object} Selected
 * @property {IntervalDetails} interval
 * @property {Interval} root its outermost ancestor, or itself
 * @property {number} levels of nesting in the root: 1 if there is none
 * @property {Why | null} why
 * @property {string} whyError what kept `why` from being found
 */

const MAX_DEPENDENCIES = 200;
const STACK_PIXELS = 256;

export class Selection {
    #store;
    #data;
    /** @type {(() => void)[]} */
    #listeners = [];
    /** @type {Selected | null} */
    current = null;
    error = '';
    busy = false;
    /** Resolves when the latest selection has been loaded. */
    loaded = Promise.resolve();

    /**
     * @param {Store} store
     * @param {ProfileData} data
     */
    constructor(store, data) {
        this.#store = store;
        this.#data = data;
        const load = () => {
            this.loaded = this.#load(store.state.selection);
        };
        store.subscribe(['selection'], load);
        load();
    }

    /** @param {() => void} listener */
    subscribe(listener) {
        this.#listeners.push(listener);
    }

    /** Fetches the selection's metadata again, because a pass has added to it. */
    async refresh() {
        await this.loaded;
        const { current } = this;
        if (!current) return;
        const { metadata } = await this.#data.client.interval(current.interval.id, 1);
        const isSame = JSON.stringify(metadata) === JSON.stringify(current.interval.metadata);
        if (current !== this.current || isSame) return;
        this.current = { ...current, interval: { ...current.interval, metadata } };
        this.#listeners.forEach((listener) => listener());
    }

    /** @param {number | null} id */
    async #load(id) {
        let selected = null;
        let error = '';
        this.busy = true;
        try {
            if (id !== null) selected = await this.#fetch(id);
        } catch (cause) {
            error = messageOf(cause);
        }
        if (id !== this.#store.state.selection) return;
        this.current = selected;
        this.error = error;
        this.busy = false;
        this.#listeners.forEach((listener) => listener());
    }

    /** @param {number} id */
    async #fetch(id) {
        const interval = await this.#data.client.interval(id, MAX_DEPENDENCIES);
        const explained = this.#data.client.why(id).then(
            (why) => ({ why, whyError: '' }),
            (error) => ({ why: null, whyError: messageOf(error) }),
        );
        await this.#data.tracks.load(interval.node);
        const root = interval.ancestors[0] ?? interval;
        const levels = Math.max(await this.#levels(interval, root), (interval.depth ?? 0) + 1);
        return { interval, root, levels, ...(await explained) };
    }

    /**
     * @param {IntervalDetails} interval
     * @param {Interval} root
     */
    async #levels({ track_id: trackId, row }, { id, start_ns: start, stop_ns: stop }) {
        const { tracks, tiles } = this.#data;
        const track = tracks.get(trackId);
        if (!track || row === null || track.depths[row] <= 1 || stop <= start) return 1;
        const source = sourceOf(track, tracks.offsetOf(track.node), 'stacked', row);
        const level = levelFor((stop - start) / STACK_PIXELS);
        const depths = (await tiles.read(source, level, { start, stop })).map(({ layers }) =>
            layers.findLastIndex((entries) =>
                entries?.some(
                    (entry) => entry.start < stop && entry.stop > start && entry.id >= id,
                ),
            ),
        );
        return Math.max(0, ...depths) + 1;
    }
}
