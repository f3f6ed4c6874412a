// What one iteration's critical path has more or less of than another's, by line or else by name.

import { andMore, aside, headline, linkInto, meter } from '../../core/panel/parts.js';
import { element, table } from '../../util/dom.js';
import { formatDuration, formatSource } from '../../util/format.js';
import { nameCause } from './causes.js';
import { lengthOf } from './paint.js';

/** @import {Stage} from '../../core/stage.js' */
/** @import {Cost, Iteration} from './types.js' */

/** @typedef {{ns: number, largest: Cost | null}} Sum */

const MOST_ROWS = 30;
/** A smaller difference, as a share of the longer iteration, is not listed. */
const LEAST_SHARE = 0.002;

/**
 * @param {Iteration[]} pair
 * @returns {{sums: Sum[], change: number}[]} the largest change first
 */
function compareCosts(pair) {
    /** @type {Map<string, Sum[]>} */
    const subjects = new Map();
    pair.forEach(({ costs }, side) => {
        for (const cost of costs) {
            const key = cost.source ? `line ${cost.source}` : `name ${cost.name}`;
            const sums = subjects.get(key) ?? pair.map(() => ({ ns: 0, largest: null }));
            subjects.set(key, sums);
            sums[side].ns += cost.ns;
            if (cost.ns > (sums[side].largest?.ns ?? 0)) sums[side].largest = cost;
        }
    });
    return [...subjects.values()]
        .map((sums) => ({ sums, change: sums[1].ns - sums[0].ns }))
        .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

/** @param {number} ns */
const signed = (ns) => `${ns < 0 ? '−' : '+'}${formatDuration(Math.abs(ns))}`;

/** @param {Node | string} content */
const figure = (content) => element('td', { class: 'figure' }, content);

/**
 * @param {Iteration[]} pair
 * @param {Stage[]} stages that show them
 */
export function differences(pair, stages) {
    const [first, second] = pair.map(lengthOf);
    const least = Math.max(first, second) * LEAST_SHARE;
    const changes = compareCosts(pair).filter(({ change }) => Math.abs(change) >= least);
    const hasLines = changes.some(({ sums }) => sums.some(({ largest }) => largest?.source));
    const rows = changes.slice(0, MOST_ROWS).map(({ sums, change }) => {
        const { name, source, cause } = /** @type {Cost} */ (sums[change > 0 ? 1 : 0].largest);
        const times = sums.map(({ ns, largest }, side) =>
            largest
                ? linkInto(
                      stages[side],
                      largest.interval_id,
                      formatDuration(ns),
                      'Its longest step',
                  )
                : 'none',
        );
        return [
            figure(signed(change)),
            meter(Math.abs(change / changes[0].change)),
            ...(hasLines ? [element('code', { title: source ?? '' }, formatSource(source))] : []),
            name ?? '',
            ...times.map(figure),
            element('span', { class: 'muted' }, nameCause(cause)),
        ];
    });
    const headings = [
        element('th', { class: 'figure' }, 'Difference'),
        'Size',
        ...(hasLines ? ['Line', 'Mostly'] : ['Name']),
        ...pair.map(({ index }) => element('th', { class: 'figure' }, `Iteration ${index}`)),
        'Counted as',
    ];
    const summary =
        `Iteration ${pair[1].index} takes ${formatDuration(second)}, and iteration ` +
        `${pair[0].index} takes ${formatDuration(first)}. Their critical paths differ in:`;
    return [
        headline(signed(second - first), summary),
        rows.length ? table(headings, rows) : aside('Nothing to speak of.'),
        andMore(changes.length - rows.length),
    ];
}
