// The routes of a profile's notes, named views and share links: see docs/sharing.md.

import { change, read } from '../../api/client.js';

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
/** @typedef {{id: number, label: string, view: string, created: number, expires: number | null}} Share */
/** @typedef {{notes: Note, views: NamedView, shares: Share}} Lists */

export class SharingClient {
    #path;

    /** @param {string} profile */
    constructor(profile) {
        this.#path = `/${encodeURIComponent(profile)}`;
    }

    /** @returns {Promise<{role: Role, revision: number}>} */
    status() {
        return read(`${this.#path}/sharing`);
    }

    /**
     * @template {keyof Lists} Name
     * @param {Name} list
     * @returns {Promise<Lists[Name][]>}
     */
    async list(list) {
        const items = [];
        for (let cursor = ''; cursor !== null;) {
            const page = await read(`${this.#path}/${list}`, { cursor });
            items.push(...page[list]);
            cursor = page.next;
        }
        return items;
    }

    /**
     * @param {keyof Lists} list
     * @param {object} item
     */
    add(list, item) {
        return change('POST', `${this.#path}/${list}`, item);
    }

    /**
     * @param {number} id
     * @param {string} text
     */
    editNote(id, text) {
        return change('PATCH', `${this.#path}/notes/${id}`, { text });
    }

    /**
     * @param {keyof Lists} list
     * @param {number} id
     */
    remove(list, id) {
        return change('DELETE', `${this.#path}/${list}/${id}`, {});
    }
}
