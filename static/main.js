// Picks a profile, waits for its import, and starts the viewer.

import { getProfile, listProfiles, watchConnection } from './api/client.js';
import { Viewer } from './core/viewer.js';
import { linkToLibrary, showLibrary } from './library/page.js';
import { isForeign, readFragment } from './core/state/fragment.js';
import { showConnection, showNotice } from './shell/notices.js';
import { hideScreen, showProgress, showScreen } from './shell/screen.js';
import { showProfiles } from './library/switcher.js';
import { applyTheme } from './shell/theme.js';
import { messageOf } from './util/dom.js';

/** @import {Profile} from './api/types.js' */

const POLL_MS = 150;
const MAX_LISTED = 1000;

/**
 * The profile's entry once its import has ended.
 * @param {string} id empty for any
 * @param {boolean} inLibrary
 */
async function imported(id, inLibrary) {
    for (;;) {
        const { profiles: entries } = await listProfiles(
            inLibrary ? { id } : { limit: MAX_LISTED },
        );
        const entry = id
            ? entries.find((candidate) => candidate.id === id)
            : (entries.find(({ state }) => state !== 'failed') ?? entries[0]);
        showProfiles(entries, entry);
        if (entry?.state !== 'importing') return entry;
        showProgress(entry);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
}

/**
 * A server that comes back may hold other data, for which the cached tiles are wrong.
 * @param {Profile} profile
 */
async function reloadIfChanged({ id, fingerprint }) {
    const now = await getProfile(id).catch(() => null);
    if (now?.fingerprint !== fingerprint) location.reload();
}

async function start() {
    const state = readFragment(location.hash);
    if (!location.hash) state.panel = 'overview';
    if (isForeign(location.hash)) {
        showNotice('This link is from another version of critline, so its view was not restored.');
    }
    const { library } = await listProfiles({ limit: 1 });
    if (library && !state.profile) {
        addEventListener('hashchange', () => location.reload());
        await showLibrary(library.upload_limit);
        return;
    }
    if (library) linkToLibrary();
    const entry = await imported(state.profile, Boolean(library));
    if (!entry && state.profile) {
        showScreen('No such profile', 'The link names a profile that this server does not have.');
    } else if (!entry) {
        showScreen('No profiles', 'Give critline some logs: critline serve prof_*.gz');
    } else if (entry.state === 'failed') {
        showScreen(`Could not import ${entry.name}`, entry.error ?? '');
    } else {
        const profile = await getProfile(entry.id);
        hideScreen();
        new Viewer(profile, { ...state, profile: profile.id });
        watchConnection((connected) => connected && reloadIfChanged(profile));
        return;
    }
    addEventListener('hashchange', () => location.reload());
}

applyTheme();
watchConnection(showConnection);
start().catch((error) => showScreen('Could not open the profile', messageOf(error)));
