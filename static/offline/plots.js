// A site's plots and counters. Their tiles are those that schema/plots.c stored: pixels or, where
// they are few, the exact steps. Either is a list of stretches, which is laid over the bins asked for.

import { decodePlot, MAX_LEVEL, TILE_PIXELS } from '../core/data/tile-format.js';
import { firstIndex } from '../util/math.js';
import { placesFor, startOf } from './lanes.js';

/** @import {Place} from './lanes.js' */
/** @import {Store} from './store.js' */

/**
 * The place is that of its first root.
 * @typedef {Place & {id: number, group?: string, offset: number, capacity: number, peak: number}} Plot
 */
/** @typedef {{start: number, stop: number, mean: number, peak: number}} Stretch */

const [PIXELS, , REAL_STEPS] = [0, 1, 2];
const LARGEST_VALUE = 1e30;

/**
 * The changes of a real value are those of its bits, which need all 64.
 * @param {Uint8Array} bytes
 */
function* varintsOf(bytes) {
    let value = 0n;
    let shift = 0n;
    for (const byte of bytes) {
        value |= BigInt(byte & 127) << shift;
        shift += 7n;
        if (byte >= 128) continue;
        yield value;
        value = shift = 0n;
    }
}

/**
 * @param {Uint8Array} bytes
 * @param {Place} place
 * @returns {Stretch[]}
 */
function decodeStretches(bytes, place) {
    const pixel = 2 ** place.level;
    let start = startOf(place);
    if (bytes[0] === PIXELS) {
        const values = decodePlot(bytes.subarray(1));
        return Array.from({ length: TILE_PIXELS }, (_, i) => ({
            start: start + i * pixel,
            stop: start + (i + 1) * pixel,
            mean: values[i],
            peak: values[TILE_PIXELS + i],
        }));
    }
    const end = start + TILE_PIXELS * pixel;
    const numbers = [...varintsOf(bytes.subarray(1))];
    const stored = new BigInt64Array(1);
    const real = new Float64Array(stored.buffer);
    const stretches = [];
    for (let i = 0; i < numbers.length; i += 2) {
        stored[0] += (numbers[i] >> 1n) ^ -(numbers[i] & 1n);
        const exact = (bytes[0] === REAL_STEPS ? real[0] : Number(stored[0])) || 0;
        const value = Math.max(Math.min(exact, LARGEST_VALUE), -LARGEST_VALUE);
        const stop = i + 1 < numbers.length ? start + Number(numbers[i + 1]) : end;
        stretches.push({ start, stop, mean: value, peak: value });
        start = stop;
    }
    return stretches;
}

/**
 * Each bin's mean, and its value furthest from 0.
 * @param {Stretch[]} stretches in order
 * @param {number} start
 * @param {number} width of a bin
 * @param {number} count
 */
function binned(stretches, start, width, count) {
    const areas = new Float64Array(count);
    const peaks = new Float64Array(count);
    for (let i = firstIndex(stretches, ({ stop }) => stop > start); i < stretches.length; i++) {
        const { mean, peak } = stretches[i];
        const from = Math.max(stretches[i].start - start, 0);
        const to = stretches[i].stop - start;
        if (from >= width * count) break;
        for (let bin = Math.floor(from / width); bin < count && bin * width < to; bin++) {
            const length = Math.min(to, (bin + 1) * width) - Math.max(from, bin * width);
            if (length <= 0) continue;
            areas[bin] += mean * length;
            if (Math.abs(peak) > Math.abs(peaks[bin])) peaks[bin] = peak;
        }
    }
    return { means: areas.map((area) => area / width), peaks };
}

export class Plots {
    #store;

    /** @param {Store} store */
    constructor(store) {
        this.#store = store;
    }

    /**
     * A plot's section of a tile.
     * @param {Plot} plot
     * @param {Place} tile
     */
    async tile(plot, tile) {
        const { means, peaks } = await this.#pixels(plot, tile);
        const values = peaks.some(Boolean) ? [...means, ...peaks] : [];
        const view = new DataView(new ArrayBuffer(4 * values.length));
        values.forEach((value, i) => view.setFloat32(4 * i, value, true));
        return new Uint8Array(view.buffer);
    }

    /**
     * The mean in each bin of a window, from pixels as fine as the server takes.
     * @param {Plot} plot
     * @param {number} start in stored time
     * @param {number} stop
     * @param {number} bins
     */
    async means(plot, start, stop, bins) {
        const width = (stop - start) / bins;
        const widest = width / Math.max(4, Math.floor(1024 / bins));
        let level = 0;
        while (level < MAX_LEVEL && 2 ** (level + 1) <= widest) level++;
        const pixel = 2 ** level;
        const first = Math.floor(start / (TILE_PIXELS * pixel));
        const length = Math.floor((stop - 1) / (TILE_PIXELS * pixel)) - first + 1;
        const tiles = await Promise.all(
            Array.from({ length }, (_, i) => this.#pixels(plot, { level, index: first + i })),
        );
        const origin = startOf({ level, index: first });
        const stretches = tiles
            .flatMap(({ means }) => [...means])
            .map((mean, i) => ({
                start: origin + i * pixel,
                stop: origin + (i + 1) * pixel,
                mean,
                peak: 0,
            }));
        return [...binned(stretches, start, width, bins).means];
    }

    /**
     * @param {Plot} plot
     * @param {Place} tile
     */
    async #pixels(plot, tile) {
        /** @type {Stretch[]} */
        let stretches = [];
        for (const place of plot.level < 0 ? [] : placesFor(tile, plot)) {
            const key = `timeline/plot/${plot.id}/${place.level}/${place.index}`;
            if (!(await this.#store.has(key))) continue;
            const own = await this.#store.load(key, (bytes) => decodeStretches(bytes, place));
            stretches = stretches.concat(own ?? []);
            if (tile.level <= plot.level) break;
        }
        return binned(stretches, startOf(tile), 2 ** tile.level, TILE_PIXELS);
    }
}
