// `critline imbalance`, on real runs and on runs whose shares are planted.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, query } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const named = ({ rows }, wanted) => rows.find(({ name }) => name === wanted);
const near = (value, wanted, by) => assert.ok(Math.abs(value - wanted) <= by, `${value}`);

/** Each node is a list of processors, and each of those a list of [name, start, stop, waits]. */
function writeRun(...nodes) {
    const folder = tempFolder();
    nodes.forEach((processors, node) => {
        const log = new LegionLog({ node, nodes: nodes.length });
        for (const tasks of processors) {
            const cpu = log.processor();
            for (const [name, start, stop, waits] of tasks)
                log.task(name, cpu, { start: start * MS, stop: stop * MS, waits });
        }
        log.write(folder);
    });
    return folder;
}

const measure = (...nodes) => answer('imbalance', writeRun(...nodes));
const during = (input, start, stop) =>
    answer('imbalance', input, '--start', `${start}ms`, '--stop', `${stop}ms`);

const work = (length) => [['work', 10, 10 + length]];

test('each launch of skewed is flagged with its long task, and even is not', () => {
    const profile = importRun([sample('imbalance')]);
    const found = answer('imbalance', profile);
    const long = query(
        profile,
        "SELECT id FROM named_intervals WHERE name = 'skewed' AND stop_ns - start_ns > 60e6",
    ).map(({ id }) => id);
    const skewed = found.launches.filter(({ name }) => name === 'skewed');
    assert.equal(long.length, 5);
    assert.deepEqual(new Set(skewed.map(({ straggler }) => straggler.interval_id)), new Set(long));
    for (const launch of skewed) near(launch.gain_ns, 45 * MS, MS);
    near(named(found, 'skewed').gain_ns, 225 * MS, MS);
    assert.ok(!found.launches.some(({ name }) => name === 'even'));
    const { imbalanced, launch_count } = named(found, 'even');
    assert.deepEqual([imbalanced, launch_count], [false, 5]);

    const facts = query(`${profile}.results/imbalance.db`, 'SELECT * FROM named_facts');
    const fact = facts.find(({ interval_id }) => interval_id === skewed[0].straggler.interval_id);
    assert.deepEqual([fact.key, fact.value], ['imbalance_ns', skewed[0].gain_ns]);
    assert.match(report(['imbalance', profile]).stdout, /225 ms .* skewed \(in 5 of 5 launches\)/);
    const finding = answer('report', profile).findings.find((f) => f.code === 'load_imbalance');
    assert.ok(finding.evidence.some(({ link }) => long.includes(link.interval_id)));
});

test('a loop is flagged, and its region because of it', needsShared, () => {
    const found = answer('imbalance', path.join(shared, 'traces/ompt/for_imbalanced.timed.log'));
    near(named(found, 'loop 1').gain_ns, 15 * MS, MS / 2);
    assert.equal(named(found, 'loop 1').because_of, null);
    assert.equal(named(found, 'parallel 1').because_of, 'loop 1');
    assert.equal(named(found, 'main thread'), undefined);
});

test('the three metrics have their published values', () => {
    const cases = [
        [[4, 6], 0.3333, 1.2, 0.2],
        [[2, 2, 2, 2, 2, 45], 0.9556, 4.9091, 1.7482],
    ];
    for (const [lengths, percentage, efficiency, variation] of cases) {
        const { workers } = named(measure(lengths.map(work)), 'work');
        near(workers.percentage, percentage, 1e-4);
        near(workers.efficiency, efficiency, 1e-4);
        near(workers.variation, variation, 1e-4);
    }
});

test('an idle worker counts, except for LIDe, and one with other work does not', () => {
    const found = measure([work(90), work(90), [['early', 1, 2]], [['other', 10, 100]]]);
    const { idle_count, workers, lide_percentage, gain_ns } = named(found, 'work');
    assert.deepEqual([idle_count, workers.count, gain_ns], [1, 3, 30 * MS]);
    assert.equal(lide_percentage, 0);
});

test('work that is serial is not imbalanced, though it changes processor', () => {
    const { serial, imbalanced } = named(measure([work(10), [['work', 20, 100]]]), 'work');
    assert.deepEqual([serial, imbalanced], [true, false]);
});

test('what runs on one worker of each node is compared across nodes', () => {
    const node = (length) => [work(length), [['early', 1, 2]]];
    assert.equal(named(measure(node(50), node(50)), 'work').imbalanced, false);
    const { across, gain_ns, straggler } = named(measure(node(50), node(90)), 'work');
    assert.deepEqual([across, gain_ns, straggler.node], ['nodes', 20 * MS, 1]);
});

test('waiting is not load', () => {
    const wait = { wait_start: 30 * MS, wait_ready: 90 * MS, wait_end: 90 * MS };
    const found = measure([work(80), [['work', 10, 90, [wait]]]]);
    const { gain_ns, lide_percentage } = named(found, 'work');
    assert.deepEqual([gain_ns, lide_percentage], [30 * MS, 0]);
});

test("a window gets its part of a straggler's tail, though the others ended before it", () => {
    const folder = writeRun([work(20), work(20), work(20), work(80)]);
    const gain = (start, stop) => named(during(folder, start, stop), 'work').gain_ns / MS;
    assert.deepEqual([gain(10, 30), gain(10, 50), gain(50, 90)], [0, 15, 30]);
});

test("a window's edge makes no imbalance of even work that is staggered", () => {
    const folder = writeRun([[['work', 10, 50]], [['work', 30, 70]]]);
    assert.equal(named(during(folder, 10, 40), 'work').imbalanced, false);
});

test('only the chosen nodes are compared', () => {
    const folder = writeRun([work(20)], [work(20)], [work(80)]);
    const gain = (nodes) => named(answer('imbalance', folder, '--nodes', nodes), 'work').gain_ns;
    assert.deepEqual([gain('0,1'), gain('1,2')], [0, 30 * MS]);
});

test('the gains of launches add up over windows that cut them', () => {
    const profile = importRun([sample('imbalance')]);
    const total = ({ launches }) => launches.reduce((sum, { gain_ns }) => sum + gain_ns, 0);
    const whole = answer('imbalance', profile);
    const middle = `${whole.launches[0].straggler.stop_ns - 10 * MS}ns`;
    const halves = ['--stop', '--start'].map((flag) => answer('imbalance', profile, flag, middle));
    assert.equal(total(halves[0]) + total(halves[1]), total(whole));
    assert.equal(halves[0].launches.length + halves[1].launches.length, whole.launches.length + 1);
});
