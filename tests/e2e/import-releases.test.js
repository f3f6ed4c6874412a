// Each era's meaning, where no real log shows it; the text form; and releases to come.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, shared, sharedRun, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const TIMES = 'create:time ready:time start:time stop:time';
const TASK = `op_id:op task_id:task variant_id:variant proc_id:proc ${TIMES}`;
const span = (start, stop) => ({ create: start, ready: start, start, stop });

const lines = (profile, sql) => query(profile, sql).map((row) => Object.values(row).join(' '));

/** Imports a folder, and gives the answers that the tests compare. */
function examine(folder) {
    const profile = importRun(folder);
    assertSound(profile);
    return {
        timeline: lines(
            profile,
            `SELECT kind, name, start_ns, stop_ns FROM named_intervals WHERE kind != 'event'
             ORDER BY start_ns, stop_ns DESC`,
        ),
        warnings: lines(
            profile,
            "SELECT code, count FROM warnings WHERE code != 'no_events' ORDER BY 1",
        ),
        links: lines(
            profile,
            `SELECT f.name || ' > ' || t.name FROM dependencies JOIN named_intervals f ON f.id = from_id
             JOIN named_intervals t ON t.id = to_id ORDER BY 1`,
        ),
        metadata: (key) =>
            lines(
                profile,
                `SELECT i.name, value FROM metadata JOIN named_intervals i ON i.id = interval_id
                 WHERE key = '${key}' ORDER BY start_ns`,
            ),
        ask: (sql) => lines(profile, sql),
    };
}

/** `fill` gets a log with these options, a CPU and two memories. */
function importLog(options, fill) {
    const log = new LegionLog(options);
    fill(log, log.processor(), log.memory(), log.memory('Registered'));
    return examine(path.dirname(log.write(tempFolder())));
}

const PARENTS = `SELECT c.name || ' < ' || p.name FROM named_intervals c
    JOIN named_intervals p ON p.id = c.parent_id ORDER BY c.start_ns`;

test('20.03: messages are ranges, transfers name their memories, and instances have no uid', () => {
    const records = {
        MetaInfo: `op_id:op lg_id:u32 proc_id:proc ${TIMES}`,
        MessageDesc: 'kind:u32 name:text',
        MessageInfo: 'kind:u32 start:time stop:time proc_id:proc',
        CopyInfo: `op_id:op src:mem dst:mem size:u64 ${TIMES}`,
        FillInfo: `op_id:op dst:mem ${TIMES}`,
        InstCreateInfo: 'op_id:op inst_id:inst create:time',
        InstUsageInfo: 'op_id:op inst_id:inst mem_id:mem size:u64',
        InstTimelineInfo: 'op_id:op inst_id:inst create:time destroy:time',
    };
    const run = importLog({ records, version: 0 }, (log, proc_id, src, dst) => {
        log.metaTask('handler', proc_id, span(10, 50));
        log.add('MessageDesc', { kind: 3, name: 'Send Task' });
        log.add('MessageInfo', { kind: 3, start: 20, stop: 30, proc_id });
        log.add('CopyInfo', { op_id: 5, src, dst, size: 64, ...span(60, 70) });
        log.add('FillInfo', { op_id: 6, dst, ...span(80, 90) });
        for (const op_id of [1, 2]) {
            const reused = { op_id, inst_id: 7, create: op_id * 100 };
            log.add('InstTimelineInfo', { ...reused, destroy: reused.create + 50 });
            log.add('InstCreateInfo', { ...reused, create: 1 });
            log.add('InstUsageInfo', { ...reused, mem_id: src, size: op_id * 8 });
        }
    });
    assert.deepEqual(run.timeline.slice(2), [
        'copy copy 60 70',
        'fill fill 80 90',
        'instance instance 100 150',
        'instance instance 200 250',
    ]);
    assert.deepEqual(run.ask(PARENTS), ['Send Task < handler']);
    assert.deepEqual(run.metadata('size'), ['copy 64', 'instance 8', 'instance 16']);
    assert.deepEqual(run.metadata('target'), ['copy n0 Registered 2', 'fill n0 Registered 2']);
    assert.deepEqual(run.warnings, []);
});

test("20.12: a copy's entries say whether it reduces", () => {
    const records = {
        CopyInfo: `op_id:op src:mem dst:mem size:u64 ${TIMES} fevent:u64 num_requests:u32`,
        CopyInstInfo: `op_id:op src_inst:inst dst_inst:inst fevent:u64 num_fields:u32
            request_type:u32 num_hops:u32`,
    };
    const run = importLog({ records, version: 0 }, (log, cpu, src, dst) => {
        log.copy([{ request_type: 2, num_hops: 1 }], { src, dst, ...span(10, 20) });
        log.copy([{ request_type: 1, num_hops: 3 }], { src, dst, ...span(30, 40) });
    });
    assert.deepEqual(run.metadata('hops'), ['copy 1', 'copy 3']);
    assert.deepEqual(run.metadata('reduction'), ['copy 1']);
    assert.deepEqual(run.warnings, []);
});

test('a build with LEGION_PROF_PROVENANCE has creators in fields of no type', () => {
    const records = { TaskInfo: `${TASK} provenance:typeless finish_event:typeless` };
    const run = importLog({ records, version: 0 }, (log, cpu) => {
        log.task('parent', cpu, { ...span(10, 50), finish_event: 77 });
        log.task('child', cpu, { create: 20, start: 60, stop: 70, finish_event: 78 });
        const [provenance, finish_event] = [78, 79];
        log.add('TaskInfo', {
            proc_id: cpu,
            ...span(80, 90),
            create: 65,
            provenance,
            finish_event,
        });
    });
    assert.deepEqual(run.links, ['child > task 0']);
});

test('provenance is text from 22.09, has a part for programs after $, and later is JSON', () => {
    const records = { OperationInstance: 'op_id:op parent_id:op kind:u32 provenance:text' };
    const old = importLog({ records, version: 0 }, (log, proc_id) => {
        log.add('OperationInstance', { op_id: 4, provenance: 'a.py:3$line,3' });
        log.add('TaskInfo', { op_id: 4, proc_id, ...span(10, 20) });
    });
    assert.deepEqual(old.metadata('provenance'), ['task 0 a.py:3']);
    const recent = importLog({}, (log, cpu) => {
        log.task('priced', cpu, { ...span(10, 20), provenance: 'costs $3' });
        log.task('listed', cpu, { ...span(30, 40), provenance: '["b.py:4", {"line": 4}]' });
    });
    assert.deepEqual(recent.metadata('provenance'), ['priced costs $3', 'listed b.py:4']);
    assert.deepEqual(recent.metadata('provenance_details'), ['listed {"line":4}']);
});

test('22.12 and 23.03: entries need not follow their copy', () => {
    const run = importLog({ version: 0 }, (log, cpu, src, dst) => {
        const [first, second] = [log.copy([], span(10, 20)), log.copy([], span(30, 40))];
        log.add('CopyInstInfo', { src: dst, dst: src, fevent: second.fevent });
        log.add('CopyInstInfo', { src, dst, fevent: first.fevent });
    });
    assert.deepEqual(run.metadata('target'), ['copy n0 Registered 2', 'copy n0 System 1']);
    assert.deepEqual(run.warnings, []);
});

test("PRealm: no operations, external events, and a spawn whose `create` isn't written", () => {
    for (const type of ['unwritten', 'time']) {
        const records = {
            SpawnInfo: `fevent:u64 spawn:time create:${type}`,
            ExternalEventInfo: 'external:u64 fevent:u64 created:time trigger:time prov:u64',
        };
        const run = importLog({ records }, (log, proc_id) => {
            const [sender, sent, external] = [log.event(), log.event(), log.event()];
            const task = (task_id, name, fevent, fields) => {
                log.add('TaskKind', { task_id, name });
                log.add('TaskInfo', { op_id: fevent, task_id, proc_id, fevent, ...fields });
            };
            log.add('SpawnInfo', { fevent: sent, spawn: 20, create: 10_000 });
            task(4, 'sender', sender, span(10, 30));
            task(5, 'sent', sent, { ...span(60, 70), creator: sender, critical: external });
            log.add('Provenance', { provenance: 3, prov: 'upload' });
            log.add('ExternalEventInfo', {
                external,
                fevent: sender,
                created: 15,
                trigger: 55,
                prov: 3,
            });
        });
        assert.deepEqual(run.timeline, [
            'task sender 10 30',
            'async upload 15 55',
            'task sent 60 70',
        ]);
        assert.deepEqual(run.links, ['sender > sent', 'sender > upload', 'upload > sent']);
        assert.deepEqual(run.ask("SELECT count(*) FROM dependencies WHERE kind = 'message'"), [
            '1',
        ]);
        assert.deepEqual(run.warnings, []);
    }
});

test('2026: a two-line header, privileges, and waits for metadata', () => {
    const records = {
        MachineDesc: 'node_id:u32 num_nodes:u32 hostname:text host_id:u64 process_id:u32',
        MakeValidInfo: 'result:u64 fevent:u64 space:u64 created:time triggered:time',
        PhysicalInstanceSpaces: 'inst_uid:u64 union_space:u64 piece_space:u64',
        PhysicalInstanceUsage: `inst_uid:u64 fevent:u64 op_id:op start:time stop:time
            index_expr:u64 field:u32 index:i32 mode:u32 redop:unwritten`,
    };
    const run = importLog({ records, header: '1011\nlegion-26.06.0' }, (log, cpu) => {
        const [critical, inst_uid] = [log.event(), 9];
        const { op_id } = log.task('user', cpu, { create: 10, ...span(50, 60), critical });
        log.add('MakeValidInfo', { result: critical, created: 5, triggered: 45 });
        log.add('PhysicalInstanceUsage', { inst_uid, op_id, index: 0, mode: 4 });
        log.addBytes(Buffer.from([1, 0, 0, 0, 0, 0, 0, 0]));
        log.add('PhysicalInstanceUsage', { inst_uid, op_id, index: -1, mode: 1 });
        log.add('PhysicalInstanceSpaces', { inst_uid });
    });
    const uses = JSON.parse(run.metadata('instances')[0].replace('user ', ''));
    const seen = uses.map(({ requirement, privilege }) => `${requirement} ${privilege}`);
    assert.deepEqual(seen, ['0 reduce', 'undefined read']);
    assert.deepEqual(run.links, ['Make Index Space Valid > user']);
    assert.deepEqual(run.warnings, []);
});

test('unknown records and fields are counted, and kept with their intervals', () => {
    const records = {
        TaskInfo: `${TASK} queue:text creator:u64 critical:u64 fevent:u64`,
        TaskWaitInfo: `op_id:op task_id:task variant_id:variant wait_start:time wait_ready:time
            wait_end:time wait_event:u64 spins:u32`,
        EnergyInfo: 'name:text fevent:u64 size:u64',
        WeatherDesc: 'node_id:u32 degrees:u32',
    };
    const run = importLog({ records }, (log, cpu) => {
        const fevent = log.event();
        const waits = [{ wait_start: 20, wait_ready: 30, wait_end: 30, spins: 12 }];
        log.add('EnergyInfo', { name: 'socket', fevent, size: 42 });
        log.add('WeatherDesc', { node_id: 5, degrees: 21 });
        log.task('first', cpu, { ...span(10, 50), fevent, queue: 'fast', waits });
        log.task('second', cpu, { ...span(60, 70), queue: 'slow' });
        log.add('EnergyInfo', { name: 'again', fevent, size: 43 });
    });
    assert.deepEqual(run.metadata('queue'), ['first fast', 'second slow']);
    assert.deepEqual(run.metadata('spins'), ['blocked 12']);
    assert.deepEqual(run.metadata('EnergyInfo.name'), ['first socket']);
    assert.deepEqual(run.metadata('EnergyInfo.size'), ['first 42']);
    assert.deepEqual(run.warnings, ['unknown_field 3', 'unknown_record 3']);
});

test(
    'real GPU runs have their tasks on host tracks and kernels on device tracks',
    needsShared,
    () => {
        const runs = { 'flexflow-v1006-gpu': 1, 'taco-2022-2node-gpu': 8 };
        for (const [name, gpus] of Object.entries(runs)) {
            const used = lines(
                importRun(path.join(shared, 'traces/legion-public', name)),
                `SELECT t.kind AS track, i.kind, count(DISTINCT t.id) FROM intervals i
             JOIN tracks t ON t.id = track_id
             WHERE t.name LIKE 'GPU %' AND i.kind IN ('task', 'kernel') GROUP BY 1, 2`,
            );
            assert.deepEqual(used, [`device kernel ${gpus}`, `processor task ${gpus}`]);
        }
    },
);

const CPU = '1d00000000000001';
const [SYSTEM, PINNED] = ['1e00000000000000', '1e00000000000001'];

function writeText(folder, records, { prefix = '[0 - 7f00]    0.1 {3}', end = '\n' } = {}) {
    const text = records.map((record) => `${prefix}{legion_prof}: ${record}${end}`).join('');
    fs.writeFileSync(path.join(folder, 'run_0.log'), `the program's own output\n${text}`);
    return folder;
}

const MACHINE = [
    `Prof Proc Desc ${CPU} 2`,
    `Prof Mem Desc ${SYSTEM} 2 4096`,
    `Prof Mem Desc ${PINNED} 3 4096`,
    'Prof Task Kind 1 solve step 2 1',
];

test('the real text log has its known totals', needsShared, () => {
    const run = examine(sharedRun('ranges-text-24.06'));
    const totals = run.ask(
        `SELECT kind, count(*), sum(stop_ns - start_ns) FROM intervals
         WHERE kind IN ('task', 'range') GROUP BY 1`,
    );
    assert.deepEqual(totals, ['range 6 334307881', 'task 4 394306035']);
    assert.deepEqual(run.warnings, []);
});

test('an old text log has no seconds, and its markers are ranges', () => {
    const records = [
        ...MACHINE,
        'Prof Operation 2 30',
        `Prof User Info ${CPU} 20 30 inner loop`,
        `Prof Task Info 2 1 1 ${CPU} 5 5 10 50`,
        `Prof Copy Info 3 ${SYSTEM} ${PINNED} 64 60 60 60 70`,
        `Prof Fill Info 4 ${PINNED} 80 80 80 90`,
        `Prof Inst Usage 2 4000000000000001 ${SYSTEM} 128`,
        'Prof Inst Timeline 2 4000000000000001 100 200',
        'Physical Inst Region Desc 2 4000000000000001 7 1 1',
        'Index Space Rect Desc 7 2 0 -1 0 9 8 0',
        'Logical Region Desc 7 1 1 grid',
    ];
    const run = examine(
        writeText(tempFolder(), records, { prefix: '[0 - 7f00] {3}', end: '\r\n' }),
    );
    assert.deepEqual(run.timeline, [
        'task solve step 2 10 50',
        'range inner loop 20 30',
        'copy copy 60 70',
        'fill fill 80 90',
        'instance grid 100 200',
    ]);
    assert.deepEqual(run.ask(PARENTS), ['inner loop < solve step 2']);
    assert.match(run.metadata('regions')[0], /\(0, -1\) to \(9, 8\)/);
    assert.deepEqual(run.warnings, []);
});

test('a recent text log has events, and a bad line costs only itself', () => {
    const folder = writeText(tempFolder(), [
        'Machine Desc 0 1 1008 some host 1 2',
        ...MACHINE,
        `Prof Task Info 2 1 1 ${CPU} 5 5 10 50 0 0 8000000000000001`,
        'Prof Copy Info 3 64 20 60 60 70 0 8000000000000001 8000000000000002 0',
        `Prof Copy Inst Info ${SYSTEM} ${PINNED} 1 1 0 0 8000000000000002 1 0`,
        'Prof Partition Timeline 4 9 30 30 80 90 0 8000000000000002 8000000000000003',
        `Prof Task Info 2 1 1 ${CPU} 5 5 ten 50`,
        'Prof Energy Info 3',
    ]);
    const ending = '[1 - 7f] {3}{legion_prof}: Prof Multi 1 2\n[0 - 7f] {3}{legion_prof}: Prof Mu';
    fs.appendFileSync(path.join(folder, 'run_0.log'), ending);
    const run = examine(folder);
    assert.deepEqual(run.links, ['copy > Partition by Field', 'solve step 2 > copy']);
    const codes = ['damaged_log', 'foreign_line', 'garbled_line', 'unknown_record'];
    assert.deepEqual(
        run.warnings,
        codes.map((code) => `${code} 1`),
    );
});

test("a binary run's markers come from its text output", () => {
    const log = new LegionLog();
    log.task('main', log.processor(), span(10, 50));
    const markers = [`Prof User Info ${CPU} 20 30 inner loop`, `Prof User Info ${CPU} 40`];
    const run = examine(writeText(path.dirname(log.write(tempFolder())), markers));
    assert.deepEqual(run.timeline, ['task main 10 50', 'range inner loop 20 30']);
    assert.deepEqual(run.ask(PARENTS), ['inner loop < main']);
    assert.deepEqual(run.warnings, ['garbled_line 1']);
});
