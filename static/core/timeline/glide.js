// Eases the drawn window towards the state's, so that the eye can follow a jump.

/** @import {Span} from '../../util/format.js' */

const DURATION_MS = 140;
const FRAME_MS = 16;
const REDUCED_MOTION = matchMedia('(prefers-reduced-motion: reduce)');

export class Glide {
    #from;
    #to;
    #shown;
    #startedAt = -Infinity;
    #skip = false;

    /** @param {Span} window */
    constructor(window) {
        this.#from = this.#to = this.#shown = window;
    }

    get moving() {
        return this.#shown !== this.#to;
    }

    /** Makes the next frame jump. A drag must not trail the pointer. */
    skip() {
        this.#skip = true;
    }

    /**
     * The window to draw now.
     * @param {Span} target
     */
    toward(target) {
        if (target.start !== this.#to.start || target.stop !== this.#to.stop) {
            this.#from = this.#shown;
            this.#to = target;
            this.#startedAt = performance.now() - FRAME_MS;
        }
        if (this.#skip || REDUCED_MOTION.matches) this.#startedAt = -Infinity;
        this.#skip = false;
        const left = Math.max(0, 1 - (performance.now() - this.#startedAt) / DURATION_MS) ** 3;
        const start = target.start + (this.#from.start - target.start) * left;
        const stop = target.stop + (this.#from.stop - target.stop) * left;
        this.#shown = left ? { start, stop } : this.#to;
        return this.#shown;
    }
}
