// One slow request at a time, with its progress. Starting another cancels it on the server too.

import { messageOf } from '../../util/dom.js';
import { formatPercent } from '../../util/format.js';

/** @import {ProfileClient} from '../../api/client.js' */

const POLL_MS = 250;

/** @template T */
export class Job {
    /** @type {T | null} The latest answer, which stands until the next one arrives. */
    value = null;
    error = '';
    /** @type {{text: string, fraction: number} | null} Null until the request proves slow. */
    progress = null;

    #client;
    #route;
    /** @type {AbortController | null} */
    #request = null;
    /** @type {(() => void)[]} */
    #listeners = [];

    /**
     * @param {ProfileClient} client
     * @param {string} route how the request's path ends, to find it among the server's work
     */
    constructor(client, route) {
        this.#client = client;
        this.#route = route;
    }

    get busy() {
        return this.#request !== null;
    }

    /** @param {() => void} listener */
    subscribe(listener) {
        this.#listeners.push(listener);
    }

    /** @param {(signal: AbortSignal) => Promise<T>} ask */
    async start(ask) {
        this.#request?.abort();
        const request = new AbortController();
        this.#settle(request, this.value, '');
        this.#watch(request);
        let value = null;
        let error = '';
        try {
            value = await ask(request.signal);
        } catch (cause) {
            error = messageOf(cause);
        }
        if (request === this.#request) this.#settle(null, value, error);
    }

    /** Cancels the request, and forgets the answer. */
    clear() {
        this.#request?.abort();
        this.#settle(null, null, '');
    }

    /**
     * @param {AbortController | null} request
     * @param {T | null} value
     * @param {string} error
     */
    #settle(request, value, error) {
        this.#request = request;
        this.value = value;
        this.error = error;
        this.progress = null;
        this.#listeners.forEach((listener) => listener());
    }

    /** @param {AbortController} request */
    async #watch(request) {
        for (;;) {
            await new Promise((resolve) => setTimeout(resolve, POLL_MS));
            if (request !== this.#request) return;
            const list = await this.#client.work().catch(() => []);
            if (request !== this.#request) return;
            const work = list.findLast(({ path }) => path.endsWith(this.#route));
            if (!work?.stage) continue;
            const { stage, fraction } = work;
            this.progress = { text: `${stage}… ${formatPercent(fraction)}`, fraction };
            this.#listeners.forEach((listener) => listener());
        }
    }
}
