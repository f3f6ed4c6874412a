// What stands beside the path's totals: how far to trust it, the clocks, and what is nearly on it.

import {
    aside,
    caution,
    headline,
    jobStatus,
    linkTo,
    meter,
    section,
} from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../util/format.js';
import { pathOf } from '../path/feature.js';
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

/** @param {PathSummary} summary */
export function explainedSection(summary) {
    const length = summary.stop_ns - summary.start_ns;
    if (!length) return section('Explained', aside('The path has no steps in this window.'));
    const bar = meter(summary.explained_share);
    bar.classList.add('explained');
    return section(
        'Explained',
        headline(
            formatShare(summary.explained_share),
            `of ${formatDuration(length)}, in ${formatCount(summary.step_count, 'step')}`,
        ),
        bar,
        ...summary.warnings.map(({ message }) => caution(`${message}.`)),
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
