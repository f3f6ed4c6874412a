// Text logs of OMPT callbacks: real ones against their known answers, and made-up odd ones.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { needsShared, shared, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const logOf = (name) => path.join(shared, 'traces/ompt', `${name}.log`);
const profiles = new Map();

function timed(name) {
    if (!profiles.has(name)) profiles.set(name, importRun([logOf(`${name}.timed`)]));
    return profiles.get(name);
}

function importText(text) {
    const file = path.join(tempFolder(), 'callbacks.log');
    fs.writeFileSync(file, text);
    return importRun([file]);
}

function answer(...args) {
    const { status, stdout, stderr } = run([...args, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);
const warnings = (profile) => column(profile, 'SELECT code FROM warnings ORDER BY 1');
const count = (profile, where) =>
    queryValue(profile, `SELECT count(*) FROM named_intervals WHERE ${where}`);
const marked = (key) => `id IN (SELECT interval_id FROM metadata WHERE key = '${key}')`;

/** The whole milliseconds that a what-if saves. */
function saving(profile, scale) {
    const { recorded_ns, predicted_ns } = answer('what-if', profile, '--scale', scale);
    return Math.round((recorded_ns - predicted_ns) / MS);
}

/** The path's steps of 5 ms or more, by name. */
const longSteps = (profile) =>
    answer('report', profile)
        .biggest.filter(({ ns }) => ns >= 5 * MS)
        .map(({ kind, name, ns }) => `${kind} ${name} ${Math.round(ns / (10 * MS)) * 10}`)
        .sort();

// Target tasks from the runtime, adopted and synthesised; then the host's waits.
const TARGET_RUNS = {
    target_empty: [0, 0, 1, 1],
    target_map: [0, 0, 4, 4],
    target_memory_api: [0, 0, 9, 9],
    target_nowait_depend: [2, 0, 0, 0],
    target_nowait_inline: [2, 0, 0, 2],
    target_sync_depend: [0, 1, 0, 1],
    target_teams: [0, 0, 1, 1],
};

function targetCounts(profile) {
    const [adopted, synthetic] = ['adopted', 'synthetic'].map((key) => count(profile, marked(key)));
    const given = count(profile, "kind = 'target_task'") - adopted - synthetic;
    return [given, adopted, synthetic, count(profile, "name = 'wait for device'")];
}

for (const [name, expected] of Object.entries(TARGET_RUNS)) {
    test(`${name} has its target tasks and waits, with times or without`, needsShared, () => {
        assert.deepEqual(targetCounts(timed(name)), expected);
        assert.deepEqual(warnings(timed(name)), []);
        const untimed = importRun([logOf(name)]);
        assert.deepEqual(targetCounts(untimed), expected);
        assert.deepEqual(warnings(untimed), ['no_times']);
    });
}

test('the path of the diamond is A, B, D, and only those repay speeding up', needsShared, () => {
    for (const profile of [timed('task_diamond'), timed('gcc_task_diamond')]) {
        assert.deepEqual(longSteps(profile), [
            'task task 1 10',
            'task task 2 40',
            'task task 4 10',
        ]);
        const { explained_ns, path_ns } = answer('report', profile);
        assert.equal(explained_ns, path_ns);
        assert.deepEqual(warnings(profile), []);
    }
    assert.equal(saving(timed('task_diamond'), 'task 2=0.75'), 10);
    assert.equal(saving(timed('task_diamond'), 'task 3=0.5'), 0);
});

test('the path takes the slowest thread, and late workers are clipped', needsShared, () => {
    for (const profile of [timed('for_imbalanced'), timed('llvm14_for_imbalanced')]) {
        const expected = ['task main thread 100', 'task parallel 1 40', 'task parallel 2 40'];
        assert.deepEqual(longSteps(profile), expected);
        assert.equal(count(profile, `name = 'barrier' AND stop_ns - start_ns > ${45 * MS}`), 0);
    }
    assert.equal(saving(timed('for_imbalanced'), 'loop 1=0.5'), 20);
});

test('a loop has its schedule, where the runtime says it', needsShared, () => {
    const schedules = (name) =>
        column(
            timed(name),
            "SELECT DISTINCT value FROM metadata WHERE key = 'schedule' ORDER BY 1",
        );
    assert.deepEqual(schedules('for_imbalanced'), ['dynamic', 'static']);
    assert.deepEqual(schedules('llvm14_for_imbalanced'), []);
});

test("the path goes through each of a lock's holders", needsShared, () => {
    assert.deepEqual(longSteps(timed('critical')), ['task parallel 1 30']);
    assert.equal(saving(timed('critical'), 'critical 1=0.5'), 15);
});

test('the path goes through the device, and the overview totals the waits', needsShared, () => {
    const profile = timed('target_map');
    assert.deepEqual(longSteps(profile), ['kernel target 1 30', 'task main thread 10']);
    assert.equal(saving(profile, 'target 1=0.5'), 15);
    const waited = "SELECT sum(stop_ns - start_ns) FROM named_intervals WHERE kind = 'blocked'";
    const finding = answer('report', profile).findings.find(({ code }) => code === 'device_wait');
    assert.equal(finding.cost_ns, queryValue(profile, waited));
    const middle = `${finding.link.start_ns + 10_000_000}ns`;
    const [early, late] = ['--stop', '--start'].map((flag) =>
        answer('report', profile, flag, middle).findings.find(({ code }) => code === 'device_wait'),
    );
    assert.equal(early.cost_ns + late.cost_ns, finding.cost_ns);
    const sizes = `SELECT m.value FROM metadata m JOIN intervals i ON i.id = m.interval_id
        JOIN tracks t ON t.id = i.track_id AND t.kind = 'device'
        WHERE i.kind = 'copy' AND m.key = 'size'`;
    assert.deepEqual(column(timed('target_memory_api'), sizes), Array(4).fill(1 << 20));
});

test('nowait waits in the taskwait, and idle helpers are left out', needsShared, () => {
    const profile = timed('target_nowait_depend');
    const waits = `SELECT name FROM named_intervals WHERE ${marked('for_device')}`;
    assert.deepEqual(column(profile, waits), ['taskwait']);
    assert.equal(count(profile, "name = 'barrier'"), 0);
    assert.equal(count(profile, "name = 'start helper threads'"), 1);
    assert.equal(saving(profile, 'target 2=0.5'), 10);
    assert.doesNotMatch(run(['report', profile]).stdout, /-ll:|-lg:|Legion|mapper|future/);
});

test('a dependence on a finished task is rebuilt from its address', needsShared, () => {
    const edges = `SELECT a.name || ' > ' || b.name FROM dependencies d
        JOIN named_intervals a ON a.id = from_id JOIN named_intervals b ON b.id = to_id
        WHERE d.kind = 'precondition' AND b.kind = 'task'`;
    assert.deepEqual(column(timed('task_pred_finished'), edges), ['task 1 > task 2']);
});

test('an untied task moves, and a detached one ends with its body', needsShared, () => {
    const tracks = "SELECT count(DISTINCT track_id) FROM named_intervals WHERE name = 'task 1'";
    assert.equal(queryValue(timed('task_untied'), tracks), 2);
    const short = `name = 'task 1' AND stop_ns - start_ns < ${10 * MS}`;
    assert.equal(count(timed('task_detach'), short), 1);
    assert.ok(saving(timed('task_detach'), 'task 1=10') < -15);
});

test('a log that just stops is closed, with a warning', needsShared, () => {
    assert.deepEqual(warnings(timed('exit_inside')), ['left_open']);
});

test("ompt-printf's form gives the same profile", needsShared, () => {
    const plain = fs.readFileSync(logOf('task_diamond'), 'utf8');
    const printed = plain
        .replace(/^\[(\w+)_cb\] tid = (\d+)( \|)?/gm, '[$2][callback_$1]')
        .replace(/(\w+_data) = (\d+)/g, '$1->value = $2 (0x7f00)')
        .replaceAll('prior_status', 'prior_task_status')
        .replace(
            /\| variable_(\d) = (\w+) \| type_\d/g,
            '\n[1][callback_dependences] deps[$1].variable_addr = $2 | deps[$1].dependence_type',
        )
        .replaceAll('\n', '\r\n');
    const edges = 'SELECT from_id, to_id, kind FROM dependencies';
    assert.deepEqual(query(importText(printed), edges), query(importText(plain), edges));
});

test('times count from the first, and odd lines cost nothing else', () => {
    const line = (name, time, rest) => `[${name}_cb] tid = 1 | time_ns = ${time} | ${rest}\n`;
    const start = 1_700_000_000_000_000_000n;
    const profile = importText(
        'hello [1] ' +
            line('target_emi', start, 'endpoint = begin | kind = target | new_key = 1') +
            line('unheard_of', start + 5n, 'x') +
            line('task_create', '9'.repeat(30), 'new_task_data = 1') +
            line('target_emi', start + 700n, 'endpoint = end') +
            '[thread_end_cb] tid = 1 | time_ns = 17',
    );
    assert.deepEqual(warnings(profile), ['bad_event', 'truncated']);
    assert.equal(count(profile, "kind = 'target_task' AND start_ns = 0 AND stop_ns = 700"), 1);
    assert.equal(queryValue(profile, `SELECT origin_ns = ${start} FROM profile`), 1);
});

test('a role fits only the start of a name, so a taskloop is no shared loop', needsShared, () => {
    const text = fs.readFileSync(logOf('for_imbalanced.timed'), 'utf8');
    const loops = (profile) =>
        queryValue(profile, `SELECT count(*) FROM interval_roles WHERE role = 'shared_loop'`);
    assert.ok(loops(importText(text)) > 0);
    const profile = importText(text.replaceAll(/loop_(static|dynamic)/g, 'taskloop'));
    assert.ok(count(profile, `name LIKE 'taskloop %'`) > 0);
    assert.equal(loops(profile), 0);
});
