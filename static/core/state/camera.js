// Moves the visible window, and keeps it within the run.

import { clamp } from '../../util/math.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Store} from './store.js' */

const SHORTEST_NS = 10;
const MARGIN = 0.1;
// The shares of the window between which a span is easy to see.
const LEGIBLE = { least: 0.01, usual: 0.05, most: 0.8 };

/**
 * @param {Span} span
 * @param {number} ns
 */
function shifted({ start, stop }, ns) {
    return { start: start + ns, stop: stop + ns };
}

export class Camera {
    /** How far its times are ahead of the store's, for a second timeline that moves with the first. */
    offset = 0;

    #store;

    /**
     * @param {Store} store
     * @param {Span} run
     */
    constructor(store, { start, stop }) {
        this.#store = store;
        this.run = { start, stop: Math.max(stop, start + SHORTEST_NS) };
    }

    get window() {
        return shifted(this.#confine(this.#store.state.window ?? this.run), this.offset);
    }

    /** The window in whole nanoseconds, as the server takes it. */
    get wholeWindow() {
        const { start, stop } = this.window;
        return { start: Math.floor(start), stop: Math.ceil(stop) };
    }

    /** @param {Span} span */
    show(span) {
        this.#store.update({ window: this.#confine(shifted(span, -this.offset)) });
    }

    showAll() {
        this.#store.update({ window: null });
    }

    /**
     * Shows a span with some room on each side.
     * @param {Span} span
     */
    frame({ start, stop }) {
        const margin = Math.max((stop - start) * MARGIN, SHORTEST_NS);
        this.show({ start: Math.floor(start - margin), stop: Math.ceil(stop + margin) });
    }

    /**
     * Moves as little as it can to bring a span into view.
     * @param {Span} span
     */
    include(span) {
        const { start, stop } = this.window;
        if (span.stop >= start && span.start < stop) return;
        const length = stop - start;
        const left = span.start - Math.max(length * MARGIN, (length - span.stop + span.start) / 2);
        this.show({ start: left, stop: left + length });
    }

    /**
     * Shows all of a span, and zooms only if it would be too small to see or too large to fit.
     * @param {Span} span
     */
    approach(span) {
        const { start, stop } = this.window;
        const extent = span.stop - span.start;
        let length = Math.max(stop - start, extent / LEGIBLE.most);
        if (extent < length * LEGIBLE.least) length = extent / LEGIBLE.usual;
        else if (span.start >= start && span.stop <= stop) return;
        const left = span.start - (length - extent) / 2;
        this.show({ start: Math.floor(left), stop: Math.ceil(left + length) });
    }

    /**
     * @param {number} factor above 1 zooms in
     * @param {number} [anchor] the place that stays put, from 0 (left) to 1
     */
    zoom(factor, anchor = 0.5) {
        const { start, stop } = this.window;
        const length = clamp((stop - start) / factor, SHORTEST_NS, this.run.stop - this.run.start);
        const left = start + (stop - start - length) * anchor;
        this.show({ start: left, stop: left + length });
    }

    /** @param {number} fraction of the window's length; positive is later */
    pan(fraction) {
        const { start, stop } = this.window;
        const shift = (stop - start) * fraction;
        this.show({ start: start + shift, stop: stop + shift });
    }

    /** @param {Span} span */
    #confine(span) {
        const length = clamp(span.stop - span.start, SHORTEST_NS, this.run.stop - this.run.start);
        const start = clamp(span.start, this.run.start, this.run.stop - length);
        return { start, stop: start + length };
    }
}
