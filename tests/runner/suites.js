// The jobs that build critline and run its tests.
import fs from 'node:fs';
import path from 'node:path';

import { root } from '../support/paths.js';
import { cores, execute, verdict } from './jobs.js';

/** Configures a folder unless it already has these options. Other objects in it are then stale. */
async function configure(cwd, options) {
    fs.mkdirSync(cwd, { recursive: true });
    if (fs.existsSync(path.join(cwd, 'Makefile'))) {
        const current = await execute(['./config.status', '--config'], { cwd });
        if (options.every((option) => current.output.includes(option))) return current;
        await execute(['make', 'clean'], { cwd });
    }
    return execute([path.relative(cwd, path.join(root, 'configure')), ...options], { cwd });
}

export function build(name, folder, options, targets = ['all', 'unit-tests']) {
    const cwd = path.join(root, folder);
    const needs = {
        name: `configure, ${name}`,
        quiet: true,
        run: async () => verdict(await configure(cwd, ['--enable-werror', ...options])),
    };
    const run = async () =>
        verdict(await execute(['make', '-k', `-j${cores}`, ...targets], { cwd }));
    return { name: `build, ${name}`, variant: name, folder: cwd, needs, run };
}

/** Brings the generated Makefile.in up to date first: two builds must not both rewrite it. */
export async function refreshMakefiles() {
    const configured = ['build', 'build/sanitize'].find((folder) =>
        fs.existsSync(path.join(root, folder, 'Makefile')),
    );
    return execute(configured ? ['make', '-C', configured, 'Makefile'] : ['autoreconf', '-i']);
}

export const optimised = build('optimised', 'build', []);

/** The tests start critline thousands of times, and it starts a quarter sooner when linked so. */
export const sanitized = build('ASan and UBSan', 'build/sanitize', [
    '--enable-sanitizers',
    'CFLAGS=-O1 -g1',
    'SANITIZER_LDFLAGS=-no-pie -static-libasan -static-libubsan',
]);

/** Unoptimised and without the unit tests, to be quick: only the soak runs on it. */
export const threadSanitized = build(
    'ThreadSanitizer',
    'build/threads',
    ['CFLAGS=-O0 -g1 -fsanitize=thread'],
    ['critline'],
);

/** Counts the tests in TAP output. A run that dies, or has no test, is a failure too. */
function countTap({ ok, output }) {
    const result = { passed: 0, failed: 0, skips: [], output };
    for (const [, not, line] of output.matchAll(/^ *(not )?ok\b[ \d]*-? ?(.*)$/gm)) {
        const skip = line.match(/^(.*?) *# SKIP *(.*)$/);
        if (skip) result.skips.push(`${skip[1]}: ${skip[2]}`);
        else if (not) result.failed++;
        else result.passed++;
    }
    const empty = !result.passed && !result.skips.length;
    if (!result.failed && (!ok || empty)) result.failed = 1;
    return result;
}

export function unitJob(built, env) {
    const run = async () => {
        const command = [path.join(built.folder, 'tests/unit/run'), '--tap=-', `--jobs=${cores}`];
        const { ok, output } = await execute(command, { env });
        // Criterion passes a test whose process reports a leak after the test has ended.
        return countTap({ ok: ok && !/ERROR: \w+Sanitizer/.test(output), output });
    };
    return { name: `unit tests, ${built.variant}`, needs: built, run };
}

/** One job for each node:test file under a folder. `env` adds to the variables of the build. */
export function nodeJobs(files, folder, built, { needs = built, env } = {}) {
    const CRITLINE = path.join(built.folder, 'critline');
    return files
        .filter((file) => file.startsWith(folder) && file.endsWith('.test.js'))
        .map((file) => ({
            // Which libraries a build runs with is known only once they have been fetched.
            get name() {
                return `${file}, ${built.variant}`;
            },
            needs,
            async run() {
                const command = [process.execPath, '--test-reporter=tap', file];
                return countTap(
                    await execute(command, { env: { CRITLINE, ...built.env, ...env } }),
                );
            },
        }));
}

/**
 * Unoptimised, to be quick, and with zlib alone and no MPI, which no other build tries. All the unit
 * tests are built from the archive, but only those of decompression have anything new to run.
 */
export const distcheckJob = {
    name: 'make distcheck',
    needs: optimised,
    run: async () => {
        const flags =
            'DISTCHECK_CONFIGURE_FLAGS=--enable-werror --without-isal --without-mpi CFLAGS=-O0';
        const env = { CRITERION_TEST_PATTERN: 'stream/*' };
        return verdict(await execute(['make', '-C', 'build', 'distcheck', flags], { env }));
    },
};
