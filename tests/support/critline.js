// Runs the binary under test ($CRITLINE, or build/critline) and reads the profiles that it writes.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { binary, tempFolder } from './paths.js';
import { chosenSystem } from './systems.js';

const DEADLINE_MS = 120_000;
const MAX_OUTPUT = 1 << 29;

/** The exit status after a sanitizer's report. Their default, 1, would pass for a clean failure. */
const SANITIZER_STATUS = 99;

let cacheHome;
let temporary;

function environment(extra) {
    cacheHome ??= tempFolder();
    return {
        ...process.env,
        ...chosenSystem,
        SSH_CONNECTION: undefined,
        TMPDIR: (temporary ??= tempFolder()),
        XDG_CACHE_HOME: cacheHome,
        XDG_STATE_HOME: path.join(cacheHome, 'state'),
        ASAN_OPTIONS: `exitcode=${SANITIZER_STATUS}:allocator_may_return_null=1`,
        TSAN_OPTIONS: `exitcode=${SANITIZER_STATUS}`,
        UBSAN_OPTIONS: `exitcode=${SANITIZER_STATUS}:print_stacktrace=1`,
        ...extra,
    };
}

/**
 * Runs critline to its end: `{status, stdout, stderr}`. A crash or a hang fails the test. `ulimit`
 * holds arguments for the shell's command of that name.
 */
export function run(args, { env, ulimit, ...options } = {}) {
    const limiter = ulimit ? ['sh', '-c', `ulimit ${ulimit} && exec "$0" "$@"`] : [];
    const [program, ...words] = [...limiter, binary, ...args];
    const { error, signal, status, stdout, stderr } = spawnSync(program, words, {
        encoding: 'utf8',
        timeout: DEADLINE_MS,
        killSignal: 'SIGKILL',
        maxBuffer: MAX_OUTPUT,
        env: environment(env),
        ...options,
    });
    assert.ifError(error);
    assert.ok(!signal && status !== SANITIZER_STATUS, `critline crashed (${signal}):\n${stderr}`);
    return { status, stdout, stderr };
}

/**
 * Starts critline: `{child, stdout, stderr, ended, exit, stop(signal)}`. The outputs grow as it
 * prints. `exit` and `stop` resolve to `{status, signal}`, which is then also in `ended`.
 */
export function start(args, { env, program = binary, ...options } = {}) {
    const child = spawn(program, args, { env: environment(env), ...options });
    const kill = () => child.kill('SIGKILL');
    process.on('exit', kill);

    const running = { child, stdout: '', stderr: '', ended: undefined };
    child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
    child.on('error', (error) => (running.stderr += error.message));
    running.exit = new Promise((resolve) => {
        child.on('close', (status, signal) => {
            process.off('exit', kill);
            running.ended = { status, signal };
            resolve(running.ended);
        });
    });
    running.stop = async (signal = 'SIGTERM') => {
        child.kill(signal);
        const timer = setTimeout(kill, DEADLINE_MS);
        const ended = await running.exit;
        clearTimeout(timer);
        assert.notEqual(ended.status, SANITIZER_STATUS, running.stderr);
        return ended;
    };
    return running;
}

/** Asks `probe` until it gives something true, and returns that. */
export async function waitFor(what, probe, pauseMs = 10) {
    const deadline = Date.now() + DEADLINE_MS;
    for (;;) {
        const found = await probe();
        if (found) return found;
        assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
        await sleep(pauseMs);
    }
}

/** Imports one path or a list of them into a temporary profile, and returns its path. */
export function importRun(inputs, flags = [], options = {}) {
    const profile = path.join(tempFolder(), 'profile.db');
    const { status, stderr } = run(
        ['import', ...[inputs].flat(), '-o', profile, ...flags],
        options,
    );
    assert.equal(status, 0, stderr);
    return profile;
}

/** The rows that plain `sqlite3` gives for a query, as objects. */
export function query(profile, sql) {
    const text = execFileSync('sqlite3', ['-readonly', '-json', profile, sql], {
        encoding: 'utf8',
        maxBuffer: MAX_OUTPUT,
    });
    return text.trim() ? JSON.parse(text) : [];
}

/** The first column of a query's first row. */
export const queryValue = (profile, sql) => Object.values(query(profile, sql)[0] ?? {})[0];
