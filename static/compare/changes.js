// The table of what changed, whose cells lead into the two timelines.

import { linkInto } from '../core/panel/parts.js';
import { button, element, table, tableRow } from '../util/dom.js';
import { formatCount, formatDuration, formatPercent } from '../util/format.js';

/** @import {Stretch} from '../api/types.js' */
/** @import {Pane} from './pane.js' */

/**
 * @typedef {object} Side A name in one run.
 * @property {string | null} name
 * @property {number} count
 * @property {number} running_ns
 * @property {number} path_ns
 * @property {Stretch | null} longest
 */
/**
 * @typedef {object} Change
 * @property {string} kind
 * @property {string} name
 * @property {string | null} change
 * @property {string | null} path_change
 * @property {number} effect_ns
 * @property {Side} a
 * @property {Side} b
 */
/**
 * @typedef {object} Diff
 * @property {number} a_ns
 * @property {number} b_ns
 * @property {number} common_names
 * @property {number} change_count
 * @property {Change[]} changes
 */

const HEADINGS = [
    'Name',
    'Critical path',
    'Effect',
    'On A’s path',
    'On B’s path',
    'Running time',
    'In A',
    'In B',
    'Count',
];

/** @param {Diff} diff */
function verdict({ a_ns: a, b_ns: b, common_names: common, change_count: count, changes }) {
    if (!common)
        return 'These runs have nothing in common but, at most, names that any program has.';
    const gap = Math.abs(b - a);
    const share = a ? `, by ${formatPercent(gap / a)} of A’s` : '';
    const length = gap
        ? `B’s critical path is ${formatDuration(gap)} ${b > a ? 'longer' : 'shorter'}${share}.`
        : 'The critical paths are equally long.';
    if (!count) return `${length} No change by name or on the critical path.`;
    const listed = count > changes.length ? `; the first ${changes.length} are listed` : '';
    return `${length} ${formatCount(count, 'name')} changed, ranked by effect on the run${listed}.`;
}

/** @param {number} effect B's time less A's */
export function effectText(effect) {
    const signed = `${effect < 0 ? '−' : '+'}${formatDuration(Math.abs(effect))}`;
    return element('span', { class: effect > 0 ? 'worse' : '' }, signed);
}

/**
 * @param {Side} side
 * @param {Pane} pane
 */
function pathCell({ path_ns: time, longest }, pane) {
    if (!longest) return time ? formatDuration(time) : '–';
    return linkInto(pane, longest, formatDuration(time), 'Go to its longest step');
}

/**
 * @param {Change} change
 * @param {Pane[]} panes
 */
function changeRow({ kind, name, change, path_change: onPath, effect_ns: effect, a, b }, panes) {
    const names = [a.name ?? name, b.name ?? name];
    const isLit = () => panes.every(({ store }, i) => store.state.highlight === names[i]);
    const light = () => {
        const wasLit = isLit();
        panes.forEach(({ store }, i) => store.update({ highlight: wasLit ? '' : names[i] }));
    };
    const title = `Highlight ${name} in both runs`;
    const cells = [
        element(
            'span',
            {},
            a.count || b.count ? button({ class: 'link', title }, light, name) : name,
            element('span', { class: 'muted' }, kind === name ? '' : ` ${kind}`),
        ),
        onPath,
        onPath && effectText(effect),
        pathCell(a, panes[0]),
        pathCell(b, panes[1]),
        change,
        ...[a, b].map((side) => (side.count ? formatDuration(side.running_ns) : '–')),
        a.count === b.count ? `${a.count || '–'}` : `${a.count} → ${b.count}`,
    ];
    const row = tableRow(cells);
    for (const { store } of panes)
        store.follow(['highlight'], () => row.setAttribute('aria-current', String(isLit())));
    return row;
}

/**
 * @param {Diff} diff
 * @param {Pane[]} panes
 */
export function changesContent(diff, panes) {
    const summary = element('p', {}, verdict(diff));
    if (!diff.changes.length) return [summary];
    const rows = diff.changes.map((change) => changeRow(change, panes));
    return [summary, table(HEADINGS, rows)];
}
