// A pool of jobs that keeps every core busy.
//
// A job is `{name, needs, run}`. It starts once the job that it `needs` has passed. `run` resolves
// to `{passed, failed, skips, output}`: counts, a reason for each skipped test, and what to show if
// any failed. A `quiet` job is shown only when it fails.
import { spawn } from 'node:child_process';
import os from 'node:os';

import { root } from '../support/paths.js';

export const cores = os.availableParallelism();

/** Tests spend part of their time waiting, for a frame or a timeout, so one more job than cores. */
const AT_ONCE = cores + 1;

const DEADLINE_MS = 10 * 60_000;

/** Each command leads a process group, so that a hung one can be ended with its children. */
const groups = new Set();

function endGroup(pid) {
    try {
        process.kill(-pid, 'SIGKILL');
    } catch (error) {
        if (error.code !== 'ESRCH') throw error;
    }
}

process.on('exit', () => groups.forEach(endGroup));
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) {
    process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
}

/** Runs a command, by default at the top of the source tree: `{ok, output}`. */
export function execute([program, ...args], { cwd = root, env, deadlineMs = DEADLINE_MS } = {}) {
    return new Promise((resolve) => {
        const child = spawn(program, args, {
            cwd,
            // Under `make lint`, the outer make's job server is not passed on.
            env: { ...process.env, MAKEFLAGS: '', ...env },
            stdio: ['ignore', 'pipe', 'pipe'],
            detached: true,
        });
        if (!child.pid) {
            child.on('error', (error) => resolve({ ok: false, output: `${error.message}\n` }));
            return;
        }
        groups.add(child.pid);
        let output = '';
        for (const stream of [child.stdout, child.stderr]) {
            stream.setEncoding('utf8').on('data', (text) => (output += text));
        }
        const timer = setTimeout(() => {
            output += `\nstopped after ${deadlineMs / 60_000} minutes\n`;
            endGroup(child.pid);
        }, deadlineMs);
        child.on('close', (status) => {
            clearTimeout(timer);
            groups.delete(child.pid);
            resolve({ ok: status === 0, output });
        });
    });
}

/** The result of a job that is a single check. */
export const verdict = ({ ok, output }) => ({ passed: +ok, failed: +!ok, skips: [], output });

function report(job, { passed, failed, skips, output }, seconds) {
    if (failed) console.log(output.trimEnd());
    if (job.quiet && !failed) return;
    const counts = passed + failed > 1 ? `${passed} of ${passed + failed}, ` : '';
    console.log(`${failed ? 'FAIL' : 'ok  '} ${job.name} (${counts}${seconds.toFixed(1)} s)`);
    for (const reason of skips) console.log(`     skipped: ${reason}`);
}

/** Runs the jobs and what they need, earliest first, and resolves to a Map of their results. */
export async function runJobs(jobs) {
    const needed = (job) => (job.needs ? [...needed(job.needs), job.needs] : []);
    const waiting = [...new Set([...jobs.flatMap(needed), ...jobs])];
    const results = new Map();
    const running = new Set();

    async function runOne(job) {
        const began = performance.now();
        const result = results.get(job.needs)?.failed
            ? verdict({ ok: false, output: `not run, because "${job.needs.name}" failed` })
            : await job.run();
        results.set(job, result);
        report(job, result, (performance.now() - began) / 1000);
    }

    while (waiting.length || running.size) {
        const next = waiting.findIndex((job) => !job.needs || results.has(job.needs));
        if (next < 0 || running.size >= AT_ONCE) {
            await Promise.race(running);
            continue;
        }
        const done = runOne(waiting.splice(next, 1)[0]).then(() => running.delete(done));
        running.add(done);
    }
    return results;
}
