// A profile's notes and named views, kept up to date with the server's.

import { showNotice } from '../../shell/shell.js';
import { messageOf } from '../../util/dom.js';
import { Notifier } from '../../util/events.js';

/** @import {ProfileClient} from '../../api/client.js' */

/** @typedef {'owner' | 'guest' | 'visitor'} Role */

/**
 * @typedef {object} Note
 * @property {number} id
 * @property {string} text
 * @property {number | null} interval_id
 * @property {number} start_ns
 * @property {number} stop_ns
 */

/** @typedef {{id: number, name: string, view: string}} NamedView */
/**
 * @typedef {object} Share
 * @property {number} id
 * @property {string} label
 * @property {string} view
 * @property {number} created
 * @property {number | null} expires
 * @property {boolean} shows_code
 */
/** @typedef {{notes: Note, views: NamedView, shares: Share}} Lists */

const POLL_MS = 2000;
const POLL_AFTER_FAILURE_MS = 30_000;
const REFUSALS = [401, 403];
const LINK_ENDED = 'Your link has expired or was revoked. Ask its sender for a new one.';

export class Board extends Notifier {
    /** @type {Role | null} null until the server has said */
    role = null;
    /** Whether the server has the program's code, which a link may show. */
    hasCode = false;
    /** @type {Note[]} In order of time. */
    notes = [];
    /** @type {NamedView[]} */
    views = [];

    #revision = 0;
    #refreshed = Promise.resolve(true);

    /** @param {ProfileClient} client */
    constructor(client) {
        super();
        this.client = client;
    }

    /**
     * Fetches every page of a list.
     * @template {keyof Lists} Name
     * @param {Name} name
     * @returns {Promise<Lists[Name][]>}
     */
    async list(name) {
        const items = [];
        for (let cursor = ''; cursor !== null;) {
            const page = await this.client.get(`/${name}`, { cursor });
            items.push(...page[name]);
            cursor = page.next;
        }
        return items;
    }

    /** Polls the server for as long as the page is open. Resolves after the first answer. */
    async watch() {
        const isWell = (document.hidden && this.role) || (await this.#refresh());
        setTimeout(() => this.watch(), isWell ? POLL_MS : POLL_AFTER_FAILURE_MS);
    }

    /**
     * Changes a note or a view on the server, and shows the outcome.
     * @param {string} method
     * @param {string} route
     * @param {object} [content]
     * @returns {Promise<boolean>} whether the change was made
     */
    async change(method, route, content = {}) {
        try {
            await this.client.send(method, route, content);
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
        const { role, revision, has_code: hasCode } = await this.client.get('/sharing');
        this.hasCode = hasCode;
        if (role === this.role && revision === this.#revision) return;
        if (revision !== this.#revision) {
            const [notes, views] = await Promise.all([this.list('notes'), this.list('views')]);
            this.notes = notes.sort((a, b) => a.start_ns - b.start_ns);
            this.views = views;
        }
        this.role = role;
        this.#revision = revision;
        this.notify();
    }
}
