// Usage: node tests/run.js [STAGE...] [FILE...]
// What `./bootstrap test` runs. Without a stage it runs all but `format`. Files and folders narrow
// the linters and the node:test suites.
import fs from 'node:fs';
import path from 'node:path';

import { projectFiles } from './runner/files.js';
import { fuzzJobs } from './runner/fuzz.js';
import { runJobs } from './runner/jobs.js';
import { formatJobs, lintJobs } from './runner/lint.js';
import { scratchInMemory } from './runner/scratch.js';
import * as suites from './runner/suites.js';
import { onOldSqlite, systemJobs } from './runner/systems.js';
import { root } from './support/paths.js';

const { distcheckJob, nodeJobs, optimised, sanitized, unitJob } = suites;

const whole = (files, ...jobs) => (files.narrowed ? [] : jobs);

/** Long jobs come first, so that the many short ones fill the cores at the end. */
const STAGES = {
    package: (files) => [
        ...whole(files, distcheckJob),
        ...nodeJobs(files, 'tests/package/', optimised),
    ],
    browser: (files) => nodeJobs(files, 'tests/browser/', optimised, { env: scratchInMemory }),
    sanitize: (files) => [
        ...whole(files, unitJob(sanitized, scratchInMemory)),
        ...nodeJobs(files, 'tests/e2e/', sanitized, { env: scratchInMemory }),
        ...nodeJobs(files, 'tests/e2e/soak.', suites.threadSanitized),
    ],
    fuzz: (files) => whole(files, ...fuzzJobs()),
    unit: (files) => whole(files, unitJob(optimised)),
    // `sanitize` runs the same files with this system's libraries.
    e2e: (files) => nodeJobs(files, 'tests/e2e/', onOldSqlite),
    systems: systemJobs,
    lint: (files) => lintJobs(files, optimised.needs),
    format: formatJobs,
};

function fail(status, message) {
    console.error(message);
    process.exit(status);
}

function chooseFiles(names) {
    if (!names.length) return projectFiles();
    const files = names.flatMap((name) => {
        if (!fs.existsSync(name)) {
            fail(2, `${name} is neither a file nor a stage (${Object.keys(STAGES).join(', ')})`);
        }
        const file = path.relative(root, fs.realpathSync(name));
        return fs.statSync(name).isDirectory() ? projectFiles(file) : [file];
    });
    return Object.assign(files, { narrowed: true });
}

const args = process.argv.slice(2);
const named = Object.keys(STAGES).filter((stage) => args.includes(stage));
const stages = named.length ? named : Object.keys(STAGES).filter((stage) => stage !== 'format');
const files = chooseFiles(args.filter((arg) => !named.includes(arg)));
const jobs = stages.flatMap((stage) => STAGES[stage](files));
if (!jobs.length) fail(2, 'nothing to run');

if (jobs.some((job) => job.needs)) {
    const { ok, output } = await suites.refreshMakefiles();
    if (!ok) fail(1, `${output}\n0 passed, 1 failed`);
}

const results = await runJobs(jobs);
const total = (count) => [...results.values()].reduce((sum, result) => sum + count(result), 0);
const failed = total((result) => result.failed);
const skipped = total((result) => result.skips.length);
console.log();
for (const [job, result] of results) {
    if (result.failed) console.log(`failed: ${job.name}`);
}
if (skipped) console.log(`${skipped} skipped`);
console.log(`${total((result) => result.passed)} passed, ${failed} failed`);
process.exitCode = failed ? 1 : 0;
