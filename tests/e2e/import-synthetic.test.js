// Logs written for the occasion, with what no real sample holds.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importRun, query, queryValue } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { tempFolder } from '../support/paths.js';
import { writeRingRun } from '../support/ring-run.js';
import { assertSound } from '../support/soundness.js';

function importLogs(...logs) {
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    const profile = importRun(folder);
    assertSound(profile);
    return profile;
}

const lines = (profile, sql) => query(profile, sql).map((row) => Object.values(row).join(' '));

const timeline = (profile) =>
    lines(
        profile,
        `SELECT kind, name, start_ns, stop_ns FROM named_intervals WHERE kind != 'event'
         ORDER BY start_ns, stop_ns DESC`,
    );

/** The edges between intervals on tracks, through any events between them. */
const links = (profile) =>
    lines(
        profile,
        `WITH RECURSIVE reach(from_id, to_id) AS (
             SELECT from_id, to_id FROM dependencies
             UNION SELECT r.from_id, d.to_id FROM reach r JOIN dependencies d ON d.from_id = r.to_id
                 JOIN intervals e ON e.id = r.to_id AND e.kind = 'event')
         SELECT DISTINCT f.name || ' > ' || t.name FROM reach
         JOIN named_intervals f ON f.id = from_id AND f.kind != 'event'
         JOIN named_intervals t ON t.id = to_id AND t.kind != 'event' ORDER BY 1`,
    );

const metadata = (profile, key) =>
    lines(profile, `SELECT value FROM metadata WHERE key = '${key}' ORDER BY interval_id`);

test('records are decoded from the preamble, whatever their ids and order of fields', () => {
    for (const seed of [undefined, 1, 2, 3]) {
        const log = new LegionLog({ seed, records: { FutureInfo: 'note:text amount:u64' } });
        const cpu = log.processor();
        const child = log.task('child', log.processor(), { start: 350, stop: 480 });
        const wait = { wait_start: 300, wait_ready: 500, wait_end: 520, wait_event: child.fevent };
        log.add('FutureInfo', { note: 'skipped', amount: 7 });
        const task = log.task('outer', cpu, { start: 100, stop: 900, waits: [wait] });
        log.range('phase', task, 200, 800);
        const profile = importLogs(log);
        assert.deepEqual(timeline(profile), [
            'task outer 100 900',
            'range phase 200 800',
            'blocked blocked 300 500',
            'task child 350 480',
            'ready ready 500 520',
        ]);
        assert.match(links(profile).join(), /^child > (blocked|ready)$/);
    }
});

/** Imports one copy of 4096 bytes, whose entries `make` builds from four memories. */
function importCopy(make) {
    const log = new LegionLog({ seed: 4 });
    const cpu = log.processor();
    const kinds = ['System', 'Registered', 'ZeroCopy', 'Framebuffer'];
    const entries = make(...kinds.map((kind) => log.memory(kind)));
    const before = log.task('before', cpu, { start: 10, stop: 90 });
    const copy = log.copy(entries, { size: 4096, start: 100, stop: 200, critical: before.fevent });
    log.task('after', cpu, { start: 210, stop: 300, critical: copy.fevent });
    const profile = importLogs(log);

    assert.deepEqual(metadata(profile, 'size'), ['4096'], 'bytes are counted once');
    assert.match(links(profile).join('\n'), /^before > /m);
    assert.match(links(profile).join('\n'), / > after$/m);
    const pieces = query(
        profile,
        `SELECT t.kind, t.name, start_ns, stop_ns FROM named_intervals i
         JOIN tracks t ON t.id = track_id WHERE i.kind = 'copy' ORDER BY t.name`,
    );
    for (const { kind, start_ns, stop_ns } of pieces) {
        assert.deepEqual([kind, start_ns, stop_ns], ['channel', 100, 200]);
    }
    return pieces.map(({ name }) => name);
}

test('a copy over several channels has one interval on each', () => {
    const channels = importCopy((system, registered, zeroCopy) => [
        { src: system, dst: registered, src_fid: 1, dst_fid: 1 },
        { src: system, dst: registered, src_fid: 2, dst_fid: 2 },
        { src: system, dst: zeroCopy, src_fid: 3, dst_fid: 3 },
        { src: system, dst: registered, src_fid: 4, dst_fid: 4 },
        { src: registered, dst: system, src_fid: 5, dst_fid: 5 },
    ]);
    assert.equal(channels.length, 3);
    assert.equal(new Set(channels).size, 3);
});

test('a gather is on the channel of its destination', () => {
    const channels = importCopy((system, registered, zeroCopy) => [
        { src: zeroCopy, indirect: true },
        { dst: registered, dst_fid: 1 },
        { dst: registered, dst_fid: 2 },
    ]);
    assert.equal(channels.length, 1);
    assert.match(channels[0], /gather.*Registered/i);
});

test('a scatter is on the channel of its source', () => {
    const channels = importCopy((system, registered, zeroCopy) => [
        { dst: zeroCopy, indirect: true },
        { src: system, src_fid: 1 },
        { src: system, src_fid: 2 },
    ]);
    assert.equal(channels.length, 1);
    assert.match(channels[0], /scatter.*System/i);
});

test('a gather that also scatters is kept', () => {
    const channels = importCopy((system, registered) => [
        { src: system, dst: registered, indirect: true },
        { src_fid: 1, dst_fid: 1 },
    ]);
    assert.equal(channels.length, 1);
    assert.match(channels[0], /gather.*scatter/i);
});

test("a GPU task is on its processor, and its kernels on the device's track", () => {
    const log = new LegionLog({ seed: 5 });
    const gpu = log.processor('GPU');
    log.task('saxpy', gpu, { start: 100, stop: 150, gpu_start: 120, gpu_stop: 400 });
    log.task('reversed', gpu, { start: 500, stop: 550, gpu_start: 700, gpu_stop: 600 });
    const placed = lines(
        importLogs(log),
        `SELECT t.kind AS track, i.kind, i.name, start_ns, stop_ns FROM named_intervals i
         JOIN tracks t ON t.id = track_id ORDER BY start_ns`,
    );
    assert.deepEqual(placed.slice(0, 3), [
        'processor task saxpy 100 150',
        'device kernel saxpy 120 400',
        'processor task reversed 500 550',
    ]);
    assert.match(placed[3], /^device kernel reversed (599|600) 600$/);
});

test('fills and instances are placed, with provenance and backtraces as metadata', () => {
    const log = new LegionLog({ seed: 6 });
    const [proc_id, mem_id, wait_event] = [log.processor(), log.memory(), log.event()];
    const waits = [{ wait_start: 20, wait_ready: 30, wait_end: 31, wait_event }];
    const task = log.task('main', proc_id, { start: 10, stop: 90, waits, provenance: 'app.cc:12' });
    log.add('BacktraceDesc', { backtrace_id: 9, backtrace: 'wait()\nmain()' });
    log.add('EventWaitInfo', { proc_id, fevent: task.fevent, wait_event, backtrace_id: 9 });
    const instance = { inst_uid: log.event(), mem_id, size: 512, creator: task.fevent };
    log.add('InstTimelineInfo', { ...instance, create: 35, ready: 40, destroy: 80 });
    const fill = { fevent: log.event(), size: 256, create: 45, ready: 45, start: 50, stop: 60 };
    log.add('FillInfo', fill);
    log.add('FillInstInfo', { fevent: fill.fevent, dst: mem_id, dst_inst: instance.inst_uid });

    const profile = importLogs(log);
    const placed = lines(
        profile,
        `SELECT t.kind AS track, i.kind, start_ns, stop_ns, value FROM named_intervals i
         JOIN tracks t ON t.id = track_id JOIN metadata ON interval_id = i.id AND key = 'size'
         ORDER BY start_ns`,
    );
    assert.deepEqual(placed, ['memory instance 40 80 512', 'channel fill 50 60 256']);
    assert.ok(metadata(profile, 'provenance').includes('app.cc:12'));
    assert.match(metadata(profile, 'backtrace').join(), /wait\(\).*main\(\)/s);
});

test('an instance is deferred only if it waited for another to leave its memory', () => {
    const ms = 1_000_000;
    const log = new LegionLog({ seed: 8 });
    const proc_id = log.processor('Utility');
    const [full, roomy] = [log.memory(), log.memory()];
    const instance = (size, mem_id, create, ready, destroy) => {
        const inst_uid = log.event();
        log.add('InstTimelineInfo', { inst_uid, mem_id, size, create, ready, destroy });
        const reply = { start: create + 10, stop: create + 20, completion: false };
        log.add('ProfTaskInfo', { ...reply, proc_id, creator: inst_uid, fevent: log.event() });
    };
    instance(1, full, 0, 5, 50 * ms + 3000);
    instance(2, full, 100, 105, 50 * ms - 40_000);
    instance(3, full, 10 * ms, 50 * ms, 90 * ms); // waits for 1
    instance(4, roomy, 11 * ms, 50 * ms, 50 * ms + 10); // another memory is freed
    instance(5, full, 20 * ms, 25 * ms, 90 * ms); // nothing is freed
    instance(6, full, 50 * ms - 100, 50 * ms - 95, 90 * ms); // ready before its reply

    const profile = importLogs(log);
    const sizeOf = (id) =>
        `(SELECT value FROM metadata WHERE key = 'size' AND interval_id = ${id})`;
    const deferred = `SELECT ${sizeOf('m.interval_id')} FROM metadata m WHERE key = 'deferred'`;
    assert.deepEqual(lines(profile, deferred), ['3']);
    const edges = `SELECT ${sizeOf('from_id')}, ${sizeOf('to_id')}, kind FROM dependencies`;
    assert.deepEqual(lines(profile, edges), ['1 3 precondition']);
});

test('mergers, completion queues and triggers join causes to effects', () => {
    const log = new LegionLog({ seed: 7 });
    const task = (name, start, fields) =>
        log.task(name, log.processor(), { start, stop: start + 50, ...fields });
    const [a, b, firer] = [task('a', 100), task('b', 110), task('firer', 120)];
    const inputs = [a.fevent, b.fevent];
    task('all', 200, { critical: log.join('EventMergerInfo', {}, 10, inputs) });
    task('any', 200, { critical: log.join('CompletionQueueInfo', {}, 10, inputs) });
    const trigger = { result: log.event(), fevent: firer.fevent, precondition: a.fevent };
    log.add('EventTriggerInfo', { ...trigger, performed: 130 });
    task('fired', 200, { critical: trigger.result });
    task('launched', 200, { create: 140, creator: firer.fevent });

    const profile = importLogs(log);
    assert.deepEqual(links(profile), [
        ...['a > all', 'a > any', 'a > fired', 'b > all', 'b > any'],
        ...['firer > fired', 'firer > launched'],
    ]);
    const timed = `SELECT kind, from_ns FROM dependencies WHERE from_ns NOTNULL ORDER BY from_ns`;
    assert.deepEqual(lines(profile, timed), ['trigger 130', 'launch 140']);
    assert.equal(queryValue(profile, `SELECT count(*) FROM dependencies WHERE kind = 'any'`), 2);
});

test('odd records cost a warning, not the profile', () => {
    const log = new LegionLog();
    const cpu = log.processor();
    const task = log.task('fine', cpu, { start: 100, stop: 500 });
    log.range('left', task, 150, 300);
    log.range('overlaps left', task, 250, 400);
    log.range('outlives its task', task, 450, 700);
    log.range('has no owner', { proc_id: cpu, fevent: log.event() }, 800, 900);
    log.task('backwards', cpu, { start: 2000, stop: 1000 });
    log.task('endless', cpu, { start: 3000, stop: 2n ** 63n - 1n });
    log.task('undescribed processor', cpu + 40n, { start: 100, stop: 200 });
    log.task('same event', cpu, { start: 600, stop: 650, fevent: task.fevent });
    log.copy([], { size: 1, start: 10, stop: 20 });
    const [x, y] = [log.event(), log.event()];
    log.add('EventTriggerInfo', { result: x, precondition: y });
    log.add('EventTriggerInfo', { result: y, precondition: x });
    log.task('after a cycle', cpu, { start: 700, stop: 750, critical: x });

    const profile = importLogs(log);
    for (const line of ['task fine 100 500', 'task after a cycle 700 750']) {
        assert.ok(timeline(profile).includes(line), line);
    }
    assert.ok(queryValue(profile, 'SELECT count(*) FROM warnings') >= 3);
});

test('names keep any text, of any length', () => {
    const names = [`'); DROP TABLE names; --`, '"\\\n\t', '名前', 'x'.repeat(300_000)];
    const log = new LegionLog();
    const cpu = log.processor();
    [...names, Buffer.from('bad \xff', 'latin1')].forEach((name, i) => {
        log.task(name, cpu, { start: 10 * i, stop: 10 * i + 5, provenance: name });
    });
    const profile = importLogs(log);
    const hex = (text) => Buffer.from(text).toString('hex').toUpperCase();
    assert.deepEqual(
        lines(profile, 'SELECT hex(name) FROM named_intervals ORDER BY start_ns'),
        [...names, 'bad \ufffd'].map(hex),
    );
});

test('ranges nested very deeply are all kept', () => {
    const depth = 50_000;
    const log = new LegionLog();
    const task = log.task('deep', log.processor(), { start: 0, stop: 2 * depth + 2 });
    for (let i = depth; i > 0; i--) log.range('level', task, i, 2 * depth + 2 - i);
    const sql = `SELECT count(*) FROM intervals WHERE kind = 'range'`;
    assert.equal(queryValue(importLogs(log), sql), depth);
});

test('dependencies cross nodes, and skewed clocks are aligned', () => {
    const [nodes, steps] = [12, 24];
    const folder = tempFolder();
    const skews = writeRingRun(folder, { nodes, steps });
    const profile = importRun(folder);
    assertSound(profile);

    const crossing = `SELECT count(*) FROM dependencies WHERE from_id >> 32 != to_id >> 32`;
    assert.ok(queryValue(profile, crossing) >= 2 * nodes * (steps - 1));
    const offsets = query(profile, 'SELECT offset_ns FROM nodes ORDER BY node');
    const residues = offsets.map(({ offset_ns }, node) => offset_ns + skews[node]);
    const spread = Math.max(...residues) - Math.min(...residues);
    assert.ok(spread < 150_000, `clocks that were up to 4 ms apart are still ${spread} ns apart`);
    const early = `SELECT count(*) FROM dependencies d JOIN nodes n ON n.node = from_id >> 32
        JOIN named_intervals t ON t.id = to_id
        WHERE d.kind = 'message' AND t.start_ns < from_ns + offset_ns`;
    assert.equal(queryValue(profile, early), 0);
});
