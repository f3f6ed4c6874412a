// The route /critical-path/steps, from the tree that export/site/answers/steps.c writes.

import { firstIndex } from '../../util/math.js';
import { nodeOf } from './blocks.js';
import { Columns } from './columns.js';
import { placeOf } from './places.js';
import { needsServer } from './refusal.js';

/** @import {Doubt, StepFacts as Unplaced} from '../../features/path/types.js' */
/** @import {Blocks} from './blocks.js' */

/** @typedef {{bounds: number[], leaf_steps: number, pixels: number, fan_out: number}} Tree */

const MOST_EXACT_STEPS = 100_000;

/**
 * The keys of the leaves and branches that show a window at least as finely as is asked, in order.
 * @param {Tree} tree
 * @param {number} start
 * @param {number} stop
 * @param {number} nsPerPixel 0 for leaves alone
 */
function limbsIn({ bounds, pixels, fan_out: fanOut }, start, stop, nsPerPixel) {
    const leaves = bounds.length - 1;
    let widest = 1;
    while (widest * fanOut < leaves) widest *= fanOut;
    const keys = [];
    let first = Math.max(0, firstIndex(bounds, (time) => time > start) - 1);
    while (first < leaves && bounds[first] < stop) {
        let width = widest;
        /** @param {number} from */
        const length = (from) => bounds[Math.min(from + width, leaves)] - bounds[from];
        while (width > 1 && length(first - (first % width)) > nsPerPixel * pixels) width /= fanOut;
        first -= first % width;
        keys.push(`${width}/${first}`);
        first += width;
    }
    return keys;
}

/**
 * Its steps lack their places, which few of them will need.
 * @param {Uint8Array} bytes
 */
function decodeLeaf(bytes) {
    const columns = new Columns(bytes);
    return {
        texts: ['', ...columns.texts()],
        pause: columns.signed(),
        length: columns.signed(),
        about: columns.steps(),
        isInterval: columns.counts(),
        kind: columns.counts(),
        name: columns.counts(),
        line: columns.counts(),
        doubt: columns.counts(),
    };
}

/**
 * @param {Blocks} blocks
 * @param {string} key
 * @returns {Promise<Unplaced[]>}
 */
async function readLeaf(blocks, key) {
    const { texts, ...leaf } = await blocks.load(key, decodeLeaf);
    let time = 0;
    return Array.from(leaf.about, (id, i) => {
        const [kind, name, doubt] = [
            texts[leaf.kind[i]],
            texts[leaf.name[i]],
            texts[leaf.doubt[i]],
        ];
        /** @type {Unplaced & Record<string, unknown>} */
        const step = {
            start_ns: (time += leaf.pause[i]),
            stop_ns: (time += leaf.length[i]),
            kind,
            name,
            interval_id: leaf.isInterval[i] ? id : null,
            node: nodeOf(id),
        };
        if (!leaf.isInterval[i]) step.about_id = id;
        if (kind === 'gap') step.reason = name;
        if (leaf.line[i]) step.source = texts[leaf.line[i]];
        if (doubt) step.doubt = /** @type {Doubt} */ (doubt);
        if (doubt === 'inferred') step.inferred = true;
        return step;
    });
}

/**
 * Joins the short steps that start in one pixel. The longest speaks for them.
 * @param {Unplaced[]} steps
 * @param {number} start
 * @param {number} nsPerPixel
 */
function thinOut(steps, start, nsPerPixel) {
    /** @param {Unplaced} step */
    const pixelOf = (step) => Math.floor((step.start_ns - start) / nsPerPixel);
    /** @type {Unplaced[]} */
    const thinned = [];
    let longest = Infinity;
    for (const step of steps) {
        const last = thinned.length - 1;
        const length = step.stop_ns - step.start_ns;
        if (Math.max(length, longest) >= nsPerPixel || pixelOf(thinned[last]) !== pixelOf(step)) {
            thinned.push(step);
            longest = length;
            continue;
        }
        const before = thinned[last];
        const count = (before.count ?? 1) + (step.count ?? 1);
        const span = { start_ns: before.start_ns, stop_ns: step.stop_ns };
        thinned[last] = { ...(length > longest ? step : before), ...span, count };
        longest = Math.max(length, longest);
    }
    return thinned;
}

/**
 * @param {Blocks} blocks
 * @param {Unplaced} step
 */
async function withPlace(blocks, step) {
    if ('track_id' in step) return step;
    const { trackId, row, depth } = await placeOf(blocks, step.interval_id ?? step.about_id ?? 0);
    return { ...step, track_id: trackId, row, depth };
}

/**
 * A picture is made from the stored ones that are next finer, so it may merge other neighbours than
 * the daemon's does.
 * @param {Blocks} blocks
 * @param {URLSearchParams} query
 */
export async function steps(blocks, query) {
    const scope = query.get('scope') === 'full' ? 'full' : 'application';
    /** @type {Tree} */
    const tree = await blocks.json(`steps/${scope}`);
    const [first, last] = [tree.bounds[0], tree.bounds[tree.bounds.length - 1]];
    const at = query.get('at_ns');
    const start = Math.max(first, Number(at ?? query.get('start_ns') ?? first));
    const stop = Math.min(
        last,
        at === null ? Number(query.get('stop_ns') ?? last) : Number(at) + 1,
    );
    const nsPerPixel = (stop - start) / Number(query.get('pixels') ?? Infinity);
    const keys = start < stop ? limbsIn(tree, start, stop, nsPerPixel) : [];
    if (!nsPerPixel && keys.length * tree.leaf_steps > MOST_EXACT_STEPS)
        throw needsServer('Listing so many steps at once');
    /** @type {Promise<Unplaced[]>[]} */
    const limbs = keys.map(async (key) =>
        key.startsWith('1/')
            ? readLeaf(blocks, `steps/${scope}/${key}`)
            : (await blocks.json(`steps/${scope}/${key}`)).steps,
    );
    const found = (await Promise.all(limbs))
        .flat()
        .filter((step) => step.stop_ns > start && step.start_ns < stop);
    if (at === null && found.length) {
        const end = found.length - 1;
        found[0] = { ...found[0], start_ns: Math.max(found[0].start_ns, start) };
        found[end] = { ...found[end], stop_ns: Math.min(found[end].stop_ns, stop) };
    }
    const placed = thinOut(found, start, nsPerPixel).map((step) => withPlace(blocks, step));
    return { scope, start_ns: first, stop_ns: last, steps: await Promise.all(placed), next: null };
}
