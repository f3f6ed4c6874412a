// Usage: node tests/bench/calibration.js [--record]
// What `make bench-calibration` runs: what-if against real reruns. See docs/critical-path-checks.md.
// Runs are recorded the first time, and again with --record. That needs two quiet cores.
import fs from 'node:fs';
import path from 'node:path';

import { shared } from '../support/paths.js';
import { checkPrediction } from '../support/predictions.js';
import { RECORDED_PAIRS, STORED_PAIRS } from './calibration/pairs.js';
import { recordingsFolder, recordingsOf } from './calibration/recordings.js';

const ms = (ns) => (ns / 1e6).toFixed(0);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const width = (row) => (row.high_ns - row.low_ns) / row.recorded_ns;

const COLUMNS = [
    ['Run', '---', (row) => row.name],
    ['What-if', '---', (row) => `\`${row.scale}\``],
    ['Moves', '---', (row) => (row.moves ? 'yes' : '')],
    ['Recorded', '--:', (row) => ms(row.recorded_ns)],
    ['Predicted', '--:', (row) => ms(row.predicted_ns)],
    ['Low', '--:', (row) => ms(row.low_ns)],
    ['High', '--:', (row) => ms(row.high_ns)],
    ['Rerun', '--:', (row) => ms(row.rerun_ns)],
    ['Error', '--:', (row) => percent(row.error)],
    ['Inside', '---', (row) => (row.inside ? 'yes' : '**no**')],
    ['Explained', '--:', (row) => percent(row.explained_share)],
];

function printTable(rows) {
    const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
    print(COLUMNS.map(([heading]) => heading));
    print(COLUMNS.map(([, alignment]) => alignment));
    for (const row of rows) print(COLUMNS.map(([, , cell]) => cell(row)));
}

function median(values) {
    const sorted = [...values].sort((a, b) => a - b);
    return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/** Each goal as `[what it asks, what was measured, whether it is met]`. */
function judge(rows) {
    const inside = rows.filter((row) => row.inside).length;
    const error = median(rows.map((row) => Math.abs(row.error)));
    const certain = rows.filter((row) => row.explained_share > 0.95 && !row.moves);
    const widest = Math.max(0, ...certain.map(width));
    return [
        [
            'the rerun is inside the range, give or take 5%, in 19 of 20',
            `${inside} of ${rows.length}`,
            20 * inside >= 19 * rows.length,
        ],
        ['the median error is under 5%', percent(error), error < 0.05],
        [
            'where over 95% is explained and nothing moves, the range is under 10% of the run',
            `at most ${percent(widest)}, in ${certain.length} pairs`,
            certain.length > 0 && widest < 0.1,
        ],
    ];
}

function check(pair, logs) {
    return { ...pair, ...checkPrediction(logs.run, pair.scale, logs.rerun) };
}

const traces = path.join(shared, 'traces');
if (!fs.existsSync(traces)) throw new Error(`${traces} is missing (set CRITLINE_SHARED)`);
if (process.argv.includes('--record'))
    fs.rmSync(recordingsFolder, { recursive: true, force: true });

const rows = [
    ...STORED_PAIRS.map((pair) => check(pair, pair)),
    ...RECORDED_PAIRS.map((pair) => check(pair, recordingsOf(pair))),
];
printTable(rows);
console.log('\n| Goal | Measured | Met |\n| --- | --- | --- |');
for (const [goal, measured, met] of judge(rows)) {
    console.log(`| ${goal} | ${measured} | ${met ? 'yes' : '**no**'} |`);
    if (!met) process.exitCode = 1;
}
