// The API of an exported page, but for its timeline: see export/site/answers/answers.h. A request
// gets the answer that was recorded for just its parameters, or else one that is joined from blocks.

import { Blocks } from './answers/blocks.js';
import { details } from './answers/details.js';
import { iterationBars, iterationCosts } from './answers/iterations.js';
import { placeOf } from './answers/places.js';
import { damaged, leftOut, needsServer } from './answers/refusal.js';
import { search, searchSpans } from './answers/search.js';
import { steps } from './answers/steps.js';
import { why } from './answers/why.js';

/** @import {Store} from './store.js' */

/**
 * @typedef {object} Request
 * @property {Blocks} blocks
 * @property {number} number the one in its path
 * @property {URLSearchParams} query
 * @property {AbortSignal | null} [signal]
 */

/** These give the whole run's answer in place of a part's, and say so. */
const OF_WHOLE_RUN = ['/report', '/efficiency'];
/** @type {Record<string, Record<string, string>>} Parameters that a recorded answer spells out. */
const DEFAULTS = {
    '/statistics': { view: 'names' },
    '/critical-path': { scope: 'application' },
    '/critical-path/steps': { scope: 'application' },
};

/** @type {Record<string, string>} What a refusal calls a question that the viewer asks unbidden. */
const SUBJECTS = { '/intervals/#/relatives': 'Listing its creator, parent and children' };

/** @param {Request} request */
function intervalOf({ blocks, number }) {
    if (!blocks.hasInterval(number)) throw new Error(`the run has no interval ${number}`);
    return number;
}

/** @param {Request} request */
async function intervalSources({ blocks, query }) {
    const ids = query.get('ids')?.split(',').map(Number) ?? [];
    /** @param {number} id */
    const lineOf = async (id) =>
        blocks.hasInterval(id) ? (await placeOf(blocks, id)).source : null;
    return { sources: await Promise.all(ids.map(lineOf)) };
}

/** @param {Request} request */
async function version({ blocks }) {
    const { id } = await blocks.json('');
    return { state: 'current', pinned_id: id, latest_import: id, newer: null };
}

/**
 * By route, with # for a number: the parameters that it can heed, and what makes its answer.
 * @type {Map<string, [string, (request: Request) => unknown]>}
 */
const JOINED = new Map([
    ['/intervals/#', ['limit facts', (it) => details(it.blocks, intervalOf(it), it.query)]],
    [
        '/intervals/#/why',
        ['at_ns skip', (it) => why(it.blocks, intervalOf(it), it.query, it.signal)],
    ],
    ['/interval-sources', ['ids', intervalSources]],
    [
        '/critical-path/steps',
        ['scope at_ns start_ns stop_ns pixels', (it) => steps(it.blocks, it.query)],
    ],
    ['/iteration-bars', ['first count pixels', (it) => iterationBars(it.blocks, it.query)]],
    ['/iteration-costs/#', ['', (it) => iterationCosts(it.blocks, it.number)]],
    ['/search', ['q sort cursor limit bins', (it) => search(it.blocks, it.query, it.signal)]],
    [
        '/search/spans',
        ['q tracks start_ns stop_ns pixels', (it) => searchSpans(it.blocks, it.query, it.signal)],
    ],
    ['/sharing', ['', () => ({ role: 'reader', revision: 1, has_code: false, exported: true })]],
    ['/code', ['', async (it) => ({ ...(await it.blocks.json('code')), code: 'exported' })]],
    ['/version', ['view', version]],
    ['/work', ['', () => ({ work: [] })]],
]);

/**
 * @param {string} route
 * @param {URLSearchParams} query
 */
function recordedKey(route, query) {
    const all = new URLSearchParams({ ...DEFAULTS[route], ...Object.fromEntries(query) });
    all.sort();
    return `${route}${String(all) && `?${all}`}`;
}

export class Routes {
    #store;
    /** @type {Blocks | null} */
    #blocks = null;

    /** @param {Store} store */
    constructor(store) {
        this.#store = store;
    }

    /**
     * @param {string} method
     * @param {string} path after /api/v1/profiles
     * @param {URLSearchParams} query
     * @param {RequestInit} [options]
     * @returns {Promise<string>} JSON
     */
    async answer(method, path, query, options) {
        if (method !== 'GET') throw needsServer();
        const blocks = await this.#openBlocks();
        if (!path) return JSON.stringify({ profiles: [await this.profile()], role: 'reader' });

        // There is one run, and address.js has seen to it that the page asks for no other.
        const route = path.replace(/^\/[^/]*/, '');
        const key = recordedKey(route, query);
        const recorded = await this.#store.text(`answers/${key}`);
        if (recorded !== null) return recorded;
        const refusal = await this.#store.text(`refusals/${key}`);
        if (refusal !== null) throw leftOut(refusal);
        if (query.get('iteration')) throw needsServer('Choosing a loop by name');
        if (OF_WHOLE_RUN.includes(route))
            return JSON.stringify({ ...(await blocks.json(route)), scope_needs_server: true });

        const pattern = route.replace(/\d+/, '#');
        const [heeded, join] = JOINED.get(pattern) ?? [''];
        const isHeeded = [...query.keys()].every((key) => heeded.split(' ').includes(key));
        if (!join || !isHeeded) throw needsServer(SUBJECTS[pattern]);
        const number = Number(/\d+/.exec(route));
        return JSON.stringify(await join({ blocks, number, query, signal: options?.signal }));
    }

    /** @returns {Promise<{id: string, name: string}>} */
    async profile() {
        return (await this.#openBlocks()).json('');
    }

    async #openBlocks() {
        if (this.#blocks) return this.#blocks;
        const about = await this.#store.json('answers/about');
        if (!about) throw damaged();
        return (this.#blocks ??= new Blocks(this.#store, about));
    }
}
