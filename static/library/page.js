// The landing page of a library: its entries, newest first, kept up to date.

import { listProfiles } from '../api/client.js';
import { standing } from '../api/standing.js';
import { showMain, showNotice } from '../shell/shell.js';
import { button, byId, element, messageOf, syncChildren } from '../util/dom.js';
import { formatCount } from '../util/format.js';
import { entryRow } from './row.js';
import { modelsLink } from './switcher.js';
import { acceptUploads } from './uploads.js';

const PAGE_SIZE = 100;
const IMPORTING_POLL_MS = 400;
const IDLE_POLL_MS = 3000;
const EMPTY =
    'No runs yet. Drop logs, profiles, folders or zip files here, or put them in the library’s folder.';
const READ_ONLY = 'To upload, rename or delete, open the URL that critline printed.';

/**
 * @param {string} q
 * @param {number} pages
 */
async function firstPages(q, pages) {
    const listing = await listProfiles({ q, limit: PAGE_SIZE });
    for (let page = 1; page < pages && listing.next; page++) {
        const { profiles, next } = await listProfiles({
            q,
            limit: PAGE_SIZE,
            cursor: listing.next,
        });
        listing.profiles.push(...profiles);
        listing.next = next;
    }
    return listing;
}

/** Puts the way back before the profile's name. */
export function linkToLibrary() {
    byId('profile', HTMLElement).before(element('a', { class: 'page-link', href: '.' }, 'Library'));
}

/** @param {number} uploadLimit */
export async function showLibrary(uploadLimit) {
    let pages = 1;
    let newest = 0;
    let timer = 0;
    const search = element('input', {
        type: 'search',
        placeholder: 'Search',
        'aria-label': 'Search the library',
    });
    const count = element('span', { class: 'muted' });
    const list = element('ul', { 'aria-label': 'Profiles' });
    const empty = element('p', { class: 'empty', hidden: '' });
    const more = button({ class: 'plain', hidden: '' }, () => showPages(pages + 1), 'Show more');
    /** @type {Map<string, HTMLElement>} By their entries as JSON, so that only changed ones are remade. */
    let rows = new Map();
    const { choose, underWay } = acceptUploads(uploadLimit, refresh);

    async function refresh() {
        const turn = ++newest;
        clearTimeout(timer);
        const listing = await firstPages(search.value.trim(), pages).catch((error) => {
            showNotice(`The list is out of date: ${messageOf(error)}`);
            return null;
        });
        if (turn !== newest) return;
        const importing = listing?.profiles.some(({ state }) => state === 'importing');
        timer = window.setTimeout(refresh, importing ? IMPORTING_POLL_MS : IDLE_POLL_MS);
        if (!listing) return;
        rows = new Map(
            listing.profiles.map((entry) => {
                const key = JSON.stringify(entry);
                return [key, rows.get(key) ?? entryRow(entry, refresh)];
            }),
        );
        syncChildren(list, [...rows.values()]);
        count.textContent = formatCount(listing.total, 'profile');
        more.hidden = !listing.next;
        empty.hidden = listing.total > 0;
        const nothing = standing.mayChange ? EMPTY : 'No runs yet.';
        empty.textContent = search.value ? 'No name or path matches.' : nothing;
    }

    /** @param {number} wanted */
    function showPages(wanted) {
        pages = wanted;
        refresh();
    }

    search.addEventListener('input', () => showPages(1));
    const compare = button(
        { class: 'plain' },
        () => location.assign('compare.html'),
        'Compare runs',
    );
    const header = element(
        'header',
        {},
        element('h2', {}, 'Library'),
        count,
        modelsLink(),
        search,
        compare,
        ...choose,
    );
    await refresh();
    const readOnly = element('p', { class: 'muted not-for-owner' }, READ_ONLY);
    const main = element('main', { id: 'library' }, header, readOnly, underWay, list, empty, more);
    byId('viewer', HTMLElement).before(main);
    showMain(main);
    document.title = 'Library · critline';
}
