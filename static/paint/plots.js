// Utilization and memory plots.

import { isRuntimeGroup } from '../data/profile-data.js';
import { TILE_PIXELS } from '../data/tile-format.js';
import { sourceOf } from '../data/tiles.js';
import { formatBytes, formatPercent } from '../util/format.js';

/** @import {Track} from '../api/types.js' */
/** @import {GroupSeries, Series} from '../data/machine.js' */
/** @import {Piece} from '../data/tiles.js' */
/** @import {Frame, Hit, Painter} from './frame.js' */
/** @import {Colour, Palette} from './palette.js' */

const HEADROOM = 4;

/**
 * @param {Palette} palette
 * @param {string} group
 */
function groupColour({ plots }, group) {
    if (/memor/i.test(group)) return plots.memory;
    if (/channel|partition/i.test(group)) return plots.transfer;
    return isRuntimeGroup(group) ? plots.runtime : plots.application;
}

/**
 * Draws an area with a darker edge.
 * @param {Frame} frame
 * @param {number} top
 * @param {number} height
 * @param {Colour} colour
 * @param {(x: number) => number} shareAt from 0 to 1
 * @param {(x: number) => number} [peakAt] drawn faintly behind it
 */
function drawArea({ raster, width }, top, height, colour, shareAt, peakAt) {
    const bottom = top + height - 1;
    const range = height - 1 - HEADROOM;
    /** @param {number} share */
    const yOf = (share) => bottom - Math.ceil(Math.min(1, share) * range - 1e-4);
    for (let x = 0; x < width; x++) {
        const y = yOf(shareAt(x));
        if (peakAt) raster.bar(x, yOf(peakAt(x)), y, colour.blocked.pixel);
        if (y >= bottom) continue;
        raster.bar(x, y, y + 1, colour.solid.pixel);
        raster.bar(x, y + 1, bottom, colour.ready.pixel);
    }
}

/**
 * The mean and the highest value in each column.
 * @param {Frame} frame
 * @param {Piece[]} pieces
 */
function resample(frame, pieces) {
    const means = new Float32Array(frame.width);
    const peaks = new Float32Array(frame.width);
    for (const { tile, start, stop } of pieces) {
        if (!tile.plot.length) continue;
        const from = Math.max(start, frame.window.start);
        const to = Math.min(stop, frame.window.stop);
        const last = Math.min(TILE_PIXELS, Math.ceil((to - tile.start) / tile.pixel));
        for (let i = Math.max(0, Math.floor((from - tile.start) / tile.pixel)); i < last; i++) {
            const left = frame.x(Math.max(from, tile.start + i * tile.pixel));
            const right = frame.x(Math.min(to, tile.start + (i + 1) * tile.pixel));
            for (let x = Math.floor(left); x < right && x < frame.width; x++) {
                means[x] += tile.plot[i] * (Math.min(right, x + 1) - Math.max(left, x));
                peaks[x] = Math.max(peaks[x], tile.plot[TILE_PIXELS + i]);
            }
        }
    }
    return { means, peaks };
}

/**
 * A track's own plot. Bytes are scaled to their peak, which is often a sliver of the capacity.
 * @param {Track} track
 * @param {number} offset
 * @param {number} height
 * @returns {Painter}
 */
export function plotPainter(track, offset, height) {
    const source = sourceOf(track, offset, 'plot');
    const isBytes = track.plot === 'bytes';
    const full = (isBytes ? track.peak : track.capacity) || 1;
    /** @param {Frame} frame */
    const read = (frame) =>
        resample(frame, frame.data.tiles.cover(source, frame.level, frame.window));
    return {
        draw(frame, y) {
            const { means, peaks } = read(frame);
            const { palette } = frame;
            const colour = isBytes ? palette.plots.memory : groupColour(palette, track.name);
            const peakAt = isBytes ? (/** @type {number} */ x) => peaks[x] / full : undefined;
            drawArea(frame, y, height, colour, (x) => means[x] / full, peakAt);
        },
        probe(frame, x, y) {
            if (y >= height) return null;
            const { means, peaks } = read(frame);
            const mean = means[Math.floor(x)] ?? 0;
            const peak = peaks[Math.floor(x)] ?? 0;
            /** @type {Hit['facts']} */
            const facts = [];
            if (isBytes) {
                facts.push(['Live', formatBytes(peak)], ['Peak of the run', formatBytes(full)]);
                if (track.capacity) facts.push(['Capacity', formatBytes(track.capacity)]);
            } else {
                facts.push(['Utilization', formatPercent(mean / full)]);
                facts.push(['Busy', `${Number(mean.toFixed(2))} of ${full}`]);
            }
            return { title: track.name, facts };
        },
    };
}

/**
 * The finest series at hand that holds a time, and the time's bin in it.
 * @param {GroupSeries} group
 * @param {number} time
 * @returns {{series: Series, bin: number} | null}
 */
export function binAt({ close, whole }, time) {
    const series = close && time >= close.start_ns && time < close.stop_ns ? close : whole;
    if (!series) return null;
    const share = (time - series.start_ns) / (series.stop_ns - series.start_ns);
    const bin = Math.floor(share * series.values.length);
    return bin >= 0 && bin < series.values.length ? { series, bin } : null;
}

/**
 * A kind of group, over all nodes.
 * @param {string} group
 * @param {number} height
 * @returns {Painter}
 */
export function machinePainter(group, height) {
    /** @param {Frame} frame */
    const reader = (frame) => {
        const series = frame.data.machine.get(group, frame.window);
        return (/** @type {number} */ x) => {
            const place = binAt(series, frame.time(x + 0.5));
            return place ? place.series.values[place.bin] : 0;
        };
    };
    return {
        draw: (frame, y) =>
            drawArea(frame, y, height, groupColour(frame.palette, group), reader(frame)),
        probe: (frame, x) => ({
            title: `${group}, all nodes`,
            facts: [['Utilization', formatPercent(reader(frame)(x))]],
        }),
    };
}
