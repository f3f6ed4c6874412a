// Usage: node tests/bench/ranks.js [--record] [mpich | openmpi] [PROGRAM...]
// What `make bench-ranks` runs: what-if on MPI programs against real reruns. See docs/ranks-checks.md.
// Runs are recorded the first time, and again with --record. That needs a quiet machine.
import fs from 'node:fs';
import path from 'node:path';

import { importRun } from '../support/critline.js';
import { MPIS } from '../support/mpi.js';
import { predict } from '../support/predictions.js';
import { comparePair } from './ranks/compare.js';
import { PAIRS } from './ranks/pairs.js';
import { recordingOf, recordingsFolder } from './ranks/recordings.js';

const TAKES = 2;
const MOST_ERROR = 0.05;
const MOST_WIDTH = 0.1;

const ms = (ns) => (ns / 1e6).toFixed(0);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const judged = (share) =>
    Math.abs(share) <= MOST_ERROR ? percent(share) : `**${percent(share)}**`;
const width = (row) => (row.high_ns - row.low_ns) / row.recorded_ns;

const COLUMNS = [
    ['MPI', '---', (row) => row.mpi],
    ['Run', '---', (row) => row.name],
    ['Ranks', '--:', (row) => row.ranks],
    ['What-if', '---', (row) => `\`${row.scale}\``],
    ['Recorded', '--:', (row) => ms(row.recorded_ns)],
    ['Predicted', '--:', (row) => ms(row.predicted_ns)],
    ['Range', '--:', (row) => `${ms(row.low_ns)}-${ms(row.high_ns)}`],
    ['Doubts', '---', (row) => row.range_reasons.map(({ code }) => code).join(', ')],
    ['Rerun', '--:', (row) => ms(row.rerun_ns)],
    ['Error', '--:', (row) => judged(row.error)],
    ['After start-up', '--:', (row) => judged(row.errorAfterStartUp)],
    ['Noise', '--:', (row) => percent(row.spread)],
    ['Late rank', '--:', (row) => percent(row.lateShare)],
];

function printTable(rows) {
    const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
    print(COLUMNS.map(([heading]) => heading));
    print(COLUMNS.map(([, alignment]) => alignment));
    for (const row of rows) print(COLUMNS.map(([, , cell]) => cell(row)));
}

/** Noise only ever adds time, so the shortest take stands for a run. */
function shortestTake(mpi, ranks, run) {
    const takes = Array.from({ length: TAKES }, (_, take) =>
        importRun(recordingOf(mpi, ranks, run, take + 1)),
    );
    const lengths = takes.map((profile) => predict(profile).recorded_ns);
    const least = Math.min(...lengths);
    return { profile: takes[lengths.indexOf(least)], spread: Math.max(...lengths) / least - 1 };
}

function check(mpi, pair) {
    const [first, second] = [pair.run, pair.rerun].map((run) => shortestTake(mpi, pair.ranks, run));
    const spread = Math.max(first.spread, second.spread);
    return { mpi, ...pair, spread, ...comparePair(first.profile, pair.scale, second.profile) };
}

const GOALS = [
    ['the prediction is within 5% of the rerun', (row) => Math.abs(row.error) <= MOST_ERROR],
    ['the same, after the start-up', (row) => Math.abs(row.errorAfterStartUp) <= MOST_ERROR],
    ['the rerun is inside the range, give or take 5%', (row) => row.inside],
    ['the range is under 10% of the run', (row) => width(row) < MOST_WIDTH],
    [
        "the path holds over 80% of rank 1's work that the end needs",
        (row) => row.lateShare > 0.8 * row.neededShare,
    ],
];

const named = Object.keys(MPIS).filter((mpi) => process.argv.includes(mpi));
const programOf = (pair) => pair.name.split(',')[0];
const chosen = PAIRS.filter((pair) => process.argv.includes(programOf(pair)));
const rows = (named.length ? named : Object.keys(MPIS)).flatMap((mpi) => {
    if (process.argv.includes('--record'))
        fs.rmSync(path.join(recordingsFolder, mpi), { recursive: true, force: true });
    return (chosen.length ? chosen : PAIRS).map((pair) => check(mpi, pair));
});
printTable(rows);
console.log('\n| Goal | Pairs that meet it |\n| --- | --: |');
for (const [goal, meets] of GOALS) {
    const count = rows.filter(meets).length;
    console.log(`| ${goal} | ${count} of ${rows.length} |`);
    if (count < rows.length) process.exitCode = 1;
}
