// Names and numbers of Legion runs are what their logs say, and what a log does not say is absent.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, query, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, shared, sharedRun, tempFolder } from '../support/paths.js';

const json = (...args) => JSON.parse(run([...args, '--json']).stdout);
const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);

const valuesOf = (profile, key, where) =>
    column(
        profile,
        `SELECT DISTINCT value FROM metadata JOIN named_intervals ON id = interval_id
         WHERE key = '${key}' AND ${where} ORDER BY 1`,
    );

function importLogs(...logs) {
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    return importRun(folder);
}

for (const [name, length] of [
    ['async-26.06', 200_782_503],
    ['async-text-26.06', 201_745_283],
]) {
    test(`${name}: the effect is on the path, under its name`, needsShared, () => {
        const profile = importRun(sharedRun(name));
        assert.deepEqual(column(profile, 'SELECT code FROM warnings'), []);
        const step = json('path', profile).steps.find((each) => each.name === 'my async io');
        assert.deepEqual([step.kind, step.stop_ns - step.start_ns], ['async', length]);
        assert.equal(json('why', profile, 'copy').waited_for.interval_id, step.interval_id);
        assert.match(run(['search', profile, 'my async io']).stdout, /async +my async io/);
        const slack = `SELECT value FROM named_facts WHERE key = 'slack_ns' AND interval_id = ${step.interval_id}`;
        assert.deepEqual(json('query', profile, slack).rows, [[0]]);
        const halved = json('what-if', profile, '--scale', 'my async io=0.5');
        assert.ok(Math.abs(halved.recorded_ns - halved.predicted_ns - length / 2) <= 1);
    });

    test(`${name}: transfers, bounds and processors are whole`, needsShared, () => {
        const profile = importRun(sharedRun(name));
        const { transfers, bytes } = json('memory', profile).traffic;
        assert.deepEqual([transfers, bytes], [2, 80_000]);
        assert.deepEqual(valuesOf(profile, 'reduction', "kind = 'copy'"), []);
        const [regions] = valuesOf(profile, 'regions', "name = 'grid'");
        assert.equal(JSON.parse(regions)[0].bounds, '(0) to (9999)');
        const services = column(profile, "SELECT value FROM traits WHERE trait = 'service_group'");
        assert.ok(services.includes('External'));
    });
}

test(
    'a text log of 26.06 has its mapper calls and backtraces, and no guessed version',
    needsShared,
    () => {
        const profile = importRun(sharedRun('async-text-26.06'));
        const calls = "SELECT count(*) FROM intervals WHERE kind = 'mapper_call'";
        assert.deepEqual(column(profile, calls), [36]);
        const [backtrace] = valuesOf(profile, 'backtrace', "kind = 'blocked'");
        assert.equal(backtrace.split('\n').length, 15);
        assert.deepEqual(column(profile, 'SELECT details FROM nodes'), ['{"process_id":6070}']);
    },
);

test('a text log gives what a binary one of the same program gives', needsShared, () => {
    const [binary, text] = ['async-26.06', 'async-text-26.06'].map((name) =>
        importRun(sharedRun(name)),
    );
    // The two runs differ in the runtime's own work, and text does not say whose a mapper is.
    for (const sql of [
        `SELECT kind, name, count(*) FROM named_intervals WHERE kind NOT IN ('event', 'meta_task') GROUP BY 1, 2`,
        `SELECT DISTINCT kind, key FROM metadata JOIN named_intervals ON id = interval_id
         WHERE key NOT IN ('mapper', 'mapper_processor') ORDER BY 1, 2`,
        'SELECT kind, name FROM tracks',
    ])
        assert.deepEqual(query(text, sql), query(binary, sql));
    assert.deepEqual(valuesOf(text, 'copy_expr', "kind = 'copy'"), ['144115188075855877']);
});

test('copies, fills and instances say which points they cover', needsShared, () => {
    const whole = JSON.stringify({ index_space: 5, bounds: '(0) to (9999)', points: 10000 });
    for (const name of ['async-26.06', 'async-text-26.06']) {
        const profile = importRun(sharedRun(name));
        for (const kind of ['copy', 'fill', 'instance'])
            assert.equal(valuesOf(profile, 'domain', `kind = '${kind}'`)[0], whole);
    }
});

test('text logs may end their lines with CR', needsShared, () => {
    const packed = fs.readFileSync(
        path.join(shared, 'traces/legion/async-text-26.06/prof_0.log.gz'),
    );
    const callbacks = fs.readFileSync(path.join(shared, 'traces/ompt/task_diamond.timed.log'));
    for (const log of [zlib.gunzipSync(packed), callbacks]) {
        const [plain, changed] = ['\n', '\r'].map((end) => {
            const file = path.join(tempFolder(), 'run.log');
            fs.writeFileSync(file, String(log).replaceAll('\n', end));
            return query(importRun(file), 'SELECT * FROM named_intervals');
        });
        assert.deepEqual(changed, plain);
    }
});

test(
    'a run of cuPyNumeric is whole, and its top-level task has a named processor',
    needsShared,
    () => {
        const profile = importRun(sharedRun('../cases/cupynumeric-heat'));
        assert.deepEqual(column(profile, 'SELECT code FROM warnings'), []);
        const counts = `SELECT kind || ' ' || count(*) FROM intervals
        WHERE kind NOT IN ('event', 'blocked', 'ready') GROUP BY kind`;
        assert.deepEqual(column(profile, counts), [
            'copy 4',
            'fill 13',
            'instance 658',
            'mapper_call 3898',
            'meta_task 6053',
            'partition 469',
            'prof_task 383',
            'range 398',
            'runtime_call 8952',
            'task 784',
        ]);
        const track = `SELECT t.name FROM named_intervals i JOIN tracks t ON t.id = track_id WHERE i.name = 'Toplevel Task'`;
        assert.deepEqual(column(profile, track), ['External 4']);
    },
);

test('a task is finished only when its kernels and all its effects are', () => {
    const records = {
        AsyncEffectInfo: 'provenance:u64 start:time stop:time proc_id:proc creator:u64 fevent:u64',
    };
    const log = new LegionLog({ records });
    const times = { start: 10, stop: 20, gpu_start: 15, gpu_stop: 400 };
    const { fevent: creator } = log.task('first', log.processor('GPU'), times);
    for (const [provenance, prov] of [
        [900, 'write'],
        [600, 'send'],
    ]) {
        log.add('Provenance', { provenance, prov });
        const effect = { provenance, start: 18, stop: provenance, creator, fevent: log.event() };
        log.add('AsyncEffectInfo', effect);
    }
    const waiting = { create: 19, start: 900, stop: 1000, creator, critical: creator };
    log.task('second', log.processor(), waiting);
    const profile = importLogs(log);
    const gain = (...names) => {
        const answer = json(
            'what-if',
            profile,
            ...names.flatMap((name) => ['--scale', `${name}=0`]),
        );
        return answer.recorded_ns - answer.predicted_ns;
    };
    assert.deepEqual([gain('send'), gain('write'), gain('write', 'send')], [0, 300, 500]);
    assert.deepEqual(valuesOf(profile, 'created_ns', "kind = 'kernel'"), []);
    assert.deepEqual(valuesOf(profile, 'ready_ns', "kind IN ('kernel', 'async')"), []);
});

test('a mapper that replaces the default one has its own name', needsShared, () => {
    const profile = importRun(sharedRun('circuit-2node'));
    assert.deepEqual(valuesOf(profile, 'mapper', "kind = 'mapper_call'"), ['circuit_mapper']);
});

test("a task's mapper is the one that placed it, not its parent's", needsShared, () => {
    const { mapper } = json('show', importRun(sharedRun('async-26.06')), 'async');
    assert.equal(mapper, 'Default Mapper on Processor 1d00000000000001');
});

test('a text log does not say when a partition was ready', () => {
    const file = path.join(tempFolder(), 'run_0.log');
    const lines = [
        'Machine Desc 0 1 1008 host 1 1',
        'Prof Partition Timeline 1 9 10 10 50 60 0 0 0',
    ];
    fs.writeFileSync(file, lines.map((line) => `[0 - 1] 0.1 {3}{legion_prof}: ${line}\n`).join(''));
    assert.deepEqual(query(importRun(file), 'SELECT created_ns, ready_ns FROM intervals'), [
        { created_ns: 10, ready_ns: null },
    ]);
});

const POINTS_OF_LAUNCHES = (
    name,
) => `SELECT count(*) FROM metadata JOIN named_intervals ON id = interval_id
    WHERE key = 'index_launch' AND kind = 'task' AND name = '${name}' GROUP BY value ORDER BY min(start_ns)`;

test('index_launch names the launch, on one node and across shards', () => {
    const pointsOf = (sampleName, name) =>
        column(importRun(sample(sampleName)), POINTS_OF_LAUNCHES(name));
    assert.deepEqual(pointsOf('imbalance', 'skewed'), Array(5).fill(4));
    assert.deepEqual(pointsOf('stencil-2node', 'stencil'), Array(20).fill(4));
});

test('the 80 stencil tasks of four shards belong to 10 launches', needsShared, () => {
    const profile = importRun(sharedRun('stencil-4node'));
    assert.deepEqual(column(profile, POINTS_OF_LAUNCHES('stencil')), Array(10).fill(8));
});

/** Logs of several nodes, with a function that adds a slice or a point to one. */
function slicedRun(nodes) {
    const records = { MultiTask: 'op_id:op task_id:task', SliceOwner: 'parent_id:op op_id:op' };
    const logs = Array.from(
        { length: nodes },
        (_, node) => new LegionLog({ node, nodes, records }),
    );
    const launch = (node, op_id, parent_id, task_id) => {
        logs[node].add('OperationInstance', { op_id, parent_id });
        logs[node].add('MultiTask', { op_id, task_id });
    };
    const slice = (node, op_id, parent_id) => logs[node].add('SliceOwner', { op_id, parent_id });
    const point = (node, owner) =>
        slice(
            node,
            logs[node].task('point', logs[node].processor(), { start: 1, stop: 2 }).op_id,
            owner,
        );
    const launches = () =>
        column(
            importLogs(...logs),
            `SELECT value FROM metadata JOIN named_intervals ON id = interval_id
             WHERE key = 'index_launch' ORDER BY id`,
        );
    return { logs, launch, slice, point, launches };
}

test('slices that are sent on from node to node keep their launch', () => {
    const { launch, slice, point, launches } = slicedRun(3);
    launch(2, 100, 90, 1);
    slice(2, 101, 100);
    slice(0, 102, 101);
    slice(1, 103, 102);
    point(0, 102);
    point(1, 103);
    point(2, 101);
    assert.deepEqual(launches(), ['100', '100', '100']);
});

test('launches are joined only among shards that made the same ones', () => {
    const { logs, launch, point, launches } = slicedRun(4);
    // Nodes 0 and 1 have sibling shards, 2 has a shard of another task, and 3 has a plain task.
    logs[3].add('OperationInstance', { op_id: 93, parent_id: -1 });
    for (const node of [0, 1, 2, 3]) {
        launch(node, 100 + node, 90 + node, 1);
        launch(node, 200 + node, 90 + node, node === 2 ? 2 : 1);
        point(node, 100 + node);
        point(node, 200 + node);
    }
    assert.deepEqual(launches(), ['100', '200', '100', '200', '102', '202', '103', '203']);
});

test('slices that form a cycle do not hang the import', () => {
    const { slice, point, launches } = slicedRun(2);
    slice(0, 100, 101);
    slice(1, 101, 100);
    point(0, 100);
    point(1, 101);
    assert.equal(launches().length, 2);
});
