// The steps of one path, as finely as the screen can show them: an outline of all of it, and a
// closer look around the window. Neither has more than a few steps for each pixel.

import { Job } from '../../core/data/job.js';
import { sleep } from '../../util/events.js';
import { firstIndex } from '../../util/math.js';

/** @import {Query} from '../../api/client.js' */
/** @import {ProfileData} from '../../core/data/profile-data.js' */
/** @import {Span} from '../../util/format.js' */
/** @import {Step} from './types.js' */

/** @typedef {Span & {steps: Step[], nsPerPixel: number}} Sample `nsPerPixel` is 0 if it is exact. */

export const STEPS_ROUTE = '/critical-path/steps';
const OUTLINE_PIXELS = 2048;
/** Fetched on each side of the window, as a share of it. */
const MARGIN = 0.25;
/** A sample serves until its pixels are this many of the screen's. */
const COARSEST = 1.5;
const FINEST = 0.25;
const PAUSE_MS = 60;

/** @param {Step} step */
export function isMerged(step) {
    return step.count !== undefined;
}

/**
 * The interval that a step is, or else the one that it is about.
 * @param {Step} step
 */
export function subjectOf(step) {
    return step.interval_id ?? step.about_id ?? 0;
}

/**
 * @param {Step[]} steps
 * @param {number} start
 * @param {number} stop
 */
function between(steps, start, stop) {
    if (stop <= start) return [];
    return steps.slice(
        firstIndex(steps, (step) => step.stop_ns > start),
        firstIndex(steps, (step) => step.start_ns >= stop),
    );
}

/**
 * @param {Span} span
 * @param {Step[]} steps
 * @param {number} pixels
 * @returns {Sample}
 */
function sampleOf({ start, stop }, steps, pixels) {
    return { start, stop, steps, nsPerPixel: steps.some(isMerged) ? (stop - start) / pixels : 0 };
}

export class PathSteps {
    /** @type {Job<Sample>} Its request is the one that makes the server find the path. */
    outline;

    #data;
    #query;
    /** @type {Sample | null} */
    #close = null;
    #fetching = false;
    #failed = false;

    /**
     * @param {ProfileData} data
     * @param {Query} query which says what path it is
     */
    constructor(data, query) {
        this.#data = data;
        this.#query = query;
        this.outline = new Job(data.client, STEPS_ROUTE);
        this.loaded = this.outline.start(async (signal) => {
            const answer = await this.#get({ ...query, pixels: OUTLINE_PIXELS }, signal);
            const span = { start: answer.start_ns, stop: answer.stop_ns };
            return sampleOf(span, answer.steps, OUTLINE_PIXELS);
        });
    }

    get busy() {
        return this.outline.busy || this.#fetching;
    }

    /**
     * @param {Query} query
     * @param {AbortSignal} [signal]
     * @returns {Promise<{start_ns: number, stop_ns: number, steps: Step[]}>}
     */
    #get(query, signal) {
        return this.#data.client.get(STEPS_ROUTE, query, signal);
    }

    /**
     * The whole step that holds an instant.
     * @param {number} time
     * @returns {Promise<Step | undefined>}
     */
    async at(time) {
        return (await this.#get({ ...this.#query, at_ns: time })).steps[0];
    }

    /**
     * The finest steps at hand that touch a span, in order.
     * @param {Span} span
     */
    within({ start, stop }) {
        const coarse = this.outline.value?.steps ?? [];
        const close = this.#close;
        if (!close) return between(coarse, start, stop);
        return [
            ...between(coarse, start, stop).filter((step) => step.stop_ns <= close.start),
            ...between(close.steps, start, stop),
            ...between(coarse, start, stop).filter((step) => step.start_ns >= close.stop),
        ];
    }

    /**
     * Asks for finer steps if the window needs them. Their arrival draws a frame, which asks again.
     * @param {Span} window
     * @param {number} width
     */
    want(window, width) {
        const outline = this.outline.value;
        if (!outline || this.#fetching || this.#failed) return;
        const length = window.stop - window.start;
        const nsPerPixel = length / width;
        const start = Math.max(window.start, outline.start);
        const stop = Math.min(window.stop, outline.stop);
        if (stop <= start || outline.nsPerPixel <= nsPerPixel * COARSEST) {
            this.#close = null;
            return;
        }
        const close = this.#close;
        const covers = close && close.start <= start && close.stop >= stop;
        const ratio = close?.nsPerPixel ? close.nsPerPixel / nsPerPixel : 1;
        if (covers && ratio <= COARSEST && ratio >= FINEST) return;
        const span = {
            start: Math.max(outline.start, Math.floor(start - length * MARGIN)),
            stop: Math.min(outline.stop, Math.ceil(stop + length * MARGIN)),
        };
        this.#fetchClose(span, Math.ceil((span.stop - span.start) / nsPerPixel));
    }

    /**
     * @param {Span} span
     * @param {number} pixels
     */
    async #fetchClose(span, pixels) {
        this.#fetching = true;
        try {
            const query = { ...this.#query, start_ns: span.start, stop_ns: span.stop, pixels };
            const [{ steps }, first, last] = await Promise.all([
                this.#get(query),
                this.at(span.start),
                this.at(span.stop - 1),
            ]);
            const sample = sampleOf(span, steps, pixels);
            // The steps at the two ends come clipped, which would misstate their lengths.
            const [head, tail] = [steps[0], steps[steps.length - 1]];
            if (first && head && !isMerged(head)) sample.start = head.start_ns = first.start_ns;
            if (last && tail && !isMerged(tail)) sample.stop = tail.stop_ns = last.stop_ns;
            this.#close = sample;
            this.#data.listener.arrived();
            await sleep(PAUSE_MS);
        } catch (error) {
            this.#failed = true;
            this.#data.listener.failed(error);
        }
        this.#fetching = false;
        this.#data.listener.arrived();
    }
}
