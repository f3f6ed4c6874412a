// Export as Chrome JSON and back, and counters on their way through a profile.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, run } from '../support/critline.js';
import { call, counter, operator, saveTrace, work } from '../support/kineto.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

function exported(profile, name, ...flags) {
    const file = path.join(tempFolder(), name);
    const { status, stderr } = run(['export', profile, '-o', file, ...flags]);
    assert.equal(status, 0, stderr);
    return file;
}

const eventsOf = (file, phases) =>
    JSON.parse(fs.readFileSync(file, 'utf8')).traceEvents.filter(({ ph }) => phases.includes(ph));
const rows = (profile, sql) => query(profile, sql).map((row) => Object.values(row));
const spans = (profile) =>
    rows(
        profile,
        `SELECT name, (i.start_ns + origin_ns) || '', (i.stop_ns + origin_ns) || '' FROM named_intervals i, profile WHERE track_id NOTNULL ORDER BY 1, 2, 3`,
    );
const samples = (profile) =>
    rows(profile, 'SELECT time_ns + origin_ns, value FROM counters, profile ORDER BY 1');

function assertRoundTrip(input) {
    const profile = importRun(input);
    const before = spans(profile);
    assert.ok(before.length > 10);
    assert.deepEqual(spans(importRun(exported(profile, 'run.json'))), before);
}

test("a Legion run keeps every span's name and times", () =>
    assertRoundTrip(sample('stencil-2node')));

for (const input of [
    'chrome/kineto-a100-alexnet.json.gz',
    'chrome/node.json.gz',
    'chrome/viztracer-threads.json.gz',
    'ompt/target_nowait_depend.timed.log',
]) {
    test(`so does ${input}`, needsShared, () =>
        assertRoundTrip(path.join(shared, 'traces', input)),
    );
}

const heated = importRun(
    saveTrace([
        operator('step', 0, 100),
        call('cudaLaunchKernel', 10, 10.001, 7),
        work('gemm', 30, 60, 7, 1),
        ...counter([50, -2.5], [0, 9], [0, 0.125], [75, 1234567]),
    ]),
);

test('a window is clipped, with its args, its flows and the value that a counter then had', () => {
    const file = exported(heated, 'part.json', '--start', '15us', '--stop', '60us');
    assert.deepEqual(
        eventsOf(file, 'X').map(({ name, cat, ts, dur, args }) => [
            name,
            cat,
            ts,
            dur,
            args?.correlation,
        ]),
        [
            ['gemm', 'kernel', 30, 30, 7],
            ['step', 'cpu_op', 15, 45, undefined],
            ['cudaLaunchKernel', 'cuda_runtime', 15, 5.001, 7],
        ],
    );
    assert.deepEqual(
        eventsOf(file, 'sf').map(({ ph, id, ts }) => [ph, id, ts]),
        [
            ['s', 1, 20],
            ['f', 1, 30],
        ],
    );
    assert.deepEqual(samples(importRun(file)), [
        [15000, 0.125],
        [50000, -2.5],
    ]);
    assert.deepEqual(eventsOf(exported(heated, 'late.json', '--start', '25us'), 'sf'), []);
});

test('counters alone make a run, which can be exported', () => {
    const profile = importRun(saveTrace(counter([0, 1], [8, 2], [20, 3])));
    assert.equal(JSON.parse(run(['report', profile, '--json']).stdout).duration_ns, 20000);
    assert.deepEqual(samples(importRun(exported(profile, 'part.json', '--start', '10us'))), [
        [10000, 2],
        [20000, 3],
    ]);
});

test('a trace that it did not write is left alone', () => {
    const { status, stderr } = run(['export', heated, '-o', saveTrace([])]);
    assert.equal(status, 1);
    assert.match(stderr, /is not an exported trace/);
});

test('a counter is in SQL and in a plot, in a cut too', async (t) => {
    const cut = exported(heated, 'cut.db', '--start', '25us');
    const later = [
        [50000, -2.5],
        [75000, 1234567],
    ];
    assert.deepEqual(samples(heated), [[0, 0.125], ...later]);
    assert.deepEqual(samples(cut), [[25000, 0.125], ...later]);
    for (const profile of [heated, cut]) {
        const [[id, details]] = rows(
            profile,
            `SELECT id, details FROM tracks WHERE plot = 'value'`,
        );
        const { min, max } = JSON.parse(details);
        assert.deepEqual([min, max], [-2.5, 1234567]);
        const server = await serveDuring(t, profile);
        for (const [start, value] of [
            [30000, 0.125],
            [60000, -2.5],
            [90000, 1234567],
        ]) {
            const window = `start_ns=${start}&stop_ns=${start + 512}&bins=1`;
            assert.deepEqual((await server.profile(`/utilization?track=${id}&${window}`)).values, [
                value,
            ]);
        }
    }
});
