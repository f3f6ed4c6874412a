// Seeded loops with planted causes, under noise. A cause's true cost is what the same simulation
// gains without it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer } from '../support/answers.js';
import { seededRandom } from '../support/legion-log.js';
import { simulateLoop } from '../support/loop-run.js';

const MS = 1_000_000;
const SEEDS = (process.env.CRITLINE_SEEDS ?? '1 2').split(' ').map(Number);

/** Each changes one launch of an iteration. `size` is the work of a point. */
const CAUSES = {
    slow_mapper_call: (launch, { size, processors }) => [
        { ...launch, mapping: (7 * size) / processors },
    ],
    blocking_wait: (launch, { size }) => [{ ...launch, thenWorks: 2 * size }],
    'load_imbalance, of a straggler that moves': (launch, { size, processors }, iteration) => {
        const slow = (point) => point === iteration % processors;
        const work = (point) => (slow(point) ? 0.1 + 0.9 * processors : 0.1) * size;
        return [{ ...launch, work }];
    },
    'load_imbalance, of points on one processor': (launch) => [{ ...launch, cpu: () => 0 }],
    drift: (launch, { size, iterations }, iteration) => [
        { ...launch, work: () => size * (1 + (4 * iteration) / iterations) },
    ],
    slow_iterations: (launch, { size, period }, iteration) => [
        { ...launch, work: () => size * (iteration % period === period - 1 ? 2 * period : 1) },
    ],
};

function shapeOf(seed) {
    const random = seededRandom(seed + 100);
    const between = (least, most) => least + Math.floor(random() * (most - least + 1));
    const lines = Array.from({ length: 3 }, (_, i) => `sim.py:${between(10, 19) + 10 * i}`);
    return {
        seed,
        noise: 0.1,
        processors: between(3, 6),
        iterations: between(30, 60),
        period: between(5, 9),
        size: between(2, 8) * MS,
        launches: ['gather', 'solve', 'solve'].map((name, i) => ({ name, line: lines[i] })),
    };
}

/** `changes` has a function for some of the launches. */
function simulate(shape, changes = []) {
    const launchesOf = (iteration) =>
        shape.launches.flatMap((each, i) => {
            const launch = { ...each, work: () => shape.size };
            return changes[i]?.(launch, shape, iteration) ?? [launch];
        });
    return simulateLoop({ ...shape, launchesOf });
}

const steadyOf = ({ folder }) => answer('report', folder).steady;
const summaryOf = ({ findings }) =>
    findings.map(({ code, subject, cost_ns }) => `${code} ${subject.source} ${cost_ns}`).join('; ');

/** Plants the named causes, each on the launch of its place, and looks for all of them. */
function assertFound(shape, names) {
    const changes = names.map((name) => CAUSES[name]);
    const run = simulate(shape, changes);
    const steady = steadyOf(run);
    const message = `seed ${shape.seed}: ${summaryOf(steady)}`;
    const planted = names.filter(Boolean).length;
    assert.ok(Math.abs(steady.iterations - shape.iterations) <= 3, message);
    for (const [i, name] of names.entries()) {
        if (!name) continue;
        const found = steady.findings.slice(0, planted).find(({ code }) => name.startsWith(code));
        const { name: subject, line } = shape.launches[i];
        assert.deepEqual([found?.subject.name, found?.subject.source], [subject, line], message);
        // Mending a wait would also hide a slow mapper's time behind the tasks. That time is the
        // mapper's cost already, so the wait is held to what it costs beside a quick mapper.
        const isBesideMapper = name === 'blocking_wait' && names.includes('slow_mapper_call');
        const present = isBesideMapper
            ? changes.map((own, j) => (i === j ? own : undefined))
            : changes;
        const before = isBesideMapper ? simulate(shape, present) : run;
        const mended = simulate(shape, present.with(i, undefined));
        const ratio = found.cost_ns / ((before.length - mended.length) / shape.iterations);
        assert.ok(ratio > 0.5 && ratio < 2, `${name} costs ${ratio} of its gain; ${message}`);
    }
}

for (const name of Object.keys(CAUSES)) {
    test(`it finds ${name}, with its line and cost`, () => {
        for (const seed of SEEDS)
            assertFound(shapeOf(seed), [null, null, null].with(seed % 3, name));
    });
}

const PAIRS = [
    ['drift', 'slow_iterations'],
    ['load_imbalance, of points on one processor', 'blocking_wait'],
    ['slow_iterations', 'load_imbalance, of a straggler that moves'],
    ['blocking_wait', 'drift'],
    ['slow_mapper_call', 'blocking_wait'],
];

for (const [first, second] of PAIRS) {
    test(`it finds both ${first} and ${second}`, () => {
        for (const seed of SEEDS) assertFound(shapeOf(seed), [first, null, second]);
    });
}

test('of two lines that launch one task, it names the longer', () => {
    for (const shape of SEEDS.map(shapeOf)) {
        const longer = (launch) => [{ ...launch, work: () => 4 * shape.size }];
        const [{ code, subject, cost_ns }] = steadyOf(
            simulate(shape, [null, null, longer]),
        ).findings;
        assert.deepEqual([code, subject.source], ['long_task', shape.launches[2].line]);
        assert.ok(Math.abs(cost_ns / (4 * shape.size) - 1) < 0.15);
    }
});

test('a loop of tasks that are shorter than their analysis is untraced', () => {
    for (const shape of SEEDS.map(shapeOf)) {
        const steady = steadyOf(simulate({ ...shape, size: 20_000 }));
        assert.equal(steady.findings[0].code, 'untraced_loop', summaryOf(steady));
    }
});

test('a loop with no planted cause has only plain work', () => {
    for (const shape of SEEDS.flatMap((seed) => [shapeOf(seed), shapeOf(seed + 50)])) {
        const steady = steadyOf(simulate(shape));
        const codes = new Set(steady.findings.map(({ code }) => code));
        assert.deepEqual([...codes], ['long_task'], summaryOf(steady));
        assert.ok(steady.explained_share > 0.99);
    }
});
