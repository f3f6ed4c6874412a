// The tile cache. A frame calls cover() for what it draws and then endFrame(), which fetches what
// was missing, a request for each stretch of time, and cancels what is no longer on screen.

import { spanOf } from '../../util/format.js';
import { clamp } from '../../util/math.js';
import { Names } from './names.js';
import { assignOwners } from './owners.js';
import { decodeLane, decodePlot, MAX_LEVEL, splitSections, TILE_PIXELS } from './tile-format.js';

/** @import {Track} from '../../api/types.js' */
/** @import {Span} from '../../util/format.js' */
/** @import {ProfileData} from './profile-data.js' */
/** @import {Entry} from './tile-format.js' */

/**
 * What a series of tiles shows: one lane of a track, or its plot.
 * @typedef {object} Source
 * @property {string} key its name in a request
 * @property {'flat' | 'stacked' | 'plot'} view
 * @property {number} node
 * @property {number} offset of its node's clock
 */

/**
 * @typedef {object} Tile
 * @property {number} start with the node's clock offset added
 * @property {number} pixel nanoseconds
 * @property {Entry[][]} layers
 * @property {Float32Array} plot
 * @property {number} weight about its size in bytes
 * @property {number} usedIn the last frame that drew it
 */

/** @typedef {Span & {tile: Tile}} Piece A tile, and the part of the screen's time that it draws. */
/** @typedef {{level: number, index: number, sources: Map<string, Source>}} Batch One request. */

const CACHE_BYTES = 64 << 20;
const TILE_BYTES = 400;
const ENTRY_BYTES = 150;
// Browsers open six connections to a server; the rest are left for names and details.
const MAX_REQUESTS = 4;
const MAX_BATCH = 256;
const FINER_LEVELS = 3;
const RETRY_MS = 5000;
const NO_PLOT = new Float32Array(0);

/**
 * A tile of level L has pixels of 2^L nanoseconds.
 * @param {number} nsPerPixel
 */
export function levelFor(nsPerPixel) {
    return clamp(Math.round(Math.log2(nsPerPixel)), 0, MAX_LEVEL);
}

/**
 * @param {Track} track
 * @param {number} offset
 * @param {Source['view']} view
 * @param {number} [row]
 * @returns {Source}
 */
export function sourceOf(track, offset, view, row = 0) {
    return { key: sourceKey(track.id, view, row), view, node: track.node, offset };
}

/**
 * @param {number} track
 * @param {Source['view']} view
 * @param {number} row
 */
export function sourceKey(track, view, row) {
    return track + { flat: `.${row}`, stacked: `.${row}.s`, plot: '' }[view];
}

/**
 * @param {Source} source
 * @param {number} level
 * @param {Span} span
 * @param {number} runStart tiles begin here or at the node's own 0, whichever is earlier
 */
function indexesOf({ offset }, level, { start, stop }, runStart) {
    const length = TILE_PIXELS * 2 ** level;
    const indexes = [];
    const first = Math.floor(Math.max(start - offset, Math.min(0, runStart - offset)) / length);
    for (let index = first; index * length + offset < stop; index++) indexes.push(index);
    return indexes;
}

export class Tiles {
    #data;
    #names;
    /** @type {Map<string, Tile>} */
    #cache = new Map();
    #weight = 0;
    #frame = 0;
    #topLevel;
    #runStart;
    /** @type {Map<string, Batch>} */
    #wanted = new Map();
    /** @type {Map<string, AbortController>} */
    #requests = new Map();
    /** @type {Set<string>} */
    #failed = new Set();

    /** @param {ProfileData} data */
    constructor(data) {
        const { start, stop } = spanOf(data.profile);
        this.#runStart = start;
        this.#data = data;
        this.#names = new Names(data);
        this.#topLevel = levelFor((stop - start) / TILE_PIXELS);
    }

    get busy() {
        return this.#requests.size > 0;
    }

    /**
     * The best cached tiles for a span, in time order. Other levels stand in for missing ones.
     * @param {Source} source
     * @param {number} level
     * @param {Span} span
     */
    cover(source, level, span) {
        /** @type {Piece[]} */
        const pieces = [];
        for (const index of indexesOf(source, level, span, this.#runStart)) {
            if (this.#take(source, level, index, 0, pieces)) continue;
            const place = `${level}/${index}`;
            const batch = this.#wanted.get(place) ?? { level, index, sources: new Map() };
            this.#wanted.set(place, batch);
            if (batch.sources.size < MAX_BATCH) batch.sources.set(source.key, source);
            this.#standIn(source, level, index, pieces);
        }
        return pieces;
    }

    endFrame() {
        for (const [place, request] of this.#requests) {
            if (this.#wanted.has(place)) continue;
            request.abort();
            this.#requests.delete(place);
        }
        for (const [place, batch] of this.#wanted) {
            if (this.#requests.size >= MAX_REQUESTS) break;
            if (!this.#requests.has(place) && !this.#failed.has(place)) this.#request(place, batch);
        }
        this.#wanted.clear();
        this.#evict();
        this.#frame++;
    }

    /**
     * The tiles of a span, whether or not it is on screen.
     * @param {Source} source
     * @param {number} level
     * @param {Span} span
     */
    async read(source, level, span) {
        const reads = indexesOf(source, level, span, this.#runStart).map(async (index) => {
            const cached = this.#cache.get(`${source.key}/${level}/${index}`);
            return cached ?? (await this.#fetch(level, index, [source]))[0];
        });
        return Promise.all(reads);
    }

    /**
     * Adds the tile `up` levels above a place to `pieces`, if it is in the cache.
     * @param {Source} source
     * @param {number} level
     * @param {number} index
     * @param {number} up
     * @param {Piece[]} pieces
     */
    #take(source, level, index, up, pieces) {
        const tile = this.#cache.get(`${source.key}/${level + up}/${Math.floor(index / 2 ** up)}`);
        if (!tile) return false;
        const length = TILE_PIXELS * 2 ** level;
        const start = index * length + source.offset;
        tile.usedIn = this.#frame;
        pieces.push({ tile, start, stop: start + length });
        return true;
    }

    /**
     * Covers a missing tile with a coarser one, or else with finer ones.
     * @param {Source} source
     * @param {number} level
     * @param {number} index
     * @param {Piece[]} pieces
     */
    #standIn(source, level, index, pieces) {
        for (let up = 1; level + up <= this.#topLevel; up++) {
            if (this.#take(source, level, index, up, pieces)) return;
        }
        const before = pieces.length;
        for (let down = 1; down <= Math.min(level, FINER_LEVELS); down++) {
            for (let part = 0; part < 2 ** down; part++) {
                this.#take(source, level - down, index * 2 ** down + part, 0, pieces);
            }
            if (pieces.length > before) return;
        }
    }

    /**
     * @param {string} place
     * @param {Batch} batch
     */
    async #request(place, { level, index, sources }) {
        const request = new AbortController();
        this.#requests.set(place, request);
        try {
            await this.#fetch(level, index, [...sources.values()], request.signal);
        } catch (error) {
            if (request.signal.aborted) return;
            this.#data.listener.failed(error);
            this.#failed.add(place);
            setTimeout(() => {
                this.#failed.delete(place);
                this.#data.listener.arrived();
            }, RETRY_MS);
        }
        if (this.#requests.get(place) === request) this.#requests.delete(place);
        this.#data.listener.arrived();
    }

    /**
     * @param {number} level
     * @param {number} index
     * @param {Source[]} sources
     * @param {AbortSignal} [signal]
     */
    async #fetch(level, index, sources, signal) {
        const lanes = sources.filter((source) => source.view !== 'plot');
        const plots = sources.filter((source) => source.view === 'plot');
        const keysOf = (/** @type {Source[]} */ list) => list.map(({ key }) => key).join();
        // With the fingerprint in its URL, the browser may keep a tile for good.
        const query = {
            lanes: keysOf(lanes),
            plots: keysOf(plots),
            v: this.#data.profile.fingerprint,
        };
        const body = await this.#data.client.getBytes(`/tiles/${level}/${index}`, query, signal);
        const sections = splitSections(body, sources.length);
        return Promise.all(
            [...lanes, ...plots].map((source, i) => this.#store(source, level, index, sections[i])),
        );
    }

    /**
     * @param {Source} source
     * @param {number} level
     * @param {number} index
     * @param {Uint8Array} section
     */
    async #store({ key, view, node, offset }, level, index, section) {
        const pixel = 2 ** level;
        const start = index * TILE_PIXELS * pixel + offset;
        /** @type {Tile} */
        const tile = { start, pixel, layers: [], plot: NO_PLOT, weight: TILE_BYTES, usedIn: 0 };
        if (view === 'plot') {
            tile.plot = decodePlot(section);
            tile.weight += section.length;
        } else {
            tile.layers = await this.#names.resolve(node, (vocabulary) =>
                decodeLane(section, start, node * 2 ** 32, vocabulary),
            );
            assignOwners(tile.layers, view === 'stacked');
            tile.weight += tile.layers.reduce((sum, { length }) => sum + length * ENTRY_BYTES, 0);
        }
        const name = `${key}/${level}/${index}`;
        tile.usedIn = this.#frame;
        this.#weight += tile.weight - (this.#cache.get(name)?.weight ?? 0);
        this.#cache.set(name, tile);
        return tile;
    }

    /** Drops the tiles drawn longest ago, a quarter of the cache at a time. */
    #evict() {
        if (this.#weight <= CACHE_BYTES) return;
        for (const [name, tile] of [...this.#cache].sort((a, b) => a[1].usedIn - b[1].usedIn)) {
            if (this.#weight <= CACHE_BYTES * 0.75 || tile.usedIn === this.#frame) break;
            this.#cache.delete(name);
            this.#weight -= tile.weight;
        }
    }
}
