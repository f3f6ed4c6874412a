// Reads from the server. While the server is away, requests wait for it.

/** @import {IntervalDetails, Profile, ProfileEntry, Track, Utilization} from './types.js' */
/** @import {ClockReport, PathSummary, Prediction, Slack, Step, Why, Work} from '../features/path/types.js' */
/** @import {Chosen, MatchSpans, Matches} from '../features/search/types.js' */
/** @import {Findings, Machine} from '../features/overview/types.js' */
/** @import {Alive, Memory, Relatives, Traffic} from '../features/memory/types.js' */
/** @typedef {Record<string, string | number | string[]>} Query A list repeats its key. */
/** @typedef {Query & {scope: string, end: number | string}} PathQuery */

const ROOT = 'api/v1/profiles';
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
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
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
 * @param {string} path under the list of profiles
 * @param {Query} [query]
 */
export async function read(path, query) {
    return parse(await request(path, query));
}

/**
 * Unlike a read, this is not tried again, as it may have been made though its answer was lost.
 * @param {string} method
 * @param {string} path under the list of profiles
 * @param {object} content
 */
export async function change(method, path, content) {
    const headers = { 'Content-Type': 'application/json' };
    const response = await fetch(ROOT + path, { method, headers, body: JSON.stringify(content) });
    const body = await response.arrayBuffer();
    if (!response.ok) throw refusal(response.status, body);
    return parse(body);
}

/**
 * @param {Query} [query]
 * @returns {Promise<import('../library/client.js').Listing>}
 */
export async function listProfiles(query) {
    return parse(await request('', query));
}

/**
 * @param {string} id
 * @returns {Promise<Profile>}
 */
export async function getProfile(id) {
    return parse(await request(`/${encodeURIComponent(id)}`));
}

/** The routes of one ready profile. */
export class ProfileClient {
    #path;
    #version;

    /** @param {Profile} profile */
    constructor(profile) {
        this.#path = `/${encodeURIComponent(profile.id)}`;
        this.#version = profile.fingerprint;
    }

    /**
     * @param {number} node
     * @returns {Promise<Track[]>}
     */
    async tracks(node) {
        return parse(await request(`${this.#path}/tracks`, { node })).tracks;
    }

    /**
     * @param {number} id
     * @param {number} limit the most causes, and effects, to list
     * @returns {Promise<IntervalDetails>}
     */
    async interval(id, limit) {
        return parse(await request(`${this.#path}/intervals/${id}`, { limit }));
    }

    /**
     * @param {number} id
     * @param {number} limit the most intervals in each list
     * @param {AbortSignal} signal
     * @returns {Promise<Relatives>}
     */
    async relatives(id, limit, signal) {
        return parse(await request(`${this.#path}/intervals/${id}/relatives`, { limit }, signal));
    }

    /** @returns {Promise<Memory[]>} */
    async memories() {
        return parse(await request(`${this.#path}/memories`)).memories;
    }

    /**
     * @param {number} memory
     * @param {{at_ns: number, limit: number}} query
     * @param {AbortSignal} signal
     * @returns {Promise<Alive>}
     */
    async alive(memory, query, signal) {
        return parse(await request(`${this.#path}/memories/${memory}`, query, signal));
    }

    /**
     * @param {{start: number, stop: number} | null} span null is the whole run
     * @param {AbortSignal} signal
     * @returns {Promise<Traffic>}
     */
    async traffic(span, signal) {
        const query = {
            start_ns: span ? Math.round(span.start) : '',
            stop_ns: span ? Math.round(span.stop) : '',
        };
        return parse(await request(`${this.#path}/traffic`, query, signal));
    }

    /**
     * @param {number} node
     * @param {number} block
     * @returns {Promise<{kinds: string[], names: string[]}>}
     */
    async names(node, block) {
        return parse(await request(`${this.#path}/names`, { node, block, v: this.#version }));
    }

    /**
     * @param {({group: string} | {track: number}) & {start_ns: number, stop_ns: number, bins: number}} query
     * @param {AbortSignal} [signal]
     * @returns {Promise<Utilization>}
     */
    async utilization(query, signal) {
        return parse(await request(`${this.#path}/utilization`, query, signal));
    }

    /**
     * @param {number} id
     * @returns {Promise<Why>}
     */
    async why(id) {
        return parse(await request(`${this.#path}/intervals/${id}/why`));
    }

    /**
     * @param {PathQuery} query
     * @param {AbortSignal} [signal]
     * @returns {Promise<PathSummary>}
     */
    async pathSummary(query, signal) {
        return parse(await request(`${this.#path}/critical-path`, { ...query, limit: 1 }, signal));
    }

    /**
     * @param {PathQuery} query
     * @param {AbortSignal} [signal]
     * @returns {Promise<{start_ns: number, stop_ns: number, steps: Step[]}>}
     */
    async pathSteps(query, signal) {
        return parse(await request(`${this.#path}/critical-path/steps`, query, signal));
    }

    /**
     * @param {string[]} scale each as NAME=FACTOR
     * @param {AbortSignal} signal
     * @returns {Promise<Prediction>}
     */
    async whatIf(scale, signal) {
        return parse(await request(`${this.#path}/what-if`, { scale }, signal));
    }

    /**
     * @param {AbortSignal} signal
     * @returns {Promise<Slack>}
     */
    async slack(signal) {
        return parse(await request(`${this.#path}/results/slack`, {}, signal));
    }

    /**
     * @param {Query} query
     * @param {AbortSignal} signal
     * @returns {Promise<Matches>}
     */
    async search(query, signal) {
        return parse(await request(`${this.#path}/search`, query, signal));
    }

    /**
     * @param {Query} query
     * @param {AbortSignal} signal
     * @returns {Promise<MatchSpans>}
     */
    async searchSpans(query, signal) {
        return parse(await request(`${this.#path}/search/spans`, query, signal));
    }

    /**
     * @param {string} q in the selection language
     * @param {AbortSignal} signal
     * @returns {Promise<Chosen>}
     */
    async select(q, signal) {
        return parse(await request(`${this.#path}/selection`, { q }, signal));
    }

    /**
     * @param {AbortSignal} signal
     * @returns {Promise<Findings>}
     */
    async findings(signal) {
        return parse(await request(`${this.#path}/results/findings`, {}, signal));
    }

    /**
     * It is not sent again if the server is away, since it may be costly.
     * @param {string} sql
     * @param {AbortSignal} signal
     * @returns {Promise<import('../features/sql/types.js').QueryAnswer>}
     */
    async query(sql, signal) {
        const response = await fetch(addressOf(`${this.#path}/query`, {}), {
            method: 'POST',
            headers: { 'Content-Type': 'application/json' },
            body: JSON.stringify({ sql }),
            signal,
        });
        const body = await response.arrayBuffer();
        if (!response.ok) throw refusal(response.status, body);
        return parse(body);
    }

    /** @returns {Promise<import('../features/sql/types.js').Table[]>} */
    async schema() {
        return parse(await request(`${this.#path}/schema`)).tables;
    }

    /** @returns {Promise<Machine>} */
    async machine() {
        return parse(await request(`${this.#path}/machine`));
    }

    /** @returns {Promise<ClockReport | null>} */
    async clocks() {
        return parse(await request(`${this.#path}/results/clock`));
    }

    /** @returns {Promise<{name: string, stored: boolean}[]>} */
    async passes() {
        return parse(await request(`${this.#path}/passes`)).passes;
    }

    /**
     * @param {Query} query
     * @param {AbortSignal} signal
     * @returns {Promise<import('../features/statistics/types.js').Statistics>}
     */
    async statistics(query, signal) {
        return parse(await request(`${this.#path}/statistics`, query, signal));
    }

    /** @param {Query} query */
    statisticsCsvUrl(query) {
        return addressOf(`${this.#path}/statistics`, { ...query, format: 'csv' });
    }

    /** @returns {Promise<Work[]>} */
    async work() {
        return parse(await request(`${this.#path}/work`)).work;
    }

    /**
     * @param {{level: number, index: number, lanes: string[], plots: string[]}} batch
     * @param {AbortSignal} [signal]
     */
    tile({ level, index, lanes, plots }, signal) {
        const query = { lanes: lanes.join(), plots: plots.join(), v: this.#version };
        return request(`${this.#path}/tiles/${level}/${index}`, query, signal);
    }
}
