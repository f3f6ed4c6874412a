// A wait or a range is drawn in the colour of its owner, the task that it is a part of. Tiles do
// not name owners, so they are inferred here from the entries nearby. paint/boxes.js asks the server
// about the rest.

import { firstIndex } from '../../util/math.js';

/** @import {Entry} from './tile-format.js' */

const NESTED_KINDS = new Set([
    'blocked',
    'ready',
    'range',
    'construct',
    'mapper_call',
    'runtime_call',
]);

/** @param {string} kind */
export function isNested(kind) {
    return NESTED_KINDS.has(kind);
}

/**
 * Makes each task the owner of the nested entries that follow it without a gap.
 * @param {Entry[]} entries
 * @param {number} step 1 goes forwards in time, -1 backwards
 */
function spread(entries, step) {
    /** @type {Entry | null} */
    let owner = null;
    let guess = false;
    for (let i = step > 0 ? 0 : entries.length - 1; entries[i]; i += step) {
        const entry = entries[i];
        const before = entries[i - step];
        if (before && before.stop !== entry.start && before.start !== entry.stop) owner = null;
        if (!isNested(entry.kind)) {
            owner = entry;
            guess = false;
        }
        // A merged entry may hide the end of one task and the start of another.
        guess ||= entry.count > 1;
        if (owner && owner !== entry && (!entry.owner || (entry.ownerIsGuess && !guess))) {
            entry.owner = owner;
            entry.ownerIsGuess = guess;
        }
    }
}

/**
 * Groups adjacent entries that still have no owner, so that one request can find it for them all.
 * @param {Entry[]} entries
 */
function groupOrphans(entries) {
    entries.forEach((entry, i) => {
        if (entry.owner || !isNested(entry.kind)) return;
        const before = entries[i - 1];
        entry.orphans = (before?.stop === entry.start && before.orphans) || [];
        entry.orphans.push(entry);
    });
}

/**
 * @param {Entry[][]} layers
 * @param {boolean} stacked
 */
export function assignOwners(layers, stacked) {
    const roots = layers[0] ?? [];
    if (!stacked) {
        spread(roots, 1);
        spread(roots, -1);
        groupOrphans(roots);
        return;
    }
    for (const entry of layers.slice(1).flat()) {
        const root = roots[firstIndex(roots, (candidate) => candidate.stop > entry.start)];
        entry.owner = root ?? null;
        entry.ownerIsGuess = !root || root.count > 1;
    }
}
