// `critline select`, on CaPI's cases, on graphs that are made here, and on a real run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { report } from '../support/answers.js';
import { importRun, run } from '../support/critline.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const given = (name) => path.join(shared, 'traces/selection', name);
const parsed = (name) => JSON.parse(fs.readFileSync(given(name), 'utf8'));
const select = (query, ...rest) => report(['select', query, ...rest]).stdout;
const names = (...args) =>
    select(...args)
        .split('\n')
        .slice(0, -1);

function write(name, text, folder = tempFolder()) {
    fs.writeFileSync(path.join(folder, name), text);
    return path.join(folder, name);
}

const graphOf = (functions) => ['--call-graph', write('graph.ipcg', JSON.stringify(functions))];
const calls = (...callees) => ({ callees, numStatements: 1 });
const small = graphOf({ main: calls('a', 'b') });

test("CaPI's cases give their names, and every version of a graph reads", needsShared, () => {
    for (const { graph, query, expected } of parsed('capi_cases.json'))
        assert.deepEqual(names(query, '--call-graph', given(graph)), expected, query);
    const flip = [given('flip_invocs.capi'), '--call-graph', given('flip_test.mcg')];
    assert.deepEqual(
        JSON.parse(select(...flip, '--format', 'json')),
        parsed('flip_invocs.expected.json'),
    );
    for (const graph of ['same_graph.v2.mcg', 'same_graph.v4.mcg']) {
        const query = 'by_path(".*input.c") & (by_name("bar") |> callees)';
        assert.deepEqual(names(query, '--call-graph', given(graph)), ['bar', 'baz']);
    }
});

test('imports are found beside their importer, once', () => {
    const folder = tempFolder();
    write('lib.capi', '!import("lib.capi") x = by_name("a|#")', folder);
    const file = write('q.capi', '!import("lib.capi")\n!instrument(%x, "fine:1-3,9")', folder);
    assert.deepEqual(JSON.parse(select(file, ...small, '--format', 'json')).selection, {
        a: [
            {
                flags: [],
                invocations: [
                    [1, 3],
                    [9, 9],
                ],
                measurement_level: 'fine',
                path: [],
            },
        ],
    });
});

test('a mistake is a failure, and so is a query that needs a profile and has none', () => {
    for (const [query, message] of [
        ['%% |> by_nmae("x")', /query:1:7: .*did you mean by_name\?/],
        ['slack("<", 1ms)', /needs measurements/],
    ]) {
        const { status, stderr } = run(['select', query, ...small]);
        assert.equal(status, 1, query);
        assert.match(stderr, message);
    }
});

test('a chain of calls may be deeper than any stack', () => {
    const chain = Array.from({ length: 200_000 }, (_, i) => [`f${i}`, calls(`f${i + 1}`)]);
    const query = 'by_name("f200000") |> on_call_path_to |> strongly_connected |> roots';
    assert.deepEqual(names(query, ...graphOf(Object.fromEntries(chain))), ['f0']);
});

test('measured selectors run just the passes that they need, and join a static graph', () => {
    const profile = importRun([sample('chain')]);
    const query = 'unused = slack("<", 1ms) by_kind("task") |> top(1, "critical_path_ns")';
    const { stdout, stderr } = report(['select', query, profile, '--explain']);
    assert.match(stderr, /^Passes: calls, clock, critical-path\n/);
    assert.match(stderr, /top \(critical_path_ns [\d.]+ ms\)/);
    assert.equal(stdout, 'main\n');
    const launchers = names('by_name("consume") |> callers(1)', profile);
    assert.deepEqual(launchers, ['consume', 'main']);
    const joined = graphOf({ outer: calls('consume') });
    assert.deepEqual(names('(slack("==", 0) |> callers(1)) - measured', profile, ...joined), [
        'outer',
    ]);
});
