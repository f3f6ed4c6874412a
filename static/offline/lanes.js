// A site's lanes. export/site/lanes.c made their tiles, down to exact ones. A tile under an exact
// one, or over the roots, is those tiles' entries, merged by pixel as schema/tile.c does.

import { decodeLane, KIND_CODES, Reader, TILE_PIXELS } from '../core/data/tile-format.js';
import { firstIndex } from '../util/math.js';
import { parseJson } from './store.js';

/** @import {Entry} from '../core/data/tile-format.js' */
/** @import {Store} from './store.js' */

/** @typedef {{level: number, index: number}} Place */
/** @typedef {[track: number, row: number, level: number, index: number]} Bundle */
/** @typedef {{bytes: Uint8Array, layers?: Entry[][]}} Section A lane's tile. */
/** @typedef {{isExact: boolean, sections: Map<string, Section>}} Block */

export const IDS_IN_NODE = 2 ** 32;
const EMPTY = new Uint8Array();

/** @param {Place} place */
export const startOf = ({ level, index }) => index * TILE_PIXELS * 2 ** level;

/**
 * The places of the blocks that may serve a tile, nearest first. Over the roots, both may be needed.
 * @param {Place} tile
 * @param {Place} root the first of one or two
 * @returns {Place[]}
 */
export function placesFor({ level, index }, root) {
    if (level > root.level) {
        return [root, { level: root.level, index: root.index + 1 }].filter(
            (place) => Math.floor(place.index / 2 ** (level - root.level)) === index,
        );
    }
    return Array.from({ length: root.level - level + 1 }, (_, up) => ({
        level: level + up,
        index: Math.floor(index / 2 ** up),
    }));
}

/**
 * @param {number[]} out
 * @param {number[]} numbers
 */
export function putVarints(out, ...numbers) {
    for (let rest of numbers) {
        for (; rest >= 128; rest = Math.floor(rest / 128)) out.push((rest % 128) + 128);
        out.push(rest);
    }
}

/**
 * @param {Uint8Array} bytes
 * @returns {Block}
 */
function decodeBlock(bytes) {
    const reader = new Reader(bytes);
    const block = { isExact: reader.unsigned() === 1, sections: new Map() };
    while (!reader.done) {
        const lane = `${reader.unsigned()}.${reader.unsigned()}`;
        const size = reader.unsigned();
        block.sections.set(lane, {
            bytes: bytes.subarray(reader.position, reader.position + size),
        });
        reader.position += size;
    }
    return block;
}

/**
 * Adds what lies in a tile of one layer of another tile.
 * @param {Entry[]} merged
 * @param {Entry[]} entries
 * @param {Place} tile
 */
function mergeInto(merged, entries, tile) {
    const pixel = 2 ** tile.level;
    const start = startOf(tile);
    const stop = start + TILE_PIXELS * pixel;
    const first = firstIndex(entries, (entry) => entry.stop > start || entry.start >= start);
    for (let i = first; i < entries.length && entries[i].start < stop; i++) {
        const entry = entries[i];
        const last = merged.at(-1);
        const isVisible = entry.count === 1 && entry.longest >= pixel;
        if (entry.start < start || !entry.count) {
            if (entry.start <= start) merged.push({ ...entry, start, count: 0 });
        } else if (
            isVisible ||
            !last?.count ||
            Math.floor(last.start / pixel) !== Math.floor(entry.start / pixel)
        ) {
            merged.push({ ...entry });
        } else {
            last.stop = entry.stop;
            last.count += entry.count;
            last.busy += entry.busy;
            last.waiting += entry.waiting;
            const { longest, id, kind, name } = entry;
            if (longest > last.longest) Object.assign(last, { longest, id, kind, name });
        }
    }
}

/**
 * @param {Entry[][]} layers whose names are still numbers
 * @param {number} start
 * @param {string[]} kinds
 */
function encodeLane(layers, start, kinds) {
    /** @type {number[]} */
    const out = [];
    layers.forEach((entries, depth) => {
        if (entries.length) putVarints(out, depth, entries.length);
        let before = { stop: start, id: 0 };
        for (const entry of entries) {
            const step = entry.id - before.id;
            putVarints(out, entry.count * KIND_CODES + kinds.indexOf(entry.kind));
            putVarints(out, entry.start - before.stop, entry.stop - entry.start);
            putVarints(out, step < 0 ? -2 * step - 1 : 2 * step, Number(entry.name));
            if (entry.count > 1) putVarints(out, entry.busy, entry.waiting, entry.longest);
            before = entry;
        }
    });
    return Uint8Array.from(out);
}

export class Lanes {
    #store;

    /** @param {Store} store */
    constructor(store) {
        this.#store = store;
    }

    /** @returns {Promise<string[]>} by code */
    kinds() {
        return this.#store.load('timeline/kinds', parseJson);
    }

    /**
     * @param {string} lane TRACK.ROW or TRACK.ROW.s
     * @param {Place} tile
     */
    async tile(lane, tile) {
        const [track, row] = lane.split('.').map(Number);
        /** @type {Bundle[]} */
        const bundles =
            (await this.#store.load(
                `timeline/bundles/${Math.floor(track / IDS_IN_NODE)}`,
                parseJson,
            )) ?? [];
        const bundle = bundles[firstIndex(bundles, ([t, r]) => (t - track || r - row) > 0) - 1];
        if (!bundle) return EMPTY;
        const root = { level: bundle[2], index: bundle[3] };
        const label = `${track % IDS_IN_NODE}.${row}`;

        /** @type {Entry[][]} */
        const merged = [];
        const kinds = await this.kinds();
        const vocabulary = { kind: (/** @type {number} */ code) => kinds[code], name: String };
        for (const place of placesFor(tile, root)) {
            const key = `timeline/lanes/${bundle[0]}.${bundle[1]}/${place.level}/${place.index}`;
            if (!(await this.#store.has(key))) continue;
            const { section, isExact } = await this.#section(key, label, lane.endsWith('.s'));
            if (!isExact && place.level === tile.level) return section?.bytes ?? EMPTY;
            if (section) {
                section.layers ??= decodeLane(section.bytes, startOf(place), 0, vocabulary);
                section.layers.forEach((entries, depth) =>
                    mergeInto((merged[depth] ??= []), entries, tile),
                );
            }
            if (tile.level <= root.level) break;
        }
        return encodeLane(merged, startOf(tile), kinds);
    }

    /**
     * A lane with no stacked tile has no nesting, and so looks the same either way, or is empty.
     * @param {string} key
     * @param {string} label
     * @param {boolean} isStacked
     */
    async #section(key, label, isStacked) {
        let block = isStacked ? await this.#store.load(`${key}.s`, decodeBlock) : null;
        if (!block?.sections.has(label)) block = await this.#store.load(key, decodeBlock);
        return { section: block?.sections.get(label), isExact: block?.isExact };
    }
}
