// Says when the run on screen has been replaced, removed or imported again: see docs/versions.md.

import { listProfiles } from '../../api/client.js';
import { getVersion, watchVersion } from '../../api/runs.js';
import { idsIn, inImport } from '../../core/state/ids.js';
import { linkToRun } from '../../core/state/run-links.js';
import { addBand } from '../../core/toolbar.js';
import { button, element } from '../../util/dom.js';
import { sleep } from '../../util/events.js';
import { iconButton } from '../../util/icons.js';

/** @import {Newer, Version} from '../../api/runs.js' */
/** @import {Store} from '../../core/state/store.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/versions/versions.css';
export const needsServer = true;

const IMPORT_POLL_MS = 1000;

/**
 * @param {Store} store
 * @param {string} latest
 */
async function openImport(store, latest) {
    const { fragment, state } = store;
    const ids = idsIn(fragment);
    const carried = await getVersion(state.profile, ids).catch(() => null);
    const isWhole = !ids || carried?.ids_lost === false;
    const moved = inImport(fragment, carried?.latest_import ?? latest, carried?.view);
    location.assign(isWhole ? moved : `${moved}&lost=1`);
}

/**
 * @param {Store} store
 * @param {Newer} newer
 * @param {boolean} canCompare
 */
function waysToNewer(store, newer, canCompare) {
    const id = store.state.profile;
    const compare = `compare.html#${new URLSearchParams({ v: '1', 'a.p': id, 'b.p': newer.id })}`;
    return [
        linkToRun(newer.id, 'Open the newer run', () => store.fragment),
        canCompare && element('a', { href: compare }, 'Compare the two'),
    ];
}

/**
 * @param {Store} store
 * @param {Version} version
 */
function news(store, { state, newer, pinned_id: pinned, latest_import: latest }) {
    const isGone = state === 'gone';
    const stays = isGone
        ? 'The server no longer has the one on this page, so no more of it can be loaded.'
        : 'This page stays on the earlier one.';
    if (newer)
        return [
            `A newer run of ${newer.name} exists. ${stays}`,
            ...waysToNewer(store, newer, !isGone),
        ];
    if (latest && latest !== pinned) {
        const open = button(
            { class: 'link' },
            () => openImport(store, latest),
            'Open the new import',
        );
        return [`This run has been imported again. ${stays}`, open];
    }
    if (isGone) return ['The server does not have this run now, so no more of it can be loaded.'];
    if (state === 'earlier')
        return ['This run’s files are no longer in the library. It is kept as an earlier version.'];
    return null;
}

/**
 * Outside a library, a rerun comes with a restart and has another id. Only its name is the same.
 * @param {string} name
 * @returns {Promise<Newer | null>}
 */
async function findNamesake(name) {
    for (;;) {
        const listing = await listProfiles({ q: name }).catch(() => null);
        const entry = listing?.profiles.find((other) => other.name === name);
        if (entry?.state !== 'importing')
            return entry?.pinned_id ? { id: entry.pinned_id, name } : null;
        await sleep(IMPORT_POLL_MS);
    }
}

/** @param {Viewer} viewer */
export function mount({ store, data }) {
    const banner = element('div', { id: 'version-banner', role: 'status', hidden: '' });
    addBand(banner);
    let wasGone = false;
    /** @param {Version} version */
    const show = (version) => {
        const parts = news(store, version);
        banner.hidden = !parts;
        const close = iconButton('close', 'Dismiss', () => (banner.hidden = true));
        banner.replaceChildren(element('p', {}, ...(parts ?? [])), close);
    };
    watchVersion(store.state.profile, async (version) => {
        // What could not be loaded meanwhile would stay missing.
        if (wasGone && version.state !== 'gone') location.reload();
        wasGone = version.state === 'gone';
        show(version);
        if (version.latest_import || version.newer) return;
        const newer = await findNamesake(data.profile.name);
        const content = store.state.profile.split('-')[0];
        if (newer && !newer.id.startsWith(content)) show({ ...version, newer });
    });
}
