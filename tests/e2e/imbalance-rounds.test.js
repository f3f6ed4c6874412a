// Imbalance that is planted in the launches, barriers and collectives of a loop.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { answer } from '../support/answers.js';
import { writeLaunchLoop } from '../support/launch-loop.js';
import { madeUp } from '../support/otf2.js';
import { needsShared, shared } from '../support/paths.js';

const MS = 1_000_000;
const range = (count) => [...Array(count).keys()];
const isImbalance = ({ code }) => code === 'load_imbalance';
const steadyFinding = (run) => answer('report', run).steady.findings.find(isImbalance);
const savings = (run) =>
    Object.fromEntries(
        answer('imbalance', run)
            .rows.filter((row) => row.path_gain_ns && !row.because_of)
            .map((row) => [row.name, Math.round(row.path_gain_ns / MS)]),
    );

/** The points of flux, the cost in ms for each iteration, and what the title and advice say. */
const LAUNCHES = {
    'points on one processor': [
        () => range(4).map(() => [2, 5]),
        15,
        /^All 4 points of flux at solver.py:41 are put on one processor of 4, CPU 3\..* mapper/,
    ],
    'more points than processors, most of them on one': [
        () => range(8).map((point) => [point < 6 ? 0 : 1, 5]),
        20,
        /^6 of the 8 points of flux .* mapper/,
    ],
    'a straggler that stays': [
        () => range(4).map((cpu) => [cpu, cpu === 1 ? 25 : 5]),
        15,
        /straggler that is always CPU 2: 25.0 ms against an even share of 10.0 ms.* Partition by the work/,
    ],
    'a straggler that moves': [
        (i) => range(4).map((cpu) => [cpu, cpu === i % 4 ? 25 : 5]),
        15,
        /straggler that moves from processor to processor.* No fixed partition/,
    ],
};

for (const [what, [points, cost, words]] of Object.entries(LAUNCHES)) {
    test(`it tells ${what}, at its cost`, () => {
        const run = writeLaunchLoop(points);
        assert.deepEqual(savings(run), { flux: 12 * cost });
        const { cost_ns, subject, title, advice } = steadyFinding(run);
        assert.equal(cost_ns, cost * MS);
        assert.deepEqual(subject, { name: 'flux', source: 'solver.py:41', node: null });
        assert.match(`${title} ${advice}`, words);
    });
}

test('points that are alike and spread are even, however many there are', () => {
    for (const count of [3, 5, 9]) {
        const run = writeLaunchLoop(() => range(count).map((point) => [point % 4, 5]));
        assert.deepEqual(savings(run), {});
        assert.equal(steadyFinding(run), undefined);
    }
});

test('a straggler in one iteration makes a slow iteration, and no steady imbalance', () => {
    const run = writeLaunchLoop((i) => range(4).map((cpu) => [cpu, i === 7 && !cpu ? 90 : 5]));
    const codes = answer('report', run).steady.findings.map(({ code }) => code);
    assert.ok(codes.includes('slow_iterations') && !codes.includes('load_imbalance'), `${codes}`);
});

/** Each rank runs "solve" for its own time, "pack" for 2 ms, and then an allreduce. */
function collectiveLoop(lengthOf) {
    const ALLREDUCE = 11;
    const ranks = range(4).map(() => []);
    for (let i = 0, start = 0; i < 12; i++) {
        const lengths = ranks.map((_, rank) => lengthOf(i, rank) * MS);
        const stop = start + Math.max(...lengths) + 2 * MS + 10;
        ranks.forEach((events, rank) => {
            const [solved, packed] = [start + lengths[rank], start + lengths[rank] + 2 * MS];
            events.push(`${start} enter solve, ${solved} leave solve, ${solved} enter pack,
                ${packed} leave pack, ${packed} enter MPI_Allreduce, ${packed} begin,
                ${stop} end ${ALLREDUCE} 0 0, ${stop} leave MPI_Allreduce`);
        });
        start = stop;
    }
    return madeUp(ranks.map((events) => events.join()));
}

test('a late rank is charged to the region that made it late', () => {
    const stays = collectiveLoop((_, rank) => (rank === 2 ? 25 : 5));
    const moves = collectiveLoop((i, rank) => (rank === i % 4 ? 25 : 5));
    for (const [run, node, words] of [
        [stays, 2, /always rank 2/],
        [moves, null, /moves from rank to rank/],
    ]) {
        assert.deepEqual(savings(run), { solve: 180 });
        const { findings } = answer('report', run).steady;
        const [{ code, cost_ns, subject, notes }] = findings;
        assert.deepEqual(
            [code, Math.round(cost_ns / MS), subject.name, subject.node],
            ['late_rank', 20, 'solve', node],
        );
        assert.match(notes[0].text, words);
        assert.ok(!findings.some(isImbalance));
    }
    assert.deepEqual(savings(collectiveLoop(() => 10)), {});
});

test("an OpenMP loop's excess is on the path before its barrier", needsShared, () => {
    const run = path.join(shared, 'traces/ompt/for_imbalanced.timed.log');
    const sql = `SELECT shape, part_count, round(sum(stop_ns - start_ns) / 1e6) AS ms
                 FROM imbalance_on_path GROUP BY round HAVING ms > 1`;
    const round = ['late_thread', 4, 15];
    assert.deepEqual(answer('query', run, sql).rows, [round, round]);
});

test(
    'a chain of tasks or locks, and a thread that works alone, are not uneven',
    needsShared,
    () => {
        for (const name of ['critical', 'task_diamond', 'taskwait', 'task_pred_finished']) {
            const { findings } = answer(
                'report',
                path.join(shared, `traces/ompt/${name}.timed.log`),
            );
            assert.ok(!findings.some(isImbalance), name);
        }
    },
);

test('neither a replicated task nor work beside the path is a finding', needsShared, () => {
    const run = path.join(shared, 'traces/legion/stencil-4node');
    const { rows } = answer('imbalance', run);
    const [main, init] = ['main', 'init'].map((name) => rows.find((row) => row.name === name));
    assert.deepEqual([main.replicated, main.imbalanced], [true, false]);
    assert.deepEqual([init.imbalanced, init.path_gain_ns], [true, 0]);
    assert.ok(!answer('report', run).findings.some(isImbalance));
});
