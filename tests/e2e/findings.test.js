// `critline report`: a healthy run has no finding, and each planted fault is found at its cost.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, queryValue, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const MS = 1_000_000;
const records = {
    MapperName: 'mapper_id:u32 mapper_proc:proc name:text',
    MapperCallDesc: 'kind:u32 name:text',
    MapperCallInfo: `mapper:u32 mapper_proc:proc kind:u32 op_id:op start:time stop:time
        proc_id:proc fevent:u64`,
    InstanceReadyInfo: 'result:u64 precondition:u64 inst_uid:u64 performed:time',
};

const span = (start, stop) => ({ start: start * MS, stop: stop * MS });

function report(input, ...flags) {
    const { status, stdout, stderr } = run(['report', input, ...flags]);
    assert.equal(status, 0, stderr);
    return stdout;
}

const answer = (input, ...flags) => JSON.parse(report(input, '--json', ...flags));
const during = (start, stop) => ['--start', `${start}ms`, '--stop', `${stop}ms`];
const costs = ({ findings }) => findings.map(({ code, cost_ns }) => `${code} ${cost_ns / MS}`);

/**
 * "first" runs from 10 to 110 ms, and launches "second", which runs for 100 ms from `resume`.
 * `plant` fills the time between, and returns the fields that "second" gains.
 */
function writeRun(plant, { resume = 150, nodes = 1 } = {}) {
    const logs = Array.from(
        { length: nodes },
        (_, node) => new LegionLog({ node, nodes, records }),
    );
    const [log, other] = [logs[0], logs.at(-1)];
    const cpu = log.processor();
    const first = log.task('first', cpu, span(10, 110));
    log.join('EventMergerInfo', first, 20 * MS, [first.fevent]); // so that it has event records
    const launched = { create: 20 * MS, creator: first.fevent };
    const after = { ...launched, critical: first.fevent };
    const fields = plant({ log, other, cpu, first, launched, after });
    const place = other === log ? cpu : other.processor();
    other.task('second', place, { ...after, ...span(resume, resume + 100), ...fields });
    const folder = tempFolder();
    for (const each of logs) each.write(folder);
    return folder;
}

function meta({ log, after }, times = span(110, 150)) {
    return log.metaTask('Mapping', log.processor('Utility'), { ...after, ...times });
}

function copy({ log, after }, times) {
    const entry = { src: log.memory(), dst: log.memory() };
    return log.copy([entry], { ...after, size: 64, ...times });
}

function mapperCall(scene) {
    const { proc_id, fevent } = meta(scene);
    scene.log.add('MapperCallDesc', { kind: 1, name: 'map_task' });
    scene.log.add('MapperCallInfo', { kind: 1, proc_id, fevent, ...span(112, 148) });
    return { critical: fevent };
}

function deferredAllocation({ log, first }) {
    const fields = { mem_id: log.memory(), size: 8, creator: first.fevent };
    const instance = (create, ready, destroy) =>
        log.add('InstTimelineInfo', {
            ...fields,
            inst_uid: log.event(),
            create: create * MS,
            ready: ready * MS,
            destroy: destroy * MS,
        });
    instance(30, 30, 150);
    const { inst_uid } = instance(100, 150, 250);
    const reply = { ...span(101, 102), completion: false, creator: inst_uid };
    log.add('ProfTaskInfo', { ...reply, proc_id: log.processor('Utility'), fevent: log.event() });
    const result = log.event();
    log.add('InstanceReadyInfo', { result, inst_uid, performed: 100 * MS });
    return { critical: result };
}

/** What is planted, the findings with their costs in ms, and the options of `writeRun`. */
const PLANTED = {
    'runtime work': [(scene) => ({ critical: meta(scene).fevent }), ['runtime_overhead 40']],
    'a slow mapper call': [mapperCall, ['slow_mapper_call 36']],
    'a copy': [(scene) => ({ critical: copy(scene, span(110, 150)).fevent }), ['copies 40']],
    'a deferred allocation': [deferredAllocation, ['deferred_allocation 50']],
    'a stall': [({ first }) => ({ critical: first.fevent }), ['stall 40']],
    'one very late message': [
        ({ other }) => void other.task('first', other.processor('Utility'), span(10, 11)),
        ['stall 40'],
        { nodes: 2 },
    ],
    'an unknown event': [
        ({ log }) => ({ create: 110 * MS, critical: log.event() }),
        ['unexplained_time 40'],
    ],
    'a copy and more runtime work': [
        (scene) => {
            const critical = copy(scene, span(110, 130)).fevent;
            const after = { ...scene.after, critical };
            return { critical: meta({ ...scene, after }, span(130, 180)).fevent };
        },
        ['runtime_overhead 50', 'copies 20'],
        { resume: 180 },
    ],
};

for (const [what, [plant, expected, options]] of Object.entries(PLANTED)) {
    test(`it finds ${what}, and nothing else`, () => {
        assert.deepEqual(costs(answer(writeRun(plant, options))), expected);
    });
}

test('it finds messages that are all slow', () => {
    const logs = [0, 1].map((node) => new LegionLog({ node, nodes: 2 }));
    const cpus = logs.map((log) => log.processor());
    let last = logs[0].task('turn', cpus[0], span(10, 30));
    logs[0].join('EventMergerInfo', last, 20 * MS, [last.fevent]);
    for (let turn = 1; turn <= 10; turn++) {
        const causes = { create: last.start, creator: last.fevent, critical: last.fevent };
        const times = span(10 + 30 * turn, 30 + 30 * turn);
        last = logs[turn % 2].task('turn', cpus[turn % 2], { ...causes, ...times });
    }
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    const found = answer(folder, '--clock', 'raw');
    assert.equal(costs(found)[0], 'late_messages 100');
    assert.equal(found.explained_ns, found.path_ns);
});

test('a window inside a cause gets its part of it, under the same code', () => {
    for (const [plant, expected, options] of Object.values(PLANTED)) {
        const [code, cost] = expected[0]?.split(' ') ?? [];
        if (cost !== '40') continue;
        const { findings } = answer(writeRun(plant, options), ...during(120, 130));
        assert.deepEqual(costs({ findings: findings.filter((f) => !f.overlaps) }), [`${code} 10`]);
    }
});

test('a healthy run has no finding, however much goes on beside its path', () => {
    const plant = (scene) => {
        const beside = { ...scene, after: scene.launched };
        copy(beside, span(20, 200));
        meta(beside, span(20, 200));
        return { critical: meta(scene, span(110, 112)).fevent };
    };
    const folder = writeRun(plant, { resume: 112 });
    assert.deepEqual(answer(folder).findings, []);
    assert.match(report(folder), /No findings/);
});

test('it finds a node that starts late', () => {
    const logs = [0, 1].map((node) => new LegionLog({ node, nodes: 2 }));
    logs[0].task('work', logs[0].processor(), span(10, 110));
    logs[1].task('work', logs[1].processor(), span(40, 140));
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    const found = answer(folder);
    assert.deepEqual(costs(found), ['blind_stretch 70', 'late_start 30']);
    assert.match(found.findings[0].title, /waiting for 1 other node\./);
    assert.match(found.findings[1].title, /on node 1/);
    const part = answer(folder, ...during(20, 25));
    assert.deepEqual(costs(part), ['late_start 5']);
    assert.match(part.findings[0].title, /begins 30.0 ms into the run/);
    assert.deepEqual(costs(answer(folder, '--nodes', '0')), []);
});

/** "parent" is blocked from 50 to 110 ms on what `makeCause` returns. */
function writeWait(makeCause) {
    const log = new LegionLog();
    const [cpu, fevent] = [log.processor(), log.event()];
    const after = { create: 50 * MS, creator: fevent };
    const wait_event = makeCause({ log, cpu, after }).fevent;
    const wait = { wait_start: 50 * MS, wait_ready: 110 * MS, wait_end: 110 * MS, wait_event };
    log.task('parent', cpu, { ...span(10, 210), fevent, waits: [wait] });
    log.add('BacktraceDesc', { backtrace_id: 7, backtrace: 'get_result\n\x1b[2Jmain' });
    log.add('EventWaitInfo', { proc_id: cpu, fevent, wait_event, backtrace_id: 7 });
    return log.write(tempFolder());
}

test('a wait for a copy is a symptom, with its backtrace; a wait for a task is none', () => {
    const log = writeWait((scene) => copy(scene, span(50, 110)));
    const found = answer(log);
    assert.deepEqual(costs(found), ['copies 60', 'long_wait 60']);
    assert.deepEqual(
        found.findings.map(({ overlaps }) => overlaps),
        [false, true],
    );
    assert.match(report(log, '--full'), /Symptoms.*overlap[^]*get_result\n.*main/);
    assert.ok(!report(log).includes('\x1b'));

    assert.deepEqual(costs(answer(log, ...during(10, 70))), ['copies 20', 'long_wait 20']);
    assert.deepEqual(costs(answer(log, ...during(70, 210))), ['copies 40', 'long_wait 40']);

    const child = ({ log, cpu, after }) => log.task('child', cpu, { ...after, ...span(50, 110) });
    assert.deepEqual(answer(writeWait(child)).findings, []);
});

test('it warns of a debug build, of skew and of missing nodes', () => {
    const log = new LegionLog({ nodes: 2 });
    log.add('RuntimeConfig', { debug: true });
    log.task('only', log.processor(), span(1, 9));
    assert.match(report(log.write(tempFolder())), /\nMend this first.*debug build/);
    const codes = (input) => answer(input).import_warnings.map(({ code }) => code);
    assert.ok(codes(log.write(tempFolder())).includes('missing_nodes'));
    assert.ok(codes(sample('stencil-2node')).includes('clock_skew'));
});

test('in chain the stall comes first and the decoy is absent, in the API too', async (t) => {
    const profile = importRun(sample('chain'));
    const { duration_ns, machine, import_warnings, ...document } = answer(profile);
    const [first] = document.findings;
    assert.equal(first.code, 'stall');
    const kind = `SELECT kind FROM intervals WHERE id = ${first.link.interval_id}`;
    assert.equal(queryValue(profile, kind), 'partition');
    assert.deepEqual(
        document.biggest.slice(0, 4).map(({ name }) => name),
        ['main', 'consume', 'color', 'copy'],
    );
    assert.doesNotMatch(report(profile), /decoy/);

    const server = await serveDuring(t, profile);
    const { start_ns, stop_ns, warnings } = await server.profile();
    assert.deepEqual([duration_ns, import_warnings], [stop_ns - start_ns, warnings]);
    assert.deepEqual({ ...(await server.profile('/results/findings')), next: null }, document);
    assert.deepEqual(await server.profile('/machine'), machine);
    const processors = queryValue(profile, "SELECT count(*) FROM tracks WHERE kind = 'processor'");
    assert.equal(
        machine.processors.reduce((sum, { count }) => sum + count, 0),
        processors,
    );
});
