// Each kind of event record leads the path to the right origin, on one node and across two.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { tempFolder } from '../support/paths.js';

const records = {
    EventPoisonInfo: 'result:u64 fevent:u64 performed:time',
    ReservationAcquireInfo: 'result:u64 fevent:u64 precondition:u64 performed:time reservation:u64',
    InstanceReadyInfo: 'result:u64 precondition:u64 inst_uid:u64 performed:time',
    InstanceRedistrictInfo: 'result:u64 precondition:u64 previous:u64 next:u64 performed:time',
    ExternalEventInfo: 'external:u64 fevent:u64 created:time trigger:time',
    MakeValidInfo: 'result:u64 fevent:u64 space:u64 created:time triggered:time',
};

/**
 * In `log`, "early" ends at 300, "late" at 600 and "caller" at 900. In `other`, which may be the
 * same log, "waiter" is ready at 1000 after the event that `makeEvent` returns.
 */
function writeRun(nodes, makeEvent) {
    const logs = Array.from(
        { length: nodes },
        (_, node) => new LegionLog({ node, nodes, records }),
    );
    const [log, other] = [logs[0], logs.at(-1)];
    const root = log.task('root', log.processor(), { start: 1, stop: 100 });
    const launch = (into, name, fields) =>
        into.task(name, into.processor(), { create: 50, creator: root.fevent, ...fields });
    const [early, late, caller] = Object.entries({ early: 300, late: 600, caller: 900 }).map(
        ([name, stop]) => launch(log, name, { start: 200, stop }).fevent,
    );
    const add = (record, fields, into = log) =>
        into.add(record, { result: log.event(), fevent: caller, performed: 250, ...fields }).result;
    const critical = makeEvent({ log, other, add, early, late, caller });
    const sameNames = other === log ? [] : ['root', 'early', 'late', 'caller'];
    for (const name of sameNames) launch(other, name, { start: 60, stop: 70 });
    launch(other, 'waiter', { start: 1000, stop: 1100, critical });
    const folder = tempFolder();
    for (const each of logs) each.write(folder);
    return folder;
}

function instance({ log, caller }, times) {
    const fields = { inst_uid: log.event(), mem_id: log.memory(), size: 8, creator: caller };
    return log.add('InstTimelineInfo', { ...fields, create: 250, destroy: 1050, ...times });
}

function deferredAllocation(scene) {
    const { log, add } = scene;
    const { mem_id } = instance(scene, { create: 210, ready: 215, destroy: 950 });
    const { inst_uid } = instance(scene, { mem_id, ready: 950 });
    const reply = { start: 260, stop: 270, completion: false, creator: inst_uid };
    log.add('ProfTaskInfo', { ...reply, proc_id: log.processor('Utility'), fevent: log.event() });
    return add('InstanceReadyInfo', { inst_uid });
}

const trigger = (record, performed) => (scene) =>
    scene.add(record, { precondition: scene.late, performed });
const join = (record, performed) => (scene) =>
    scene.add(record, { pre0: scene.late, pre1: scene.early, performed });

/** What makes the event; the last interval before the wait, and when the path leaves it. */
const EXPLAINED = {
    'a finish event': [({ late }) => late, 'late 600'],
    'a merge': [join('EventMergerInfo', 250), 'late 600'],
    'a merge made late': [join('EventMergerInfo', 700), 'caller 700'],
    'a merge in several records': [
        ({ add, early, late }) => {
            const result = add('EventMergerInfo', { pre0: early, pre1: early, pre2: early });
            return add('EventMergerInfo', { result, pre0: late });
        },
        'late 600',
    ],
    'a trigger': [trigger('EventTriggerInfo', 250), 'late 600'],
    'a trigger made late': [trigger('EventTriggerInfo', 700), 'caller 700'],
    'a trigger that both nodes log': [
        ({ add, other, late }) => {
            const result = add('EventTriggerInfo', { precondition: late, performed: 700 });
            return add('EventTriggerInfo', { result, precondition: late, performed: 700 }, other);
        },
        'caller 700',
    ],
    'a poisoning': [({ add }) => add('EventPoisonInfo', { performed: 700 }), 'caller 700'],
    'a reservation': [trigger('ReservationAcquireInfo', 250), 'late 600'],
    'a reservation asked for late': [trigger('ReservationAcquireInfo', 700), 'caller 700'],
    'a completion queue': [join('CompletionQueueInfo', 250), 'early 300'],
    'a completion queue asked late': [join('CompletionQueueInfo', 400), 'caller 400'],
    'a barrier': [
        ({ add, other, early, late }) => {
            const result = add('BarrierArrivalInfo', { precondition: late });
            return add('BarrierArrivalInfo', { result, precondition: early }, other);
        },
        'late 600',
    ],
    'a late arrival at a barrier': [trigger('BarrierArrivalInfo', 700), 'caller 700'],
    'a late arrival that the waiting node logs': [
        ({ add, other }) => add('BarrierArrivalInfo', { performed: 700 }, other),
        'caller 700',
    ],
    "a barrier's generation before": [
        ({ add, early, late }) => {
            const first = add('BarrierArrivalInfo', { precondition: late });
            return add('BarrierArrivalInfo', { result: first + 1n, precondition: early });
        },
        'late 600',
    ],
    'an instance with a precondition': [
        (scene) => {
            const { inst_uid } = instance(scene, { ready: 650 });
            return scene.add('InstanceReadyInfo', { inst_uid, precondition: scene.late });
        },
        'late 600',
    ],
    'an instance asked for late': [
        (scene) => {
            const { inst_uid } = instance(scene, { create: 700, ready: 710 });
            return scene.add('InstanceReadyInfo', { inst_uid, precondition: scene.late });
        },
        'caller 700',
    ],
    'an asynchronous effect': [
        ({ log, early: fevent }) => {
            const effect = { external: log.event(), fevent, created: 250, trigger: 950 };
            return log.add('ExternalEventInfo', effect).external;
        },
        'asynchronous effect 950',
    ],
    'the finish event of a task with an effect': [
        ({ log, early: fevent }) => {
            log.add('ExternalEventInfo', {
                external: log.event(),
                fevent,
                created: 250,
                trigger: 950,
            });
            return fevent;
        },
        'asynchronous effect 950',
    ],
    'an effect whose event a task triggers': [
        ({ log, add, early: fevent }) => {
            const external = add('EventTriggerInfo', { performed: 700 });
            log.add('ExternalEventInfo', { external, fevent, created: 250, trigger: 750 });
            return fevent;
        },
        'caller 700',
    ],
    'the fetching of an index space': [
        ({ add }) => add('MakeValidInfo', { created: 250, triggered: 950 }),
        'Make Index Space Valid 950',
    ],
    'a redistricted instance': [
        (scene) => {
            const next = instance(scene, { ready: 650 }).inst_uid;
            return scene.add('InstanceRedistrictInfo', { next, precondition: scene.late });
        },
        'late 600',
    ],
};

/** These have no cause in the logs, so the path goes on from the last that it knows. */
const UNEXPLAINED = {
    'an event that is in no log': [({ log }) => log.event(), 'root 50'],
    'an arrival from outside Legion': [
        ({ log, add }) => {
            const result = log.event();
            return add('BarrierArrivalInfo', { result, fevent: result, performed: 950 });
        },
        'root 50',
    ],
    'a merge with an unknown input': [
        ({ log, add, late }) => add('EventMergerInfo', { pre0: late, pre1: log.event() }),
        'late 600',
    ],
    'a deferred allocation': [deferredAllocation, 'caller 250'],
};

/** `[origin, explained]`, for the path to "waiter". */
function originOf(nodes, makeEvent) {
    const profile = importRun(writeRun(nodes, makeEvent));
    const { steps } = JSON.parse(run(['path', profile, '--scope', 'full', '--json']).stdout);
    const [before, waiter] = steps.filter(({ kind }) => kind !== 'gap').slice(-2);
    assert.equal(waiter.name, 'waiter');
    return [`${before.name} ${before.stop_ns}`, steps.every(({ reason }) => reason !== 'unknown')];
}

for (const [name, [makeEvent, origin]] of Object.entries({ ...EXPLAINED, ...UNEXPLAINED })) {
    test(name, () => {
        const expected = [origin, name in EXPLAINED];
        assert.deepEqual(originOf(1, makeEvent), expected);
        // A queue is kept only if something in its own log waits for it.
        const across = name.includes('queue') ? ['root 50', false] : expected;
        assert.deepEqual(originOf(2, makeEvent), across, 'across nodes');
    });
}
