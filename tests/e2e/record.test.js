// `critline record` on live programs, which are in tests/programs/.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run, start, waitFor } from '../support/critline.js';
import { root, tempFolder } from '../support/paths.js';

const MS = 1e6;
const programs = tempFolder();
const source = (name) => path.join(root, 'tests/programs', name);

/** Builds a program when it is first wanted, and gives its path. */
function lazily(name, compiler, words) {
    const output = path.join(programs, name);
    return () => {
        if (!fs.existsSync(output))
            execFileSync(compiler, ['-g', `-I${root}`, ...words(), '-o', output], {
                cwd: programs,
            });
        return output;
    };
}

const triple = () => execFileSync('clang-19', ['-dumpmachine'], { encoding: 'utf8' }).trim();
const llvmLibraries = () =>
    path.resolve(execFileSync('clang-19', ['-print-resource-dir']).toString().trim(), '../..');
const HOOKS = '-finstrument-functions';

const offload = lazily('offload', 'clang-19', () => [
    ...['-fopenmp', `-fopenmp-targets=${triple()}`, `-Wl,-rpath,${llvmLibraries()}`],
    source('offload.c'),
]);
const ranges = lazily('ranges', 'gcc', () => ['-no-pie', source('ranges.c'), '-ldl']);
const threads = lazily('threads', 'gcc', () => ['-pthread', source('threads.c'), '-ldl']);
const team = lazily('team', 'gcc', () => ['-fopenmp', source('team.c')]);
const steps = lazily('steps', 'gcc', () => ['-fopenmp', source('steps.c')]);
const gccTarget = lazily('target', 'gcc', () => ['-fopenmp', '-DWITH_TARGET', source('team.c')]);
const library = lazily('library.so', 'g++', () => [
    ...[HOOKS, '-shared', '-fPIC', '-DLIBRARY'],
    source('functions.cc'),
]);
const functions = lazily('functions', 'g++', () => [HOOKS, source('functions.cc'), library()]);
const fortran = lazily('fortran', 'gfortran', () => [
    HOOKS,
    path.join(root, 'recorder/critline.f90'),
    source('ranges.f90'),
]);

function record(command, { flags = [], expected = 0, env, ...options } = {}) {
    const profile = path.join(tempFolder(), 'run.db');
    const result = run(['record', '-o', profile, ...flags, '--', ...command], {
        env: { KMP_BLOCKTIME: '0', LD_LIBRARY_PATH: undefined, ...env },
        ...options,
    });
    assert.equal(result.status, expected, result.stderr);
    return { profile, ...result };
}

const all = (profile, where) =>
    query(profile, `SELECT * FROM named_intervals WHERE ${where} ORDER BY start_ns, id`);
const rangeNames = (profile) => all(profile, `kind = 'range'`).map(({ name }) => name);
const named = (profile, name) => all(profile, `name = '${name}'`)[0];
const length = (interval) => interval.stop_ns - interval.start_ns;
const targetTasks = (profile) => all(profile, `kind = 'target_task'`);
const metadata = (profile, { id }) =>
    query(profile, `SELECT value FROM metadata WHERE interval_id = ${id}`).map((row) => row.value);

function selecting(text) {
    const file = path.join(tempFolder(), 'selection');
    fs.writeFileSync(file, text);
    return { flags: ['--selection', file] };
}

test('an empty target region is a target task and a wait', () => {
    const { profile, stderr } = record([offload(), 'empty']);
    assert.doesNotMatch(stderr, /warning/);
    const [task, ...others] = targetTasks(profile);
    assert.deepEqual(others, []);
    assert.match([task.name, ...metadata(profile, task)].join(), /offload\.c:(19|20)/);
    const line = run(['query', profile, `SELECT source_line(${task.id})`]).stdout;
    assert.match(line, /programs\/offload\.c:(19|20)/);
    assert.equal(all(profile, `kind = 'blocked'`).length, 1);
    assert.deepEqual(fs.readdirSync(path.dirname(profile)), ['run.db']);
});

test('target regions are seen where libomptarget cannot find libomp.so', () => {
    const apart = tempFolder();
    const library = fs.realpathSync(path.join(llvmLibraries(), 'libomptarget.so'));
    fs.copyFileSync(library, path.join(apart, path.basename(library)));
    const { profile } = record([offload(), 'empty'], { env: { LD_LIBRARY_PATH: apart } });
    assert.equal(targetTasks(profile).length, 1);
});

test('mapped data and the memory routines give copies with their bytes', () => {
    const mapped = record([offload(), 'mapped']);
    assert.equal(mapped.stdout, '42\n');
    const copiesOf = ({ profile }, bytes) =>
        all(profile, `kind = 'copy'`).filter((copy) =>
            metadata(profile, copy).map(Number).includes(bytes),
        );
    assert.equal(copiesOf(mapped, 4000).length, 2);

    const memory = record([offload(), 'memory']);
    assert.equal(targetTasks(memory.profile).length, 3);
    assert.equal(copiesOf(memory, 1000).length, 1);
});

test('target regions with depend are one task each, and nowait ones are joined', () => {
    const { profile, stdout } = record([offload(), 'nowait']);
    assert.equal(stdout, '15\n');
    const [first, second, ...others] = targetTasks(profile);
    assert.deepEqual(others, []);
    const edge = `from_id = ${first.id} AND to_id = ${second.id}`;
    assert.ok(queryValue(profile, `SELECT count(*) FROM dependencies WHERE ${edge}`) > 0);

    const waited = record([offload(), 'depend']);
    assert.equal(waited.stdout, '9\n');
    assert.equal(targetTasks(waited.profile).length, 2);
});

test('ranges nest around a taskwait and resume after it', () => {
    const { profile } = record([offload(), 'ranges']);
    const [outer, inner, child] = ['outer', 'inner', 'child'].map((name) => named(profile, name));
    assert.equal(inner.parent_id, outer.id);
    assert.ok(length(child) >= 20 * MS);
    assert.ok(inner.stop_ns >= child.stop_ns + 5 * MS);
    assert.equal(all(profile, `kind = 'blocked' AND parent_id = ${inner.id}`).length, 1);
});

test('a range has the line of its push, in more files than the recorder remembers', () => {
    const places = Array.from({ length: 20 }, (_, i) => [`part${i}.c`, 100 + i]);
    const pushes = places.map(
        ([file, line]) => `#line ${line} "${file}"\ncritline_push("same"); critline_pop();\n`,
    );
    const text = `#include "recorder/critline.h"
        int main(void) {
            void (*push)(const char *) = critline_push;
            for (int i = 0; i < 2; i++) {\n${pushes.join('')}}
            push("unplaced");
        }`;
    fs.writeFileSync(path.join(programs, 'places.c'), text);
    const { profile } = record([lazily('places', 'gcc', () => ['places.c', '-ldl'])()]);
    const placeOf = (range) => metadata(profile, range).join();
    const found = all(profile, "name = 'same'").map(placeOf);
    assert.deepEqual(found, [...places, ...places].map(String));
    assert.doesNotMatch(placeOf(named(profile, 'unplaced')), /\.c/);
});

test("a thread's CPU time is recorded", () => {
    const { profile } = record([offload(), 'leave'], { expected: 7 });
    const threads = query(profile, "SELECT details FROM tracks WHERE kind = 'processor'");
    assert.ok(threads.length > 0);
    for (const { details } of threads) assert.ok(JSON.parse(details).cpu_time_ns > 0, details);
});

test('exit in a region keeps the status and the open range', () => {
    const { profile } = record([offload(), 'leave'], { expected: 7 });
    assert.ok(length(named(profile, 'last')) >= 5 * MS);
});

test('libomp stands in for libgomp, unless there is a target construct or it is declined', () => {
    const { profile, stdout, stderr } = record([team()]);
    assert.equal(stdout, '6\n');
    assert.match(stderr, /runs on .*libomp/);
    assert.ok(all(profile, `kind = 'task'`).length >= 3);

    const kept = record([gccTarget()], { expected: 1 });
    assert.equal(kept.stdout, '12\n');
    assert.match(kept.stderr, /libgomp.*clang -fopenmp/);
    assert.match(record([team()], { flags: ['--runtime', 'own'], expected: 1 }).stderr, /libgomp/);
});

test("each of gcc's regions and tasks has its own line", () => {
    const { profile, stdout } = record([steps()]);
    assert.equal(stdout, '70\n');
    const names = new Set(all(profile, `kind = 'task'`).map(({ name }) => name));
    const regions = [9, 12, 15].map((line) => `parallel steps.c:${line}`);
    const tasks = [18, 20].map((line) => `task steps.c:${line}`);
    assert.deepEqual(names, new Set(['main thread', ...regions, ...tasks]));
    assert.ok(named(profile, 'loop steps.c:12'));
    assert.ok(metadata(profile, named(profile, regions[0])).includes('main'));
});

test('a program with ranges runs without the recorder', () => {
    assert.equal(execFileSync(ranges(), { encoding: 'utf8' }), 'done\n');
});

test('input, output and the exit status pass through', () => {
    const { stdout, stderr } = record([ranges(), 'echo'], { input: 'typed', expected: 2 });
    assert.equal(stdout, 'typed');
    assert.doesNotMatch(stderr, /Usage/);
});

test('a killed program leaves its events, and a signal to critline reaches it', async () => {
    for (const [wish, signal] of [
        ['killed', 'SIGKILL'],
        ['wait', 'SIGTERM'],
    ]) {
        const profile = path.join(tempFolder(), 'run.db');
        const running = start(['record', '-o', profile, '--', ranges(), wish]);
        if (wish === 'wait') {
            await waitFor('the program', () => running.stdout);
            running.child.kill(signal);
        }
        assert.equal((await running.exit).signal, signal, running.stderr);
        assert.deepEqual(rangeNames(profile).sort(), ['first', 'whole']);
        assert.ok(length(named(profile, 'first')) >= 5 * MS);
    }
});

test('a forked child is a node of its own, on the same clock', () => {
    const { profile } = record([ranges(), 'fork']);
    const [first, child] = [named(profile, 'first'), named(profile, 'in child')];
    assert.deepEqual([first.node, child.node], [0, 1]);
    assert.ok(child.start_ns >= first.stop_ns);
});

test('ranks are the nodes of their numbers, whichever side of the launcher critline is', () => {
    const script = 'for r in 1 0; do PMI_RANK=$r PMI_SIZE=2 "$@" || exit; done';
    const nodes = (profile) => all(profile, `name = 'first'`).map(({ node }) => node);
    assert.deepEqual(nodes(record(['sh', '-c', script, 'sh', ranges()]).profile), [1, 0]);

    const logs = tempFolder();
    const asRank = (rank) => ({ env: { OMPI_COMM_WORLD_RANK: rank, OMPI_COMM_WORLD_SIZE: '2' } });
    const words = ['record', '--logs', logs, '--', ranges()];
    assert.deepEqual(
        ['1', '0', '0'].map((rank) => run(words, asRank(rank)).status),
        [0, 0, 1],
    );
    assert.deepEqual(nodes(importRun(logs)), [1, 0]);
    assert.match(record([ranges()], { ...asRank('0'), expected: 2 }).stderr, /every rank/);
});

test('many chunks lose nothing, and a log that cannot grow stops only the recording', () => {
    const steps = `SELECT count(*) FROM named_intervals WHERE name = 'step'`;
    assert.equal(queryValue(record([ranges(), 'many']).profile, steps), 60000);

    const limited = record(['sh', '-c', 'ulimit -f 200 && exec "$0" many', ranges()]);
    assert.equal(limited.stdout, 'done\n');
    assert.match(limited.stderr, /stopped early.*File too large/);
    assert.ok(queryValue(limited.profile, steps) > 100);
});

const answer = (...words) => JSON.parse(run([...words, '--json']).stdout);

test('the run ends with the thread that ends the process', () => {
    const { profile } = record([threads(), 'alive']);
    const main = named(profile, 'main thread');
    assert.equal(all(profile, `name = 'unfinished thread'`).length, 2);
    assert.equal(answer('path', profile).end_id, main.id);
    assert.equal(answer('what-if', profile, '--scale', 'solve=0').end_id, main.id);

    const other = record([threads(), 'exit']).profile;
    assert.equal(named(other, 'first').parent_id, named(other, 'unfinished thread').id);
    assert.equal(answer('what-if', other, '--scale', 'last=0').end_id, named(other, 'thread').id);
});

test('a join is a wait that the log does not explain, unless the runtime makes it', () => {
    const { profile } = record([threads(), 'join']);
    const wait = named(profile, 'wait for thread');
    assert.equal(wait.kind, 'blocked');
    assert.match(metadata(profile, wait).join(), /threads\.c/);
    const unknown = answer('path', profile).steps.filter(({ reason }) => reason === 'unknown');
    assert.deepEqual(unknown.map(length), [length(wait)]);

    assert.equal(named(record([team()]).profile, 'wait for thread'), undefined);
});

test('condition variables and semaphores are waits for threads too', () => {
    const { profile } = record([threads(), 'wake']);
    const waits = all(profile, `name = 'wait for thread'`);
    assert.equal(new Set(waits.map((wait) => metadata(profile, wait).join())).size, 2);
});

test('instrumented functions are named, in libraries too', () => {
    const { profile } = record([functions()]);
    const solve = named(profile, 'grid::solve(int)');
    assert.ok(metadata(profile, solve).includes('_ZN4grid5solveEi'));
    assert.match(metadata(profile, solve).join(), /functions\.cc,24/);
    assert.equal(named(profile, 'scope').parent_id, solve.id);
    assert.match(metadata(profile, named(profile, 'scope')).join(), /functions\.cc,25/);
    assert.equal(named(profile, 'hidden(int)').parent_id, named(profile, 'from_library').id);
});

test('only a program that uses OpenMP is said to', () => {
    const usesOpenMp = (command) =>
        queryValue(record(command).profile, "SELECT count(*) FROM traits WHERE value = 'openmp'");
    assert.deepEqual([usesOpenMp([team()]), usesOpenMp([functions()])], [1, 0]);
});

test('a selection is names in any spelling, or a Score-P filter', () => {
    const chosen = (text) => rangeNames(record([functions()], selecting(text)).profile);
    const twice = 'int grid::twice<int>(int)';
    assert.deepEqual(chosen('\ufeff# hot\r_ZN4grid5solveEi\r\n hidden(int)\ngrid::twice<int>'), [
        ...['grid::solve(int)', 'scope', 'hidden(int)', twice],
    ]);
    assert.deepEqual(chosen(''), ['scope']);
    const filter = `SCOREP_REGION_NAMES_BEGIN
        EXCLUDE * # all but
        INCLUDE\u00a0MANGLED _ZN4grid* from_*
        EXCLUDE grid::solve
        SCOREP_REGION_NAMES_END`;
    assert.deepEqual(chosen(filter), ['scope', 'from_library', twice]);

    const bad = { ...selecting('SCOREP_REGION_NAMES_BEGIN\nmain'), expected: 1 };
    assert.match(record([functions()], bad).stderr, /selection:2: expected INCLUDE or EXCLUDE/);
});

test('Fortran has ranges, even where its module is instrumented', () => {
    const { profile } = record([fortran()]);
    assert.equal(named(profile, 'inner').parent_id, named(profile, 'outer').id);
    assert.doesNotMatch(rangeNames(profile).join(), /critline/);
});

test('what cannot be recorded is said before or in place of a profile', () => {
    assert.match(record(['./absent'], { expected: 127 }).stderr, /cannot run .*No such file/);
    assert.match(record(['true'], { expected: 1 }).stderr, /nothing was recorded/);
    const precious = path.join(tempFolder(), 'notes.txt');
    fs.writeFileSync(precious, 'notes');
    const { status, stdout } = run(['record', '-o', precious, '--', ranges()]);
    assert.deepEqual([status, stdout], [1, '']);
});

test('a cut log keeps its start, a newer one is refused, and a rebuilt program is noticed', () => {
    const logs = tempFolder();
    const program = path.join(tempFolder(), 'copy');
    fs.copyFileSync(functions(), program);
    assert.equal(run(['record', '--logs', logs, '--', program]).status, 0);
    const log = path.join(logs, 'process-0.crl');
    const codes = (profile) => query(profile, 'SELECT code FROM warnings').map(({ code }) => code);

    fs.utimesSync(program, 1000, 1000);
    const bytes = fs.readFileSync(log);
    fs.writeFileSync(log, bytes.subarray(0, -100));
    const profile = importRun(log);
    assert.deepEqual(codes(profile).sort(), ['damaged_log', 'unnamed_addresses']);
    assert.match(rangeNames(profile)[0], /^copy\+0x/);

    bytes.writeUInt32LE(3, 16);
    fs.writeFileSync(log, bytes);
    assert.match(run(['import', log, '-o', profile]).stderr, /format version 3/);
});
