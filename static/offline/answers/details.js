// The route /intervals/I, joined from an interval's blocks and its neighbours'.

import { causesOf, effectsOf, linksOf, metadataOf, timeOf } from './links.js';
import { placeOf } from './places.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Edge} from './links.js' */
/** @import {Place} from './places.js' */

const USUAL_LIMIT = 1000;
const MAX_ANCESTORS = 1000;

/** @param {Place} place */
function describe({ id, parentId, node, trackId, kind, name, start, stop }) {
    const where = { id, parent_id: parentId, node, track_id: trackId };
    return { ...where, kind, name, start_ns: start, stop_ns: stop };
}

/**
 * @param {Blocks} blocks
 * @param {Place} place
 */
async function ancestorsOf(blocks, place) {
    const ancestors = [];
    for (let at = place; at.parentId && ancestors.length < MAX_ANCESTORS;) {
        at = await placeOf(blocks, at.parentId);
        ancestors.push(describe(at));
    }
    return ancestors.reverse();
}

/**
 * @param {Blocks} blocks
 * @param {AsyncGenerator<Edge>} edges
 * @param {'from' | 'to'} side on which the other interval is
 * @param {number} limit
 */
async function listEdges(blocks, edges, side, limit) {
    /** @type {Edge[]} */
    const listed = [];
    if (!limit) return [];
    for await (const edge of edges) if (listed.push(edge) >= limit) break;
    const described = listed.map(async (edge) => {
        const ends = { from: await placeOf(blocks, edge.from), to: await placeOf(blocks, edge.to) };
        return {
            ...describe(ends[side]),
            interval_id: edge[side],
            from_id: edge.from,
            to_id: edge.to,
            dependency: edge.kind,
            at_ns: timeOf(edge, ends.from, ends.to),
            source: ends[side].source,
        };
    });
    return Promise.all(described);
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 * @param {URLSearchParams} query
 */
export async function details(blocks, id, query) {
    const limit = Number(query.get('limit') ?? USUAL_LIMIT);
    const asked = query.get('facts') ?? 'all';
    const facts = asked === 'all' ? blocks.about.facts : asked.split(',');
    const place = await placeOf(blocks, id);
    const [links, ancestors, metadata, causes, effects] = await Promise.all([
        linksOf(blocks, place),
        ancestorsOf(blocks, place),
        metadataOf(blocks, place, facts),
        listEdges(blocks, causesOf(blocks, id), 'from', limit),
        listEdges(blocks, effectsOf(blocks, id), 'to', limit),
    ]);
    const hasMore = limit > 0 && Math.max(links.causeCount, links.effectCount) > limit;
    return {
        ...describe(place),
        source: place.source,
        row: place.row,
        depth: place.depth,
        created_ns: links.created,
        ready_ns: links.ready,
        ancestors,
        metadata,
        causes,
        cause_count: links.causeCount,
        effects,
        effect_count: links.effectCount,
        next: hasMore ? String(limit) : null,
    };
}
