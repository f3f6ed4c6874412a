// Time in which a recorded thread had no core is told from work, from sleep and from the runtime.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, run } from '../support/critline.js';
import { tempFolder } from '../support/paths.js';
import {
    MPI_CALL,
    MPI_NOTE,
    mpiCall,
    mpiInit,
    record,
    RECORD,
    recorderLog,
} from '../support/recorder-log.js';

const MS = 1_000_000;
const WORKER = { kind: 2 };
const BARRIER = { kind: 2 };
const IMPLICIT = 2;

const ns = (ms) => Math.round(ms * MS);
const inMs = (time) => Math.round(time / 10_000) / 100;
const event = (name, ms, details) => record(RECORD[name], ns(ms), details);

/** The kernel's totals for a thread. With `queued: null` it does not say that one. */
function sample(ms, { cpu = 0, sleeps = 0, preemptions = 0, queued = 0 } = {}) {
    const fields = [ns(cpu), sleeps, preemptions, ...(queued === null ? [] : [ns(queued)])];
    return event('scheduling', ms, { fields });
}

function profileOf(...threads) {
    const log = path.join(tempFolder(), 'process-0.crl');
    fs.writeFileSync(log, recorderLog(threads));
    return importRun(log);
}

function answer(...args) {
    const { status, stdout, stderr } = run([...args, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

const causes = (profile) =>
    answer('report', profile)
        .findings.filter((finding) => !finding.overlaps)
        .map((finding) => `${finding.code} ${inMs(finding.cost_ns)}`);

/** One range of 100 ms, at whose end the kernel says `totals`. */
function oneRange(totals) {
    return profileOf([
        sample(0, { queued: totals.queued === null ? null : 0 }),
        event('rangePush', 0, { text: 'solve' }),
        sample(100, totals),
        event('rangePop', 100),
    ]);
}

/** The worker reaches a barrier at 20 ms, and the main thread leaves it at 100 ms. */
function lateWakeUp(mainTotals, workerTotals = { cpu: 100 }) {
    const join = (task) => ({ flags: IMPLICIT, fields: [0, task, 1] });
    return profileOf(
        [
            sample(0),
            event('parallelBegin', 0, { fields: [0, 1] }),
            event('implicitBegin', 0, join(2)),
            sample(10, { cpu: 10 }),
            event('waitBegin', 10, BARRIER),
            sample(100, mainTotals),
            event('waitEnd', 100, BARRIER),
            event('implicitEnd', 100),
            event('parallelEnd', 100, { fields: [0, 1] }),
        ],
        [
            sample(0.001),
            event('threadBegin', 0.001, WORKER),
            event('implicitBegin', 0.001, join(3)),
            sample(20, { cpu: 20 }),
            event('waitBegin', 20, BARRIER),
            sample(100, workerTotals),
        ],
    );
}

test('time without a core is taken out of the work, and named', () => {
    const profile = oneRange({ cpu: 40, preemptions: 9, queued: 60 });
    assert.deepEqual(causes(profile), ['descheduled 60']);
    const { by_range, by_name, explained_share } = answer('path', profile);
    assert.deepEqual([inMs(by_range[0].ns), inMs(by_name[0].gap_ns), explained_share], [40, 60, 1]);
    const [{ details }] = query(profile, "SELECT details FROM tracks WHERE kind = 'processor'");
    assert.deepEqual(JSON.parse(details), { cpu_time_ns: 40 * MS, descheduled_ns: 60 * MS });
});

test('a call that may be waiting for an absent rank is not put down to its core', () => {
    const message = { peer: 1, size: 4 };
    const notes = [MPI_NOTE.receive, MPI_NOTE.status].map((sort) => [sort, message]);
    const [begin, ...rest] = mpiCall(MPI_CALL.recv, ns(1), ns(100), notes);
    const profile = profileOf([
        sample(0),
        ...mpiInit(0, ns(1), 0, 2),
        sample(1, { cpu: 1 }),
        begin,
        sample(100, { cpu: 40, preemptions: 9, queued: 60 }),
        ...rest,
    ]);
    assert.deepEqual(causes(profile), ['communication 99']);
    // MPI_Init meets the absent rank too.
    assert.equal(inMs(answer('path', profile).absent_ns), 100);
});

test('a thread that sleeps is descheduled only for as long as it then queues', () => {
    const asleep = oneRange({ cpu: 1, sleeps: 1 });
    assert.deepEqual(causes(asleep), []);
    assert.deepEqual(query(asleep, "SELECT id FROM tracks WHERE kind = 'counter'"), []);
    assert.deepEqual(causes(oneRange({ cpu: 1, sleeps: 1, queued: 30 })), ['descheduled 30']);
});

test('a core that is taken with no queue, as by a hypervisor, counts too', () => {
    assert.deepEqual(causes(oneRange({ cpu: 70 })), ['descheduled 30']);
});

test('where the kernel gives no queued time, only a thread that never slept is judged', () => {
    const judged = (switches) => causes(oneRange({ cpu: 70, queued: null, ...switches }));
    assert.deepEqual(judged({ preemptions: 3 }), ['descheduled 30']);
    assert.deepEqual(judged({ preemptions: 3, sleeps: 1 }), []);
    assert.deepEqual(judged({}), []);
});

test('no more is lost than the time off the core, whatever the log says', () => {
    assert.deepEqual(causes(oneRange({ cpu: 90, sleeps: 1, queued: 9e12 })), ['descheduled 10']);
    assert.deepEqual(causes(oneRange({ cpu: 9e12, preemptions: 1, queued: 50 })), []);
});

test('a late wake-up is neither a stall nor the runtime if the thread had no core', () => {
    const profile = lateWakeUp({ cpu: 10, sleeps: 1, queued: 80 });
    assert.deepEqual(causes(profile), ['descheduled 80']);
    const { findings, explained_ns, path_ns } = answer('report', profile);
    assert.equal(explained_ns, path_ns);
    assert.ok(!findings.some(({ code }) => code === 'long_wait'));
});

test('the thread that has to wake another holds it up too', () => {
    const profile = lateWakeUp({ cpu: 10, sleeps: 1 }, { cpu: 20, preemptions: 1, queued: 80 });
    assert.deepEqual(causes(profile), ['descheduled 80']);
});

test('what the lack of a core does not account for is still a stall', () => {
    assert.deepEqual(causes(lateWakeUp({ cpu: 10, sleeps: 1 })), ['stall 80']);
    const partly = lateWakeUp({ cpu: 10, sleeps: 1, queued: 30 });
    assert.deepEqual(causes(partly), ['stall 50', 'descheduled 30']);
});

test('why splits a gap as the path does', () => {
    const profile = lateWakeUp({ cpu: 10, sleeps: 1, queued: 30 });
    const [{ id }] = query(
        profile,
        `SELECT id FROM named_intervals WHERE name = 'barrier' AND start_ns = ${ns(10)}`,
    );
    const { gaps } = answer('why', profile, String(id));
    assert.deepEqual(
        gaps.map((gap) => `${gap.reason} ${inMs(gap.stop_ns - gap.start_ns)}`),
        ['stall 50', 'descheduled 30'],
    );
});

test('what-if scales the lost time, apart from the work and from a stall', () => {
    const predicted = (profile, ...scales) =>
        inMs(answer('what-if', profile, ...scales.flatMap((s) => ['--scale', s])).predicted_ns);
    const work = oneRange({ cpu: 40, preemptions: 9, queued: 60 });
    assert.equal(predicted(work, 'descheduled=0'), 40);
    assert.equal(predicted(work, 'solve=0.5'), 50);
    assert.equal(predicted(work, 'solve=0.5', 'gap:descheduled=0'), 20);
    assert.equal(answer('what-if', work, '--scale', 'descheduled=0').scales[0].matches, 1);

    const wakeUp = lateWakeUp({ cpu: 10, sleeps: 1, queued: 30 });
    assert.equal(predicted(wakeUp, 'gap:descheduled=0'), 70);
    assert.equal(predicted(wakeUp, 'gap:stall=0'), 50);
});

test('brief losses between two samples go to the waits before the work', () => {
    const records = [sample(0)];
    for (let ms = 0; ms < 10; ms++) {
        records.push(
            event('rangePush', ms, { text: 'solve' }),
            event('rangePop', ms + 0.6),
            event('waitBegin', ms + 0.6, BARRIER),
            sample(ms + 1, { cpu: 0.7 * (ms + 1), preemptions: ms + 1, queued: 0.3 * (ms + 1) }),
            event('waitEnd', ms + 1, BARRIER),
        );
    }
    const { by_range, by_gap } = answer('path', profileOf(records));
    assert.equal(inMs(by_range[0].ns), 6);
    assert.equal(inMs(by_gap.find(({ reason }) => reason === 'descheduled').ns), 3);
});

test('a cut keeps the lost time that the whole path has there', () => {
    const cut = path.join(tempFolder(), 'cut.db');
    const profile = oneRange({ cpu: 40, preemptions: 9, queued: 60 });
    assert.equal(run(['export', profile, '--stop', '50ms', '-o', cut]).status, 0);
    const [scoped] = answer('report', profile, '--stop', '50ms').findings;
    assert.deepEqual(causes(cut), [`descheduled ${inMs(scoped.cost_ns)}`]);
});

test('why divides a gap as the path does, though a sample outlasts the gap', () => {
    const join = (task) => ({ flags: IMPLICIT, fields: [0, task, 1] });
    const profile = profileOf(
        [
            sample(0),
            event('parallelBegin', 0, { fields: [0, 1] }),
            event('implicitBegin', 0, join(2)),
            sample(10, { cpu: 10 }),
            event('waitBegin', 10, BARRIER),
            event('waitEnd', 100, BARRIER),
            event('implicitEnd', 150),
            sample(150, { cpu: 60, sleeps: 1, queued: 42 }),
            event('parallelEnd', 150, { fields: [0, 1] }),
        ],
        [
            sample(0.001),
            event('threadBegin', 0.001, WORKER),
            event('implicitBegin', 0.001, join(3)),
            sample(20, { cpu: 20 }),
            event('waitBegin', 20, BARRIER),
            sample(100, { cpu: 100 }),
        ],
    );
    execFileSync('sqlite3', [profile, `DELETE FROM counters WHERE time_ns = ${ns(100)}`]);
    const [wait] = query(profile, `SELECT id FROM intervals WHERE start_ns = ${ns(10)}`);
    const { gaps } = answer('why', profile, String(wait.id));
    const { steps } = answer('path', profile, '--scope', 'full');
    const lost = (list) =>
        list.filter(({ reason }) => reason === 'descheduled').map((gap) => inMs(gap.start_ns));
    assert.deepEqual(lost(gaps), [58]);
    assert.ok(lost(steps).includes(58), String(lost(steps)));
});
