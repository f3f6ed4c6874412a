// Utilization and memory plots.

import { formatBytes, formatPercent } from '../../util/format.js';
import { TILE_PIXELS } from '../data/tile-format.js';
import { sourceOf } from '../data/tiles.js';
import { hasTrait } from '../data/traits.js';

/** @import {Track} from '../../api/types.js' */
/** @import {GroupSeries, Series} from '../data/machine.js' */
/** @import {Piece} from '../data/tiles.js' */
/** @import {Frame, Hit, Painter} from './frame.js' */
/** @import {Colour} from './palette.js' */

const HEADROOM = 4;
// A column's mean and peak differ by this share from rounding alone.
const STEADY = 1e-5;

/**
 * The value that fills a machine's plot or heat map. Memory is scaled to the most that was used,
 * which is often a sliver of the capacity.
 * @param {Frame} frame
 * @param {string} group
 * @param {'top' | 'nodeTop'} key
 */
export function fullScale({ data }, group, key) {
    const { whole, close } = data.machine.get(group);
    const isMemory = data.kindOfGroup(group) === 'memory';
    return (isMemory && Math.max(whole?.[key] ?? 0, close?.[key] ?? 0)) || 1;
}

/**
 * A group's use in one bin, as a tooltip gives it.
 * @param {Frame} frame
 * @param {string} group
 * @param {Pick<Series, 'capacity' | 'of_peak' | 'values'>} plot
 * @param {number} bin
 */
export function formatUse({ data }, group, { capacity, of_peak: isUnknown, values }, bin) {
    const share = values[bin];
    if (data.kindOfGroup(group) !== 'memory') return formatPercent(share);
    if (isUnknown) return `${formatBytes(Math.round(share * capacity))}, of an unknown capacity`;
    return `${Number((100 * share).toPrecision(2))}% of capacity`;
}

/**
 * @param {Frame} frame
 * @param {string} group
 */
function groupColour({ data, palette: { plots } }, group) {
    const kind = data.kindOfGroup(group);
    if (kind === 'memory') return plots.memory;
    if (kind === 'channel' || kind === 'partitioning') return plots.transfer;
    return hasTrait(data.profile, 'service_group', group) ? plots.runtime : plots.application;
}

/**
 * Draws an area with a darker edge.
 * @param {Frame} frame
 * @param {number} top
 * @param {number} height
 * @param {Colour} colour
 * @param {{means: Float32Array, peaks?: Float32Array, full: number}} columns peaks are faint
 */
function drawArea({ raster, width, emphasis }, top, height, colour, { means, peaks, full }) {
    const bottom = top + height - 1;
    const range = height - 1 - HEADROOM;
    const scale = range / full;
    const shades = emphasis
        ? [colour.crowded, colour.blocked, colour.blocked]
        : [colour.solid, colour.ready, colour.blocked];
    const [edge, body, faint] = shades.map(({ pixel }) => pixel);
    for (let x = 0; x < width; x++) {
        const y = bottom - barHeight(means[x] * scale, range);
        if (peaks) raster.bar(x, bottom - barHeight(peaks[x] * scale, range), y, faint);
        if (y >= bottom) continue;
        raster.bar(x, y, y + 1, edge);
        raster.bar(x, y + 1, bottom, body);
    }
}

/**
 * Rounds up, so that any use shows.
 * @param {number} pixels
 * @param {number} most
 */
function barHeight(pixels, most) {
    return pixels >= most ? most : (pixels + 0.9999) | 0;
}

/**
 * The mean and the value furthest from 0 in each column.
 * @param {Frame} frame
 * @param {Piece[]} pieces
 */
function resample(frame, pieces) {
    const { width } = frame;
    const means = new Float32Array(width);
    const peaks = new Float32Array(width);
    for (const { tile, start, stop } of pieces) {
        const { plot } = tile;
        if (!plot.length) continue;
        // In columns: the part of the tile that shows, where the tile begins, and one bin of it.
        const from = Math.max(0, frame.x(start));
        const to = Math.min(width, frame.x(stop));
        const origin = frame.x(tile.start);
        const bin = tile.pixel * frame.pixelsPerNs;
        const last = Math.min(TILE_PIXELS, Math.ceil((to - origin) / bin));
        for (let i = Math.max(0, Math.floor((from - origin) / bin)); i < last; i++) {
            const mean = plot[i];
            const peak = plot[TILE_PIXELS + i];
            if (!mean && !peak) continue;
            const left = Math.max(from, origin + i * bin);
            const right = Math.min(to, origin + (i + 1) * bin);
            for (let x = left | 0; x < right; x++) {
                means[x] += mean * ((right < x + 1 ? right : x + 1) - (left > x ? left : x));
                if (Math.abs(peak) > Math.abs(peaks[x])) peaks[x] = peak;
            }
        }
    }
    return { means, peaks };
}

/**
 * A counter's value, to the six digits that a tile holds.
 * @param {number} value
 */
export function formatValue(value) {
    return value.toLocaleString('en-US', { maximumSignificantDigits: 6 });
}

/**
 * A counter's bars stand on 0, or hang from it.
 * @param {Track} track
 * @param {number} height
 * @param {(frame: Frame) => ReturnType<typeof resample>} read
 * @returns {Painter}
 */
function counterPainter(track, height, read) {
    const { min = 0, max = 0 } = track.details ?? {};
    const low = Math.min(min, 0);
    const range = height - 1 - HEADROOM;
    const scale = range / (Math.max(max, 0) - low || 1);
    const below = barHeight(-low * scale, range);
    return {
        draw(frame, y) {
            const { means, peaks } = read(frame);
            const { raster, palette, emphasis } = frame;
            const colour = palette.plots.memory;
            const edge = (emphasis ? colour.crowded : colour.solid).pixel;
            const body = (emphasis ? colour.blocked : colour.ready).pixel;
            const zero = y + height - 1 - below;
            /** @param {number} value */
            const level = (value) =>
                value < 0
                    ? zero + barHeight(-value * scale, below)
                    : zero - barHeight(value * scale, Math.max(1, range - below));
            for (let x = 0; x < frame.width; x++) {
                const [mean, peak] = [level(means[x]), level(peaks[x])];
                raster.bar(x, Math.min(peak, zero), Math.max(peak, zero), colour.blocked.pixel);
                if (mean === zero) continue;
                raster.bar(x, Math.min(mean, zero), Math.max(mean, zero), body);
                const tip = mean < zero ? mean : mean - 1;
                raster.bar(x, tip, tip + 1, edge);
            }
        },
        probe(frame, x, y) {
            if (y >= height) return null;
            const { means, peaks } = read(frame);
            const mean = means[Math.floor(x)] ?? 0;
            const peak = peaks[Math.floor(x)] ?? 0;
            const isSteady = Math.abs(peak - mean) <= Math.abs(peak) * STEADY;
            /** @type {Hit['facts']} */
            const facts = isSteady
                ? [['Value', formatValue(peak)]]
                : [
                      ['Mean here', formatValue(mean)],
                      [peak < 0 ? 'Lowest here' : 'Highest here', formatValue(peak)],
                  ];
            facts.push(['In the run', `${formatValue(min)} to ${formatValue(max)}`]);
            return { title: track.name, facts };
        },
    };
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
    if (track.plot === 'value') return counterPainter(track, height, read);
    return {
        draw(frame, y) {
            const { means, peaks } = read(frame);
            const { palette } = frame;
            const colour = isBytes ? palette.plots.memory : groupColour(frame, track.name);
            drawArea(frame, y, height, colour, { means, peaks: isBytes ? peaks : undefined, full });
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
                facts.push(['Capacity', track.capacity ? formatBytes(track.capacity) : 'unknown']);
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
    return {
        draw(frame, y) {
            const series = frame.data.machine.get(group, frame.window);
            const means = new Float32Array(frame.width);
            for (let x = 0; x < means.length; x++) {
                const place = binAt(series, frame.time(x + 0.5));
                if (place) means[x] = place.series.values[place.bin];
            }
            const full = fullScale(frame, group, 'top');
            drawArea(frame, y, height, groupColour(frame, group), { means, full });
        },
        probe(frame, x) {
            const place = binAt(frame.data.machine.get(group, frame.window), frame.time(x + 0.5));
            return {
                title: `${group}, all nodes`,
                facts: place
                    ? [['Utilization', formatUse(frame, group, place.series, place.bin)]]
                    : [],
            };
        },
    };
}
