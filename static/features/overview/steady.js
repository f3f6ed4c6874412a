// The overview of a run with a loop: the typical iteration, its findings and its lines.

import { andMore, aside, linkInto, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import {
    formatDuration,
    formatNumber,
    formatPercent,
    formatShare,
    formatSource,
} from '../../util/format.js';
import { showIteration } from '../iterations/feature.js';
import { lineActions, measured, showFinding } from './findings.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Side, Steady} from './types.js' */

const MOST_LINES = 12;
/** A smaller share of an iteration, or of the run, is not named. */
const LEAST_SHARE = 0.01;
const LEAST_PART = 0.1;

/**
 * @param {Viewer} viewer
 * @param {Steady} steady
 */
export function describeLoop(viewer, steady) {
    const { iterations, slow_count, typical } = steady;
    const figure = element('strong', {}, formatDuration(steady.median_ns));
    const slow = `; ${formatNumber(slow_count)} ${slow_count === 1 ? 'is' : 'are'} slow`;
    const show = button({ class: 'link' }, () => showIteration(viewer, typical), 'Show it');
    return [
        element('p', { class: 'headline' }, 'A typical iteration takes ', figure, show),
        aside(
            `The ${formatNumber(iterations)} ${steady.warm_up_count ? 'after the warm-up' : 'iterations'} take `,
            `${formatDuration(steady.mean_ns)} on average${slow_count ? slow : ''}. `,
            steady.path_ns
                ? `The logs explain ${formatShare(steady.explained_share)} of their critical path. `
                : 'None of their critical path is here. ',
            `Found by ${steady.found_by}.`,
        ),
    ];
}

/**
 * The time before or after the iterations, in a line.
 * @param {Viewer} viewer
 * @param {string} title
 * @param {Side} side
 * @param {number} whole
 */
export function describeSide(viewer, title, { ns, parts }, whole) {
    if (!ns || ns < whole * LEAST_SHARE) return null;
    const named = parts
        .filter((part) => part.ns >= ns * LEAST_PART)
        .flatMap((part, i) => [
            i ? ', ' : ', with ',
            linkInto(viewer, part.link, part.name ?? 'unnamed work'),
            ` ${formatDuration(part.ns)}`,
        ]);
    const amount = `${formatDuration(ns)} (${formatPercent(ns / whole)})`;
    return element('p', { class: 'side' }, `${title}: ${amount}`, ...named, '.');
}

/**
 * @param {Viewer} viewer
 * @param {Steady} steady
 */
export function steadyFindings(viewer, { findings, path_ns }) {
    const articles = findings.map((each, i) => showFinding(viewer, each, i === 0));
    const none = aside(
        path_ns
            ? 'No waste, and no one piece of work, takes much of an iteration.'
            : 'No cause was judged, since causes lie on the path.',
    );
    return section(
        'Findings in each iteration: large waste first, then by cost',
        ...(findings[0] ? articles : [none]),
    );
}

/**
 * Null if the logs give no lines.
 * @param {Viewer} viewer
 * @param {Steady} steady
 */
export function lineTable(viewer, { by_source, without_source, mean_ns }) {
    const names = without_source.map((part) => ({ ...part, source: null, work_ns: 0 }));
    const lines = [...by_source, ...names]
        .filter(({ ns }) => ns >= mean_ns * LEAST_SHARE)
        .sort((a, b) => b.ns - a.ns);
    const rows = lines.slice(0, MOST_LINES).map(({ source, name, ns, work_ns, link }) => {
        const title = source
            ? `${source}: ${formatDuration(work_ns)} is its own work`
            : 'The logs give it no line';
        const label = element(
            'span',
            { class: 'line' },
            linkInto(viewer, link, source ? formatSource(source) : 'no line', title),
            element('span', { class: 'muted', title: name ?? '' }, name),
            ...lineActions.map((action) => (source ? action(source) : null)),
        );
        return measured(label, ns, ns / mean_ns);
    });
    if (!lines.some(({ source }) => source)) return null;
    return section('Each iteration’s path by line', ...rows, andMore(lines.length - rows.length));
}
