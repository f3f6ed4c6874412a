// PyTorch's collectives and messages across ranks, and devices other than CUDA's.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { call, operator, saveTrace, work } from '../support/kineto.js';
import { needsShared, shared, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const US = 1000;
const ask = (...args) => JSON.parse(run([...args, '--json']).stdout);
const real = (name) => importRun(path.join(shared, 'traces', name));

function gain(profile, scale) {
    const answer = ask('what-if', profile, '--scale', scale);
    return (answer.recorded_ns - answer.predicted_ns) / US;
}

function assertNear(actual, expected, share = 0.02) {
    assert.ok(Math.abs(actual / expected - 1) <= share, `${actual} is not near ${expected}`);
}

/** A profile of one list of events for each rank. */
function job(ranks, info = {}) {
    const folder = tempFolder();
    ranks.forEach((traceEvents, rank) => {
        const distributedInfo = { rank, world_size: ranks.length, ...info };
        const text = JSON.stringify({ distributedInfo, host_name: `host${rank}`, traceEvents });
        fs.writeFileSync(path.join(folder, `${rank}.json`), text);
    });
    const profile = importRun(folder);
    assertSound(profile);
    return profile;
}

/** By rank, the microseconds that it waits inside spans whose names are like this. */
const waits = (profile, like) =>
    Object.fromEntries(
        query(
            profile,
            `SELECT p.node, sum(w.stop_ns - w.start_ns) AS ns FROM named_intervals w
             JOIN named_intervals p ON p.id = w.parent_id
             WHERE w.kind = 'blocked' AND p.name LIKE '${like}' GROUP BY 1 HAVING ns > 0`,
        ).map(({ node, ns }) => [node, Math.round(ns / US)]),
    );

const warnings = (profile) => query(profile, 'SELECT code FROM warnings').map(({ code }) => code);

function timeOnPath(profile, fits) {
    const steps = ask('path', profile).steps.filter(fits);
    return steps.reduce((sum, step) => sum + step.stop_ns - step.start_ns, 0) / US;
}

const span = (...args) => ({ ...operator(...args), cat: 'user_annotation' });
const moved = (events, by) => events.map((event) => ({ ...event, ts: event.ts + by }));
const STEPS = [0, 1, 2, 3];
const STEP_US = 50_000;

/** Each step loads until `loaded`, and all-reduces until `ended`; the worker's span closes `lag` later. */
const glooRank = (loaded, ended, lag = 0) =>
    STEPS.flatMap((step) =>
        moved(
            [
                span(`ProfilerStep#${step}`, 0, STEP_US - 10),
                span('load', 10, loaded - 10),
                operator('c10d::allreduce_', loaded, 50),
                span('gloo:all_reduce', loaded + 100, ended + lag - loaded - 100, 2 + (step % 2)),
                operator('aten::add_', ended + 20, STEP_US - ended - 100),
            ],
            step * STEP_US,
        ),
    );

test("a thread waits for gloo's worker, even if that one's span ends after it has gone on", () => {
    const ranks = [glooRank(10_000, 41_000, 700), glooRank(40_000, 41_000), glooRank(5000, 41_000)];
    const profile = job(ranks, { pg_count: 1 });
    assert.deepEqual(waits(profile, 'gloo:%'), { 0: 120_000, 2: 140_000 });
    assertNear(
        timeOnPath(profile, (step) => step.name === 'load' && step.node === 1),
        160_000,
    );
    assert.ok(ask('path', profile).explained_share > 0.98);
    assertNear(gain(profile, 'load=0.5'), 80_000);
    assert.deepEqual(warnings(profile), []);
});

const frame = (...args) => ({ ...operator(...args), cat: 'python_function' });

/** The frames of `with_stack=True` for glooRank. A step and a range begin and end inside calls. */
const framesOf = (loaded, ended) => [
    frame('train.py(1): <module>', -100, STEPS.length * STEP_US + 200),
    ...STEPS.flatMap((step) =>
        moved(
            [
                frame('torch/profiler/profiler.py(1150): step', -30, 33),
                frame('torch/autograd/profiler.py(918): __enter__', 5, 10),
                frame('<built-in function sleep>', 20, loaded - 50),
                frame('torch/autograd/profiler.py(932): __exit__', loaded - 20, 20.5),
                frame('<built-in method wait of Work>', loaded + 60, ended - loaded - 50),
            ],
            step * STEP_US,
        ),
    ),
];

test("Python's frames, which cross the annotations, change no answer", () => {
    const plain = [10_000, 40_000].map((loaded) => glooRank(loaded, 41_000));
    const profile = job([10_000, 40_000].map((at, i) => [...plain[i], ...framesOf(at, 41_000)]));
    assert.deepEqual(warnings(profile), []);
    assertNear(gain(profile, 'load=0.5'), 80_000);
    assertNear(ask('efficiency', profile).load_balance, ask('efficiency', job(plain)).load_balance);
});

test('a frame with a step in its midst keeps both halves, and a sleep is no wait', () => {
    const rank = [
        span('ProfilerStep#1', 0, 10_000),
        span('ProfilerStep#2', 10_010, 20_000),
        operator('c10d::allreduce_', 100, 50),
        span('gloo:all_reduce', 200, 3800, 2),
        frame('<built-in function sleep>', 160, 3900),
        frame('train.py(9): turn', 5000, 15_000),
    ];
    const profile = job([rank, rank]);
    const sql = `SELECT start_ns, stop_ns FROM named_intervals
                 WHERE name LIKE '%turn' AND node = 0 AND parent_id NOTNULL ORDER BY 1`;
    assert.deepEqual(query(profile, sql), [
        { start_ns: 5000 * US, stop_ns: 10_000 * US },
        { start_ns: 10_010 * US, stop_ns: 20_000 * US },
    ]);
    assert.deepEqual(waits(profile, '%sleep%'), {});
});

test("a collective's size is that of its first input", () => {
    const args = { 'Input Dims': [[10], [3]], 'Input type': ['long int', 'float'] };
    const rank = [operator('aten::add_', 0, 5), { ...span('gloo:all_reduce', 9, 50, 2), args }];
    assert.equal(queryValue(job([rank, rank]), 'SELECT DISTINCT size FROM messages'), 80);
});

test("gloo's groups are told apart by when their collectives end", () => {
    const early = [glooRank(10_000, 13_000), glooRank(12_000, 13_000)];
    const late = [glooRank(10_000, 41_000), glooRank(40_000, 41_000)];
    const profile = job([...early, ...late], { pg_count: 3 });
    assert.deepEqual(waits(profile, 'gloo:%'), { 0: 8000, 2: 120_000 });
    assert.deepEqual(warnings(profile), ['guessed_group']);
});

test('a thread that runs operators while a collective ends has not waited for it', () => {
    const busy = Array.from({ length: 100 }, (_, i) => operator('aten::mm', 100 + 500 * i, 470));
    const rank = (ts) => [
        span('step', 0, 60_000),
        operator('c10d::allreduce_', 10, 50),
        span('gloo:all_reduce', ts, 20_090 - ts, 2),
        ...busy,
    ];
    assert.deepEqual(waits(job([rank(150), rank(9000)]), 'step'), {});
});

/** A stage receives from `posted` until `received`, and sends from `done` until `sent`. */
function glooStage(posted, received, done, sent) {
    const message = (name, from, to) =>
        to
            ? [operator(`c10d::${name}`, from, 50), span(`gloo:${name}`, from + 40, to - from - 40)]
            : [];
    return [
        span('step', 0, 40_000),
        ...message('recv', posted, received),
        operator('stage', received + 10, done - received - 20),
        ...message('send', done, sent),
    ];
}

test("gloo's messages with no logged peer are paired by their ends, as a guess", () => {
    const stages = [
        glooStage(0, 0, 10_000, 10_200),
        glooStage(100, 10_210, 20_000, 20_200),
        glooStage(100, 20_210, 39_000, 0),
    ];
    const profile = job(stages, { pg_count: 1 });
    assert.deepEqual(waits(profile, 'gloo:recv'), { 1: 9860, 2: 19_860 });
    assert.deepEqual(warnings(profile), ['guessed_peer']);
    const classes = ask('efficiency', profile).waits.map((wait) => [wait.class, wait.ns / US]);
    assert.deepEqual(classes, [['late_sender', 9860 + 19_860]]);
});

test('a message that came while its thread waited for another is no long transfer', () => {
    const posts = (name, ts, to) => [
        operator(`c10d::${name}`, ts, 50),
        span(`gloo:${name}`, ts + 40, to - ts - 40),
    ];
    const early = [
        span('step', 0, 31_000),
        ...posts('send', 10, 30_200),
        ...posts('recv', 100, 30_210),
    ];
    const late = [
        span('step', 0, 31_000),
        ...posts('send', 10, 300),
        operator('load', 310, 29_690),
        ...posts('recv', 30_010, 30_200),
    ];
    assertNear(gain(job([early, late]), 'load=0.5'), 14_845);
});

/** Each step computes until `arrived`, and then runs a kernel of NCCL's until `ended`. */
const ncclRank = (arrived, ended, describe = () => ({}), name = 'AllReduce', steps = STEPS) =>
    steps.flatMap((step) => {
        const id = 10 * step + 1;
        const kernel = work(`ncclDevKernel_${name}`, arrived, ended - arrived, id + 1, 7);
        return moved(
            [
                call('cudaLaunchKernel', 0, 10, id),
                call('cudaLaunchKernel', 20, 10, id + 1),
                call('cudaStreamSynchronize', 40, ended - 35, id + 2),
                operator('aten::add_', ended + 10, STEP_US - ended - 20),
                work('gemm', 15, arrived - 15, id, 7),
                { ...kernel, args: { ...kernel.args, ...describe(step) } },
            ],
            step * STEP_US,
        );
    });

const inGroup = (name, ranks) => (step) => ({
    'Collective name': 'allreduce',
    'Process Group Name': name,
    'Process Group Ranks': JSON.stringify(ranks),
    'Group size': ranks.length,
    'In msg nelems': 1000,
    dtype: 'BFloat16',
    Seq: step,
});

test("NCCL's kernels are matched by their group and number", () => {
    const [low, high] = [inGroup('1', [0, 1]), inGroup('2', [2, 3, 4])];
    const profile = job(
        [
            ncclRank(10_000, 41_000, low),
            ncclRank(40_000, 41_000, low),
            ncclRank(20_000, 41_000, high),
            ncclRank(30_000, 41_000, high, 'AllReduce', [1, 2, 3]),
        ],
        { world_size: 5 },
    );
    assert.deepEqual(waits(profile, 'nccl%'), { 0: 120_000, 2: 30_000 });
    assert.deepEqual(query(profile, 'SELECT DISTINCT size FROM messages'), [{ size: 2000 }]);
    assert.deepEqual(warnings(profile), ['partial_collective']);
});

test("RCCL's kernels are matched too, and a node has its trace's host", () => {
    const onAmd = (events) =>
        events.map((event) => ({
            ...event,
            name: event.name.replace('ncclDev', 'rcclGeneric').replace('cuda', 'hip'),
        }));
    const profile = job([ncclRank(10_000, 41_000), ncclRank(40_000, 41_000)].map(onAmd));
    assert.deepEqual(waits(profile, 'rccl%'), { 0: 120_000 });
    assert.equal(queryValue(profile, 'SELECT host FROM nodes WHERE node = 1'), 'host1');
});

test('with a rank missing, the report says that the wait may be for it', () => {
    const profile = job([glooRank(10_000, 41_000)], { world_size: 2, pg_count: 1 });
    const text = run(['report', profile]).stdout.replace(/\s+/g, ' ');
    assert.match(text, /gloo:all_reduce\. .* a rank that is not in the profile/);
});

test('kernels with no arguments are one group if they act as one, whatever the clocks say', () => {
    const skewed = moved(ncclRank(40_000, 41_000), 7000);
    const profile = job([ncclRank(10_000, 41_000), skewed, ncclRank(20_000, 41_000)]);
    assert.deepEqual(waits(profile, 'nccl%'), { 0: 120_000, 2: 80_000 });
    assertNear(gain(profile, 'gemm=0.5'), 80_000);
});

test('kernels with no arguments that end apart are of several groups', () => {
    const both = (arrived, ended) => [
        ...ncclRank(arrived, ended),
        ...STEPS.map((step) =>
            work('ncclDevKernel_AllGather', step * STEP_US + 45_000, 99, 99 + step, 8),
        ),
    ];
    const ranks = [
        both(10_000, 13_000),
        both(12_000, 13_000),
        both(9000, 41_000),
        both(40_000, 41_000),
    ];
    assert.deepEqual(waits(job(ranks), 'nccl%'), { 0: 8000, 2: 124_000 });
});

test("a pipeline's receive waits for its send, though one trace begins a message later", () => {
    const group = inGroup('0', [0, 1, 2]);
    const send = (step) => ({ ...group(step), 'Collective name': 'send', 'Dst Rank': 1 });
    const receive = (step) => ({ ...group(step), 'Collective name': 'recv', 'Src Rank': 0 });
    const ranks = [
        ncclRank(40_000, 41_000, send, 'SendRecv', [1, 2, 3]),
        ncclRank(10_000, 41_000, receive, 'SendRecv'),
    ];
    const profile = job(ranks, { world_size: 3 });
    assert.deepEqual(waits(profile, 'nccl%'), { 1: 90_000 });
    assert.deepEqual(warnings(profile), ['unmatched_message']);
});

test('a Chrome export keeps the waits between ranks, and gains none', () => {
    const gloo = [glooRank(10_000, 41_000), glooRank(40_000, 41_000)];
    for (const ranks of [gloo, [ncclRank(10_000, 41_000), ncclRank(40_000, 41_000)]]) {
        const profile = job(ranks);
        const file = path.join(tempFolder(), 'export.json');
        run(['export', profile, '--format', 'chrome', '-o', file]);
        const again = importRun(file);
        assertSound(again);
        const blocked = `SELECT sum(stop_ns - start_ns) FROM named_intervals WHERE name = 'blocked'`;
        assert.equal(queryValue(again, blocked), queryValue(profile, blocked));
        assert.deepEqual(warnings(again), []);
        const scale = ranks === gloo ? 'load=0.5' : 'gemm=0.5';
        assertNear(gain(again, scale), gain(profile, scale));
    }
});

test("other vendors' devices give the path that CUDA's does", () => {
    const pathOf = (cat, launch, sync) => {
        const kernel = { ...work('gemm', 100, 10_000, 1, 7), args: { correlation: 1 } };
        const calls = [call(launch, 20, 50, 1), call(sync, 200, 9910, 2)];
        const events = [kernel, ...calls.map((event) => ({ ...event, cat }))];
        const { steps } = ask(
            'path',
            importRun(saveTrace([...events, operator('post', 10_200, 99)])),
        );
        return steps.map((step) => [step.kind, step.start_ns, step.stop_ns]);
    };
    const expected = pathOf('cuda_runtime', 'cudaLaunchKernel', 'cudaStreamSynchronize');
    assert.ok(expected.some(([kind]) => kind === 'kernel'));
    for (const names of [
        ['xpu_runtime', 'urEnqueueKernelLaunch', 'urQueueFinish'],
        ['xpu_driver', 'zeCommandListAppendLaunchKernel', 'zeEventHostSynchronize'],
        ['privateuse1_runtime', 'musaLaunchKernel', 'musaDeviceSynchronize'],
    ]) {
        assert.deepEqual(pathOf(...names), expected, names[1]);
    }
});

test('processes that a trace does not name are called CPU and GPU', () => {
    const { machine } = ask('report', importRun(saveTrace(ncclRank(100, 200))));
    assert.deepEqual(machine.processors.map(({ name }) => name).sort(), ['CPU', 'GPU 0']);
});

test('real runs: the late rank and the device are on the path', needsShared, () => {
    const ddp = real('cases/ddp-late-rank');
    assertNear(
        timeOnPath(ddp, (step) => step.name === 'augment' && step.node === 1),
        600_000,
    );
    assertNear(gain(ddp, 'augment=0.2'), 12 * (56_216 - 15_576), 0.05);
    assert.deepEqual(Object.keys(waits(real('chrome/kineto-nccl-2rank'), 'nccl%')), ['0']);
    assert.ok(
        timeOnPath(real('chrome/kineto-mtia.json.gz'), (step) => step.kind === 'kernel') > 20_000,
    );
});

test('two helper threads that wait for one rank cost their own rank that time once', () => {
    const bucket = (at, thread, ended) => [
        operator('c10d::allreduce_', at, 50),
        span('gloo:all_reduce', at + 100, ended - at - 100, thread),
    ];
    const rank = (loaded) =>
        STEPS.flatMap((step) =>
            moved(
                [
                    span(`ProfilerStep#${step}`, 0, STEP_US - 10),
                    span('load', 10, loaded - 10),
                    ...bucket(loaded, 2, 42_000),
                    ...bucket(loaded + 200, 3, 44_000),
                    operator('aten::add_', 44_020, 5900),
                ],
                step * STEP_US,
            ),
        );
    const profile = job([rank(10_000), rank(40_000)]);
    assertNear(waits(profile, 'gloo%')[0], 2 * STEPS.length * 30_000);
    assertNear(ask('efficiency', profile).traced_ns / US, STEPS.length * 30_000);
    const [{ notes }] = ask('report', profile).steady.findings;
    assert.match(notes[0].text, /Rank 0 waits for 30\.\d ms an iteration/);
});
