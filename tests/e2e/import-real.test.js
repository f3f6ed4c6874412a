// Real logs against the totals of an independent decoder.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, query, queryValue } from '../support/critline.js';
import { needsShared, readTable, sample, shared, sharedRun, tempFolder } from '../support/paths.js';
import { assertSound, identity } from '../support/soundness.js';

/** A wait of no length may be left out, so waits are not counted. */
function lines(rows) {
    const isWait = ({ kind }) => kind === 'blocked' || kind === 'ready';
    return rows
        .filter((row) => !isWait(row) || Number(row.total_ns))
        .map((row) => [row.kind, row.name, isWait(row) ? '-' : row.count, row.total_ns].join(' | '))
        .sort();
}

function totals(profile) {
    const rows = query(
        profile,
        `WITH sums AS MATERIALIZED (
             SELECT kind, name, count(*) AS count, sum(stop_ns - start_ns) AS total_ns
             FROM named_intervals WHERE kind NOT IN ('event', 'instance', 'prof_task') GROUP BY 1, 2)
         SELECT * FROM sums WHERE kind IN ('task', 'range')
         UNION ALL SELECT kind, '*', sum(count), sum(total_ns) FROM sums GROUP BY kind`,
    );
    return lines(rows);
}

const fingerprint = (profile) => queryValue(profile, 'SELECT fingerprint FROM profile');

for (const collection of ['legion', 'legion-public']) {
    const folder = path.join(shared, 'traces', collection);
    const rows = needsShared.skip ? [] : readTable(path.join(folder, 'expected.tsv'));
    test(`traces/${collection} has runs`, needsShared, () => assert.ok(rows.length));
    for (const run of new Set(rows.map((row) => row.run))) {
        test(`${run} has its expected counts and durations, and one content at any --jobs`, () => {
            const profile = importRun(path.join(folder, run), ['--jobs', '3']);
            const serial = importRun(path.join(folder, run), ['--jobs', '1']);
            assert.equal(fingerprint(profile), fingerprint(serial));
            const expected = rows.filter((row) => row.run === run);
            assert.deepEqual(totals(profile), lines(expected));
            if (run === 'large') assert.equal(queryValue(profile, 'PRAGMA integrity_check'), 'ok');
            else assertSound(profile);
        });
    }
}

function assertSameAtAnyJobs(folder) {
    const expected = identity(importRun(folder, ['--jobs', '1']));
    const reversed = fs
        .readdirSync(folder)
        .filter((name) => name.endsWith('.gz'))
        .map((name) => path.join(folder, name))
        .reverse();
    assert.deepEqual(identity(importRun(folder, ['--jobs', '2'])), expected);
    assert.deepEqual(identity(importRun(reversed, ['--jobs', '7'])), expected);
}

test('ids depend neither on --jobs nor on the order of the logs', () => {
    assertSameAtAnyJobs(sample('stencil-2node'));
});

test('nor do they on more nodes, or with barriers', needsShared, () => {
    assertSameAtAnyJobs(sharedRun('stencil-4node'));
    assertSameAtAnyJobs(sharedRun('ghost-barriers'));
});

test('a log is told by its content: plain, or in several gzip members', () => {
    const bytes = zlib.gunzipSync(fs.readFileSync(path.join(sample('ranges'), 'prof_0.gz')));
    const members = [bytes.subarray(0, 9001), bytes.subarray(9001)].map((b) => zlib.gzipSync(b));
    const expected = totals(importRun(sample('ranges')));
    for (const [name, content] of [
        ['plain.gz', bytes],
        ['members.txt', Buffer.concat(members)],
    ]) {
        const file = path.join(tempFolder(), name);
        fs.writeFileSync(file, content);
        assert.deepEqual(totals(importRun(file)), expected, name);
    }
});

test('ranges and waits nest in tasks and in mapper calls', () => {
    const profile = importRun(sample('ranges'));
    const parents = (where) =>
        query(
            profile,
            `SELECT p.kind || ' ' || p.name AS parent FROM named_intervals i
             JOIN named_intervals p ON p.id = i.parent_id WHERE ${where} ORDER BY i.start_ns`,
        ).map(({ parent }) => parent);
    assert.deepEqual(parents(`i.name = 'part 1'`), ['task foo']);
    assert.deepEqual(parents(`i.name = 'sub-part 1a'`), ['range part 1']);
    assert.deepEqual(parents(`i.name = '<b>café</b> & "quotes"'`), ['task foo']);
    assert.deepEqual(parents(`i.kind = 'blocked' AND i.start_ns = 972149877`), [
        'range sub-part 1a',
    ]);
    assert.match(parents(`i.kind = 'range' AND p.kind = 'mapper_call'`)[0], /map_task/);
});

test('the planted chain is connected from cause to effect', () => {
    const profile = importRun(sample('chain'));
    const upstream = query(
        profile,
        `WITH RECURSIVE causes(id) AS (
             SELECT id FROM named_intervals WHERE kind = 'task' AND name = 'color'
             UNION SELECT from_id FROM dependencies JOIN causes ON to_id = causes.id)
         SELECT iif(kind = 'task', name, kind) AS name FROM named_intervals JOIN causes USING (id)`,
    ).map(({ name }) => name);
    for (const name of ['copy', 'produce', 'fill', 'main'])
        assert.ok(upstream.includes(name), name);
    assert.ok(!upstream.includes('consume') && !upstream.includes('decoy'));
});

test('one node of a run is a valid profile, with a warning', () => {
    const profile = importRun(path.join(sample('stencil-2node'), 'prof_1.gz'));
    assertSound(profile);
    assert.deepEqual(query(profile, 'SELECT DISTINCT node FROM intervals'), [{ node: 1 }]);
    assert.match(queryValue(profile, 'SELECT group_concat(message) FROM warnings'), /node/);
});

test('fields have names but no size, and no instance waits in a memory with room', () => {
    const profile = importRun(sample('stencil-2node'));
    const values = (key) => query(profile, `SELECT value FROM metadata WHERE key = '${key}'`);
    const fields = values('fields').flatMap(({ value }) => JSON.parse(value));
    assert.ok(fields.some(({ field }) => typeof field === 'string'));
    assert.ok(fields.every((field) => !('size' in field)));
    assert.deepEqual(values('deferred'), []);
});

test('only a log with no event records is warned of as such', needsShared, () => {
    const warnings = (run) =>
        query(importRun(sharedRun(run)), `SELECT message FROM warnings WHERE code = 'no_events'`);
    assert.match(warnings('no-events')[0].message, /launches and processor order alone/);
    assert.deepEqual(warnings('ranges'), []);
});

test('in an old log, a mapper call is in the meta-task of its operation', needsShared, () => {
    const profile = importRun(path.join(shared, 'traces/legion-public/taco-2022-2node-gpu'));
    assert.deepEqual(query(profile, 'SELECT code FROM warnings'), [{ code: 'no_events' }]);
    const misplaced = `SELECT count(*) FROM intervals c JOIN names n ON n.id = c.name_id
        LEFT JOIN intervals p ON p.id = c.parent_id
        WHERE n.name = 'map_task' AND p.operation IS NOT c.operation`;
    assert.equal(queryValue(profile, misplaced), 0);
});
