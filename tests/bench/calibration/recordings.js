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

/** If the middle three runs differ by more than this share, something else had the cores. */
const MOST_SPREAD = 0.05;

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

function recordMedian(command) {
    const middle = REPEATS >> 1;
    const title = [command.program, ...command.words].join(' ');
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const runs = Array.from({ length: REPEATS }, () => recordOnce(command));
        runs.sort((a, b) => a.ns - b.ns);
        console.error(`${title}: ${runs.map(({ ns }) => (ns / 1e6).toFixed(0)).join(', ')} ms`);
        if (runs[middle + 1].ns <= runs[middle - 1].ns * (1 + MOST_SPREAD))
            return runs[middle].logs;
    }
    throw new Error(`the times of "${title}" do not settle; try again on a quiet machine`);
}

/** The logs of a command's median run, which is recorded if none is kept. */
export function recordingOf(command) {
    const kept = path.join(recordingsFolder, [command.program, ...command.words].join('_'));
    if (!fs.existsSync(kept)) {
        fs.mkdirSync(recordingsFolder, { recursive: true });
        fs.cpSync(recordMedian(command), kept, { recursive: true });
    }
    return kept;
}
