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

/** What each pair shows, its MPI, and the name of its rerun. */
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
];

for (const [subject, mpi, rerunName] of STORED_PAIRS) {
    test(`the path and what-if agree with a real rerun: ${subject}`, () => {
        const pair = PAIRS.find(({ ranks, rerun }) => nameOf(ranks, rerun) === rerunName);
        const [first, second] = [pair.run, pair.rerun].map((each) =>
            importRun(path.join(stored, mpi, nameOf(pair.ranks, each))),
        );
        const { errorAfterStartUp, lateShare } = comparePair(first, pair.scale, second);
        assert.ok(Math.abs(errorAfterStartUp) <= 0.05, `the error is ${errorAfterStartUp}`);
        assert.ok(lateShare > 0.8, `the path holds ${lateShare} of rank 1's work`);
    });
}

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
