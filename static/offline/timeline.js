// The routes that the timeline draws from, in a site: /tiles, /names and /utilization.

import { isInFamily } from '../core/data/traits.js';
import { needsServer } from './answers/refusal.js';
import { IDS_IN_NODE, Lanes, putVarints } from './lanes.js';
import { Plots } from './plots.js';
import { parseJson } from './store.js';

/** @import {Utilization} from '../api/types.js' */
/** @import {Plot} from './plots.js' */
/** @import {Store} from './store.js' */

/** @typedef {{start: number, stop: number, bins: number}} Bins */
/** @typedef {Utilization['nodes'][number]} Series */

const USUAL_BINS = 100;
/** So many nodes' plots are read at a time, so that a window that was left is soon given up. */
const PLOTS_AT_ONCE = 8;

/** @param {Uint8Array[]} sections */
function joinSections(sections) {
    return new Blob(
        sections.flatMap((section) => {
            /** @type {number[]} */
            const size = [];
            putVarints(size, section.length);
            return [Uint8Array.from(size), section.slice()];
        }),
    );
}

/**
 * @param {Series[]} nodes
 * @param {Bins} window
 */
function totalOf(nodes, { start, stop, bins }) {
    const capacity = nodes.reduce((sum, node) => sum + node.capacity, 0);
    const values = Array.from(
        { length: bins },
        (_, bin) =>
            nodes.reduce((sum, node) => sum + node.values[bin] * node.capacity, 0) /
            (capacity || 1),
    );
    const ofPeak = nodes.some((node) => node.of_peak) && { of_peak: true };
    return { start_ns: start, stop_ns: stop, capacity, ...ofPeak, values };
}

export class Timeline {
    #store;
    #lanes;
    #plots;

    /** @param {Store} store */
    constructor(store) {
        this.#store = store;
        this.#lanes = new Lanes(store);
        this.#plots = new Plots(store);
    }

    /**
     * @param {string} path after /api/v1/profiles
     * @param {URLSearchParams} query
     * @param {AbortSignal | null} [signal]
     * @returns {Promise<string | Blob | null>} null for any other route
     */
    async answer(path, query, signal) {
        const route = path.replace(/^\/[^/]*/, '');
        if (route === '/names') return this.#names(query);
        if (route === '/utilization') return JSON.stringify(await this.#utilization(query, signal));
        const [, level, index] = /^\/tiles\/(\d+)\/(-?\d+)$/.exec(route) ?? [];
        if (!level) return null;
        const tile = { level: Number(level), index: Number(index) };
        /** @param {string} key */
        const list = (key) => query.get(key)?.split(',').filter(Boolean) ?? [];
        const sections = await Promise.all([
            ...list('lanes').map((lane) => this.#lanes.tile(lane, tile)),
            ...list('plots').map(async (id) =>
                this.#plots.tile(await this.#plot(Number(id)), tile),
            ),
        ]);
        return joinSections(sections);
    }

    /** @param {URLSearchParams} query */
    async #names(query) {
        const key = `timeline/names/${Number(query.get('node'))}/${Number(query.get('block'))}`;
        const recorded = await this.#store.text(key);
        return recorded ?? JSON.stringify({ kinds: await this.#lanes.kinds(), names: [] });
    }

    /** @param {number} id */
    async #plot(id) {
        const key = `timeline/plots/${Math.floor(id / IDS_IN_NODE)}`;
        /** @type {Plot[] | null} */
        const plots = await this.#store.load(key, parseJson);
        const plot = plots?.find((candidate) => candidate.id === id);
        if (!plot) throw new Error(`Track ${id} has no plot.`);
        return plot;
    }

    /**
     * @param {URLSearchParams} query
     * @param {AbortSignal | null} [signal]
     */
    async #utilization(query, signal) {
        if (!query.has('start_ns') || !query.has('stop_ns') || query.has('nodes'))
            throw needsServer('Utilization that is not of a window on all nodes');
        const start = Number(query.get('start_ns'));
        const stop = Math.max(Number(query.get('stop_ns')), start + 1);
        const window = { start, stop, bins: Number(query.get('bins') ?? USUAL_BINS) };
        const family = query.get('group');
        if (family === null) {
            const plot = await this.#plot(Number(query.get('track')));
            return totalOf([await this.#series(plot, window)], window);
        }

        /** @type {Plot[]} */
        const all = await this.#store.load('timeline/groups', parseJson);
        const groups = all.filter(({ group }) => isInFamily(group ?? '', family));
        if (!groups.length) throw new Error(`There is no group '${family}' with a plot.`);
        const recorded = await this.#recorded(groups, window);
        /** @type {Series[]} */
        const nodes = [];
        for (let first = 0; first < groups.length; first += PLOTS_AT_ONCE) {
            signal?.throwIfAborted();
            const some = groups
                .slice(first, first + PLOTS_AT_ONCE)
                .map(async (plot) => recorded.get(plot.id) ?? this.#series(plot, window));
            nodes.push(...(await Promise.all(some)));
        }
        return { ...totalOf(nodes, window), nodes };
    }

    /**
     * A machine of many nodes has the server's answers for the whole run.
     * @param {Plot[]} groups
     * @param {Bins} window
     * @returns {Promise<Map<number, Series>>} by track
     */
    async #recorded(groups, { start, stop, bins }) {
        const firstOfName = new Map([...groups].reverse().map(({ group, id }) => [group, id]));
        /** @type {(Utilization | null)[]} */
        const answers = await Promise.all(
            [...firstOfName.values()].map((id) =>
                this.#store.load(`timeline/utilization/${id}`, parseJson),
            ),
        );
        const nodes = answers.flatMap((answer) =>
            answer?.start_ns === start && answer.stop_ns === stop && answer.values.length === bins
                ? answer.nodes
                : [],
        );
        return new Map(nodes.map((series) => [series.track_id, series]));
    }

    /**
     * @param {Plot} plot
     * @param {Bins} window
     * @returns {Promise<Series>}
     */
    async #series(plot, { start, stop, bins }) {
        const ofPeak = plot.capacity <= 0 && plot.peak > 0;
        const capacity = ofPeak ? plot.peak : plot.capacity;
        const means = await this.#plots.means(plot, start - plot.offset, stop - plot.offset, bins);
        return {
            node: Math.floor(plot.id / IDS_IN_NODE),
            track_id: plot.id,
            capacity,
            ...(ofPeak && { of_peak: true }),
            values: means.map((mean) => (capacity > 0 ? mean / capacity : 0)),
        };
    }
}
