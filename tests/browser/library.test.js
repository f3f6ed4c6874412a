// The landing page of a library.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { launchBrowser } from '../support/browser.js';
import { operator } from '../support/kineto.js';
import { put } from '../support/library.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const browser = await launchBrowser();
after(() => browser.close());

test('a run is dropped, renamed, searched for, opened and deleted', async (t) => {
    const server = await serveDuring(t, [], { flags: ['--library', tempFolder()] });
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.getByText('No runs yet').waitFor();

    const bytes = [...fs.readFileSync(path.join(sample('chain'), 'prof_0.gz'))];
    const dataTransfer = await page.evaluateHandle((content) => {
        const dropped = new globalThis.DataTransfer();
        dropped.items.add(new File([new Uint8Array(content)], 'prof_0.gz'));
        return dropped;
    }, bytes);
    await page.dispatchEvent('#library', 'drop', { dataTransfer });
    await page.locator('li[data-state=ready] svg').waitFor();

    const dialog = page.getByRole('dialog');
    await page.getByRole('button', { name: 'Rename prof_0.gz' }).click();
    await dialog.getByLabel('Name', { exact: true }).fill('<b>chain</b>');
    await page.keyboard.press('Enter');
    await dialog.waitFor({ state: 'detached' });
    await page.getByLabel('Search the library').fill('other');
    await page.getByText('No name or path matches').waitFor();
    await page.getByLabel('Search the library').fill('chain');
    await page.getByRole('link', { name: '<b>chain</b>' }).click();
    await page.locator('#timeline[aria-busy=false]').waitFor();
    await page.getByRole('link', { name: 'Library' }).click();

    await page.getByRole('button', { name: 'Delete <b>' }).click();
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    assert.equal((await server.api('/profiles')).total, 1);
    await page.getByRole('button', { name: 'Delete <b>' }).click();
    await dialog.getByRole('button', { name: 'Delete' }).click();
    await page.getByText('No runs yet').waitFor();
});

/** Drops real files and folders, as a file manager does. A page cannot make up a folder's entry. */
async function drop(page, files) {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 400, y: 300, data });
}

test('dropped folders keep their trees, and their runs can be joined', async (t) => {
    const server = await serveDuring(t, [], { flags: ['--library', tempFolder()] });
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.getByText('No runs yet').waitFor();

    const mine = tempFolder();
    for (const name of ['chain', 'stencil-2node'])
        fs.cpSync(sample(name), path.join(mine, 'runs', name), { recursive: true });
    put(mine, 'runs/.hidden/prof_0.gz', 'no log');
    const traces = [1, 9].map((hours) =>
        put(mine, `at-${hours}.json`, JSON.stringify([operator('f', hours * 3_600_000_000, 50)])),
    );
    const row = (name) =>
        page.locator('li', { has: page.getByRole('link', { name, exact: true }) });

    await drop(page, [path.join(mine, 'runs')]);
    await row('runs/chain').getByText('1 node').waitFor();
    await row('runs/stencil-2node').getByText('2 nodes').waitFor();

    await drop(page, [path.join(root, 'tests/otf2/late-thread')]);
    await row('late-thread')
        .getByText(/[1-9]\d* intervals|built without/)
        .waitFor();

    await drop(page, traces);
    await row('at-1.json').getByText('at-9.json is of another run').waitFor();
    await page.getByRole('button', { name: 'Join at-9.json' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Join' }).click();
    await row('at-1.json and 1 more').getByText('2 nodes').waitFor();
    assert.equal((await server.api('/profiles')).total, 4);
});
