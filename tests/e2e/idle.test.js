// `critline idle`: each planted cause of idle time is found, at its length.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { writeLaunchLoop } from '../support/launch-loop.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, shared, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const span = (start, stop) => ({ start: start * MS, stop: stop * MS });
const records = {
    MapperCallDesc: 'kind:u32 name:text',
    MapperCallInfo: `mapper:u32 mapper_proc:proc kind:u32 op_id:op start:time stop:time
        proc_id:proc fevent:u64`,
};
const inMs = ({ causes }) => Object.fromEntries(causes.map(({ cause, ns }) => [cause, ns / MS]));

/** One CPU is idle from 20 to 60 ms. `plant` returns the causes of the task that ends that. */
function causesOf(plant) {
    const log = new LegionLog({ records });
    const cpu = log.processor();
    const first = log.task('first', cpu, span(10, 20));
    log.join('EventMergerInfo', first, 15 * MS, [first.fevent]); // so that it has event records
    const after = { create: 15 * MS, creator: first.fevent, critical: first.fevent };
    log.task('second', cpu, { ...after, ...span(60, 70), ...plant(log, after) });
    const folder = tempFolder();
    log.write(folder);
    return inMs(answer('idle', folder).idle.find(({ name }) => name === 'CPU'));
}

test('idle time is split among the copy, the runtime and the mapper call before a task', () => {
    const found = causesOf((log, after) => {
        const entry = { src: log.memory(), dst: log.memory() };
        const critical = log.copy([entry], { ...after, size: 64, ...span(20, 35) }).fevent;
        const fields = { ...after, critical, ...span(35, 60) };
        const { proc_id, fevent } = log.metaTask('Mapping', log.processor('Utility'), fields);
        log.add('MapperCallDesc', { kind: 1, name: 'map_task' });
        log.add('MapperCallInfo', { kind: 1, proc_id, fevent, ...span(40, 60) });
        return { critical: fevent };
    });
    assert.deepEqual(found, { mapper: 20, copy: 15, runtime: 5 });
});

test('a late launch is charged to the launching task, as it waited or ran', () => {
    const found = causesOf((log) => {
        const waits = [{ wait_start: 12 * MS, wait_ready: 50 * MS, wait_end: 50 * MS }];
        const main = log.task('main', log.processor('IO'), { ...span(10, 65), waits });
        return { create: 60 * MS, creator: main.fevent, critical: 0 };
    });
    assert.deepEqual(found, { launcher_blocked: 30, launcher_busy: 10 });
});

test('what the log does not explain is unknown', () => {
    assert.deepEqual(
        causesOf((log) => ({ critical: log.event() })),
        { unknown: 40 },
    );
});

test("a GPU waits for its launching thread between that one's operators too", needsShared, () => {
    const [gpus] = answer('idle', path.join(shared, 'traces/chrome/kineto-nccl-2rank')).idle;
    const { launcher_busy, runtime } = inMs(gpus);
    assert.equal(gpus.count, 2);
    assert.ok(launcher_busy > 2 * runtime, `${launcher_busy} against ${runtime}`);
});

const piled = () => [0, 1, 2, 3].map(() => [2, 5]);

test("the report gives each iteration's idle time, by the line that was waited for", () => {
    const run = writeLaunchLoop(piled);
    const [kind] = answer('report', run).steady.idle;
    assert.deepEqual(
        [kind.name, kind.count, kind.share, inMs(kind)],
        ['CPU', 4, 0.6, { work: 15 }],
    );
    const [{ name, source }] = kind.causes[0].subjects;
    assert.deepEqual([name, source], ['flux', 'solver.py:41']);
    assert.match(report(['report', run]).stdout, /idle for 15.0 ms \(60%\) of each iteration/);
});

test('a sample of very many stretches keeps the total, and finds the cause', () => {
    const [kind] = answer('idle', writeLaunchLoop(piled, { iterations: 1000 })).idle;
    assert.ok(kind.sampled);
    assert.equal(kind.ns, 15_000.75 * MS);
    assert.ok(Math.abs(inMs(kind).work - 15_000) < 1);
});
