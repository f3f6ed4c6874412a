// Old profiles: their launches, and the events that Legion Spy logs add to them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, query, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, sharedRun, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const TASK = 'op_id:op task_id:task variant_id:variant';
const TIMES = 'create:time ready:time start:time stop:time';
const records = {
    TaskInfo: `${TASK} proc_id:proc ${TIMES}`,
    TaskWaitInfo: `${TASK} wait_start:time wait_ready:time wait_end:time`,
    MetaInfo: `op_id:op lg_id:u32 proc_id:proc ${TIMES}`,
    CopyInfo: `op_id:op size:u64 ${TIMES} fevent:u64`,
    FillInfo: `op_id:op dst:mem ${TIMES}`,
};
const MS = 1_000_000;
const WORK = new Set(['task', 'copy', 'fill', 'partition']);

function ask(command, ...args) {
    const { status, stdout, stderr } = run([command, ...args, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

/** A step that is split only where it becomes blind or unsure counts as one. */
const stepsTo = (input, end) =>
    ask('path', input, '--end', end, '--scope', 'full').steps.filter((step, i, steps) => {
        const before = steps[i - 1];
        const isSame = step.interval_id && step.interval_id === before?.interval_id;
        return !isSame || step.inferred !== before.inferred;
    });
const workTo = (input, end) =>
    stepsTo(input, end)
        .filter(({ kind, name }) => WORK.has(kind) && name !== 'main')
        .map(({ name }) => name);
const codes = (profile) =>
    query(profile, 'SELECT code FROM warnings ORDER BY code').map(({ code }) => code);
const span = (start, stop) => ({ create: MS, start: start * MS, stop: stop * MS });

function spyLine(node, ...words) {
    const fields = words.map((word) => (typeof word === 'bigint' ? word.toString(16) : word));
    return `[${node} - 7f00]    0.000100 {3}{legion_spy}: ${fields.join(' ')}\n`;
}

/** Node 0 fills, produces and copies; through a barrier and a merge, node 1 then consumes. */
function twoNodes({ copyEvent, taskId = 1 } = {}) {
    const logs = [0, 1].map((node) => new LegionLog({ node, nodes: 2, records }));
    const [near, far] = logs;
    const memory = near.memory();
    const names = ['produce', 'decoy', 'consume'];
    const [produce] = names.map((name, i) =>
        near.task(name, near.processor(), i ? span(1, 2) : span(11, 20)),
    );
    const [, decoy, consume] = [span(1, 2), span(2, 25), span(31, 40)].map((times, i) =>
        far.task(names[i], far.processor(), times),
    );
    near.add('FillInfo', { op_id: produce.op_id, dst: memory, ...span(2, 10), ready: 2 * MS });
    const copy = near.copy([{ src: memory, dst: memory }], span(21, 30));
    const [filled, produced, decoyed, merged] = Array.from({ length: 4 }, () => near.event());
    const copied = copyEvent ?? copy.fevent;
    const barrier = (2n << 60n) | 1n;
    const twin = 77;
    const lines = [
        [
            spyLine(0, 'Legion Spy Detailed Logging'),
            spyLine(0, 'Individual Task', 0, taskId, produce.op_id, 'produce'),
            spyLine(0, 'Fill Events', produce.op_id, 1, 1, 1, 0, filled, 4),
            spyLine(0, 'Operation Events', produce.op_id, filled, produced),
            spyLine(0, 'Operation Events', produce.op_id, 0, 0),
            spyLine(0, 'Copy Events', copy.op_id, 1, 1, 2, produced, copied),
            spyLine(0, 'Event Event', copied, barrier),
        ],
        [
            spyLine(1, 'Operation Events', decoy.op_id, 0, decoyed),
            spyLine(1, 'Event Event', decoyed, barrier),
            spyLine(1, 'Event Event', decoyed, merged),
            spyLine(1, 'Event Event', barrier, merged),
            spyLine(1, 'Point Point', twin, consume.op_id),
            spyLine(1, 'Operation Events', twin, merged, far.event()),
        ],
    ];
    return { logs, texts: lines.map((each) => each.join('')) };
}

function write(logs, files) {
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    for (const [name, bytes] of Object.entries(files))
        fs.writeFileSync(path.join(folder, name), bytes);
    return folder;
}

const CHAIN = ['fill', 'produce', 'copy', 'consume'];
const NOISE = '[0 - 7f00]    0.000071 {4}{threads}: Event Event 1 2\n'.repeat(2000);
const mixed = (texts) => texts.join('');
const FORMS = {
    'a file for each node': ([a, b]) => ({ 'spy_0.log': a, 'spy_1.log': b }),
    'one gzipped file, after other lines': (texts) => ({
        output: zlib.gzipSync(NOISE + mixed(texts)),
    }),
    'lines in reverse, with no seconds': (texts) => ({
        out: mixed(texts).replaceAll('    0.000100', '').split('\n').reverse().join('\n'),
    }),
    'bare returns': (texts) => ({ out: mixed(texts).replaceAll('\n', '\r') }),
    'a byte order mark, labels and CRLF': (texts) => ({
        out: `\ufeff${mixed(texts).replace(/^\[/gm, '[1,7]<stderr>:[').replaceAll('\n', ' \r\n')}`,
    }),
};

for (const [form, files] of Object.entries(FORMS)) {
    test(`Spy's events lead the path across nodes: ${form}`, () => {
        const { logs, texts } = twoNodes();
        const profile = importRun(write(logs, files(texts)));
        assertSound(profile);
        assert.deepEqual(workTo(profile, 'consume'), CHAIN);
        assert.deepEqual(codes(profile), ['spy_no_waits', 'spy_unmatched', 'spy_unmatched']);
        const gaps = stepsTo(profile, 'consume').filter(({ kind }) => kind === 'gap');
        assert.deepEqual(
            gaps.slice(-3).map(({ name }) => name),
            ['trigger', 'trigger', 'network'],
        );
    });
}

test('a damaged line costs only itself, and a cycle nothing', () => {
    const { logs, texts } = twoNodes();
    const bad = ['Event Event 12 zz', 'Copy Events 1 1', `Event Event ${'f'.repeat(17)} 1`];
    const odd = ['Event Event a1 a2', 'Event Event a2 a1', 'Event Event Of The Future 1'];
    const text = [...bad, ...odd].map((line) => spyLine(0, line)).join('');
    const long = `${'x'.repeat(5 << 20)}\n`;
    const profile = importRun(write(logs, { out: text + long + mixed(texts) }));
    assert.deepEqual(workTo(profile, 'consume'), CHAIN);
    const found = query(profile, `SELECT * FROM warnings WHERE code = 'spy_damaged_line'`);
    assert.equal(found[0].count, bad.length);
    assert.match(found[0].message, /out: line 1: /);
});

test('a Spy log of another run is named, and the right one beside it is used', () => {
    const { logs, texts } = twoNodes();
    for (const change of [{ copyEvent: 0xabcn }, { taskId: 9 }]) {
        const other = twoNodes(change).texts[0];
        const profile = importRun(write(logs, { 'a.log': other, 'b.log': mixed(texts) }));
        const found = query(profile, `SELECT message FROM warnings WHERE code = 'spy_other_run'`);
        assert.match(found[0].message, /a\.log: .* another run/);
        assert.deepEqual(workTo(profile, 'consume'), CHAIN);
    }
});

test('Spy logs that are light, cut, missing, needless or alone are named as such', () => {
    const { logs, texts } = twoNodes();
    const codesWith = (out) => codes(importRun(write(logs, { out })));
    const light = spyLine(0, 'Legion Spy Logging') + spyLine(0, 'Operation Index 2 0 3');
    assert.deepEqual(codesWith(light), ['no_events', 'spy_without_events']);
    assert.ok(codesWith(texts[0]).includes('spy_missing_node'));
    assert.ok(codesWith(zlib.gzipSync(mixed(texts)).subarray(0, -12)).includes('spy_cut'));
    const alone = write([], { 'spy_0.log': texts[0] });
    assert.deepEqual(codes(importRun([sample('ranges'), alone])), ['spy_not_needed']);
    const { status, stderr } = run(['path', path.join(alone, 'spy_0.log')]);
    assert.equal(status, 1);
    assert.match(stderr, /spy_0\.log: a Legion Spy log has no timings/);
});

test('adding a Spy log to a folder that is in the cache changes the answer', () => {
    const { logs, texts } = twoNodes();
    const folder = write(logs, {});
    assert.deepEqual(workTo(folder, 'consume'), ['consume']);
    fs.writeFileSync(path.join(folder, 'spy.log'), mixed(texts));
    assert.deepEqual(workTo(folder, 'consume'), CHAIN);
});

test('launches are deduced from operations, and what they leave open is unknown', () => {
    const log = new LegionLog({ records });
    const waits = [{ wait_start: 10 * MS, wait_ready: 90 * MS, wait_end: 90 * MS }];
    const main = log.task('main', log.processor(), { ...span(1, 100), waits });
    const child = (name, create, start = create) => {
        const task = log.task(name, log.processor(), { ...span(start, 80), create: create * MS });
        log.add('OperationInstance', { op_id: task.op_id, parent_id: main.op_id });
        return task;
    };
    const { op_id } = child('mapped', 8);
    log.metaTask('map', log.processor('Utility'), { ...span(5, 9), create: 5 * MS, op_id });
    child('deferred', 30);
    child('waiting', 6, 50);
    const profile = importRun(write([log], {}));
    const tail = (end) => stepsTo(profile, end).map(({ name, start_ns }) => [name, start_ns]);
    assert.deepEqual(tail('mapped'), [
        ['main', MS],
        ['map', 5 * MS],
        ['mapped', 8 * MS],
    ]);
    assert.deepEqual(tail('deferred').slice(1), [
        ['unknown', 10 * MS - 1],
        ['deferred', 30 * MS],
    ]);
    assert.deepEqual(tail('waiting').slice(1), [
        ['unknown', 6 * MS],
        ['waiting', 50 * MS],
    ]);
    const children = stepsTo(profile, 'main').filter(({ name }) => name === 'mapped');
    assert.deepEqual(
        children.map(({ start_ns, inferred }) => [start_ns, inferred]),
        [
            [8 * MS, undefined],
            [10 * MS, true],
        ],
    );
});

test('an old path goes from a wrap-up into its task, even by a kernel that starts early', () => {
    const GPUTaskInfo = `${records.TaskInfo} gpu_start:time gpu_stop:time`;
    const log = new LegionLog({ records: { ...records, GPUTaskInfo } });
    const { op_id } = log.task('long', log.processor('GPU'), {
        ...span(10, 50),
        create: 2 * MS,
        gpu_start: 9 * MS,
        gpu_stop: 51 * MS,
    });
    const utility = log.processor('Utility');
    log.metaTask('map', utility, { ...span(1, 3), op_id });
    log.metaTask('wrap up', utility, { ...span(52, 53), create: 11 * MS, op_id });
    const steps = stepsTo(importRun(write([log], {})), 'wrap up');
    assert.equal(steps[0].name, 'map');
    assert.deepEqual(
        steps.slice(-3).map(({ kind, name }) => `${kind} ${name}`),
        ['kernel long', 'gap unknown', 'meta_task wrap up'],
    );
});

test('the real Spy run has the chain, and its consumer was launched late', needsShared, () => {
    const profile = importRun(sharedRun('chain-22.12-spy'));
    assertSound(profile);
    assert.deepEqual(codes(profile), ['spy_no_waits']);
    const partition = 'Partition by Field';
    assert.deepEqual(workTo(profile, partition), ['fill', 'produce', 'copy', 'color', partition]);
    const why = ask('why', profile, 'consume');
    assert.equal(why.decided_by, 'launched_by');
    assert.equal(why.launched_by.name, 'Deferred Task Launch');
    assert.equal(why.waited_for.name, 'copy');
    const last = stepsTo(profile, 'consume').slice(-4);
    assert.deepEqual(
        last.map(({ name }) => name),
        ['Deferred Task Launch', 'launch', 'dispatch', 'consume'],
    );
});

test("an old task's wait leads to its child, as inferred and not as explained", needsShared, () => {
    const profile = importRun(sharedRun('ranges-24.06'));
    const answer = ask('path', profile, '--scope', 'full');
    const length = (steps) => steps.reduce((sum, step) => sum + step.stop_ns - step.start_ns, 0);
    const inferred = answer.steps.filter((step) => step.inferred);
    const children = answer.steps.filter(({ kind, name }) => kind === 'task' && name === 'child');
    assert.ok(children.length && children.every((step) => step.inferred));
    assert.equal(answer.inferred_ns, length(inferred));
    const sure = answer.steps.filter((step) => !step.inferred && step.reason !== 'unknown');
    assert.equal(answer.explained_ns, length(sure));
    assert.ok(answer.warnings.some(({ code }) => code === 'inferred_cause'));

    const [{ start_ns, stop_ns }] = children;
    const part = ask('path', profile, '--start', `${start_ns}ns`, '--stop', `${stop_ns}ns`);
    assert.deepEqual([part.inferred_ns, part.explained_ns], [stop_ns - start_ns, 0]);
});
