// What the report says of slow iterations of each sort, and of the work of a line that has waste.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer } from '../support/answers.js';
import { serialLoop } from '../support/serial-loop.js';

/** The two functions give each iteration's milliseconds. */
function findingsOf(solve, write) {
    const profile = serialLoop(
        [
            ['solve', 'app.py:1', solve],
            ['write', 'app.py:2', write],
        ],
        60,
    );
    const { findings } = answer('report', profile).steady;
    return Object.fromEntries(findings.toReversed().map((own) => [own.code, own]));
}

test('a lasting slowdown is told by its first iteration', () => {
    const lasting = findingsOf((i) => (i >= 40 ? 30 : 10), 1).slow_iterations;
    assert.match(lasting.title, /^From iteration 40 on, each took 31.0 ms instead of 11.0 ms/);
    assert.equal(lasting.subject.source, 'app.py:1');
    const passing = findingsOf((i) => (i >= 20 && i < 40 ? 30 : 10), 1).slow_iterations;
    assert.match(passing.title, /^Iterations 20 to 39 took 31.0 ms/);
});

test('an outlier is named, and changes neither the mean nor the cause of the others', () => {
    const write = (i) => (i % 10 === 9 ? 30 : 1);
    const { title, notes } = findingsOf((i) => (i === 33 ? 600 : 10), write).slow_iterations;
    assert.match(title, /^Iteration 33 took 601 ms instead of 11.0 ms, mostly because of solve/);
    assert.match(notes[0].text, /^Iterations 9, 19, 29, 39, 49, 59 took 40.0 ms .* of write/);
});

test("the gain from faster work is of all the line's work, with its waste", () => {
    const { title } = findingsOf((i) => (i >= 30 ? 28 : 8), 2).long_task;
    assert.match(
        title,
        /takes 18.0 ms of each iteration, of which other findings count 10.0 ms; .* 45%/,
    );
});
