// Fills an element with the answer to the newest of some quick questions. For a slow question, whose
// progress should show, use a Job.

import { messageOf } from '../../util/dom.js';
import { sleep } from '../../util/events.js';
import { aside, refill } from './parts.js';

/** @import {Child} from '../../util/dom.js' */
/** @import {Timeline} from '../timeline/timeline.js' */

const SETTLE_MS = 100;

export class Inquiry {
    #timeline;
    #place;
    #key = '';
    #request = new AbortController();

    /**
     * @param {Timeline} timeline
     * @param {HTMLElement} place which holds the answer, or says why there is none
     */
    constructor(timeline, place) {
        this.#timeline = timeline;
        this.#place = place;
    }

    /**
     * Waits for the question to stop changing, as it does during a drag.
     * @param {unknown} question asking the same one again does nothing
     * @param {(signal: AbortSignal) => Promise<Child[]>} answer
     */
    ask(question, answer) {
        const key = JSON.stringify(question);
        if (key === this.#key) return;
        const delay = this.#key ? SETTLE_MS : 0;
        this.cancel();
        this.#key = key;
        if (!this.#place.hasChildNodes()) this.#place.append(aside('Loading…'));
        this.#place.ariaBusy = 'true';
        this.#timeline.busyWith(this.#show(answer, delay, this.#request.signal));
    }

    cancel() {
        this.#key = '';
        this.#request.abort();
        this.#request = new AbortController();
    }

    /**
     * @param {(signal: AbortSignal) => Promise<Child[]>} answer
     * @param {number} delay
     * @param {AbortSignal} signal
     */
    async #show(answer, delay, signal) {
        await sleep(delay);
        if (signal.aborted) return;
        const nodes = await answer(signal).catch((error) => {
            // A question that failed may be asked again.
            if (!signal.aborted) this.#key = '';
            return [aside(messageOf(error))];
        });
        if (signal.aborted) return;
        refill(this.#place, ...nodes);
        this.#place.ariaBusy = 'false';
    }
}
