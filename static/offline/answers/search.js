// The routes /search and /search/spans. Each is one scan, which keeps only what it answers with.

import { IDS_IN_NODE, nodeOf } from './blocks.js';
import { placeOf } from './places.js';
import { Scan } from './scan.js';

/** @import {Blocks} from './blocks.js' */

/** @typedef {{id: number, start: number, stop: number, name: string}} Match */

const USUAL_LIMIT = 100;
const USUAL_PIXELS = 1000;
const MAX_SPANS = 200_000;
const NO_LINES = {
    code: 'unknown-key',
    count: 1,
    message: "none of the intervals searched has the key 'source'",
};

/**
 * By code point, which is the order of their bytes in UTF-8.
 * @param {string} a
 * @param {string} b
 */
function compareNames(a, b) {
    if (a === b) return 0;
    let at = 0;
    while (a[at] === b[at]) at++;
    return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/**
 * @param {string} order
 * @returns {(a: Match, b: Match) => number}
 */
function comparison(order) {
    const sign = order.startsWith('-') ? -1 : 1;
    const [byName, byDuration] = [order.endsWith('name'), order.endsWith('duration')];
    return (a, b) => {
        const names = byName ? compareNames(a.name, b.name) : 0;
        const lengths = byDuration ? a.stop - a.start - (b.stop - b.start) : 0;
        return sign * (names || lengths || a.start - b.start || a.id - b.id);
    };
}

/** The first matches after a cursor. */
class Page {
    /** How many matches come before it. */
    offset = 0;
    /** @type {Match[]} */
    #kept = [];
    /** @type {Match | undefined} */
    #last;
    #compare;
    #cursor;
    #limit;

    /**
     * @param {string} order
     * @param {Match | null} cursor
     * @param {number} limit
     */
    constructor(order, cursor, limit) {
        this.#compare = comparison(order);
        this.#cursor = cursor;
        this.#limit = limit;
    }

    /** @param {Match} match */
    offer(match) {
        if (this.#cursor && this.#compare(match, this.#cursor) <= 0) this.offset++;
        else if (!this.#last || this.#compare(match, this.#last) < 0) this.#kept.push(match);
        if (this.#kept.length > 2 * this.#limit) this.#last = this.matches().at(-1);
    }

    matches() {
        this.#kept = this.#kept.sort(this.#compare).slice(0, this.#limit);
        return this.#kept;
    }
}

/** How many matches touch each equal part of the run. */
class Bins {
    #steps;
    #start;
    #stop;
    #perNs;

    /**
     * @param {number} count
     * @param {number} start
     * @param {number} stop
     */
    constructor(count, start, stop) {
        this.#steps = new Array(count + 1).fill(0);
        this.#start = start;
        this.#stop = stop;
        this.#perNs = count / (stop - start);
    }

    /** @param {number} time */
    #binOf(time) {
        const offset = Math.max(Math.min(time, this.#stop) - this.#start, 0);
        return Math.min(Math.floor(offset * this.#perNs), this.#steps.length - 2);
    }

    /** @param {Match} match */
    add({ start, stop }) {
        if (this.#steps.length === 1) return;
        this.#steps[this.#binOf(start)]++;
        this.#steps[this.#binOf(Math.max(start, stop - 1)) + 1]--;
    }

    counts() {
        let level = 0;
        return this.#steps.slice(0, -1).map((step) => (level += step));
    }
}

/**
 * @param {Blocks} blocks
 * @param {Match} match
 */
async function describe(blocks, { id }) {
    const { node, trackId, row, kind, name, start, stop } = await placeOf(blocks, id);
    const where = { interval_id: id, node, track_id: trackId, row };
    return { ...where, kind, name, start_ns: start, stop_ns: stop };
}

/**
 * @param {Blocks} blocks
 * @param {URLSearchParams} query
 * @param {AbortSignal | null} [signal]
 */
export async function search(blocks, query, signal) {
    const scan = new Scan(blocks, query);
    const run = await blocks.json('');
    const [start, stop] = [run.start_ns, Math.max(run.stop_ns, run.start_ns + 1)];
    const cursorId = Number(query.get('cursor'));
    if (cursorId && !blocks.hasInterval(cursorId))
        throw new Error("the cursor is no interval's id");
    const cursor = cursorId ? await placeOf(blocks, cursorId) : null;
    const limit = Number(query.get('limit') ?? USUAL_LIMIT);
    const page = new Page(query.get('sort') ?? 'start', cursor, limit);
    const bins = new Bins(Number(query.get('bins')), start, stop);
    const tallies = blocks.about.kinds.map((kind) => ({ kind, count: 0, total_ns: 0 }));
    await scan.run((block, at, id) => {
        const [from, length] = [block.start[at], block.length[at]];
        const name = block.names[block.name[at] - 1];
        const match = { id, start: from, stop: from + length, name };
        tallies[block.kind[at]].count++;
        tallies[block.kind[at]].total_ns += length;
        bins.add(match);
        page.offer(match);
    }, signal);

    const kinds = tallies.filter((tally) => tally.count);
    const count = kinds.reduce((sum, tally) => sum + tally.count, 0);
    const matches = await Promise.all(page.matches().map((match) => describe(blocks, match)));
    const last = page.offset + matches.length < count && matches.at(-1);
    return {
        within: null,
        count,
        total_ns: kinds.reduce((sum, tally) => sum + tally.total_ns, 0),
        kinds,
        start_ns: start,
        stop_ns: stop,
        bins: bins.counts(),
        offset: page.offset,
        matches,
        next: last ? String(last.interval_id) : null,
        warnings: scan.lacksLines ? [NO_LINES] : [],
    };
}

/**
 * @param {Blocks} blocks
 * @param {URLSearchParams} query
 * @param {AbortSignal | null} [signal]
 */
export async function searchSpans(blocks, query, signal) {
    const scan = new Scan(blocks, query);
    const run = await blocks.json('');
    const length = Math.min(scan.stop, run.stop_ns) - Math.max(scan.start, run.start_ns);
    const gap = Math.max(Math.floor(length / Number(query.get('pixels') ?? USUAL_PIXELS)), 1);
    /** @type {{track_id: number, row: number, depth: number, spans: number[][]}[]} */
    const strips = [];
    /** @type {typeof strips} The last of each depth. */
    const latest = [];
    let count = 0;
    await scan.run((block, at, id) => {
        if (count > MAX_SPANS) return;
        const trackId = nodeOf(id) * IDS_IN_NODE + block.track[at];
        const [row, depth, start] = [block.row[at], block.depth[at], block.start[at]];
        if (latest[depth]?.track_id !== trackId || latest[depth].row !== row)
            strips.push((latest[depth] = { track_id: trackId, row, depth, spans: [] }));
        const { spans } = latest[depth];
        const last = spans.at(-1);
        if (last && start - last[1] < gap) {
            last[1] = start + block.length[at];
        } else {
            spans.push([start, start + block.length[at]]);
            count++;
        }
    }, signal);
    strips.sort((a, b) => a.track_id - b.track_id || a.row - b.row || a.depth - b.depth);
    return { truncated: count > MAX_SPANS, strips, next: null };
}
