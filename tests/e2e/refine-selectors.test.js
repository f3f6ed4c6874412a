// The selectors that come from PIRA, on its own test cases and on graphs whose answers are plain.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { report } from '../support/answers.js';
import { run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const upstream = (name) => path.join(shared, 'traces/selection', name);
const read = (name) => fs.readFileSync(upstream(name), 'utf8');
const lines = (text) => text.split('\n').filter(Boolean).sort();
const select = (...words) => lines(report(['select', ...words]).stdout);

/** Logs with a node for each process, in which each call path is a range of its time. */
function logsOf(name) {
    const calls = JSON.parse(read(`${name}.profile.json`));
    const nodes = calls[0].inclusive_s.length;
    const folder = tempFolder();
    for (let node = 0; node < nodes; node++) {
        const log = new LegionLog({ node, nodes });
        const task = log.task('process', log.processor(), { start: 1, stop: 20e9 });
        const free = new Map([['', 10]]); // where each path's next callee starts
        for (const call of calls) {
            const caller = call.path.slice(0, -1).join();
            const start = free.get(caller) + 1;
            const stop = start + Math.round(call.inclusive_s[node] * 1e9);
            log.range(call.path.at(-1), task, start, stop);
            free.set(caller, stop).set(call.path.join(), start);
        }
        log.write(folder);
    }
    return folder;
}

/** From {name: [statements, ...callees]}. */
function writeGraph(functions) {
    const entries = Object.entries(functions).map(([name, [numStatements, ...callees]]) => [
        name,
        { callees, hasBody: true, meta: { numStatements } },
    ]);
    const file = path.join(tempFolder(), 'graph.mcg');
    const graph = { _MetaCG: { version: '2.0' }, _CG: Object.fromEntries(entries) };
    fs.writeFileSync(file, JSON.stringify(graph));
    return file;
}

for (const name of ['static_003', 'static_004', 'static_006']) {
    test(`statement aggregation gives PGIS's ${name}`, needsShared, () => {
        const chosen = select('statement_aggregation', '--call-graph', upstream(`${name}.mcg`));
        assert.deepEqual(chosen, lines(read(`${name}.afl`)));
    });
}

test("call sites give PGIS's filter for static_008", needsShared, () => {
    const flags = ['--call-graph', upstream('static_008.ipcg'), '--format', 'scorep'];
    const rules = select('statement_aggregation | call_sites', ...flags)
        .filter((line) => line !== 'EXCLUDE *' && line !== 'INCLUDE MANGLED')
        .map((line) => (line.startsWith('SCOREP_') ? line : `INCLUDE ${line}`));
    assert.deepEqual(rules.sort(), lines(read('static_008.spl')));
});

for (const name of ['dynamic_005', 'dynamic_007']) {
    test(`runtime refinement gives PGIS's ${name}`, needsShared, () => {
        const flags = ['--call-graph', upstream(`${name}.mcg`)];
        const chosen = select('runtime_refinement', logsOf(name), ...flags);
        assert.deepEqual(chosen, lines(read(`${name}.afl`)));
    });
}

test("a round gives LIDe's imbalance_003, and each setting has its effect", needsShared, () => {
    const given = JSON.parse(read('imbalance_parameters.json')).LIDe;
    const order = `metricType imbalanceThreshold relevanceThreshold contextStrategy contextStepCount
        childRelevanceStrategy childConstantThreshold childFraction`.split(/\s+/);
    const inputs = [logsOf('imbalance_003'), '--call-graph', upstream('imbalance_003.mcg')];
    const round = (changes) => {
        const values = order.map((key) => JSON.stringify(changes[key] ?? given[key]));
        return select(`lide_round(${values})`, ...inputs);
    };
    assert.deepEqual(round({}), lines(read('imbalance_003.afl')));
    assert.deepEqual(round({ contextStrategy: 'None' }), ['imbalanced', 'main']);
    assert.ok(round({ childRelevanceStrategy: 'All' }).includes('sleep'));
    assert.deepEqual(round({ relevanceThreshold: 0.5 }), ['main']);
    assert.ok(round({ metricType: 'Efficiency', imbalanceThreshold: 1.3 }).includes('imbalanced'));
    assert.deepEqual(round({ metricType: 'Efficiency', imbalanceThreshold: 1.4 }), ['main']);
});

test('aggregation counts each function once, in any shape of graph', () => {
    let seed = 7;
    const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
    const names = ['main', ...Array.from({ length: 80 }, (_, i) => `f${i}`)];
    const functions = Object.fromEntries(names.map((name) => [name, [1 + random(50)]]));
    names.slice(1).forEach((name, i) => functions[names[random(i + 1)]].push(name));
    for (let i = 0; i < 25; i++) functions[names[random(81)]].push(names[1 + random(80)]);
    const total = (name) => {
        const reached = new Set([name]);
        for (const each of reached) functions[each].slice(1).forEach((to) => reached.add(to));
        return [...reached].reduce((sum, each) => sum + functions[each][0], 0);
    };
    const graph = writeGraph(functions);
    const totals = names.map(total).sort((a, b) => a - b);
    const distinct = [...new Set(totals)];
    const thresholds = {
        '': distinct[distinct.length >> 1],
        '("median")': totals[totals.length >> 1],
        '("max")': totals.at(-1) >> 1,
        '("fixed", 100)': 100,
    };
    for (const [rule, least] of Object.entries(thresholds)) {
        const wanted = names.filter((name) => total(name) >= least).sort();
        assert.deepEqual(select(`statement_aggregation${rule}`, '--call-graph', graph), wanted);
    }
    const exact = distinct.map((value) => `metric("aggregated_statements", "==", ${value})`);
    const sound = `statement_aggregation("fixed", 0) & (${exact.join(' | ')})`;
    assert.equal(select(sound, '--call-graph', graph).length, names.length);
});

test('imbalance selects what the pass flags', () => {
    const chosen = select('by_name("even|skewed") |> imbalance', sample('imbalance'));
    assert.deepEqual(chosen, ['skewed']);
    const level = select('by_name("even|skewed") |> imbalance("<", 0.1)', sample('imbalance'));
    assert.deepEqual(level, ['even']);
});

test('a wrong rule, and a graph with no main, are explained', () => {
    const fails = (query, functions, message) => {
        const { status, stderr } = run(['select', query, '--call-graph', writeGraph(functions)]);
        assert.notEqual(status, 0);
        assert.match(stderr, message);
    };
    fails('statement_aggregation("mean")', { main: [1] }, /"mean"; use one of "unique_median"/);
    fails('statement_aggregation("fixed")', { main: [1] }, /"fixed", 200/);
    fails('statement_aggregation', { start: [1] }, /starts from main/);
});
