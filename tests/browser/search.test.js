// The search tab, the lit matches and the marks on the minimap.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findInterval, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const stencil = await serve(sample('stencil-2node'));

const link = (q, rest = '') => `#panel=search&q=${encodeURIComponent(q)}${rest}`;
const status = (view) => view.page.locator('.search .status').innerText();
const box = (view) => view.page.getByRole('textbox', { name: 'Search' });
const listed = (view) =>
    view.page
        .locator('.search tbody tr')
        .evaluateAll((rows) => rows.map((row) => Number(row.dataset.id)));

async function expected(server, q, rest = '') {
    const { matches } = await server.profile(`/search?q=${encodeURIComponent(q)}${rest}`);
    return matches.map((match) => match.interval_id);
}

test('typing lists the matches, a heading sorts them, and a link restores both', async (t) => {
    const view = await open(t, chain);
    await view.press('/');
    await view.page.keyboard.type('kind:task');
    await view.page.getByText('6 matches').waitFor();
    assert.deepEqual(await listed(view), await expected(chain, 'kind:task'));
    await view.click(view.button('Duration'));
    const longest = await expected(chain, 'kind:task', '&sort=-duration');
    assert.deepEqual(await listed(view), longest);

    const again = await open(t, chain, new URL(await view.url()).hash);
    assert.equal(await box(again).inputValue(), 'kind:task');
    assert.deepEqual(await listed(again), longest);
});

test('keys step through the matches, across pages and round the ends', async (t) => {
    const q = 'kind:meta_task';
    const all = await expected(stencil, q, '&limit=10000');
    assert.ok(all.length > 200 && all.length < 10000);
    const view = await open(t, stencil, link(q));
    const after = async (...keys) => {
        await view.press(...keys);
        return all.indexOf(Number(await view.field('sel')));
    };
    assert.equal(await after('j', 'j'), 1);
    assert.equal(await after('k', 'k'), all.length - 1);
    assert.deepEqual(await listed(view), all.slice(-100));
    assert.equal(await after('j'), 0);
    await view.click(view.page.locator('.search tbody tr').last());
    assert.equal(await after('j'), 100);
    await view.click(view.button('Next page'));
    assert.deepEqual(await listed(view), all.slice(200, 300));
    await view.click(view.button('Previous page'));
    assert.match(await view.page.locator('.search .pager').innerText(), /^101 to 200 of/);
});

test('matches keep their colour, the rest are dimmed, and the minimap is marked', async (t) => {
    const [decoy, produce] = [
        await findInterval(chain, 'decoy'),
        await findInterval(chain, 'produce'),
    ];
    const colours = async (view) => {
        const at = async ({ track, middle }) =>
            view.colourAt(await view.point(track.name, middle, 4));
        const share = (decoy.middle - run.start_ns) / (run.stop_ns - run.start_ns);
        const mark = await view.page.locator('#minimap').evaluate((canvas, x) => {
            return [...canvas.getContext('2d').getImageData(x * canvas.width, 3, 1, 1).data];
        }, share);
        return { decoy: await at(decoy), produce: await at(produce), mark };
    };
    const run = await chain.profile();
    const plain = await colours(await open(t, chain));
    const view = await open(t, chain, '#q=decoy');
    const lit = await colours(view);
    assert.deepEqual(lit.decoy, plain.decoy);
    assert.notDeepEqual(lit.produce, plain.produce);
    assert.notDeepEqual(lit.mark, plain.mark);
    await view.click(view.page.getByText('Search: decoy'));
    assert.deepEqual(await colours(view), plain);
});

test('a match far shorter than a pixel lights the pixel that it shares', async (t) => {
    const { matches } = await chain.profile('/search?q=kind:meta_task&sort=duration&limit=1');
    const [{ start_ns: start, stop_ns: stop }] = matches;
    const one = `kind:meta_task start=${start}ns stop=${stop}ns`;
    const picture = async (q) => {
        const viewport = { width: 1280, height: 1400 };
        return (await open(t, chain, `#q=${encodeURIComponent(q)}`, { viewport })).picture();
    };
    assert.ok((await picture(one)) !== (await picture('duration<0')));
});

test('a mistake is shown with its column', async (t) => {
    const view = await open(t, chain, link('main duration>3'));
    assert.match(await status(view), /Column 15 .* needs a time with its unit/);
    assert.match(view.errors.splice(0).join(), /400/);
});

test('a slow search can be cancelled, and tried again', async (t) => {
    const view = await open(t, chain, link(''));
    await view.page.route('**/search?*', () => {}, { times: 1 });
    await box(view).fill('decoy');
    await view.click(view.button('Cancel'));
    assert.match(await status(view), /Cancelled/);
    await view.click(view.button('Try again'));
    assert.deepEqual(await listed(view), await expected(chain, 'decoy'));
});
