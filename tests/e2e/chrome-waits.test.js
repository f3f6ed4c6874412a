// Spans of a Chrome trace that are not work: tools' bookkeeping, and waits for a flow.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { operator, saveTrace } from '../support/kineto.js';
import { needsShared, shared } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const span = (name, ts, dur, tid, more) => ({ ph: 'X', name, ts, dur, pid: 1, tid, ...more });

function pathOf(file) {
    const profile = importRun(file);
    assertSound(profile);
    return JSON.parse(run(['path', profile, '--json']).stdout);
}

const real = (name) => pathOf(path.join(shared, `traces/chrome/${name}.json.gz`));
const blindBeside = (other) => pathOf(saveTrace([span('main', 0, 1000, 1), other])).blind_ns;

test("clang's sums and Bazel's own critical path are no threads at work", () => {
    const component = { cat: 'critical path component' };
    assert.equal(blindBeside(span('Total Frontend', 0, 600, 2, { args: { 'avg ms': 0 } })), 0);
    assert.equal(blindBeside(span("action 'Linking a'", 0, 600, 2, component)), 0);
    assert.equal(blindBeside(span('runfiles for //a', 0, 600, 2, component)), 0);
    assert.equal(blindBeside(span('Total up the bill', 0, 600, 2)), 600_000);
    const sum = span('Total Frontend', 0, 10, 2, { args: { 'avg ms': 0 } });
    assert.equal(pathOf(saveTrace([sum, span('Add Total Energy', 0, 900, 1)])).path_ns, 900_000);
});

test('only the steps of autograd make a thread the backward pass', () => {
    const shareBeside = (name) =>
        pathOf(saveTrace([operator('step', 0, 1000), operator(name, 10, 980, 2)])).explained_share;
    assert.equal(shareBeside('ReluBackward1'), 1);
    assert.ok(shareBeside('loadBackwardCompatShard') < 0.1);
});

test("Ray's idle workers are not at work, and its waits are not explained", () => {
    assert.equal(blindBeside(span('worker_idle', 0, 600, 2, { cat: 'worker_idle' })), 0);
    const found = pathOf(
        saveTrace([span('task', 0, 1000, 1), span('ray.get', 100, 600, 1, { cat: 'ray.get' })]),
    );
    assert.equal(found.explained_ns, 400_000);
    const idle = span('worker_idle', 0, 1000, 1, { cat: 'worker_idle' });
    assert.equal(pathOf(saveTrace([idle, span('import', 200, 50, 1)])).explained_ns, 50_000);
});

test("TensorFlow's kernels follow their operations, and its summaries are left aside", () => {
    const process = (pid, name) => ({ ph: 'M', name: 'process_name', pid, args: { name } });
    const node = { cat: 'Op', args: { name: 'layer/MatMul', op: 'MatMul' } };
    const found = pathOf(
        saveTrace([
            process(1, '/job:localhost/replica:0/task:0/gpu:0 Compute'),
            process(2, '/gpu:0/stream:all Compute'),
            process(3, '/gpu:0/stream:12 Compute'),
            span('MatMul', 0, 490, 0, node),
            span('MatMul', 490, 100, 0, { ...node, pid: 2 }),
            span('MatMul', 490, 100, 0, { ...node, pid: 3 }),
        ]),
    );
    assert.deepEqual([found.path_ns, found.explained_share], [590_000, 1]);
});

test('the paths of clang19 and tensorflow1-gpu are explained', needsShared, () => {
    assert.ok(real('clang19').explained_share > 0.99);
    assert.ok(real('tensorflow1-gpu').explained_share > 0.95);
});

const flow = (id, [from, left], [to, arrived], bp) => [
    { ph: 's', name: 'f', id, pid: 1, tid: from, ts: left },
    { ph: 'f', name: 'f', id, pid: 1, tid: to, ts: arrived, bp },
];

/** `main` starts `work` on thread 2, and is in `join` until that is done at 90 ms. */
const joining = [
    span('main', 0, 100_000, 1),
    span('join', 300, 89_800, 1),
    span('use', 90_200, 9000, 1),
    span('work', 250, 89_800, 2),
    ...flow(1, [1, 150], [2, 250], 'e'),
];
const timeIn = (found, name) =>
    found.steps
        .filter((step) => step.name === name && step.kind === 'range')
        .reduce((sum, step) => sum + (step.stop_ns - step.start_ns) / 1000, 0);

test('a flow that arrives in a span ends a wait there', () => {
    const found = pathOf(saveTrace([...joining, ...flow(2, [2, 90_000], [1, 90_050], 'e')]));
    assert.deepEqual([timeIn(found, 'work'), found.inferred_ns], [89_750, 0]);
    assert.ok(found.explained_share > 0.99);
    const slow = pathOf(saveTrace([...joining, ...flow(2, [2, 60_000], [1, 90_050], 'e')]));
    assert.deepEqual([timeIn(slow, 'work'), slow.inferred_ns], [59_750, 59_700_000]);
});

test('a span that joins several threads waits for the last', () => {
    const early = [span('early', 250, 40_000, 3), ...flow(3, [1, 160], [3, 250], 'e')];
    for (const arrival of [90_040, 90_060]) {
        const flows = [
            ...flow(2, [2, 90_000], [1, 90_050], 'e'),
            ...flow(4, [3, 40_000], [1, arrival], 'e'),
        ];
        const file = saveTrace([...joining, ...early, ...flows]);
        assert.equal(timeIn(pathOf(file), 'work'), 89_750);
        const args = ['what-if', importRun(file), '--scale', 'work=0', '--json'];
        assert.equal(JSON.parse(run(args).stdout).predicted_ns, 50_000_000);
    }
});

test('a flow that starts a nested span shows a wait only if it does so promptly', () => {
    const found = pathOf(saveTrace([...joining, ...flow(2, [2, 90_000], [1, 90_150])]));
    assert.deepEqual([timeIn(found, 'work'), found.inferred_ns], [89_750, 89_700_000]);
    const queued = pathOf(saveTrace([...joining, ...flow(2, [2, 60_000], [1, 90_150])]));
    assert.equal(timeIn(queued, 'work'), 0);
    const bare = joining.filter(({ name }) => name !== 'join');
    const idle = pathOf(saveTrace([...bare, ...flow(2, [2, 90_000], [1, 90_150])]));
    assert.deepEqual([timeIn(idle, 'work'), idle.inferred_ns], [89_750, 0]);
});

test('a flow into a span that just goes on is only a guess at a wait', () => {
    const spans = [span('compute', 0, 100_000, 1), span('log', 0, 50_000, 2)];
    const found = pathOf(saveTrace([...spans, ...flow(1, [2, 49_990], [1, 50_000], 'e')]));
    assert.equal(found.inferred_ns, 49_990_000);
});

test('a flow that finds its thread busy leaves the path blind', () => {
    const spans = [span('wait for pool', 0, 90_000, 1), span('job', 0, 80_000, 2)];
    for (const arrival of [90_000, 95_000]) {
        const arriving = [
            span('use', 90_000, 10_000, 1),
            ...flow(1, [2, 79_000], [1, arrival], 'e'),
        ];
        assert.equal(pathOf(saveTrace([...spans, ...arriving])).blind_ns, 80_000_000);
    }
    const nested = [span('main', 0, 100_000, 1), ...flow(1, [2, 79_000], [1, 95_000], 'e')];
    assert.equal(pathOf(saveTrace([...spans, ...nested])).blind_ns, 80_000_000);
});
