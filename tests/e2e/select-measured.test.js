// Selectors on measurements, and the graphs of programs that are recorded here.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { report } from '../support/answers.js';
import { importRun } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';

const names = (...args) =>
    report(['select', ...args])
        .stdout.split('\n')
        .slice(0, -1);

function write(name, content) {
    const file = path.join(tempFolder(), name);
    fs.writeFileSync(file, JSON.stringify(content));
    return file;
}

function record(compiler, flags, input) {
    const program = path.join(tempFolder(), 'app');
    const words = ['-g', '-finstrument-functions', '-rdynamic', ...flags, '-', '-o', program];
    execFileSync(compiler, words, { input });
    report(['record', '-o', `${program}.db`, '--', program]);
    return `${program}.db`;
}

test('each selector of time or count reads its own figure', () => {
    const span = (name, ts, dur) => ({ name, ts, dur, ph: 'X', pid: 1, tid: 1 });
    const spans = [span('outer', 0, 100), span('inner', 10, 40), span('inner', 55, 30)];
    const profile = importRun([write('trace.json', spans)]);
    for (const [query, expected] of [
        ['total_time("==", 70us)', 'inner'],
        ['total_time(">", 70us)', 'outer'],
        ['self_time("==", 30us)', 'outer'],
        ['mean_time("==", 35us)', 'inner'],
        ['count("==", 2)', 'inner'],
        ['count("<", 2)', 'outer'],
    ])
        assert.deepEqual(names(query, profile), [expected], query);
    const waiting = 'by_kind("task") |> waiting_time(">", 500ms)';
    assert.deepEqual(names(waiting, importRun([sample('chain')])), ['main']);
});

test('the kinds of common caller differ in the ways that they must have to one side alone', () => {
    const callees = {
        lowest: ['x', 'y'],
        distinct: ['lowest', 'x', 'y'],
        partial: ['lowest', 'x'],
        any: ['distinct', 'partial'],
    };
    const graph = Object.entries(callees).map(([name, list]) => [name, { callees: list }]);
    const file = write('graph.ipcg', Object.fromEntries(graph));
    const common = (selector) =>
        names(`[by_name("x"), by_name("y")] |> ${selector}`, '--call-graph', file).join(' ');
    assert.equal(common('common_caller'), 'any distinct lowest partial x y');
    assert.equal(common('common_caller_partial'), 'distinct lowest partial x y');
    assert.equal(common('common_caller_distinct'), 'distinct lowest x y');
});

test('a recorded C++ run joins the mangled names of a static graph, overloads apart', () => {
    const profile = record(
        'g++',
        ['-xc++'],
        `namespace grid { void solve(int) {} void solve(double) {} void unused() {} }
         int main() { delete new int; grid::solve(1); grid::solve(2); grid::solve(0.5); }`,
    );
    const [whole, real, unused] = ['_ZN4grid5solveEi', '_ZN4grid5solveEd', '_ZN4grid6unusedEv'];
    const graph = write('graph.ipcg', { main: { callees: [whole, real, unused] } });
    const chosen = (query) => names(`by_name("grid::.*") ${query}`, profile, '--call-graph', graph);
    assert.deepEqual(chosen('|> count("==", 2)'), [whole]);
    assert.deepEqual(chosen('|> count("==", 1)'), [real]);
    assert.deepEqual(chosen('- measured'), [unused]);
});

test('an OpenMP region is called by the function that opens it', () => {
    const profile = record(
        'gcc',
        ['-fopenmp', '-xc'],
        `void work(void) {}
         void prepare(void) {}
         void solve(void) {
             prepare();
             #pragma omp parallel num_threads(2)
             work();
         }
         int main(void) { solve(); }`,
    );
    const region = 'by_name("parallel.*")';
    assert.deepEqual(names(`(${region} |> callers(1)) - ${region}`, profile), ['solve']);
    assert.deepEqual(names('(by_name("main") |> callees) & by_name("work")', profile), ['work']);
});
