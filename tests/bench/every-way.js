// Checks that every real sample gives the same counts by command, library folder, upload, zip and
// tar. `node tests/bench/every-way.js [PART...]` takes the samples whose paths have one of the parts.
import fs from 'node:fs';
import path from 'node:path';

import { countsByEachWay } from '../support/library.js';
import { shared } from '../support/paths.js';

const traces = path.join(shared, 'traces');
const CALL_GRAPHS = 'selection';
const isNoSample = (name) => /\.(md|tsv|c)$/.test(name);

const samples = fs
    .readdirSync(traces)
    .filter((kind) => !isNoSample(kind) && kind !== CALL_GRAPHS)
    .flatMap((kind) => fs.readdirSync(path.join(traces, kind)).map((name) => `${kind}/${name}`))
    .filter((sample) => !isNoSample(sample));
const parts = process.argv.slice(2);
const chosen = samples.filter((one) => !parts.length || parts.some((part) => one.includes(part)));

let faults = 0;
console.log('Each run is given as intervals/dependencies/tracks/warnings.');
for (const sample of chosen) {
    const ways = await countsByEachWay(path.join(traces, sample));
    const agree = Object.values(ways).every((counts) => `${counts}` === `${ways.command}`);
    const isSound = agree && !ways.command.includes('failed');
    faults += !isSound;
    console.log(isSound ? 'same ' : 'FAULT', sample, agree ? ways.command.join(' ') : ways);
}
console.log(`${chosen.length - faults} of ${chosen.length} samples agree in all five ways.`);
process.exitCode = faults ? 1 : 0;
