// The page of models, and its route.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { launchBrowser } from '../support/browser.js';
import { importRun } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { tempFolder } from '../support/paths.js';
import { startServer } from '../support/server.js';
import { share } from '../support/sharing.js';

function runOf(nodes) {
    const folder = tempFolder();
    const times = { '<b>exchange</b>': 1e6 * nodes ** 2, solve: 600e6 / nodes, setup: 50e6 };
    for (let node = 0; node < nodes; node++) {
        const log = new LegionLog({ node, nodes });
        for (const [name, ns] of Object.entries(times))
            log.task(name, log.processor(), { start: 1000, stop: 1000 + ns });
        log.write(folder);
    }
    return importRun(folder);
}

const server = await startServer([1, 2, 3, 4, 5].map(runOf), { flags: ['--token', 'the-token'] });
after(() => server.stop());

test('runs are chosen, ranked and plotted, and the URL keeps the choices', async (t) => {
    const browser = await launchBrowser();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.getByRole('link', { name: 'Models' }).click();
    await page.getByRole('checkbox').first().check();
    await page.getByText('too few runs').waitFor();
    for (const box of await page.getByRole('checkbox').all()) await box.check();
    await page.getByText('dominate at size 20').waitFor();
    const ranking = () => page.locator('figure strong').allTextContents();
    assert.deepEqual(await ranking(), ['<b>exchange</b>', 'setup', 'solve']);
    assert.equal(await page.locator('.measured').count(), 15);

    await page.getByLabel('Predict at size').fill('6');
    await page.keyboard.press('Tab');
    await page.reload();
    await page.getByText('dominate at size 6').waitFor();
    assert.deepEqual(await ranking(), ['solve', 'setup', '<b>exchange</b>']);
    assert.equal(await page.getByRole('checkbox', { checked: true }).count(), 5);
});

test('a share link cannot model the profiles of others', async () => {
    const [own, other] = server.profiles.map(({ id }) => id);
    const route = `/api/v1/profiles/${own}`;
    const { secret } = await share(server, server.profiles[0]);
    const headers = { Authorization: `Bearer ${secret}` };
    const statusOf = async (id) => {
        const runs = [2, 3, 4, 5].map((size) => `run=${size}=${id}`).join('&');
        return (await fetch(`${server.origin}${route}/models?size=1&${runs}`, { headers })).status;
    };
    assert.deepEqual([await statusOf(own), await statusOf(other)], [200, 403]);
});
