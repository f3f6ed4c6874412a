// What-if's range, its targets, and the order in which a Legion processor takes its tasks.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const chain = importRun(sample('chain'));

const predict = (profile, ...scales) =>
    answer('what-if', profile, ...scales.map((scale) => `--scale=${scale}`));
const rangeOf = ({ low_ns, predicted_ns, high_ns }) =>
    [low_ns, predicted_ns, high_ns].map((ns) => Math.round(ns / MS));
const reasonsOf = ({ range_reasons }) => range_reasons.map(({ code }) => code);

/** A Chrome trace with no flows, from spans of [thread, name, start, stop] in ms. */
function threads(...spans) {
    const file = path.join(tempFolder(), 'trace.json');
    const events = spans.map(([tid, name, start, stop]) => {
        return { ph: 'X', pid: 1, tid, name, ts: start * 1000, dur: (stop - start) * 1000 };
    });
    fs.writeFileSync(file, JSON.stringify(events));
    return importRun([file]);
}

/** A Legion run, in which `main` launches all at once. `fill` gets `task(name, cpu, ...)`. */
function legionRun(fill) {
    const log = new LegionLog();
    const main = log.task('main', log.processor('I/O'), { start: 0, stop: 1000 });
    const cpus = [log.processor(), log.processor()];
    log.join('EventMergerInfo', main, 600, [main.fevent]); // With no event record, waits are unseen.
    fill((name, cpu, start, stop, { after, ready = after?.stop ?? 500 } = {}) => {
        const times = { create: 500, ready, start: start * MS + 1000, stop: stop * MS + 1000 };
        return log.task(name, cpus[cpu], {
            ...times,
            creator: main.fevent,
            critical: after?.fevent,
        });
    });
    const folder = tempFolder();
    log.write(folder);
    return importRun([folder]);
}

test('where a thread may have waited unseen, the range allows that it did', () => {
    const profile = threads([1, 'join', 0, 1000], [2, 'work', 10, 810], [2, 'tidy', 810, 820]);
    const faster = predict(profile, 'work=0.5');
    assert.deepEqual(rangeOf(faster), [600, 1000, 1000]);
    assert.deepEqual(reasonsOf(faster), ['little_known', 'unexplained']);
    assert.equal(faster.explained_share, answer('path', profile).explained_share);
    assert.deepEqual(rangeOf(predict(profile, 'work=2')).slice(2), [1800]);
    assert.deepEqual(rangeOf(predict(profile, 'tidy=0')), [990, 1000, 1000]);
    for (const same of [predict(profile), predict(profile, 'work=1', 'join=1')])
        assert.deepEqual([same.low_ns, same.predicted_ns, same.high_ns], Array(3).fill(1000 * MS));
    const { stdout } = report(['what-if', profile, '--scale=work=0.5']);
    assert.match(
        stdout,
        /WARNING: The logs explain only.*Range +600 ms to 1\.00 s.*Why the range/s,
    );
});

test('a speed-up of what may have been a wait earns nothing for sure', () => {
    const profile = threads([1, 'join', 0, 1000], [2, 'work', 0, 300], [2, 'work', 600, 900]);
    const [low, predicted, high] = rangeOf(predict(profile, 'join=0'));
    assert.ok(low <= predicted && predicted <= 900 && high >= 900, `${[low, predicted, high]}`);
});

test('a stall is no wait for work that outlasts it', needsShared, () => {
    const slow = importRun(path.join(shared, 'traces/legion/chain-slow-decoy'));
    const { low_ns, predicted_ns, recorded_ns } = predict(slow, 'decoy=0.05');
    assert.equal(predicted_ns - low_ns, Math.floor((recorded_ns - predicted_ns) / 40));
});

test('a stall may swallow a change before it, and can itself be scaled', () => {
    const { recorded_ns, predicted_ns, high_ns } = predict(chain, 'produce=0');
    assert.deepEqual([predicted_ns < recorded_ns, high_ns], [true, recorded_ns]);
    assert.equal(predict(chain, 'produce=2').low_ns, recorded_ns);
    const stalled = answer('path', chain).stall_ns;
    const without = predict(chain, 'stall=0');
    assert.equal(without.scales[0].matches, 1);
    const gain = recorded_ns - without.predicted_ns;
    assert.ok(gain > 0.9 * stalled && gain <= 1.01 * stalled, `${gain} of ${stalled}`);
});

test('a log that shows next to nothing says so', needsShared, () => {
    const kinds = ['task', 'kernel', 'copy', 'runtime'].map((kind) => `kind:${kind}=0`);
    const found = predict(
        importRun(path.join(shared, 'traces/legion-public/taco-2022-2node-gpu')),
        ...kinds,
    );
    assert.equal(reasonsOf(found)[0], 'little_known');
    assert.ok(found.low_ns < found.recorded_ns / 10 && found.high_ns > found.recorded_ns * 0.9);
});

test('every label in the tables is a target, whatever the spaces', () => {
    const same = (...scales) => {
        const [first, ...others] = scales.map((scale) => predict(chain, scale));
        assert.ok(first.predicted_ns < first.recorded_ns, scales[0]);
        for (const other of others) assert.equal(other.predicted_ns, first.predicted_ns, scales[0]);
    };
    same('consume=0.5', ' consume = 0.5 ', 'consume (task)=0.5');
    same('kind:runtime=0', 'runtime=0', 'kind: runtime =0');
    same('gap:dispatch=0', 'dispatch=0', 'dispatch (gap)=0');
    assert.equal(predict(chain, 'consume (copy)=0').scales[0].matches, 0);
    assert.equal(predict(chain, ' consume =1').scales[0].target, 'consume');
    for (const [label, message] of [
        ['unknown', /do not say what that time went to/],
        ['Unexplained', /do not say what that time went to/],
        ['gap', /by their reason/],
        ['Consum (task)', /named "Consum"; did you mean "consume"/],
    ])
        assert.match(run(['what-if', chain, `--scale=${label}=0`]).stderr, message);
});

test("a run's own name comes before any other reading", () => {
    const profile = threads([1, 'runtime', 0, 100], [1, 'f (task)', 100, 300], [1, ' g', 300, 700]);
    const times = ['runtime=0', 'f (task)=0', ' g=0'].map((scale) => predict(profile, scale));
    assert.deepEqual(
        times.map(({ predicted_ns }) => predicted_ns / MS),
        [600, 500, 300],
    );
});

test('activities are targets', needsShared, () => {
    const profile = importRun(path.join(shared, 'traces/chrome/kineto-a100-alexnet.json.gz'));
    const [byActivity, byKind] = ['GPU compute=900', 'kind:kernel=900'].map((scale) =>
        predict(profile, scale),
    );
    assert.ok(byActivity.predicted_ns > byActivity.recorded_ns);
    assert.equal(byActivity.predicted_ns, byKind.predicted_ns);
});

test('the network is the time between nodes', () => {
    const logs = [0, 1].map((node) => new LegionLog({ node, nodes: 2 }));
    const send = logs[0].task('send', logs[0].processor(), { start: 0, stop: 100 * MS });
    const times = { create: 50 * MS, ready: 100.4 * MS, start: 100.4 * MS, stop: 200 * MS };
    logs[1].task('receive', logs[1].processor(), {
        ...times,
        creator: send.fevent,
        critical: send.fevent,
    });
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    const profile = importRun([folder]);
    assert.equal(predict(profile, 'kind:network=0').predicted_ns, 199.6 * MS);
    assert.equal(predict(profile, 'kind:network=11').predicted_ns, 204 * MS);
    assert.equal(predict(chain, 'kind:network=0').scales[0].matches, 0);
});

test('it follows a chosen end', () => {
    const until = (end, scale) => answer('what-if', chain, '--end', end, '--scale', scale);
    const { start_ns, stop_ns, end_id } = answer('path', chain, '--end', 'decoy');
    const later = until('decoy', 'consume=0');
    assert.deepEqual(
        [later.recorded_ns, later.predicted_ns, later.end_id],
        [stop_ns - start_ns, stop_ns - start_ns, end_id],
    );
    assert.ok(until('decoy', 'decoy=0').predicted_ns < later.predicted_ns - 50 * MS);
});

test('a processor does not wait for a task that is no longer ready first', () => {
    const profile = legionRun((task) => {
        const produce = task('produce', 0, 0, 10);
        task('first', 1, 0, 20);
        task('consume', 1, 20, 30, { after: produce });
        task('other', 1, 30, 130, { ready: 25 * MS });
    });
    assert.equal(rangeOf(predict(profile, 'produce=10'))[1], 135);
});

test('the range allows that a task may run on any processor, unless the run shows otherwise', () => {
    const smallTasks = (task) => {
        for (let start = 0; start < 200; start += 20) task('small', 1, start, start + 20);
    };
    const busy = legionRun((task) => [task('big', 0, 0, 200), smallTasks(task)]);
    const open = predict(busy, 'big=0.2');
    assert.deepEqual([rangeOf(open), reasonsOf(open)], [[120, 200, 200], ['unknown_mapping']]);
    const idle = legionRun((task) => [
        task('big', 0, 150, 200, { ready: 150 * MS }),
        smallTasks(task),
    ]);
    assert.deepEqual(rangeOf(predict(idle, 'small=2')), [395, 400, 405]);
});

function assertGapsGainTheirOwnTime(profile) {
    const { steps } = answer('path', profile, '--scope=full');
    for (const reason of ['launch', 'trigger', 'dispatch', 'network', 'descheduled', 'stall']) {
        const onPath = steps
            .filter((step) => step.reason === reason)
            .reduce((sum, { start_ns, stop_ns }) => sum + stop_ns - start_ns, 0);
        const { recorded_ns, predicted_ns } = predict(profile, `gap:${reason}=0`);
        const gain = recorded_ns - predicted_ns;
        assert.ok(gain >= 0 && gain <= onPath, `${reason} gains ${gain} of ${onPath}`);
    }
}

test('removing gaps gains no more than the path spends in them', () => {
    for (const name of ['chain', 'chain-slow-decoy', 'imbalance', 'ranges', 'stencil-2node'])
        assertGapsGainTheirOwnTime(importRun(sample(name)));
});

test('stalls off the path gain only at the low end, by overtaking', needsShared, () => {
    const profile = importRun(path.join(shared, 'traces/legion/stencil-4node'));
    assertGapsGainTheirOwnTime(profile);
    const found = predict(profile, 'gap:stall=0');
    assert.equal(found.predicted_ns, found.recorded_ns);
    assert.ok(found.low_ns < found.recorded_ns - 200 * MS);
    assert.deepEqual(reasonsOf(found), ['overtaking']);
});
