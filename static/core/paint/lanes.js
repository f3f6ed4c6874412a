// Paints a track's strips, and says what is under the pointer.

import { formatDuration, formatKey, formatNumber, formatTime } from '../../util/format.js';
import { firstIndex } from '../../util/math.js';
import { colourOf, confirmOwner, drawStrip, shadeOf, visitEntries } from './boxes.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Entry} from '../data/tile-format.js' */
/** @import {Strip} from './boxes.js' */
/** @import {Frame, Hit, Painter} from './frame.js' */

const REACH_PIXELS = 3;

/**
 * The entry at `x`, or the nearest within reach.
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {number} x
 * @returns {Entry | null}
 */
function entryAt(frame, strip, x) {
    const time = frame.time(x);
    const start = Math.max(frame.window.start, frame.time(x - REACH_PIXELS));
    const stop = Math.min(frame.window.stop, frame.time(x + REACH_PIXELS));
    let nearest = null;
    let least = Infinity;
    visitEntries(frame, strip, { start, stop }, (entry) => {
        const distance = Math.max(0, entry.start - time, time - entry.stop);
        if (distance > least) return;
        least = distance;
        nearest = entry;
    });
    return nearest;
}

/**
 * @param {Entry} entry
 * @returns {Hit}
 */
function describeMerged(entry) {
    /** @type {Hit['facts']} */
    const facts = [
        ['Longest', `${entry.name}, ${formatDuration(entry.longest)}`],
        ['Running', formatDuration(entry.busy)],
    ];
    if (entry.waiting) facts.push(['Waiting', formatDuration(entry.waiting)]);
    facts.push(['Within', formatDuration(entry.stop - entry.start)]);
    const hint = 'Click selects the longest. Double-click zooms in.';
    return { title: `${formatNumber(entry.count)} short slices`, facts, hint };
}

/**
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {Entry} entry
 * @returns {Hit}
 */
function describeSingle(frame, strip, entry) {
    const isSlice = entry.count === 0 || (strip.nests && strip.source.view === 'flat');
    const whole = isSlice
        ? frame.data.outlines.get(entry.id)?.interval
        : { start_ns: entry.start, stop_ns: entry.stop };
    if (strip.nests) confirmOwner(frame, entry);
    /** @type {Hit['facts']} */
    const facts = [['Kind', formatKey(entry.kind)]];
    const source = frame.guiseOf?.(entry.id).source;
    if (source) facts.push(['Line', source]);
    if (entry.owner && !entry.ownerIsGuess) facts.push(['In', entry.owner.name]);
    facts.push(['Duration', whole ? formatDuration(whole.stop_ns - whole.start_ns) : '…']);
    if (whole && entry.count && entry.longest < whole.stop_ns - whole.start_ns) {
        facts.push(['This slice', formatDuration(entry.longest)]);
    }
    facts.push(['Start', whole ? formatTime(whole.start_ns) : '…']);
    return { title: entry.name, facts };
}

/**
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {Span} clip
 * @param {number} top
 */
function drawBackdrop(frame, strip, clip, top) {
    const { context } = frame;
    const left = frame.edge(clip.start);
    context.globalAlpha = 0.08;
    context.fillStyle = frame.palette.accent;
    context.fillRect(left, top - 1, frame.edge(clip.stop) - left, strip.height);
    context.globalAlpha = 1;
}

/**
 * @param {Strip[]} strips from the top down
 * @returns {Painter}
 */
export function lanePainter(strips) {
    /** @param {number} y */
    const indexAt = (y) => firstIndex(strips, (strip) => strip.top + strip.height > y);
    return {
        draw(frame, y) {
            for (let i = indexAt(frame.raster.top - y); i < strips.length; i++) {
                const strip = strips[i];
                if (y + strip.top >= frame.raster.bottom) break;
                if (strip.clip) drawBackdrop(frame, strip, strip.clip, y + strip.top);
                drawStrip(frame, strip, y + strip.top);
            }
        },
        probe(frame, x, y) {
            const strip = strips[indexAt(y)];
            const entry = strip && y >= strip.top ? entryAt(frame, strip, x) : null;
            if (!entry) return null;
            const { start, stop } = entry;
            return {
                ...(entry.count > 1 ? describeMerged(entry) : describeSingle(frame, strip, entry)),
                colour: shadeOf(frame.palette.colours[colourOf(frame, entry)], entry.kind).fill,
                box: { start, stop, top: strip.top, height: strip.height - 1 },
                interval: entry.id,
            };
        },
    };
}
