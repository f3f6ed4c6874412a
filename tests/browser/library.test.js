// The landing page of a library.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { launchBrowser } from '../support/browser.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

test('a run is dropped, renamed, searched for, opened and deleted', async (t) => {
    const server = await serveDuring(t, [], { flags: ['--library', tempFolder()] });
    const browser = await launchBrowser();
    t.after(() => browser.close());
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
