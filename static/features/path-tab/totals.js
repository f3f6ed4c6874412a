// The path's time as bars: by source line, name, kind, user range and node.

import { linkInto, refill, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import {
    formatCount,
    formatDuration,
    formatKey,
    formatShare,
    formatSource,
} from '../../util/format.js';
import { iconButton } from '../../util/icons.js';
import { GAP_MEANINGS, gapPattern, stepColour, titleOf } from '../path/feature.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {PathSummary, Total} from '../path/types.js' */

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {number} ns
 * @property {Total} total
 * @property {{kind: string, name: string} | null} like the step whose colour it has
 * @property {string} [target] its name in a what-if, if it can be scaled
 * @property {string} [note]
 */

const FIRST_ROWS = 6;
const ROWS_PER_CLICK = 50;
const UNSCALABLE = new Set(['gap', 'blocked', 'ready', 'instance', 'event']);
const UNEXPLAINED = 'Unexplained';
const FASTER_ICON = { path: 'M3 4l4 4-4 4M9 4l4 4-4 4' };
const OTHERS = 'all others';

/** @param {Bar[]} bars */
function longestFirst(bars) {
    return bars.filter(({ ns }) => ns > 0).sort((a, b) => b.ns - a.ns);
}

/**
 * @param {PathSummary} summary
 * @returns {Bar[]}
 */
function byName(summary) {
    return summary.by_name.map((total) => {
        const { kind, name, ns, gap_ns: gaps } = total;
        if (kind === null || name === null) return plainBar(OTHERS, total);
        const gap = kind === 'gap' && summary.by_gap.find(({ reason }) => reason === name);
        if (gap) return gapBar(name, gap);
        const note = gaps ? `${formatDuration(gaps)} more in gaps before it` : undefined;
        const scaled = kind === 'runtime' ? 'kind:runtime' : name;
        const target = UNSCALABLE.has(kind) ? undefined : scaled;
        return { label: name || kind, ns, total, like: { kind, name }, target, note };
    });
}

/**
 * @param {string} label
 * @param {Total} total
 * @returns {Bar}
 */
function plainBar(label, total) {
    return { label, ns: total.ns, total, like: null };
}

/**
 * @param {string} reason
 * @param {Total} total
 * @returns {Bar}
 */
function gapBar(reason, total) {
    const like = { kind: 'gap', name: reason };
    const prefix = reason === 'network' ? 'kind' : 'gap';
    return {
        ...plainBar(formatKey(titleOf(like)), total),
        like,
        target: reason === 'unknown' ? undefined : `${prefix}:${reason}`,
        note: GAP_MEANINGS[reason],
    };
}

/** @param {PathSummary} summary */
function byActivity(summary) {
    return summary.by_activity.map((total) => ({
        ...plainBar(total.activity, total),
        target: total.activity === UNEXPLAINED ? undefined : `activity:${total.activity}`,
    }));
}

/**
 * Gaps are listed by their reason.
 * @param {PathSummary} summary
 * @returns {Bar[]}
 */
function byKind(summary) {
    const work = summary.by_kind
        .filter(({ kind }) => kind !== 'gap')
        .map((total) => ({
            label: formatKey(total.kind),
            ns: total.ns,
            total,
            like: total.kind === 'runtime' ? { kind: total.kind, name: total.kind } : null,
            target: UNSCALABLE.has(total.kind) ? undefined : `kind:${total.kind}`,
        }));
    return [...work, ...summary.by_gap.map((total) => gapBar(total.reason, total))];
}

/**
 * @param {PathSummary} summary
 * @returns {Bar[]}
 */
function byRange(summary) {
    return summary.by_range.map((total) => ({
        label: total.name ?? OTHERS,
        ns: total.total_ns,
        total,
        like: total.name === null ? null : { kind: 'range', name: total.name },
        target: total.name ?? undefined,
        note: `${formatDuration(total.ns)} outside the ranges within it`,
    }));
}

/**
 * A line is charged the gaps before its steps too.
 * @param {PathSummary} summary
 * @returns {Bar[]}
 */
function bySource(summary) {
    return summary.by_source.map((total) => {
        const { source, gap_ns: gaps } = total;
        const waits = gaps ? `${formatDuration(gaps)} of it is in gaps before its steps` : '';
        return {
            ...plainBar(source === null ? OTHERS : formatSource(source), total),
            ns: total.ns + gaps,
            target: source === null ? undefined : `source:${source}`,
            note: [source, waits].filter(Boolean).join('\n'),
        };
    });
}

/**
 * What a what-if can scale on the path, by its label in the tables. Of two with one label, a name
 * comes first.
 * @param {PathSummary} summary
 */
export function targetsOf(summary) {
    /** @type {Map<string, string>} */
    const targets = new Map();
    for (const list of [byName, byRange, byKind, byActivity, bySource]) {
        for (const { label, target } of longestFirst(list(summary)))
            if (target !== undefined && !targets.has(label)) targets.set(label, target);
    }
    return targets;
}

/**
 * The first few of some rows, and a button that shows more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} show
 */
export function shortList(items, show) {
    const list = element('div');
    /** @param {number} count */
    const fill = (count) => {
        const left = items.length - count;
        const more = () => fill(count + ROWS_PER_CLICK);
        refill(
            list,
            element('ul', {}, ...items.slice(0, count).map(show)),
            left > 0 && button({ class: 'link more' }, more, `${left} more…`),
        );
    };
    fill(FIRST_ROWS);
    return list;
}

/**
 * The part of a bar that is in doubt is dotted.
 * @param {Viewer} viewer
 * @param {Bar} bar
 * @param {number} whole
 */
function showMeter(viewer, { ns, total, like }, whole) {
    const doubtful = Math.min(total.doubtful_ns, ns);
    const parts = [
        { length: ns - doubtful, pattern: (like && gapPattern(like)) ?? '' },
        { length: doubtful, pattern: 'dotted' },
    ];
    const meter = element('span', { class: 'meter' });
    for (const { length, pattern } of parts.filter((part) => part.length > 0)) {
        const fill = meter.appendChild(element('span', { class: pattern }));
        fill.style.width = `${(100 * length) / whole}%`;
        if (like) fill.style.color = stepColour(viewer.timeline.palette, like).solid.fill;
    }
    return meter;
}

/**
 * @param {Viewer} viewer
 * @param {Bar} bar
 * @param {number} whole
 * @param {(target: string) => void} scale
 */
function showBar(viewer, bar, whole, scale) {
    const { label, ns, total, target, note } = bar;
    const { longest, steps, doubtful_ns: doubtful } = total;
    const title = [
        label,
        formatCount(steps, 'step'),
        note,
        doubtful > 0 && `${formatDuration(doubtful)} is in doubt, and not counted as explained.`,
        longest && 'Click goes to the longest.',
    ]
        .filter(Boolean)
        .join('\n');
    return element(
        'li',
        { class: 'total', title },
        longest ? linkInto(viewer, longest, label, title) : element('span', {}, label),
        showMeter(viewer, bar, whole),
        element('span', { class: 'figure' }, formatDuration(ns)),
        element('span', { class: 'figure muted' }, formatShare(ns / whole)),
        target !== undefined &&
            iconButton(FASTER_ICON, `What if ${label} were faster`, () => scale(target)),
    );
}

/**
 * @param {Viewer} viewer
 * @param {PathSummary} summary
 * @param {(target: string) => void} scale puts a target in the what-if form
 */
export function totalSections(viewer, summary, scale) {
    const whole = summary.stop_ns - summary.start_ns;
    const nodes = viewer.data.profile.nodes.length > 1 ? summary.by_node : [];
    /** @type {[string, Bar[]][]} */
    const lists = [
        ['By activity', byActivity(summary)],
        ['By line', bySource(summary)],
        ['By name', byName(summary)],
        ['By kind', byKind(summary)],
        ['By user range', byRange(summary)],
        ['By node', nodes.map((total) => plainBar(`Node ${total.node}`, total))],
    ];
    /** @param {Bar} bar */
    const show = (bar) => showBar(viewer, bar, whole, scale);
    return lists
        .filter(([, bars]) => bars.length)
        .map(([title, bars]) => section(title, shortList(longestFirst(bars), show)));
}
