// A site of a large real run, served by nginx under a prefix, beside the server's view of that run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, openPage, View } from '../support/browser.js';
import { importRun, query, run } from '../support/critline.js';
import { needsShared, sharedRun, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import {
    assertSameTiles,
    assertSameUtilization,
    fetchFirstScreen,
    hostFolder,
    manifestOf,
    PACKS,
    tileRoutes,
} from '../support/site.js';
import { assertSameIntervals, assertSamePath, openAnswers } from '../support/site-answers.js';

const MB = 1e6;
const LEVELS = [0, 8, 12, 15, 17, 19, 21, 23, 25, 27, 30];

/** Gives the body of a route, as the page answers it. */
function askerOf(page) {
    return async (route) => {
        const text = await page.evaluate(async (url) => {
            const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
            return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
        }, `api/v1/profiles/export${route}`);
        return Buffer.from(text, 'base64');
    };
}

test('a site of large', needsShared, async (t) => {
    const profile = importRun(sharedRun('large'));
    const folder = path.join(tempFolder(), 'site');
    const { status, stderr } = run(['export', profile, '--format', 'site', '-o', folder]);
    assert.equal(status, 0, stderr);
    const [whole] = query(profile, 'SELECT * FROM profile');
    const server = await serveDuring(t, [profile]);
    const host = await hostFolder(folder);
    t.after(() => host.stop());
    const browser = await launchBrowser();
    t.after(() => browser.close());

    const first = await fetchFirstScreen(browser, host);
    const view = new View(first, whole);
    const get = askerOf(view.page);
    const routes = tileRoutes(profile, 2, LEVELS);

    await t.test('is a few files, and its first screen fetches under 1 MB', () => {
        const sizes = manifestOf(folder).packs.map(([, size]) => size);
        assert.ok(sizes.length < 40 && sizes.reduce((a, b) => a + b) < 98 * MB, `${sizes}`);
        assert.ok(first.bytes > 0.1 * MB && first.bytes < MB, `${first.bytes} bytes`);
    });

    await t.test(
        "has the server's tiles and plots, from the whole run to a nanosecond",
        async () => {
            assert.ok((await assertSameTiles(get, server, routes)) > 1000);
            const window = `start_ns=${whole.stop_ns - 9_000_000_000}&stop_ns=${whole.stop_ns}`;
            await assertSameUtilization(get, server, `/utilization?group=CPU&bins=500&${window}`);
        },
    );

    await t.test("has the server's details, of every kind of interval", async () => {
        const sql = 'SELECT max(id) AS id FROM intervals GROUP BY kind_code';
        for (const { id } of query(profile, sql)) {
            const route = `/intervals/${id}`;
            assert.deepEqual(JSON.parse(await get(route)), await server.profile(route));
        }
    });

    await t.test("has the server's links, reasons and path", async () => {
        const ask = openAnswers(folder);
        await assertSameIntervals(ask, server, profile, 20);
        await assertSamePath(ask, server);
    });

    await t.test('opens a link to the last task', async () => {
        const [task] = query(
            profile,
            `SELECT * FROM named_intervals WHERE id =
                (SELECT id FROM intervals WHERE kind = 'task' ORDER BY start_ns DESC LIMIT 1)`,
        );
        const fragment = `#v=1&t=${task.start_ns},${task.stop_ns}&sel=${task.id}&panel=details`;
        await view.page.goto(host.url + fragment);
        await view.details.getByText(task.name).first().waitFor();
        await view.settle();
        assert.deepEqual(view.errors, []);
    });

    await t.test('works on a host that ignores ranges, which sends each pack once', async () => {
        host.sent();
        const { page, errors } = await openPage(browser, host.wholeUrl);
        await page.locator('#timeline[aria-busy=false]').waitFor();
        assert.ok((await assertSameTiles(askerOf(page), server, routes.slice(0, 3))) > 0);
        const sent = host.sent();
        assert.ok(sent.every((answer) => answer.status === 200));
        assert.ok(sent.length <= 1 + manifestOf(folder).packs.length);
        assert.deepEqual(errors, []);
        await page.close();
    });

    await t.test('says what to do when it is opened from disk, or has lost its packs', async () => {
        const { page } = await openPage(browser, pathToFileURL(`${folder}/index.html`).href);
        await page.getByText('only from a web server').waitFor();
        fs.rmSync(path.join(folder, PACKS), { recursive: true });
        await page.goto(host.url);
        await page.getByText('copy its whole folder').waitFor();
    });
});
