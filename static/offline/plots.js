// Resamples the plots of an exported page, from the steps that export/html.c put in it.

import { TILE_PIXELS } from '../core/data/tile-format.js';
import { isInFamily } from '../core/data/traits.js';
import { firstIndex } from '../util/math.js';

/** @import {Track} from '../api/types.js' */
/** @import {Lanes} from './lanes.js' */
/** @typedef {[number, number]} Step A stored time, and the value from then on. */

/**
 * @param {Step[]} steps
 * @param {number} start
 * @param {number} width of a bin
 * @param {number} count
 */
function binned(steps, start, width, count) {
    const means = new Array(count).fill(0);
    const peaks = new Array(count).fill(0);
    const first = Math.max(firstIndex(steps, ([time]) => time > start) - 1, 0);
    for (let i = first; i + 1 < steps.length; i++) {
        const [time, value] = steps[i];
        let from = Math.max((time - start) / width, 0);
        if (from >= count) break;
        const to = Math.min((steps[i + 1][0] - start) / width, count);
        while (from < to) {
            const bin = Math.floor(from);
            const end = Math.min(to, bin + 1);
            means[bin] += value * (end - from);
            peaks[bin] = Math.max(peaks[bin], value);
            from = end;
        }
    }
    return { means, peaks };
}

export class Plots {
    #lanes;
    /** @type {Map<number, Step[]>} */
    #steps = new Map();

    /**
     * @param {Track[]} tracks
     * @param {Lanes} lanes
     * @param {Map<string, string>} answers
     */
    constructor(tracks, lanes, answers) {
        this.tracks = tracks;
        this.#lanes = lanes;
        for (const { id } of tracks) {
            this.#steps.set(id, JSON.parse(answers.get(`plot:${id}`) ?? '[]'));
        }
    }

    /**
     * @param {number} id
     * @param {number} level
     * @param {number} index
     */
    tile(id, level, index) {
        const start = index * TILE_PIXELS * 2 ** level;
        const { means, peaks } = binned(this.#steps.get(id) ?? [], start, 2 ** level, TILE_PIXELS);
        const values = peaks.some(Boolean) ? [...means, ...peaks] : [];
        const view = new DataView(new ArrayBuffer(4 * values.length));
        values.forEach((value, i) => view.setFloat32(4 * i, value, true));
        return new Uint8Array(view.buffer);
    }

    /** @param {URLSearchParams} query */
    utilization(query) {
        const start = Number(query.get('start_ns'));
        const stop = Math.max(Number(query.get('stop_ns')), start + 1);
        const bins = Number(query.get('bins'));
        const tracks = this.tracks.filter(({ id, kind, name }) =>
            query.has('track')
                ? id === Number(query.get('track'))
                : kind === 'group' && isInFamily(name, query.get('group') ?? ''),
        );
        /** @param {Track} track */
        const fullOf = ({ capacity, peak }) => capacity || (peak ?? 0);
        const total = tracks.reduce((sum, track) => sum + fullOf(track), 0);
        /** @param {Track[]} some */
        const ofPeak = (some) =>
            some.some(({ capacity, peak }) => !capacity && peak) && { of_peak: true };
        const values = new Array(bins).fill(0);
        const nodes = tracks.map((track) => {
            const { id, node } = track;
            const capacity = fullOf(track);
            const from = start - this.#lanes.offset(node);
            const { means } = binned(this.#steps.get(id) ?? [], from, (stop - start) / bins, bins);
            means.forEach((mean, bin) => (values[bin] += total ? mean / total : 0));
            const shares = means.map((mean) => (capacity ? mean / capacity : 0));
            return { node, track_id: id, capacity, ...ofPeak([track]), values: shares };
        });
        return {
            start_ns: start,
            stop_ns: stop,
            capacity: total,
            ...ofPeak(tracks),
            values,
            nodes,
        };
    }
}
