// Talks to the server, with relative URLs. While the server is away, requests wait for it.

import { sleep } from '../util/events.js';

/** @import {IntervalDetails, Listing, Profile} from './types.js' */

/** @typedef {Record<string, string | number | string[]>} Query A list repeats its key. */

const ROOT = 'api/v1/profiles';
const MAX_LISTED = 1000;
const RETRY_MS = 1000;
const GATEWAY_FAILURES = [502, 504];

/** @type {Set<(connected: boolean) => void>} */
const watchers = new Set();
/** @type {Promise<void> | null} */
let reconnecting = null;

/** @param {(connected: boolean) => void} watcher */
export function watchConnection(watcher) {
    watchers.add(watcher);
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<{status: number, body: ArrayBuffer} | null>} null if the server is away
 */
async function attempt(url, signal) {
    try {
        const response = await fetch(url, { signal });
        const body = await response.arrayBuffer();
        return GATEWAY_FAILURES.includes(response.status)
            ? null
            : { status: response.status, body };
    } catch {
        signal?.throwIfAborted();
        return null;
    }
}

async function reconnect() {
    watchers.forEach((watcher) => watcher(false));
    do {
        await sleep(RETRY_MS);
    } while (!(await attempt(ROOT)));
    reconnecting = null;
    watchers.forEach((watcher) => watcher(true));
}

/** @param {ArrayBuffer} body */
function parse(body) {
    return JSON.parse(new TextDecoder().decode(body));
}

/**
 * @param {number} status
 * @param {ArrayBuffer} body
 */
function refusal(status, body) {
    try {
        return new Error(parse(body).error.message, { cause: status });
    } catch {
        return new Error(`The server answered with status ${status}.`);
    }
}

/**
 * @param {string} path
 * @param {Query} query
 */
function addressOf(path, query) {
    const pairs = Object.entries(query)
        .flatMap(([key, values]) => [values].flat().map((value) => ({ key, value })))
        .filter(({ value }) => value !== '')
        .map(({ key, value }) => `${key}=${encodeURIComponent(value).replaceAll('%2C', ',')}`);
    return ROOT + path + (pairs.length ? `?${pairs.join('&')}` : '');
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
async function request(path, query = {}, signal = undefined) {
    const url = addressOf(path, query);
    for (;;) {
        const answer = await attempt(url, signal);
        if (answer?.status === 200) return answer.body;
        if (answer) throw refusal(answer.status, answer.body);
        reconnecting ??= reconnect();
        await reconnecting;
    }
}

/**
 * @param {Query} [query]
 * @returns {Promise<Listing>}
 */
export async function listProfiles(query = { limit: MAX_LISTED }) {
    return parse(await request('', query));
}

/** The routes of one profile. A `route` is what follows /profiles/P in docs/routes.md. */
export class ProfileClient {
    #path;

    /** @param {string} id */
    constructor(id) {
        this.#path = `/${encodeURIComponent(id)}`;
    }

    /**
     * The caller declares the type of the answer.
     * @param {string} route
     * @param {Query} [query]
     * @param {AbortSignal} [signal]
     * @returns {Promise<any>}
     */
    async get(route, query, signal) {
        return parse(await this.getBytes(route, query, signal));
    }

    /**
     * @param {string} route
     * @param {Query} [query]
     * @param {AbortSignal} [signal]
     */
    getBytes(route, query, signal) {
        return request(this.#path + route, query, signal);
    }

    /**
     * Unlike get(), this never tries again: the server may have acted though its answer was lost.
     * @param {string} method
     * @param {string} route
     * @param {object} content
     * @param {AbortSignal} [signal]
     */
    async send(method, route, content, signal) {
        const response = await fetch(this.addressOf(route, {}), {
            method,
            headers: { 'Content-Type': 'application/json' },
            body: JSON.stringify(content),
            signal,
        });
        const body = await response.arrayBuffer();
        if (!response.ok) throw refusal(response.status, body);
        return parse(body);
    }

    /**
     * @param {string} route
     * @param {Query} query
     */
    addressOf(route, query) {
        return addressOf(this.#path + route, query);
    }

    /** @returns {Promise<Profile>} */
    profile() {
        return this.get('');
    }

    /**
     * @param {number} id
     * @param {number} [limit] the most causes, and effects, to list
     * @param {string[]} [facts] that passes add to its metadata; one that is not stored is slow
     * @returns {Promise<IntervalDetails>}
     */
    interval(id, limit = 1, facts = []) {
        return this.get(`/intervals/${id}`, { limit, facts: facts.join() || 'none' });
    }
}
