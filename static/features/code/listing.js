// A file's lines, each with its cost beside it.

import { aside, caution, linkInto, meter } from '../../core/panel/parts.js';
import { element, tableRow } from '../../util/dom.js';
import { formatDuration, formatNumber, formatPercent } from '../../util/format.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Costs, LineCost, Listing} from './types.js' */

/** A table of many thousands of rows would hold the page up. */
const LINES_AROUND = 1000;

/**
 * The costs of a file by line. Several sources can be of one, as when they differ in the column.
 * @param {LineCost[]} lines
 * @param {string} file
 */
function costsByLine(lines, file) {
    /** @type {Map<number | null, LineCost>} */
    const sums = new Map();
    for (const own of lines.filter((each) => each.file === file)) {
        const earlier = sums.get(own.line);
        sums.set(own.line, earlier ? { ...earlier, ns: earlier.ns + own.ns } : own);
    }
    return sums;
}

/**
 * @param {Viewer} viewer
 * @param {LineCost | undefined} cost
 * @param {number} whole
 */
function costCells(viewer, cost, whole) {
    if (!cost) return ['', '', ''];
    const time = formatDuration(cost.ns);
    const link = cost.link && linkInto(viewer, cost.link, time, 'Go to its longest step');
    return [link || time, formatPercent(cost.ns / whole), meter(cost.ns / whole)];
}

/**
 * @param {Viewer} viewer
 * @param {Costs} costs
 * @param {Listing} listing
 * @param {number} chosen the line to mark
 */
export function showListing(viewer, costs, { file, path, problem, text }, chosen) {
    if (problem) return [caution(`The file ${file} ${problem}.`)];
    const byLine = costsByLine(costs.lines, file);
    const centre = Math.min(chosen, text.length);
    const first = Math.max(1, centre - LINES_AROUND);
    const rows = text.slice(first - 1, centre + LINES_AROUND).map((words, i) => {
        const line = first + i;
        const cells = costCells(viewer, byLine.get(line), costs.whole_ns);
        const row = tableRow([...cells, String(line), element('code', {}, words)]);
        row.ariaCurrent = String(line === chosen);
        return row;
    });
    const beyond = [...new Set([chosen, ...byLine.keys()])].filter(
        (line) => Number(line) > text.length,
    );
    const last = first + rows.length - 1;
    const part = rows.length < text.length ? ` · lines ${first} to ${last}` : '';
    const table = element('table', { 'aria-label': file }, element('tbody', {}, ...rows));
    return [
        aside(path === file ? file : `${path}, which the log calls ${file}`, part),
        beyond.length > 0 &&
            caution(
                `The file ends at line ${formatNumber(text.length)}, but the log names line ` +
                    `${beyond.join(', ')}. Is it the version that ran?`,
            ),
        element('div', { class: 'text scrolls-by-keys', tabindex: '0' }, table),
    ];
}
