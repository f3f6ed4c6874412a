// Visits the intervals that fit a query. It fetches only the blocks whose contents might.

import { IDS_IN_NODE, nodeOf } from './blocks.js';
import { decodePlaces } from './places.js';
import { parseQuery } from './query.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Places} from './places.js' */
/** @import {Term} from './query.js' */

/**
 * @typedef {object} Contents of a block. A list that is too long is null.
 * @property {number} id of its first interval
 * @property {number} start
 * @property {number} stop
 * @property {number} first_track
 * @property {number} last_track
 * @property {number} kinds a bit for each
 * @property {string[] | null} names
 * @property {string[] | null} lines
 */

const FETCHED_TOGETHER = 6;

/** @param {Blocks} blocks */
async function allContents(blocks) {
    const { counts, block_intervals: size, block_contents: listed } = blocks.about;
    const count = counts.reduce((sum, [, intervals]) => sum + Math.ceil(intervals / size), 0);
    /** @type {Promise<Contents[]>[]} */
    const lists = Array.from({ length: Math.ceil(count / listed) }, (_, i) =>
        blocks.json(`contents/${i}`),
    );
    return (await Promise.all(lists)).flat().sort((a, b) => a.id - b.id);
}

/**
 * Whether a term holds for any number of a span. Its verdict changes only at its bound.
 * @param {Term} term
 * @param {number} low
 * @param {number} high
 */
function mayFitIn({ fits, negated, bound = 0 }, low, high) {
    const nearest = Math.min(Math.max(bound, low), high);
    return [low, nearest, high].some((value) => fits(value) !== negated);
}

export class Scan {
    #blocks;
    #terms;
    /** @type {number[] | null} */
    #tracks;
    /** Whether it asks for a line, in a run that has none. */
    lacksLines = false;

    /**
     * @param {Blocks} blocks
     * @param {URLSearchParams} query its `tracks` are those that hold intervals, not groups
     */
    constructor(blocks, query) {
        this.#blocks = blocks;
        this.#terms = parseQuery(query.get('q') ?? '', blocks.about.kinds);
        this.#tracks = query.get('tracks')?.split(',').map(Number) ?? null;
        this.start = Number(query.get('start_ns') ?? -Infinity);
        this.stop = Number(query.get('stop_ns') ?? Infinity);
    }

    /**
     * Visits in order of id.
     * @param {(block: Places, at: number, id: number) => void} visit
     * @param {AbortSignal | null} [signal]
     */
    async run(visit, signal) {
        const all = await allContents(this.#blocks);
        this.lacksLines =
            this.#terms.some(({ key }) => key === 'source') &&
            all.every(({ lines }) => lines?.length === 0);
        const wanted = all.filter((contents) => this.#mayHold(contents));
        for (let first = 0; first < wanted.length; first += FETCHED_TOGETHER) {
            signal?.throwIfAborted();
            const some = wanted.slice(first, first + FETCHED_TOGETHER);
            const loaded = await Promise.all(
                some.map(({ id }) => this.#blocks.holding('places', id, decodePlaces)),
            );
            loaded.forEach(([block], i) => this.#visitBlock(block, some[i].id, visit));
        }
    }

    /** @param {Contents} contents */
    #mayHold({ id, start, stop, first_track: first, last_track: last, kinds, names, lines }) {
        if (!(last % IDS_IN_NODE) || start >= this.stop || stop < this.start) return false;
        if (this.#tracks?.every((track) => track < first || track > last)) return false;
        return this.#terms.every((term) => {
            const { key, negated, fits, fitsLine } = term;
            if (key === 'start' || key === 'stop') return mayFitIn(term, start, stop);
            if (key === 'duration') return mayFitIn(term, 0, stop - start);
            if (key === 'name') return names?.some((name) => fits(name) !== negated) ?? true;
            if (key === 'node') return fits(nodeOf(id)) !== negated;
            if (key === 'kind')
                return this.#blocks.about.kinds.some(
                    (_, kind) => (kinds >> kind) & 1 && fits(kind) !== negated,
                );
            if (!fitsLine || negated || !lines) return true;
            return lines.some((line) => fitsLine(line) || fits(line));
        });
    }

    /**
     * @param {Term} term
     * @param {Places} block
     * @returns {(at: number) => boolean} negation is not applied yet
     */
    #check({ key, fits, fitsLine }, block) {
        if (key === 'name') {
            const verdicts = block.names.map(fits);
            return (at) => verdicts[block.name[at] - 1];
        }
        if (key === 'kind') return (at) => fits(block.kind[at]);
        if (key === 'start') return (at) => fits(block.start[at]);
        if (key === 'stop') return (at) => fits(block.start[at] + block.length[at]);
        if (!fitsLine) return (at) => fits(block.length[at]);

        // A line's instances outlive its work and would head every list, so they must be asked for.
        const asksForKind = this.#terms.some((other) => other.key === 'kind');
        const leftOut = asksForKind ? -1 : this.#blocks.about.kinds.indexOf('instance');
        const asLine = [false, ...block.lines.map(fitsLine)];
        const asValue = [false, ...block.lines.map(fits)];
        return (at) =>
            asValue[block.sourceValue[at]] ||
            (block.kind[at] !== leftOut && asLine[block.line[at]]);
    }

    /**
     * @param {Places} block
     * @param {number} firstId
     * @param {(block: Places, at: number, id: number) => void} visit
     */
    #visitBlock(block, firstId, visit) {
        const base = nodeOf(firstId) * IDS_IN_NODE;
        const tracks = this.#tracks && new Set(this.#tracks);
        const checks = this.#terms
            .filter(({ key }) => key !== 'node')
            .map((term) => ({ check: this.#check(term, block), negated: term.negated }));
        for (let at = 0; at < block.start.length; at++) {
            const start = block.start[at];
            const isInWindow =
                start < this.stop && (start + block.length[at] > this.start || start >= this.start);
            if (!block.track[at] || !isInWindow) continue;
            if (tracks && !tracks.has(base + block.track[at])) continue;
            if (checks.every(({ check, negated }) => check(at) !== negated))
                visit(block, at, firstId + at);
        }
    }
}
