// An exported page, opened from a file, beside the server's view of the same run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { decodePlot, splitSections } from '../../static/core/data/tile-format.js';
import { launchBrowser, openPage, View } from '../support/browser.js';
import { query, run } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const MARKUP = '</script><img src=x onerror="document.title=1">';

const folder = tempFolder();
const profile = path.join(folder, 'run.db');
const html = path.join(folder, 'run.html');
assert.equal(run(['import', sample('ranges'), '-o', profile]).status, 0);
const [task] = query(
    profile,
    `SELECT id, name_id FROM intervals WHERE kind = 'task' ORDER BY id DESC LIMIT 1`,
);
execFileSync('sqlite3', [
    profile,
    `UPDATE names SET name = '${MARKUP}' WHERE id = ${task.name_id}`,
]);
assert.equal(run(['export', profile, '-o', html]).status, 0);

const browser = await launchBrowser();
after(() => browser.close());
const requests = [];
const prepare = (page) => page.on('request', (request) => requests.push(request.url()));
const opened = await openPage(browser, pathToFileURL(html).href, { prepare, offline: true });
const view = new View(opened, query(profile, 'SELECT * FROM profile')[0]);
const { page } = view;
await view.settle();

const ask = (route) =>
    page.evaluate(async (url) => (await fetch(url)).json(), `api/v1/profiles/export${route}`);

test('the page opens with its overview, whose biggest step leads to its interval', async () => {
    await view.click(page.locator('.overview-tab .measured > .link').first());
    assert.ok(Number(await view.field('sel')) > 0);
});

test('with a region, the overview stays that of the whole run, and says so', async (t) => {
    const address = `${pathToFileURL(html).href}#v=1&region=200000000,900000000&panel=overview`;
    const other = await openPage(browser, address, { offline: true });
    t.after(() => other.page.close());
    await other.page.getByText('those of a region need a server').waitFor();
    await other.page.locator('.measured').first().waitFor();
});

test('its critical path is that of the profile', async () => {
    const { steps } = JSON.parse(run(['path', profile, '--json']).stdout);
    const brief = (list) => list.map(({ start_ns, name }) => [start_ns, name]);
    assert.deepEqual(
        brief((await ask('/critical-path/steps?scope=application')).steps),
        brief(steps),
    );
});

test('markup in a name stays text in the details', async () => {
    await page.evaluate((id) => {
        const fields = new URLSearchParams(location.hash.slice(1));
        fields.set('sel', id);
        fields.set('panel', 'details');
        location.hash = fields.toString();
    }, task.id);
    await view.details.getByText(MARKUP).first().waitFor();
    assert.equal(await page.locator('img[src=x]').count(), 0);
});

test('the tiles of a lane hold each instant of its top-level intervals once', async () => {
    const [lane] = query(profile, 'SELECT * FROM lanes ORDER BY depth DESC, count DESC LIMIT 1');
    const [{ total }] = query(
        profile,
        `SELECT sum(duration_ns) AS total FROM intervals WHERE parent_id ISNULL
            AND id BETWEEN ${lane.first_id} AND ${lane.first_id + lane.count - 1}`,
    );
    const drawn = await page.evaluate(async ({ track_id, row, stop_ns }) => {
        const format = 'critline/core/data/tile-format.js';
        const { decodeLane, splitSections } = await import(format);
        const words = { kind: () => '', name: () => '' };
        let sum = 0;
        for (let index = 0; index * 2 ** 26 <= stop_ns; index++) {
            const url = `api/v1/profiles/export/tiles/18/${index}?lanes=${track_id}.${row}`;
            const [section] = splitSections(await (await fetch(url)).arrayBuffer(), 1);
            for (const entry of decodeLane(section, index * 2 ** 26, 0, words)[0] ?? []) {
                if (entry.count) sum += entry.busy + entry.waiting;
            }
        }
        return sum;
    }, lane);
    assert.equal(drawn, total);
});

test('its plots are those that the server draws', async (t) => {
    const server = await serveDuring(t, [profile]);
    const ids = query(profile, 'SELECT id FROM tracks WHERE peak').map(({ id }) => id);
    const [{ stop_ns }] = query(profile, 'SELECT stop_ns FROM nodes');
    const route = `/tiles/${Math.ceil(Math.log2(stop_ns / 256))}/0?plots=${ids}`;
    const plotsOf = (bytes) =>
        splitSections(Uint8Array.from(bytes).buffer, ids.length).flatMap((section) => [
            ...decodePlot(section),
        ]);
    const response = await server.fetch(`/api/v1/profiles/${server.profiles[0].id}${route}`);
    const served = plotsOf(new Uint8Array(await response.arrayBuffer()));
    const drawn = plotsOf(
        await page.evaluate(
            async (url) => [...new Uint8Array(await (await fetch(url)).arrayBuffer())],
            `api/v1/profiles/export${route}`,
        ),
    );
    assert.ok(ids.length > 2);
    assert.equal(served.length, 512 * ids.length);
    assert.equal(drawn.length, served.length);
    served.forEach((value, i) => assert.ok(Math.abs(drawn[i] - value) <= 1e-5 * value, `at ${i}`));
});

test('why at a moment, and past the runtime, is what the server answers', async (t) => {
    const server = await serveDuring(t, [profile]);
    const moments = query(
        profile,
        `SELECT id, stop_ns + 1 AS time FROM intervals
            WHERE kind IN ('task', 'range', 'blocked') OR (kind = 'meta_task' AND id % 10 = 0)`,
    );
    const routes = moments.flatMap(({ id, time }) =>
        ['nothing', 'runtime'].map((skip) => `/intervals/${id}/why?at_ns=${time}&skip=${skip}`),
    );
    const served = [];
    for (const route of routes) served.push(await server.profile(route));
    for (const [i, route] of routes.entries()) assert.deepEqual(await ask(route), served[i]);
    assert.ok(served.some(({ skipped }) => skipped?.links > 1));
    assert.ok(served.some(({ kind }) => kind === 'blocked'));
    assert.ok(served.some(({ moment }) => moment.within));
});

test('what needs a server says so, and nothing left the page', async () => {
    assert.match((await ask('/search?q=size>1')).error.message, /needs a server/);
    assert.equal(await page.getByRole('tab', { name: /SQL|Notes/ }).count(), 0);
    assert.deepEqual(
        requests.filter((url) => !/^(blob|data):/.test(url) && !url.includes('run.html')),
        [],
    );
    assert.deepEqual(view.errors, []);
});
