// Builds and records the MPI programs. The recordings are kept, with the programs that their names
// come from, so that predicting again takes no quiet machine.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { run } from '../../support/critline.js';
import { launcher } from '../../support/mpi.js';
import { root, shared } from '../../support/paths.js';
import { benchFolder } from '../inputs.js';

export const recordingsFolder = path.join(benchFolder, 'ranks');

function sourceOf(program) {
    if (program === 'late-rank') return path.join(shared, 'traces/reported/late-rank.c');
    return path.join(root, 'tests/bench/ranks', `${program}.c`);
}

/** Each version of a program has its own file, since older recordings still need theirs. */
function built(mpi, program) {
    const version = createHash('sha256')
        .update(fs.readFileSync(sourceOf(program)))
        .digest('hex');
    const file = path.join(recordingsFolder, mpi, `${program}-${version.slice(0, 8)}`);
    if (fs.existsSync(file)) return file;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const flags = ['-O2', '-g', `-I${root}`, `-I${root}/recorder`];
    execFileSync(`mpicc.${mpi}`, [...flags, sourceOf(program), '-o', file]);
    return file;
}

export const nameOf = (ranks, { program, words }) => [program, ranks, ...words].join('_');

/** The folder of the logs of one take of a run. It is recorded once, if it is not there. */
export function recordingOf(mpi, ranks, { program, words }, take) {
    const logs = path.join(recordingsFolder, mpi, `${nameOf(ranks, { program, words })}.${take}`);
    if (fs.existsSync(logs)) return logs;
    const unfinished = `${logs}.part`;
    fs.rmSync(unfinished, { recursive: true, force: true });
    const command = [...launcher(mpi, ranks), built(mpi, program), ...words];
    const { status, stderr } = run(['record', '--logs', unfinished, '--', ...command]);
    if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
    fs.renameSync(unfinished, logs);
    return logs;
}
