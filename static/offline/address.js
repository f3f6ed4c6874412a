// Holds the page's address to what this export has. A link may be to an earlier export in the same
// place, or from a daemon.

import { IDS_LOST, idsIn, inImport } from '../core/state/ids.js';
import { firstView } from '../core/state/run-links.js';
import { showNotice, showScreen } from '../shell/shell.js';
import { element } from '../util/dom.js';

/** What the pages of release 0.1 called every run. */
const ANY_RUN = 'export';
/** A content id, then perhaps a library's place, then perhaps an import: see docs/versions.md. */
const RUN_ID = /^([0-9a-f]{24})(?:-[0-9a-f]{16})?(?:-([0-9a-f]{8}))?$/;
const OF_NAMED_LOOP = ['loop', 'iteration', 'beside', 'bars'];

/**
 * The fragment as this export can show it, and what to tell of the difference. Null for another run.
 * @param {string} fragment with its "#"
 * @param {string} ownId
 * @param {string[]} absent the fields of the features that are left out
 */
export function adaptFragment(fragment, ownId, absent) {
    const fields = new URLSearchParams(fragment.slice(1));
    const id = fields.get('p') || ANY_RUN;
    const [, ownContent, ownImport] = RUN_ID.exec(ownId) ?? [];
    const [, content, imported = ownImport] = RUN_ID.exec(id === ANY_RUN ? ownId : id) ?? [];
    if (content !== ownContent) return null;

    const notices = [];
    const lost = [...absent, ...(fields.get('loop') ? OF_NAMED_LOOP : [])];
    if (lost.some((name) => fields.get(name)))
        notices.push('A part of that view needs a server (critline serve), so it is left out.');
    for (const name of lost) fields.delete(name);
    const ids = idsIn(fragment);
    if (ids && imported !== ownImport) notices.push(IDS_LOST);
    return { fragment: inImport(`#${fields}`, ownId, imported === ownImport ? ids : ''), notices };
}

/** @param {{id: string, name: string}} run */
function showOtherRun({ id, name }) {
    showScreen(
        'This link is to another run',
        'What is here is a different run, or a different part of it. It may have taken the place ' +
            'of the one that the link was made for.',
    );
    const link = element('a', { href: firstView(id) }, `Open ${name} as it is now`);
    document.querySelector('#screen p')?.append(' ', link);
    addEventListener('hashchange', () => location.reload());
}

/**
 * Adapts the address now and whenever one is pasted, before the viewer reads it. Returns whether it
 * is of this run.
 * @param {{id: string, name: string}} run
 * @param {string[]} absent
 */
export function watchAddress(run, absent) {
    const adapt = () => {
        if (!location.hash) return true;
        const adapted = adaptFragment(location.hash, run.id, absent);
        if (!adapted) return false;
        history.replaceState(history.state, '', adapted.fragment);
        adapted.notices.forEach(showNotice);
        return true;
    };
    if (!adapt()) {
        showOtherRun(run);
        return false;
    }
    addEventListener('popstate', adapt);
    return true;
}
