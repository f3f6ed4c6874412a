// The route /critical-path/steps, from the tree that export/site/answers/steps.c writes.

import { firstIndex } from '../../util/math.js';
import { needsServer } from './refusal.js';

/** @import {Step} from '../../features/path/types.js' */
/** @import {Blocks} from './blocks.js' */

/** @typedef {{bounds: number[], pixels: number, fan_out: number}} Tree */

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
 * A picture may have more steps than the daemon's, since it is the stored one that is next finer.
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
    if (!nsPerPixel && keys.length * tree.pixels > MOST_EXACT_STEPS)
        throw needsServer('Listing so many steps at once');
    /** @type {{steps: Step[]}[]} */
    const limbs = await Promise.all(keys.map((key) => blocks.json(`steps/${scope}/${key}`)));

    /** @param {Step} step */
    const clip = (step) => ({
        ...step,
        start_ns: Math.max(step.start_ns, start),
        stop_ns: Math.min(step.stop_ns, stop),
    });
    const found = limbs
        .flatMap((limb) => limb.steps)
        .filter((step) => step.stop_ns > start && step.start_ns < stop)
        .map((step) => (at === null ? clip(step) : step));
    return { scope, start_ns: first, stop_ns: last, steps: found, next: null };
}
