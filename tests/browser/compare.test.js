// The comparison of two runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertNear, useBrowser } from '../support/browser.js';
import { waitFor } from '../support/critline.js';
import { MS, serialLoop } from '../support/serial-loop.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const server = await serve(['chain', 'chain-slow-decoy', 'ranges'].map(sample));
const idOf = (name) => server.profiles.find((profile) => profile.name === name).id;

async function compare(t, a, b) {
    const address = `compare.html#a.p=${idOf(a)}&b.p=${idOf(b)}`;
    return (await open(t, server, address, { settle: false })).page;
}

const fieldOf = (address, name) => new URLSearchParams(address.split('#')[1]).get(name);

/** A field of each run's own view. */
async function fields(page, name) {
    const links = page.getByRole('link', { name: 'Open in the viewer' });
    await links.nth(1).waitFor();
    const addresses = await links.evaluateAll((all) => all.map(({ href }) => href));
    return addresses.map((address) => fieldOf(address, name));
}

test('the viewer leads to a comparison, whose table leads into both runs', async (t) => {
    const { page } = await open(t, server, `#p=${idOf('chain')}`);
    await page.getByRole('link', { name: 'Compare', exact: true }).click();
    await page.getByLabel('Run B').selectOption({ label: 'chain-slow-decoy' });
    const first = page.locator('#changes tbody tr').first();
    assert.match(await first.textContent(), /^decoy taskjoined\+2\.7/);

    await first.getByRole('button', { name: 'decoy' }).click();
    await first.getByTitle('Go to its longest step').click();
    const id = await waitFor('the selection', () => fieldOf(page.url(), 'b.sel'));
    const address = `/profiles/${idOf('chain-slow-decoy')}/intervals/${id}`;
    assert.equal((await server.api(address)).name, 'decoy');
    await page.reload();
    assert.deepEqual(await fields(page, 'sel'), [null, id]);
    assert.deepEqual(await fields(page, 'light'), ['decoy', 'decoy']);
});

test('either timeline moves both, and the URL keeps the window', async (t) => {
    const page = await compare(t, 'chain', 'chain-slow-decoy');
    for (const canvas of [0, 1]) {
        const before = fieldOf(page.url(), 't');
        await page.locator('canvas').nth(canvas).hover();
        await page.mouse.wheel(0, -200);
        await waitFor('the window', () => fieldOf(page.url(), 't') !== before);
        const span = fieldOf(page.url(), 't');
        assert.deepEqual(await fields(page, 't'), [span, span]);
    }
});

test('runs with nothing in common are told so', async (t) => {
    const page = await compare(t, 'chain', 'ranges');
    await page.getByText('nothing in common').waitFor();
    assert.equal(await page.locator('#changes table').count(), 0);
});

test('two loops are compared by line, and the URL keeps them aligned at an iteration', async (t) => {
    const runs = [3, 7].map((ms) =>
        serialLoop([
            ['flux', 'heat.py:2', ms],
            ['advance', 'heat.py:3', 2],
        ]),
    );
    const loops = await serve(runs);
    const address = `compare.html#a.p=${loops.profiles[0].id}&b.p=${loops.profiles[1].id}`;
    const { page } = await open(t, loops, address, { settle: false });
    const first = page.locator('#changes tbody tr').first();
    assert.match(await first.textContent(), /^heat.py:2 fluxlonger\+4 ms/);

    await page.getByLabel('Iteration of A').fill('10');
    await page.getByLabel('Iteration of B').fill('20');
    await page.getByRole('button', { name: 'Align' }).click();
    await page.getByRole('button', { name: 'Own times' }).waitFor();
    const before = fieldOf(page.url(), 't');
    await page.locator('canvas').nth(1).hover();
    await page.mouse.wheel(0, -200);
    await waitFor('the window', () => fieldOf(page.url(), 't') !== before);
    assert.equal(fieldOf(page.url(), 'align'), '10,20');
    const spans = await fields(page, 't');
    const [a, b] = spans.map((span) => Number(span.split(',')[0]));
    assertNear(b - a, (20 * 9 - 10 * 5) * MS, 1);
    await page.reload();
    assert.equal((await fields(page, 't'))[0], spans[0]);
});
