// Spans that clang, Bazel, TensorFlow and Ray write which are not work.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { saveTrace } from '../support/kineto.js';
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
