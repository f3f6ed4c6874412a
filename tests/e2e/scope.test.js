// What a window and nodes mean to each question, through the command and the API.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, query, queryValue, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, sharedRun, tempFolder } from '../support/paths.js';
import { assertRefused, startServer } from '../support/server.js';

const MS = 1_000_000;
const profile = importRun(sample('stencil-2node'));
const server = await startServer(profile);
after(() => server.stop());

const { start_ns, stop_ns } = await server.profile();
const middle = queryValue(
    profile,
    "SELECT CAST(avg(start_ns) AS INTEGER) FROM named_intervals WHERE name = 'stencil'",
);
const EARLY = `stop_ns=${middle}`;
const LATE = `start_ns=${middle}`;
const ROUTES = ['/report?', '/slack?', '/imbalance?', '/what-if?scale=stencil=2&'];

const askEach = (route, ...scopes) => Promise.all(scopes.map((s) => server.profile(route + s)));
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const costOf = ({ findings }, wanted) => findings.find(({ code }) => code === wanted).cost_ns;

test('a scope that leaves nothing out gives the very answer that none does', async () => {
    const everything = `start_ns=${start_ns}&stop_ns=${stop_ns}&nodes=1,0`;
    for (const route of [...ROUTES, '/memories?', '/statistics?', '/search?q=stencil&']) {
        const [plain, scoped] = await askEach(route, '', everything);
        assert.deepEqual(scoped, plain, route);
        assert.equal(plain.within, null);
    }
});

test('the command and the API agree, and both say what the scope is', async () => {
    const flags = ['--start', `${middle}ns`, '--nodes', '1'];
    for (const route of ROUTES) {
        const [, command, scale] = route.match(/([\w-]+)\?(?:scale=(.*)&)?/);
        const words = [command, profile, ...flags, ...(scale ? ['--scale', scale] : [])];
        const found = await server.profile(`${route}${LATE}&nodes=1`);
        assert.deepEqual(found.within, { start_ns: middle, stop_ns, nodes: [1] });
        assert.deepEqual({ next: null, ...answer(...words) }, { next: null, ...found });
        assert.match(report(words).stdout, /from [\d.]+ s to [\d.]+ s, on node 1\./);
    }
});

test('statistics and searches add up over nodes', async () => {
    const found = await askEach('/search?q=kind:task&', '', 'nodes=0', 'nodes=1');
    assert.ok(found[1].count > 0 && found[1].count + found[2].count === found[0].count);
    const { rows, within } = await server.profile('/statistics?kind=task&nodes=1');
    assert.deepEqual([sum(rows, ({ count }) => count), within.nodes], [found[2].count, [1]]);
});

test('an empty window, one outside the run and an unknown node are refused', async () => {
    const headers = { Authorization: `Bearer ${server.token}` };
    const get = (route) => server.raw(`/api/v1/profiles/${server.profiles[0].id}${route}`, headers);
    for (const route of ROUTES) {
        for (const scope of [`${EARLY}&${LATE}`, `start_ns=${stop_ns}`, `stop_ns=${start_ns}`])
            assertRefused(await get(route + scope), 400, 'bad_parameter', route + scope);
        assertRefused(await get(`${route}nodes=7`), 404, 'not_found', route);
    }
    const { status, stderr } = run(['report', profile, '--start', '1000s']);
    assert.equal(status, 1);
    assert.match(stderr, /the window is outside the run, which lasts from/);
    assert.match(report(['memory', profile, '--start', '1000s']).stdout, /outside the run/);
    assert.match(report(['report', profile, '--start', `${stop_ns - 1}ns`]).stdout, /had ended/);
});

test('a report agrees with the path, and adds up over windows and over nodes', async () => {
    const whole = await server.profile('/report');
    for (const scopes of [
        [EARLY, LATE],
        ['nodes=0', 'nodes=1'],
    ]) {
        const parts = await askEach('/report?', ...scopes);
        const paths = await askEach('/critical-path?', ...scopes);
        for (const key of ['explained_ns', 'by_kind'])
            assert.deepEqual(
                parts.map((part) => part[key]),
                paths.map((part) => part[key]),
            );
        assert.equal(parts[0].path_ns + parts[1].path_ns, whole.path_ns);
        assert.equal(
            sum(parts, (part) => costOf(part, 'runtime_overhead')),
            costOf(whole, 'runtime_overhead'),
        );
    }
});

test(
    'a window keeps the causes outside it, and a cut keeps the path that they make',
    needsShared,
    () => {
        const whole = importRun(sharedRun('stencil-4node'));
        const window = ['--start', '13.3s', '--stop', '14.9s'];
        const found = answer('report', whole, ...window);
        assert.equal(found.path_ns, 1600 * MS);
        assert.ok(found.explained_ns > 0.999 * found.path_ns);
        assert.equal(found.explained_ns, answer('path', whole, ...window).explained_ns);
        assert.deepEqual(found.path_warnings, []);

        const cut = path.join(tempFolder(), 'cut.db');
        report(['export', whole, '-o', cut, ...window]);
        assert.equal(answer('report', cut).explained_ns, found.explained_ns);
    },
);

test("what-if scales only the work in the scope, and gives the whole run's lengths", () => {
    const folder = tempFolder();
    const logs = [0, 1].map((node) => new LegionLog({ node, nodes: 2 }));
    logs[0].task('work', logs[0].processor(), { start: 10 * MS, stop: 110 * MS });
    logs[1].task('work', logs[1].processor(), { start: 10 * MS, stop: 90 * MS });
    for (const log of logs) log.write(folder);
    const predict = (...flags) => {
        const found = answer('what-if', folder, '--scale', 'work=0.5', ...flags);
        return [found.recorded_ns / MS, found.predicted_ns / MS, found.scales[0].matches];
    };
    assert.deepEqual(predict('--start', '30ms', '--stop', '50ms'), [100, 90, 2]);
    assert.deepEqual(predict('--start', '100ms'), [100, 95, 1]);
    assert.deepEqual(predict('--nodes', '0'), [100, 80, 1]);
    assert.deepEqual(predict('--nodes', '1'), [100, 100, 1]);
});

test('a scope chooses whose slack is listed, and changes none', async () => {
    const [whole, first, second, late] = await askEach('/slack?', '', 'nodes=0', 'nodes=1', LATE);
    for (const key of ['interval_count', 'critical_count', 'nearly_critical_count'])
        assert.equal(first[key] + second[key], whole[key], key);
    assert.ok(late.interval_count > 0 && late.interval_count < whole.interval_count);
    const listed = new Map(late.nearly_critical.map((row) => [row.interval_id, row]));
    assert.ok(late.nearly_critical.every((row) => row.stop_ns > middle));
    for (const row of whole.nearly_critical.slice(0, 50).filter((r) => r.stop_ns > middle))
        assert.deepEqual(listed.get(row.interval_id), row);
});

test("a memory's peak in a window is the most that SQL finds alive in it", async () => {
    const peaks = query(
        profile,
        `WITH sized AS MATERIALIZED (
             SELECT track_id, max(start_ns, ${middle}) AS start_ns, stop_ns, value AS size
             FROM named_intervals JOIN metadata ON interval_id = id AND key = 'size'
             WHERE kind = 'instance' AND node = 1 AND stop_ns > ${middle})
         SELECT track_id, count(*) AS instance_count, max((SELECT sum(size) FROM sized b
             WHERE b.track_id = a.track_id AND b.start_ns <= a.start_ns AND b.stop_ns > a.start_ns))
             AS peak FROM sized a GROUP BY 1 ORDER BY 1`,
    );
    const found = answer('memory', profile, '--start', `${middle}ns`, '--nodes', '1');
    const { memories, contents } = found.in_window;
    assert.deepEqual(
        memories
            .map(({ track_id, instance_count, peak }) => ({ track_id, instance_count, peak }))
            .sort((a, b) => a.track_id - b.track_id),
        peaks,
    );
    assert.ok(contents.at_ns >= middle && contents.live_bytes === memories[0].peak);
    assert.deepEqual(memories, (await server.profile(`/memories?${LATE}&nodes=1`)).memories);

    const [whole, nearly] = await askEach('/memories?', '', `stop_ns=${stop_ns - 1}`);
    assert.deepEqual(nearly.memories, whole.memories);
    assert.deepEqual(
        found.memories,
        whole.memories.filter(({ node }) => node === 1),
    );
});

test("a node's traffic is all that leaves or reaches its memories", async () => {
    const [whole, own] = await askEach('/traffic?', '', 'nodes=1');
    const expected = whole.flows.filter((flow) => flow.source_node === 1 || flow.target_node === 1);
    assert.ok(expected.length > 1 && expected.length < whole.flows.length);
    assert.deepEqual(own.flows, expected);
});

test('the texts of path and report give the same shares for a node', () => {
    const [ofPath, ofReport] = ['path', 'report'].map((name) => {
        const { stdout } = run([
            name,
            profile,
            '--nodes',
            '1',
            ...(name === 'report' ? ['--whole', '--full'] : []),
        ]);
        assert.match(stdout, /Shares below are of the path's .* on all nodes/);
        return stdout.match(/([\d.]+%).* runtime$/m)[1];
    });
    assert.equal(ofPath, ofReport);
});

test('a node that the path never visits gets no all-clear', () => {
    const folder = tempFolder();
    for (const node of [0, 1]) {
        const log = new LegionLog({ node, nodes: 2 });
        log.task('work', log.processor(), { start: 1000, stop: 2000 + node * MS });
        log.write(folder);
    }
    assert.match(run(['path', folder, '--nodes', '0']).stdout, /None .* on the chosen nodes/);
    assert.doesNotMatch(run(['report', folder, '--nodes', '0']).stdout, /No findings/);
});
