// The parts of the Efficiency tab.

import { andMore, aside, caution, linkInto, section } from '../../core/panel/parts.js';
import { element, table } from '../../util/dom.js';
import {
    formatCount,
    formatDuration,
    formatKey,
    formatNumber,
    formatPercent,
    formatSource,
} from '../../util/format.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */
/** @import {Device, Efficiency, Factors, Place, Sum} from './types.js' */

const MOST_ROWS = 8;
const LEAST_UNUSED = 0.02;
const MOST_DEVICES = 16;
/** A line or a cause with a smaller share is not listed. */
const LEAST_SHARE = 0.005;

/** @param {number | null | undefined} share */
export const percent = (share) => (typeof share === 'number' ? formatPercent(share) : '–');

/** @param {string} text */
const figure = (text, title = '') => element('td', { class: 'figure', title }, text);

/** @param {string} text */
const figureHeading = (text, title = '') => element('th', { class: 'figure', title }, text);

/**
 * @param {Child} label
 * @param {Factors | null} level
 */
function factorRow(label, level) {
    const shares = [
        level?.parallel_efficiency,
        level?.load_balance,
        level?.communication_efficiency,
    ];
    return [label, ...shares.map((share) => figure(percent(share)))];
}

/** @param {Efficiency['processors'][number]} kind */
function kindRows(kind) {
    const { name, count, ranks, threads } = kind;
    const where = ranks && ranks.count > 1 ? ` on ${formatCount(ranks.count, 'rank')}` : '';
    const own = factorRow(`${name} (${formatNumber(count)}${where})`, kind);
    if (!threads || ranks?.count === 1) return [own];
    /** @param {string} text */
    const level = (text) => element('span', { class: 'muted since' }, text);
    return [
        own,
        factorRow(level('between ranks'), ranks),
        factorRow(level('within each rank'), threads),
    ];
}

/** @param {Efficiency} answer */
export function factorSection({ processors, unknown_because, elapsed_ns, set_up_ns, unused_ns }) {
    const doubt = unknown_because && aside(`The efficiency is unknown: ${unknown_because}.`);
    if (!processors.length) return section('Efficiency', doubt);
    const headings = [
        'Processors',
        figureHeading('Parallel', 'Mean useful time ÷ elapsed time: the product of the next two'),
        figureHeading('Balance', 'Mean useful time ÷ the greatest'),
        figureHeading('Comm.', 'Communication: the greatest useful time ÷ elapsed time'),
    ];
    const { busiest, idlest } = processors[0].ranks ?? {};
    const extremes =
        busiest && idlest && busiest.node !== idlest.node
            ? ` Rank ${busiest.node} has the most useful time, ${formatDuration(busiest.useful_ns)}, and rank ${idlest.node} the least, ${formatDuration(idlest.useful_ns)}.`
            : '';
    const setUp = set_up_ns ? `, without ${formatDuration(set_up_ns)} of set-up` : '';
    const unused =
        unused_ns > LEAST_UNUSED * elapsed_ns
            ? `, without ${formatDuration(unused_ns)} before and after the GPUs' work`
            : '';
    return section(
        'Efficiency',
        table(headings, processors.flatMap(kindRows)),
        doubt,
        aside(`Over ${formatDuration(elapsed_ns)}${setUp}${unused}.${extremes}`),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Sum & Place} row
 */
export function placeLink(viewer, { name, source, link }) {
    const line = formatSource(source);
    const label = name?.includes(line) ? name : [name, line].filter(Boolean).join(' at ');
    return linkInto(viewer, link, label, `${label}: go to the largest case`);
}

/**
 * @template {Sum} T
 * @param {T[]} sums the largest first
 * @param {number} whole
 * @param {(sum: T) => Child[]} cellsOf those after the time and the share
 */
function sumRows(sums, whole, cellsOf) {
    return sums
        .filter(({ ns }, i) => !i || ns >= whole * LEAST_SHARE)
        .slice(0, MOST_ROWS)
        .map((sum) => [
            figure(formatDuration(sum.ns), formatCount(sum.count, 'wait')),
            figure(percent(sum.ns / whole)),
            ...cellsOf(sum),
        ]);
}

/**
 * @param {Viewer} viewer
 * @param {Efficiency} answer
 */
export function waitSection(viewer, { waits, waiting_lines, traffic }) {
    const total = waits.reduce((sum, { ns }) => sum + ns, 0);
    const absent =
        traffic.with_absent_ranks > 0 &&
        caution(
            `${formatCount(traffic.with_absent_ranks, 'call')} involved ranks that are not in the profile. Waits for those count as transfers.`,
        );
    if (!total) return section('Waiting', aside('The log shows no waits.'), absent);
    const classes = waits
        .filter(({ ns }) => ns >= total * LEAST_SHARE)
        .map((wait) => `${percent(wait.ns / total)} ${wait.class.replace('_', ' ')}`);
    const rows = sumRows(waiting_lines, total, (line) => [
        formatKey(line.class),
        placeLink(viewer, line),
    ]);
    return section(
        'Waiting',
        table([figureHeading('Time'), figureHeading('Share'), 'Class', 'In'], rows),
        aside(`${formatDuration(total)} over all that waited: ${classes.join(', ')}.`),
        absent,
    );
}

/**
 * Null if no wait was for a rank or at a barrier.
 * @param {Viewer} viewer
 * @param {Efficiency} answer
 */
export function causeSection(viewer, { wait_causes, traced_ns }) {
    if (!wait_causes.length) return null;
    const rows = sumRows(wait_causes, traced_ns, (cause) => [
        figure(String(cause.node ?? 'absent')),
        placeLink(viewer, cause),
    ]);
    const headings = [...['Time', 'Share', 'Rank'].map((text) => figureHeading(text)), 'Late in'];
    return section(
        'Who held the others up',
        table(headings, rows),
        aside(`Of ${formatDuration(traced_ns)} of waiting for ranks and at barriers.`),
    );
}

/** @param {Device} device */
function deviceRow(device) {
    const { node, name, span_ns, outside_ns, communication_ns, exposed_ns } = device;
    const span = `Of ${formatDuration(span_ns)}, from its first work to its last`;
    return [
        figure(String(node)),
        element('span', { class: 'device', title: name }, name),
        figure(percent(device.idle_share), span),
        figure(formatDuration(outside_ns)),
        figure(percent(device.overlap_share), `Of ${formatDuration(communication_ns)}`),
        figure(communication_ns ? formatDuration(exposed_ns) : '–'),
    ];
}

/**
 * Null if there are none.
 * @param {Efficiency} answer
 */
export function deviceSection({ devices }) {
    if (!devices.length) return null;
    const byIdleness = devices.toSorted((a, b) => (b.idle_share ?? 0) - (a.idle_share ?? 0));
    const shown =
        devices.length > MOST_DEVICES
            ? [...byIdleness.slice(0, MOST_DEVICES / 2), ...byIdleness.slice(-MOST_DEVICES / 2)]
            : devices;
    const headings = [
        figureHeading('Rank'),
        'GPU',
        figureHeading('Idle', 'Between its first work and its last'),
        figureHeading('Unused', 'Before and after those'),
        figureHeading('Overlap', 'The part of its communication during which it also computed'),
        figureHeading('Exposed', 'The rest of its communication'),
    ];
    return section(
        'GPUs',
        table(headings, shown.map(deviceRow)),
        andMore(devices.length - shown.length, 'between the most and the least idle'),
    );
}
