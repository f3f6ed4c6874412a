// The durations of one name, as bars that lead to their intervals.

import { aside } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatCount, formatDuration, formatNumber } from '../../util/format.js';
import { quoted, searchForName } from '../search/feature.js';
import { colourOf, titleOf } from './table.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {NameRow, Sums} from './types.js' */

/**
 * Opens the search on a name's intervals in the region.
 * @param {Viewer} viewer
 * @param {Sums} row
 * @param {string[]} more terms
 */
export function searchFor(viewer, { name, kind, source }, ...more) {
    const { region, regionTracks } = viewer.store.state;
    const terms = [`kind=${kind}`, ...more];
    if (source) terms.push(`source=${quoted(source)}`);
    if (region) terms.push(`start<${region.stop}ns`, `stop>${region.start}ns`);
    if (regionTracks.length) terms.push(`track=${regionTracks.join()}`);
    searchForName(viewer, name, ...terms);
}

/**
 * @param {Viewer} viewer
 * @param {NameRow} row
 */
function bars(viewer, row) {
    const most = Math.max(...row.bar_counts);
    return row.bar_counts.map((count, i) => {
        if (!count) return element('span');
        const [from, to] = row.bar_edges_ns.slice(i);
        const span = `${formatDuration(from)} to ${formatDuration(to)}`;
        const title = `${formatCount(count, 'interval')} of ${span}`;
        const fill = element('span');
        fill.style.height = `${(100 * count) / most}%`;
        fill.style.backgroundColor = colourOf(viewer, row);
        const search = () => searchFor(viewer, row, `duration>=${from}ns`, `duration<${to}ns`);
        return button({ title, 'aria-label': title }, search, fill);
    });
}

/** @param {NameRow} row */
function percentiles({ min_ns, p50_ns, p90_ns, p99_ns, max_ns }) {
    const figures = { Min: min_ns, Median: p50_ns, p90: p90_ns, p99: p99_ns, Max: max_ns };
    const pairs = Object.entries(figures).map(([title, ns]) =>
        element('div', {}, element('dt', {}, title), element('dd', {}, formatDuration(ns))),
    );
    return element('dl', {}, ...pairs);
}

/**
 * @param {Viewer} viewer
 * @param {NameRow} row
 */
export function histogram(viewer, row) {
    const ends = [row.bar_edges_ns[0], row.bar_edges_ns[row.bar_counts.length]];
    const [low, high] = ends.map((ns) => element('span', {}, formatDuration(ns)));
    const all = `List ${formatCount(row.count, 'interval')}`;
    return element(
        'section',
        { class: 'histogram', 'aria-label': 'Histogram' },
        element(
            'header',
            {},
            element('strong', { title: titleOf(row) }, titleOf(row)),
            button({ class: 'link' }, () => searchFor(viewer, row), all),
        ),
        element('div', { class: 'bars' }, ...bars(viewer, row)),
        element('p', { class: 'ends muted' }, low, 'duration, log scale', high),
        percentiles(row),
        !row.exact && aside('Percentiles are within 0.4%.'),
        row.cut_count > 0 &&
            aside(`${formatNumber(row.cut_count)} cut by the region, shown at whole length.`),
    );
}
