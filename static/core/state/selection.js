// Turns the selected id into the interval's details, and finds how deep its task's stack goes.

import { messageOf } from '../../util/dom.js';
import { Notifier } from '../../util/events.js';
import { levelFor, sourceOf } from '../data/tiles.js';

/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {ProfileData} from '../data/profile-data.js' */
/** @import {State, Store} from './store.js' */

/**
 * @typedef {object} Selected
 * @property {IntervalDetails} interval
 * @property {Interval} root its outermost ancestor, or itself
 * @property {number} levels of nesting in the root: 1 if there is none
 * @property {Map<unknown, unknown>} extras what features have loaded for it: see alsoLoad()
 */

const MAX_DEPENDENCIES = 200;
const STACK_PIXELS = 256;

export class Selection extends Notifier {
    #data;
    /** @type {((id: number) => Promise<unknown>)[]} */
    #extraLoads = [];
    /** @type {string[]} The keys of the state that all these depend on. */
    #keys = ['selection'];
    #loads = 0;
    /** @type {Selected | null} */
    current = null;
    error = '';
    busy = false;
    /** @type {string[]} The passes' facts that are fetched with its metadata. */
    facts = [];
    /** Resolves when the latest selection has been loaded. */
    loaded = Promise.resolve();

    /**
     * @param {Store} store
     * @param {ProfileData} data
     */
    constructor(store, data) {
        super();
        this.#data = data;
        const load = () => {
            this.loaded = this.#load(store.state.selection);
        };
        store.subscribe(/** @type {(keyof State)[]} */ (this.#keys), load);
        load();
    }

    /**
     * Fetches one more thing for each selected interval, so that it shows along with the rest.
     * @template T
     * @param {(id: number) => Promise<T>} load
     * @param {string[]} [keys] of the state, a change in which loads the selection again
     * @returns {(selected: Selected) => T} gives what was fetched
     */
    alsoLoad(load, keys = []) {
        this.#keys.push(...keys);
        this.#extraLoads.push(load);
        return ({ extras }) => /** @type {T} */ (extras.get(load));
    }

    /**
     * Has the details show these facts from now on.
     * @param {string[]} facts whose passes have run, so that no selection has to wait for one
     */
    async showFacts(facts) {
        if (facts.join() === this.facts.join()) return;
        this.facts = facts;
        await this.loaded;
        const { current } = this;
        if (current) {
            const { metadata } = await this.#data.client.interval(current.interval.id, 1, facts);
            if (current !== this.current || facts !== this.facts) return;
            this.current = { ...current, interval: { ...current.interval, metadata } };
        }
        this.notify();
    }

    /** @param {number | null} id */
    async #load(id) {
        const number = ++this.#loads;
        let selected = null;
        let error = '';
        this.busy = true;
        try {
            if (id !== null) selected = await this.#fetch(id);
        } catch (cause) {
            error = messageOf(cause);
        }
        if (number !== this.#loads) return;
        this.current = selected;
        this.error = error;
        this.busy = false;
        this.notify();
    }

    /** @param {number} id */
    async #fetch(id) {
        const interval = await this.#data.client.interval(id, MAX_DEPENDENCIES, this.facts);
        const root = interval.ancestors[0] ?? interval;
        const [levels, ...values] = await Promise.all([
            this.#data.tracks.load(interval.node).then(() => this.#levels(interval, root)),
            ...this.#extraLoads.map((load) => load(id)),
        ]);
        const extras = new Map(this.#extraLoads.map((load, i) => [load, values[i]]));
        return { interval, root, levels: Math.max(levels, (interval.depth ?? 0) + 1), extras };
    }

    /**
     * How deep the root's stack goes, which only its tiles can tell.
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
