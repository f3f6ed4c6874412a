// A share link's /legion/, held to what Legion's viewer relies on and to the daemon's own answers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { decodeBodies, Float } from '../support/cbor.js';
import { waitFor } from '../support/critline.js';
import { needsShared, sample, sharedRun, tempFolder } from '../support/paths.js';
import { childrenOf, serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

const PATH_LANE = '0_0_0';
const spanOf = ({ start, stop }) => [start, stop];

/** Checks the shape of the tree, and lists its lanes and plots. */
function listEntries(info) {
    const [slots, plots] = [[], []];
    info.entry_info.Panel.slots.forEach(({ Panel: node }, n) => {
        assert.equal(node.summary, null);
        node.slots.forEach(({ Panel: kind }, k) => {
            assert.doesNotMatch(kind.short_name, /[A-Z]/);
            if (kind.summary) assert.equal(kind.summary.Summary.color.length, 4);
            if (kind.summary) plots.push({ entry: `${n}_${k}_-1`, node: node.short_name, ...kind });
            kind.slots.forEach(({ Slot }, s) => slots.push({ entry: `${n}_${k}_${s}`, ...Slot }));
        });
    });
    return { slots, plots };
}

/** A viewer on a new link to the first profile. */
async function attach(server) {
    const link = await share(server);
    const raw = (route, headers) => server.raw(`/s/${link.secret}/legion/${route}`, headers);
    async function read(routes) {
        const answers = await Promise.all(routes.map((route) => raw(route)));
        const values = decodeBodies(answers.map(({ body }) => body));
        answers.forEach(({ status }, i) => assert.equal(status, 200, values[i].Err));
        return values;
    }
    /** The `data` of one tile of each entry. */
    async function tiles(sort, entries, [start, stop], full) {
        const tail = `${start}_${stop}?full=${full}`;
        const values = await read(entries.map(({ entry }) => `${sort}_tile/${entry}/${tail}`));
        return values.map(({ entry_id, tile_id, data }, i) => {
            assert.deepEqual([entry_id.join('_'), tile_id], [entries[i].entry, { start, stop }]);
            return data.items ?? data.utilization;
        });
    }
    /** For each lane its rows, in which an item is joined with its description. */
    async function lanes(entries, window, full) {
        const items = await tiles('slot', entries, window, full);
        const descriptions = await tiles('slot_meta', entries, window, full);
        const uids = (slots) => slots.map((rows) => rows.map((row) => row.map((i) => i.item_uid)));
        assert.deepEqual(uids(descriptions), uids(items));
        return items.map((rows, s) =>
            rows.map((row, r) => row.map((item, i) => describe(item, descriptions[s][r][i]))),
        );
    }
    function describe(item, { fields, ...rest }) {
        const named = fields.map(([id, value]) => [info.field_schema.field_names[id], value]);
        assert.ok(named.every(([name]) => name && name !== 'Title'));
        return { ...item, ...rest, fields: Object.fromEntries(named) };
    }
    const [info] = await read(['info']);
    return { link, raw, info, tiles, lanes, ...listEntries(info) };
}

const linksOf = ({ fields }) =>
    Object.values(fields)
        .flatMap((field) => field.Vec ?? field)
        .flatMap((field) => field.ItemLink ?? []);

function assertInOrder(row, [start, stop]) {
    for (const { interval, color } of row) {
        assert.ok(start <= interval.start && interval.start <= interval.stop);
        assert.ok(interval.stop <= stop);
        assert.ok(color.length === 4 && color.every((part) => part >= 0 && part <= color[3]));
        start = interval.stop;
    }
}

/** Joins the pieces that an instant has parted, and drops those of no length. */
function flatView(row) {
    const flat = [];
    for (const { item_uid, interval } of row.filter((i) => i.interval.start < i.interval.stop)) {
        const last = flat.at(-1);
        if (last?.[0] === item_uid && last[2] === interval.start) last[2] = interval.stop;
        else flat.push([item_uid, ...spanOf(interval)]);
    }
    return flat;
}

async function checkLanes(server, viewer, window, full) {
    const { tracks } = await server.profile('/tracks');
    const drawn = tracks.filter(({ kind }) => !['node', 'group', 'counter'].includes(kind));
    assert.deepEqual(
        viewer.slots.map(({ short_name, max_rows }) => [short_name, max_rows]),
        [['path', 1], ...drawn.map(({ name, rows }) => [name, rows])],
    );
    const lanes = await viewer.lanes(viewer.slots, window, full);
    lanes.forEach((rows, s) => assert.equal(rows.length, viewer.slots[s].max_rows));
    lanes.flat().forEach((row) => assertInOrder(row, window));

    const within = `start_ns=${window[0]}&stop_ns=${window[1]}&limit=100000`;
    const query = full ? within : `${within}&pixels=1000`;
    const { steps } = await server.profile(`/critical-path/steps?${query}`);
    assert.deepEqual(
        lanes[0][0].map(({ interval, fields }) => [
            ...spanOf(interval),
            fields.Item?.ItemLink.item_uid,
        ]),
        steps.map((s) => [s.start_ns, s.stop_ns, (!s.count && s.interval_id) || undefined]),
    );
    for (const [t, track] of drawn.entries()) {
        if (!full && track.rows > 64) continue; // its rows are coarser
        const { segments } = await server.profile(`/segments?track=${track.id}&${query}`);
        lanes[t + 1].forEach((row, r) => {
            const expected = segments.filter((segment) => segment.row === r);
            const pieces = row.filter(({ original_interval: whole }) => whole.start < whole.stop);
            const seen = pieces.map(({ item_uid, interval, fields }) => [
                fields.Longest?.ItemLink.item_uid ?? item_uid,
                ...spanOf(interval),
            ]);
            assert.deepEqual(
                full ? flatView(row) : seen,
                expected.map((s) => [s.interval_id, s.start_ns, s.stop_ns]),
            );
            if (!full)
                assert.deepEqual(
                    pieces.map(({ fields }) => fields['Number of Items']?.U64),
                    expected.map(({ count }) => count),
                );
        });
    }
    return lanes;
}

/** Every interval is there, once, and every link leads to its item in the lane that it names. */
async function checkWholeRun(server, viewer, lanes) {
    const places = new Map();
    lanes.forEach((rows, s) => {
        for (const { item_uid, title, original_interval, fields } of rows.flat()) {
            const place = `${viewer.slots[s].entry} ${original_interval.start} ${title}`;
            assert.ok(places.has(item_uid) || fields.Lifetime, 'the first piece has the fields');
            assert.equal(places.get(item_uid) ?? place, place);
            places.set(item_uid, place);
        }
    });
    const links = lanes.flat(2).flatMap(linksOf);
    assert.ok(links.length);
    for (const { item_uid, entry_id, interval, title } of links)
        assert.equal(places.get(item_uid), `${entry_id.join('_')} ${interval.start} ${title}`);

    const { tracks } = await server.profile('/tracks');
    const counts = tracks.filter(({ rows }) => rows).map(({ count }) => count);
    assert.equal(
        places.size - lanes[0][0].length,
        counts.reduce((sum, count) => sum + count),
    );
}

async function checkRun(server) {
    const viewer = await attach(server);
    const { start_ns, stop_ns } = await server.profile();
    assert.deepEqual(spanOf(viewer.info.interval), [start_ns, stop_ns]);
    assert.deepEqual(viewer.info.tile_set, { tiles: [] });
    const wider = [start_ns - 7, stop_ns + 7];
    const lanes = await checkLanes(server, viewer, wider, true);
    await checkWholeRun(server, viewer, lanes);
    await checkLanes(server, viewer, wider, false);
    const third = Math.floor((stop_ns - start_ns) / 3);
    for (const full of [true, false])
        await checkLanes(server, viewer, [start_ns + third, stop_ns - third], full);
    return { viewer, lanes };
}

test('a Legion run has its lanes, its path, and items with their causes', async (t) => {
    const server = await serveDuring(t, sample('chain'));
    const { viewer, lanes } = await checkRun(server);
    assert.equal(viewer.info.warning_message, null);
    const task = lanes
        .slice(1)
        .flat(2)
        .find(({ title }) => title === 'consume');
    const details = await server.profile(`/intervals/${task.item_uid}`);
    assert.deepEqual(spanOf(task.fields.Lifetime.Interval), [details.start_ns, details.stop_ns]);
    assert.equal(task.fields['Launch to Start'].Interval.start, details.created_ns);
    assert.equal(task.fields.Kind.String, 'task');
    const metadata = task.fields.Metadata.Vec.map((value) => value.String);
    assert.ok(metadata.includes(`operation = ${details.metadata.operation}`), `${metadata}`);

    // The last cause of a step's task is where the path had been.
    const { steps } = await server.profile('/critical-path?scope=full');
    const before = steps.slice(
        0,
        steps.findIndex((s) => s.interval_id === task.item_uid),
    );
    const cause = before.findLast(({ interval_id }) => interval_id);
    assert.equal(task.fields['Last Cause'].ItemLink.item_uid, cause.interval_id);

    // A step that a tile cuts is the same item.
    const step = lanes[0][0].find(({ title }) => title === 'consume');
    const inside = [step.interval.start + 5, step.interval.start + 9];
    const [[[cut]]] = await viewer.lanes([{ entry: PATH_LANE }], inside, false);
    assert.deepEqual(cut, { ...step, interval: { start: inside[0], stop: inside[1] } });
});

test(
    'on two nodes, times are aligned and plots are those of the daemon',
    needsShared,
    async (t) => {
        const server = await serveDuring(t, sharedRun('stencil-2node'));
        const viewer = await attach(server);
        const { start, stop } = viewer.info.interval;
        const middle = Math.floor((start + stop) / 2);
        const lanes = await checkLanes(server, viewer, [middle, middle + 20e6], true);
        const message = lanes.flat(2).find(({ fields }) => fields['Message Latency']);
        const { metadata } = await server.profile(`/intervals/${message.item_uid}`);
        const [amount, unit] = message.fields['Message Latency'].String.split(' ');
        const latency = amount * { ns: 1, µs: 1e3, ms: 1e6 }[unit];
        assert.ok(Math.abs(latency / metadata.latency_ns - 1) < 0.01, `${amount} ${unit}`);

        const plots = viewer.plots.filter(({ short_name }) => short_name === 'cpu');
        assert.deepEqual(
            plots.map(({ node }) => node),
            ['all', 'n0', 'n1'],
        );
        const tiles = await viewer.tiles('summary', plots, [start, stop], false);
        const { tracks } = await server.profile('/tracks');
        const groups = tracks.filter(({ kind, name }) => kind === 'group' && name === 'CPU');
        for (const [i, choice] of [
            'group=CPU',
            ...groups.map(({ id }) => `track=${id}`),
        ].entries()) {
            const { values: total } = await server.profile(`/utilization?${choice}&bins=1000`);
            assert.equal(tiles[i].length, total.length);
            tiles[i].forEach(({ util }, bin) =>
                assert.ok(Math.abs(util.value - total[bin]) < 1e-3),
            );
        }
    },
);

/** A Chrome trace in a folder of its own. Times are in microseconds. */
function writeTrace(events, tail = ']') {
    const file = path.join(tempFolder(), 'trace.json');
    const texts = events.map((event) => JSON.stringify({ ph: 'X', pid: 1, tid: 1, ...event }));
    fs.writeFileSync(file, `[${texts.join(',')}${tail}`);
    return file;
}

test('a Chrome trace keeps its covered spans, instants, lines and counters', async (t) => {
    const file = writeTrace(
        [
            { name: 'covered', ts: 0, dur: 50 },
            { name: 'app/net.py(12): forward', ts: 0, dur: 50, args: { note: 'é'.repeat(900) } },
            { name: 'inner mark', ph: 'i', ts: 20 },
            { name: 'lone mark', ph: 'i', ts: 60 },
            { name: 'last', ts: 70, dur: 30 },
            ...[-10, 30, 10].map((n, i) => ({ name: 'Load', ph: 'C', ts: 40 * i, args: { n } })),
        ],
        ',{"name":"cut o',
    );
    const server = await serveDuring(t, file);
    const { viewer, lanes } = await checkRun(server);
    assert.match(viewer.info.warning_message, /^Warning: trace\.json/);
    assert.ok(!viewer.info.warning_message.includes(path.dirname(file)));

    const { fields } = lanes
        .slice(1)
        .flat(2)
        .find(({ title }) => title.endsWith('forward'));
    assert.equal(fields.Source.String, 'app/net.py:12');
    assert.equal(fields.Inside.ItemLink.title, 'covered');

    // A search gets all of a value, and a hover its start.
    const whole = spanOf(viewer.info.interval);
    const noteIn = (metadata) => metadata.Vec.find((value) => /^note/.test(value.String)).String;
    assert.equal(noteIn(fields.Metadata), `note = ${'é'.repeat(900)}`);
    const hovered = (await viewer.lanes(viewer.slots.slice(1), whole, false))
        .flat(2)
        .find(({ title }) => title.endsWith('forward'));
    assert.equal(noteIn(hovered.fields.Metadata), `note = ${'é'.repeat(500)}…`);

    const titlesIn = async (window, full) =>
        (await viewer.lanes(viewer.slots.slice(1), window, full)).flat(2).map(({ title }) => title);
    assert.ok((await titlesIn(whole, false)).includes('lone mark'));
    assert.deepEqual(await titlesIn([30e3, 40e3], true), ['covered', 'app/net.py(12): forward']);

    const counter = viewer.plots.filter(({ short_name }) => short_name.startsWith('load'));
    assert.match(counter[0].long_name, /0% is -10, and 100% is 30/);
    for (const full of [false, true]) {
        const [points] = await viewer.tiles('summary', counter, whole, full);
        assert.ok(points.every(({ util }) => util instanceof Float));
        const at = (time) => points.find((point) => point.time > time).util.value.toFixed(3);
        assert.deepEqual([10e3, 50e3, 90e3].map(at), ['0.000', '1.000', '0.500']);
    }
});

test('a cause counts once, and queries hold up no tile', async (t) => {
    const events = [{ name: 'sink', ts: 100, dur: 10 }];
    for (let tid = 2; tid < 12; tid++) {
        events.push({ name: 'source', tid, ts: 0, dur: 50 });
        for (const ts of [10, 20]) {
            const flow = { name: 'flow', cat: 'c', id: tid * 100 + ts };
            events.push({ ...flow, ph: 's', tid, ts }, { ...flow, ph: 'f', bp: 'e', ts: 100 });
        }
    }
    const server = await serveDuring(t, writeTrace(events));
    const viewer = await attach(server);
    const client = new AbortController();
    const sql = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n';
    const request = { method: 'POST', body: JSON.stringify({ sql }), signal: client.signal };
    const route = `/api/v1/profiles/${server.profiles[0].id}/query`;
    const queries = [1, 2, 3, 4].map(() => assert.rejects(server.fetch(route, request)));
    await waitFor('the queries', () => childrenOf(server).length === 4);
    const lanes = await viewer.lanes(viewer.slots.slice(0, 2), spanOf(viewer.info.interval), true);
    assert.equal(childrenOf(server).length, 4);
    client.abort();
    await Promise.all(queries);

    const causes = lanes[1][0][0].fields['Known Causes'].Vec;
    assert.deepEqual([causes.length, causes.at(-1)], [9, { String: 'and 2 more' }]);
});

test('a crowded lane is merged to its pixels, and is whole for a search, with a warning', async (t) => {
    const count = 250001;
    const spans = Array.from({ length: count }, (_, i) => ({ name: 'a', ts: 2 * i, dur: 1 }));
    const viewer = await attach(await serveDuring(t, writeTrace(spans)));
    assert.match(viewer.info.warning_message, /skips a lane that takes over 30 s.*zoom in/);
    const whole = spanOf(viewer.info.interval);
    const lane = viewer.slots.slice(1);
    const [[row]] = await viewer.lanes(lane, whole, false);
    assert.ok(row.length <= 2000);
    assert.equal(new Set(row.map(({ item_uid }) => item_uid)).size, row.length);
    assert.equal(
        row.reduce((sum, { fields }) => sum + fields['Number of Items'].U64, 0),
        count,
    );

    const unmerged = await viewer.raw(`slot_tile/${lane[0].entry}/${whole.join('_')}?full=true`);
    assert.equal(unmerged.status, 200);
    assert.equal((await viewer.lanes(lane, [0, 4e6], true))[0][0].length, 2000);
});

test('the address opens one run to any page, only for reading, while its link lives', async (t) => {
    const log = path.join(tempFolder(), 'access.log');
    const flags = ['--token', 'secret', '--access-log', log];
    const server = await serveDuring(t, [sample('chain'), sample('ranges')], { flags });
    const { link, raw, info } = await attach(server);
    const other = await share(server, server.profiles[1]);
    const fromPage = { Origin: 'https://viewer.example', 'Sec-Fetch-Site': 'cross-site' };
    const send = (method, route) => server.fetch(route, { method, headers: fromPage });
    const base = `/s/${link.secret}/legion`;

    const answer = await raw('info', {
        ...fromPage,
        Cookie: other.cookie,
        'Accept-Encoding': 'gzip',
    });
    assert.deepEqual(decodeBodies([answer.body]), [info]);
    assert.equal(answer.headers['access-control-allow-origin'], '*');
    assert.equal(answer.headers['cache-control'], 'no-store');
    for (const absent of ['content-encoding', 'set-cookie', 'access-control-allow-credentials'])
        assert.equal(answer.headers[absent], undefined);
    const [otherInfo] = decodeBodies([(await server.raw(`/s/${other.secret}/legion/info`)).body]);
    assert.equal(
        otherInfo.interval.stop,
        (await server.api(`/profiles/${server.profiles[1].id}`)).stop_ns,
    );
    assert.notEqual(otherInfo.interval.stop, info.interval.stop);

    const preflight = await send('OPTIONS', `${base}/info`);
    assert.equal(preflight.status, 200);
    assert.equal(preflight.headers.get('access-control-allow-headers'), 'Content-Type');
    assert.equal((await send('POST', `${base}/info`)).status, 405);
    for (const route of [`/s/${link.secret}`, `${base}naire`, '/api/v1/profiles', '/']) {
        const refusal = await send('OPTIONS', route);
        assert.equal(refusal.status, 403);
        assert.equal(refusal.headers.get('access-control-allow-origin'), null);
    }
    assert.match(String((await raw('')).body), /legion_prof attach/);

    const widest = '-9223372036854775808_9223372036854775807';
    const statuses = {
        [`slot_meta_tile/1_0_0/${widest}?full=false`]: 200,
        [`slot_tile/0_0_0/${widest}?full=false`]: 200,
        [`summary_tile/1_0_-1/${widest}?full=true`]: 200,
        'slot_tile/1_0_0/5_5?full=true': 200,
        'summary_tile/1_0_-1/5_5?full=false': 200,
        'slot_tile/1_0_0/0_9': 400,
        'slot_tile/1_0_0/0_9?full=yes': 400,
        'slot_tile/1_0_0/9_0?full=true': 400,
        'slot_tile/1_0/0_9?full=true': 400,
        'slot_tile/1_0_0/0_99999999999999999999?full=true': 400,
        'slot_tile/1_0_-1/0_9?full=true': 404,
        'slot_tile/1_0_99/0_9?full=true': 404,
        'slot_tile/1_-1_0/0_9?full=true': 404,
        'slot_tile/2_0_0/0_9?full=true': 404,
        'summary_tile/1_0_0/0_9?full=true': 404,
        'summary_tile/0_0_-1/0_9?full=true': 404,
        '../../../api/v1/profiles': 404,
    };
    const answers = await Promise.all(Object.keys(statuses).map((route) => raw(route)));
    assert.deepEqual(
        answers.map(({ status }) => status),
        Object.values(statuses),
    );
    decodeBodies(answers.map(({ body }) => body)).forEach((value, i) =>
        assert.deepEqual(Object.keys(value).includes('Err'), answers[i].status !== 200),
    );

    await ask(server, 'DELETE', `/profiles/${server.profiles[0].id}/shares/${link.id}`);
    const ended = await raw('info', { Cookie: other.cookie, Authorization: 'Bearer secret' });
    assert.equal(ended.status, 404);
    assert.match(decodeBodies([ended.body])[0].Err, /revoked/);

    await raw('info?profile=typed');
    await server.raw(`/s/${other.secret}/legion/info?profile=typed`);
    await server.stop();
    const logged = fs.readFileSync(log, 'utf8') + server.stderr;
    assert.match(logged, /"route":"\/s\/\{secret\}/);
    for (const text of [link.secret, other.secret, 'typed'])
        assert.ok(!logged.includes(text), text);
});
