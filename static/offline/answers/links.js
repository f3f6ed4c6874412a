// An interval's edges and metadata: see export/site/answers/links.c.

import { IDS_IN_NODE, nodeOf, placeIn } from './blocks.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Columns} from './columns.js' */
/** @import {Place} from './places.js' */

/**
 * @typedef {object} Edge
 * @property {number} from
 * @property {number} to
 * @property {string} kind
 * @property {number} lead how long before the start of `to` it left; NaN if at the end of `from`
 */

/** A text, or a mark that gives JSON its structure. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]/g;

/** @param {Columns} columns */
function decodeLinks(columns) {
    const block = {
        created: columns.optional(),
        ready: columns.optional(),
        latency: columns.optional(),
        attributes: columns.counts(),
        operation: columns.wideSteps(),
        parentOperation: columns.wideSteps(),
        indexLaunch: columns.wideSteps(),
        operationAttributes: columns.steps(),
        firstCause: columns.starts(),
        cause: columns.steps(),
        causeKind: columns.counts(),
        causeLead: columns.optional(),
        firstEffect: columns.starts(),
        effect: columns.steps(),
        repeatedEdges: columns.counts(),
        /** @type {Float64Array[]} */
        facts: [],
    };
    while (!columns.isRead) block.facts.push(columns.optional());
    return block;
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 * @returns {AsyncGenerator<Edge>}
 */
export async function* causesOf(blocks, id) {
    const [block, at] = await blocks.holding('links', id, decodeLinks);
    for (let i = block.firstCause[at]; i < block.firstCause[at + 1]; i++) {
        const kind = blocks.about.dependencies[block.causeKind[i]];
        yield { from: block.cause[i], to: id, kind, lead: block.causeLead[i] };
    }
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 * @returns {AsyncGenerator<Edge>}
 */
export async function* effectsOf(blocks, id) {
    const [block, at] = await blocks.holding('links', id, decodeLinks);
    for (const to of block.effect.subarray(block.firstEffect[at], block.firstEffect[at + 1])) {
        const [other, place] = await blocks.holding('links', to, decodeLinks);
        for (let i = other.firstCause[place]; i < other.firstCause[place + 1]; i++) {
            if (other.cause[i] !== id) continue;
            const kind = blocks.about.dependencies[other.causeKind[i]];
            yield { from: id, to, kind, lead: other.causeLead[i] };
        }
    }
}

/**
 * When an edge left its cause.
 * @param {Edge} edge
 * @param {Place} from
 * @param {Place} to
 */
export function timeOf({ lead }, from, to) {
    return Number.isNaN(lead) ? from.stop : to.start - lead;
}

/**
 * The members of a JSON object, in order. JSON.parse would keep the last of two with one key.
 * @param {string} json
 * @returns {[string, unknown][]}
 */
function membersOf(json) {
    /** @type {[string, unknown][]} */
    const members = [];
    let [depth, start] = [0, 0];
    for (const { 0: token, index } of json.matchAll(TOKEN)) {
        if (depth === 1 && (token === ',' || token === '}')) {
            members.push(...Object.entries(JSON.parse(`{${json.slice(start + 1, index)}}`)));
            start = index;
        }
        if (!depth) start = index;
        if (token === '{' || token === '[') depth++;
        if (token === '}' || token === ']') depth--;
    }
    return members;
}

/**
 * @param {Blocks} blocks
 * @param {number} id of the attributes
 */
async function attributesOf(blocks, id) {
    if (!(id % IDS_IN_NODE)) return [];
    const place = placeIn(id, blocks.about.block_attributes);
    const texts = await blocks.load(`attributes/${id - place}`, (bytes) =>
        new TextDecoder().decode(bytes).split('\0'),
    );
    return membersOf(texts[place]);
}

/**
 * @param {Blocks} blocks
 * @param {Place} place
 */
export async function linksOf(blocks, { id, start }) {
    const [block, at] = await blocks.holding('links', id, decodeLinks);
    /** @param {number} lead */
    const before = (lead) => (Number.isNaN(lead) ? null : start - lead);
    return {
        created: before(block.created[at]),
        ready: before(block.ready[at]),
        causeCount: block.firstCause[at + 1] - block.firstCause[at],
        effectCount: block.firstEffect[at + 1] - block.firstEffect[at] + block.repeatedEdges[at],
    };
}

/**
 * @param {Blocks} blocks
 * @param {Place} place
 * @param {string[]} facts those to add
 */
export async function metadataOf(blocks, place, facts) {
    const [block, at] = await blocks.holding('links', place.id, decodeLinks);
    const { created, ready } = await linksOf(blocks, place);
    const [own, ofOperation] = await Promise.all([
        attributesOf(blocks, nodeOf(place.id) * IDS_IN_NODE + block.attributes[at]),
        attributesOf(blocks, block.operationAttributes[at]),
    ]);
    const times = Object.entries({ created_ns: created, ready_ns: ready }).filter(
        ([, time]) => time !== null,
    );
    const ids = Object.entries({
        operation: block.operation[at],
        parent_operation: block.parentOperation[at],
        index_launch: block.indexLaunch[at],
    }).flatMap(([key, id]) => (id ? [[key, String(id)]] : []));

    // The first value of a key stands, unless critline itself has worked one out.
    const metadata = new Map();
    for (const [key, value] of [...own, ...times, ...ids, ...ofOperation])
        if (!metadata.has(key)) metadata.set(key, value);
    const found = blocks.about.facts
        .map((name, i) => [name, block.facts[i][at]])
        .filter(([name]) => facts.includes(String(name)));
    for (const [key, value] of [['latency_ns', block.latency[at]], ...times, ...found])
        if (!Number.isNaN(value)) metadata.set(key, value);
    return Object.fromEntries(metadata);
}
