// Waits that an OTF2 archive has no event for: those for a GPU, probes, and loops that poll.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { madeUp, waits } from '../support/otf2.js';
import { needsShared, shared } from '../support/paths.js';

const US = 1000;
const MS = 1000 * US;
const ask = (...args) => JSON.parse(run([...args, '--json']).stdout);
const predict = (profile, scale) => ask('what-if', profile, '--scale', scale).predicted_ns;
const guesses = (profile) =>
    queryValue(profile, `SELECT count(*) FROM dependencies WHERE kind = 'inferred'`);

/** Times are in microseconds. `events` happen inside the region, at its end. */
const region = (name, start, stop, ...events) =>
    [
        `${start * US} enter ${name}`,
        ...events.map((event) => `${stop * US} ${event}`),
        `${stop * US} leave ${name}`,
    ].join(', ');
const thread = (...regions) => regions.flat().join(', ');
const wait = (node, start, stop) => `${node}: ${start * US}-${stop * US}`;

test('the kernels of mi300-metrics are on the path, and stay ranges', needsShared, () => {
    const profile = importRun([path.join(shared, 'traces/otf2/mi300-metrics')]);
    const kernels = query(
        profile,
        `SELECT name, kind, stop_ns - start_ns AS ns FROM named_intervals
         WHERE name IN ('heavy_kernel(float*, float const*)', 'light_kernel(float*, float const*)')
         ORDER BY start_ns`,
    );
    assert.deepEqual(
        kernels.map(({ kind }) => kind),
        ['range', 'range'],
    );
    const found = ask('path', profile);
    const both = kernels[0].ns + kernels[1].ns;
    assert.equal(found.by_activity.find(({ activity }) => activity === 'GPU compute').ns, both);
    assert.equal(found.explained_share, 1);
    const idle = ask('report', profile).idle[0];
    assert.equal(idle.ns, found.path_ns - Math.floor(both / 2), 'two GPUs take turns');
    const gain = (scale) => found.path_ns - predict(profile, scale);
    assert.ok(Math.abs(gain(`${kernels[0].name}=0`) - kernels[0].ns) < MS);
    assert.ok(Math.abs(gain('kind:kernel=0') - both) < MS);
});

test("the runtime's and the driver's syncs, copies and frees wait for a kernel", () => {
    const after = (name) =>
        madeUp(
            [
                thread(region('cuLaunchKernel', 0, 10), region(name, 20, 1100)),
                region('solve', 15, 1000),
            ],
            2,
            1,
        );
    for (const [names, until] of [
        [['cudaDeviceSynchronize', 'cuStreamSynchronize', 'DEVICE+SYNCHRONIZE'], 1100],
        [['hipMemcpy', 'cuMemcpyDtoH_v2', 'cudaFree'], 1000],
    ]) {
        for (const name of names) {
            const profile = after(name);
            assert.deepEqual([waits(profile), guesses(profile)], [[wait(0, 20, until)], 0], name);
            assert.equal(predict(profile, 'solve=0.2'), (1100 - 788) * US, name);
        }
    }
    for (const name of ['cudaMemcpyAsync', 'cudaMalloc', 'cudaFreeAsync'])
        assert.deepEqual(waits(after(name)), [], name);
});

const launches = (profile) =>
    query(
        profile,
        `SELECT k.name || ' ' || d.kind || ' ' || (c.start_ns / 1000) AS edge FROM dependencies d
         JOIN named_intervals c ON c.id = d.from_id JOIN named_intervals k ON k.id = d.to_id
         WHERE c.name LIKE '%Launch%' ORDER BY k.name`,
    ).map(({ edge }) => edge);

test('kernels that overtake each other find their launches by call site, or are guesses', () => {
    const overtaking = (first, second) =>
        madeUp(
            [
                thread(
                    region('hipLaunchKernel', 0, 10, ...first),
                    region('hipLaunchKernel', 20, 30, ...second),
                ),
                region('a', 500, 600, ...first),
                region('b', 40, 450, ...second),
            ],
            3,
            2,
        );
    assert.deepEqual(launches(overtaking(['site 7'], ['site 3'])), ['a launch 0', 'b launch 20']);
    assert.deepEqual(
        launches(overtaking([], [])).map((edge) => edge.split(' ')[1]),
        ['inferred', 'inferred'],
    );
});

test("a stream's kernels match launches in order, and a mark of idleness is no work", () => {
    const profile = madeUp(
        [
            thread(
                region('prepare', 0, 1000),
                `${1000 * US} enter cudaLaunchKernel`,
                region('cuLaunchKernel', 1001, 1009),
                `${1010 * US} leave cudaLaunchKernel`,
                region('cudaLaunchKernel', 1010, 1020),
                region('cudaStreamSynchronize', 1020, 1500),
            ),
            thread(
                region('COMPUTE+IDLE', 0, 1030),
                region('a', 1030, 1200),
                region('b', 1200, 1490),
                region('COMPUTE+IDLE', 1490, 2000),
            ),
        ],
        2,
        1,
    );
    assert.deepEqual(launches(profile), ['a launch 1001', 'b launch 1010']);
    assert.equal(predict(profile, 'prepare=0'), 500 * US);
    assert.equal(ask('path', profile).explained_share, 1);
});

const producer = thread(region('produce', 0, 1000), `${1000 * US} send 1 0 5`);
const receive = (at) => [region('MPI_Recv', at, at + 5, 'recv 0 0 5'), region('use', at + 5, 1200)];

test('a probe waits for the message that is received next', () => {
    for (const name of ['MPI_Probe', 'MPI_Mprobe']) {
        const profile = madeUp([producer, thread(region(name, 0, 1005), receive(1010))]);
        assert.deepEqual([waits(profile), guesses(profile)], [[wait(1, 0, 1000)], 0]);
        assert.equal(predict(profile, 'produce=0.5'), 700 * US);
    }
    const later = [
        region('MPI_Irecv', 1010, 1011, 'post 1'),
        region('MPI_Wait', 1100, 1105, 'irecv 0 0 5 1'),
    ];
    assert.deepEqual(waits(madeUp([producer, thread(region('MPI_Probe', 0, 1005), later)])), [
        wait(1, 0, 1000),
    ]);
    const otherMessage = madeUp([producer, thread(region('MPI_Probe', 0, 500), receive(1010))]);
    assert.deepEqual(waits(otherMessage), []);
});

test('otf2-probe is predicted as otf2-recv is', needsShared, () => {
    for (const name of ['otf2-probe', 'otf2-recv']) {
        const profile = importRun([path.join(shared, 'traces/reported', name)]);
        assert.equal(predict(profile, 'produce=0.5'), 60 * MS);
    }
});

/** A call of 2 µs every 10 µs, up to the one that starts at 1,000. */
const polls = (name, between = () => []) =>
    Array.from({ length: 100 }, (_, turn) => [
        region(name, 10 * turn, 10 * turn + 2),
        ...between(10 * turn + 3),
    ]).flat();
const found = region('MPI_Test', 1000, 1005, 'irecv 0 0 5 1');

test('a loop that only polls is a wait, and keeps its calls', () => {
    const sleep = (at) => [region('usleep', at, at + 6)];
    for (const consumer of [
        thread(polls('MPI_Iprobe'), region('MPI_Iprobe', 1000, 1005), receive(1010)),
        thread('0 post 1', polls('MPI_Test', sleep), found, region('use', 1005, 1200)),
    ]) {
        const profile = madeUp([producer, consumer]);
        assert.equal(waits(profile).length, 1);
        assert.equal(predict(profile, 'produce=0.5'), 700 * US);
        assert.equal(ask('path', profile).explained_share, 1);
        const calls = `SELECT count(*) FROM named_intervals
            WHERE kind = 'range' AND name IN ('MPI_Iprobe', 'MPI_Test')`;
        assert.equal(queryValue(profile, calls), 101);
    }
});

test('a loop that works between its polls is no wait', () => {
    const compute = (at) => [region('compute', at, at + 6)];
    const seldom = [0, 250, 500, 750].map((at) => region('MPI_Test', at, at + 2));
    for (const loop of [polls('MPI_Test', compute), seldom])
        assert.deepEqual(waits(madeUp([producer, thread('0 post 1', loop, found)])), []);
});

test('where no completion is recorded, what a loop polled for is a guess', () => {
    const loop = thread('0 post 1', polls('MPI_Test'), region('MPI_Test', 1000, 1005));
    const profile = madeUp([producer, thread(loop, region('use', 1005, 1200))]);
    assert.deepEqual([waits(profile), guesses(profile)], [[wait(1, 0, 1000)], 1]);
});

test("the network is MPI's transfers, without their waits or MPI's other calls", () => {
    const setUp = [region('MPI_Init', 0, 400), region('MPI_Alloc_mem', 400, 500)];
    const profile = madeUp([
        thread(setUp, region('work', 500, 1000), region('MPI_Send', 1000, 1000, 'send 1 0 7')),
        thread(
            setUp,
            region('MPI_Recv', 500, 1200, 'recv 0 0 7'),
            region('MPI_Reduce_local', 1200, 1300),
        ),
    ]);
    assert.equal(predict(profile, 'kind:network=0'), 1100 * US);
});

test('the range allows that a free thread takes the tasks of another', () => {
    const task = (number, name, start, stop) => [
        `${start * US} switch 0 ${number}`,
        region(name, start, stop),
        `${stop * US} complete 0 ${number}`,
    ];
    const atBarrier = (own, ...tasks) => [
        `${100 * US} enter barrier`,
        ...tasks.flat(),
        `${500 * US} switch ${own} 0, ${500 * US} leave barrier, ${500 * US} part`,
    ];
    const created = [1, 2, 3, 4, 5].map((number) => `${100 * US} create 0 ${number}`);
    const small = [1, 2, 3, 4].map((i) => task(i + 1, 'small', i * 100, i * 100 + 100));
    const profile = madeUp(
        [
            thread(
                region('serial', 0, 100),
                `${100 * US} fork, ${100 * US} team`,
                created,
                atBarrier(0, task(1, 'big', 100, 500)),
                `${500 * US} join`,
                region('last', 500, 600),
            ),
            thread(`${100 * US} team`, atBarrier(1, ...small)),
        ],
        2,
    );
    const rangeOf = (scale) => {
        const found = ask('what-if', profile, '--scale', scale);
        const codes = found.range_reasons.map(({ code }) => code);
        return [Math.round(found.low_ns / US), found.predicted_ns / US, ...codes];
    };
    // Reruns would take 400 and 800.
    assert.deepEqual(rangeOf('big=0'), [200, 600, 'unmoved_tasks']);
    assert.deepEqual(rangeOf('small=2'), [600, 1000, 'unmoved_tasks']);
    assert.deepEqual(rangeOf('last=3'), [795, 800]);
    assert.deepEqual(rangeOf('serial=0.2'), [518, 520]);
});
