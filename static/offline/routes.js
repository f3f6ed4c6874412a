// The API of an exported page: recorded answers (export/answers.c), and those made from them.

import { firstIndex } from '../util/math.js';
import { Whys } from './why.js';

/** @import {Step} from '../features/path/types.js' */
/** @import {Profile} from '../api/types.js' */

/** Parameters that narrow a question to one whose answer was not recorded. */
const NARROWING = ['start_ns', 'stop_ns', 'tracks', 'nodes', 'end', 'kind', 'first', 'iterations'];
/** These give the whole run's answer instead, and say so. */
const OF_WHOLE_RUN = ['/report', '/efficiency'];

function needsServer() {
    return new Error('This needs a server (critline serve): an exported page cannot work it out.');
}

class Answers {
    #answers;
    /** @type {Profile} */
    #profile;
    #whys = new Whys(
        (route) => JSON.parse(this.#answers.get(route) ?? 'null'),
        (start, stop) => {
            const query = { scope: 'full', start_ns: String(start), stop_ns: String(stop) };
            return this.#steps(new URLSearchParams(query)).steps;
        },
    );
    /** @type {Map<string, {steps: Step[], next: string | null}>} */
    #paths = new Map();

    /** @param {Map<string, string>} answers */
    constructor(answers) {
        this.#answers = answers;
        this.#profile = this.#parsed('');
    }

    /**
     * @param {string} method
     * @param {string} path after /api/v1/profiles
     * @param {URLSearchParams} query
     * @returns {string | ArrayBuffer}
     */
    answer(method, path, query) {
        if (method !== 'GET') throw needsServer();
        if (!path) return JSON.stringify({ profiles: [this.#profile] });
        const prefix = `/${this.#profile.id}`;
        if (!path.startsWith(prefix)) throw needsServer();
        const route = path.slice(prefix.length);
        const [, id] = /^\/intervals\/(\d+)\/why$/.exec(route) ?? [];
        const made = id ? this.#whys.answer(Number(id), query) : this.#make(route, query);
        if (made) return JSON.stringify(made);
        if (id) throw needsServer();
        const isNarrowed = NARROWING.some((key) => query.has(key));
        if (isNarrowed && OF_WHOLE_RUN.includes(route))
            return JSON.stringify({ ...this.#parsed(route), scope_needs_server: true });
        if (isNarrowed) throw needsServer();
        if (route === '/critical-path') return this.#text(`${route}?scope=${query.get('scope')}`);
        if (route === '/statistics') {
            return this.#text(`${route}?view=${query.get('view') ?? 'names'}`);
        }
        return this.#text(route);
    }

    /** @param {string} route */
    #text(route) {
        const text = this.#answers.get(route);
        if (text === undefined) throw needsServer();
        return text;
    }

    /** @param {string} route */
    #parsed(route) {
        return JSON.parse(this.#text(route));
    }

    /**
     * @param {string} route
     * @param {URLSearchParams} query
     */
    #make(route, query) {
        switch (route) {
            case '/work':
                return { work: [] };
            case '/tracks': {
                const node = Number(query.get('node'));
                return {
                    tracks: this.#parsed('/tracks').tracks.filter(
                        (/** @type {{node: number}} */ track) => track.node === node,
                    ),
                };
            }
            case '/interval-sources': {
                const ids = query.get('ids')?.split(',') ?? [];
                return { sources: ids.map((id) => this.#parsed(`/intervals/${id}`).source) };
            }
            case '/critical-path/steps':
                return this.#steps(query);
            default:
                return null;
        }
    }

    /**
     * Steps are few enough here that none are merged.
     * @param {URLSearchParams} query
     */
    #steps(query) {
        const route = `/critical-path/steps?scope=${query.get('scope')}`;
        if (!this.#paths.has(route)) this.#paths.set(route, this.#parsed(route));
        const path = this.#paths.get(route);
        if (!path || path.next || query.has('end')) throw needsServer();
        const at = query.get('at_ns');
        const start = Number(at ?? query.get('start_ns') ?? -Infinity);
        const stop = at === null ? Number(query.get('stop_ns') ?? Infinity) : start + 1;
        const steps = path.steps.slice(
            firstIndex(path.steps, (step) => step.stop_ns > start),
            firstIndex(path.steps, (step) => step.start_ns >= stop),
        );
        return { ...path, steps };
    }
}

export class Routes {
    #answers;

    /** @param {import('./store.js').Store} store */
    constructor(store) {
        this.#answers = store.text('answers').then((text) => {
            const lines = (text ?? '').split('\n').filter(Boolean).map((line) => line.split('\t'));
            return new Answers(new Map(lines.map(([route, json]) => [route, json])));
        });
    }

    /**
     * @param {string} method
     * @param {string} path
     * @param {URLSearchParams} query
     * @param {RequestInit} options
     * @returns {Promise<string | ArrayBuffer | Response>}
     */
    async answer(method, path, query, options) {
        options.signal?.throwIfAborted();
        return (await this.#answers).answer(method, path, query);
    }
}
