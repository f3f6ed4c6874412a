// Usage: node tests/bench/ranks.js [--record] [mpich | openmpi]
// What `make bench-ranks` runs: what-if on MPI programs against real reruns. See docs/ranks-checks.md.
// Runs are recorded the first time, and again with --record. That needs a quiet machine.
import fs from 'node:fs';
import path from 'node:path';

import { importRun, queryValue, run } from '../support/critline.js';
import { MPIS } from '../support/mpi.js';
import { checkPrediction } from '../support/predictions.js';
import { PAIRS } from './ranks/pairs.js';
import { recordingOf, recordingsFolder } from './ranks/recordings.js';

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
    ['Rerun', '--:', (row) => ms(row.rerun_ns)],
    ['Error', '--:', (row) => judged(row.error)],
    ['After start-up', '--:', (row) => judged(row.errorAfterStartUp)],
    ['Late rank', '--:', (row) => percent(row.lateShare)],
];

function printTable(rows) {
    const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
    print(COLUMNS.map(([heading]) => heading));
    print(COLUMNS.map(([, alignment]) => alignment));
    for (const row of rows) print(COLUMNS.map(([, , cell]) => cell(row)));
}

/** The time from the start of the logs until the first planted work. */
function startUp(profile) {
    return queryValue(
        profile,
        `SELECT min(start_ns) - (SELECT min(start_ns) FROM named_intervals)
         FROM named_intervals WHERE name IN ('step', 'work')`,
    );
}

/** How much of rank 1's planted work is on the path. */
function lateShare(profile) {
    const { steps } = JSON.parse(run(['path', profile, '--json']).stdout);
    const late = "FROM named_intervals WHERE node = 1 AND name IN ('heavy', 'work')";
    const ids = new Set(queryValue(profile, `SELECT group_concat(id) ${late}`).split(','));
    const onPath = steps
        .filter((step) => ids.has(String(step.interval_id)))
        .reduce((sum, step) => sum + step.stop_ns - step.start_ns, 0);
    return onPath / queryValue(profile, `SELECT sum(stop_ns - start_ns) ${late}`);
}

function check(mpi, pair) {
    const [first, second] = [pair.run, pair.rerun].map((each) =>
        importRun(recordingOf(mpi, pair.ranks, each)),
    );
    const row = { mpi, ...pair, ...checkPrediction(first, pair.scale, second) };
    const afterStartUp = (row.predicted_ns - startUp(first)) / (row.rerun_ns - startUp(second));
    return { ...row, errorAfterStartUp: afterStartUp - 1, lateShare: lateShare(first) };
}

const GOALS = [
    ['the prediction is within 5% of the rerun', (row) => Math.abs(row.error) <= MOST_ERROR],
    ['the same, after the start-up', (row) => Math.abs(row.errorAfterStartUp) <= MOST_ERROR],
    ['the rerun is inside the range, give or take 5%', (row) => row.inside],
    ['the range is under 10% of the run', (row) => width(row) < MOST_WIDTH],
    ["the path holds over 80% of rank 1's work", (row) => row.lateShare > 0.8],
];

const named = Object.keys(MPIS).filter((mpi) => process.argv.includes(mpi));
const rows = (named.length ? named : Object.keys(MPIS)).flatMap((mpi) => {
    if (process.argv.includes('--record'))
        fs.rmSync(path.join(recordingsFolder, mpi), { recursive: true, force: true });
    return PAIRS.map((pair) => check(mpi, pair));
});
printTable(rows);
console.log('\n| Goal | Pairs that meet it |\n| --- | --: |');
for (const [goal, meets] of GOALS) {
    const count = rows.filter(meets).length;
    console.log(`| ${goal} | ${count} of ${rows.length} |`);
    if (count < rows.length) process.exitCode = 1;
}
