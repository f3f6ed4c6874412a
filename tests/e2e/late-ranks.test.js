// Late ranks that are planted in simulated MPI programs. Each seed gives other names and sizes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { seededRandom } from '../support/legion-log.js';
import { allreduce, receive, send, simulate, work } from '../support/mpi-run.js';
import { needsShared, shared } from '../support/paths.js';

const TURNS = 24;
const range = (count) => [...Array(count).keys()];
const isLate = ({ code }) => code === 'late_rank';

/** Each gives a rank's turn around `main`, which is the work that may be late. */
const SHAPES = {
    collective: (main) => [main, work('pack', 2), allreduce()],
    ring: (main, rank, size) => [main, send((rank + 1) % size), receive((rank + size - 1) % size)],
    halo(main, rank, size) {
        const sides = [(rank + 1) % size, (rank + size - 1) % size];
        return [main, ...sides.map(send), ...sides.map(receive), work('norm', 1), allreduce()];
    },
    pipeline: (main, rank, size) => [
        ...(rank ? [receive(rank - 1)] : []),
        main,
        ...(rank < size - 1 ? [send(rank + 1)] : []),
    ],
    farm(main, rank, size) {
        const workers = range(size).slice(1);
        return rank ? [receive(0), main, send(0)] : [...workers.map(send), ...workers.map(receive)];
    },
};

/** `slowness(rank, turn)` scales the main work. The same seed gives the same noise. */
function simulateShape(shape, { seed, size, name = 'relax', noise = 0.05 }, slowness) {
    const random = seededRandom(seed);
    const length = () => 10 * (1 + noise * (2 * random() - 1));
    return simulate(size, TURNS, (rank, turn) =>
        SHAPES[shape](work(name, length() * slowness(rank, turn)), rank, size),
    );
}

function assertCostsAddUp({ findings }, whole) {
    const causes = findings.filter(({ overlaps }) => !overlaps);
    assert.ok(causes.reduce((sum, { cost_ns }) => sum + cost_ns, 0) <= whole);
}

for (const [seed, shape] of Object.keys(SHAPES).entries()) {
    test(`the late rank of a ${shape} is named, and costs what a rerun gains`, () => {
        const random = seededRandom(100 + seed);
        const size = 4 + Math.floor(random() * 9);
        const late = 1 + Math.floor(random() * (size - 2));
        const factor = 2 + random() * 3;
        const plan = { seed, size, name: `phase_${seed}` };
        const run = simulateShape(shape, plan, (rank) => (rank === late ? factor : 1));
        const gain = run.ns - simulateShape(shape, plan, () => 1).ns;
        const whole = answer('report', run.profile());
        // A pipeline's last iterations only drain it, so the loop's figure may be further off.
        for (const [{ findings }, turns, error] of [
            [whole, 1, 0.1],
            [whole.steady, TURNS, shape === 'pipeline' ? 0.2 : 0.1],
        ]) {
            const [{ code, subject, cost_ns, notes }] = findings;
            assert.deepEqual([code, subject.name, subject.node], ['late_rank', plan.name, late]);
            assert.ok(Math.abs((cost_ns * turns) / gain - 1) < error, `${cost_ns} of ${gain}`);
            assert.match(notes[0].text, new RegExp(`always rank ${late}.* waits? .* in MPI_`));
        }
        assertCostsAddUp(whole, whole.path_ns);
        assertCostsAddUp(whole.steady, whole.steady.mean_ns);
    });

    test(`a balanced ${shape} has no late rank, however noisy`, () => {
        const run = simulateShape(shape, { seed, size: 3 + 2 * seed, noise: 0.2 }, () => 1);
        const { findings, steady } = answer('report', run.profile());
        assert.deepEqual([...findings, ...steady.findings].filter(isLate), []);
    });
}

const steadyFindings = (run) => answer('report', run.profile()).steady.findings;
const collective = (plan, slowness) =>
    steadyFindings(simulateShape('collective', { seed: 7, ...plan }, slowness));

test('the finding tells a small steady lag, several late ranks and one that moves apart', () => {
    const [small] = collective({ size: 3 }, (rank) => (rank === 0 ? 1.25 : 1));
    assert.deepEqual([small.code, small.subject.node], ['late_rank', 0]);
    const [several] = collective({ size: 8 }, (rank) => (rank === 2 || rank === 5 ? 3 : 1));
    assert.match(several.title, /^Ranks 2 and 5 keep others waiting with relax/);
    const [moving] = collective({ size: 5 }, (rank, turn) => (rank === turn % 5 ? 3 : 1));
    assert.deepEqual([moving.code, moving.subject.node], ['late_rank', null]);
    assert.match(moving.notes[0].text, /moves from rank to rank/);
});

test('a rank that is late once makes a slow iteration', () => {
    const findings = collective({ size: 4 }, (rank, turn) => (rank === 3 && turn === 9 ? 9 : 1));
    assert.deepEqual([findings[0].code, findings[0].subject.node], ['slow_iterations', 3]);
    assert.match(findings[0].title, /because of relax on rank 3/);
    assert.ok(!findings.some(isLate));
});

test('work in no range is known by the call after it, and a collective makes the loop', () => {
    const [found] = collective({ size: 2, name: null }, (rank) => 1 + 2 * rank);
    assert.match(found.title, /^Rank 1 keeps others waiting with the code before pack/);
    const bare = simulate(3, TURNS, (rank) => [work(null, 5 + rank), allreduce()]);
    const { iterations, found_by } = answer('iterations', bare.profile());
    assert.deepEqual([iterations.length, found_by], [TURNS, 'the range "MPI_Allreduce"']);
});

test('of several places with no range, the one that is late is named', () => {
    const profile = simulate(3, TURNS, (rank) => [
        work(null, rank === 1 ? 30 : 10),
        allreduce(),
        work(null, 5),
        allreduce('MPI_Barrier'),
    ]).profile();
    const place = 'the code before MPI_Allreduce';
    const [late, rest] = answer('report', profile).steady.findings;
    assert.deepEqual([late.subject.name, late.subject.node], [place, 1]);
    assert.equal(rest.subject.name, place);
    const [, scale, nodes] = late.advice.match(/--scale '(.*)' --nodes (\d+)$/);
    assert.deepEqual([scale, nodes], [`${place}=0.33`, '1']);
    const gainOf = (...options) => {
        const { recorded_ns, predicted_ns, scales } = answer('what-if', profile, ...options);
        return [Math.round((recorded_ns - predicted_ns) / TURNS / 1e6), scales[0].matches];
    };
    assert.deepEqual(gainOf('--scale', scale, '--nodes', nodes), [20, TURNS]);
    assert.deepEqual(gainOf('--scale', 'the code\n   before MPI_Barrier=0.2'), [4, 3 * TURNS]);
    assert.throws(() => gainOf('--scale', `${place} at a.c:1=0.5`), /no such call/);
    const [cause] = answer('efficiency', profile).wait_causes;
    assert.deepEqual(
        [cause.name, cause.node, Math.round(cause.ns / 1e6)],
        [place, 1, 2 * TURNS * 20],
    );
});

test('ranks that meet only at the end are compared by the iteration', () => {
    const run = simulate(3, TURNS, (rank, turn) => [
        work('relax', rank === 2 ? 30 : 10),
        ...(turn === TURNS - 1 ? [allreduce()] : []),
    ]);
    const [{ title }] = steadyFindings(run);
    assert.match(title, /^Rank 2 keeps others waiting with relax: 30.0 ms against their 10.0 ms/);
});

test('ranks that take turns are not late', () => {
    const play = work('play', 10);
    const run = simulate(2, TURNS, (rank) =>
        rank ? [receive(0), play, send(0)] : [play, send(1), receive(1)],
    );
    assert.ok(!steadyFindings(run).some(isLate));
});

test('a token that goes round makes no rank late, at the start or at the end', () => {
    const run = simulate(4, 5, (rank, turn) => [
        ...(turn ? [] : [work('read', 5)]),
        ...(rank || turn ? [receive((rank + 3) % 4)] : []),
        work('sweep', 25),
        ...(rank < 3 || turn < 4 ? [send((rank + 1) % 4)] : []),
        ...(turn === 4 ? [allreduce()] : []),
    ]);
    assert.ok(!answer('report', run.profile()).findings.some(isLate));
});

test('workers with equal jobs are not late, whatever the jobs are called', () => {
    const run = simulate(4, TURNS, (rank) =>
        SHAPES.farm(work(rank === 3 ? 'on_gpu' : 'on_cpu', 40 + rank / 10), rank, 4),
    );
    assert.ok(!steadyFindings(run).some(isLate));
});

test('a rank that is late in its own group is named, with the call that waits each turn', () => {
    const run = simulate(4, 8, (rank, turn) => [
        rank % 2 ? work('ocean', rank === 3 ? 90 : 20) : work('atmos', 61),
        send(rank ^ 2),
        receive(rank ^ 2),
        ...(turn === 7 ? [allreduce('MPI_Barrier')] : []),
    ]);
    const { subject, notes } = steadyFindings(run).find(isLate);
    assert.deepEqual([subject.name, subject.node], ['ocean', 3]);
    assert.match(notes[0].text, /Rank 1 waits .*\d ms an iteration, mostly in MPI_Recv/);
});

test('two ranks that are late with different work are both named', () => {
    const run = simulate(4, TURNS, (rank) => [
        work('load', rank === 2 ? 40 : 10),
        allreduce(),
        work('mix', rank === 3 ? 15 : 2),
        allreduce('MPI_Barrier'),
    ]);
    const [{ title }] = steadyFindings(run);
    assert.match(title, /^Rank 2 .* with load: 40.0 ms .* So does rank 3 with mix: 15.0 ms/);
});

test("MPI's transfers are communication, with advice for MPI", () => {
    const run = simulate(3, TURNS, () => [work('add', 0.01), ...range(20).map(() => allreduce())]);
    const [{ code, advice }] = answer('report', run.profile()).findings;
    assert.equal(code, 'communication');
    assert.match(advice, /many short calls/);
});

test('a call with an absent rank is not explained', needsShared, () => {
    const folder = path.join(shared, 'traces/cases/ddp-late-rank');
    const [first] = fs.readdirSync(folder).sort();
    const alone = path.join(folder, first);
    const found = answer('path', alone);
    assert.ok(found.absent_ns > found.path_ns * 0.6 && found.explained_share < 0.4);
    assert.ok(found.warnings.some(({ code }) => code === 'absent_rank'));
    assert.ok(found.steps.every(({ doubt, name }) => doubt !== 'absent' || /^gloo/.test(name)));
    const text = report(['report', alone]).stdout.replace(/\s+/g, ' ');
    assert.match(text, /may be a wait for a rank that is not in the profile/);
    const { range_reasons: reasons } = answer('what-if', alone, '--scale', 'augment=0.5');
    assert.ok(reasons.some(({ code }) => code === 'absent_rank'));
    assert.equal(answer('path', folder).absent_ns, 0);
});
