// Usage: node tests/bench/chrome.js LOAD-JSON
// What `make bench-chrome` runs: the import of a Kineto-like trace, beside jansson loading one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { queryValue } from '../support/critline.js';
import { binary, tempFolder } from '../support/paths.js';
import { benchFolder } from './inputs.js';
import { writeKinetoLike } from './kineto-like.js';
import { measureCommand, medianOf } from './measure.js';

const MB = 1e6;

function measure(...command) {
    const result = measureCommand(command);
    assert.ok(!result.status, result.stderr);
    return result;
}

function report(title, trace, { seconds, memory }) {
    const megabytes = fs.statSync(trace).size / MB;
    const figures = [
        `${megabytes.toFixed(0)} MB`,
        `${seconds.toFixed(2)} s`,
        `${(megabytes / seconds).toFixed(0)} MB/s`,
        `${(memory / 2 ** 20).toFixed(0)} MiB`,
    ];
    console.log(title.padEnd(10) + figures.map((text) => text.padStart(10)).join(''));
}

async function measureImport(trace, bytes) {
    const spans = writeKinetoLike(trace, bytes);
    const profile = `${trace}.db`;
    const result = await medianOf(3, () => {
        fs.rmSync(profile, { force: true });
        return measure(binary, 'import', trace, '-o', profile);
    });
    assert.equal(queryValue(profile, 'SELECT sum(tracked_count) FROM nodes'), spans);
    report('critline', trace, result);
    return result;
}

fs.mkdirSync(benchFolder, { recursive: true });
process.env.TMPDIR = benchFolder;
process.on('SIGINT', () => process.exit(130));

const trace = path.join(tempFolder(), 'trace.json');
const small = await measureImport(trace, 200 * MB);
const jansson = measure(process.argv[2], trace);
report('jansson', trace, jansson);
await measureImport(trace, 2000 * MB);
console.log(`critline is ${(jansson.seconds / small.seconds).toFixed(1)} times as fast as jansson`);
