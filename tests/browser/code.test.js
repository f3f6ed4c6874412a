// The Code tab, and the choice of showing it through a link.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { findInterval, useBrowser } from '../support/browser.js';
import { serialLoop } from '../support/serial-loop.js';
import { tempFolder } from '../support/paths.js';

const MARKUP = '<b>flux(grid)</b>';
const root = tempFolder();
fs.writeFileSync(path.join(root, 'heat.py'), `for step in steps:\n${MARKUP}\nadvance(grid)\n`);
const profile = serialLoop([
    ['flux', '/build/heat.py:2', 6],
    ['advance', '/build/heat.py:3', 3],
    ['report', 'gone.py:1', 1],
]);
const { serve, open } = await useBrowser();
const flags = ['--source-root', root, '--token', 'owner', '--database', path.join(root, 'd.db')];
const server = await serve(profile, { flags });
const marked = (page) => page.locator('.code-tab .text [aria-current="true"]');

test('the tab opens on the costliest line, and findings and details lead to theirs', async (t) => {
    const view = await open(t, server, '#panel=code');
    assert.equal(await marked(view.page).textContent(), `6 ms60%2${MARKUP}`);
    await view.click(view.button('gone.py:1'));
    await view.page.getByText('gone.py is not under the source root').waitFor();

    const overview = await open(t, server, '#panel=overview');
    await overview.click(overview.page.locator('.finding').getByTitle('Show the code').first());
    assert.equal(await overview.field('code'), '/build/heat.py:2');

    const { id } = await findInterval(server, 'advance');
    const details = await open(t, server, `#sel=${id}`);
    await details.click(details.page.getByTitle('Show its source line'));
    assert.match(await marked(details.page).textContent(), /advance\(grid\)$/);
    assert.equal(await details.field('code'), '/build/heat.py:3');
});

test('a link shows code only if its box is ticked', async (t) => {
    const view = await open(t, server);
    await view.click(view.button('Share'));
    const rows = view.page.locator('#share .entries li');
    await view.button('Copy a new link').click();
    await rows.getByText('Link 1').waitFor();
    await view.page.getByLabel('Also show the source code').check();
    await view.button('Copy a new link').click();
    await rows.getByText('Shows code').waitFor();
    const { shares } = await server.profile('/shares');
    assert.deepEqual(
        shares.map((share) => share.shows_code),
        [false, true],
    );
});

test('the statistics go by line, and lead to its intervals', async (t) => {
    const view = await open(t, server, '#panel=statistics&stats=lines');
    assert.equal(await view.page.locator('.histogram strong').textContent(), 'heat.py:2 · flux');
    await view.click(view.button('List 24 intervals'));
    assert.match(await view.field('q'), /source="\/build\/heat.py:2"/);
});

test('the overview takes the name of an iteration, and refuses one that is unknown', async (t) => {
    const { page, errors } = await open(t, server, '#panel=overview');
    const apply = async (name) => {
        await page.getByLabel('Iterate by').fill(name);
        await page.getByLabel('Iterate by').press('Enter');
    };
    await apply('nothing');
    await page.getByRole('alert').getByText('nothing').waitFor();
    assert.match(errors.splice(0).join(), /400/);
    assert.doesNotMatch(await page.getByText('Found by').textContent(), /report/);
    await Promise.all([page.waitForEvent('load'), apply('report')]);
    await page.getByText(/Found by .*report/).waitFor();
    assert.match(page.url(), /loop=report/);
});
