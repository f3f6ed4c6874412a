// Usage: node tests/bench/run.js [all | large wide long many ring]
// What `make bench` runs: critline beside `legion_prof serve`, on the same logs and cores.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { totalsByKind } from '../support/clones.js';
import { importRun, query } from '../support/critline.js';
import { binary, sharedRun, tempFolder } from '../support/paths.js';
import { measureBrowsing, measureStart, measureWorstTile } from './daemon.js';
import { benchFolder, INPUTS, prepare } from './inputs.js';
import { measureCommand, medianOf } from './measure.js';
import { missingFor } from './needs.js';
import { measurePeer, peerProgram } from './peer.js';
import { printReport } from './report.js';

/** Measured: on `large`, the peer takes this many times as long as `gzip -t`. */
const PEER_OVER_GZIP = 8;
const WRONG_USAGE = 2;

const floorProgram = process.env.CRITLINE_FLOOR;

/** Any failure ends the benchmark. */
function measure(...command) {
    const result = measureCommand(command);
    if (result.status)
        throw new Error(`${command.slice(0, 2).join(' ')} failed:\n${result.stderr}`);
    return result;
}

const critline = (...args) => measure(binary, ...args);

function measureFloor(profile, logs) {
    const [counts] = query(profile, 'SELECT interval_count, dependency_count FROM profile');
    const database = `${profile}.floor`;
    const result = measure(floorProgram, database, ...Object.values(counts).map(String), ...logs);
    fs.rmSync(database);
    return result;
}

function hasMultipliedTotals(profile, { run, copies }) {
    return totalsByKind(profile) === totalsByKind(importRun(sharedRun(run)), copies);
}

async function measureInput(name) {
    const { logs, peer, ...result } = await prepare(name);
    const repeats = name === 'large' ? 3 : 1;
    const folder = tempFolder();
    const profile = path.join(folder, 'profile.db');
    console.error(`measuring ${result.title}`);

    // This also brings the logs into the page cache, for both programs alike.
    result.gzip = await medianOf(repeats, () => measureCommand(['gzip', '-t', ...logs]));
    result.peer = {};
    if (peer && peerProgram) result.peer = await medianOf(repeats, () => measurePeer(logs));
    else if (name === 'large') result.peer.seconds = PEER_OVER_GZIP * result.gzip.seconds;

    result.fromLogs = await medianOf(repeats, () => measureStart(logs));
    result.import = await medianOf(3, () => {
        fs.rmSync(profile, { force: true });
        return critline('import', ...logs, '-o', profile);
    });
    result.profileBytes = fs.statSync(profile).size;
    result.fromProfile = await medianOf(5, () => measureStart([profile]));
    result.worstTileSeconds = await measureWorstTile(profile);
    result.browsingMemory = await measureBrowsing(profile);
    result.path = await medianOf(repeats, () => {
        fs.rmSync(`${profile}.results`, { recursive: true, force: true });
        return critline('path', profile, '--json');
    });
    result.iterations = critline('iterations', profile);
    result.report = critline('report', profile);
    result.slack = critline('slack', profile);
    result.whatIf = critline('what-if', profile, '--scale', 'kind:task=0.5');
    if (name === 'wide') {
        // Only this needs a browser, and a package from npm.
        const { measureFrames } = await import('./frames.js');
        result.frameSeconds = await measureFrames(profile);
    }
    if (result.original) result.exactTotals = hasMultipliedTotals(profile, result.original);
    result.floor = floorProgram ? await medianOf(repeats, () => measureFloor(profile, logs)) : {};
    fs.rmSync(folder, { recursive: true });
    return result;
}

const args = process.argv.slice(2);
const names = args.includes('all') ? Object.keys(INPUTS) : args.length ? args : ['large'];
if (!names.every((name) => name in INPUTS)) {
    console.error(`The inputs are: all, ${Object.keys(INPUTS).join(', ')}`);
    process.exit(WRONG_USAGE);
}

const missing = missingFor(names);
if (missing.length) {
    console.error(['The benchmark needs:', ...missing].join('\n  '));
    process.exit(1);
}

// Profiles must be written to a disk, and /tmp is often memory.
fs.mkdirSync(benchFolder, { recursive: true });
process.env.TMPDIR = benchFolder;
process.on('SIGINT', () => process.exit(130));

const results = {};
for (const name of names) results[name] = await measureInput(name);

const gibibytes = (os.totalmem() / 2 ** 30).toFixed(0);
console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${gibibytes} GiB`);
console.log(
    peerProgram
        ? `Peer: ${peerProgram}`
        : `legion_prof is not on PATH: its time on large is taken as ${PEER_OVER_GZIP} × gzip -t`,
);
printReport(results);
