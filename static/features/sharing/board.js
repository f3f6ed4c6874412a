// A profile's notes and named views, kept up to date with the server's.

import { SharingClient } from './client.js';
import { showNotice } from '../../shell/notices.js';
import { messageOf } from '../../util/dom.js';

/** @import {NamedView, Note, Role} from './client.js' */

const POLL_MS = 2000;
const POLL_AFTER_FAILURE_MS = 30_000;
const REFUSALS = [401, 403];
const LINK_ENDED = 'Your link has expired or was revoked. Ask its sender for a new one.';

export class Board {
    /** @type {Role | null} null until the server has said */
    role = null;
    /** @type {Note[]} In order of time. */
    notes = [];
    /** @type {NamedView[]} */
    views = [];

    #revision = 0;
    #refreshed = Promise.resolve(true);
    /** @type {(() => void)[]} */
    #listeners = [];

    /** @param {string} profile */
    constructor(profile) {
        this.client = new SharingClient(profile);
    }

    /** @param {() => void} listener */
    subscribe(listener) {
        this.#listeners.push(listener);
    }

    /** Resolves after the first look. */
    async watch() {
        const isWell = (document.hidden && this.role) || (await this.#refresh());
        setTimeout(() => this.watch(), isWell ? POLL_MS : POLL_AFTER_FAILURE_MS);
    }

    /**
     * Shows the outcome of a request that changes something.
     * @param {Promise<unknown>} request
     * @returns {Promise<boolean>} whether it was made
     */
    async apply(request) {
        try {
            await request;
        } catch (error) {
            showNotice(`Not saved: ${messageOf(error)}`);
            return false;
        }
        await this.#refresh();
        return true;
    }

    /** One at a time, so that an old answer cannot overwrite a newer one. */
    #refresh() {
        this.#refreshed = this.#refreshed
            .then(() => this.#fetch())
            .then(
                () => true,
                (error) => {
                    const hasEnded = this.role === 'guest' && REFUSALS.includes(error.cause);
                    showNotice(hasEnded ? LINK_ENDED : messageOf(error));
                    return false;
                },
            );
        return this.#refreshed;
    }

    async #fetch() {
        const { client } = this;
        const { role, revision } = await client.status();
        if (role === this.role && revision === this.#revision) return;
        if (revision !== this.#revision) {
            const [notes, views] = await Promise.all([client.list('notes'), client.list('views')]);
            this.notes = notes.sort((a, b) => a.start_ns - b.start_ns);
            this.views = views;
        }
        this.role = role;
        this.#revision = revision;
        this.#listeners.forEach((listener) => listener());
    }
}
