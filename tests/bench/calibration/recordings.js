// Builds and records the calibration's programs. The recordings are kept, with the programs that
// their names come from, so that predicting again takes no quiet machine.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { run } from '../../support/critline.js';
import { root, shared, tempFolder } from '../../support/paths.js';
import { predict } from '../../support/predictions.js';
import { benchFolder } from '../inputs.js';

export const recordingsFolder = path.join(benchFolder, 'calibration');

const REPEATS = 5;
const MOST_ATTEMPTS = 3;

/** The machine was not quiet if the middle three runs differ by more than this share. */
const MOST_SPREAD = 0.05;

/** Nor was it if the median run's path waited for a core for more than this share. */
const MOST_DESCHEDULED = 0.03;

function sourceOf(program) {
    if (program === 'big-task') return path.join(shared, 'traces/reported/big-task.c');
    return path.join(root, 'tests/bench/calibration', `${program}.c`);
}

function built(program) {
    const file = path.join(recordingsFolder, program);
    if (fs.existsSync(file)) return file;
    const flags = ['-O2', '-g', '-fopenmp', '-finstrument-functions-after-inlining', `-I${root}`];
    execFileSync('clang-19', [...flags, sourceOf(program), '-o', file]);
    return file;
}

function recordOnce({ program, words }) {
    const folder = tempFolder();
    const logs = path.join(folder, 'logs');
    const selection = path.join(folder, 'selection');
    fs.writeFileSync(selection, 'solve\n');
    const { status, stderr } = run(
        ['record', '--logs', logs, '--selection', selection, '--', built(program), ...words],
        { env: { OMP_NUM_THREADS: '2' } },
    );
    if (status !== 0) throw new Error(`${program} ${words.join(' ')} failed:\n${stderr}`);
    return { logs, ns: predict(logs).recorded_ns };
}

function descheduledShare(logs) {
    const { by_gap: gaps, path_ns: length } = JSON.parse(run(['path', logs, '--json']).stdout);
    return (gaps.find(({ reason }) => reason === 'descheduled')?.ns ?? 0) / length;
}

/** The logs of the median run, or undefined if the machine was not quiet. */
function settledMedian(title, runs) {
    const sorted = [...runs].sort((a, b) => a.ns - b.ns);
    const middle = sorted.length >> 1;
    console.error(`${title}: ${sorted.map(({ ns }) => (ns / 1e6).toFixed(0)).join(', ')} ms`);
    const isSettled = sorted[middle + 1].ns <= sorted[middle - 1].ns * (1 + MOST_SPREAD);
    const { logs } = sorted[middle];
    return isSettled && descheduledShare(logs) <= MOST_DESCHEDULED ? logs : undefined;
}

/** The run and the rerun take turns, so that both meet the machine in the same state. */
function recordPair(pair, kept) {
    const title = `${pair.name}, ${pair.scale}`;
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const turns = Array.from({ length: REPEATS }, () => [pair.run, pair.rerun].map(recordOnce));
        const before = settledMedian(
            `${title}, run`,
            turns.map(([first]) => first),
        );
        const after = settledMedian(
            `${title}, rerun`,
            turns.map(([, second]) => second),
        );
        if (!before || !after) continue;
        fs.cpSync(before, kept.run, { recursive: true });
        fs.cpSync(after, kept.rerun, { recursive: true });
        return;
    }
    throw new Error(`the times of "${title}" do not settle; try again on a quiet machine`);
}

/** The folders of a pair's logs, `{run, rerun}`. It is recorded if they are not there. */
export function recordingsOf(pair) {
    const name = `${pair.name} ${pair.scale}`.replace(/[^\w.]+/g, '-');
    const folder = path.join(recordingsFolder, name);
    const kept = { run: path.join(folder, 'run'), rerun: path.join(folder, 'rerun') };
    if (!fs.existsSync(kept.rerun)) {
        fs.rmSync(folder, { recursive: true, force: true });
        fs.mkdirSync(folder, { recursive: true });
        recordPair(pair, kept);
    }
    return kept;
}
