// The addresses that a release wrote still open what they opened.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { releaseFolder, releases, unpack } from '../releases/script.js';
import { useBrowser } from '../support/browser.js';

const { serve, open } = await useBrowser();
const stored = unpack('0.1');
const server = await serve([], { flags: ['--library', `${stored}/library`] });
const [CHAIN, STENCIL, RANGES] = ['7e308d7680db5f8a', '93b928ff78ae5d73', '8bfce89e278fcaba'];

/** The viewer pins its address to the run that it has found in a place. */
const pinned = (place) => server.profiles.find(({ id }) => id === place).pinned_id;
const fieldsOf = (address) => Object.fromEntries(new URLSearchParams(address.split('#')[1]));

for (const release of releases()) {
    const { fragments, panels } = JSON.parse(
        fs.readFileSync(`${releaseFolder(release)}/links.json`),
    );

    // The viewer writes its address from its state, so a field that it does not know is dropped.
    test(`release ${release}: the viewer takes up every field of its URL`, async (t) => {
        for (const fragment of fragments) {
            const address = `#p=${CHAIN}&${fragment}`;
            const view = await open(t, server, `${address}&unknown=1`);
            assert.deepEqual(fieldsOf(await view.url()), {
                ...fieldsOf(address),
                p: pinned(CHAIN),
            });
        }
    });

    test(`release ${release}: the URL opens each tab`, async (t) => {
        const address = `#v=1&p=${pinned(STENCIL)}&keep=1&sel=1`;
        const { page } = await open(t, server, address);
        for (const [panel, name] of Object.entries(panels)) {
            await page.evaluate((hash) => (location.hash = hash), `${address}&panel=${panel}`);
            await page.getByRole('tab', { name, selected: true }).waitFor();
        }
    });
}

test('release 0.1: a stored share link opens its view, with its note', async (t) => {
    const view = await open(t, server, 's/332eaypurfchewkolqk5c6phra', { settle: false });
    await view.page.waitForURL(/#/);
    await view.settle();
    assert.deepEqual([await view.field('p'), await view.field('sel')], [pinned(CHAIN), '1']);
    await view.page.getByRole('tab', { name: 'Notes' }).click();
    await view.page.getByRole('tabpanel').getByText('look here').waitFor();
});

test('release 0.1: the address of a comparison gives each run its view', async (t) => {
    const shared = { v: '1', t: '900000000,1000000000' };
    const own = `a.p=${CHAIN}&a.sel=8&b.p=${RANGES}&b.light=main`;
    const address = `compare.html#${new URLSearchParams(shared)}&${own}`;
    const { page } = await open(t, server, address, { settle: false });
    const links = page.getByRole('link', { name: 'Open in the viewer' });
    await links.nth(1).waitFor();
    const [a, b] = (await links.evaluateAll((all) => all.map(({ href }) => href))).map(fieldsOf);
    assert.deepEqual([a.p, a.sel, a.t], [pinned(CHAIN), '8', shared.t]);
    assert.deepEqual([b.p, b.light, b.t], [pinned(RANGES), 'main', shared.t]);
});

test('release 0.1: the address of the models holds the runs, the size and the metric', async (t) => {
    const runs = [2, 4, 8, 16].map((size) => `run=${size}=${CHAIN}`).join('&');
    const address = `models.html#run=${CHAIN}&${runs}&at=77&metric=count`;
    const { page } = await open(t, server, address, { settle: false });
    await page.getByText('What will dominate at size 77').waitFor();
    assert.equal(await page.getByRole('combobox').inputValue(), 'count');
});
