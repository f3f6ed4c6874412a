// One slow request at a time, with its progress. Starting another cancels it on the server too.

import { messageOf } from '../../util/dom.js';
import { Notifier, sleep } from '../../util/events.js';
import { formatPercent } from '../../util/format.js';

/** @import {ProfileClient, Query} from '../../api/client.js' */
/** @import {Work} from '../../api/types.js' */

const POLL_MS = 250;

/**
 * Notifies whenever `busy`, `value`, `error` or `progress` changes.
 * @template T
 */
export class Job extends Notifier {
    /** @type {T | null} The latest answer, which stands until the next one arrives. */
    value = null;
    error = '';
    /** @type {{text: string, fraction: number} | null} Null until the request proves slow. */
    progress = null;

    #client;
    #route;
    #asked = '';
    /** @type {AbortController | null} */
    #request = null;

    /**
     * @param {ProfileClient} client
     * @param {string} route that it asks, by which it also finds its progress among the server's work
     */
    constructor(client, route) {
        super();
        this.#client = client;
        this.#route = route;
    }

    get busy() {
        return this.#request !== null;
    }

    /**
     * Asking again for what is under way, or has been answered, does nothing.
     * @param {Query} [query]
     * @param {number} [delayMs] spares the server the questions that a drag soon replaces
     */
    async ask(query = {}, delayMs = 0) {
        const asked = JSON.stringify(query);
        if (asked === this.#asked && (this.busy || this.value)) return;
        this.#asked = asked;
        await this.start(async (signal) => {
            if (delayMs) await sleep(delayMs);
            return this.#client.get(this.#route, query, signal);
        });
    }

    /**
     * Like ask(), for work that is more than one GET.
     * @param {(signal: AbortSignal) => Promise<T>} ask
     */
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
        this.notify();
    }

    /** @param {AbortController} request */
    async #watch(request) {
        for (;;) {
            await sleep(POLL_MS);
            if (request !== this.#request) return;
            /** @type {{work: Work[]}} */
            const { work: list } = await this.#client.get('/work').catch(() => ({ work: [] }));
            if (request !== this.#request) return;
            const work = list.findLast(({ path }) => path.endsWith(this.#route));
            if (!work?.stage) continue;
            const { stage, fraction } = work;
            this.progress = { text: `${stage}… ${formatPercent(fraction)}`, fraction };
            this.notify();
        }
    }
}
