// The runs that the benchmark measures. Made once, and kept outside the source tree.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

import { cloneRun, logsIn } from '../support/clones.js';
import { sharedRun } from '../support/paths.js';
import { writeRingRun } from '../support/ring-run.js';

export const benchFolder = process.env.CRITLINE_BENCH_DIR ?? '/var/tmp/critline-bench';

const cloneOf = (run, direction, copies) => ({
    realRun: run,
    original: { run, copies },
    make: (folder) => cloneRun(sharedRun(run), direction, copies, folder),
});

/**
 * `scale` is the number of records against `large`. The peer is run where `peer` is set. `realRun`
 * names the shared run that an input is made from.
 */
export const INPUTS = {
    large: {
        title: 'large',
        scale: 1,
        peer: true,
        realRun: 'large',
        make: (folder) => fs.cpSync(sharedRun('large'), folder, { recursive: true }),
    },
    wide: { title: 'large×20', scale: 20, peer: true, ...cloneOf('large', 'wide', 20) },
    long: { title: 'large×10 long', scale: 10, peer: true, ...cloneOf('large', 'long', 10) },
    many: { title: 'stencil-4node×256', ...cloneOf('stencil-4node', 'wide', 256) },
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
