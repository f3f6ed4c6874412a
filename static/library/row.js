// One entry of the library's list.

import { firstView } from '../core/state/run-links.js';
import { button, element, svgElement } from '../util/dom.js';
import { formatBytes, formatDate, formatKey, formatPercent, formatRun } from '../util/format.js';
import { askToDelete, askToRegroup, askToRename, REGROUPINGS } from './questions.js';

/** @import {LibraryEntry, Preview} from '../api/types.js' */

/** @param {Preview} preview */
export function thumbnail({ busy_percent: busy }) {
    const mean = busy.reduce((sum, percent) => sum + percent, 0) / busy.length;
    const label = `Processors are ${Math.round(mean)}% busy`;
    const d = `M0 100${busy.map((percent) => `V${100 - percent}h1`).join('')}V100z`;
    const frame = { viewBox: `0 0 ${busy.length} 100`, preserveAspectRatio: 'none' };
    const picture = svgElement('svg', frame, svgElement('path', { d }));
    return element(
        'div',
        { class: 'thumbnail', role: 'img', 'aria-label': label, title: label },
        picture,
    );
}

/** @param {LibraryEntry} entry */
function status({ preview, progress, error }) {
    if (preview) {
        const { duration_ns: ns, node_count: nodes, interval_count: intervals } = preview;
        return element('p', { class: 'muted' }, formatRun(ns, nodes, intervals));
    }
    if (!progress) return element('p', { class: 'problem' }, error ?? '');
    const share = progress.fraction ? ` · ${formatPercent(progress.fraction)}` : '';
    return element('p', { class: 'muted' }, formatKey(progress.stage) + share);
}

/** @param {LibraryEntry} entry */
function picture({ preview, progress }) {
    if (preview) return thumbnail(preview);
    const content = progress
        ? element('progress', { value: `${progress.fraction}`, 'aria-label': 'Import' })
        : element('span', { class: 'problem' }, 'Failed');
    return element('div', { class: 'thumbnail' }, content);
}

/**
 * Why these files are one run, and the way to overrule that.
 * @param {LibraryEntry} entry
 * @param {() => void} refresh
 */
function grouping(entry, refresh) {
    const { why } = entry.grouping;
    // What cannot be read alone gains nothing by being joined.
    const isHopeless = entry.state === 'failed' && entry.grouping.other === 'one';
    const other = isHopeless ? null : entry.grouping.other;
    if (!why && !other) return null;
    const overrule =
        other &&
        button(
            { class: 'link owner-only', 'aria-label': `${REGROUPINGS[other].verb} ${entry.name}` },
            () => askToRegroup(entry, other).then(refresh),
            REGROUPINGS[other].offer,
        );
    const sentence = why && `${why[0].toUpperCase()}${why.slice(1)}. `;
    return element('p', { class: 'muted' }, sentence, overrule);
}

/**
 * @param {LibraryEntry} entry
 * @param {() => void} refresh
 */
export function entryRow(entry, refresh) {
    const { id, name, path } = entry;
    const link = element('a', { href: firstView(id) }, name);
    const origin =
        path !== name && path !== '.' && element('span', { class: 'muted' }, path ?? 'uploaded');
    /**
     * @param {string} verb
     * @param {(entry: LibraryEntry) => Promise<unknown>} ask
     */
    const action = (verb, ask) =>
        button(
            { class: 'plain owner-only', 'aria-label': `${verb} ${name}` },
            () => ask(entry).then(refresh),
            verb,
        );
    return element(
        'li',
        { 'data-state': entry.state },
        picture(entry),
        element('div', { class: 'about' }, link, origin, status(entry), grouping(entry, refresh)),
        element('span', { class: 'size' }, formatBytes(entry.size)),
        element('span', { class: 'date muted' }, formatDate(entry.modified)),
        action('Rename', askToRename),
        action('Delete', askToDelete),
    );
}
