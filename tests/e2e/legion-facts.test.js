// Names and numbers of Legion runs are what their logs say, and what a log does not say is absent.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, query, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sharedRun, tempFolder } from '../support/paths.js';

const json = (...args) => JSON.parse(run([...args, '--json']).stdout);
const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);

const valuesOf = (profile, key, where) =>
    column(
        profile,
        `SELECT DISTINCT value FROM metadata JOIN named_intervals ON id = interval_id
         WHERE key = '${key}' AND ${where} ORDER BY 1`,
    );

function importLogs(...logs) {
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    return importRun(folder);
}

for (const [name, length] of [
    ['async-26.06', 200_782_503],
    ['async-text-26.06', 201_745_283],
]) {
    test(`${name}: the effect is on the path, under its name`, needsShared, () => {
        const profile = importRun(sharedRun(name));
        assert.deepEqual(column(profile, 'SELECT code FROM warnings'), []);
        const step = json('path', profile).steps.find((each) => each.name === 'my async io');
        assert.deepEqual([step.kind, step.stop_ns - step.start_ns], ['async', length]);
        assert.equal(json('why', profile, 'copy').waited_for.interval_id, step.interval_id);
        assert.match(run(['search', profile, 'my async io']).stdout, /async +my async io/);
        const slack = `SELECT value FROM named_facts WHERE key = 'slack_ns' AND interval_id = ${step.interval_id}`;
        assert.deepEqual(json('query', profile, slack).rows, [[0]]);
        const halved = json('what-if', profile, '--scale', 'my async io=0.5');
        assert.ok(Math.abs(halved.recorded_ns - halved.predicted_ns - length / 2) <= 1);
    });

    test(`${name}: transfers, bounds and processors are whole`, needsShared, () => {
        const profile = importRun(sharedRun(name));
        const { transfers, bytes } = json('memory', profile).traffic;
        assert.deepEqual([transfers, bytes], [2, 80_000]);
        assert.deepEqual(valuesOf(profile, 'reduction', "kind = 'copy'"), []);
        const [regions] = valuesOf(profile, 'regions', "name = 'grid'");
        assert.equal(JSON.parse(regions)[0].bounds, '(0) to (9999)');
        const services = column(profile, "SELECT value FROM traits WHERE trait = 'service_group'");
        assert.ok(services.includes('External'));
    });
}

test('a text log of 26.06 has its mapper calls, and no guessed version', needsShared, () => {
    const profile = importRun(sharedRun('async-text-26.06'));
    const calls = "SELECT count(*) FROM intervals WHERE kind = 'mapper_call'";
    assert.deepEqual(column(profile, calls), [36]);
    assert.deepEqual(column(profile, 'SELECT details FROM nodes'), ['{"process_id":6070}']);
});

test('a task is finished only when its kernels and all its effects are', () => {
    const records = {
        AsyncEffectInfo: 'provenance:u64 start:time stop:time proc_id:proc creator:u64 fevent:u64',
    };
    const log = new LegionLog({ records });
    const times = { start: 10, stop: 20, gpu_start: 15, gpu_stop: 400 };
    const { fevent: creator } = log.task('first', log.processor('GPU'), times);
    for (const [provenance, prov] of [
        [900, 'write'],
        [600, 'send'],
    ]) {
        log.add('Provenance', { provenance, prov });
        const effect = { provenance, start: 18, stop: provenance, creator, fevent: log.event() };
        log.add('AsyncEffectInfo', effect);
    }
    const waiting = { create: 19, start: 900, stop: 1000, creator, critical: creator };
    log.task('second', log.processor(), waiting);
    const profile = importLogs(log);
    const gain = (...names) => {
        const answer = json(
            'what-if',
            profile,
            ...names.flatMap((name) => ['--scale', `${name}=0`]),
        );
        return answer.recorded_ns - answer.predicted_ns;
    };
    assert.deepEqual([gain('send'), gain('write'), gain('write', 'send')], [0, 300, 500]);
    assert.deepEqual(valuesOf(profile, 'created_ns', "kind = 'kernel'"), []);
    assert.deepEqual(valuesOf(profile, 'ready_ns', "kind IN ('kernel', 'async')"), []);
});

test('a mapper that replaces the default one has its own name', needsShared, () => {
    const profile = importRun(sharedRun('circuit-2node'));
    assert.deepEqual(valuesOf(profile, 'mapper', "kind = 'mapper_call'"), ['circuit_mapper']);
});
