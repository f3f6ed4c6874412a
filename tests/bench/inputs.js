// The runs that the benchmark measures. Made once, and kept outside the source tree.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

import { shared, sharedRun } from '../support/paths.js';
import { writeRingRun } from '../support/ring-run.js';

export const benchFolder = process.env.CRITLINE_BENCH_DIR ?? '/var/tmp/critline-bench';

const logsIn = (folder) =>
    fs
        .readdirSync(folder)
        .filter((name) => /^prof_\d+\.gz$/.test(name))
        .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
        .map((name) => path.join(folder, name));

function realLogs(run) {
    if (!fs.existsSync(sharedRun(run))) {
        throw new Error(`${sharedRun(run)} is missing (set CRITLINE_SHARED)`);
    }
    return logsIn(sharedRun(run));
}

function clone(folder, direction, copies, run) {
    const logs = realLogs(run);
    const tool = path.join(benchFolder, 'clone-run');
    const [cc, ...flags] = (process.env.CC ?? 'cc').split(' ');
    execFileSync(cc, [...flags, '-O2', path.join(shared, 'tools/clone-run.c'), '-lz', '-o', tool]);
    execFileSync(tool, [direction, String(copies), folder, ...logs]);
}

function copy(folder, run) {
    for (const log of realLogs(run)) fs.copyFileSync(log, path.join(folder, path.basename(log)));
}

/** `scale` is the number of records against `large`. The peer is run where `peer` is set. */
export const INPUTS = {
    large: { title: 'large', scale: 1, peer: true, make: (to) => copy(to, 'large') },
    wide: {
        title: 'large×20',
        scale: 20,
        peer: true,
        make: (to) => clone(to, 'wide', 20, 'large'),
    },
    long: {
        title: 'large×10 long',
        scale: 10,
        peer: true,
        make: (to) => clone(to, 'long', 10, 'large'),
    },
    many: { title: 'stencil-4node×256', make: (to) => clone(to, 'wide', 256, 'stencil-4node') },
    ring: { title: '256-node ring', make: (to) => writeRingRun(to, { nodes: 256, steps: 1024 }) },
};

async function unpackedSize(logs) {
    let size = 0;
    for (const log of logs) {
        const unpacked = fs.createReadStream(log).pipe(zlib.createGunzip({ chunkSize: 1 << 20 }));
        for await (const chunk of unpacked) size += chunk.length;
    }
    return size;
}

/** Makes an input if it is not there yet: its row of INPUTS with `logs` and `unpackedBytes`. */
export async function prepare(name) {
    const folder = path.join(benchFolder, name);
    const done = path.join(benchFolder, `${name}.size`);
    if (!fs.existsSync(done) || !fs.existsSync(folder)) {
        console.error(`making ${INPUTS[name].title} in ${folder}`);
        for (const old of [done, folder]) fs.rmSync(old, { recursive: true, force: true });
        fs.mkdirSync(folder, { recursive: true });
        INPUTS[name].make(folder);
        fs.writeFileSync(done, String(await unpackedSize(logsIn(folder))));
    }
    const unpackedBytes = Number(fs.readFileSync(done, 'utf8'));
    return { ...INPUTS[name], logs: logsIn(folder), unpackedBytes };
}
