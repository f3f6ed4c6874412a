// The routes of the critical path and the passes, and the queue of slow requests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';

import { answer, assertTiled, holdPass } from '../support/answers.js';
import { importRun, waitFor } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertRefused, serveDuring, startServer } from '../support/server.js';

const profile = importRun(sample('stencil-2node'));
const shared = await startServer(profile);
after(() => shared.stop());

const addressOf = (server, route) => `/api/v1/profiles/${server.profiles[0].id}${route}`;

async function allPages(route) {
    const pages = [await shared.profile(route)];
    while (pages.at(-1).next !== null)
        pages.push(await shared.profile(`${route}&cursor=${pages.at(-1).next}`));
    return pages;
}

const stepsOf = (pages) => pages.flatMap(({ steps }) => steps);

test('pages join up to what the command prints', async () => {
    const end = answer('why', profile, 'norm').interval_id;
    const questions = {
        'scope=application': [],
        'scope=full': ['--scope=full'],
        'start_ns=850000001&stop_ns=1400000000': ['--start=850000001ns', '--stop=1.4s'],
        [`scope=full&end=${end}`]: ['--scope=full', `--end=${end}`],
    };
    for (const [query, flags] of Object.entries(questions)) {
        const pages = await allPages(`/critical-path?${query}&limit=37`);
        assert.ok(pages.length > 1 && pages.slice(1).every((page) => !page.by_kind));
        const joined = { ...pages[0], steps: stepsOf(pages), next: null };
        assert.deepEqual(joined, answer('path', profile, ...flags));
    }
});

test('steps for drawing say where their interval is', async () => {
    const { steps } = await shared.profile('/critical-path');
    const placed = stepsOf(await allPages('/critical-path/steps?limit=50'));
    assert.equal(placed.length, steps.length);
    for (const [i, step] of steps.entries()) {
        const id = step.interval_id ?? step.about_id;
        const { track_id, row, depth } = await shared.profile(`/intervals/${id}?limit=0`);
        assert.deepEqual(placed[i], { ...step, track_id, row, depth });
    }
});

test('summarised steps tile the path too, in pages or not', async () => {
    const { step_count } = await shared.profile('/critical-path?scope=full&limit=1');
    const route = '/critical-path/steps?scope=full&pixels=40';
    const { steps, start_ns, stop_ns } = await shared.profile(route);
    assert.ok(steps.length <= 80);
    assertTiled(steps, start_ns, stop_ns);
    assert.equal(
        steps.reduce((total, { count }) => total + (count ?? 1), 0),
        step_count,
    );
    assert.deepEqual(stepsOf(await allPages(`${route}&limit=3`)), steps);
});

test('at_ns gives the whole step at an instant, or none', async () => {
    const { steps, start_ns, stop_ns } = await shared.profile('/critical-path/steps');
    const at = async (time) => (await shared.profile(`/critical-path/steps?at_ns=${time}`)).steps;
    for (const step of [...steps.slice(0, 20), steps.at(-1)]) {
        assert.deepEqual(await at(step.start_ns), [step]);
        assert.deepEqual(await at(step.stop_ns - 1), [step]);
    }
    for (const time of [start_ns - 1, stop_ns, 2n ** 63n - 1n, -(2n ** 63n)])
        assert.deepEqual(await at(time), []);
});

test('the effects of why page to their end', async (t) => {
    const log = new LegionLog();
    const [cpu, fevent] = [log.processor(), log.event()];
    log.task('parent', cpu, { start: 1000, stop: 2000, fevent });
    for (let start = 2000; start < 2150; start++)
        log.task('child', cpu, { create: 1500, creator: fevent, start, stop: start + 1 });
    const server = await serveDuring(t, log.write(tempFolder()));
    const quick = await server.profile('/intervals/1/why');
    assert.deepEqual([quick.effects.length, quick.more_effects, quick.next], [64, true, '64']);
    const first = await server.profile('/intervals/1/why?limit=100');
    const last = await server.profile(`/intervals/1/why?limit=100&cursor=${first.next}`);
    const ids = new Set([...first.effects, ...last.effects].map((row) => row.interval_id));
    assert.deepEqual([ids.size, last.next, last.more_effects], [150, null, false]);
});

test('why, what-if, documents and passes agree with their commands', async () => {
    const why = answer('why', profile, 'norm');
    assert.deepEqual(await shared.profile(`/intervals/${why.interval_id}/why`), why);
    assert.deepEqual(
        await shared.profile('/what-if?scale=check%20convergence=0.5&scale=kind:copy=0'),
        answer('what-if', profile, '--scale=check convergence=0.5', '--scale=kind:copy=0'),
    );
    const { next, ...slack } = answer('slack', profile);
    assert.deepEqual(await shared.profile('/slack'), { ...slack, next });
    assert.deepEqual(await shared.profile('/results/slack'), slack);
    assert.deepEqual(await shared.profile('/passes'), answer('passes', profile));
    const clock = await shared.profile('/results/clock');
    assert.ok(clock.violation_ns < clock.violation_raw_ns);
});

test("an interval's metadata has the facts that are asked for, whatever has run", async (t) => {
    const chain = importRun(sample('chain'));
    const { interval_id, start_ns, stop_ns } = answer('why', chain, 'consume');
    const server = await serveDuring(t, chain);
    const facts = async (query) => {
        const { metadata } = await server.profile(`/intervals/${interval_id}?${query}`);
        return [metadata.critical_path_ns, metadata.slack_ns];
    };
    const release = await holdPass(t, chain, 'slack');
    const all = facts('');
    const askForSome = async () => {
        assert.deepEqual(await facts('facts=none'), [undefined, undefined]);
        assert.deepEqual(await facts('facts=critical_path_ns'), [stop_ns - start_ns, undefined]);
    };
    await askForSome();
    release();
    assert.deepEqual(await all, [stop_ns - start_ns, 0]);
    await askForSome();
    assert.deepEqual(await facts('facts=slack_ns,critical_path_ns'), await all);
    assert.equal(answer('show', importRun(sample('chain')), 'consume').metadata.slack_ns, 0);
    for (const wrong of ['slack', 'slack_ns,', 'none,slack_ns']) {
        const refusal = await server.raw(addressOf(server, `/intervals/1?facts=${wrong}`));
        assertRefused(refusal, 400, 'bad_parameter', wrong);
    }
    assert.equal(await server.profile('/results/clock'), null);
});

test('bad parameters are refused', async () => {
    const refused = async (route, status, code) =>
        assertRefused(await shared.raw(addressOf(shared, route)), status, code, route);
    const shape = [
        'scope=all',
        'scope=full&scope=full',
        'end=0',
        'end=main',
        'limit=-1',
        'cursor=x',
    ];
    for (const route of [
        ...shape.flatMap((query) => [`/critical-path?${query}`, `/critical-path/steps?${query}`]),
        '/critical-path?start_ns=2&stop_ns=1',
        '/critical-path?pixels=5',
        '/critical-path/steps?pixels=0',
        '/critical-path/steps?at_ns=1.5',
        '/critical-path/steps?at_ns=1&pixels=5',
        '/intervals/x/why',
        ...[
            '',
            '=',
            '=norm',
            '=norm=-1',
            '=norm=nan',
            '=nobody=2',
            '=kind:gap=2',
            '...=norm=1',
        ].map((rest) => `/what-if?scale=norm=1&scale${rest}`),
        `/what-if?${'scale=norm=1&'.repeat(65)}`,
    ])
        await refused(route, 400, 'bad_parameter');
    for (const route of [
        '/critical-path?end=99999999',
        '/critical-path/steps?end=9223372036854775807',
        '/intervals/99999999/why',
        '/results/nothing',
        '/results/slack_ns',
        '/results/slack%20clock',
    ])
        await refused(route, 404, 'not_found');
});

/** A server with its path stored, and more requests for slack held up than it has turns. */
async function congest(t) {
    const chain = importRun(sample('chain'));
    answer('path', chain);
    const release = await holdPass(t, chain, 'slack');
    const server = await serveDuring(t, chain);
    const hangUp = new AbortController();
    const ask = (route) =>
        server.fetch(addressOf(server, route), { signal: hangUp.signal }).then(
            ({ status }) => status,
            () => 'lost',
        );
    const work = async () => (await server.profile('/work')).work;
    const requests = Array.from({ length: 4 }, () => ask('/results/slack'));
    const isWorking = ({ stage }) => stage !== 'Waiting for a turn';
    await waitFor('all turns', async () => (await work()).filter(isWorking).length === 4);
    requests.push(ask('/what-if?scale=decoy=2&scale=kind:copy=0'));
    await waitFor('the queue', async () => (await work()).length === 5);
    return { chain, server, release, hangUp, work, statuses: Promise.all(requests) };
}

test('slow requests are listed, and hold up neither tiles nor a stored path', async (t) => {
    const { server, release, work, statuses } = await congest(t);
    assert.deepEqual((await work()).at(-1), {
        path: addressOf(server, '/what-if'),
        query: [
            ['scale', 'decoy=2'],
            ['scale', 'kind:copy=0'],
        ],
        stage: 'Waiting for a turn',
        fraction: 0,
    });
    const { steps } = await server.profile('/critical-path/steps');
    const tile = await server.raw(addressOf(server, `/tiles/30/0?lanes=${steps[0].track_id}.0`));
    assert.equal(tile.status, 200);
    assert.equal((await server.profile('/critical-path')).step_count, steps.length);
    release();
    assert.deepEqual(await statuses, Array(5).fill(200));
    assert.deepEqual(await work(), []);
});

test('a client that hangs up cancels its request', async (t) => {
    const { chain, server, release, hangUp, work } = await congest(t);
    hangUp.abort();
    await waitFor('the cancel', async () => (await work()).length === 0);
    assert.ok(!fs.existsSync(`${chain}.results/slack.db`));
    release();
    assert.ok((await server.profile('/results/slack')).critical_count > 0);
    assert.match(server.stderr, /^critline: everyone on this machine [^\n]*\n$/);
});

test('the server stops without waiting for slow requests', async (t) => {
    const { server, statuses } = await congest(t);
    assert.equal((await server.stop()).status, 0);
    assert.ok((await statuses).every((status) => status === 503 || status === 'lost'));
});
