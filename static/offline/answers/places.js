// What and where an interval is: see export/site/answers/places.c.

import { IDS_IN_NODE, nodeOf } from './blocks.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Columns} from './columns.js' */

/** @typedef {ReturnType<typeof decodePlaces>} Places */
/** @typedef {Awaited<ReturnType<typeof placeOf>>} Place */

/** @param {Columns} columns */
export function decodePlaces(columns) {
    return {
        names: columns.texts(),
        lines: columns.texts(),
        kind: columns.counts(),
        kindToWhy: columns.counts(),
        name: columns.counts(),
        line: columns.counts(),
        sourceValue: columns.counts(),
        start: columns.steps(),
        length: columns.signed(),
        parent: columns.counts(),
        top: columns.counts(),
        depth: columns.counts(),
        track: columns.steps(),
        row: columns.steps(),
    };
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 */
export async function placeOf(blocks, id) {
    const [block, at] = await blocks.holding('places', id, decodePlaces);
    const { kinds } = blocks.about;
    const node = nodeOf(id);
    const isDrawn = block.track[at] > 0;
    return {
        id,
        node,
        parentId: block.parent[at] ? id - block.parent[at] : null,
        topId: id - block.top[at],
        trackId: isDrawn ? node * IDS_IN_NODE + block.track[at] : null,
        row: isDrawn ? block.row[at] : null,
        depth: isDrawn ? block.depth[at] : null,
        kind: kinds[block.kind[at]],
        kindToWhy: kinds[block.kindToWhy[at]],
        name: block.names[block.name[at] - 1],
        source: block.line[at] ? block.lines[block.line[at] - 1] : null,
        start: block.start[at],
        stop: block.start[at] + block.length[at],
    };
}
