// Comparing the typical iterations of two runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { seededRandom } from '../support/legion-log.js';
import { MS, serialLoop } from '../support/serial-loop.js';
import { needsShared, sharedRun } from '../support/paths.js';

function diff(a, b, ...flags) {
    const { status, stdout, stderr } = run(['diff', a, b, '--json', ...flags]);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

/** The real changes, as `[source or name, change, extent]`. */
const realChanges = ({ steady }) =>
    steady.lines
        .filter(({ change }) => change)
        .map(({ source, name, change, extent }) => [source ?? name, change, extent]);

const random = seededRandom(1);
const noisy = (ms, width) => () => ms + width * (random() - 0.5);
const solver = (flux, advance = 4) => [
    ['prepare', 'app/solver.py:40', 2],
    ['op', 'app/solver.py:41', flux],
    ['op', 'app/solver.py:42', advance],
];
const [plain, slower] = [serialLoop(solver(4)), serialLoop(solver(7))];

test('of two lines with one name, the one that changed is named', () => {
    const answer = diff(plain, slower);
    assert.deepEqual(realChanges(answer), [['app/solver.py:41', 'longer', 'typical']]);
    const { a, b, change, lines } = answer.steady;
    assert.deepEqual([a.median_ns, b.median_ns, change], [10 * MS, 13 * MS, 'longer']);
    assert.equal(lines[0].effect_ns, 3 * MS);
    const { stdout } = run(['diff', plain, slower]);
    assert.match(stdout, /3.00 ms longer \(30.0%\), which is a real change/);
    assert.match(stdout, /\+3.00 ms +4.00 ms +7.00 ms .* solver.py:41 \(op\)/);
});

test('the same difference is real beside a narrow spread, and not beside a wide one', () => {
    const between = (width) =>
        diff(...[8, 9].map((ms) => serialLoop(solver(noisy(ms, width)), 60)));
    assert.deepEqual(realChanges(between(0.5)), [['app/solver.py:41', 'longer', 'typical']]);
    const wide = between(6);
    assert.deepEqual([realChanges(wide), wide.steady.change], [[], null]);
});

test('a little time that only moves between lines is no change, but much is', () => {
    assert.deepEqual(realChanges(diff(plain, serialLoop(solver(4.4, 3.6)))), []);
    assert.equal(realChanges(diff(plain, serialLoop(solver(6, 2)))).length, 2);
});

test('slow iterations are a change if they recur, and one alone may be chance', () => {
    const slowAt = (isSlow) => serialLoop(solver((i) => (isSlow(i) ? 40 : 4)));
    const often = diff(
        plain,
        slowAt((i) => i % 6 === 5),
    );
    assert.deepEqual(realChanges(often), [['app/solver.py:41', 'longer', 'occasional']]);
    const once = slowAt((i) => i === 11);
    assert.deepEqual(realChanges(diff(plain, once)), []);
    assert.match(run(['diff', plain, once]).stdout, /may be chance .* solver.py:41/);
});

test('lines match after an edit has moved them, and in another folder', () => {
    const moved = serialLoop([
        ['prepare', '/new/solver.py:41', 2],
        ['op', '/new/solver.py:42', 4],
        ['op', '/new/solver.py:43', 1],
    ]);
    const answer = diff(plain, moved, '--source', 'solver.py:43');
    assert.deepEqual(
        answer.steady.lines.map(({ a, b }) => [a.source, b.source]),
        [['app/solver.py:42', '/new/solver.py:43']],
    );
    assert.deepEqual(realChanges(diff(plain, moved)), [['app/solver.py:42', 'shorter', 'typical']]);
});

test('a line that is put among many of one name changes none of them', () => {
    const loop = (first, costs) =>
        serialLoop([
            ['begin', 'app.py:1', 1],
            ...costs.map((ms, i) => ['add', `app.py:${first + i}`, ms]),
        ]);
    const before = loop(10, [2, 20, 4, 12, 1, 8]);
    assert.deepEqual(realChanges(diff(before, loop(11, [2, 20, 4, 12, 1, 8]))), []);
    const { lines } = diff(before, loop(10, [2, 20, 30, 4, 12, 1, 8])).steady;
    const changed = lines.filter(({ effect_ns }) => effect_ns);
    assert.deepEqual(
        changed.map(({ b, effect_ns }) => [b.source, effect_ns]),
        [['app.py:12', 30 * MS]],
    );
});

test('--by groups every table by name or by line, and --source keeps one line', () => {
    const changed = (...flags) => diff(plain, slower, ...flags).changes.map(({ name }) => name);
    assert.deepEqual(realChanges(diff(plain, slower, '--by', 'name')), [
        ['op', 'longer', 'typical'],
    ]);
    assert.equal(diff(plain, serialLoop(solver(7, 7))).changes[0].name, 'op');
    assert.deepEqual(changed('--by', 'source'), ['app/solver.py:41']);
    assert.deepEqual(changed('--source', 'solver.py:41'), ['app/solver.py:41']);
    assert.deepEqual(changed('--source', 'solver.py:42'), []);
    assert.equal(run(['diff', plain, slower, '--source', 'solver.py:4']).status, 1);
});

test('--iterations takes the same ones of each run, and --fail-over follows it', () => {
    const late = serialLoop(solver((i) => (i < 16 ? 4 : 9)));
    const early = diff(plain, late, '--iterations', '4-13');
    assert.deepEqual([early.a_ns, early.b_ns, realChanges(early)], [100 * MS, 100 * MS, []]);
    assert.equal(diff(plain, late, '--iterations', '17-22').steady.effect_ns, 5 * MS);
    const status = (...flags) => run(['diff', plain, late, '--fail-over', '5%', ...flags]).status;
    assert.deepEqual([status(), status('--iterations', '4-13')], [3, 0]);
    assert.equal(diff(plain, late, '--iterations', '17-18').steady.is_judged, false);
    assert.equal(diff(plain, serialLoop(solver(4), 1)).steady, null);
});

test('in real runs the planted line leads, and two mended runs do not differ', needsShared, () => {
    const read = (name) => importRun(sharedRun(`../cases/${name}`));
    const fixed = read('slow-mapper-fixed');
    const [first] = diff(read('slow-mapper'), fixed).steady.lines;
    assert.match(first.source, /solver.py:43$/);
    assert.deepEqual([first.change, first.cause], ['shorter', 'slow_mapper_call']);
    assert.deepEqual(realChanges(diff(fixed, read('drift-fixed'))), []);
});
