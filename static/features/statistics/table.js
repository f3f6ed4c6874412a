// Statistics as a table that sorts, or as a tree that folds.

import { colourIndex } from '../../core/paint/palette.js';
import { button, element, swatch, table, tableRow } from '../../util/dom.js';
import { formatDuration, formatKey, formatNumber, formatSource } from '../../util/format.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */
/** @import {StatisticsViewer} from './feature.js' */
/** @import {NameRow, Sums, TreeRow} from './types.js' */

/** @typedef {[key: string, title: string, help: string]} Column */

/** @type {Column[]} */
const SUM_COLUMNS = [
    ['name', 'Name', ''],
    ['kind', 'Kind', ''],
    ['count', 'Count', 'How many there are'],
    ['total_ns', 'Total', 'From start to stop, within the region'],
    ['self_ns', 'Self', 'Running, outside the ranges and calls inside it'],
    ['waiting_ns', 'Waiting', 'Blocked or ready'],
];
/** @type {Column[]} */
const NAME_COLUMNS = [
    ...SUM_COLUMNS,
    ['mean_ns', 'Mean', 'The mean duration'],
    ['deviation_ns', 'Deviation', 'The standard deviation of durations'],
    ['p50_ns', 'Median', 'Half take no longer'],
    ['p99_ns', 'p99', '99% take no longer'],
    ['max_ns', 'Max', 'The longest'],
];
const DEFAULT_ORDER = '-total_ns';
const TEXT_KEYS = ['name', 'kind'];
const INDENT = 16;
const MAX_INDENT = 24;

/** @param {Sums} row */
export const keyOf = ({ kind, name, source }) => `${kind}:${name}${source ? `@${source}` : ''}`;

/** @param {Sums} row */
export function titleOf({ kind, name, source }) {
    return source ? `${formatSource(source)} · ${name || kind}` : name || kind;
}

/**
 * @param {Sums} row
 * @param {string} key
 */
const valueOf = (row, key) => /** @type {Record<string, string | number>} */ (row)[key];

/**
 * @param {Viewer} viewer
 * @param {Sums} row
 */
export function colourOf({ timeline }, row) {
    return timeline.palette.colours[colourIndex(row)].solid.fill;
}

/**
 * The cells after the name. That of `barKey` is shaded by its share of `most`.
 * @param {Sums} row
 * @param {Column[]} columns
 * @param {string} barKey
 * @param {number} most
 */
function cellsOf(row, columns, barKey, most) {
    return columns.slice(1).map(([key]) => {
        const value = valueOf(row, key);
        if (typeof value === 'string') return element('td', { class: 'muted' }, formatKey(value));
        const text = key === 'count' ? formatNumber(value) : formatDuration(value);
        const cell = element('td', { class: value ? 'figure' : 'figure muted' }, text);
        if (key === barKey && most) cell.style.setProperty('--share', `${(100 * value) / most}%`);
        return cell;
    });
}

/**
 * @param {Sums[]} rows
 * @param {string} key
 */
const largest = (rows, key) => rows.reduce((most, row) => Math.max(most, +valueOf(row, key)), 0);

/**
 * @param {Column} column
 * @param {Child} content
 */
function heading([key, , help], content) {
    const attributes = {
        scope: 'col',
        title: help,
        class: TEXT_KEYS.includes(key) ? '' : 'figure',
    };
    return element('th', attributes, content);
}

/** @param {string} order a column's key, after "-" if descending; anything else is the default */
function readOrder(order) {
    const isKnown = NAME_COLUMNS.some(([key]) => order === key || order === `-${key}`);
    const text = isKnown ? order : DEFAULT_ORDER;
    return { by: text.replace('-', ''), falling: text.startsWith('-') };
}

/**
 * @param {NameRow[]} rows
 * @param {string} order
 */
export function sortRows(rows, order) {
    const { by, falling } = readOrder(order);
    return [...rows].sort((a, b) => {
        const [first, second] = falling ? [b, a] : [a, b];
        const [x, y] = [first, second].map((row) =>
            by === 'name' ? titleOf(row) : valueOf(row, by),
        );
        return typeof x === 'string' ? x.localeCompare(String(y)) : x - Number(y);
    });
}

/**
 * @param {StatisticsViewer} viewer
 * @param {NameRow[]} rows
 * @param {NameRow} chosen
 */
export function nameTable(viewer, rows, chosen) {
    const { store } = viewer;
    const { by, falling } = readOrder(store.state.statisticsOrder);
    const headings = NAME_COLUMNS.map((column) => {
        const [key, title] = column;
        const nextFalls = key === by ? !falling : !TEXT_KEYS.includes(key);
        const sort = () => store.update({ statisticsOrder: (nextFalls ? '-' : '') + key });
        const cell = heading(column, button({ 'data-focus': key }, sort, title));
        if (key === by) cell.ariaSort = falling ? 'descending' : 'ascending';
        return cell;
    });
    const most = largest(rows, by);
    const lines = rows.map((row) => {
        const choose = () => store.update({ statisticsName: keyOf(row) });
        const attributes = { class: 'name', title: titleOf(row), 'data-focus': keyOf(row) };
        const label = element('span', {}, titleOf(row));
        const name = button(attributes, choose, swatch(colourOf(viewer, row)), label);
        name.ariaPressed = String(row === chosen);
        const cells = cellsOf(row, NAME_COLUMNS, by, most);
        const line = tableRow([name, ...cells]);
        line.addEventListener('click', choose);
        return line;
    });
    return table(headings, lines, { class: 'listing' });
}

/**
 * The places of the rows that no folded one hides.
 * @param {TreeRow[]} rows
 * @param {Set<number>} unfolded
 */
export function visibleRows(rows, unfolded) {
    const places = [];
    let deepest = 0;
    for (const [place, { depth }] of rows.entries()) {
        if (depth > deepest) continue;
        places.push(place);
        deepest = unfolded.has(place) ? depth + 1 : depth;
    }
    return places;
}

/**
 * @param {Viewer} viewer
 * @param {{view: string, rows: TreeRow[]}} tree
 * @param {number[]} places of the rows to show
 * @param {{unfolded: Set<number>, toggle(place: number): void, search(row: Sums): void}} actions
 */
export function treeTable(viewer, { view, rows }, places, { unfolded, toggle, search }) {
    const barKey = view === 'bottom-up' ? 'self_ns' : 'total_ns';
    const most = largest(rows, barKey);
    const lines = places.map((place) => {
        const row = rows[place];
        const title = row.name || row.kind;
        const fold = button(
            { class: 'fold', 'aria-label': `Unfold ${title}`, 'data-focus': String(place) },
            () => toggle(place),
        );
        fold.ariaExpanded = String(unfolded.has(place));
        fold.disabled = !(rows[place + 1]?.depth > row.depth);
        fold.style.marginLeft = `${Math.min(row.depth, MAX_INDENT) * INDENT}px`;
        const name = button(
            { class: 'name', title: `Search for ${title}` },
            () => search(row),
            swatch(colourOf(viewer, row)),
            element('span', {}, title),
        );
        const cells = cellsOf(row, SUM_COLUMNS, barKey, most);
        return [element('td', {}, fold, name), ...cells];
    });
    const headings = SUM_COLUMNS.map((column) => heading(column, column[1]));
    return table(headings, lines, { class: 'listing' });
}
