// Picks a profile, waits for its import, and starts the viewer. Without one, it shows the library.

import { listProfiles, ProfileClient, watchConnection } from './api/client.js';
import { namesContent } from './api/runs.js';
import { isForeign, readFragment } from './core/state/fragment.js';
import { IDS_LOST } from './core/state/ids.js';
import { firstView } from './core/state/run-links.js';
import { CORE_FIELDS, Store } from './core/state/store.js';
import { Viewer } from './core/viewer.js';
import { FEATURES } from './features/index.js';
import { linkToLibrary, showLibrary } from './library/page.js';
import { awaitRun } from './library/pinning.js';
import { showProfiles } from './library/switcher.js';
import { earlierVersions } from './library/versions.js';
import { showMain, showNotice, showScreen } from './shell/shell.js';
import { byId, element, messageOf } from './util/dom.js';
import { sleep } from './util/events.js';
import { formatKey, formatPercent } from './util/format.js';

/** @import {Feature} from './core/viewer.js' */

const POLL_MS = 150;

/** @param {string} href */
function loadStyle(href) {
    const link = element('link', { rel: 'stylesheet', href });
    document.head.append(link);
    return new Promise((resolve, reject) => {
        link.onload = resolve;
        link.onerror = () => reject(new Error(`${href} did not load.`));
    });
}

async function loadFeatures() {
    const features = await FEATURES;
    await Promise.all(features.map(({ style }) => style && loadStyle(style)));
    return features;
}

/**
 * The profile's entry once its import has ended.
 * @param {string} id empty for any
 * @param {boolean} inLibrary
 */
async function imported(id, inLibrary) {
    for (;;) {
        const { profiles: entries } = await listProfiles(inLibrary ? { id } : undefined);
        const entry = id
            ? entries.find((candidate) => candidate.id === id)
            : (entries.find(({ state }) => state !== 'failed') ?? entries[0]);
        showProfiles(entries, entry);
        if (entry?.state !== 'importing') return entry;
        const { stage, fraction } = entry.progress ?? { stage: 'waiting', fraction: 0 };
        const progress = `${formatKey(stage)} · ${formatPercent(fraction)}`;
        showScreen(`Importing ${entry.name}`, progress, fraction);
        await sleep(POLL_MS);
    }
}

/**
 * Puts the name of a run that the server has in the header.
 * @param {string} id a pinned one
 * @param {boolean} inLibrary
 */
async function nameRun(id, inLibrary) {
    const [{ profiles: own }, all] = await Promise.all([
        listProfiles({ id }),
        inLibrary ? null : listProfiles(),
    ]);
    const listed = all?.profiles.find((entry) => entry.id === own[0]?.id);
    showProfiles(all && listed ? all.profiles : own, listed ?? own[0]);
}

/**
 * @param {string} id a pinned one, so that the page stays on its run
 * @param {Promise<Feature[]>} loadingFeatures
 */
async function showViewer(id, loadingFeatures) {
    const client = new ProfileClient(id);
    const [profile, features] = await Promise.all([client.profile(), loadingFeatures]);
    const store = new Store(
        features.map(({ fields = {} }) => fields),
        location.hash || firstView(id),
    );
    store.update({ profile: id });
    showMain(byId('viewer', HTMLElement));
    new Viewer(profile, store, features);
    // The profile may have been edited while the server was away, and then the cached tiles are wrong.
    watchConnection(async (connected) => {
        if (!connected) return;
        const now = await client.profile().catch(() => null);
        if (now && now.fingerprint !== profile.fingerprint) location.reload();
    });
}

async function start() {
    const loadingFeatures = loadFeatures();
    if (isForeign(location.hash)) {
        showNotice('This link is from another version of critline, so its view was not restored.');
    }
    if (new URLSearchParams(location.hash.slice(1)).has('lost')) showNotice(IDS_LOST);
    const { profile: id } = readFragment(CORE_FIELDS, location.hash);
    const { library } = await listProfiles({ limit: 1 });
    if (library && !id) {
        addEventListener('hashchange', () => location.reload());
        await showLibrary(library.upload_limit);
        byId('library', HTMLElement).append(earlierVersions());
        return;
    }
    if (library) linkToLibrary();
    if (namesContent(id)) {
        const pinned = await awaitRun(id);
        await nameRun(pinned, Boolean(library));
        await showViewer(pinned, loadingFeatures);
        return;
    }
    const entry = await imported(id, Boolean(library));
    if (entry?.state === 'ready') {
        await showViewer(entry.pinned_id ?? entry.id, loadingFeatures);
        return;
    }
    if (entry) showScreen(`Could not import ${entry.name}`, entry.error ?? '');
    else if (id)
        showScreen('No such profile', 'The link names a profile that this server does not have.');
    else showScreen('No profiles', 'Give critline some logs: critline serve prof_*.gz');
    addEventListener('hashchange', () => location.reload());
}

start().catch((error) => showScreen('Could not open the profile', messageOf(error)));
