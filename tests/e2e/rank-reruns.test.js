// What-if and slack across ranks: on stored recordings of real MPI runs and their reruns, and on
// simulated runs whose answers are known. See docs/ranks-checks.md.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';

import { comparePair } from '../bench/ranks/compare.js';
import { PAIRS } from '../bench/ranks/pairs.js';
import { nameOf } from '../bench/ranks/recordings.js';
import { importRun, query, run } from '../support/critline.js';
import { allreduce, receive, send, simulate, work } from '../support/mpi-run.js';
import { root, tempFolder } from '../support/paths.js';
import { predict } from '../support/predictions.js';

const MS = 1e6;
const stored = tempFolder();
execFileSync('tar', ['-xzf', path.join(root, 'tests/bench/ranks/stored.tar.gz'), '-C', stored]);

/** What each pair shows, its MPI, the name of its rerun, and any doubt that it must have. */
const STORED_PAIRS = [
    ['a rank that is late for a collective', 'mpich', 'late-rank_2_0.5'],
    ['work that has slack', 'openmpi', 'planted_4_ring_blocking_medium_0.5'],
    ['smaller transfers', 'openmpi', 'planted_2_ring_256-MiB_network_0.25'],
    ['sends that start to wait', 'openmpi', 'planted_4_pipeline_64-KiB_heavy_0.25'],
    [
        'a message that moves only in MPI',
        'mpich',
        'planted_4_overlapped_1-MiB-non-blocking_heavy_0.25',
    ],
    ['a rank that becomes late', 'mpich', 'planted_4_overlapped_1-MiB-non-blocking_medium_2.5'],
    ['a collective that moves only in MPI', 'openmpi', 'planted_8_split_non-blocking_heavy_0.25'],
    ['a broadcast that waits for its taker', 'mpich', 'planted_2_broadcast_64-KiB_heavy_0.25'],
    [
        'jobs that go to a faster worker',
        'openmpi',
        'planted_4_farm_blocking_heavy_0.25',
        'any_sender',
    ],
    [
        'results that come in another order',
        'openmpi',
        'planted_4_merge_non-blocking_heavy_0.25',
        'any_sender',
    ],
];

function compareStored(mpi, rerunName) {
    const pair = PAIRS.find(({ ranks, rerun }) => nameOf(ranks, rerun) === rerunName);
    const [first, second] = [pair.run, pair.rerun].map((each) =>
        importRun(path.join(stored, mpi, nameOf(pair.ranks, each))),
    );
    return { profile: first, ...comparePair(first, pair.scale, second) };
}

const doubtsOf = (answer) => answer.range_reasons.map(({ code }) => code);

for (const [subject, mpi, rerunName, doubt] of STORED_PAIRS) {
    test(`the path and what-if agree with a real rerun: ${subject}`, () => {
        const answer = compareStored(mpi, rerunName);
        const { errorAfterStartUp, lateShare } = answer;
        assert.equal(doubtsOf(answer).includes('any_sender'), doubt === 'any_sender');
        assert.ok(Math.abs(errorAfterStartUp) <= 0.05, `the error is ${errorAfterStartUp}`);
        assert.ok(lateShare > 0.8, `the path holds ${lateShare} of rank 1's work`);
    });
}

test('a farm with no change is predicted exactly, also in a cut', () => {
    const cut = path.join(tempFolder(), 'cut.db');
    const logs = path.join(stored, 'openmpi/planted_4_farm_blocking');
    assert.equal(run(['export', importRun(logs), '--nodes', '0,1,2,3', '-o', cut]).status, 0);
    assert.deepEqual(query(cut, 'SELECT count(*) AS n FROM first_come WHERE certain'), [
        { n: 12 * 13 },
    ]);
    const { low_ns, predicted_ns, high_ns, recorded_ns } = predict(cut, 'heavy=1');
    assert.deepEqual([low_ns, predicted_ns, high_ns], Array(3).fill(recorded_ns));
});

test('where ranks waited for cores, the range says so and holds the rerun', () => {
    const answer = compareStored('mpich', 'planted_8_rooted_blocking_heavy_0.25');
    assert.deepEqual(doubtsOf(answer), ['shared_cores']);
    assert.ok(
        answer.low_ns <= answer.rerun_ns && answer.rerun_ns <= answer.high_ns,
        JSON.stringify(answer),
    );
});

/** The slack of the ranges with a name, in order of start and in whole milliseconds. */
function slackOf(profile, name) {
    assert.equal(run(['slack', profile]).status, 0);
    const rows = query(
        profile,
        `ATTACH '${profile}.results/slack.db' AS slack;
         SELECT value FROM slack.named_facts JOIN named_intervals i ON i.id = interval_id
         WHERE i.name = '${name}' ORDER BY i.start_ns`,
    );
    return rows.map(({ value }) => Math.round(value / MS));
}

test("a rank's slack is its lead at the next collective", () => {
    const works = [work('medium', 60), work('heavy', 100), work('light', 20)];
    const profile = simulate(3, 2, (rank) => [works[rank], allreduce()]).profile();
    assert.deepEqual(slackOf(profile, 'heavy'), [0, 0]);
    assert.deepEqual(slackOf(profile, 'medium'), [40, 40]);
    assert.deepEqual(slackOf(profile, 'light'), [80, 80]);
});

const STAGES = [
    [work('read', 20), send(1)],
    [receive(0), work('solve', 100), send(2)],
    [receive(1), work('write', 60)],
];

test("a stage's slack follows the messages of a pipeline", () => {
    const profile = simulate(3, 3, (rank) => STAGES[rank]).profile();
    assert.deepEqual(slackOf(profile, 'read'), [0, 80, 160]);
    assert.deepEqual(slackOf(profile, 'solve'), [0, 0, 0]);
    assert.deepEqual(slackOf(profile, 'write'), [80, 40, 0]);
});

test('a slower network adds only the transfers that are on the path', () => {
    const { ns, profile } = simulate(3, 3, (rank) => STAGES[rank]);
    // The path holds the middle stage's three receives and two of its sends, and the last receive.
    const transfers = ns - (20 + 3 * 100 + 60) * MS;
    assert.equal(transfers, 6 * 5000);
    assert.equal(predict(profile(), 'kind:network=100').predicted_ns, ns + 99 * transfers);
});

const ask = (...words) => JSON.parse(run([...words, '--json']).stdout);

test("a rank's ranges are nearly critical, and not its whole thread", () => {
    const works = [work('close', 97), work('heavy', 100), work('light', 20)];
    const profile = simulate(3, 2, (rank) => [works[rank], allreduce()]).profile();
    const names = ask('slack', profile).nearly_critical.map(({ name }) => name);
    assert.deepEqual(names, ['close', 'close']);
});

test('why names the rank and the call that a receive waited for', () => {
    const profile = simulate(3, 1, (rank) => STAGES[rank]).profile();
    const { stdout } = run(['why', profile, 'MPI_Recv', '--nodes', '2']);
    assert.match(stdout, /Rank 2's wait in MPI_Recv \(blocked \d+\) lasted 120 ms/);
    assert.match(stdout, /It waited for a message: rank 1's MPI_Send came last/);
    assert.doesNotMatch(stdout, /launch/);
});

test('a message is a message, whatever its calls are named', () => {
    const steps = [
        [work('read', 20), { ...send(1), name: 'rescan' }],
        [{ ...receive(0), name: 'reduce_loss' }],
    ];
    const { waits } = ask('efficiency', simulate(2, 1, (rank) => steps[rank]).profile());
    assert.deepEqual(
        waits.map((wait) => wait.class),
        ['late_sender'],
    );
});

test('a cut without the late rank blames no rank that it keeps', () => {
    const stages = [[work('solve', 100), send(1)], [receive(0), send(2)], [receive(1)]];
    const profile = simulate(3, 3, (rank) => [...stages[rank], allreduce()]).profile();
    const cut = path.join(tempFolder(), 'cut.db');
    assert.equal(run(['export', profile, '--nodes', '1,2', '-o', cut]).status, 0);
    const { waits, late_ranks } = ask('efficiency', cut);
    const large = (rows) => rows.filter(({ ns }) => ns > MS);
    assert.deepEqual(
        large(waits).map((wait) => wait.class),
        ['late_sender'],
    );
    assert.deepEqual(
        large(late_ranks).map(({ node, ns }) => [node, Math.round(ns / MS)]),
        [[null, 600]],
    );
});
