// Each kind of damage in docs/damage.md: its warning, its count, and what is kept.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { query, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const SENTINEL = 1n << 63n;
const HEALTHY = ['task first 100 200', 'task second 300 400'];

/** A log that gives no warning, with the tasks of HEALTHY. */
function healthyRun(options) {
    const log = new LegionLog(options);
    const cpu = log.processor();
    const first = log.task('first', cpu, { start: 100, stop: 200 });
    const critical = log.join('EventMergerInfo', first, 150, [first.fevent]);
    const second = log.task('second', cpu, { start: 300, stop: 400, critical });
    return { log, cpu, first, second, critical };
}

function importFiles(...contents) {
    const logs = tempFolder();
    contents.forEach((bytes, i) => fs.writeFileSync(path.join(logs, `prof_${i}.gz`), bytes));
    const profile = path.join(tempFolder(), 'out.db');
    return { ...run(['import', logs, '-o', profile]), profile };
}

/** Imports the logs, checks that the profile can be used, and gives its warnings and timeline. */
function outcome(...contents) {
    const { status, stderr, profile } = importFiles(...contents);
    assert.equal(status, 0, stderr);
    assertSound(profile);
    for (const command of ['path', 'report']) {
        const answer = run([command, profile]);
        assert.equal(answer.status, 0, answer.stderr);
    }
    const warnings = {};
    for (const { code, count, message } of query(profile, 'SELECT * FROM warnings')) {
        warnings[code] = (warnings[code] ?? 0) + count;
        assert.ok(stderr.includes(message), `not printed: ${message}`);
    }
    const sql = `SELECT kind || ' ' || name || ' ' || start_ns || ' ' || stop_ns AS line
                 FROM named_intervals WHERE kind != 'event' ORDER BY 1`;
    return { warnings, timeline: query(profile, sql).map(({ line }) => line), stderr };
}

function assertOutcome(contents, warnings, timeline) {
    const found = outcome(...contents);
    assert.deepEqual(found.warnings, warnings);
    assert.deepEqual(found.timeline, [...timeline].sort());
    return found.stderr;
}

const wait = (wait_start, wait_ready, wait_end) => ({ wait_start, wait_ready, wait_end });
const SPAN = { start: 500, stop: 600 };
const LIFE = { create: 500, ready: 500, destroy: 600 };

/** What is wrong, how to add it to a healthy run, the warnings, and what it adds to the timeline. */
const RECORDS = [
    ['nothing', () => {}, {}, []],
    [
        'an undescribed processor',
        ({ log, cpu }) => log.task('odd', cpu + 9n, SPAN),
        { undescribed_place: 1 },
        ['task odd 500 600'],
    ],
    [
        'an instance in an undescribed memory',
        ({ log }) => log.add('InstTimelineInfo', { inst_uid: log.event(), mem_id: 7n, ...LIFE }),
        { undescribed_place: 1 },
        ['instance instance 500 600'],
    ],
    [
        'a copy to an undescribed memory',
        ({ log }) => log.copy([{ src: log.memory(), dst: 7n }], SPAN),
        { undescribed_memory: 1 },
        ['copy copy 500 600'],
    ],
    [
        'an undescribed task',
        ({ log, cpu }) => log.task('odd', cpu, { ...SPAN, task_id: 77 }),
        { undescribed_name: 1 },
        ['task task 77 500 600'],
    ],
    [
        'an undescribed instance',
        ({ log }) => log.copy([{ src: log.memory(), dst: log.memory(), dst_inst: 5n }], SPAN),
        { undescribed_instance: 1 },
        ['copy copy 500 600'],
    ],
    [
        'a range of an undescribed owner',
        ({ log, cpu }) => log.range('odd', { proc_id: cpu, fevent: log.event() }, 500, 600),
        { missing_owner: 1 },
        ['range odd 500 600'],
    ],
    [
        'a wait of an undescribed owner',
        ({ log }) => log.add('TaskWaitInfo', { op_id: 99, ...wait(110, 120, 130) }),
        { wait_without_task: 1 },
        [],
    ],
    [
        'a copy without entries, and an entry without a copy',
        ({ log }) => {
            log.copy([], SPAN);
            log.add('CopyInstInfo', { fevent: log.event() });
        },
        { transfer_without_memories: 1, entry_without_transfer: 1 },
        ['copy copy 500 600'],
    ],
    [
        'stops before starts',
        ({ log, cpu, first }) => {
            log.task('odd', cpu, { start: 600, stop: 500 });
            log.range('odd', first, 150, 140);
        },
        { reversed_times: 2 },
        ['task odd 600 600', 'range odd 150 150'],
    ],
    [
        'a task that is ready after its start',
        ({ log, cpu }) => log.task('odd', cpu, { ...SPAN, ready: 550 }),
        { times_out_of_order: 1 },
        ['task odd 500 600'],
    ],
    [
        'a negative time',
        ({ log, cpu }) => log.task('odd', cpu, { start: -50, stop: 50 }),
        { negative_time: 1 },
        ['task odd -50 50'],
    ],
    [
        'sentinel times',
        ({ log, cpu }) => {
            log.task('odd', cpu, { start: 500, stop: SENTINEL });
            log.task('lost', cpu, { start: SENTINEL, stop: SENTINEL - 1n });
            log.add('EventTriggerInfo', { result: log.event(), performed: SENTINEL });
        },
        { impossible_time: 1, no_time: 1, event_without_time: 1 },
        ['task odd 500 500'],
    ],
    [
        'sentinel and reversed GPU times',
        ({ log }) => {
            const gpu = log.processor('GPU');
            log.task('none', gpu, { ...SPAN, gpu_start: SENTINEL, gpu_stop: SENTINEL });
            log.task('odd', gpu, { start: 700, stop: 800, gpu_start: 790, gpu_stop: 750 });
        },
        { no_gpu_time: 1, reversed_gpu_times: 1 },
        ['task none 500 600', 'task odd 700 800', 'kernel odd 749 750'],
    ],
    [
        'events defined twice',
        ({ log, cpu, first, critical }) => {
            log.task('odd', cpu, { ...SPAN, fevent: first.fevent });
            log.add('EventTriggerInfo', { result: critical, performed: 160 });
            log.add('BarrierArrivalInfo', { result: critical, performed: 170 });
        },
        { repeated_event: 3 },
        ['task odd 500 600'],
    ],
    [
        'an instance logged twice',
        ({ log }) => {
            const instance = { inst_uid: log.event(), mem_id: log.memory(), ...LIFE };
            log.add('InstTimelineInfo', instance);
            log.add('InstTimelineInfo', { ...instance, destroy: 900 });
        },
        { repeated_instance: 1 },
        ['instance instance 500 600'],
    ],
    [
        'calls that cross',
        ({ log, first }) => {
            log.range('left', first, 110, 150);
            log.range('right', first, 130, 170);
        },
        { not_nested: 1 },
        ['range left 110 150', 'range right 130 170'],
    ],
    [
        'a wait outside its task',
        ({ log, cpu }) => log.task('odd', cpu, { ...SPAN, waits: [wait(700, 800, 800)] }),
        { not_nested: 1 },
        ['task odd 500 600', 'blocked blocked 700 800'],
    ],
    [
        'a wait whose event comes after its end',
        ({ log, cpu }) => log.task('odd', cpu, { ...SPAN, waits: [wait(510, 590, 550)] }),
        { wait_out_of_order: 1 },
        ['task odd 500 600', 'blocked blocked 510 550'],
    ],
    [
        'bytes that are not UTF-8',
        ({ log, first }) => log.range(Buffer.from('a\xffb', 'latin1'), first, 110, 120),
        { not_utf8: 1 },
        ['range a\ufffdb 110 120'],
    ],
    [
        'a text of over 4 MiB',
        ({ log, first }) => log.range('x'.repeat(5 << 20), first, 110, 120),
        { damaged_log: 1 },
        [],
    ],
];

for (const [what, damage, warnings, added] of RECORDS) {
    test(`the cost of ${what}`, () => {
        const healthy = healthyRun();
        damage(healthy);
        assertOutcome([healthy.log.bytes()], warnings, [...HEALTHY, ...added]);
    });
}

const nodeBytes = (node, nodes) => healthyRun({ node, nodes }).log.bytes();

test("only some of a run's nodes", () => {
    const logs = [nodeBytes(1, 5), nodeBytes(3, 5)];
    assertOutcome(logs, { missing_nodes: 3 }, [...HEALTHY, ...HEALTHY]);
});

test('the same log twice is read once, and from the whole copy', () => {
    const whole = nodeBytes(0, 1);
    assertOutcome([whole.subarray(0, -20), whole, whole], { repeated_log: 2 }, HEALTHY);
});

test('logs of different runs are refused, with the reason', () => {
    const real = (name) => fs.readFileSync(path.join(sample(name), 'prof_0.gz'));
    for (const [logs, reason] of [
        [[real('ranges'), real('chain')], /both are of node 0/],
        [[nodeBytes(0, 2), nodeBytes(1, 3)], /their runs had 2 and 3 nodes/],
        [[real('stencil-2node'), nodeBytes(1, 2)], /they start .* apart/],
    ]) {
        const { status, stderr, profile } = importFiles(...logs);
        assert.equal(status, 1);
        assert.match(stderr, /prof_\d\.gz and .*prof_\d\.gz are logs of different runs/);
        assert.match(stderr, reason);
        assert.ok(!fs.existsSync(profile));
    }
});

test("a cut anywhere in one node's log never costs another's", () => {
    const [whole, victim] = [nodeBytes(0, 2), nodeBytes(1, 2)];
    const records = victim.indexOf('\n\n') + 2;
    const cuts = [0, 9, records - 1, records, records + 2];
    for (let at = records + 20; at < victim.length; at += 67) cuts.push(at);
    for (const at of cuts) {
        const { warnings, timeline } = outcome(whole, victim.subarray(0, at));
        assert.deepEqual([...new Set(timeline)], HEALTHY, `cut at ${at}`);
        // A plain file that is cut between two records looks whole; a byte later it does not.
        if (Object.keys(warnings).length) continue;
        assert.equal(outcome(whole, victim.subarray(0, at + 1)).warnings.damaged_log, 1);
    }
});

test('a text log loses only the line that is cut, and a copy cut in its header is left out', () => {
    const text = [
        'Prof Proc Desc 1d00000000000001 2',
        'Prof Task Kind 1 main 0',
        'Prof Task Info 2 1 1 1d00000000000001 100 100 100 200',
        'Prof Task Info 3 1 1 1d00000000000001 300 300 300 400',
    ].map((line) => `[0 - 7f00] 0.1 {3}{legion_prof}: ${line}\n`);
    const logs = [text[0], text.join('').slice(0, -2)];
    assertOutcome(logs, { empty_log: 1, damaged_log: 1, no_events: 1 }, ['task main 100 200']);
});

test('gzip members are one log, wherever they part', () => {
    const bytes = nodeBytes(0, 1);
    const members = [[0, 5], [5, 5], [5, -30], [-30]].map((range) => bytes.subarray(...range));
    assertOutcome([Buffer.concat(members.map((part) => zlib.gzipSync(part)))], {}, HEALTHY);
});

test('of two logs in one file the first is read, and the second is pointed out', () => {
    const joined = Buffer.concat([0, 1].map((node) => zlib.gzipSync(nodeBytes(node, 2))));
    const stderr = assertOutcome([joined], { damaged_log: 1, missing_nodes: 1 }, HEALTHY);
    assert.match(stderr, /another log starts here/);
});

test('a node past the limit is refused', () => {
    const { status, stderr } = importFiles(nodeBytes(2 ** 20, 2 ** 20 + 1));
    assert.equal(status, 1);
    assert.match(stderr, /prof_0\.gz.*node 1048576.*at most 1048576 nodes/);
});

test('a gzip bomb of 16 GiB is refused', () => {
    const { log, first } = healthyRun();
    const start = log.bytes();
    log.addMany('TaskInfo', 50_000, () => first);
    const member = zlib.gzipSync(log.bytes().subarray(start.length));
    const bomb = Buffer.concat([zlib.gzipSync(start), ...Array(4000).fill(member)]);
    const { status, stderr, profile } = importFiles(bomb);
    assert.equal(status, 1);
    assert.match(stderr, /prof_0\.gz.*over 100 times its size/);
    assert.ok(!fs.existsSync(profile));
});
