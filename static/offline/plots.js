// The plots of an exported page: busy processors and live bytes, from its intervals.

import { TILE_PIXELS } from '../core/data/tile-format.js';
import { firstIndex } from '../util/math.js';

/** @import {Track} from '../api/types.js' */
/** @import {Lanes} from './lanes.js' */
/** @typedef {{time: number, value: number}} Step The value from then on, or a change to it. */

/**
 * @param {Step[]} changes
 * @param {number} most
 */
function stepsOf(changes, most) {
    /** @type {Step[]} */
    const steps = [];
    let sum = 0;
    for (const { time, value } of changes.sort((a, b) => a.time - b.time)) {
        sum += value;
        if (steps.at(-1)?.time === time) steps.pop();
        steps.push({ time, value: Math.min(sum, most) });
    }
    return steps;
}

/** @param {Step[]} steps */
function changesOf(steps) {
    return steps.map(({ time, value }, i) => ({ time, value: value - (steps[i - 1]?.value ?? 0) }));
}

/**
 * @param {Step[]} steps
 * @param {number} start
 * @param {number} width of a bin
 * @param {number} count
 */
function binned(steps, start, width, count) {
    const means = new Array(count).fill(0);
    const peaks = new Array(count).fill(0);
    const first = Math.max(firstIndex(steps, ({ time }) => time > start) - 1, 0);
    for (let i = first; i + 1 < steps.length; i++) {
        let from = Math.max((steps[i].time - start) / width, 0);
        if (from >= count) break;
        const to = Math.min((steps[i + 1].time - start) / width, count);
        while (from < to) {
            const bin = Math.floor(from);
            const end = Math.min(to, bin + 1);
            means[bin] += steps[i].value * (end - from);
            peaks[bin] = Math.max(peaks[bin], steps[i].value);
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
     */
    constructor(tracks, lanes) {
        this.tracks = tracks;
        this.#lanes = lanes;
        for (const group of tracks.filter(({ kind }) => kind === 'group')) {
            const members = tracks.filter((track) => track.parent_id === group.id);
            const changes = members.flatMap((track) => changesOf(this.#plotTrack(track)));
            const most = group.plot === 'bytes' ? Infinity : (group.capacity ?? 1);
            this.#steps.set(group.id, stepsOf(changes, most));
        }
    }

    /**
     * A top-level interval counts for as long as it does not wait.
     * @param {Track} track
     */
    #plotTrack(track) {
        const isMemory = track.kind === 'memory';
        /** @type {Step[]} */
        const changes = [];
        for (let row = 0; row < track.rows; row++) {
            let weight = 0;
            let waitedUntil = -Infinity;
            for (const box of this.#lanes.boxes(`${track.id}.${row}`)) {
                if (!box.depth) weight = isMemory ? box.bytes : Number(!box.waits);
                else if (box.waits && box.start >= waitedUntil) waitedUntil = box.stop;
                else continue;
                const value = box.depth ? -weight : weight;
                changes.push({ time: box.start, value }, { time: box.stop, value: -value });
            }
        }
        const steps = stepsOf(changes, isMemory ? Infinity : 1);
        this.#steps.set(track.id, steps);
        return steps;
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
                : kind === 'group' && name === query.get('group'),
        );
        const total = tracks.reduce((sum, { capacity }) => sum + (capacity ?? 0), 0);
        const values = new Array(bins).fill(0);
        const nodes = tracks.map(({ id, node, capacity }) => {
            const from = start - this.#lanes.offset(node);
            const { means } = binned(this.#steps.get(id) ?? [], from, (stop - start) / bins, bins);
            means.forEach((mean, bin) => (values[bin] += total ? mean / total : 0));
            const shares = means.map((mean) => (capacity ? mean / capacity : 0));
            return { node, track_id: id, capacity, values: shares };
        });
        return { start_ns: start, stop_ns: stop, capacity: total, values, nodes };
    }
}
