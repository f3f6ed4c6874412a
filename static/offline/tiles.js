// Makes tiles as the server does (docs/api.md).

import { TILE_PIXELS } from '../core/data/tile-format.js';
import { firstIndex } from '../util/math.js';

/** @import {Box} from './lanes.js' */
/**
 * @typedef {{start: number, stop: number, count: number, busy: number, waiting: number,
 *     longest: Box}} Merged
 */

const KIND_CODES = 64;

/**
 * @param {number[]} out
 * @param {number[]} numbers
 */
function put(out, ...numbers) {
    for (let rest of numbers) {
        for (; rest >= 128; rest = Math.floor(rest / 128)) out.push((rest % 128) + 128);
        out.push(rest);
    }
}

/** @param {Box} box */
function lengthOf(box) {
    return box.stop - box.start;
}

/**
 * Those under a pixel long join the entry before them, if it starts in the same pixel.
 * @param {Box[]} boxes
 * @param {number} start
 * @param {number} pixel its width
 */
function entriesOf(boxes, start, pixel) {
    const stop = start + pixel * TILE_PIXELS;
    const first = firstIndex(boxes, (box) => box.stop > start || box.start >= start);
    /** @type {Merged[]} */
    const entries = [];
    for (let i = first; i < boxes.length && boxes[i].start < stop; i++) {
        const box = boxes[i];
        const length = lengthOf(box);
        let entry = entries.at(-1);
        const joins =
            entry?.count &&
            length < pixel &&
            Math.floor(entry.start / pixel) === Math.floor(box.start / pixel);
        if (!entry || !joins) {
            const from = Math.max(box.start, start);
            entry = { start: from, stop: from, count: 0, busy: 0, waiting: 0, longest: box };
            entries.push(entry);
        }
        entry.stop = box.stop;
        if (box.start >= start) entry.count++;
        entry[box.waits ? 'waiting' : 'busy'] += length;
        if (length > lengthOf(entry.longest)) entry.longest = box;
    }
    return entries;
}

/**
 * @param {Box[][]} layers
 * @param {number} level
 * @param {number} index
 */
export function packLane(layers, level, index) {
    const start = index * TILE_PIXELS * 2 ** level;
    /** @type {number[]} */
    const out = [];
    layers.forEach((boxes, depth) => {
        const entries = entriesOf(boxes, start, 2 ** level);
        if (entries.length) put(out, depth, entries.length);
        let before = { stop: start, index: 0 };
        for (const { longest, ...entry } of entries) {
            const step = longest.index - before.index;
            put(out, entry.count * KIND_CODES + longest.kind);
            put(out, entry.start - before.stop, entry.stop - entry.start);
            put(out, step < 0 ? -2 * step - 1 : 2 * step, longest.name);
            if (entry.count > 1) put(out, entry.busy, entry.waiting, lengthOf(longest));
            before = { stop: entry.stop, index: longest.index };
        }
    });
    return Uint8Array.from(out);
}

/** @param {Uint8Array[]} sections */
export function joinSections(sections) {
    /** @type {number[]} */
    const out = [];
    for (const section of sections) {
        put(out, section.length);
        for (const byte of section) out.push(byte);
    }
    return Uint8Array.from(out).buffer;
}
