// The Overview tab, on real runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { formatSpan } from '../../static/util/format.js';
import { useBrowser } from '../support/browser.js';
import { operator, saveTrace } from '../support/kineto.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const stencil = await serve(sample('stencil-2node'));

test('a profile opens with its findings, and each leads to its interval', async (t) => {
    const view = await open(t, chain, '#');
    const { findings } = await chain.profile('/results/findings');
    const titles = view.page.locator('.finding > .measured > .link');
    await titles.first().waitFor();
    assert.deepEqual(
        await titles.allTextContents(),
        findings.map(({ title }) => title),
    );
    for (const [i, { link }] of findings.entries()) {
        await view.click(titles.nth(i));
        assert.equal(await view.field('sel'), String(link.interval_id));
        const { start, stop } = await view.window();
        assert.ok(start <= link.start_ns && stop >= link.stop_ns);
    }
    assert.equal(await view.field('panel'), 'overview');
    await view.page.getByText('Where it waited').click();
    assert.match(await view.page.locator('.finding pre').innerText(), / in \//);
});

test('the run, its warnings and the timeline do not wait for the findings', async (t) => {
    const { promise, release } = gate();
    const prepare = (page) =>
        page.route('**/report', (route) => promise.then(() => route.continue()));
    const view = await open(t, stencil, '#panel=overview&judge=whole', { prepare });
    const tab = view.page.locator('.overview-tab');
    await tab.getByText('4 CPU').waitFor();
    assert.match(await tab.innerText(), /on 2 nodes[^]*clocks differ/);
    assert.equal(await tab.getByRole('progressbar').count(), 1);
    release();
    await tab.locator('.finding').first().waitFor();
    assert.equal(await tab.getByRole('progressbar').count(), 0);
});

test('a region keeps the overview open, which then is about it and says so', async (t) => {
    const viewport = { width: 1280, height: 900 };
    const view = await open(t, stencil, '#panel=overview&judge=whole', { viewport });
    const tab = view.page.locator('.overview-tab');
    const titles = () => tab.locator('.finding > .measured > .link').allTextContents();
    const titlesOf = async (query) =>
        (await stencil.profile(`/report?${query}`)).findings.map(({ title }) => title);
    await view.page.keyboard.down('Control');
    await view.drag(await view.point('Node 1', 1.2e9), await view.point('Node 1', 1.6e9));
    await view.page.keyboard.up('Control');
    const [start, stop] = (await view.field('region')).split(',').map(Number);
    await tab.getByText(`${formatSpan({ start, stop })}, on all tracks of node 1.`).waitFor();
    assert.equal(await view.field('panel'), 'overview');
    const scoped = await titles();
    assert.deepEqual(scoped, await titlesOf(`start_ns=${start}&stop_ns=${stop}&nodes=1`));

    await view.click(view.button('Whole run'));
    await tab.locator('.finding').first().waitFor();
    assert.deepEqual(await titles(), await titlesOf(''));
    assert.notDeepEqual(await titles(), scoped);
    assert.ok(await tab.locator('header').isHidden());
});

test('a blind path says so first, and leads to what it may have waited for', async (t) => {
    const trace = saveTrace([operator('join', 0, 9000), operator('<b>work</b>', 100, 8800, 2)]);
    const server = await serve(trace);
    const view = await open(t, server, '#');
    const tab = view.page.locator('.overview-tab');
    await tab.locator('.finding').waitFor();
    assert.match(await tab.innerText(), /Not explained: 8\.8 ms blind[^]*\? join/);
    assert.match(await tab.innerText(), /cannot see[^]*last work to end before that was <b>work/i);
    await view.click(tab.getByRole('button', { name: 'Show' }).last());
    const { name } = await server.profile(`/intervals/${await view.field('sel')}`);
    assert.equal(name, '<b>work</b>');
});

test('a link to another view keeps the overview shut', async (t) => {
    const view = await open(t, chain, '#v=1&t=0,1000000');
    assert.ok(await view.page.locator('.overview-tab').isHidden());
});

function gate() {
    let release;
    return { promise: new Promise((resolve) => (release = resolve)), release };
}
