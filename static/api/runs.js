// What has become of a run: see docs/versions.md.

import { sleep } from '../util/events.js';
import { ProfileClient } from './client.js';

/**
 * @typedef {{id: string, name: string}} Newer
 * @typedef {object} Version
 * @property {'current' | 'earlier' | 'gone'} state
 * @property {string | null} pinned_id
 * @property {string | null} latest_import
 * @property {Newer | null} newer
 * @property {string} [view] the one that was asked about, with the ids of the latest import
 * @property {boolean} [ids_lost]
 */

const POLL_MS = 3000;

/**
 * Whether an id means one run, and not whichever is in some place.
 * @param {string} id
 */
export function namesContent(id) {
    return /^[0-9a-f]{24}(-|$)/.test(id);
}

/**
 * @param {string} id
 * @param {string} [view]
 * @returns {Promise<Version>}
 */
export function getVersion(id, view = '') {
    return new ProfileClient(id).get('/version', { view });
}

/**
 * Tells of each change for as long as the page is open, which also has a library keep the run.
 * A refusal is left for the page's other requests to tell.
 * @param {string} id
 * @param {(version: Version) => void} listener
 */
export async function watchVersion(id, listener) {
    for (let known = ''; ; await sleep(POLL_MS)) {
        const version = await getVersion(id).catch(() => null);
        if (!version || JSON.stringify(version) === known) continue;
        known = JSON.stringify(version);
        listener(version);
    }
}
