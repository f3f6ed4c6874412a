// Talks to the server, with relative URLs. While the server is away, or has shut this page out,
// requests wait for it.

import { sleep } from '../util/events.js';
import { standing } from './standing.js';

/** @import {IntervalDetails, Listing, Profile} from './types.js' */

/** @typedef {Record<string, string | number | string[]>} Query A list repeats its key. */

const ROOT = 'api/v1/profiles';
const MAX_LISTED = 1000;
const RETRY_MS = 1000;
const READMISSION_MS = 2000;
const GATEWAY_FAILURES = [502, 504];
const ACCESS_REFUSALS = [401, 403];
const NO_LINK =
    'Your link to this run has expired or was revoked, or this browser has not opened it. Open ' +
    'the link itself again, or ask its sender for a new one.';
const NO_TOKEN =
    'this needs the token. Open the URL that critline printed, in this tab or another.';

/** @type {Set<(connected: boolean) => void>} */
const watchers = new Set();
/** @type {Promise<void> | null} */
let reconnecting = null;
/** @type {Set<string>} The gates through which this page has been served. */
const passedGates = new Set();
/** @type {Map<string, Promise<boolean>>} By gate. */
const admissions = new Map();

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
    if (status === 401) return new Error(NO_TOKEN, { cause: status });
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
 * Asks a gate, which is a cheap route that gives the client's role, until it lets this page in.
 * @param {string} gate
 * @returns {Promise<boolean>} whether it had to wait
 */
async function passGate(gate) {
    for (let hasWaited = false; ; hasWaited = true) {
        const answer = hasWaited && document.hidden ? null : await attempt(gate);
        if (answer && !ACCESS_REFUSALS.includes(answer.status)) {
            if (answer.status === 200) standing.learn(parse(answer.body).role);
            if (hasWaited) standing.shutOut(false);
            return hasWaited;
        }
        if (answer) standing.shutOut(true);
        await sleep(READMISSION_MS);
    }
}

/**
 * After a refusal, finds out whether the page has lost its access, and if so waits for that.
 * @param {number} status
 * @param {string} gate
 * @returns {Promise<boolean>} whether the request is worth making again
 */
async function regainAccess(status, gate) {
    if (!ACCESS_REFUSALS.includes(status) || !passedGates.has(gate)) return false;
    const admission = admissions.get(gate) ?? passGate(gate).finally(() => admissions.delete(gate));
    admissions.set(gate, admission);
    return admission;
}

/**
 * @param {string} url
 * @param {string} gate
 * @param {AbortSignal} [signal]
 */
async function request(url, gate, signal) {
    for (;;) {
        const answer = await attempt(url, signal);
        if (answer?.status === 200) {
            passedGates.add(gate);
            return answer.body;
        }
        // A guest of several runs still gets the page when one link has ended.
        if (answer?.status === 403 && standing.role === 'guest' && !passedGates.has(gate))
            throw new Error(NO_LINK, { cause: answer.status });
        if (!answer) await (reconnecting ??= reconnect());
        else if (!(await regainAccess(answer.status, gate)))
            throw refusal(answer.status, answer.body);
    }
}

/**
 * @param {Query} [query]
 * @returns {Promise<Listing>}
 */
export async function listProfiles(query = { limit: MAX_LISTED }) {
    const listing = parse(await request(addressOf('', query), addressOf('', { limit: 1 })));
    standing.learn(listing.role);
    return listing;
}

/** The routes of one profile. A `route` is what follows /profiles/P in docs/routes.md. */
export class ProfileClient {
    #path;
    #gate;

    /** @param {string} id */
    constructor(id) {
        this.#path = `/${encodeURIComponent(id)}`;
        this.#gate = this.addressOf('/sharing', {});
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
        return request(this.addressOf(route, query ?? {}), this.#gate, signal);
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
        }).catch((cause) => {
            signal?.throwIfAborted();
            throw new Error('the server does not answer', { cause });
        });
        const body = await response.arrayBuffer();
        if (!response.ok) throw refusal(response.status, body);
        return parse(body);
    }

    /**
     * A request whose answer is a file. One that is cut short is a failure.
     * @param {string} route
     * @param {Query} query
     * @param {object | undefined} content
     * @param {AbortSignal} signal
     */
    async download(route, query, content, signal, method = 'POST') {
        const lost = () => {
            signal.throwIfAborted();
            throw new Error('The download broke off, so nothing was saved.');
        };
        const init = { method, body: JSON.stringify(content), signal };
        const response = await fetch(this.addressOf(route, query), init).catch(lost);
        if (!response.ok) throw refusal(response.status, await response.arrayBuffer());
        return response.blob().catch(lost);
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
