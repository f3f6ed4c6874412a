// The critical path of PyTorch traces: a real one, and made-up ones with one cause each.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { importRun, queryValue, run } from '../support/critline.js';
import { call, operator, saveTrace, sync, work } from '../support/kineto.js';
import { needsShared, shared } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const real = (name) => path.join(shared, `traces/chrome/kineto-${name}.json.gz`);
const ask = (command, profile) => JSON.parse(run([command, profile, '--json']).stdout);
const microseconds = ({ by_activity }) =>
    Object.fromEntries(by_activity.map(({ activity, ns }) => [activity, ns / 1000]));
const onDevice = ({ steps }) =>
    steps.filter(({ kind }) => ['kernel', 'copy', 'fill'].includes(kind)).map(({ name }) => name);

function pathOf(events) {
    const profile = importRun(saveTrace(events));
    assertSound(profile);
    return ask('path', profile);
}

test('the path of kineto-a100-event-sync is what the file says', needsShared, () => {
    const file = real('a100-event-sync');
    const { traceEvents } = JSON.parse(gunzipSync(fs.readFileSync(file)));
    const spans = traceEvents.filter(({ ph }) => ph === 'X').sort((a, b) => a.ts - b.ts);
    const end = ({ ts, dur }) => ts + dur;
    const wait = spans.find(({ name }) => name === 'cudaDeviceSynchronize');
    const kernel = spans.findLast(({ cat }) => cat === 'kernel');
    const launch = spans.find(
        ({ cat, args }) => cat === 'cuda_runtime' && args.correlation === kernel.args.correlation,
    );
    const first = spans.find(({ cat }) => cat === 'cpu_op');
    const operators = spans.filter(({ pid, tid }) => pid === first.pid && tid === first.tid);
    const busyUntil = (count) => Math.max(...operators.slice(0, count).map(end));
    const stall = Math.max(...operators.slice(1).map(({ ts }, i) => ts - busyUntil(i + 1)));
    assert.ok(stall > 18_000);
    assert.ok(wait.ts < end(kernel) && end(kernel) < end(wait));

    const profile = importRun(file);
    const found = ask('path', profile);
    assert.deepEqual(microseconds(found), {
        Unexplained: first.ts - spans[0].ts + stall,
        CPU: end(launch) - first.ts + (end(wait) - end(kernel)) - stall,
        'Launch delay': kernel.ts - end(launch),
        'GPU compute': kernel.dur,
    });
    const last = found.steps
        .slice(-4)
        .map((step) => [
            step.kind === 'gap' ? 'gap' : step.name,
            (step.stop_ns - step.start_ns) / 1000,
        ]);
    assert.deepEqual(last, [
        [launch.name, launch.dur],
        ['gap', kernel.ts - end(launch)],
        [kernel.name, kernel.dur],
        ['gap', end(wait) - end(kernel)],
    ]);
    const blocked = `SELECT sum(duration_ns) FROM intervals WHERE kind = 'blocked'`;
    assert.equal(queryValue(profile, blocked), wait.dur * 1000);
});

test(
    "real traces get no advice for Legion, and a watchdog's polls are no path",
    needsShared,
    () => {
        for (const [name, most] of [
            ['a100-alexnet', 'CPU'],
            ['v100-epoch-ns', 'GPU compute'],
        ]) {
            const { findings, by_activity } = ask('report', importRun(real(name)));
            assert.equal(by_activity[0].activity, most);
            assert.equal(
                findings.some(({ code }) => code === 'cpu_bound'),
                most === 'CPU',
            );
            assert.doesNotMatch(
                JSON.stringify(findings),
                /Legion|mapper|-l[lg]:|futures|index launch/,
            );
        }
    },
);

/** `short` ends early on stream 1, and `long` late on stream 2, where an event follows it. */
const twoStreams = [
    call('cudaLaunchKernel', 0, 10, 1),
    work('short', 15, 100, 1, 1),
    call('cudaLaunchKernel', 10, 10, 2),
    work('long', 25, 500, 2, 2),
    call('cudaEventRecord', 20, 5, 3),
];
const recorded = { wait_on_stream: 2, wait_on_cuda_event_record_corr_id: 3 };

test('a call waits for its own stream, its event or the whole device', () => {
    const cases = [
        ['cudaStreamSynchronize', 'Stream Sync', { stream: 1 }, 'short'],
        ['cudaEventSynchronize', 'Event Sync', recorded, 'long'],
        ['cudaDeviceSynchronize', 'Context Sync', {}, 'long'],
    ];
    for (const [name, sort, args, cause] of cases) {
        const found = pathOf([...twoStreams, call(name, 30, 500, 4), sync(sort, 31, 499, 4, args)]);
        assert.deepEqual([onDevice(found), found.explained_share], [[cause], 1], name);
    }
});

test('a wait that the trace does not describe is inferred', () => {
    const found = pathOf([...twoStreams, call('cudaStreamSynchronize', 30, 500, 4)]);
    assert.deepEqual(new Set(onDevice(found)), new Set(['long']));
    assert.ok(found.inferred_ns > 0);
});

test("a stream waits for another's event, and a collective is communication", () => {
    const events = [
        ...twoStreams,
        call('cudaStreamWaitEvent', 25, 5, 4),
        call('cudaLaunchKernel', 30, 10, 5),
        work('ncclDevKernel_AllReduce', 530, 200, 5, 1),
        { ...work('step', 14, 717, 0, 1), cat: 'gpu_user_annotation' },
    ];
    const found = pathOf([
        ...events,
        sync('Stream Wait Event', 26, 1, 4, { stream: 1, ...recorded }),
    ]);
    assert.deepEqual(microseconds(found), {
        CPU: 20,
        'Launch delay': 10,
        'GPU compute': 500,
        Communication: 200,
    });
    assert.deepEqual(microseconds(pathOf(events)), microseconds(found));
    assert.equal(pathOf(events).explained_share, 1);
    const guessed = pathOf(events.filter(({ name }) => name !== 'cudaStreamWaitEvent'));
    assert.deepEqual([...new Set(onDevice(guessed))], ['long', 'ncclDevKernel_AllReduce']);
    assert.equal(guessed.inferred_ns, (525 - 115) * 1000);
});

test("a graph's kernels follow its launch and each other, even where they overlap", () => {
    const found = pathOf([
        call('cudaGraphLaunch', 0, 10, 1),
        work('a', 20, 100, 1, 1),
        work('b', 110, 100, 1, 1),
        work('c', 213, 100, 1, 1),
    ]);
    assert.deepEqual(onDevice(found), ['a', 'b', 'c']);
    assert.deepEqual(microseconds(found), { CPU: 10, 'Launch delay': 13, 'GPU compute': 290 });
});

test('a copy to pageable memory holds up its call', () => {
    const found = pathOf([
        ...twoStreams,
        call('cudaMemcpyAsync', 30, 510, 4),
        { ...work('Memcpy DtoH (Device -> Pageable)', 526, 10, 4, 2), cat: 'gpu_memcpy' },
    ]);
    assert.deepEqual(onDevice(found), ['long', 'Memcpy DtoH (Device -> Pageable)']);
});

test('the path goes through the backward thread, inside a step or between operators', () => {
    const backward = 'autograd::engine::evaluate_function: MmBackward0';
    const events = [
        operator('forward', 0, 100),
        operator(backward, 110, 200, 2),
        operator(backward, 320, 200, 2),
        operator('optimizer', 530, 50),
    ];
    for (const around of [[], [operator('ProfilerStep#1', 0, 590)]]) {
        const found = pathOf([...around, ...events]);
        const names = found.steps.map(({ name }) => name);
        assert.deepEqual(
            names.filter((name) => events.some((event) => event.name === name)),
            events.map(({ name }) => name),
        );
        assert.equal(found.explained_share, 1);
    }
});

test("a copy's size gives its bandwidth only if it is a number", () => {
    const copies = [2500.5, 'large'].map((size, i) => {
        const copy = work(`Memcpy ${i}`, 100 * (i + 1), 10, 4, i + 1);
        return { ...copy, cat: 'gpu_memcpy', args: { ...copy.args, size } };
    });
    const profile = importRun(saveTrace(copies));
    const rates = copies.map(({ name }) => {
        const id = queryValue(profile, `SELECT id FROM named_intervals WHERE name = '${name}'`);
        return JSON.parse(run(['show', profile, String(id), '--json']).stdout).bytes_per_s;
    });
    assert.deepEqual(rates, [250_050_000, null]);
});
