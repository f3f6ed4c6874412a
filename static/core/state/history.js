// Keeps the address bar equal to the state, and makes each move a step of the browser's history.

import { Notifier } from '../../util/events.js';

/** @import {State, Store} from './store.js' */

// Safari refuses more than 100 history writes in 30 seconds.
export const WRITE_GAP_MS = 320;
// Moves that follow each other more closely than this are one gesture.
export const GESTURE_GAP_MS = 400;

/** Notifies when `busy` or canGo() may have changed. */
export class ViewHistory extends Notifier {
    #store;
    #position = Number(history.state?.position ?? 0);
    #last = this.#position;
    #writtenAt = -Infinity;
    #movedAt = -Infinity;
    #newStep = false;
    #restoring = false;
    #timer = 0;
    #travelling = false;
    #followLink;

    /**
     * @param {Store} store
     * @param {() => void} followLink called once a pasted link has become the state
     */
    constructor(store, followLink) {
        super();
        this.#followLink = followLink;
        this.#store = store;
        const moves = Object.keys(store.fields).filter((key) => store.fields[key].isMove);
        store.subscribe(/** @type {(keyof State)[]} */ (moves), () => this.#moved());
        store.subscribe(null, () => this.#schedule());
        addEventListener('popstate', () => this.#restore());
        this.#write();
    }

    /** Whether the address bar and the state have yet to agree. */
    get busy() {
        return this.#timer !== 0 || this.#travelling;
    }

    /** @param {-1 | 1} direction */
    canGo(direction) {
        return direction < 0 ? this.#position > 0 : this.#position < this.#last;
    }

    /** @param {-1 | 1} direction */
    go(direction) {
        if (this.#timer) this.#write();
        if (!this.canGo(direction)) return;
        this.#travelling = true;
        this.notify();
        history.go(direction);
    }

    /**
     * Changes the state as a step of its own, so that Back undoes it whatever it replaced.
     * @param {Partial<State>} patch
     */
    step(patch) {
        if (this.#timer) this.#write();
        this.#newStep = true;
        this.#store.update(patch);
        this.#newStep = false;
    }

    #moved() {
        if (this.#restoring) return;
        if (performance.now() - this.#movedAt > GESTURE_GAP_MS) this.#newStep = true;
        this.#movedAt = performance.now();
    }

    #schedule() {
        if (this.#restoring || this.#timer) return;
        const wait = this.#writtenAt + WRITE_GAP_MS - performance.now();
        if (wait <= 0 || this.#newStep) this.#write();
        else this.#timer = window.setTimeout(() => this.#write(), wait);
    }

    #write() {
        clearTimeout(this.#timer);
        this.#timer = 0;
        this.#writtenAt = performance.now();
        const { fragment } = this.#store;
        if (this.#newStep) {
            this.#last = ++this.#position;
            history.pushState({ position: this.#position }, '', fragment);
        } else {
            history.replaceState({ position: this.#position }, '', fragment);
        }
        this.#newStep = false;
        this.notify();
    }

    #restore() {
        const state = this.#store.read(location.hash);
        state.profile ||= this.#store.state.profile;
        if (state.profile !== this.#store.state.profile) {
            location.reload();
            return;
        }
        // An entry without a position is a link that was pasted into the address bar.
        const isPasted = !history.state;
        if (isPasted) this.#last = ++this.#position;
        else this.#position = history.state.position;
        this.#restoring = true;
        this.#store.update(state);
        this.#restoring = this.#travelling = false;
        this.#newStep = false;
        this.#movedAt = -Infinity;
        this.#write();
        if (isPasted) this.#followLink();
    }
}
