// Waiting for time to pass, and for something to change.

/** @param {number} ms */
export function sleep(ms) {
    return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Something that tells its subscribers when it has changed. */
export class Notifier {
    /** @type {(() => void)[]} */
    #listeners = [];

    /** @param {() => void} listener */
    subscribe(listener) {
        this.#listeners.push(listener);
    }

    notify() {
        this.#listeners.forEach((listener) => listener());
    }
}
