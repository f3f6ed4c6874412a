// What stands beside the path's totals: how far to trust it, the clocks, and what is nearly on it.

import { aside, caution, headline, jobStatus, linkTo, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../util/format.js';
import { DOUBTS, GAP_MEANINGS, pathOf } from '../path/feature.js';
import { shortList } from './totals.js';

/** @import {NodeInfo} from '../../api/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {PathSummary, Slack} from '../path/types.js' */

/**
 * @typedef {object} ClockReport
 * @property {number} messages
 * @property {number} early_messages_raw
 * @property {number} violation_raw_ns
 * @property {number} early_messages
 * @property {number} violation_ns
 */

/** @typedef {{label: string, ns: number, pattern: string, colour: string, meaning?: string}} Part */

/**
 * The path's time by how well the logs explain it, which is also the legend of its patterns.
 * @param {PathSummary} summary
 * @returns {Part[]}
 */
function partsOf(summary) {
    const colour = 'plot-application';
    /** @type {(reason: string, label: string, pattern: string) => Part} */
    const gap = (reason, label, pattern) => ({
        label,
        ns: summary.by_gap.find((total) => total.reason === reason)?.ns ?? 0,
        pattern,
        colour: `gap-${reason}`,
        meaning: GAP_MEANINGS[reason],
    });
    const dotted = { pattern: 'dotted', colour };
    return [
        { label: 'Explained', ns: summary.explained_ns, pattern: 'solid', colour },
        { ...DOUBTS.inferred, ...dotted, ns: summary.inferred_ns },
        { ...DOUBTS.blind, ...dotted, ns: summary.blind_ns },
        { ...DOUBTS.unsure, ...dotted, ns: summary.unsure_ns },
        { ...DOUBTS.absent, ...dotted, ns: summary.absent_ns },
        gap('stall', 'Stalls', 'crossed'),
        gap('unknown', 'Unknown gaps', 'hatched'),
    ].filter(({ ns }) => ns > 0);
}

/**
 * @param {Part} part
 * @param {string} [shape] a class
 */
function patch({ pattern, colour }, shape = '') {
    const node = element('span', { class: `${shape} ${pattern}` });
    node.style.color = `var(--${colour})`;
    return node;
}

/**
 * @param {Part[]} parts
 * @param {number} whole
 */
function breakdown(parts, whole) {
    const bar = element('span', { class: 'meter explained' });
    const legend = element('ul', { class: 'legend' });
    for (const part of parts) {
        const fill = bar.appendChild(patch(part));
        fill.style.width = `${(100 * part.ns) / whole}%`;
        legend.append(
            element(
                'li',
                { class: 'entry', title: part.meaning ?? '' },
                element('span', {}, patch(part, 'swatch'), part.label),
                element('span', { class: 'figure' }, formatDuration(part.ns)),
                element('span', { class: 'figure muted' }, formatShare(part.ns / whole)),
            ),
        );
    }
    return [bar, legend];
}

/** @param {PathSummary} summary */
export function explainedSection(summary) {
    // A cut's path has holes, where it is in work that is left out.
    const length = summary.path_ns;
    const warnings = summary.warnings.map(({ message }) => caution(`${message}.`));
    if (!length)
        return section('Explained', aside('The path has no steps in this window.'), ...warnings);
    return section(
        'Explained',
        headline(
            formatShare(summary.explained_share),
            `of ${formatDuration(length)}, in ${formatCount(summary.step_count, 'step')}`,
        ),
        ...breakdown(partsOf(summary), length),
        ...warnings,
    );
}

/** @param {ClockReport | null} report */
function clockVerdict(report) {
    if (!report?.messages) return caution('The logs have no messages to compare the clocks by.');
    const all = formatCount(report.messages, 'message');
    if (!report.early_messages_raw) return aside(`None of ${all} arrives before it was sent.`);
    const logged =
        `As logged, ${formatNumber(report.early_messages_raw)} of ${all} arrive before they ` +
        `were sent, by up to ${formatDuration(report.violation_raw_ns)}.`;
    if (!report.early_messages) return aside(`${logged} With these offsets, none does.`);
    return caution(
        `${logged} With these offsets, ${formatNumber(report.early_messages)} still do, ` +
            `by up to ${formatDuration(report.violation_ns)}.`,
    );
}

/**
 * @param {NodeInfo[]} nodes
 * @param {ClockReport | null} report
 */
export function clockSection(nodes, report) {
    const furthestFirst = [...nodes].sort((a, b) => Math.abs(b.offset_ns) - Math.abs(a.offset_ns));
    const offsets = shortList(furthestFirst, ({ node, offset_ns: offset }) =>
        element(
            'li',
            { class: 'entry' },
            element('span', {}, `Node ${node}`),
            element('span', { class: 'figure' }, offset > 0 && '+', formatDuration(offset)),
        ),
    );
    return section('Clock offsets', offsets, clockVerdict(report));
}

/**
 * @param {Viewer} viewer
 * @param {Slack} slack
 */
function nearlyCritical(viewer, slack) {
    const { nearly_critical: listed, nearly_critical_count: count } = slack;
    const limit = formatDuration(slack.threshold_ns);
    if (!count) return [aside(`Nothing off the run's path has under ${limit} of slack.`)];
    const rows = shortList(listed, (interval) => {
        const length = formatDuration(interval.stop_ns - interval.start_ns);
        return element(
            'li',
            { class: 'entry' },
            linkTo(viewer, interval, interval),
            element('span', { class: 'figure' }, length),
            element(
                'span',
                { class: 'figure muted' },
                `slack ${formatDuration(interval.slack_ns)}`,
            ),
        );
    });
    const lead = `${formatCount(count, 'interval')} off the run's path, with under ${limit} of slack`;
    return [aside(`${lead}. The longest:`), rows];
}

/** @param {Viewer} viewer */
export function slackSection(viewer) {
    const path = pathOf(viewer);
    const { value, busy } = path.slack;
    const find = button({ class: 'plain' }, () => path.findSlack(), 'Find slack');
    return section(
        'Nearly critical',
        jobStatus(path.slack),
        ...(value ? nearlyCritical(viewer, value) : [!busy && find]),
    );
}
