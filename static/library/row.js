// One entry of the library's list.

import { writeFragment } from '../core/state/fragment.js';
import { button, element } from '../util/dom.js';
import {
    formatBytes,
    formatCount,
    formatDuration,
    formatKey,
    formatPercent,
} from '../util/format.js';
import { askToDelete, askToRename } from './questions.js';

/** @import {LibraryEntry, Preview} from './client.js' */

const SVG = 'http://www.w3.org/2000/svg';
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {Preview} preview */
function thumbnail({ busy_percent: busy }) {
    const mean = busy.reduce((sum, percent) => sum + percent, 0) / busy.length;
    const label = `Processors are ${Math.round(mean)}% busy`;
    const area = document.createElementNS(SVG, 'path');
    area.setAttribute('d', `M0 100${busy.map((percent) => `V${100 - percent}h1`).join('')}V100z`);
    const picture = document.createElementNS(SVG, 'svg');
    picture.setAttribute('viewBox', `0 0 ${busy.length} 100`);
    picture.setAttribute('preserveAspectRatio', 'none');
    picture.append(area);
    return element(
        'div',
        { class: 'thumbnail', role: 'img', 'aria-label': label, title: label },
        picture,
    );
}

/** @param {LibraryEntry} entry */
function status({ preview, progress, error }) {
    if (preview) {
        const facts = [
            formatDuration(preview.duration_ns),
            formatCount(preview.node_count, 'node'),
            formatCount(preview.interval_count, 'interval'),
        ];
        return element('p', { class: 'muted' }, facts.join(' · '));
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
 * @param {LibraryEntry} entry
 * @param {() => void} refresh
 */
export function entryRow(entry, refresh) {
    const { id, name, path } = entry;
    const link = element('a', { href: writeFragment({ profile: id, panel: 'overview' }) }, name);
    const origin = path !== name && element('span', { class: 'muted' }, path ?? 'uploaded');
    /**
     * @param {string} verb
     * @param {(entry: LibraryEntry) => Promise<unknown>} ask
     */
    const action = (verb, ask) =>
        button(
            { class: 'plain', 'aria-label': `${verb} ${name}` },
            () => ask(entry).then(refresh),
            verb,
        );
    return element(
        'li',
        { 'data-state': entry.state },
        picture(entry),
        element('div', { class: 'about' }, link, origin, status(entry)),
        element('span', { class: 'size' }, formatBytes(entry.size)),
        element(
            'span',
            { class: 'date muted' },
            DATE.format(Math.min(entry.modified * 1000, 8e15)),
        ),
        action('Rename', askToRename),
        action('Delete', askToDelete),
    );
}
