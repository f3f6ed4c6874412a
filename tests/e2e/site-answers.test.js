// What an exported site answers, read with the page's own modules, beside the daemon's answers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, run } from '../support/critline.js';
import { call, operator, saveTrace, work } from '../support/kineto.js';
import { writeLaunchLoop } from '../support/launch-loop.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import {
    assertSame,
    assertSameIntervals,
    assertSamePath,
    assertSameSearch,
    assertSameWholeRun,
    openAnswers,
} from '../support/site-answers.js';
import { add } from '../support/sharing.js';
import { openStore } from '../support/site.js';

async function exportBesideServer(t, inputs) {
    const profile = importRun(inputs);
    const folder = path.join(tempFolder(), 'site');
    const { status, stderr } = run(['export', profile, '--format', 'site', '-o', folder]);
    assert.equal(status, 0, stderr);
    return { profile, folder, ask: openAnswers(folder), server: await serveDuring(t, profile) };
}

async function assertAllSame({ ask, server, profile }, mostIntervals) {
    const tally = await assertSameIntervals(ask, server, profile, mostIntervals);
    assert.equal(tally.refused, 0);
    await assertSamePath(ask, server);
    await assertSameWholeRun(ask, server);
    return tally;
}

test("every interval of a Legion run has the daemon's details and causes", async (t) => {
    const site = await exportBesideServer(t, sample('ranges'));
    const { asked, unguessed } = await assertAllSame(site);
    assert.ok(asked > 250);
    assert.equal(unguessed, 0);
});

test('so do those of two nodes, in several blocks, whose clocks disagree', async (t) => {
    const site = await exportBesideServer(t, sample('stencil-2node'));
    await assertAllSame(site, 20);
    const { ask, server, profile, folder } = site;
    const orders = ['start', '-start', 'duration', '-duration', 'name', '-name'];
    assert.ok((await assertSameSearch(ask, server, 'MAP', orders)) > 10);
    for (const text of [
        'name="stencil" node:1',
        '-kind:blocked,ready duration>=1.5ms name!=stencil',
        '/^[a-m].*t$/i start>0.5s stop<=1min',
        '-start<1s -stop=1s duration<1ms',
        'source:System -source="n0 System 0"',
    ])
        assert.ok(await assertSameSearch(ask, server, text), text);
    for (const text of ['kind:tusk', '"open', 'duration>3', '>3', 'é name<3', '/a/b', 'name:']) {
        const route = `/search?q=${encodeURIComponent(text)}`;
        const response = await server.fetch(`/api/v1/profiles/${server.profiles[0].id}${route}`);
        const { message } = (await response.json()).error;
        await assert.rejects(
            ask(route),
            (own) => message.endsWith(own.message) || assert.fail(`${own} / ${message}`),
        );
    }

    const store = openStore(folder);
    const read = t.mock.method(store, 'read');
    await openAnswers(folder, store)('/search?q=kind:partition node:1');
    const places = read.mock.calls.filter((call) => call.arguments[0].includes('/places/'));
    assert.ok(places.length <= 1, 'a search passes over blocks that cannot match');
    read.mock.resetCalls();
    await openAnswers(folder, store)('/search?q=start>1h');
    assert.ok(!read.mock.calls.some((call) => call.arguments[0].includes('/places/')));

    const [{ id }] = query(profile, 'SELECT max(id) AS id FROM intervals');
    await assert.rejects(ask(`/intervals/${id + 1}`), /has no interval/);
    for (const route of [
        '/search?q=size>1',
        '/search?q=any:a',
        '/search?q=slack_ns<1ms',
        '/search?q=/a\\z/',
        '/search?q=a&start_ns=5',
        '/statistics?kind=task',
        '/critical-path/steps?end=5',
        `/search?q=/${'.*'.repeat(30)}x/`,
        `/search?q=/${'.?'.repeat(40)}x/`,
        '/iteration-bars?iteration=stencil',
        '/report?iteration=stencil',
        '/intervals/5/relatives',
    ])
        await assert.rejects(ask(route), /needs a server/, route);
    const [content, , imported] = server.profiles[0].pinned_id.split('-');
    assert.equal((await ask('')).id, `${content}-${imported}`);
    assert.ok((await ask('/report?start_ns=5')).scope_needs_server);
});

test('a long loop keeps its iterations, its lines and every step of its path', async (t) => {
    const points = (iteration) => Array(8).fill([iteration % 2, 1 + (iteration % 7)]);
    const site = await exportBesideServer(
        t,
        writeLaunchLoop(points, { processors: 2, iterations: 600 }),
    );
    const { ask, server } = site;
    await assertAllSame(site, 10);
    assert.ok((await ask('/critical-path?scope=full&limit=1')).step_count > 4096);
    assert.ok(await assertSameSearch(ask, server, 'source:solver.py:41'));
    assert.equal(await assertSameSearch(ask, server, 'source:olver.py:41'), 0);
    assert.equal(await assertSameSearch(ask, server, 'source:solver.py:4'), 0);
    const { sources } = await assertSame(ask, server, '/interval-sources?ids=1,2,3,2049,999999');
    assert.ok(sources.some(Boolean));
});

test('a trace keeps its odd names and arguments, and what the path was blind to', async (t) => {
    const args = {
        ['__proto__']: 1,
        'a,"}': [{ b: '],' }],
        created_ns: 'own',
        source: 7,
        cat: 'x',
    };
    const site = await exportBesideServer(
        t,
        saveTrace([
            { ...operator('step\n😀', 0, 90_000), args },
            operator('\uffee', 100, 40_000, 2),
            operator('app/net.py(12): forward', 50_000, 9000),
            call('cudaLaunchKernel', 51_000, 10, 1),
            work('gemm', 50_990, 3000, 1, 7),
            operator('😀', 95_000, 10),
        ]),
    );
    await assertAllSame(site);
    for (const text of ['', 'source:net.py:12', 'source:7'])
        assert.ok(await assertSameSearch(site.ask, site.server, text, ['name']), text);
    await assert.rejects(site.ask('/search?q=/p.😀/'), /needs a server/);
});

test("a window's site has the answers of that window's profile", async (t) => {
    const whole = importRun(sample('stencil-2node'));
    const [{ start_ns: start, stop_ns: stop }] = query(whole, 'SELECT * FROM profile');
    const window = ['--start', `${Math.round(start + (stop - start) * 0.8)}ns`];
    const [folder, profile] = ['site', 'cut.db'].map((name) => path.join(tempFolder(), name));
    assert.equal(run(['export', whole, '--format', 'site', '-o', folder, ...window]).status, 0);
    assert.equal(run(['export', whole, '-o', profile, ...window]).status, 0);
    const [ask, server] = [openAnswers(folder), await serveDuring(t, profile)];
    await assertSameIntervals(ask, server, profile, 10);
    await assertSamePath(ask, server);
    const { first } = (await ask('/iteration-bars')).bars[0];
    assert.ok(first > 0);
    for (const route of ['-bars', '-bars?first=0&count=2', `-costs/${first + 1}`])
        await assertSame(ask, server, `/iteration${route}`);
    await assert.rejects(ask('/iteration-costs/0'), /no iteration 0/);
});

test('a question that the daemon refuses is refused in the site, which has all else', async (t) => {
    // Each span is the only path of calls to its name, so a tree has a row for each ancestor too.
    const spans = Array.from({ length: 330 }, (_, i) => operator(`f${i}`, i, 1000 - 2 * i));
    const { ask, server } = await exportBesideServer(t, saveTrace(spans));
    await assert.rejects(ask('/statistics?view=bottom-up'), /left this out \(the tree has more/);
    await assertSame(ask, server, '/statistics?view=top-down');
    await assertSame(ask, server, '/intervals/330');
});

test("notes and views come from the daemon's database, and follow a cut's ids", async (t) => {
    const profile = importRun(sample('chain'));
    const database = path.join(tempFolder(), 'daemon.db');
    const server = await serveDuring(t, profile, { flags: ['--database', database] });
    const task = (name) =>
        query(profile, `SELECT * FROM named_intervals WHERE kind = 'task' AND name = '${name}'`)[0];
    const consume = task('consume');
    const [{ start_ns: begin }] = query(profile, 'SELECT * FROM profile');
    const [call] = query(
        profile,
        `SELECT * FROM named_intervals WHERE kind = 'mapper_call' ORDER BY start_ns DESC LIMIT 1`,
    );
    await add(server, 'notes', { text: 'slow', interval_id: consume.id });
    await add(server, 'notes', { text: 'call', interval_id: call.id });
    await add(server, 'notes', { text: 'early', start_ns: begin, stop_ns: begin + 1 });
    await add(server, 'views', {
        name: 'here',
        view: `v=1&sel=${consume.id}&end=${call.id}&panel=details`,
    });
    const write = (...flags) => {
        const folder = path.join(tempFolder(), 'site');
        const ran = run([
            'export',
            profile,
            '--format',
            'site',
            '-o',
            folder,
            '--database',
            database,
            ...flags,
        ]);
        assert.equal(ran.status, 0, ran.stderr);
        return [openAnswers(folder), ran.stdout];
    };

    const [whole, said] = write();
    assert.match(said, /3 notes and 1 named view,.*--no-notes/);
    await assertSame(whole, server, '/notes');
    await assertSame(whole, server, '/views');

    const [without, saidWithout] = write('--no-notes');
    assert.doesNotMatch(saidWithout, /includes/);
    assert.deepEqual([(await without('/notes')).notes, (await without('/views')).views], [[], []]);

    const start = Math.min(consume.start_ns + 1000, call.start_ns);
    const [cut, saidOfCut] = write('--start', `${start}ns`, '--least-call', '1s');
    assert.match(saidOfCut, /2 notes/);
    const [slow, lost] = (await cut('/notes')).notes.sort((a, b) => a.id - b.id);
    assert.notEqual(slow.interval_id, consume.id);
    const { name, stop_ns: stop } = await cut(`/intervals/${slow.interval_id}`);
    assert.deepEqual([name, stop], ['consume', consume.stop_ns]);
    assert.deepEqual(
        [lost.interval_id, lost.interval_lost, lost.start_ns],
        [null, true, call.start_ns],
    );
    const [here] = (await cut('/views')).views;
    assert.deepEqual(
        [here.view, here.is_partial],
        [`v=1&sel=${slow.interval_id}&panel=details`, true],
    );

    for (const [name, view] of [
        ['before', `v=1&t=${begin},${begin + 1}`],
        ['elsewhere', `v=1&sel=${call.id}`],
        ['asking', 'v=1&sql=secret&select=secret&loop=a&iteration=2&q=b'],
    ])
        await add(server, 'views', { name, view });
    const [track, saidOfTrack] = write('--start', `${start}ns`, '--tracks', `${consume.track_id}`);
    assert.match(saidOfTrack, /1 note and 2 named views/);
    assert.equal((await track('/notes')).notes[0].text, 'slow');
    const namesOf = async (ask) => (await ask('/views')).views.map((view) => view.name);
    assert.deepEqual(await namesOf(track), ['here', 'asking']);
    const asking = (await write()[0]('/views')).views.at(-1);
    assert.deepEqual([asking.view, asking.is_partial], ['v=1&q=b', true]);

    // Unasked, a page has no notes, and a site does not fail for want of them.
    const library = path.join(path.dirname(profile), '.critline');
    fs.cpSync(path.dirname(database), library, { recursive: true });
    const page = ['export', profile, '-o', `${database}.html`];
    assert.match(run(page).stdout, /MB\n.* are left out\. --notes puts them in/);
    assert.match(run([...page, '--notes']).stdout, /3 notes/);
    fs.rmSync(library, { recursive: true });
    fs.mkdirSync(library);
    fs.writeFileSync(path.join(library, 'daemon.db'), 'This is no database. '.repeat(50));
    const warned = run(['export', profile, '-o', `${database}.zip`]);
    assert.equal(warned.status, 0);
    assert.match(warned.stderr, /warning: the export has no notes.*daemon\.db/);

    const missing = run([
        'export',
        profile,
        '-o',
        `${database}.html`,
        '--database',
        `${database}x`,
    ]);
    assert.equal(missing.status, 1);
    assert.match(missing.stderr, /daemon\.dbx/);
});

for (const [name, most] of [
    ['chrome/kineto-a100-event-sync.json.gz', Infinity],
    ['otf2/pingpong-papi', Infinity],
    ['nsight/cloverleaf-a100.sqlite', 8],
]) {
    test(`${name} has the daemon's answers`, needsShared, async (t) => {
        await assertAllSame(await exportBesideServer(t, path.join(shared, 'traces', name)), most);
    });
}
