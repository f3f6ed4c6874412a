// What-if answers for the typical iteration, and a scope of iterations chooses what a name means.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sharedRun, tempFolder } from '../support/paths.js';
import { MS, serialLoop } from '../support/serial-loop.js';

const json = (...args) => JSON.parse(run([...args, '--json']).stdout);
const loop = serialLoop([
    ['load', 'app.py:1', (i) => (i ? 0 : 200)],
    ['flux', 'app.py:2', 6],
    ['advance', 'app.py:3', 4],
    ['save', 'app.py:4', (i) => (i === 15 ? 50 : 0)],
]);

test('what-if gives the typical iteration only what it gains itself', () => {
    const typical = (...flags) => json('what-if', loop, '--scale', ...flags).typical;
    const { recorded_ns, predicted_ns } = typical('flux=0.5');
    assert.deepEqual([recorded_ns, predicted_ns], [10 * MS, 7 * MS]);
    assert.equal(typical('flux=0.5', '--iterations', '5-6').predicted_ns, 7 * MS);
    assert.equal(typical('load=0').predicted_ns, 10 * MS);
    assert.equal(typical('save=0').predicted_ns, 10 * MS);
    assert.equal(typical('flux=0.5', '--end', 'save'), null);
    assert.equal(typical('flux=0.5', '--stop', '100ms'), null);
    assert.match(
        run(['what-if', loop, '--scale', 'flux=0.5']).stdout,
        /A typical iteration goes from 10.0 ms to 7.00 ms, which is 3.00 ms \(30.0%\) shorter/,
    );
});

test('a second chain of the loop that the first never waits for still sets its pace', () => {
    const log = new LegionLog();
    for (const [name, ms] of Object.entries({ slow: 10, quick: 8 })) {
        const processor = log.processor();
        for (let i = 0, before; i < 24; i++) {
            const times = { start: MS + i * ms * MS, stop: MS + (i + 1) * ms * MS };
            before = log.task(name, processor, { critical: before?.fevent, ...times });
        }
    }
    const profile = importRun(log.write(tempFolder()));
    const typical = (scale) =>
        json('what-if', profile, '--iteration', 'slow', '--scale', scale).typical;
    assert.equal(typical('slow=0.5').predicted_ns, 8 * MS);
    assert.equal(typical('slow=0.5').low_ns, 5 * MS);
    assert.equal(typical('quick=2').predicted_ns, 16 * MS);
    assert.equal(typical('quick=0.5').predicted_ns, 10 * MS);
});

test('why and show take the last work of those iterations', () => {
    const { start_ns, stop_ns } = json('iterations', loop).iterations[6];
    for (const command of ['why', 'show']) {
        for (const name of ['flux', 'source:app.py:2']) {
            const found = json(command, loop, name, '--iterations', '5-6');
            assert.ok(found.start_ns >= start_ns && found.stop_ns <= stop_ns, command);
        }
        const { stderr } = run([command, loop, 'save', '--iterations', '5-6']);
        assert.match(stderr, /"save" ran only outside/);
    }
});

test("a search by line lists the line's instances only if asked", needsShared, () => {
    const heat = importRun(sharedRun('../cases/cupynumeric-heat'));
    const kinds = (query) => json('search', heat, query).kinds.map(({ kind }) => kind);
    assert.ok(kinds('source:heat.py:11').includes('task'));
    assert.ok(!kinds('source:heat.py:11').includes('instance'));
    assert.deepEqual(kinds('source:heat.py:11 kind:instance'), ['instance']);
});

test("what-if does not speak of OpenMP's blocks for a Legion run", needsShared, () => {
    const profile = importRun(sharedRun('../cases/blocking-fixed'));
    const { range_reasons } = json('what-if', profile, '--scale', 'main=0.5');
    const { message } = range_reasons.find(({ code }) => code === 'unknown_order');
    assert.match(message, /^A processor may take its ready tasks/);
});
