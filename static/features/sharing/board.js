// A profile's notes and named views, kept up to date with the server's.

import { standing } from '../../api/standing.js';
import { showNotice } from '../../shell/shell.js';
import { messageOf } from '../../util/dom.js';
import { Notifier } from '../../util/events.js';
import { Drafts } from './drafts.js';

/** @import {ProfileClient} from '../../api/client.js' */

/**
 * @typedef {object} Note
 * @property {number} id
 * @property {string} text
 * @property {number | null} interval_id
 * @property {boolean} [interval_lost] it had one, which this import of the run lacks
 * @property {number} start_ns
 * @property {number} stop_ns
 */

/** @typedef {{id: number, name: string, view: string, ids_lost?: boolean, is_partial?: boolean}} NamedView */
/**
 * @typedef {object} Share
 * @property {number} id
 * @property {string} label
 * @property {string} view
 * @property {number} created
 * @property {number | null} expires
 * @property {boolean} shows_code
 */
/** @typedef {{list: 'shares' | 'notes' | 'views', id: number, text: string, created: number}} Withheld */
/** @typedef {{notes: Note, views: NamedView, shares: Share, withheld: Withheld}} Lists */

const POLL_MS = 2000;
const POLL_AFTER_FAILURE_MS = 30_000;

export class Board extends Notifier {
    /** Whether everyone on the server's machine can read, with or without a link. */
    isOpen = false;
    /** Whether the server has the program's code, which a link may show. */
    hasCode = false;
    /** @type {Note[]} In order of time. */
    notes = [];
    /** @type {NamedView[]} */
    views = [];
    /** @type {Withheld[]} Only for the owner. */
    withheld = [];

    /** @type {number | null} null until the server has answered. */
    #revision = null;
    #refreshed = Promise.resolve(true);

    /**
     * @param {ProfileClient} client
     * @param {string} profile its id
     */
    constructor(client, profile) {
        super();
        this.drafts = new Drafts(profile);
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
        const isWell = (document.hidden && this.#revision !== null) || (await this.#refresh());
        if (standing.role === 'reader') return;
        setTimeout(() => this.watch(), isWell ? POLL_MS : POLL_AFTER_FAILURE_MS);
    }

    /**
     * Changes a note or a view on the server, and shows the outcome.
     * @param {string} method
     * @param {string} route
     * @param {object} [content]
     */
    async change(method, route, content = {}) {
        await this.client.send(method, route, content);
        await this.#refresh();
    }

    /**
     * Changes a note's text, unless that is no longer `was`.
     * @param {number} id
     * @param {string} was
     * @param {string} text
     * @returns {Promise<string | null>} null if it is saved, else what someone else has made of it
     */
    async editNote(id, was, text) {
        try {
            await this.change('PATCH', `/notes/${id}`, { text, was });
            return null;
        } catch (error) {
            await this.#refresh();
            const current = this.notes.find((note) => note.id === id)?.text ?? was;
            if (current === was) throw error;
            return current === text ? null : current;
        }
    }

    /** One at a time, so that an old answer cannot overwrite a newer one. */
    #refresh() {
        this.#refreshed = this.#refreshed
            .then(() => this.#fetch())
            .then(
                () => true,
                (error) => {
                    showNotice(messageOf(error));
                    return false;
                },
            );
        return this.#refreshed;
    }

    async #fetch() {
        const sharing = await this.client.get('/sharing');
        const { revision } = sharing;
        this.hasCode = sharing.has_code;
        this.isOpen = Boolean(sharing.reading_is_open);
        standing.learn(sharing.role);
        const withheldCount = sharing.withheld_count ?? 0;
        if (revision === this.#revision && withheldCount === this.withheld.length) return;
        this.withheld = withheldCount ? await this.list('withheld') : [];
        if (revision || this.#revision) {
            const [notes, views] = await Promise.all([this.list('notes'), this.list('views')]);
            this.notes = notes.sort((a, b) => a.start_ns - b.start_ns);
            this.views = views;
        }
        this.#revision = revision;
        this.notify();
    }
}
