// SQL from the command line and the API, and profiles that someone has tampered with.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { EXAMPLES } from '../../static/features/sql/examples.js';
import { importRun, query, run, waitFor } from '../support/critline.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { childrenOf, startServer } from '../support/server.js';

const profile = importRun(sample('chain'));
const server = await startServer(profile);
after(() => server.stop());

const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

/** Each spends many seconds in one call, or between two of SQLite's looks at the clock. */
const UNINTERRUPTIBLE = [
    `SELECT printf('%.*c', 16e6, 'a') LIKE '%' || printf('%.*c', 190, 'a') || 'b'`,
    `SELECT json_patch(j, j) FROM (${ENDLESS}, few AS (SELECT i FROM n LIMIT 60000)
        SELECT json_group_object('k' || i, i) AS j FROM few)`,
];

function post(sql, parameters = '', signal = undefined) {
    const address = `${server.origin}/api/v1/profiles/${server.profiles[0].id}/query?${parameters}`;
    return fetch(address, { method: 'POST', body: JSON.stringify({ sql }), signal });
}

async function ask(sql, parameters = '') {
    const response = await post(sql, parameters);
    return { status: response.status, ...(await response.json()) };
}

function changedCopy(sql) {
    const copy = path.join(tempFolder(), 'changed.db');
    fs.writeFileSync(copy, fs.readFileSync(profile));
    execFileSync('sqlite3', [copy, sql]);
    return copy;
}

test('a pass runs when its result is read, and not before', async () => {
    const stored = async () =>
        (await server.profile('/passes')).passes.find(({ name }) => name === 'slack').stored;
    for (const sql of [
        "SELECT count(*) FROM metadata WHERE key = 'size' -- slack_ns",
        "SELECT max(value) FROM typed_metadata WHERE key IN ('size', 'hops') GROUP BY key",
        "SELECT sum(value) FROM named_facts WHERE key LIKE 'critical%'",
        `SELECT count(value) FROM intervals i
            LEFT JOIN metadata m ON m.interval_id = i.id AND m.key = 'size'`,
        "SELECT j.key FROM results r, json_each(r.json) j WHERE r.key = 'clock'",
        "SELECT key, 'slack' FROM results",
    ]) {
        assert.ok((await ask(sql)).rows, sql);
        assert.equal(await stored(), false, sql);
    }
    const count = "SELECT count(*) FROM metadata WHERE key LIKE 'slack%'";
    assert.deepEqual((await ask(count)).rows, [[10]]);
    const { rows } = await ask("SELECT interval_id, value FROM metadata WHERE key = 'slack_ns'");
    assert.equal(await stored(), true);
    const [id, slack] = rows.find(([, value]) => value > 0);
    assert.equal((await server.profile(`/intervals/${id}`)).metadata.slack_ns, slack);
    const findings = await ask("SELECT json FROM results WHERE key = 'findings'");
    assert.deepEqual(JSON.parse(findings.rows[0][0]), await server.profile('/results/findings'));
});

test('steps are the critical path, in both scopes', async () => {
    for (const scope of ['application', 'full']) {
        const keys = ['start_ns', 'stop_ns', 'kind', 'name', 'interval_id'];
        const { steps } = await server.profile(`/critical-path?scope=${scope}`);
        const { rows } = await ask(`SELECT ${keys} FROM steps WHERE scope = '${scope}'`);
        assert.deepEqual(
            rows,
            steps.map((step) => keys.map((key) => step[key])),
        );
    }
});

test("the passes' tables are listed, and join as they do in plain sqlite3", async () => {
    const { tables } = await server.profile('/schema');
    const { passes } = await server.profile('/passes');
    for (const pass of passes) {
        for (const name of pass.gives.tables) {
            const { columns, rows } = await ask(`SELECT * FROM ${name}`, 'limit=100000');
            const listed = tables.find((table) => table.name === name);
            assert.deepEqual(
                listed.columns,
                columns.map((column) => column.name),
            );
            const plain = query(`${profile}.results/${pass.name}.db`, `SELECT * FROM ${name}`);
            const short = (row) => row.map((cell) => cell?.toPrecision?.(13) ?? cell);
            assert.deepEqual(rows.map(short), plain.map(Object.values).map(short), name);
        }
    }
    const facts = "(SELECT * FROM named_facts WHERE key = 'critical_path_ns')";
    for (const join of [
        'steps a LEFT JOIN steps b ON b.start_ns = a.stop_ns AND b.scope = a.scope',
        'steps a JOIN steps b ON b.name = a.name AND b.reason = a.reason',
        'steps a JOIN steps b ON b.name = upper(a.name) COLLATE NOCASE',
        'steps a CROSS JOIN steps b ON b.interval_id = a.interval_id + 0.0',
        "steps a CROSS JOIN steps b ON b.about_id = a.about_id || ''",
        `steps a CROSS JOIN ${facts} b ON b.interval_id = a.interval_id`,
        `steps a CROSS JOIN ${facts} b ON b.interval_id BETWEEN a.about_id - 9.5 AND a.about_id`,
        `steps a CROSS JOIN ${facts} b ON b.interval_id < a.name AND b.interval_id > a.about_id`,
        `steps a CROSS JOIN ${facts} b ON b.value = a.duration_ns`,
    ]) {
        const sql = `SELECT count(*), sum(a.start_ns), sum(b.interval_id) FROM ${join}`;
        const plain = query(`${profile}.results/critical-path.db`, sql).map(Object.values);
        assert.deepEqual((await ask(sql)).rows, plain, join);
        assert.ok(plain[0][0] > 0, join);
    }
});

test('every example of the console and the manual gives rows', async () => {
    const pages = ['sql', 'schema'].map((name) => fs.readFileSync(`${root}/docs/${name}.md`));
    const written = [...pages.join().matchAll(/```sql\n(.*?)```/gs)].map((match) => match[1]);
    for (const sql of [...EXAMPLES.map((example) => example.sql), ...written]) {
        const { rows, error } = await ask(sql);
        assert.ok(rows?.length, `${sql}: ${error?.message}`);
    }
});

test('values are those of plain sqlite3, and stay exact', async () => {
    const sql = `SELECT interval_id, key, value, instr(key, '_') AS a, replace(key, 'e', 'é') AS b,
        trim(key, 'sn') AS c FROM metadata WHERE key = 'operation' ORDER BY 1`;
    assert.deepEqual((await ask(sql)).rows, query(profile, sql).map(Object.values));
    const { rows } = await ask("SELECT 9007199254740993, x'00ff', NULL, 0.5, 1e999; -- end");
    assert.deepEqual(rows, [['9007199254740993', '00ff', null, 0.5, null]]);
});

test('nothing but one SELECT gets through', async () => {
    const target = path.join(tempFolder(), 'out.db');
    for (const sql of [
        `ATTACH '${target}' AS other`,
        'DETACH pass3',
        `VACUUM INTO '${target}'`,
        'PRAGMA database_list',
        'PRAGMA hard_heap_limit = 1',
        'SELECT 1; PRAGMA hard_heap_limit = 1',
        'SELECT * FROM pragma_database_list',
        "SELECT count(*) FROM PRAGMA_table_info('tracks')",
        'SELECT * FROM dbstat',
        'SELECT * FROM sqlite_stmt',
        `SELECT load_extension('${target}')`,
        "SELECT fts3_tokenizer('simple')",
        'DELETE FROM tracks RETURNING id',
        'CREATE TEMP TABLE t(a)',
        'BEGIN',
        'REINDEX',
        'EXPLAIN SELECT 1',
        'SELECT 1; SELECT 2',
        'SELECT ?',
        ' ',
    ]) {
        const { status, error } = await ask(sql);
        assert.deepEqual([status, error?.code], [400, 'bad_query'], sql);
    }
    assert.ok(!fs.existsSync(target));
    assert.equal((await ask(7)).error.code, 'bad_parameter');
    assert.match((await ask('SELECT nope FROM tracks')).error.message, /no such column: nope/);
});

test('time, memory and size are limited, and others are still served', async () => {
    const long = (size) => `printf('%.*c', ${size}, 'a')`;
    for (const [sql, parameters, message] of [
        [`${ENDLESS} SELECT count(*) FROM n`, 'timeout_ms=50', /longer than/],
        [`${ENDLESS} SELECT i FROM n`, 'timeout_ms=50&cursor=99999999999', /longer than/],
        [`SELECT ${long(2e9)}`, '', /too long/],
        ["SELECT format('%.2000000000c', 'a')", '', /too long/],
        ['SELECT zeroblob(1e9)', '', /too long/],
        [`SELECT instr(${long(4e6)}, ${long(2e6)} || 'b')`, '', /instr\(\) would take too long/],
        ['SELECT zeroblob(1e7), zeroblob(1e7)', '', /row is larger/],
        [`${ENDLESS} SELECT zeroblob(1e6) || i FROM n ORDER BY 1`, 'timeout_ms=60000', /memory/],
    ]) {
        let answer;
        const asking = ask(sql, parameters).then((given) => (answer = given));
        while (!answer) await server.profile('/schema');
        await asking;
        assert.deepEqual([answer.status, answer.error?.code], [422, 'query_limit'], sql);
        assert.match(answer.error.message, message);
    }
});

test('a query stops at its limit inside a function, and its process goes', async () => {
    for (const sql of UNINTERRUPTIBLE) {
        assert.match((await ask(sql, 'timeout_ms=300')).error.message, /limit of 300 ms/, sql);
        assert.deepEqual(childrenOf(server), []);
    }
    const { status, stderr } = run(['query', profile, UNINTERRUPTIBLE[0], '--timeout', '300ms']);
    assert.deepEqual([status, /limit of 300 ms/.test(stderr)], [1, true]);
});

test('a client that hangs up ends its query, and a query that dies is an error', async () => {
    const client = new AbortController();
    const left = post(UNINTERRUPTIBLE[0], '', client.signal);
    await waitFor('the worker', () => childrenOf(server).length);
    client.abort();
    await assert.rejects(left);
    await waitFor('its end', () => !childrenOf(server).length);

    const asking = ask(`${ENDLESS} SELECT i FROM n WHERE i % 1000 = 0`, 'format=csv');
    process.kill(await waitFor('the worker', () => childrenOf(server)[0]), 'SIGKILL');
    assert.match((await asking).error.message, /ended with no answer: Killed/);
});

test('CSV has every row, exactly and safely, or is an error', async () => {
    const csv = async (sql) => (await (await post(sql, 'format=csv')).text()).split('\r\n');
    const many = `${ENDLESS} SELECT i FROM n LIMIT 100001`;
    assert.deepEqual((await csv(many)).slice(-3), ['100000', '100001', '']);
    assert.ok(run(['query', profile, many, '--csv']).stdout.endsWith('\n100001\r\n'));
    const few = run(['query', profile, many, '--csv', '--limit', '2']);
    assert.deepEqual([few.stdout, /first 2 rows/.test(few.stderr)], ['"i"\r\n1\r\n2\r\n', true]);

    const [heading, line] = await csv(`SELECT 0.1 + 0.2 AS "=a", -9007199254740993, '@x;+"y',
        x'00ff', NULL, -1e999, 'a' || char(0, 10) || 'é'`);
    assert.ok(heading.startsWith(`"'=a","'-9007`), heading);
    assert.equal(
        line,
        `0.30000000000000004,-9007199254740993,"'@x;'+""y","00ff",,"'-Inf","a\\x00\\né"`,
    );
    assert.deepEqual(await csv('SELECT NULL AS a'), ['"a"', '""', '']);

    for (const [sql, parameters, message] of [
        [`${ENDLESS} SELECT i FROM n`, 'timeout_ms=50', /longer than/],
        [`${ENDLESS} SELECT json(iif(i < 20000, i, '{')) FROM n`, '', /malformed JSON/],
        ['SELECT 1', 'limit=5', /no limit or cursor/],
    ]) {
        assert.match((await ask(sql, `format=csv&${parameters}`)).error.message, message);
    }
    const wide = `${ENDLESS} SELECT zeroblob(1e5) FROM n`;
    const large = run(['query', profile, wide, '--csv', '--query-memory', '8M']);
    assert.deepEqual([large.status, large.stdout], [1, '']);
    assert.match(large.stderr, /CSV passes its limit of 8.00 MiB at row 42/);
});

test('rows come in pages', async () => {
    const first = await ask(`${ENDLESS} SELECT i FROM n`, 'limit=2');
    const second = await ask(`${ENDLESS} SELECT i FROM n LIMIT 4`, `limit=2&cursor=${first.next}`);
    assert.deepEqual([...first.rows, ...second.rows].flat(), [1, 2, 3, 4]);
    assert.equal(second.next, null);
});

test('the command prints a table, JSON or CSV', () => {
    const sql = `SELECT '=1' AS "a\x1b", 2.5 AS b, NULL AS c`;
    const print = (...flags) => run(['query', profile, sql, ...flags]).stdout;
    assert.match(print(), /^ {2}a\S+ +b +c\n {2}=1 +2\.5 +NULL\n$/);
    assert.ok(!print().includes('\x1b'));
    assert.deepEqual(JSON.parse(print('--json')).rows, [['=1', 2.5, null]]);
    assert.equal(print('--csv').split('\r\n')[1], `"'=1",2.5,`);
    assert.match(run(['query', profile, 'SELECT 1 FROM tracks', '--limit', '1']).stderr, /first 1/);
    assert.equal(run(['query', profile, 'DROP TABLE tracks']).status, 1);
    assert.equal(run(['query', profile]).status, 2);
});

test('a profile with a redefined table or view is refused', () => {
    for (const [name, sql] of Object.entries({
        typed_metadata: `DROP VIEW typed_metadata; CREATE VIEW typed_metadata(interval_id, key,
            value, type) AS ${ENDLESS} SELECT i, i, i, i FROM n`,
        warnings: `DROP TABLE warnings; CREATE VIEW warnings AS ${ENDLESS} SELECT i FROM n`,
        tracks: 'ALTER TABLE tracks ADD COLUMN big AS (zeroblob(1e9))',
        results: 'DROP TABLE results',
        JSON_each: 'CREATE TABLE JSON_each(key, value, type)',
    })) {
        const { status, stderr } = run(['show', changedCopy(sql), '1']);
        assert.equal(status, 1, name);
        assert.match(stderr, new RegExp(`changed.db: .*'${name}'.* redefined`));
    }
});

test('a huge value is an error', () => {
    const copy = changedCopy('UPDATE attributes SET json = zeroblob(7e7) WHERE id = 1');
    const [{ id }] = query(copy, 'SELECT id FROM intervals WHERE attributes_id = 1');
    assert.match(run(['show', copy, String(id)]).stderr, /changed.db: .*too big/);
});

test("a user's own indexes, tables and views are allowed", () => {
    const copy = changedCopy(`CREATE INDEX mine ON intervals(start_ns); CREATE TABLE notes(a);
        INSERT INTO notes VALUES(7); CREATE VIEW seven AS SELECT a FROM notes; ANALYZE`);
    assert.match(run(['query', copy, 'SELECT a FROM seven']).stdout, /7/);
    assert.equal(run(['path', copy]).status, 0);
});
