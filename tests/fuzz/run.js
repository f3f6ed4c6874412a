// Usage: node tests/fuzz/run.js TARGET [SECONDS | FILE...]
// Fuzzes for a while, adding to build/fuzz/corpus/TARGET/, and reports what code the corpus reaches.
// Or it tries the inputs in files.
import fs from 'node:fs';
import path from 'node:path';

import { fuzzJob, quickToRun } from '../runner/fuzz.js';
import { runJobs } from '../runner/jobs.js';
import { refreshMakefiles } from '../runner/suites.js';
import { root } from '../support/paths.js';
import { coverageTables } from './coverage.js';
import { TARGETS } from './targets.js';

/** Past the time asked for, to load the corpus and to name the code that was reached. */
const SPARE_SECONDS = 600;

const [name, ...rest] = process.argv.slice(2);
const seconds = Number(rest[0] ?? 60);
if (!Object.hasOwn(TARGETS, name) || seconds < 1) {
    const names = Object.keys(TARGETS).join('|');
    console.error(`Usage: node tests/fuzz/run.js ${names} [SECONDS | FILE...]`);
    process.exit(2);
}

const makefiles = await refreshMakefiles();
if (!makefiles.ok) {
    console.error(
        `${makefiles.output}\nRun ./bootstrap test fuzz first: it installs what this needs.`,
    );
    process.exit(1);
}

const folder = path.join(root, 'build/fuzz');
const corpus = path.join(folder, 'corpus', name);
fs.mkdirSync(corpus, { recursive: true });
const timed = [
    `-max_total_time=${seconds}`,
    '-entropic_scale_per_exec_time=1',
    '-print_coverage=1',
    corpus,
];
const job = fuzzJob(
    name,
    quickToRun,
    (seeds) => (seconds ? [...timed, seeds] : rest.map((file) => path.resolve(file))),
    1000 * ((seconds || 0) + SPARE_SECONDS),
);
const { failed, output } = (await runJobs([job])).get(job);
if (!failed) console.log(output.match(/^(#\d+\s+DONE|stat::|Executed).*/gm).join('\n'));
if (!failed && seconds) {
    const { byFile, byFolder } = coverageTables(output, quickToRun.folder);
    const report = path.join(folder, `${name}-coverage.txt`);
    fs.writeFileSync(report, byFile);
    console.log(`\nReached, by folder (by file in ${report}):\n${byFolder}`);
}
process.exitCode = failed;
