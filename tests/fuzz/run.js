// Usage: node tests/fuzz/run.js TARGET [SECONDS | FILE...]
// Fuzzes for a while, adding to build/fuzz/corpus/TARGET/, or tries the inputs in files.
import fs from 'node:fs';
import path from 'node:path';

import { fuzzJob } from '../runner/fuzz.js';
import { runJobs } from '../runner/jobs.js';
import { root } from '../support/paths.js';
import { TARGETS } from './targets.js';

/** The runner ends any command after ten minutes. */
const MAX_SECONDS = 540;

const [name, ...rest] = process.argv.slice(2);
const seconds = Number(rest[0] ?? 60);
if (!Object.hasOwn(TARGETS, name) || seconds < 1 || seconds > MAX_SECONDS) {
    const names = Object.keys(TARGETS).join('|');
    console.error(`Usage: node tests/fuzz/run.js ${names} [SECONDS (1-${MAX_SECONDS}) | FILE...]`);
    process.exit(2);
}

const corpus = path.join(root, 'build/fuzz/corpus', name);
fs.mkdirSync(corpus, { recursive: true });
const job = fuzzJob(name, (seeds) =>
    seconds
        ? [`-max_total_time=${seconds}`, '-entropic_scale_per_exec_time=1', corpus, seeds]
        : rest.map((file) => path.resolve(file)),
);
const { failed, output } = (await runJobs([job])).get(job);
if (!failed) console.log(output.match(/^(#\d+\s+DONE|stat::|Executed).*/gm).join('\n'));
process.exitCode = failed;
