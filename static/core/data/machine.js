// The utilization of a kind of group on all nodes: over the whole run, and over the window.

import { sleep } from '../../util/events.js';
import { spanOf } from '../../util/format.js';
import { clamp } from '../../util/math.js';

/** @import {Utilization} from '../../api/types.js' */
/** @import {Span} from '../../util/format.js' */
/** @import {ProfileData} from './profile-data.js' */

/** @typedef {{node: number, deviation: number, mean: number}} Oddity How unusual a node is. */
/**
 * `oddities` is in the order of `nodes`. `top` is the highest of `values`, and `nodeTop` of any node's.
 * @typedef {Utilization & {oddities: Oddity[], top: number, nodeTop: number}} Series
 */

/**
 * @typedef {object} GroupSeries
 * @property {Series | null} whole over the whole run
 * @property {Series | null} close a closer look at the window, or at a recent one
 * @property {string} asked the span that `close` was last asked for
 * @property {AbortController | null} request
 */

// An answer has a number for each node and bin, so more nodes get fewer bins.
const MAX_VALUES = 1 << 17;
const SETTLE_MS = 120;

/**
 * How far each node is from the typical one, which is the median in each bin.
 * @param {Utilization} utilization
 * @returns {Oddity[]}
 */
export function findOddities({ nodes, values }) {
    const column = new Float32Array(nodes.length);
    const medians = values.map((_, bin) => {
        for (let i = 0; i < nodes.length; i++) column[i] = nodes[i].values[bin];
        return column.sort()[nodes.length >> 1];
    });
    return nodes.map(({ node, values: own }) => ({
        node,
        deviation: own.reduce((sum, v, bin) => sum + Math.abs(v - medians[bin]), 0) / own.length,
        mean: own.reduce((sum, value) => sum + value, 0) / own.length,
    }));
}

export class Machine {
    #data;
    #run;
    #bins;
    /** @type {Map<string, GroupSeries>} */
    #groups = new Map();
    #pending = 0;

    /** @param {ProfileData} data */
    constructor(data) {
        this.#data = data;
        this.#run = spanOf(data.profile);
        this.#bins = clamp(Math.floor(MAX_VALUES / data.profile.nodes.length), 32, 1000);
    }

    get busy() {
        return this.#pending > 0;
    }

    /**
     * The series that have arrived. Missing ones are fetched, and a later frame will have them.
     * @param {string} group
     * @param {Span} [window]
     */
    get(group, window) {
        let series = this.#groups.get(group);
        if (!series) {
            series = { whole: null, close: null, asked: '', request: null };
            this.#groups.set(group, series);
            this.#loadWhole(group, series);
        }
        if (window) this.#loadClose(group, series, window);
        return series;
    }

    /**
     * @param {string} group
     * @param {GroupSeries} series
     */
    async #loadWhole(group, series) {
        series.whole = await this.#fetch(group, this.#run);
        this.#data.listener.reshaped();
    }

    /**
     * @param {string} group
     * @param {GroupSeries} series
     * @param {Span} window
     */
    async #loadClose(group, series, window) {
        const span = { start: Math.floor(window.start), stop: Math.ceil(window.stop) };
        const asked = `${span.start},${span.stop}`;
        if (asked === series.asked) return;
        series.asked = asked;
        series.request?.abort();
        if (span.start <= this.#run.start && span.stop >= this.#run.stop) {
            series.close = null;
            return;
        }
        series.request = new AbortController();
        const { signal } = series.request;
        const close = await this.#fetch(group, span, signal);
        if (!signal.aborted) series.close = close;
        this.#data.listener.arrived();
    }

    /**
     * @param {string} group
     * @param {Span} span
     * @param {AbortSignal} [signal] for a window, whose request waits in case it moves on
     * @returns {Promise<Series | null>}
     */
    async #fetch(group, { start, stop }, signal) {
        this.#pending++;
        try {
            if (signal) await sleep(SETTLE_MS);
            if (signal?.aborted || stop <= start) return null;
            const bins = Math.min(this.#bins, stop - start);
            const query = { group, start_ns: start, stop_ns: stop, bins };
            /** @type {Utilization} */
            const utilization = await this.#data.client.get('/utilization', query, signal);
            const top = Math.max(...utilization.values);
            const nodeTop = utilization.nodes.reduce(
                (most, { values }) => Math.max(most, ...values),
                0,
            );
            return { ...utilization, oddities: findOddities(utilization), top, nodeTop };
        } catch (error) {
            if (!signal?.aborted) this.#data.listener.failed(error);
            return null;
        } finally {
            this.#pending--;
        }
    }
}
