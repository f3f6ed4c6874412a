// An open page stays on its run, whatever becomes of the files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { put } from '../support/library.js';
import { sample, tempFolder } from '../support/paths.js';
import { add, share } from '../support/sharing.js';
import { awaitEntry, replace, twoImports } from '../support/versions.js';

const { serve, open } = await useBrowser();
const log = (name) => fs.readFileSync(path.join(sample(name), 'prof_0.gz'));
const serveLibrary = (folder) =>
    serve([], { flags: ['--library', folder, '--poll', '1', '--token', 'own'] });
const bannerOf = ({ page }) => page.locator('#version-banner');

test('a rerun leaves the page, its guest and the library on the earlier run', async (t) => {
    const folder = tempFolder();
    put(folder, 'nightly/prof_0.gz', log('chain'));
    const server = await serveLibrary(folder);
    const [old] = server.profiles;
    const view = await open(t, server, `#v=1&p=${old.id}`);
    const { page } = view;
    assert.equal(await view.field('p'), old.pinned_id);

    put(folder, 'nightly/prof_0.gz', log('imbalance'));
    await bannerOf(view).getByText('A newer run of nightly exists').waitFor();
    await page.getByRole('tab', { name: 'Statistics' }).click();
    await page.getByRole('tabpanel').getByText('consume').first().waitFor();

    await add(server, 'notes', { text: 'still here', interval_id: 1 }, { id: old.pinned_id });
    const { secret } = await share(server, { id: old.pinned_id }, { view: 'v=1&panel=notes' });
    const guest = await open(t, server, `s/${secret}`, { settle: false });
    await guest.page.getByRole('tabpanel').getByText('still here').waitFor();
    assert.equal(await guest.field('p'), old.pinned_id);
    assert.ok(await bannerOf(guest).isHidden());
    await guest.page.close();

    await page.getByRole('link', { name: 'Compare the two' }).click();
    await page.getByRole('heading', { name: 'A: nightly (earlier)' }).waitFor();
    await page.getByRole('heading', { name: 'B: nightly', exact: true }).waitFor();

    await page.getByRole('link', { name: 'critline' }).click();
    await page.getByText('Replaced. Kept for 1 link, 1 note.').waitFor();
    await page.getByText(/of 10\S*\sGiB used/).waitFor();
    await page.getByRole('button', { name: 'Delete the earlier nightly' }).click();
    await page
        .getByRole('dialog')
        .getByText(/240\sintervals · 1 link, 1 note/)
        .waitFor();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.getByRole('heading', { name: 'Earlier versions' }).waitFor({ state: 'hidden' });

    await page.goto(`${server.origin}/#v=1&p=${old.pinned_id}`);
    await page.getByText('This run is not on the server').waitFor();
    const href = await page.getByRole('link', { name: 'Open the newer run' }).getAttribute('href');
    assert.ok(href.includes((await awaitEntry(server, 'nightly', old)).pinned_id));
});

test('a new import with other ids is offered, and the selection moves with it', async (t) => {
    const { earlier, later, wanted } = twoImports();
    const folder = tempFolder();
    const file = put(folder, 'run.db', fs.readFileSync(earlier));
    const server = await serveLibrary(folder);
    const [old] = server.profiles;
    const view = await open(t, server, `#v=1&p=${old.id}&sel=${wanted[0]}`);
    replace(file, later);
    const fresh = await awaitEntry(server, 'run.db', old);
    await bannerOf(view).getByText('imported again').waitFor();
    assert.equal(await view.field('p'), old.pinned_id);
    await Promise.all([view.page.waitForEvent('load'), view.button('Open the new import').click()]);
    assert.equal(await view.field('p'), fresh.pinned_id);
    assert.equal(await view.field('sel'), `${wanted[1]}`);
    await view.settle();

    // With no earlier import to ask, an address loses its ids.
    const unknown = old.pinned_id.replace(/.{8}$/, '00000000');
    await view.page.goto(`${server.origin}/#v=1&p=${unknown}&sel=${wanted[0]}`);
    await view.page.getByText('some of what it selected is left out').waitFor();
    await view.settle();
    assert.deepEqual([await view.field('p'), await view.field('sel')], [fresh.pinned_id, null]);
});

test('outside a library, a page never takes up the run that a restart brings', async (t) => {
    const folder = tempFolder();
    const run = path.dirname(put(folder, 'nightly/prof_0.gz', log('chain')));
    const flags = ['--token', 'own', '--database', path.join(folder, 'daemon.db')];
    const server = await serve(run, { flags });
    const view = await open(t, server, '#v=1&sql=SELECT+1');
    await server.stop();
    put(folder, 'nightly/prof_0.gz', log('imbalance'));
    await serve(run, { flags: [...flags, '--port', new URL(server.url).port] });
    await bannerOf(view).getByText('A newer run of nightly exists').waitFor();
    assert.equal(await view.field('p'), server.profiles[0].pinned_id);
    const newer = view.page.getByRole('link', { name: 'Open the newer run' });
    assert.match(await newer.getAttribute('href'), /&sql=SELECT\+1$/);
    await view.page.close();
    view.errors.length = 0; // of the requests that found no server, or no run
});
