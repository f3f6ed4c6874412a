// The jobs that build and run the fuzz targets of tests/fuzz/.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { TARGETS } from '../fuzz/targets.js';
import { findProgram, root } from '../support/paths.js';
import { FAULTS_SQL } from '../support/soundness.js';
import { execute, verdict } from './jobs.js';
import { build } from './suites.js';

function instrumented(folder, optimisation) {
    const flags = `${optimisation} -g1 -fsanitize=fuzzer-no-link -Wno-missing-field-initializers`;
    const options = ['--enable-sanitizers', 'CC=clang-19', `CFLAGS=${flags}`];
    return build('libFuzzer', folder, options, ['libcritline.a']);
}

/** Unoptimised, because compiling takes longer than the suite's run. */
export const quickToBuild = instrumented('build/fuzz', '-O0');

/** For long runs. An inlined function would be missing from the report of coverage. */
export const quickToRun = instrumented('build/fuzz/optimised', '-O1 -fno-inline');

/** Debian's clang looks only for its own release's, which is in a package of its own. */
const symbolizer = ['llvm-symbolizer-19', 'llvm-symbolizer', 'addr2line']
    .map(findProgram)
    .find(Boolean);

/** In memory where that can be had, so that syncing a profile costs nothing. */
function makeScratch() {
    const parent = fs.existsSync('/dev/shm') ? '/dev/shm' : os.tmpdir();
    const scratch = fs.mkdtempSync(path.join(parent, 'critline-fuzz-'));
    process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
    return scratch;
}

function writeSeeds(name, folder) {
    fs.mkdirSync(folder);
    TARGETS[name].seeds().forEach((seed, i) => fs.writeFileSync(path.join(folder, `${i}`), seed));
    const regressions = path.join(root, 'tests/fuzz/regressions', name);
    if (fs.existsSync(regressions)) fs.cpSync(regressions, folder, { recursive: true });
}

/** `argumentsFor(seeds)` gives libFuzzer's arguments, given a folder with the target's seeds. */
export function fuzzJob(name, variant, argumentsFor, deadlineMs) {
    const cwd = variant.folder;
    const run = async () => {
        const program = TARGETS[name].program ?? name;
        const make = ['make', 'fuzzer', `TARGET=${name}`, `PROGRAM=${program}`];
        const linked = await execute(make, { cwd });
        if (!linked.ok) return verdict(linked);
        const scratch = makeScratch();
        const seeds = path.join(scratch, 'seeds');
        writeSeeds(name, seeds);
        const options = [
            '-timeout=60',
            '-len_control=0',
            // A packed file may ask for a window of 2 GiB, which is used only as it is filled.
            '-malloc_limit_mb=2100',
            `-max_len=${TARGETS[name].maxSize ?? 1 << 16}`,
            '-print_final_stats=1',
            `-detect_leaks=${TARGETS[name].usesOtf2 ? 0 : 1}`,
            `-artifact_prefix=${quickToBuild.folder}/${name}-`,
        ];
        const env = {
            FUZZ_SCRATCH: scratch,
            FUZZ_FAULTS_SQL: FAULTS_SQL,
            ASAN_SYMBOLIZER_PATH: symbolizer,
            LSAN_OPTIONS: `suppressions=${path.join(root, 'tests/fuzz/leaks.txt')}`,
            UBSAN_OPTIONS: 'print_stacktrace=1',
        };
        if (TARGETS[name].usesOtf2)
            env.ASAN_OPTIONS = 'allocator_may_return_null=1:max_allocation_size_mb=256';
        const command = [path.join(cwd, `fuzz-${name}`), ...options, ...argumentsFor(seeds)];
        const { ok, output } = await execute(command, { env, deadlineMs });
        // A crash prints the coverage too, which would bury it.
        return verdict({ ok, output: ok ? output : output.replace(/^ *(UN)?COVERED_.*\n/gm, '') });
    };
    return { name: `fuzz ${name}`, needs: variant, run };
}

export const fuzzJobs = () =>
    Object.entries(TARGETS).map(([name, { runs }]) =>
        fuzzJob(name, quickToBuild, (seeds) => ['-seed=1', `-runs=${runs}`, seeds]),
    );
