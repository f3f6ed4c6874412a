// `critline efficiency`, held to figures that are worked out on paper or by plain SQL.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { answer, report } from '../support/answers.js';
import { importRun, query, queryValue } from '../support/critline.js';
import { call, operator, saveTrace, work } from '../support/kineto.js';
import { LegionLog } from '../support/legion-log.js';
import { madeUp } from '../support/otf2.js';
import { needsShared, root, shared, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const BARRIER = 0;
const CREATE_HANDLE = 17;
const ALLREDUCE = 11;
const NO_ROOT = 2 ** 32 - 1;

/** Times are in milliseconds. `first` happens at the region's start, and `last` at its end. */
const region = (name, start, stop, first, last) =>
    [
        `${start * MS} enter ${name}`,
        ...(first ? [`${start * MS} ${first}`] : []),
        ...(last ? [`${stop * MS} ${last}`] : []),
        `${stop * MS} leave ${name}`,
    ].join(', ');
const send = (to, start, stop) => region('MPI_Send', start, stop, `send ${to} 0 5`);
const receive = (from, start, stop) => region('MPI_Recv', start, stop, '', `recv ${from} 0 5`);
const allreduce = (start, stop) =>
    region('MPI_Allreduce', start, stop, 'begin', `end ${ALLREDUCE} 0 ${NO_ROOT}`);
const thread = (...regions) => regions.join(', ');

const rounded = (share) => (share === null ? null : Number(share.toFixed(4)));
const factors = (level) =>
    [level.parallel_efficiency, level.load_balance, level.communication_efficiency].map(rounded);
const inMs = (rows, label) =>
    Object.fromEntries(rows.map((row) => [label(row), Math.round(row.ns / MS)]));
const classes = ({ waits }) => inMs(waits, (wait) => wait.class);

// Useful: 30, 80 and 40 ms of the 100 after MPI_Init. Rank 2 is late only because rank 1 is.
const chain = madeUp([
    thread(region('MPI_Init', 0, 100), region('solve', 100, 130), allreduce(130, 200)),
    thread(
        region('MPI_Init', 0, 100),
        region('solve', 100, 140),
        region('refine', 140, 180),
        send(2, 180, 181),
        allreduce(181, 200),
    ),
    thread(
        region('MPI_Init', 0, 100),
        region('solve', 100, 140),
        receive(1, 140, 190),
        allreduce(190, 200),
    ),
]);

test('ranks are judged by their time outside MPI, without its start', () => {
    const found = answer('efficiency', chain);
    assert.deepEqual(factors(found), [0.5, 0.625, 0.8]);
    assert.deepEqual([found.set_up_ns, found.elapsed_ns], [100 * MS, 100 * MS]);
    const [{ ranks, threads }] = found.processors;
    assert.deepEqual([ranks.busiest.node, ranks.idlest.node, threads], [1, 0, null]);
    assert.match(report(['efficiency', chain]).stdout, /efficiency is 50\.0%, over 100 ms/);
});

test('waits are added up by class and line, and blamed on the rank that was really late', () => {
    const found = answer('efficiency', chain);
    assert.deepEqual(classes(found), { collective: 60 + 9, late_sender: 40 });
    assert.deepEqual(
        inMs(found.waiting_lines, ({ name }) => name),
        { MPI_Allreduce: 69, MPI_Recv: 40 },
    );
    const [{ node, name, ns }] = found.wait_causes;
    assert.deepEqual([node, name, Math.round(ns / MS)], [1, 'refine', 40 + 40]);
    assert.equal(found.late_ranks[0].node, 1);
});

test('asked about a call, `why` names the rank that it waited for', () => {
    const { launched_by: sender } = answer('why', chain, 'MPI_Recv');
    assert.deepEqual([sender.node, sender.at_ns], [1, 180 * MS]);
    assert.match(report(['why', chain, 'MPI_Recv']).stdout, /is the call that holds this wait/);
});

test('a scope clips the work, the waits and the messages, and keeps causes outside it', () => {
    const early = answer('efficiency', chain, '--start', '110ms', '--stop', '160ms');
    assert.deepEqual(factors(early), [0.6667, 0.6667, 1]);
    assert.deepEqual(classes(early), { collective: 30, late_sender: 20 });
    assert.deepEqual([early.traffic.messages.count, early.traffic.collectives.count], [0, 1]);
    const alone = answer('efficiency', chain, '--nodes', '2');
    assert.deepEqual(factors(alone), [0.4, 1, 0.4]);
    assert.deepEqual(classes(alone), { late_sender: 40 });
    assert.equal(alone.wait_causes[0].node, 1);
    assert.deepEqual(
        alone.traffic.pairs.map(({ name, bytes }) => [name, bytes]),
        [['rank 1 to rank 2', 4]],
    );
});

test("messages leave the copies' keys alone, and only calls with data can lack a size", () => {
    const meet = (name, operation, start, stop) =>
        region(name, start, stop, 'begin', `end ${operation} 0 ${NO_ROOT}`);
    const { traffic } = answer('memory', chain);
    assert.deepEqual([traffic.flows, traffic.bytes, traffic.transfers], [[], 0, 0]);
    assert.equal(traffic.rank_flows.find(({ sort }) => sort === 'message').bytes, 4);
    // The second rank is launched 40 ms after the first, which waits for it in MPI_Init.
    const rank = (launch) =>
        thread(
            meet('MPI_Init', CREATE_HANDLE, launch, 100),
            region('solve', 100, 140),
            meet('MPI_Barrier', BARRIER, 140, 141),
        );
    const found = answer('efficiency', madeUp([rank(0), rank(40)]));
    assert.deepEqual([found.waits, found.late_ranks], [[], []]);
    assert.deepEqual([found.traffic.collectives.count, found.traffic.collectives.unsized], [2, 0]);
});

test('a profile of release 0.1 leaves out the start of MPI too', () => {
    const profile = path.join(tempFolder(), 'otf2.db');
    const stored = path.join(root, 'tests/releases/0.1/stored/otf2.db.gz');
    fs.writeFileSync(profile, zlib.gunzipSync(fs.readFileSync(stored)));
    assert.equal(answer('efficiency', profile).parallel_efficiency.toFixed(3), '0.443');
});

test('a wait for an absent rank is not blamed on the rank that passes it on', () => {
    // No rank has the send for rank 1's receive.
    const profile = madeUp([
        thread(region('solve', 0, 10), allreduce(10, 61)),
        thread(region('solve', 0, 10), receive(0, 10, 60), allreduce(60, 61)),
    ]);
    const [{ node, name, ns }] = answer('efficiency', profile).wait_causes;
    assert.deepEqual([node, name, Math.round(ns / MS)], [null, 'MPI_Recv', 50]);
    assert.match(report(['efficiency', profile]).stdout, /absent +\d+ +MPI_Recv/);
});

test('a call that communicates is no work to be shared evenly', () => {
    const rows = answer('imbalance', chain).rows.filter(({ imbalanced }) => imbalanced);
    assert.deepEqual(
        rows.filter(({ name }) => name.startsWith('MPI_')),
        [],
    );
});

test("the GPUs' idle time and their waits add up to that of `idle`", needsShared, () => {
    const asked = [path.join(shared, 'traces/nsight/training-2gpu.sqlite'), '--iterations=steady'];
    const { devices } = answer('efficiency', ...asked);
    const sum = devices.reduce((ns, own) => ns + own.idle_ns + own.waiting_ns, 0);
    const [{ ns }] = answer('idle', ...asked).idle;
    assert.ok(Math.abs(sum / devices.length / ns - 1) < 0.01, `${sum} against ${ns}`);
});

test("the time before a GPU's first work is told beside the headline", needsShared, () => {
    const { stdout } = report(['efficiency', path.join(shared, 'traces/reported/kineto-xpu.json')]);
    assert.match(stdout.replace(/\s+/g, ' '), /leaves out 6.16 ms .* it is 61.9%/);
});

test('in a hybrid run the efficiency is that of the ranks times that of their threads', () => {
    /** Two threads work from 0, and the first goes on to MPI once both are done. */
    const rank = (own, other) => {
        const done = Math.max(own, other) * MS;
        const member = (length) =>
            thread('0 team', region('loop', 0, length), region('barrier', length, done / MS));
        return [
            thread('0 fork', member(own), `${done} part, ${done} join`, allreduce(done / MS, 100)),
            thread(member(other), `${done} part`),
        ];
    };
    const found = answer('efficiency', madeUp([...rank(20, 40), ...rank(80, 60)], 2));
    const [{ ranks, threads }] = found.processors;
    assert.deepEqual(factors(found), [0.5, 0.625, 0.8]);
    assert.deepEqual(factors(ranks), [0.6, 0.75, 0.8]);
    assert.deepEqual(factors(threads), [0.8333, 0.8333, 1]);
    assert.deepEqual(classes(found), { collective: 40, barrier: 40 });
});

test("a runtime's processor is useful while any task on it is not waiting", () => {
    const log = new LegionLog();
    const span = (start, stop) => ({ start: start * MS, stop: stop * MS });
    const [first, second] = [log.processor(), log.processor()];
    const waits = [{ wait_start: 20 * MS, wait_ready: 90 * MS, wait_end: 90 * MS }];
    log.task('main', first, { ...span(10, 110), waits });
    log.task('inner', first, span(30, 60));
    log.task('other', second, span(30, 50));
    log.metaTask('Mapping', log.processor('Utility'), span(1, 120));
    const folder = tempFolder();
    log.write(folder);
    assert.deepEqual(factors(answer('efficiency', folder)), [0.4, 0.6667, 0.6]);
});

test("a GPU's streams count once, and only kernels hide communication", () => {
    const launch = (name, ts, dur, id, stream, cat = 'kernel') => [
        call('cudaLaunchKernel', id, 0.5, id),
        { ...work(name, ts, dur, id, stream), cat },
    ];
    const trace = saveTrace([
        operator('step', 0, 1200),
        ...launch('gemm', 100, 300, 1, 7),
        ...launch('relu', 200, 100, 2, 8),
        ...launch('ncclKernel_AllReduce', 300, 400, 3, 9),
        ...launch('Memcpy HtoD', 600, 200, 4, 7, 'gpu_memcpy'),
        ...launch('gemm', 1000, 100, 5, 7),
    ]);
    const found = answer('efficiency', trace);
    const [gpu, ...others] = found.devices;
    assert.deepEqual([gpu.idle_share, gpu.overlap_share, others], [0.2, 0.25, []]);
    assert.deepEqual([gpu.exposed_ns, gpu.outside_ns], [300_000, 200_000]);
    assert.deepEqual(factors(found), [0.4, 1, 0.4]);
    const [between] = answer('efficiency', trace, '--start', '850us', '--stop', '950us').devices;
    assert.deepEqual([between.idle_share, between.overlap_share], [1, null]);
});

test('where a log cannot tell work from waiting, the efficiencies are null and it says why', () => {
    const plain = saveTrace([{ ph: 'X', name: 'parse', ts: 0, dur: 9, pid: 1, tid: 1 }]);
    const silent = madeUp([region('solve', 0, 10), region('solve', 0, 20)]);
    for (const [run, reason] of [
        [plain, /cannot tell a thread's work from its waiting/],
        [silent, /no messages between its processes/],
    ]) {
        const found = answer('efficiency', run);
        assert.deepEqual(factors(found), [null, null, null]);
        assert.match(found.unknown_because, reason);
        assert.match(report(['efficiency', run]).stdout, /efficiency is unknown/);
    }
});

test('an OpenMP thread waits only once at a time', needsShared, () => {
    const profile = importRun([path.join(shared, 'traces/ompt/for_imbalanced.timed.log')]);
    const { waits } = answer('efficiency', profile);
    const barriers = `SELECT sum(stop_ns - start_ns) FROM named_intervals WHERE name = 'barrier'`;
    assert.deepEqual([waits[0].class, waits[0].ns], ['barrier', queryValue(profile, barriers)]);
    assert.ok(waits[1].ns < MS, 'the wait for the team holds the barriers, and is not added');
});

test('the traffic and the waits of ten ranks are those of plain SQL', needsShared, () => {
    const profile = importRun([path.join(shared, 'traces/otf2/sst-mpi10')]);
    const expected = query(
        profile,
        `SELECT 'rank ' || (interval_id >> 32) ||
                iif(sort = 'send', ' to rank ' || peer, ' in collectives') AS name,
                count(*) AS transfers, sum(size) AS bytes
         FROM messages WHERE sort != 'receive' GROUP BY 1 ORDER BY 1`,
    );
    const flows = answer('memory', profile)
        .traffic.rank_flows.map(({ name, transfers, bytes }) => ({ name, transfers, bytes }))
        .sort((a, b) => (a.name < b.name ? -1 : 1));
    assert.deepEqual(flows, expected);
    const { traffic, waits } = answer('efficiency', profile);
    assert.equal(traffic.messages.count, 1440);
    assert.equal(
        waits.reduce((sum, { ns }) => sum + ns, 0),
        queryValue(profile, `SELECT sum(duration_ns) FROM intervals WHERE kind = 'blocked'`),
    );
});

test("without the last step, the GPUs' shares are Holistic Trace Analysis's", needsShared, () => {
    for (const [file, iterations, expected] of [
        ['kineto-nccl-2rank', '0', [53.56, 11.81, 54.72, 20.05]],
        ['kineto-overlap-steps.json.gz', '0-4', [16.2, 47.03]],
    ]) {
        const trace = path.join(shared, 'traces/chrome', file);
        const { devices } = answer('efficiency', trace, '--iterations', iterations);
        const found = devices.flatMap((gpu) => [100 * gpu.idle_share, 100 * gpu.overlap_share]);
        assert.equal(found.length, expected.length);
        found.forEach((share, i) => assert.ok(Math.abs(share - expected[i]) < 0.5, `${found}`));
    }
});
