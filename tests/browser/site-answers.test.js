// Search, "why" and notes in an exported page.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, openPage, View } from '../support/browser.js';
import { importRun, query, run } from '../support/critline.js';
import { writeLaunchLoop } from '../support/launch-loop.js';
import { tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { add } from '../support/sharing.js';

test('a reader searches by line and name, and follows a note', async (t) => {
    const profile = importRun(writeLaunchLoop(() => [[0, 5]]));
    const [database, html] = ['daemon.db', 'run.html'].map((name) => path.join(tempFolder(), name));
    const server = await serveDuring(t, profile, { flags: ['--database', database] });
    const fluxes = query(
        profile,
        `SELECT id FROM named_intervals WHERE name = 'flux' ORDER BY start_ns`,
    );
    await add(server, 'notes', { text: '<b>late</b> again', interval_id: fluxes[5].id });
    await add(server, 'views', { name: 'The advances', view: 'v=1&q=advance&panel=search' });
    assert.equal(run(['export', profile, '-o', html, '--database', database]).status, 0);

    const browser = await launchBrowser();
    t.after(() => browser.close());
    const opened = await openPage(browser, pathToFileURL(html).href, { offline: true });
    const view = new View(opened, query(profile, 'SELECT * FROM profile')[0]);
    const { page } = view;
    await view.settle();
    const tab = page.locator('.query-tab.search');
    const box = tab.getByRole('textbox');

    await view.press('/');
    assert.doesNotMatch(await tab.innerText(), /metadata/);
    await box.fill('source:solver.py:41');
    await tab.getByText('12 matches').waitFor();
    await view.press('Enter');
    assert.equal(Number(await view.field('sel')), fluxes[0].id);
    await box.fill('size>1MiB');
    await tab.getByText("Searching by 'size' needs a server").waitFor();
    assert.equal(await tab.getByRole('row').count(), 0);

    await view.click(page.getByRole('tab', { name: /Notes/ }));
    const notes = page.locator('.notes');
    await notes.getByText('<b>late</b> again').waitFor();
    assert.equal(await notes.getByRole('button', { name: /Edit|Delete/ }).count(), 0);
    await view.click(notes.locator('.when'));
    assert.equal(Number(await view.field('sel')), fluxes[5].id);
    await view.click(page.getByRole('tab', { name: 'Details' }));
    assert.match(await view.details.innerText(), /solver\.py:41[^]*Why was it late[^]*advance/i);

    await view.click(page.getByRole('tab', { name: /Notes/ }));
    await view.click(notes.getByText('The advances'));
    await tab.getByText('48 matches').waitFor();

    await view.click(page.getByRole('tab', { name: 'Code' }));
    await page.locator('.code-tab').getByText('solver.py:41').waitFor();
    await page.getByText('but not the code itself').waitFor();
    assert.deepEqual(view.errors, []);
});
