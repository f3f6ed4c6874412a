// `critline iterations`, and the scope that iterations give to other questions.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { answer, report } from '../support/answers.js';
import { run } from '../support/critline.js';
import { madeUp } from '../support/otf2.js';
import { needsShared, root, sample, shared, tempFolder } from '../support/paths.js';

const stencil = sample('stencil-2node');
const critline = (...words) => run(words);
const count = (...words) => answer('iterations', ...words).iterations.length;

/** Each span is [name, start, length, thread], in milliseconds. */
function writeTrace(spans) {
    const file = path.join(tempFolder(), 'trace.json');
    const events = spans.map(([name, start, length, tid = 1]) => {
        return { ph: 'X', name, ts: start * 1000, dur: length * 1000, pid: 1, tid };
    });
    fs.writeFileSync(file, JSON.stringify(events));
    return file;
}

const times = (n, make) => Array.from({ length: n }, (_, i) => make(i)).flat();

test('a time step ends with the work that it launched, and the steps tile the time', () => {
    const found = answer('iterations', stencil);
    assert.equal(found.found_by, 'the range "timestep"');
    assert.equal(found.iterations.length, 20);
    assert.ok(found.median_ns > 10e6);
    found.iterations.slice(1).forEach((own, i) => {
        assert.equal(own.start_ns, found.iterations[i].stop_ns);
    });
    const { rows } = answer('query', stencil, 'SELECT count(*) FROM iterations');
    assert.deepEqual(rows, [[20]]);
});

test('a profile stored by 0.1 has the same loop', () => {
    const stored = fs.readFileSync(
        path.join(root, 'tests/releases/0.1/stored/stencil-2node.db.gz'),
    );
    const profile = path.join(tempFolder(), 'old.db');
    fs.writeFileSync(profile, gunzipSync(stored));
    assert.equal(count(profile), 20);
    assert.equal(answer('iterations', profile).median_ns, answer('iterations', stencil).median_ns);
});

test('a run with no loop says so', () => {
    const found = answer('iterations', sample('chain'));
    assert.deepEqual([found.found_by, found.median_ns, found.iterations], [null, null, []]);
    assert.match(report(['iterations', sample('chain')]).stdout, /has no loop/);
    assert.match(critline('path', sample('chain'), '--iterations', '1').stderr, /no loop/);
});

test('--iteration names a range or a task, in every question', () => {
    assert.equal(count(stencil, '--iteration', 'check convergence'), 4);
    assert.equal(count(stencil, '--iteration', 'update'), 20);
    assert.equal(answer('report', stencil, '--iteration', 'norm').steady.iterations, 4);
    assert.equal(answer('report', stencil).steady.iterations, 20);
    assert.match(critline('stats', stencil, '--iteration', 'times').stderr, /mean "timestep"/);
});

test('--iterations is the window of those iterations', () => {
    const { iterations } = answer('iterations', stencil);
    const { within } = answer('slack', stencil, '--iterations', '3-5');
    assert.equal(within.start_ns, iterations[3].start_ns);
    assert.equal(within.stop_ns, iterations[5].stop_ns);
    assert.equal(count(stencil, '--iterations', '15-'), 5);
    assert.match(critline('path', stencil, '--iterations', '3-20').stderr, /has 0 to 19/);
    assert.equal(critline('path', stencil, '--iterations', '5-3').status, 2);
});

test('numbered ranges are one loop, and steady leaves its warm-up out', () => {
    const steps = times(12, (i) => [
        [`step ${i}`, 50 + i * 10, 10],
        ...times(4, (j) => [['sweep', 51 + i * 10 + j * 2, 2]]),
    ]);
    const trace = writeTrace([['step 99', 0, 50], ...steps]);
    assert.equal(count(trace), 13);
    assert.equal(count(trace, '--iterations', 'steady'), 12);
});

test('neither a timer nor a pool of workers is a loop', () => {
    assert.equal(count(writeTrace(times(20, (i) => [['tick', i * 10, 0.1]]))), 0);
    const jobs = (n, tid) => times(n, (i) => [['compile', (i * 120) / n, 120 / n, tid]]);
    assert.equal(count(writeTrace([...jobs(12, 1), ...jobs(10, 2)])), 0);
});

/** Steps one after another, of these lengths. */
function writeSteps(lengths) {
    let now = 0;
    return writeTrace(lengths.map((length) => ['step', (now += length) - length, length]));
}

test('a loop is found though every second, third or fourth turn is slow', () => {
    for (const period of [2, 3, 4]) {
        const lengths = times(30, (i) => (i % period === period - 1 ? 40 : 11));
        const found = answer('iterations', writeSteps(lengths));
        assert.deepEqual([found.count, found.slow_period, found.median_ns], [30, period, 11e6]);
    }
});

test('a loop with one steady iteration is too short to judge, and is not denied', () => {
    const trace = writeTrace([
        ['ProfilerStep#1', 0, 30],
        ['ProfilerStep#2', 30, 10],
    ]);
    const { stdout } = critline('report', trace, '--iteration', 'ProfilerStep');
    assert.match(stdout, /too few steady iterations \(2 in all\)/);
});

test('a repeating collective is a loop, however long the start-up', () => {
    const region = (name, start, stop) => `${start} enter ${name}, ${stop} leave ${name}`;
    const steps = times(15, (i) => [
        region('MPI_Allreduce', 9e6 + i * 1000 + 950, 9e6 + i * 1000 + 1000),
    ]);
    const rank = [region('MPI_Init', 0, 9e6), ...steps].join(', ');
    const found = answer('iterations', madeUp([rank, rank]));
    assert.deepEqual([found.iterations.length, found.median_ns], [15, 1000]);
});

test('real runs have the loops that their programs have', needsShared, () => {
    const expected = {
        'cases/checkpoint': 40,
        'cases/straggler': 30,
        'cases/cupynumeric-heat': 30,
        'cases/ddp-late-input': 12,
        'legion-public/flexflow-v1006-gpu': 6,
        'chrome/kineto-nccl-2rank': 2,
        'chrome/clang19.json.gz': 0,
        'chrome/kineto-mtia.json.gz': 0,
        'chrome/bazel-remote.json.gz': 0,
        'chrome/chrome-old-flows.json.gz': 0,
    };
    for (const [logs, turns] of Object.entries(expected))
        assert.equal(count(path.join(shared, 'traces', logs)), turns, logs);
});
