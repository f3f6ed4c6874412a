// Traits: what each importer declares, what follows from it, and that nothing else knows a format.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { unpack } from '../releases/script.js';
import { importRun, query, run } from '../support/critline.js';
import { call, operator, saveTrace, work } from '../support/kineto.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, root, sample, sharedRun, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const AS_FORMAT_1 = 'DROP VIEW interval_roles; DROP TABLE traits; PRAGMA user_version = 1';

function ask(...words) {
    const { status, stdout, stderr } = run([...words, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

const column = (profile, sql) => ask('query', profile, sql).rows.map(([value]) => value);
const modelsOf = (profile) =>
    column(profile, "SELECT value FROM traits WHERE trait = 'programming_model' ORDER BY 1");
const rolesOf = (profile) =>
    column(
        profile,
        `SELECT DISTINCT role || ': ' || name FROM interval_roles
        JOIN named_intervals ON id = interval_id ORDER BY 1`,
    );
const adviceOf = (profile) =>
    Object.fromEntries(ask('report', profile).findings.map(({ code, advice }) => [code, advice]));

function edited(profile, sql) {
    const copy = path.join(tempFolder(), 'edited.db');
    fs.copyFileSync(profile, copy);
    execFileSync('sqlite3', [copy, sql]);
    return copy;
}

test("PRealm's path runs through the stencil, in either format of profile", needsShared, () => {
    const imported = importRun(sharedRun('prealm'));
    for (const profile of [imported, edited(imported, AS_FORMAT_1)]) {
        const { steps, path_ns, explained_ns, stall_ns } = ask('path', profile);
        assert.equal(steps.length, 140);
        assert.deepEqual([explained_ns + stall_ns, Math.round(stall_ns / MS)], [path_ns, 377]);
        assert.equal(steps.at(-1).name, 'Task 9');
        assert.equal(steps.filter(({ name }) => name === 'Task 13').length, 15);
        assert.deepEqual(rolesOf(profile), ['background: NOP Task']);
        assert.deepEqual(modelsOf(profile), ['workers']);
        assert.doesNotMatch(
            Object.values(adviceOf(profile)).join(),
            /futures|index launch|-l[lg]:/,
        );
    }
});

test('an outside thread is told by its variant, and an implicit top-level task is not one', () => {
    const ImplicitTaskInfo = `op_id:op task_id:task proc_id:proc create:time ready:time start:time
        stop:time fevent:u64`;
    const endOf = (variant) => {
        const log = new LegionLog({ records: { ImplicitTaskInfo } });
        log.task('work', log.processor(), { start: 10 * MS, stop: 20 * MS });
        const thread = {
            op_id: 99,
            task_id: 77,
            proc_id: log.processor('IO'),
            fevent: log.event(),
        };
        log.add('ImplicitTaskInfo', { ...thread, create: MS, ready: MS, start: MS, stop: 30 * MS });
        log.add('TaskKind', { task_id: 77, name: 'any name' });
        log.add('TaskVariant', { task_id: 77, variant_id: 0, name: variant });
        const folder = tempFolder();
        log.write(folder);
        return ask('path', folder).steps.at(-1).name;
    };
    assert.equal(endOf('External Thread'), 'work');
    assert.equal(endOf('top_level'), 'any name');
});

test('a run that declares nothing gets advice that assumes nothing', () => {
    const profile = importRun(sample('chain'));
    assert.match(adviceOf(profile).copies ?? adviceOf(profile).long_wait, /Map tasks|futures/);
    const advice = adviceOf(edited(profile, "DELETE FROM traits WHERE trait != 'background'"));
    assert.match(advice.copies, /^Move less data/);
    assert.doesNotMatch(Object.values(advice).join(), /Map tasks|futures|-l[lg]:|Legion/);
    assert.ok(!('runtime_overhead' in advice));
    assert.ok(ask('report', edited(profile, 'DELETE FROM traits')).path_ns > 0);
});

test("the format's name decides nothing", () => {
    const profile = importRun(sample('chain'));
    const renamed = edited(profile, "UPDATE profile SET format = 'chrome'");
    assert.deepEqual(ask('report', renamed).findings, ask('report', profile).findings);
});

test('a GPU trace gives roles by kind and name, and a cut keeps them', () => {
    const profile = importRun(
        saveTrace([
            operator('nccl:all_reduce', 0, 50),
            call('cudaLaunchKernel', 10, 10, 7),
            work('NcclDevKernel_AllReduce', 30, 70, 7, 9),
            { ...work('step', 30, 500, 8, 9), cat: 'gpu_user_annotation' },
        ]),
    );
    const cut = path.join(tempFolder(), 'cut.db');
    assert.equal(run(['export', profile, '-o', cut, '--start', '20us']).status, 0);
    for (const each of [profile, cut]) {
        assert.deepEqual(rolesOf(each), [
            'background: step',
            'communication: NcclDevKernel_AllReduce',
        ]);
        assert.deepEqual(modelsOf(each), ['gpu_streams', 'pytorch']);
    }
    assert.deepEqual(modelsOf(importRun(saveTrace([operator('step', 0, 50)]))), []);
});

test('an OTF2 archive declares only the models that it uses', (t) => {
    const archive = (name) => path.join(root, 'tests/otf2', name);
    const output = path.join(tempFolder(), 'ranks.db');
    if (/built without/.test(run(['import', archive('late-rank'), '-o', output]).stderr))
        return t.skip('built without the OTF2 library');
    assert.deepEqual(modelsOf(output), ['mpi', 'workers']);
    assert.deepEqual(modelsOf(importRun(archive('late-thread'))), ['openmp', 'workers']);
});

test('profiles of format 1 get their traits without being written to', () => {
    const stored = unpack('0.1');
    const expected = {
        'chain.db': ['mapped_tasks', 'workers'],
        'kineto.db': ['gpu_streams', 'pytorch'],
        'otf2.db': ['mpi', 'openmp', 'workers'],
    };
    for (const [name, models] of Object.entries(expected)) {
        const profile = path.join(stored, name);
        const before = fs.readFileSync(profile);
        assert.deepEqual(modelsOf(profile), models);
        assert.ok(before.equals(fs.readFileSync(profile)));
    }
    const chain = path.join(stored, 'chain.db');
    assert.deepEqual(rolesOf(chain), [
        'background: External Thread',
        'entry_point: main',
        'replayable: Logical Dependence Analysis',
        'replayable: Scheduler',
        'replayable: Trigger Operation Mapping',
        'replayable: Trigger Task Mapping',
        'task_mapping: map_task',
    ]);

    const cut = path.join(tempFolder(), 'cut.db');
    assert.equal(run(['export', chain, '-o', cut, '--start', '1ms']).status, 0);
    const traits = (profile) => query(profile, 'SELECT * FROM traits ORDER BY 1, 2');
    assert.deepEqual(traits(cut), traits(importRun(sample('chain'))));
});

test('odd traits are skipped, and a redefined table is refused', () => {
    const profile = importRun(sample('chain'));
    const odd = edited(
        profile,
        `INSERT INTO traits VALUES ('of_a_later_release', 'x', NULL, 0), (NULL, NULL, NULL, NULL),
        ('background', '', 'a_later_kind', 1), ('background', hex(zeroblob(9999)), 'task', 1)`,
    );
    assert.deepEqual(ask('report', odd).findings, ask('report', profile).findings);
    const { status, stderr } = run([
        'report',
        edited(profile, 'DROP TABLE traits; CREATE VIEW traits AS SELECT 1'),
    ]);
    assert.equal(status, 1);
    assert.match(stderr, /'traits' is missing or was redefined/);
});

function sourcesIn(folder) {
    return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
        const file = `${folder}/${entry.name}`;
        if (entry.isDirectory()) return sourcesIn(file);
        if (!/\.(c|h|js|html)$/.test(file)) return [];
        const text = fs.readFileSync(path.join(root, file), 'utf8');
        return [{ file, code: text.replace(/\/\*.*?\*\/|(^|\s)\/\/[^\n]*/gs, '') }];
    });
}

test('no code outside importer/ names a format, or what only one format writes', () => {
    const formats = sourcesIn('importer').flatMap(({ code }) =>
        [...code.matchAll(/const cl_format \w+ = {\s*\.name = "(.+?)"/g)].map(([, name]) => name),
    );
    assert.ok(formats.includes('legion') && formats.includes('otf2'));
    const words = ['prealm', 'kineto', 'nccl', 'External Thread', 'NOP Task', `["']Utility["']`];
    const folders = 'base schema analysis selection questions server export cli static';
    const sources = folders.split(' ').flatMap(sourcesIn);
    // An export format and the `record` command have these names for reasons of their own.
    const allowed = {
        chrome: /^(export\/(chrome|formats)\.|cli\/command_export\.)/,
        recording: /^cli\/record\//,
    };
    // The address /legion/ names a viewer's protocol, which is served for a run of any format. Only
    // that address and that viewer's name are let through, and only where they are offered.
    const offersViewer = /^(server\/attach\/attach\.c|static\/features\/sharing\/dialog\.js)$/;
    for (const source of sources.filter(({ file }) => offersViewer.test(file)))
        source.code = source.code.replace(/\/legion\b|Legion['’]s own viewer/g, '');
    const found = [];
    for (const { file, code } of sources.filter(({ file }) => file !== 'schema/format1.c')) {
        for (const word of new Set([...formats, ...words])) {
            // legion_prof is the other viewer, whose command lines critline accepts.
            const pattern = new RegExp(`(?<![a-z])${word}(?![a-z]|_prof)`, 'i');
            if (pattern.test(code) && !allowed[word]?.test(file)) found.push(`${file}: ${word}`);
        }
    }
    assert.deepEqual(found, []);
});
