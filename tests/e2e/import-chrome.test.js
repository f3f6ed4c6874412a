// Chrome Trace Event JSON: real traces against their known answers, and made-up odd ones.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { needsShared, shared, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

function saved(content, name = 'trace.json', folder = tempFolder()) {
    const file = path.join(folder, name);
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(file, isRaw ? content : JSON.stringify(content));
    return file;
}

const imported = (content) => importRun(saved(content));
const rows = (profile, sql) => query(profile, sql).map((row) => Object.values(row).join(' '));
const warnings = (profile) => rows(profile, 'SELECT code, count FROM warnings ORDER BY 1');
const names = (profile) => rows(profile, 'SELECT name FROM named_intervals ORDER BY id');
const timed = (profile) =>
    rows(
        profile,
        `SELECT name, (i.start_ns + origin_ns) || '', i.stop_ns - i.start_ns
        FROM named_intervals i, profile ORDER BY id`,
    );
const facts = (profile) => rows(profile, 'SELECT key, value FROM metadata ORDER BY 1, 2');
const event = (ph, name, ts, more) => ({ ph, name, ts, pid: 1, tid: 1, ...more });
const span = (name, ts, dur, more) => event('X', name, ts, { dur, ...more });
const [A, B] = [span('a', 1, 2), span('b', 4, 1)].map((one) => JSON.stringify(one));

test('real traces agree with expected.tsv', needsShared, async (t) => {
    const folder = path.join(shared, 'traces/chrome');
    const table = fs.readFileSync(path.join(folder, 'expected.tsv'), 'utf8');
    const [head, ...lines] = table
        .trim()
        .split('\n')
        .map((line) => line.split('\t'));
    // The table leaves out the bases that these files give.
    const bases = {
        'kineto-b200-overlap.json.gz': 1767189312000000000n,
        'clang19.json.gz': 1736075080262243000n,
    };
    for (const line of lines) {
        const known = Object.fromEntries(head.map((key, i) => [key, line[i]]));
        await t.test(known.file, () => {
            const profile = importRun(path.join(folder, known.file));
            assertSound(profile);
            const base = bases[known.file] ?? 0n;
            // What Kineto's reader moves off a stream or a thread goes on a track named for that.
            const thread = `(SELECT (details ->> 'pid') || ' ' || coalesce(details ->> 'tid',
                iif(instr(name, 'stream '), substr(name, instr(name, 'stream ') + 7),
                    iif(instr(name, 'thread '), substr(name, instr(name, 'thread ') + 7), -1)))
                FROM tracks t WHERE t.id = track_id)`;
            const totals = `SELECT count(*), count(DISTINCT ${thread}), sum(duration_ns) || '',
                (min(i.start_ns) + origin_ns - ${base}) || '',
                (max(i.stop_ns) + origin_ns - ${base}) || '' FROM intervals i, profile
                WHERE kind NOT IN ('instant', 'async', 'event', 'blocked') AND NOT EXISTS (SELECT 1 FROM attributes a
                    WHERE a.id = attributes_id AND json ->> 'unfinished')`;
            const { spans, threads, span_ns, min_start_ns, max_end_ns } = known;
            assert.deepEqual(rows(profile, totals), [
                [spans, threads, span_ns, min_start_ns, max_end_ns].join(' '),
            ]);
            const unfinished = `SELECT count(*) FROM intervals JOIN attributes a ON a.id = attributes_id
                WHERE kind = 'range' AND json ->> 'unfinished'`;
            assert.equal(queryValue(profile, unfinished), +known.x_bad + +known.b_unclosed);
            const counted = (code) =>
                queryValue(profile, `SELECT total(count) FROM warnings WHERE code = '${code}'`);
            assert.equal(counted('stray_end'), +known.e_unmatched);
            if (known.file.startsWith('kineto')) return;
            // No flow leads to TensorFlow's streams, whose edges come from names.
            const edges = queryValue(
                profile,
                `SELECT count(*) FROM dependencies JOIN intervals i ON i.id = to_id
                 JOIN tracks t ON t.id = i.track_id JOIN tracks g ON g.id = t.parent_id
                 WHERE g.name NOT LIKE '%/stream:%'`,
            );
            assert.equal(edges + counted('loose_flow'), +known.flows_matched);
        });
    }
});

test('what was repaired is counted in the warnings', () => {
    const deep = `{"args":${'['.repeat(99)}${']'.repeat(99)}}`;
    const large = `{"name":"${'x'.repeat(5e6)}"}`;
    const mended = imported(`\ufeff[${A}\n${deep},${large},{oops},${B},]`);
    assert.deepEqual(timed(mended), ['a 1000 2000', 'b 4000 1000']);
    assert.equal(
        warnings(mended).join(),
        'byte_order_mark 1,damaged_json 1,deep_event 1,extra_comma 1,large_event 1,missing_comma 1',
    );
    const wide = imported(Buffer.from(`[${A},`, 'utf16le'));
    assert.deepEqual([timed(wide), warnings(wide)], [['a 1000 2000'], ['open_array 1', 'utf16 1']]);
});

const noZstd = spawnSync('zstd', ['-V']).error && 'zstd is not installed';

test('zstd is unpacked, and what precedes a cut is kept', { skip: noZstd }, () => {
    const [first, second] = [`[${A},`, `${B}]`].map(
        (input) => spawnSync('zstd', ['-c'], { input }).stdout,
    );
    assert.deepEqual(names(imported(Buffer.concat([first, second]))), ['a', 'b']);
    const cut = imported(Buffer.concat([first, second.subarray(0, 8)]));
    assert.deepEqual([names(cut), warnings(cut)], [['a'], ['damaged_file 1', 'open_array 1']]);
});

test('bad values are mended in place', () => {
    const args = '{"bad":"\xff","dir":"C:\\Users","n":-inf,"tab":"a\tb"}';
    const text = `[{"ph":"X","name":"\\u00e4\\ud83d\\ude00\\"","ts":1,"dur":1,"args":${args}}]`;
    const profile = imported(Buffer.from(text, 'latin1'));
    assert.deepEqual(names(profile), ['ä😀"']);
    assert.deepEqual(facts(profile), ['bad \ufffd', 'dir C:\\Users', 'n ', 'tab a\tb']);
    const repairs = ['bad_text 1', 'control_byte 1', 'lone_backslash 1', 'not_a_number 1'];
    assert.deepEqual(warnings(profile), repairs);
});

test('other JSON is refused with what was expected, and passed over in a folder', () => {
    for (const text of ['{"name":"x"}', '[{"a":1}]', '[]', '[1,2]', '{"a":'.repeat(1e5)]) {
        const { status, stderr } = run(['import', saved(text), '-o', `${tempFolder()}/p.db`]);
        assert.equal(status, 1);
        assert.match(stderr, /trace\.json: .*not a Chrome trace: expected .*"traceEvents"/);
    }
    const folder = path.dirname(saved(`[${A}]`));
    saved('{"name":"x"}', 'settings.json', folder);
    assert.deepEqual(warnings(importRun(folder)), []);
});

test('times are exact, in any notation', () => {
    const text = `[{"ph":"X","name":"a","ts":1712195495606917.893,"dur":"0.0015"},
        {"ph":"X","name":"b","ts":"1.712195495606918001e15","dur":25E-1}]`;
    assert.deepEqual(timed(imported(text)), [
        'a 1712195495606917893 2',
        'b 1712195495606918001 2500',
    ]);
});

test('events at time 0 or years long do not stretch an epoch-timed trace', () => {
    const now = 1.7e15;
    const odd = [span('zero', 0, 5), span('long', now + 1, now)];
    const profile = imported([...odd, span('a', now, 10), span('b', now + 10, 10)]);
    assert.equal(queryValue(profile, 'SELECT stop_ns - start_ns FROM profile'), 20_000);
    assert.deepEqual(warnings(profile), ['impossible_time 2']);
    assert.ok(facts(profile).includes(`logged_dur ${now}`));
});

test('spans nest whatever their order, and one that crosses gets another row', () => {
    const spans = [span('c', 2, 1), span('a', 0, 9), span('b', 0, 9), span('over', 5, 9)];
    const profile = imported([...spans, span('d', 10, 1)]);
    const parents = `SELECT i.name AS child, p.name FROM named_intervals i
        JOIN named_intervals p ON p.id = i.parent_id ORDER BY 1`;
    assert.deepEqual(rows(profile, parents), ['b a', 'c b', 'd over']);
    assert.ok(timed(profile).includes('over 5000 9000'));
    assert.equal(queryValue(profile, 'SELECT count(*) FROM lanes'), 2);
});

test('spans of no length at one instant are siblings, however many', () => {
    const empty = (ts) => Array.from({ length: 1100 }, () => span('empty', ts, 0));
    const profile = imported([span('outer', 0, 9), ...empty(5), ...empty(20)]);
    const parents = `SELECT p.name, count(*) FROM named_intervals i
        LEFT JOIN named_intervals p ON p.id = i.parent_id GROUP BY 1 ORDER BY 1`;
    assert.deepEqual(rows(profile, parents), [' 1101', 'outer 1100']);
    assert.deepEqual(warnings(profile), []);
});

test('traces as users reported them are read whole', needsShared, () => {
    const reported = (name) => importRun(path.join(shared, `traces/reported/${name}.json`));
    const commas = reported('decimal-comma');
    assert.deepEqual(timed(commas), ['read 12500 300250', 'write 400750 10500']);
    assert.deepEqual([facts(commas), warnings(commas)], [['rate 0.5'], ['decimal_comma 5']]);
    assert.deepEqual(names(reported('raw-quotes')), [
        'before',
        '{"mode": "fast", "n": 2}(7): run',
        'op = Table("a", "b")\n(1): <module>',
        'after',
    ]);
    assert.deepEqual(names(reported('leading-comma')), ['one', 'two']);
    const zeros = reported('mostly-zero-times');
    const spans = "SELECT name, stop_ns - start_ns FROM named_intervals WHERE kind = 'range'";
    assert.deepEqual(rows(zeros, spans), Array(3).fill('timed 5000'));
    assert.deepEqual(warnings(zeros), ['impossible_time 5']);
    const written = fs.readFileSync(
        path.join(shared, 'traces/reported/user-arguments.json'),
        'utf8',
    );
    const stored = queryValue(reported('user-arguments'), 'SELECT json FROM attributes');
    assert.ok(written.includes(`"args":${stored}}`), stored);
});

test('the args of a begin and its end are merged, and can be searched', () => {
    const profile = imported([
        event('E', undefined, 5, { args: { both: 'late', end: 2 } }),
        event('B', 'a', 1, { cat: 'io', args: { both: 'early', begin: 1 } }),
        span('other', 6, 1),
    ]);
    assert.deepEqual(facts(profile), ['begin 1', 'both late', 'cat io', 'end 2']);
    const { stdout } = run(['search', profile, 'both:late', '--json']);
    assert.match(stdout, /"name": ?"a"/);
    assert.doesNotMatch(stdout, /"other"/);
});

test('each of many spans keeps its own args, in UTF-16 too and at any --jobs', () => {
    const args = (i) => ({ args: { i, padding: 'é😀'.repeat(20) } });
    const text = JSON.stringify(Array.from({ length: 20_000 }, (_, i) => span('s', i, 1, args(i))));
    const own = `SELECT count(*) FROM intervals JOIN attributes a ON a.id = attributes_id
        WHERE json ->> 'i' = start_ns / 1000 AND json ->> 'padding' = '${'é😀'.repeat(20)}'`;
    assert.equal(queryValue(importRun(saved(text), ['--jobs', '1']), own), 20_000);
    const utf16 = saved(Buffer.from(text, 'utf16le'));
    assert.equal(queryValue(importRun(utf16, ['--jobs', '2']), own), 20_000);
});

test('async events pair across threads, and local ids within a process', () => {
    const local = (pid) => ({ pid, id2: { local: 1 } });
    const profile = imported([
        event('b', 'x', 1, { id: 7 }),
        event('e', 'x', 3, { id: '7', tid: 2 }),
        event('b', 'y', 4, local(1)),
        event('b', 'y', 5, local(2)),
        event('e', 'y', 6, local(1)),
        event('e', 'y', 9, local(2)),
    ]);
    assert.deepEqual(timed(profile), ['x 1000 2000', 'y 4000 2000', 'y 5000 4000']);
});

test('metadata names and orders tracks, and counters get their own', () => {
    const profile = imported([
        span('a', 1, 1),
        span('b', 1, 1, { tid: 2 ** 40 }),
        event('C', 'heap', 1, { args: { used: '4.5' } }),
        event('M', 'process_name', undefined, { args: { name: 'app' } }),
        event('M', 'thread_name', undefined, { args: { name: 'main' } }),
        event('M', 'thread_sort_index', undefined, { args: { sort_index: 5 } }),
    ]);
    assert.deepEqual(rows(profile, `SELECT kind, name FROM tracks WHERE kind != 'node'`), [
        'group app',
        `processor Thread ${2 ** 40}`,
        'processor main',
        'group app: counters',
        'counter heap used',
    ]);
});

test('the critical path follows a flow to another thread', () => {
    const profile = imported([
        span('prepare', 0, 100),
        span('post', 100, 10),
        event('s', 'job', 105, { id: 1 }),
        span('idle', 0, 20, { tid: 2 }),
        event('f', 'job', 107, { id: 1, tid: 2 }),
        span('work', 108, 200, { tid: 2 }),
    ]);
    const { stdout } = run(['path', profile, '--json']);
    for (const name of ['prepare', 'post', 'work']) assert.ok(stdout.includes(`"${name}"`), name);
    assert.ok(!stdout.includes('"idle"'));
});

test('files line up by their bases, as their ranks, with their ids apart', () => {
    const rank = (number, base, ph) => ({
        distributedInfo: { rank: number },
        baseTimeNanoseconds: base,
        traceEvents: [span(`rank${number}`, 5, 2), event(ph, 'f', 6, { id: 1, bp: 'e' })],
    });
    const late = { traceEvents: [span('clang', 0, 1)], beginningOfTime: 1e12 + 9 };
    const files = [rank(1, 1e15 + 2000, 'f'), late, rank(0, 1e15, 's')].map((one) => saved(one));
    const profile = importRun(files);
    assert.deepEqual(rows(profile, 'SELECT node, name, start_ns FROM named_intervals'), [
        '0 rank0 0',
        '1 rank1 2000',
        '2 clang 4000',
    ]);
    assert.equal(queryValue(profile, 'SELECT dependency_count FROM profile'), 0);
});

test('a file on another clock is moved, not lost', () => {
    const profile = importRun([saved([span('a', 1.7e15, 1)]), saved([span('b', 0, 2)])]);
    assert.deepEqual(warnings(profile), ['other_clock 1', 'unrelated_logs 1']);
    assert.equal(queryValue(profile, 'SELECT stop_ns - start_ns FROM profile'), 2000);
});

test("arguments that are named as an interval's moments are shown as written", () => {
    const file = path.join(tempFolder(), 'trace.json');
    const args = { ready_ns: 'x', created_ns: 5 };
    fs.writeFileSync(file, JSON.stringify([{ ph: 'X', name: 'step', ts: 0, dur: 9, args }]));
    const { stdout } = run(['show', file, 'step']);
    assert.match(stdout, /^ +ready_ns +x\n +created_ns +5$/m);
    assert.doesNotMatch(stdout, /^ +created +/m);
});
