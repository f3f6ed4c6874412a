// Which columns of a query lead into the timeline.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { startServer } from '../support/server.js';

const profile = importRun(sample('chain'));
const server = await startServer(profile);
after(() => server.stop());

/** A "+" for each column that is linked, and a "-" for each that is not. */
const marksOf = ({ columns }) => columns.map((column) => (column.is_interval ? '+' : '-')).join('');

async function ask(sql) {
    const route = `/api/v1/profiles/${server.profiles[0].id}/query?limit=1`;
    const response = await server.fetch(route, { method: 'POST', body: JSON.stringify({ sql }) });
    const answer = await response.json();
    assert.ok(answer.columns, `${sql}: ${answer.error?.message}`);
    return answer;
}

async function assertMarks(cases) {
    for (const [marks, sql] of cases) assert.equal(marksOf(await ask(sql)), marks, sql);
}

const BOTH = 'intervals i JOIN names n ON n.id = i.name_id';

test('a column goes by its origin, whatever it is called', () =>
    assertMarks([
        ['--', `SELECT n.id, n.name FROM ${BOTH}`],
        [
            '+-+-+',
            `SELECT i.id name, n.id AS interval_id, "I".[id] 'a,b', 1 to_id, (i.id) FROM ${BOTH}`,
        ],
        ['--+', `SELECT n.*, main.i.parent_id /* , n.id */ FROM main.${BOTH} -- UNION`],
        [
            '--+',
            'SELECT intervals.id, intervals.name, names.id FROM names intervals, intervals names',
        ],
        ['-+', "SELECT j.id, i.id FROM json_each('[1]') j LEFT OUTER JOIN intervals i ON j.key"],
        ['----', 'EXPLAIN QUERY PLAN SELECT id, id, id, id FROM intervals'],
    ]));

test('an expression counts only if it gives one of its ids unchanged', () =>
    assertMarks([
        [
            '-------',
            `SELECT id + 1, -id, count(id), id ISNULL, id NOT NULL, 1 IS id, 'id' FROM intervals`,
        ],
        [
            '++--',
            'SELECT min(id), coalesce(parent_id, id), coalesce(parent_id, 1), max(id) - min(id) FROM intervals',
        ],
        [
            '+-+-',
            `SELECT CASE WHEN n.id THEN i.id END, CASE i.id WHEN 1 THEN i.id ELSE n.id END x,
            iif(n.id, i.id, NULL), CASE WHEN 1 THEN i.id END + 1 FROM ${BOTH}`,
        ],
        [
            '+-+-',
            `SELECT lag(id, 2) OVER w, lead(id, 1, 7) OVER (ORDER BY id), CAST(id AS INTEGER), NULL
            FROM intervals WINDOW w AS (ORDER BY start_ns)`,
        ],
        [
            '+--',
            `SELECT (SELECT max(id) FROM intervals), (SELECT id FROM names), id IN (SELECT id FROM intervals) FROM intervals`,
        ],
    ]));

test('origins are followed through sub-queries, joins and CTEs', () =>
    assertMarks([
        ['-+', `SELECT id, x FROM (SELECT n.id COLLATE NOCASE, i.id, i.id AS x FROM ${BOTH})`],
        [
            '-+',
            `WITH intervals(id, x) AS (SELECT n.id, i.id FROM main.${BOTH}) SELECT * FROM intervals`,
        ],
        [
            '-',
            'WITH a AS (SELECT id FROM intervals), intervals AS (SELECT 1 AS id) SELECT * FROM a',
        ],
        [
            '+',
            `WITH a AS (SELECT id FROM intervals), b AS (SELECT * FROM a)
            SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM b)`,
        ],
        [
            '+--',
            'SELECT * FROM (SELECT to_id, 1 FROM dependencies) JOIN (SELECT id to_id, node FROM intervals) USING (to_id)',
        ],
        ['--+', 'SELECT * FROM names NATURAL LEFT JOIN (SELECT id, parent_id FROM intervals)'],
        [
            '+-',
            `WITH RECURSIVE up(id, depth) AS (SELECT max(id), 0 FROM intervals UNION ALL
            SELECT parent_id, depth + 1 FROM up JOIN intervals USING (id)) SELECT * FROM up`,
        ],
        [
            '---',
            `WITH r(a, b, c) AS (SELECT id, id, id FROM intervals UNION SELECT b, c, 1 FROM r) SELECT * FROM r`,
        ],
    ]));

test('every part of a UNION must hold ids', () =>
    assertMarks([
        [
            '--+',
            `SELECT i.id, n.id, i.id FROM ${BOTH} UNION ALL SELECT n.id, i.id, NULL FROM ${BOTH}`,
        ],
        [
            '-',
            'SELECT * FROM (SELECT id FROM intervals UNION SELECT id FROM tracks UNION SELECT to_id FROM dependencies)',
        ],
        ['-', 'SELECT id FROM intervals UNION VALUES (1)'],
        [
            '+',
            'SELECT from_id FROM dependencies UNION SELECT id FROM intervals EXCEPT SELECT 1 ORDER BY 1;',
        ],
    ]));

test('a query that is too tangled to follow has no links', () => {
    const nested = `${'coalesce('.repeat(12)}id${', id)'.repeat(12)}`;
    const steps = Array.from({ length: 120 }, (_, i) => `c${i + 1} AS (SELECT * FROM c${i})`);
    return assertMarks([
        ['+', `SELECT ${nested} FROM intervals`],
        ['-', `WITH c0 AS (SELECT id FROM intervals), ${steps} SELECT * FROM c120`],
    ]);
});

test("each listed table links its intervals' ids, and each of its other ids is known", async () => {
    const linked =
        /^((named_)?intervals\.(id|parent_id|previous_id)|.*(interval|from|to|about|wait|done)_id)$/;
    const others = /^(tracks\.(id|parent_id)|names\.id|.*\.(track|name|attributes|first_lane)_id)$/;
    for (const { name } of (await server.profile('/schema')).tables) {
        for (const column of (await ask(`SELECT * FROM ${name} LIMIT 0`)).columns) {
            const full = `${name}.${column.name}`;
            assert.equal(column.is_interval, linked.test(full), full);
            if (/[._]id$/.test(full) && !column.is_interval) assert.match(full, others);
        }
    }
});

test("a user's views are followed, and a user's tables are not trusted", () => {
    const copy = path.join(tempFolder(), 'mine.db');
    fs.writeFileSync(copy, fs.readFileSync(profile));
    execFileSync('sqlite3', [
        copy,
        `CREATE VIEW "my view"(id, x) AS SELECT n.id, i.id FROM ${BOTH}; CREATE TABLE steps(interval_id)`,
    ]);
    const { stdout } = run(['query', copy, 'SELECT * FROM "MY VIEW", steps', '--json']);
    assert.equal(marksOf(JSON.parse(stdout)), '-+-');
});
