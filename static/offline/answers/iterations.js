// The routes /iteration-bars and /iteration-costs/I: see export/site/answers/iterations.c.

/** @import {Blocks} from './blocks.js' */

/** @typedef {[string, string | null, string | null, number, number]} StoredCost */
/** @typedef {[number, number, string, ...StoredCost[]]} StoredIteration */

const USUAL_BARS = 500;
/** A loop of more than one block has charts of these sizes. */
const STORED_CHARTS = [512, 256, 128];
const WHOLE_LOOP = '/iteration-bars?pixels=1';

/**
 * The number of the first iteration, which in a cut is the run's, and that after the last.
 * @param {Blocks} blocks
 */
async function heldIn(blocks) {
    const { bars, iteration_count: count } = await blocks.json(WHOLE_LOOP);
    const least = bars[0]?.first ?? 0;
    return { least, limit: least + count };
}

/**
 * @param {Blocks} blocks
 * @param {number} index
 */
async function read(blocks, index) {
    const size = blocks.about.block_iterations;
    const place = index - (await heldIn(blocks)).least;
    /** @type {StoredIteration[]} */
    const block = await blocks.json(`iterations/${Math.floor(place / size)}`);
    const [start, stop, sort, ...stored] = block[place % size];
    const costs = stored.map(([cause, name, source, ns, id]) => {
        return { cause, name, source, ns, interval_id: id };
    });
    return { index, start_ns: start, stop_ns: stop, class: sort, costs };
}

/**
 * @param {Blocks} blocks
 * @param {number} index
 */
export async function iterationCosts(blocks, index) {
    const { least, limit } = await heldIn(blocks);
    if (index < least || index >= limit) throw new Error(`the run has no iteration ${index}`);
    return read(blocks, index);
}

/**
 * @param {Blocks} blocks
 * @param {number} first
 * @param {number} count
 */
async function addUp(blocks, first, count) {
    const bar = {
        first,
        count,
        start_ns: 0,
        stop_ns: 0,
        warm_up_count: 0,
        slow_count: 0,
        longest_index: first,
        longest_ns: 0,
        /** @type {Record<string, number>} */
        by_cause: {},
    };
    for (let index = first; index < first + count; index++) {
        const { start_ns: start, stop_ns: stop, class: sort, costs } = await read(blocks, index);
        if (index === first) bar.start_ns = start;
        bar.stop_ns = stop;
        if (sort === 'warm-up') bar.warm_up_count++;
        if (sort === 'slow') bar.slow_count++;
        if (stop - start > bar.longest_ns)
            [bar.longest_index, bar.longest_ns] = [index, stop - start];
        for (const { cause, ns } of costs) bar.by_cause[cause] = (bar.by_cause[cause] ?? 0) + ns;
    }
    return bar;
}

/**
 * @param {Blocks} blocks
 * @param {URLSearchParams} query
 */
export async function iterationBars(blocks, query) {
    const whole = await blocks.json(WHOLE_LOOP);
    const all = whole.iteration_count;
    const pixels = Number(query.get('pixels') ?? USUAL_BARS);
    const { least, limit } = await heldIn(blocks);
    const start = Math.min(Math.max(Number(query.get('first') ?? 0), least), limit);
    const end = Math.min(start + Number(query.get('count') ?? all), limit);
    if (end - start === all) {
        const stored = STORED_CHARTS.find((size) => size <= pixels);
        if (pixels === 1) return whole;
        if (stored && all > blocks.about.block_iterations && all > pixels)
            return blocks.json(`/iteration-bars?pixels=${stored}`);
    }
    const size = Math.ceil((end - start) / pixels);
    const bars = [];
    for (let first = start; first < end; first += size)
        bars.push(await addUp(blocks, first, Math.min(size, end - first)));
    return { ...whole, bars };
}
