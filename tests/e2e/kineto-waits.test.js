// Calls that wait for the GPU without being syncs, and threads that wait for the backward pass.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { call, operator, saveTrace, work } from '../support/kineto.js';
import { needsShared, shared } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const US = 1000;
const real = (name) => importRun(path.join(shared, `traces/chrome/kineto-${name}.json.gz`));
const ask = (...args) => JSON.parse(run([...args, '--json']).stdout);
const predict = (profile, scale) => ask('what-if', profile, '--scale', scale).predicted_ns;

function madeUp(events) {
    const profile = importRun(saveTrace(events));
    assertSound(profile);
    return profile;
}

/** For each call that waits, its name and the microseconds that it waits in all. */
const waiting = (profile) =>
    Object.fromEntries(
        query(
            profile,
            `SELECT p.name, sum(w.stop_ns - w.start_ns) / 1000 AS us FROM named_intervals w
             JOIN named_intervals p ON p.id = w.parent_id WHERE w.kind = 'blocked' GROUP BY 1`,
        ).map(({ name, us }) => [name, us]),
    );

/** Launches of 5 µs, of kernels of 100 µs, into a queue that holds `room` of them. */
function launchAll(count, room, timeOf = () => 5) {
    const events = [];
    const ends = [];
    for (let i = 0, now = 0; i < count; i++) {
        const returned = Math.max(now + timeOf(i), i < room ? 0 : ends[i - room] + 2);
        const start = Math.max(returned, ends[i - 1] ?? 0);
        events.push(call('cudaLaunchKernel', now, returned - now, i + 1));
        events.push(work('step', start, 100, i + 1, 7));
        ends.push(start + 100);
        now = returned;
    }
    return events;
}

test('with free kernels, a run that filled its queue takes what its launches do', () => {
    const profile = madeUp(launchAll(2000, 1000));
    const predicted = predict(profile, 'kind:kernel=0');
    assert.ok(Math.abs(predicted - 2000 * 5 * US) < 50 * US, `${predicted}`);
    assert.equal(ask('path', profile).explained_share, 1);
});

test('a launch that is slow though its queue has room is no wait', () => {
    for (const slow of [0, 100, 1050]) {
        const events = launchAll(1051, Infinity, (i) => (i === slow ? 3000 : 5));
        assert.deepEqual(waiting(madeUp(events)), {}, `launch ${slow}`);
    }
});

const busy = [call('cudaLaunchKernel', 0, 10, 1), work('long', 15, 1000, 1, 7)];

test('a free waits until the device is done, but not if it is idle or stays busy', () => {
    assert.deepEqual(waiting(madeUp([...busy, call('cudaFree', 20, 1200, 2)])), { cudaFree: 995 });
    assert.deepEqual(waiting(madeUp([...busy, call('cudaFree', 1100, 900, 2)])), {});
    const more = [call('cudaLaunchKernel', 10, 5, 2), work('next', 1016, 1000, 2, 7)];
    assert.deepEqual(waiting(madeUp([...busy, ...more, call('cudaFree', 20, 1200, 3)])), {});
});

test('a copy from pageable memory waits for its turn, and may end after its call', () => {
    const copy = {
        ...work('Memcpy HtoD (Pageable -> Device)', 1020, 500, 2, 7),
        cat: 'gpu_memcpy',
    };
    const profile = madeUp([...busy, call('cudaMemcpyAsync', 20, 1400, 2), copy]);
    assert.deepEqual(waiting(profile), { cudaMemcpyAsync: 995 });
    assert.equal(predict(profile, 'long=0.1'), 620 * US);
});

test('a wait for the only busy stream is no guess', () => {
    const found = ask('path', madeUp([...busy, call('cudaStreamSynchronize', 20, 1000, 2)]));
    assert.deepEqual([found.explained_share, found.inferred_ns], [1, 0]);
});

test("work that starts as another stream's kernel ends is put down to that, as a guess", () => {
    for (const start of [1018, 990]) {
        const late = [call('cudaLaunchKernel', 10, 10, 2), work('late', start, 200, 2, 8)];
        const found = ask('path', madeUp([...busy, ...late]));
        assert.ok(found.steps.some(({ name }) => name === 'long'));
        assert.ok(found.inferred_ns > 900 * US, `${start}: ${found.inferred_ns}`);
    }
});

test("the backward thread is known by old names, among hooks' operators and marks", () => {
    const mark = { ph: 'i', s: 't', name: '[memory]', ts: 215, pid: 100, tid: 2 };
    const step = (at) => [
        operator('load', at, 100),
        operator('ReluBackward1', at + 110, 100, 2),
        operator('aten::select', at + 220, 10, 2),
        operator('aten::item', at + 240, 10, 2),
        operator('optimizer', at + 260, 30),
    ];
    const found = ask('path', madeUp([...step(0), mark, ...step(300)]));
    assert.equal(found.by_name.find(({ name }) => name === 'load').ns, 200 * US);
    assert.equal(found.explained_share, 1);
});

test('all of the DataLoader is on the path of kineto-2021-dataloader', needsShared, () => {
    const profile = real('2021-dataloader');
    const found = ask('path', profile);
    const all = `SELECT sum(stop_ns - start_ns) FROM named_intervals WHERE name LIKE '%DataLoader%'`;
    const loading = found.by_range.find(({ name }) => name.includes('DataLoader'));
    assert.equal(loading.total_ns, queryValue(profile, all));
    assert.ok(found.explained_share > 0.99);
    assert.equal(waiting(profile).cudaLaunchKernel, undefined);
});

test("kineto-v100-epoch-ns with free kernels takes its CPU's own time", needsShared, () => {
    // It starts 95 ms late. Its operators then take 394 ms, of which 232 are slow launches.
    const predicted = predict(real('v100-epoch-ns'), 'kind:kernel=0');
    assert.ok(Math.abs(predicted / 1e6 - (95 + 394 - 232)) < 5, `${predicted}`);
});

test('a run that replays graphs is not told to, and its holes are pointed out', () => {
    const graph = (at, correlation) => [
        call('cudaGraphLaunch', at, 400, correlation),
        ...[0, 1, 2, 3].map((i) => work('node', at + 410 + 300 * i, 10, correlation, 7)),
        call('cudaStreamSynchronize', at + 400, 925, correlation + 1),
    ];
    const report = ask('report', madeUp([...graph(0, 1), ...graph(1330, 3), ...graph(2660, 5)]));
    assert.deepEqual(
        report.findings.map(({ code, advice }) => [code, /uses graphs already/.test(advice)]),
        [
            ['launch_delay', true],
            ['cpu_bound', true],
        ],
    );
    assert.deepEqual(
        report.import_warnings.map(({ code, count }) => [code, count]),
        [['graph_holes', 9]],
    );
});
