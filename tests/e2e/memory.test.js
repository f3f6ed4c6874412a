// Memories, traffic and relatives, held to plain SQL on the same profile.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';

import { unpack } from '../releases/script.js';
import { answer, report } from '../support/answers.js';
import { importRun, query, queryValue, run } from '../support/critline.js';
import { needsShared, sample, shared } from '../support/paths.js';
import { assertRefused, serveDuring, startServer } from '../support/server.js';

const profile = importRun(sample('stencil-2node'));
const server = await startServer(profile);
after(() => server.stop());

const SIZED = `named_intervals i JOIN metadata m ON m.interval_id = i.id AND m.key = 'size'`;
const firstOf = (condition) =>
    queryValue(profile, `SELECT id FROM named_intervals WHERE ${condition}`);

test('what is alive adds up to the peak, and to the sum in SQL at other times', async () => {
    const { memories } = await server.profile('/memories');
    assert.ok(memories.length >= 2);
    for (const { track_id: id, peak, peak_ns: time } of memories) {
        assert.equal((await server.profile(`/memories/${id}`)).live_bytes, peak);
        assert.ok((await server.profile(`/memories/${id}?at_ns=${time - 1}`)).live_bytes < peak);
        const edges = query(
            profile,
            `SELECT stop_ns FROM named_intervals WHERE track_id = ${id} LIMIT 3`,
        );
        for (const at of edges.flatMap(({ stop_ns: stop }) => [stop - 1, stop])) {
            const expected = query(
                profile,
                `SELECT i.id, m.value AS size FROM ${SIZED} WHERE track_id = ${id}
                 AND start_ns <= ${at} AND stop_ns > ${at} ORDER BY size DESC, i.id`,
            );
            const { instances } = await server.profile(`/memories/${id}?at_ns=${at}`);
            assert.deepEqual(
                instances.map((one) => ({ id: one.id, size: one.size })),
                expected,
            );
        }
    }
});

test('a capacity that is logged as 0 is unknown, and such a memory comes last', async () => {
    const { memories } = await server.profile('/memories');
    assert.deepEqual(
        memories.map(({ name, capacity }) => `${name} ${capacity}`),
        [`System 0 ${2 ** 29}`, `System 0 ${2 ** 29}`, 'System 1 0', 'System 1 0'],
    );
    assert.match(report(['memory', profile]).stdout, /24 B +unknown +- /);
    const ofGroup = "SELECT max(capacity) FROM tracks WHERE name = 'System memory'";
    assert.equal(queryValue(profile, ofGroup), 0);

    const [known, , unknown] = memories;
    const plotOf = async ({ track_id: id, peak_ns: at }) => {
        const plot = await server.profile(
            `/utilization?track=${id}&start_ns=${at}&stop_ns=${at + 1}&bins=1`,
        );
        return [plot.capacity, plot.of_peak];
    };
    assert.deepEqual(await plotOf(known), [2 ** 29, undefined]);
    assert.deepEqual(await plotOf(unknown), [24, true]);
});

test("release 0.1's stand-in for an unknown capacity is not shown", async (t) => {
    const old = await serveDuring(t, [`${unpack('0.1')}/stencil-2node.db`]);
    assert.deepEqual(await old.profile('/memories'), await server.profile('/memories'));
    const capacities = async (from) =>
        (await from.profile('/tracks')).tracks.map(({ capacity }) => capacity);
    assert.deepEqual(await capacities(old), await capacities(server));
});

for (const [log, flows] of Object.entries({
    'ompt/target_map.timed.log': [
        'copy from device, on n0 Device 0',
        'copy to device, on n0 Device 0',
    ],
    'chrome/kineto-a100-alexnet.json.gz': [
        'Memcpy HtoD (Pageable -> Device), on n0 python3.10 (GPU 0) stream 7',
        'Memset (Device), on n0 python3.10 (GPU 0) stream 20',
        'Memset (Device), on n0 python3.10 (GPU 0) stream 7',
    ],
})) {
    test(`the transfers on a device are counted: ${log}`, needsShared, () => {
        const ofDevice = importRun(path.join(shared, 'traces', log));
        const [expected] = query(
            ofDevice,
            `SELECT sum(value) AS bytes, count(*) AS transfers, min(id) AS first
             FROM named_intervals JOIN metadata ON interval_id = id
             WHERE kind IN ('copy', 'fill') AND key IN ('size', 'bytes')`,
        );
        const { traffic } = answer('memory', ofDevice);
        assert.deepEqual([traffic.bytes, traffic.transfers], [expected.bytes, expected.transfers]);
        assert.deepEqual(
            traffic.flows.map(({ name }) => name),
            flows,
        );
        assert.ok(answer('show', ofDevice, String(expected.first)).bytes_per_s > 0);
    });
}

test('transfers with no logged size are counted, and said to have none', needsShared, () => {
    const old = importRun(path.join(shared, 'traces/legion/stencil-21.03'));
    const count = (kinds) =>
        queryValue(old, `SELECT count(*) FROM intervals WHERE kind IN (${kinds})`);
    const { traffic } = answer('memory', old);
    assert.ok(traffic.unsized_transfers > 0);
    assert.equal(traffic.unsized_transfers, count("'fill'"));
    assert.equal(traffic.transfers, count("'copy', 'fill'"));
    assert.match(report(['memory', old]).stdout, /moved at least .*: the log gives no size for/);
});

test('traffic is the sum of sizes on each channel, and windows add up', async () => {
    const whole = await server.profile('/traffic');
    const expected = query(
        profile,
        `SELECT t.name, sum(m.value) AS bytes, count(*) AS transfers FROM ${SIZED}
         JOIN tracks t ON t.id = i.track_id WHERE t.kind = 'channel'
         GROUP BY t.name ORDER BY bytes DESC, t.name`,
    );
    assert.deepEqual(
        whole.flows.map(({ name, bytes, transfers }) => ({ name, bytes, transfers })),
        expected,
    );
    assert.ok(whole.flows.some((flow) => flow.source_node === 0 && flow.target_node === 1));

    const middle = queryValue(
        profile,
        `SELECT (start_ns + stop_ns) / 2 FROM named_intervals WHERE kind = 'copy'`,
    );
    const before = await server.profile(`/traffic?stop_ns=${middle}`);
    const later = await server.profile(`/traffic?start_ns=${middle}`);
    assert.ok(before.bytes > 0 && later.bytes > 0);
    assert.equal(before.bytes + later.bytes, whole.bytes);
    assert.deepEqual(
        { ...answer('memory', profile, `--stop=${middle}ns`).traffic, next: null },
        before,
    );
});

test('a task and its parent name each other', async () => {
    for (const node of [0, 1]) {
        const id = firstOf(`kind = 'task' AND name = 'stencil' AND node = ${node}`);
        const {
            parent_task: parent,
            mapper,
            creator,
        } = await server.profile(`/intervals/${id}/relatives`);
        assert.equal(mapper, 'demo_mapper');
        assert.equal(
            creator.id,
            queryValue(
                profile,
                `SELECT from_id FROM dependencies WHERE to_id = ${id} AND kind = 'launch'`,
            ),
        );
        const family = await server.profile(`/intervals/${parent.id}/relatives`);
        assert.ok(family.children.some((child) => child.id === id));
        const blocked = queryValue(
            profile,
            `WITH RECURSIVE inside(id) AS (SELECT ${parent.id}
                 UNION ALL SELECT i.id FROM inside JOIN intervals i ON i.parent_id = inside.id)
             SELECT sum(duration_ns) FROM inside JOIN intervals USING (id) WHERE kind = 'blocked'`,
        );
        assert.equal(family.blocked_ns, blocked);
        const cut = await server.profile(`/intervals/${parent.id}/relatives?limit=1`);
        assert.deepEqual([cut.children.length, cut.child_count], [1, family.children.length]);
    }
});

test('show prints what the routes give', async () => {
    const id = firstOf(`kind = 'copy'`);
    const shown = answer('show', profile, String(id));
    assert.deepEqual(
        { ...shown, next: null },
        {
            ...(await server.profile(`/intervals/${id}?limit=10`)),
            ...(await server.profile(`/intervals/${id}/relatives?limit=10`)),
        },
    );
    assert.equal(shown.bytes_per_s, (shown.metadata.size * 1e9) / (shown.stop_ns - shown.start_ns));
    assert.match(report(['show', profile, String(id)]).stdout, /bandwidth +[\d.]+ \w+\/s/);
    assert.match(report(['memory', profile]).stdout, /holds .* in \d+ instances?\./);
});

test('bad questions are refused', async () => {
    const headers = { Authorization: `Bearer ${server.token}` };
    const get = (route) => server.raw(`/api/v1/profiles/${server.profiles[0].id}${route}`, headers);
    assertRefused(await get('/memories/1'), 404, 'not_found');
    assertRefused(await get('/traffic?start_ns=2&stop_ns=1'), 400, 'bad_parameter');
    assertRefused(await get('/intervals/999999999/relatives'), 404, 'not_found');
    assert.match(run(['memory', profile, '--memory=1']).stderr, /track 1 is no memory in use/);
    assert.equal(run(['show', profile]).status, 2);
});
