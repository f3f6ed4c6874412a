// What recording costs. See docs/recording.md.
// Usage: node tests/bench/recorder.js [overhead] [memory] [mpi]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { lacksMpi, launcher, MPIS } from '../support/mpi.js';
import { binary, root, tempFolder } from '../support/paths.js';

const MOST_NS_PER_MPI_CALL = 300;

const folder = tempFolder();
const program = path.join(folder, 'recorded');
const logs = path.join(folder, 'logs');

const json = (file, words) =>
    JSON.parse(execFileSync(file, words.map(String), { stdio: ['ignore', 'pipe', 'ignore'] }));
const alone = (...words) => json(program, words);

function recorded(words, options = []) {
    fs.rmSync(logs, { recursive: true, force: true });
    return json(binary, ['record', '--logs', logs, ...options, '--', program, ...words]);
}

/** The least time of each measurement, taken in turns so that all meet the same noise. */
function best(measurements, rounds = 7) {
    const times = Array.from({ length: rounds }, () => measurements.map((take) => take().ns));
    return measurements.map((_, i) => Math.min(...times.map((round) => round[i])));
}

function overhead() {
    const count = 1_000_000;
    const select = (name) => {
        fs.writeFileSync(path.join(folder, name), name);
        return ['--selection', path.join(folder, name)];
    };
    const rows = {
        'two reads of the clock': () => alone('clock', count),
        'push and pop, recorded': () => recorded(['ranges', count]),
        'push and pop, no recorder': () => alone('ranges', count),
        'call, selected': () => recorded(['calls', count], select('callee')),
        'call, not selected': () => recorded(['calls', count], select('now')),
        'call, no recorder': () => alone('calls', count),
    };
    const times = best(Object.values(rows));
    Object.keys(rows).forEach((name, i) => {
        const ratio = (times[i] / times[0]).toFixed(2);
        console.log(`${name}: ${(times[i] / count).toFixed(1)} ns, ${ratio}x the clock`);
    });
    const [plain, traced] = best([() => alone('tasks', 10_000), () => recorded(['tasks', 10_000])]);
    console.log(`50 us tasks: ${(100 * (traced / plain - 1)).toFixed(2)}% slower`);
    const naps = 300;
    const [rested, sampled] = best([() => alone('naps', naps), () => recorded(['naps', naps])]);
    console.log(
        `a range around a sleep of 1 ms: ${((sampled - rested) / naps / 1000).toFixed(1)} us`,
    );
}

function memory() {
    const { peakKiB } = recorded(['ranges', 50_000_000]);
    const { size } = fs.statSync(path.join(logs, 'process-0.crl'));
    console.log(`100 million events: peak ${peakKiB} KiB resident, ${size} bytes of log`);
}

function mpiCost(name) {
    const built = path.join(folder, name);
    const source = path.join(root, 'tests/bench/mpi_calls.c');
    execFileSync(`mpicc.${name}`, ['-O2', '-g', source, '-o', built]);
    const [start, ...words] = [...launcher(name, 1), built];
    const rounds = Array.from({ length: 7 }, () => {
        fs.rmSync(logs, { recursive: true, force: true });
        return [
            json(start, words),
            json(binary, ['record', '--logs', logs, '--', start, ...words]),
        ];
    });
    const least = (key) => [0, 1].map((i) => Math.min(...rounds.map((round) => round[i][key])));
    const [clock] = least('clock');
    console.log(`${name}: two reads of the clock take ${clock} ns`);
    for (const calls of Object.keys(rounds[0][0]).filter((key) => key !== 'clock')) {
        const [plain, traced] = least(calls);
        const extra = traced - plain - clock;
        const isMet = extra < MOST_NS_PER_MPI_CALL;
        console.log(
            `  ${calls}: ${plain} ns a call, ${traced} ns recorded, ` +
                `${extra.toFixed(0)} ns more beyond the clock: ${isMet ? 'met' : 'MISSED'}`,
        );
        if (!isMet) process.exitCode = 1;
    }
}

function mpi() {
    for (const name of Object.keys(MPIS)) {
        if (lacksMpi(name)) console.log(`${name}: skipped, because ${lacksMpi(name)}`);
        else mpiCost(name);
    }
}

// The hooks go in after inlining, so that the compiler's outlined OpenMP bodies add few.
const flags = ['-O2', '-g', '-fopenmp', '-finstrument-functions-after-inlining', `-I${root}`];
execFileSync('clang-19', [...flags, path.join(root, 'tests/bench/recorded.c'), '-o', program]);

const parts = { overhead, memory, mpi };
const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(parts)) parts[name]();
