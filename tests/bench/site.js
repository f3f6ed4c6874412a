// What `make bench-site` runs: a site of `large` from its logs, beside `legion_prof archive`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { launchBrowser } from '../support/browser.js';
import { binary, tempFolder } from '../support/paths.js';
import { fetchFirstScreen, hostFolder } from '../support/site.js';
import { benchFolder, prepare } from './inputs.js';
import { measureCommand, medianOf } from './measure.js';
import { peerProgram } from './peer.js';
import { printTable } from './report.js';

const MB = 1e6;

/** Runs a command that writes `folder`, and measures both. */
function measureWriting(folder, command) {
    const result = measureCommand(command);
    assert.ok(!result.status, result.stderr);
    const files = fs
        .readdirSync(folder, { recursive: true })
        .map((name) => fs.statSync(path.join(folder, name)))
        .filter((file) => file.isFile());
    return { ...result, files: files.length, bytes: files.reduce((sum, f) => sum + f.size, 0) };
}

async function measureFirstScreen(site) {
    const host = await hostFolder(site);
    const browser = await launchBrowser();
    try {
        const { bytes, requests, errors } = await fetchFirstScreen(browser, host);
        assert.deepEqual(errors, []);
        return { bytes, requests };
    } finally {
        await browser.close();
        await host.stop();
    }
}

fs.mkdirSync(benchFolder, { recursive: true });
process.env.TMPDIR = benchFolder;
process.on('SIGINT', () => process.exit(130));

const { logs } = await prepare('large');
const [site, cache, archive] = ['site', 'cache', 'archive'].map((name) =>
    path.join(tempFolder(), name),
);
process.env.XDG_CACHE_HOME = cache;
process.env.XDG_STATE_HOME = cache;

// Each round starts with no cache, so it pays for the import and the passes.
const own = await medianOf(3, () => {
    for (const old of [site, cache]) fs.rmSync(old, { recursive: true, force: true });
    return measureWriting(site, [binary, 'export', ...logs, '--format', 'site', '-o', site]);
});
const screen = await measureFirstScreen(site);
const peer =
    peerProgram && measureWriting(archive, [peerProgram, 'archive', '-o', archive, ...logs]);

const rowOf = (name, { seconds, memory, bytes, files }) => [
    name,
    `${seconds.toFixed(2)} s`,
    `${(memory / MB).toFixed(0)} MB`,
    `${(bytes / MB).toFixed(1)} MB`,
    `${files}`,
];
printTable(
    ['From the logs of large', 'Time', 'Memory', 'Size', 'Files'],
    rowOf('critline export', own),
    ...(peer ? [rowOf('legion_prof archive', peer)] : []),
);

const targets = [
    ['Speed against the peer', peer?.seconds / own.seconds, '≥', 10, '×'],
    ['Size against the peer', own.bytes / peer?.bytes, '≤', 1, '×'],
    [`First screen, in ${screen.requests} requests`, screen.bytes / MB, '≤', 1, ' MB'],
].map(([name, found, sign, bound, unit]) => {
    const goal = `${sign} ${bound}${unit}`;
    if (Number.isNaN(found)) return [name, '-', goal, 'not measured: legion_prof is not on PATH'];
    const met = sign === '≥' ? found >= bound : found <= bound;
    if (!met) process.exitCode = 1;
    return [name, found.toPrecision(3) + unit, goal, met ? 'met' : 'SHORT'];
});
printTable(['Measure', 'Found', 'Target', 'Verdict'], ...targets);
