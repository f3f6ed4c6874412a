// The library's earlier versions: runs that were replaced or removed, and are still referred to.

import { firstView } from '../core/state/run-links.js';
import { button, element } from '../util/dom.js';
import { formatBytes, formatCount, formatDate, formatRun } from '../util/format.js';
import { askToDeleteVersion } from './questions.js';
import { thumbnail } from './row.js';

/**
 * @typedef {object} EarlierVersion
 * @property {string} id
 * @property {string} name
 * @property {'kept' | 'dropped' | 'lost'} state
 * @property {import('../api/types.js').Preview | null} preview
 * @property {number} size
 * @property {number} modified
 * @property {number} note_count
 * @property {number} view_count
 * @property {number} link_count
 * @property {import('../api/runs.js').Newer | null} newer
 * @typedef {{used: number, quota: number, versions: EarlierVersion[]}} Versions
 */

const POLL_MS = 3000;
const MISSING = {
    dropped: 'Dropped to stay within the quota.',
    lost: 'Its file changed before it could be kept.',
};

/** @param {EarlierVersion} version */
function usesOf({ link_count: links, note_count: notes, view_count: views }) {
    return Object.entries({ link: links, note: notes, view: views })
        .filter(([, count]) => count)
        .map(([noun, count]) => formatCount(count, noun))
        .join(', ');
}

/** @param {EarlierVersion} version */
function runOf({ preview }) {
    return preview && formatRun(preview.duration_ns, preview.node_count, preview.interval_count);
}

/**
 * What tells it from other versions of its name.
 * @param {EarlierVersion} version
 */
function particulars(version) {
    return [formatDate(version.modified), runOf(version), usesOf(version)]
        .filter(Boolean)
        .join(' · ');
}

/**
 * The room that no row of the list accounts for, in words.
 * @param {Versions} all
 */
function unlisted({ used, versions }) {
    const rest = versions.reduce((left, { size }) => left - size, used);
    return rest > 0
        ? ` ${formatBytes(rest)} of the room is for runs that are still in the library: copies of .db files, and earlier imports.`
        : '';
}

/** @param {EarlierVersion} version */
function status(version) {
    const { state, newer } = version;
    const uses = usesOf(version);
    if (state !== 'kept') {
        const rest = uses && ` What refers to it (${uses}) works again if the same run comes back.`;
        return element('p', { class: 'problem' }, MISSING[state] + rest);
    }
    const why = uses ? `Kept for ${uses}.` : 'Kept for a day, since a page had it open.';
    return element(
        'p',
        { class: 'muted' },
        `${newer ? 'Replaced' : 'No longer in the folder'}. ${why}`,
    );
}

/**
 * @param {EarlierVersion} version
 * @param {() => void} refresh
 */
function versionRow(version, refresh) {
    const { id, name, newer } = version;
    const isKept = version.state === 'kept';
    const title = isKept ? element('a', { href: firstView(id) }, name) : element('b', {}, name);
    const sides = new URLSearchParams({ v: '1', 'a.p': id, 'b.p': newer?.id ?? '' });
    const compare = button(
        { class: 'plain', 'aria-label': `Compare the earlier ${name}` },
        () => location.assign(`compare.html#${sides}`),
        newer ? 'Compare with the new run' : 'Compare',
    );
    const remove = button(
        { class: 'plain owner-only', 'aria-label': `Delete the earlier ${name}` },
        () => askToDeleteVersion(version, particulars(version)).then(refresh),
        'Delete',
    );
    return element(
        'li',
        { 'data-version': version.state },
        version.preview ? thumbnail(version.preview) : element('div', { class: 'thumbnail' }),
        element(
            'div',
            { class: 'about' },
            title,
            element('span', { class: 'muted' }, runOf(version)),
            status(version),
        ),
        isKept && compare,
        isKept && element('span', { class: 'size' }, formatBytes(version.size)),
        element('span', { class: 'date muted' }, formatDate(version.modified)),
        remove,
    );
}

/** @returns {Promise<Versions | null>} null on a failure, which the list of runs tells of */
async function fetchVersions() {
    const response = await fetch('api/v1/versions').catch(() => null);
    return response?.ok ? response.json().catch(() => null) : null;
}

/** A section that keeps itself up to date, and is hidden while nothing is kept. */
export function earlierVersions() {
    const section = element('section', { class: 'versions', hidden: '' });
    let shown = '';
    let newest = 0;
    let timer = 0;

    async function refresh() {
        const turn = ++newest;
        clearTimeout(timer);
        const answer = await fetchVersions();
        if (turn !== newest) return;
        timer = window.setTimeout(refresh, POLL_MS);
        if (!answer || JSON.stringify(answer) === shown) return;
        shown = JSON.stringify(answer);
        const { used, quota, versions } = answer;
        const room = `${formatBytes(used)} of ${formatBytes(quota)} used (--max-kept)`;
        const rule =
            'A run with links, notes or views is kept when its files are replaced or removed. Over the quota, the oldest is dropped.';
        const rows = versions.map((version) => versionRow(version, refresh));
        section.hidden = !versions.length && !used;
        section.replaceChildren(
            element(
                'header',
                {},
                element('h3', {}, 'Earlier versions'),
                element('span', { class: 'muted' }, room),
            ),
            element('p', { class: 'muted' }, rule, unlisted(answer)),
            element('ul', { 'aria-label': 'Earlier versions' }, ...rows),
        );
    }

    refresh();
    return section;
}
