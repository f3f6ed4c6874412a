// critline export: cuts of real runs, and what it refuses.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { query, queryValue, run } from '../support/critline.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const folder = tempFolder();
const file = (name) => path.join(folder, name);

function succeed(...args) {
    const { status, stdout, stderr } = run(args);
    assert.equal(status, 0, stderr);
    return stdout;
}

const source = file('source.db');
succeed('import', sample('stencil-2node'), '-o', source);
const [{ start_ns: begin, stop_ns: end }] = query(source, 'SELECT * FROM profile');
const pathOf = (profile) => JSON.parse(succeed('path', profile, '--json'));
const warningOf = (profile) =>
    queryValue(profile, `SELECT message FROM warnings WHERE code = 'cut'`);

function cut(name, ...flags) {
    succeed('export', source, '-o', file(name), ...flags);
    assertSound(file(name));
    return file(name);
}

test('a cut of everything has the same intervals, plots, metadata and path', () => {
    const whole = cut('whole.db');
    for (const sql of [
        `SELECT * FROM named_intervals WHERE kind != 'event'`,
        `SELECT id, key, value FROM metadata JOIN intervals ON id = interval_id WHERE kind != 'event'
            AND key IN ('size', 'provenance', 'instances', 'parent_operation')`,
        'SELECT * FROM tracks',
        'SELECT * FROM lanes',
        'SELECT * FROM warnings',
        `SELECT * FROM results WHERE key != 'content_id'`,
        'SELECT * FROM traits',
        'SELECT node, host, source, offset_ns, start_ns, stop_ns, details FROM nodes',
        `SELECT id, created_ns, ready_ns, previous_id FROM intervals WHERE kind != 'event'`,
        `SELECT * FROM operations WHERE (node, operation) IN (SELECT node, operation FROM intervals)`,
    ]) {
        assert.deepEqual(query(whole, sql), query(source, sql));
    }
    // A cut has ids of its own, so the source's links and notes must not take it for their run.
    const contentOf = (profile) =>
        queryValue(profile, `SELECT json FROM results WHERE key = 'content_id'`);
    assert.notEqual(contentOf(whole), contentOf(source));
    assert.deepEqual(pathOf(whole).steps, pathOf(source).steps);
});

test('a window holds what overlaps it, clipped, and every command reads it', () => {
    const start = Math.round(begin + 0.6 * (end - begin));
    const stop = Math.round(begin + 0.9 * (end - begin));
    const part = cut('window.db', '--start', `${start}ns`, '--stop', `${stop}ns`);
    const sql = `SELECT track_id, kind, name, max(start_ns, ${start}) AS a, min(stop_ns, ${stop}) AS b
        FROM named_intervals WHERE kind != 'event' AND start_ns < ${stop}
        AND (stop_ns > ${start} OR start_ns = ${start}) ORDER BY id`;
    assert.deepEqual(query(part, sql), query(source, sql));
    assert.deepEqual(query(part, 'SELECT start_ns, stop_ns FROM profile'), [
        { start_ns: start, stop_ns: stop },
    ]);
    assert.match(warningOf(part), /a cut of source\.db/);
    for (const command of ['report', 'path', 'slack', 'stats', 'memory']) succeed(command, part);
});

test('a window of no length holds what was running at that moment', () => {
    const moment = Math.round(begin + 0.6 * (end - begin));
    const part = cut('moment.db', '--start', `${moment}ns`, '--stop', `${moment}ns`);
    const names = `SELECT track_id, name FROM named_intervals WHERE kind != 'event'`;
    const running = query(source, `${names} AND start_ns < ${moment} AND stop_ns > ${moment}`);
    assert.ok(running.length);
    assert.deepEqual(query(part, names), running);
});

test('a node stays alone, and the causes on the others are counted', () => {
    const part = cut('node.db', '--nodes', '1');
    assert.deepEqual(query(part, 'SELECT DISTINCT node FROM intervals'), [{ node: 1 }]);
    assert.match(warningOf(part), /on nodes 1;.*causes cut away: [1-9]/);
});

test('one track keeps its group, with the capacity that is left', () => {
    const id = queryValue(source, `SELECT id FROM tracks WHERE kind = 'processor' AND count`);
    const tracks = query(cut('track.db', '--tracks', String(id)), 'SELECT * FROM tracks');
    assert.deepEqual(
        tracks.map(({ kind, capacity }) => [kind, capacity]),
        [
            ['node', null],
            ['group', 1],
            ['processor', null],
        ],
    );
});

test('short calls go, and long ones stay', () => {
    const part = cut('calls.db', '--least-call', '20us');
    const count = (profile, condition) =>
        queryValue(
            profile,
            `SELECT count(*) FROM intervals WHERE kind = 'mapper_call' AND duration_ns ${condition}`,
        );
    assert.ok(count(source, '< 20000') > 0);
    assert.equal(count(part, '< 20000'), 0);
    assert.equal(count(part, '>= 20000'), count(source, '>= 20000'));
});

test('a cut of a profile of format 1 stores the traits that it gets when opened', () => {
    const stored = path.join(root, 'tests/releases/0.1/stored/stencil-2node.db.gz');
    fs.writeFileSync(file('format-1.db'), gunzipSync(fs.readFileSync(stored)));
    succeed('export', file('format-1.db'), '-o', file('newer.db'), '--nodes', '1');
    const sql = 'SELECT * FROM traits ORDER BY trait, value';
    assert.ok(query(source, sql).length > 0);
    assert.deepEqual(query(file('newer.db'), sql), query(source, sql));
});

test('a cut of an edited profile is still sound', () => {
    const edited = file('edited.db');
    fs.copyFileSync(source, edited);
    execFileSync('sqlite3', [
        edited,
        `UPDATE intervals SET duration_ns = 50 * duration_ns WHERE id % 7 = 0;
        UPDATE intervals SET start_ns = start_ns - 500000 WHERE id % 11 = 0;
        UPDATE intervals SET kind_code = (SELECT kind_code FROM intervals WHERE kind = 'blocked')
            WHERE id % 3 = 0 AND kind != 'event'`,
    ]);
    succeed('export', edited, '-o', file('mended.db'));
    assertSound(file('mended.db'));
    assert.equal(
        queryValue(file('mended.db'), `SELECT count(*) FROM warnings WHERE code = 'edited'`),
        1,
    );
});

test('bad requests write nothing and replace nothing', () => {
    fs.writeFileSync(file('notes.txt'), 'my only notes');
    for (const [flags, status, message] of [
        [[], 2, /-o/],
        [['-o', file('no.pdf')], 2, /--format must be/],
        [['-o', file('no.db'), '--nodes', '0,'], 2, /--nodes takes/],
        [['-o', file('no.db'), '--nodes', '7'], 1, /no node 7/],
        [
            ['-o', file('no.html'), '--start', '999s'],
            1,
            /nothing ran in that window; the run lasts from/,
        ],
        [['-o', source], 1, /is the input/],
        [['-o', file('notes.txt'), '--format', 'html'], 1, /left alone/],
        [['-o', file('notes.txt'), '--format', 'db'], 1, /left alone/],
    ]) {
        const result = run(['export', source, ...flags]);
        assert.equal(result.status, status, result.stderr);
        assert.match(result.stderr, message);
    }
    assert.equal(fs.readFileSync(file('notes.txt'), 'utf8'), 'my only notes');
    assert.ok(!fs.readdirSync(folder).some((name) => name.includes('no.')));
});
