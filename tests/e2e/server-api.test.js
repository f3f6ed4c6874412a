// What the routes answer, held against the profile's own SQL and the sample's known segments.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';

import { importRun, query, queryValue } from '../support/critline.js';
import { readTable, sample } from '../support/paths.js';
import { serveDuring, startServer } from '../support/server.js';

const WAITS = ['blocked', 'ready'];

const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const length = ({ start_ns, stop_ns }) => stop_ns - start_ns;
const busyTime = (segment) =>
    segment.busy_ns ?? (WAITS.includes(segment.kind) ? 0 : length(segment));

async function allSegments(server, route) {
    const segments = [];
    for (let cursor = ''; ;) {
        const page = await server.profile(route + cursor);
        segments.push(...page.segments);
        if (page.next === null) return segments;
        cursor = `&cursor=${encodeURIComponent(page.next)}`;
    }
}

/** Splits a tile's body into its sections. */
function sectionsOf(bytes) {
    const sections = [];
    for (let at = 0; at < bytes.length;) {
        const size = varints(bytes.subarray(at)).next().value;
        at += bytes.subarray(at).findIndex((byte) => byte < 128) + 1;
        sections.push(bytes.subarray(at, at + size));
        at += size;
    }
    return sections;
}

function* varints(bytes) {
    let value = 0;
    let scale = 1;
    for (const byte of bytes) {
        value += (byte & 127) * scale;
        scale *= 128;
        if (byte < 128) {
            yield value;
            [value, scale] = [0, 1];
        }
    }
}

/** The entries of a lane's section, read as docs/api.md says, with times from the tile's start. */
function entriesOf(section) {
    const numbers = [...varints(section)];
    const entries = [];
    while (numbers.length) {
        const [depth, count] = numbers.splice(0, 2);
        for (let i = 0, stop = 0, interval = 0; i < count; i++) {
            const [head, gap, span, step, name] = numbers.splice(0, 5);
            const start = stop + gap;
            stop = start + span;
            interval += step % 2 ? -(step + 1) / 2 : step / 2;
            if (head >= 128) numbers.splice(0, 3);
            entries.push({ depth, kind: head % 64, start, stop, interval, name });
        }
    }
    return entries;
}

describe('the sample with ranges', () => {
    const expected = readTable(path.join(sample('ranges'), 'foo-segments.tsv')).map((row) => ({
        ...row,
        start_ns: Number(row.start_ns),
        stop_ns: Number(row.stop_ns),
    }));
    const asExpected = (segments) => segments.map((one) => pick(one, Object.keys(expected[0])));
    let server, foo;

    before(async () => {
        const profile = importRun(sample('ranges'));
        [foo] = query(profile, "SELECT * FROM named_intervals WHERE name = 'foo'");
        server = await startServer(sample('ranges'));
    });
    after(() => server.stop());

    test('the slices of foo are the known ones', async () => {
        const { segments, next } = await server.profile(`/intervals/${foo.id}/segments`);
        assert.deepEqual(asExpected(segments), expected);
        assert.equal(next, null);
    });

    test('its track gives the same slices, clipped to the window', async () => {
        const { row } = await server.profile(`/intervals/${foo.id}`);
        const [start_ns, stop_ns] = [expected[1].start_ns + 5, expected[5].stop_ns - 7];
        const window = `start_ns=${start_ns}&stop_ns=${stop_ns}`;
        const segments = await allSegments(server, `/segments?track=${foo.track_id}&${window}`);
        assert.deepEqual(asExpected(segments.filter((segment) => segment.row === row)), [
            { ...expected[1], start_ns },
            ...expected.slice(2, 5),
            { ...expected[5], stop_ns },
        ]);
    });

    test('a window that is empty or far away has no segments, and the widest has all', async () => {
        const route = `/segments?track=${foo.track_id}`;
        const middle = expected[1].start_ns + 5;
        const [least, most] = [-(2n ** 63n), 2n ** 63n - 1n];
        for (const pixels of ['', '&pixels=10']) {
            const within = (start, stop) =>
                allSegments(server, `${route}&start_ns=${start}&stop_ns=${stop}${pixels}`);
            assert.deepEqual(await within(middle, middle), []);
            assert.deepEqual(await within(most - 1n, most), []);
            assert.deepEqual(await within(least, least + 1n), []);
            assert.equal(
                sum(await within(least, most), busyTime),
                sum(await allSegments(server, route), busyTime),
            );
        }
    });

    test('a wait knows the intervals around it', async () => {
        const { segments } = await server.profile(`/intervals/${foo.id}/segments`);
        const wait = await server.profile(`/intervals/${segments[3].interval_id}`);
        assert.deepEqual(
            wait.ancestors.map(({ name }) => name),
            ['foo', 'part 1', 'sub-part 1a'],
        );
        assert.equal(wait.depth, 3);
    });

    test('a tile and the names give the same slices, and the stacked ranges', async () => {
        const [level, index] = [12, Math.floor(expected[4].start_ns / 256 / 2 ** 12)];
        const { row } = await server.profile(`/intervals/${foo.id}`);
        const lane = `${foo.track_id}.${row}`;
        const response = await server.fetch(
            `/api/v1/profiles/${server.profiles[0].id}/tiles/${level}/${index}?lanes=${lane},${lane}.s`,
        );
        const [flat, stacked] = sectionsOf(Buffer.from(await response.arrayBuffer())).map(
            entriesOf,
        );
        const { kinds, names } = await server.profile('/names?node=0&block=0');
        const origin = index * 256 * 2 ** level;
        assert.deepEqual(
            flat.map(({ start, stop, kind, name }) => ({
                start_ns: origin + start,
                stop_ns: origin + stop,
                kind: kinds[kind],
                name: names[name],
            })),
            [{ ...expected[3], start_ns: origin }, expected[4], expected[5]],
        );
        assert.deepEqual(
            stacked.map(({ depth, name }) => `${depth} ${names[name]}`),
            ['0 foo', '1 part 1', '2 sub-part 1a', '3 blocked', '3 ready'],
        );
        assert.equal(stacked[0].interval, foo.id);
    });
});

describe('a run on two nodes', () => {
    let profile, server, info, tracks, busiest;

    before(async () => {
        profile = importRun(sample('stencil-2node'));
        server = await startServer(profile);
        info = await server.profile();
        ({ tracks } = await server.profile('/tracks'));
        [busiest] = tracks
            .filter(({ node, kind }) => node === 1 && kind === 'processor')
            .sort((a, b) => b.count - a.count);
    });
    after(() => server.stop());

    test('its facts are those of the profile', () => {
        const keys = ['format', 'fingerprint', 'start_ns', 'stop_ns', 'interval_count'];
        assert.deepEqual(pick(info, keys), query(profile, `SELECT ${keys} FROM profile`)[0]);
        assert.deepEqual(pick(info, ['name', 'state', 'origin_ns']), {
            name: 'profile.db',
            state: 'ready',
            origin_ns: '0',
        });
        assert.deepEqual(info.warnings, query(profile, 'SELECT * FROM warnings'));
        assert.deepEqual(
            info.nodes.map((node) => pick(node, ['node', 'host', 'offset_ns', 'track_id'])),
            query(
                profile,
                `SELECT node, host, offset_ns, id AS track_id
                 FROM nodes JOIN tracks USING (node) WHERE kind = 'node'`,
            ),
        );
        assert.ok(info.groups.includes('CPU'));
    });

    test('its tracks are those of the profile, all or by node', async () => {
        const keys = ['id', 'parent_id', 'node', 'kind', 'name', 'rows', 'count', 'details'];
        assert.deepEqual(
            tracks.map((track) => pick(track, keys)),
            query(profile, `SELECT ${keys} FROM tracks ORDER BY id`).map((track) => ({
                ...track,
                details: JSON.parse(track.details),
            })),
        );
        assert.deepEqual(
            tracks.flatMap(({ id, depths }) => depths.map((depth, row) => [id, row, depth])),
            query(profile, 'SELECT track_id, row, depth FROM lanes ORDER BY 1, 2').map(
                Object.values,
            ),
        );
        assert.deepEqual(
            (await server.profile('/tracks?node=1')).tracks,
            tracks.filter(({ node }) => node === 1),
        );
    });

    test("each track's segments cover its top-level intervals, and never overlap", async () => {
        const covered = query(
            profile,
            `SELECT track_id, sum(stop_ns - start_ns) AS ns FROM named_intervals
             WHERE track_id NOTNULL AND parent_id ISNULL GROUP BY track_id`,
        );
        assert.ok(covered.length > 4);
        for (const { track_id, ns } of covered) {
            const segments = await allSegments(server, `/segments?track=${track_id}`);
            assert.equal(sum(segments, length), ns);
            segments.slice(1).forEach((segment, i) => {
                const last = segments[i];
                assert.ok(segment.row > last.row || segment.start_ns >= last.stop_ns);
            });
        }
    });

    test('pages of any size join up', async () => {
        for (const pixels of ['', '&pixels=2000']) {
            const route = `/segments?track=${busiest.id}${pixels}`;
            const whole = await allSegments(server, route);
            assert.ok(whole.length > 2 * 37);
            for (const limit of [37, whole.length - 1, whole.length]) {
                const { segments, next } = await server.profile(`${route}&limit=${limit}`);
                assert.equal(segments.length, limit);
                assert.equal(next === null, limit === whole.length);
                assert.deepEqual(await allSegments(server, `${route}&limit=${limit}`), whole);
            }
        }
    });

    test('pixels bound the answer and keep the busy time', async () => {
        const exact = await allSegments(server, `/segments?track=${busiest.id}`);
        const starts = exact.map(({ start_ns }) => start_ns).sort((a, b) => a - b);
        const part = `&start_ns=${starts[20] + 1}&stop_ns=${starts.at(-20) + 1}`;
        for (const window of ['', part]) {
            const route = `/segments?track=${busiest.id}${window}`;
            const busy = sum(await allSegments(server, route), busyTime);
            for (const pixels of [1, 13, 1000]) {
                const segments = await allSegments(server, `${route}&pixels=${pixels}`);
                assert.equal(sum(segments, busyTime), busy);
                assert.ok(segments.some(({ count }) => count > 1));
                for (let row = 0; row < busiest.rows; row++) {
                    assert.ok(segments.filter((one) => one.row === row).length <= 2 * pixels);
                }
            }
        }
    });

    test('an interval of each kind has its row, metadata and edges', async () => {
        const rows = query(
            profile,
            `SELECT * FROM named_intervals
             WHERE id IN (SELECT max(id) FROM intervals GROUP BY kind_code)`,
        );
        assert.ok(rows.length > 6);
        const ends = (sql) => query(profile, sql).map(({ id, kind }) => `${id} ${kind}`);
        const shown = (edges) => edges.map((edge) => `${edge.interval_id} ${edge.dependency}`);
        for (const row of rows) {
            const interval = await server.profile(`/intervals/${row.id}?facts=none`);
            assert.deepEqual(pick(interval, Object.keys(row)), row);
            assert.equal(interval.row === null, row.track_id === null);
            const stored = query(profile, `SELECT * FROM metadata WHERE interval_id = ${row.id}`);
            const workedOut = row.kind === 'message' ? ['latency_ns'] : [];
            assert.deepEqual(
                new Set(Object.keys(interval.metadata)),
                new Set([...stored.map(({ key }) => key), ...workedOut]),
            );
            assert.deepEqual(
                shown(interval.causes).sort(),
                ends(`SELECT from_id AS id, kind FROM dependencies WHERE to_id = ${row.id}`).sort(),
            );
            assert.deepEqual(
                shown(interval.effects).sort(),
                ends(`SELECT to_id AS id, kind FROM dependencies WHERE from_id = ${row.id}`).sort(),
            );
        }
    });

    test('a limit shortens the lists of edges, but not their counts', async () => {
        const [{ id, edges }] = query(
            profile,
            'SELECT from_id AS id, count(*) AS edges FROM dependencies GROUP BY 1 ORDER BY 2 DESC',
        );
        const { effects, effect_count } = await server.profile(`/intervals/${id}?limit=2`);
        assert.deepEqual([effects.length, effect_count], [2, edges]);
    });

    test("a group's utilization is the busy time of its processors", async () => {
        const answer = await server.profile('/utilization?group=CPU&bins=50');
        const busyIn = ({ values, capacity }) =>
            (sum(values, (value) => value) / values.length) * capacity * length(answer);
        const assertNear = (found, wanted) =>
            assert.ok(Math.abs(found / wanted - 1) < 0.01, `${found} is not ${wanted}`);
        assert.equal(answer.values.length, 50);
        assert.equal(answer.nodes.length, 2);
        assertNear(busyIn(answer), sum(answer.nodes, busyIn));
        for (const node of answer.nodes) {
            let busy = 0;
            for (const { id } of tracks.filter(({ parent_id }) => parent_id === node.track_id)) {
                busy += sum(await allSegments(server, `/segments?track=${id}`), busyTime);
            }
            assertNear(busyIn(node), busy);
            const alone = await server.profile(`/utilization?track=${node.track_id}&bins=50`);
            assert.deepEqual(alone.values, node.values);
        }
    });

    test('times have the clock offset added, unless --clock is raw', async (t) => {
        const raw = await serveDuring(t, profile, { flags: ['--clock', 'raw'] });
        const { node, offset_ns } = info.nodes.find(({ offset_ns }) => offset_ns !== 0);
        const id = queryValue(
            profile,
            `SELECT id FROM intervals WHERE node = ${node} AND kind = 'task'`,
        );
        const stored = queryValue(profile, `SELECT start_ns FROM intervals WHERE id = ${id}`);
        for (const [asked, start] of [
            [server, stored + offset_ns],
            [raw, stored],
        ]) {
            const interval = await asked.profile(`/intervals/${id}`);
            const { segments } = await asked.profile(`/intervals/${id}/segments`);
            assert.deepEqual([interval.start_ns, segments[0].start_ns], [start, start]);
        }
        const [shifted, logged] = await Promise.all(
            [server, raw].map(async (asked) => {
                const { start_ns, metadata } = await asked.profile(`/intervals/${id}`);
                return start_ns - metadata.ready_ns;
            }),
        );
        assert.equal(shifted, logged);
    });
});
