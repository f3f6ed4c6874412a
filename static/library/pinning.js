// Opening an address that names one run, which may have been replaced or imported again since.

import { listProfiles } from '../api/client.js';
import { getVersion } from '../api/runs.js';
import { IDS_LOST, idsIn, inImport } from '../core/state/ids.js';
import { linkToRun } from '../core/state/run-links.js';
import { showNotice, showScreen } from '../shell/shell.js';
import { sleep } from '../util/events.js';
import { showProfiles } from './switcher.js';

/** @import {Newer} from '../api/runs.js' */

const POLL_MS = 1000;

/** @param {Newer | null} newer */
async function showAbsence(newer) {
    const { profiles, library } = await listProfiles();
    if (!library) showProfiles(profiles, undefined);
    const isImporting = profiles.some(({ state }) => state === 'importing');
    const text = isImporting
        ? 'It opens by itself if it is among those that are being imported.'
        : 'The address is of one run only, which has been replaced or removed.';
    showScreen('This run is not on the server', text);
    if (!newer) return;
    const link = linkToRun(newer.id, `Open the newer run of ${newer.name}`, () => location.hash);
    document.querySelector('#screen p')?.append(' ', link);
}

/**
 * The pinned id of the run, once the server has it. The address loses the ids of another import.
 * @param {string} id
 */
export async function awaitRun(id) {
    const waiting = new AbortController();
    addEventListener('hashchange', () => location.reload(), { signal: waiting.signal });
    for (; ; await sleep(POLL_MS)) {
        const { pinned_id: pinned, latest_import: latest, newer } = await getVersion(id);
        if (!latest) {
            await showAbsence(newer);
            continue;
        }
        waiting.abort();
        if (pinned) return pinned;
        if (idsIn(location.hash)) showNotice(IDS_LOST);
        history.replaceState(history.state, '', inImport(location.hash, latest));
        return latest;
    }
}
