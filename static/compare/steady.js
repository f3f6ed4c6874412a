// What changed in the typical iteration, line by line.

import { linkInto } from '../core/panel/parts.js';
import { element, table } from '../util/dom.js';
import { formatDuration, formatKey, formatPercent, formatSource } from '../util/format.js';
import { effectText } from './changes.js';

/** @import {Iteration} from './alignment.js' */
/** @import {Pane} from './pane.js' */

/** @typedef {{median_ns: number, mean_ns: number, spread_ns: number}} Timings */
/** @typedef {{change: string | null, extent: string | null, effect_ns: number}} Shift */
/** @typedef {Timings & {source: string | null, interval_id: number | null}} Side */
/** @typedef {Shift & {name: string, cause: string | null, a: Side, b: Side}} Line */
/** @typedef {Timings & {iterations: number, typical: Iteration}} Loop */
/** @typedef {Shift & {is_judged: boolean, a: Loop, b: Loop, lines: Line[]}} Steady */

const HEADINGS = ['Line or name', 'Each iteration', 'Effect', 'In A', 'In B', 'Mostly', 'Spread'];

/** A line that may not have changed is listed only if its mean moved by this much of an iteration. */
const LEAST_SHARE_UNSURE = 0.03;

/** @param {Steady} steady */
function verdict({ a, b, change, extent, effect_ns: effect, is_judged: isJudged }) {
    /** @param {keyof Timings} key */
    const both = (key) => `${formatDuration(a[key])} in A and ${formatDuration(b[key])} in B`;
    const lengths = `A typical iteration takes ${both('median_ns')}`;
    if (!isJudged) return `${lengths}. There are too few to tell a change from chance.`;
    if (extent === 'typical') {
        const share = formatPercent(Math.abs(effect) / a.median_ns);
        return `${lengths}: ${share} ${change}, which is a real change.`;
    }
    const slow = `But ${effect > 0 ? 'B' : 'A'} has slow iterations again and again`;
    const rest = extent ? ` ${slow}, so the mean is ${both('mean_ns')}.` : '';
    return `${lengths}, which is no real change.${rest}`;
}

/** @param {Line} line */
function subjectCell({ name, a, b }) {
    const sources = [a, b].flatMap(({ source }) => source ?? []);
    const short = new Set(sources.map((source) => formatSource(source)));
    if (!short.size) return name;
    const note = element('span', { class: 'muted' }, ` ${name}`);
    return element('span', { title: sources.join(', ') }, [...short].join(', now '), note);
}

/**
 * @param {Line} line
 * @param {Pane[]} panes
 */
function lineCells(line, panes) {
    const { change, extent, cause, a, b } = line;
    const times = [a, b].map((side, i) => {
        const time = formatDuration(extent === 'typical' ? side.median_ns : side.mean_ns);
        const id = side.interval_id;
        return id === null ? time : linkInto(panes[i], id, time, 'Go to an example');
    });
    const words = extent === 'occasional' ? `${change} at times` : change;
    return [
        subjectCell(line),
        words ?? element('span', { class: 'muted' }, 'may be chance'),
        effectText(line.effect_ns),
        ...times,
        formatKey(cause ?? ''),
        formatDuration(Math.max(a.spread_ns, b.spread_ns)),
    ];
}

/**
 * @param {Steady} steady
 * @param {Pane[]} panes
 */
export function steadyContent(steady, panes) {
    const least = LEAST_SHARE_UNSURE * Math.max(steady.a.median_ns, steady.b.median_ns);
    const rows = steady.lines
        .filter(({ change, effect_ns: effect }) => change || Math.abs(effect) >= least)
        .map((line) => lineCells(line, panes));
    const summary = element('p', {}, element('strong', {}, verdict(steady)));
    if (!rows.length) return [summary];
    return [summary, table(HEADINGS, rows, { 'aria-label': 'Each iteration’s path' })];
}
