// Statistics from the command line and the API, against SQL and against logs with known answers.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, query, run } from '../support/critline.js';
import { LegionLog, seededRandom } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertRefused, serveDuring } from '../support/server.js';

const ranges = importRun(sample('ranges'));
const stencil = importRun(sample('stencil-2node'));

const rowsOf = (...args) => answer('stats', ...args).rows;
const sum = (values) => values.reduce((a, b) => a + b, 0);
const isWait = ({ kind }) => kind === 'blocked' || kind === 'ready';
const percentile = (sorted, percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1];

function importLog(write) {
    const log = new LegionLog();
    write(log);
    const folder = tempFolder();
    log.write(folder);
    return importRun(folder);
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
    return groups;
}

/** The intervals of a region by SQL, each with its sums and the `chain` of labels out from it. */
function measure(profile, { start, stop, tracks }) {
    const onTracks = `AND (t.id IN (${tracks}) OR g.id IN (${tracks}) OR g.parent_id IN (${tracks}))`;
    const intervals = query(
        profile,
        `SELECT i.*, min(i.stop_ns, ${stop}) - max(i.start_ns, ${start}) AS total
         FROM named_intervals i JOIN tracks t ON t.id = track_id JOIN tracks g ON g.id = t.parent_id
         WHERE i.start_ns < ${stop} AND (i.stop_ns > ${start} OR i.start_ns >= ${start})
         ${tracks ? onTracks : ''} ORDER BY i.id`,
    );
    const byId = new Map(intervals.map((interval) => [interval.id, interval]));
    for (const interval of intervals) {
        const parent = byId.get(interval.parent_id);
        interval.chain = [`${interval.kind} ${interval.name}`, ...(parent?.chain ?? [])];
        interval.self = isWait(interval) ? 0 : interval.total;
        interval.waiting = 0;
        if (parent) parent.self -= interval.total;
        for (let at = interval; at && isWait(interval); at = byId.get(at.parent_id))
            at.waiting += interval.total;
    }
    return intervals;
}

const sumsOf = (group) => ({
    count: group.length,
    total_ns: sum(group.map(({ total }) => total)),
    self_ns: sum(group.map(({ self }) => self)),
    waiting_ns: sum(group.map(({ waiting }) => waiting)),
});

function assertSpread(row, durations) {
    const sorted = [...durations].sort((a, b) => a - b);
    const mean = sum(sorted) / sorted.length;
    const squares = sum(sorted.map((ns) => (ns - mean) ** 2));
    const deviation = Math.sqrt(squares / Math.max(sorted.length - 1, 1));
    assert.deepEqual([row.min_ns, row.max_ns], [sorted[0], sorted.at(-1)]);
    assert.equal(row.mean_ns, Math.round(mean));
    assert.ok(Math.abs(row.deviation_ns - deviation) <= 0.51);
    assert.equal(row.exact, sorted.length <= 4096);
    for (const percent of [50, 90, 99]) {
        const right = percentile(sorted, percent);
        assert.ok(Math.abs(row[`p${percent}_ns`] - right) <= (row.exact ? 0 : right * 0.004));
    }
    const edges = row.bar_edges_ns;
    const inBar = (_, i) => sorted.filter((ns) => ns >= edges[i] && ns < edges[i + 1]).length;
    assert.deepEqual(row.bar_counts, row.bar_counts.map(inBar));
    assert.equal(sum(row.bar_counts), sorted.length);
}

function assertTable(rows, intervals) {
    const groups = groupBy(intervals, ({ chain }) => chain[0]);
    assert.equal(rows.length, groups.size);
    rows.forEach((row, i) => {
        const group = groups.get(`${row.kind} ${row.name}`);
        const cut = group.filter(({ start_ns, stop_ns, total }) => total < stop_ns - start_ns);
        assert.deepEqual(row, { ...row, ...sumsOf(group), cut_count: cut.length });
        assertSpread(
            row,
            group.map(({ start_ns, stop_ns }) => stop_ns - start_ns),
        );
        assert.ok(!i || row.total_ns <= rows[i - 1].total_ns);
    });
}

function assertTree(rows, intervals, view) {
    const chains = intervals
        .filter((interval) => !isWait(interval) && interval.kind !== 'instance')
        .flatMap(({ chain, ...interval }) =>
            view === 'top-down'
                ? { ...interval, key: [...chain].reverse() }
                : chain.map((_, i) => ({ ...interval, key: chain.slice(0, i + 1) })),
        );
    const groups = groupBy(chains, ({ key }) => key.join('\n'));
    assert.equal(rows.length, groups.size);
    const open = [];
    for (const row of rows) {
        open.splice(row.depth, Infinity, `${row.kind} ${row.name}`);
        assert.deepEqual(row, { ...row, ...sumsOf(groups.get(open.join('\n'))) });
    }
}

/** Windows whose edges are at, and just inside, the ends of intervals; on all kinds of track. */
function regionsOf(profile) {
    const random = seededRandom(7);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const times = query(profile, 'SELECT start_ns, stop_ns FROM named_intervals').flatMap(
        Object.values,
    );
    const tracks = query(profile, `SELECT id FROM tracks WHERE count OR kind = 'node'`);
    return Array.from({ length: 6 }, (_, i) => {
        const [start, stop] = [pick(times) + (i % 2), pick(times)].sort((a, b) => a - b);
        return { start, stop, tracks: i > 2 && [1, 2, 3].map(() => pick(tracks).id).join() };
    });
}

test('tables and trees agree with SQL, for the run and for regions', () => {
    for (const profile of [ranges, stencil]) {
        for (const region of [null, ...regionsOf(profile)]) {
            const flags = region ? [`--start=${region.start}ns`, `--stop=${region.stop}ns`] : [];
            if (region?.tracks) flags.push('--tracks', region.tracks);
            const intervals = measure(profile, region ?? { start: -1e15, stop: 1e15 });
            assertTable(rowsOf(profile, ...flags, '--kind', 'all'), intervals);
            for (const view of ['top-down', 'bottom-up'])
                assertTree(rowsOf(profile, ...flags, '--view', view), intervals, view);
        }
    }
});

test('percentiles are exact for thousands and close beyond, whatever the threads do', () => {
    const random = seededRandom(1);
    const counts = { exact: 4096, over: 4097, many: 20_000 };
    const durations = {};
    const profile = importLog((log) => {
        const processors = Array.from({ length: 7 }, () => log.processor());
        let start = 1000;
        for (const [name, count] of Object.entries(counts)) {
            durations[name] = Array.from({ length: count }, () => Math.ceil(1e7 ** random()));
            for (const [i, ns] of durations[name].entries())
                log.task(name, processors[i % 7], { start, stop: (start += ns) });
        }
    });
    const rows = rowsOf(profile);
    assert.equal(rows.length, 3);
    for (const row of rows) assertSpread(row, durations[row.name]);
    for (let i = 0; i < 5; i++) assert.deepEqual(rowsOf(profile, '--start', '0'), rows);
});

test("a search by track finds what a region's statistics count", () => {
    for (const { tracks } of regionsOf(stencil).filter(({ tracks }) => tracks)) {
        const counts = rowsOf(stencil, '--kind=all', '--tracks', tracks).map(({ count }) => count);
        assert.equal(answer('search', stencil, `track:${tracks}`).count, sum(counts));
    }
    for (const bad of ['track:cpu', 'track>3', 'track:,1'])
        assert.match(run(['search', stencil, bad]).stderr, /list the ids of tracks/);
});

test('a tree too large to list is refused, and the table still answers', async (t) => {
    const profile = importLog((log) => {
        const task = log.task('deep', log.processor(), { start: 1000, stop: 9000 });
        for (let i = 1; i <= 400; i++) log.range(`level ${i}`, task, 1000 + i, 9000 - i);
    });
    assert.equal(rowsOf(profile).length, 401);
    assert.equal(rowsOf(profile, '--view', 'top-down').at(-1).depth, 400);
    const { status, stderr } = run(['stats', profile, '--view', 'bottom-up']);
    assert.equal(status, 1);
    assert.match(stderr, /more than 50000 rows/);
    const server = await serveDuring(t, profile);
    const route = `/api/v1/profiles/${server.profiles[0].id}/statistics?view=bottom-up`;
    assert.equal((await server.fetch(route)).status, 400);
});

test('no text cell of the CSV can run as a formula', async (t) => {
    const cells = new Map([
        ['=1+1', `"'=1+1"`],
        ['+1', `"'+1"`],
        ['-1', `"'-1"`],
        ['@SUM(A1)', `"'@SUM(A1)"`],
        [' =1', `"' =1"`],
        ['＝1', `"'＝1"`],
        ['a;=1', `"a;'=1"`],
        ['a",=1', `"a"",=1"`],
        ['a-b', `"a-b"`],
    ]);
    const profile = importLog((log) => {
        const cpu = log.processor();
        for (const [i, name] of [...cells.keys(), '\t=1\r\n=2'].entries())
            log.task(name, cpu, { start: 1000 * (i + 1), stop: 1000 * (i + 1) + 100 - i });
    });
    const { stdout } = report(['stats', profile, '--csv']);
    const [heading, ...lines] = stdout.split('\r\n');
    assert.match(heading, /^kind,name,count,total_ns,/);
    [...cells.values()].forEach((cell, i) =>
        assert.ok(lines[i].startsWith(`"task",${cell},1,${100 - i},`), lines[i]),
    );
    assert.match(lines[cells.size], /^"task","'[ -~]*",1,/);
    assert.equal(lines.length, cells.size + 2);

    const server = await serveDuring(t, profile);
    const response = await server.fetch(
        `/api/v1/profiles/${server.profiles[0].id}/statistics?format=csv`,
    );
    assert.equal(response.headers.get('content-type'), 'text/csv; charset=utf-8');
    assert.equal(await response.text(), stdout);
});

test('the report lists the top rows, and says what it left out or cut', () => {
    const { stdout } = report([
        'stats',
        ranges,
        '--kind',
        'task',
        '--top',
        '3',
        '--start',
        '500ms',
    ]);
    assert.match(stdout, /^ +1 +160 ms +22\.4 ms +75\.1 ms .* task +foo$/m);
    assert.match(stdout, /1 more: --top 4/);
    assert.match(stdout, /cut by the region's edges: [12]\./);
    assert.match(report(['stats', ranges, '--start', '1h']).stdout, /Nothing ran there/);
    for (const flags of ['--kind=tusk', '--kind=task,', '--csv --json', '--start=2s --stop=1s'])
        assert.equal(run(['stats', ranges, ...flags.split(' ')]).status, 2, flags);
    assert.match(run(['stats', ranges, '--tracks', '999']).stderr, /no track 999/);
});

test('the API answers as the command does, and refuses bad parameters', async (t) => {
    const server = await serveDuring(t, stencil);
    assert.deepEqual(await server.profile('/statistics'), {
        ...answer('stats', stencil),
        next: null,
    });
    const part = await server.profile('/statistics?view=bottom-up&kind=task&start_ns=5&tracks=1');
    assert.ok(part.rows.length > 0);
    const flags = ['--view=bottom-up', '--kind=task', '--start=5ns', '--tracks=1'];
    assert.deepEqual(part, { ...answer('stats', stencil, ...flags), next: null });

    const route = `/api/v1/profiles/${server.profiles[0].id}/statistics`;
    const headers = { Authorization: `Bearer ${server.token}` };
    const mistakes =
        'view=up kind=x format=xml tracks=1, tracks=-1 tracks=9999 start_ns=2&stop_ns=1';
    for (const bad of mistakes.split(' '))
        assertRefused(await server.raw(`${route}?${bad}`, headers), 400, 'bad_parameter', bad);
});
