// Searches through the API and the command, held to what plain SQL finds.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, query, run } from '../support/critline.js';
import { sample } from '../support/paths.js';
import { assertRefused, startServer } from '../support/server.js';

const profile = importRun(sample('stencil-2node'));
const server = await startServer(profile);
after(() => server.stop());

const route = (fields, end = '') => `/search${end}?${new URLSearchParams(fields)}`;
const search = (fields, end) => server.profile(route(fields, end));
const raw = (fields) => server.raw(`/api/v1/profiles/${server.profiles[0].id}${route(fields)}`);
const idsOf = ({ matches }) => matches.map((match) => match.interval_id);
const select = (where, order = 'start_ns, id') =>
    query(
        profile,
        `SELECT * FROM named_intervals WHERE kind != 'event' AND (${where}) ORDER BY ${order}`,
    );
const having = (condition) => `id IN (SELECT interval_id FROM metadata WHERE ${condition})`;

async function allIds(fields) {
    const ids = [];
    for (let page = await search(fields); ; page = await search({ ...fields, cursor: page.next })) {
        assert.equal(page.offset, ids.length);
        ids.push(...idsOf(page));
        if (page.next === null) return ids;
    }
}

test('each kind of term finds what SQL does', async () => {
    const [{ operation }] = query(profile, 'SELECT max(operation) AS operation FROM intervals');
    // Only critline's own SQL knows a message's latency.
    const latencies = `SELECT interval_id FROM metadata WHERE key = 'latency_ns' AND value LIKE '%${operation}%'`;
    const byLatency = answer('query', profile, latencies).rows.join();
    const cases = {
        '': 'true',
        STENCIL: "name LIKE '%stencil%'",
        '"prepipeline st"': "name LIKE '%prepipeline st%'",
        '/^(copy|fill)$/': "name IN ('copy', 'fill')",
        '/^COPY$/i': "name LIKE 'copy'",
        'name="norm"': "name = 'norm'",
        'kind:task,copy -norm': "kind IN ('task', 'copy') AND name NOT LIKE '%norm%'",
        'kind!=blocked node:1 duration>=1ms':
            "kind != 'blocked' AND node = 1 AND stop_ns - start_ns >= 1000000",
        'duration<20.5us start>1s': 'stop_ns - start_ns < 20500 AND start_ns > 1000000000',
        'size>1KiB': having("key = 'size' AND value > 1024"),
        '-size>1KiB node:0': `node = 0 AND NOT ${having("key = 'size' AND value > 1024")}`,
        'operation_kind:TASK': having("key = 'operation_kind' AND value LIKE '%task%'"),
        [`operation=${operation}`]: having(`key = 'operation' AND value = '${operation}'`),
        'parent_operation>0': having("key = 'parent_operation'"),
        'ready_ns<1.2s': having("key = 'ready_ns' AND value < 1200000000"),
        [`any:${operation}`]: `${having(`value LIKE '%${operation}%'`)} OR id IN (${byLatency})`,
        'any:default': having("value LIKE '%default%'"),
    };
    for (const [q, where] of Object.entries(cases)) {
        const rows = select(where);
        assert.ok(rows.length > 0, q);
        const found = await search({ q, limit: 500 });
        assert.equal(found.count, rows.length, q);
        const total = rows.reduce((sum, row) => sum + row.stop_ns - row.start_ns, 0);
        assert.equal(found.total_ns, total, q);
        assert.deepEqual(
            idsOf(found),
            rows.slice(0, 500).map(({ id }) => id),
            q,
        );
    }
});

test('a fact runs its pass', async () => {
    const found = await search({ q: 'kind:task slack_ns<1ms', limit: 1000 });
    const tasks = idsOf(await search({ q: 'kind:task', limit: 1000 }));
    const tight = [];
    for (const id of tasks) {
        if ((await server.profile(`/intervals/${id}`)).metadata.slack_ns < 1e6) tight.push(id);
    }
    assert.ok(tight.length > 0 && tight.length < tasks.length);
    assert.deepEqual(idsOf(found), tight);
});

test('pages join up in every order', async () => {
    const orders = { start: 'start_ns', duration: 'stop_ns - start_ns', name: 'name' };
    for (const [sort, column] of Object.entries(orders)) {
        const ids = select("kind = 'meta_task'", `${column}, start_ns, id`).map(({ id }) => id);
        const fields = { q: 'kind:meta_task', limit: 211 };
        assert.deepEqual(await allIds({ ...fields, sort }), ids);
        assert.deepEqual(await allIds({ ...fields, sort: `-${sort}` }), ids.toReversed());
    }
});

test('a region keeps what overlaps it, and counts only the time inside', async () => {
    const tasks = select("kind = 'task'");
    for (const { track_id: track, start_ns: from } of tasks.filter((_, i) => i % 17 === 3)) {
        const [start, stop] = [from + 1000, from + 30000000];
        const rows = select(
            `track_id = ${track} AND start_ns < ${stop}
             AND (stop_ns > ${start} OR start_ns >= ${start})`,
        );
        const found = await search({ tracks: track, start_ns: start, stop_ns: stop, limit: 10000 });
        assert.deepEqual(
            idsOf(found),
            rows.map(({ id }) => id),
        );
        const inside = (row) => Math.min(row.stop_ns, stop) - Math.max(row.start_ns, start);
        assert.equal(
            found.total_ns,
            rows.reduce((sum, row) => sum + inside(row), 0),
        );
    }
});

test('spans cover the matches, and join only those within a pixel', async () => {
    const rows = select("kind = 'mapper_call'");
    const { start_ns: start, stop_ns: stop, bins } = await search({ q: 'name=norm', bins: 1 });
    assert.deepEqual(bins, [select("name = 'norm'").length]);
    const { strips } = await search({ q: 'kind:mapper_call', pixels: 500 }, '/spans');
    const pixel = Math.floor((stop - start) / 500);
    const covered = new Set();
    for (const { track_id: track, spans } of strips) {
        spans.forEach(([from, to], i) => {
            const inside = rows.filter(
                (row) => row.track_id === track && row.start_ns >= from && row.stop_ns <= to,
            );
            assert.equal(inside[0].start_ns, from);
            assert.ok(inside.some((row) => row.stop_ns === to));
            assert.ok(!i || from - spans[i - 1][1] >= pixel);
            for (const { id } of inside) covered.add(id);
        });
    }
    assert.ok(rows.length > 0);
    assert.equal(covered.size, rows.length);
});

test('a mistake is refused with its column', async () => {
    const mistakes = {
        'duration>5': /column 10 .* with its unit/,
        'any:/(.*)*(.*)*\\1\\2[~^]/': /column 1 .* too much work/,
    };
    for (const [q, message] of Object.entries(mistakes))
        assert.match(assertRefused(await raw({ q }), 400, 'bad_parameter', q), message);
    assertRefused(await raw({ sort: 'size' }), 400, 'bad_parameter');
    assertRefused(await raw({ cursor: 2 ** 50 }), 404, 'not_found');
    assert.equal((await search({ q: 'Legion::Runtime' })).warnings.length, 0);
    assert.match((await search({ q: 'kidn:task' })).warnings[0].message, /'kidn'/);
});

test('the command gives what the route does', async () => {
    const q = 'kind:task duration>10us';
    const page = await search({ q, sort: '-duration', limit: 20 });
    assert.deepEqual(answer('search', profile, q, '--sort=duration'), page);
    const { stdout } = report(['search', profile, q, '--sort=duration']);
    assert.match(stdout, new RegExp(`: ${page.count} matches, [^]* --after ${page.next}\n$`));
    assert.deepEqual(
        answer('search', profile, q, '--sort=name', '--reverse', `--after=${page.next}`),
        await search({ q, sort: '-name', limit: 20, cursor: page.next }),
    );
    const refused = run(['search', profile, 'duration>5']);
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /column 10/);
});
