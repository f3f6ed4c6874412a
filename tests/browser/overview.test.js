// The Overview tab, on real runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));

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
    assert.match(await view.page.locator('.finding pre').innerText(), /stack trace/);
});

test('the run, its warnings and the timeline do not wait for the findings', async (t) => {
    const { promise, release } = gate();
    const prepare = (page) =>
        page.route('**/results/findings', (route) => promise.then(() => route.continue()));
    const view = await open(t, await serve(sample('stencil-2node')), '#', { prepare });
    const tab = view.page.locator('.overview-tab');
    await tab.getByText('4 CPU').waitFor();
    assert.match(await tab.innerText(), /on 2 nodes[^]*clocks differ/);
    assert.equal(await tab.getByRole('progressbar').count(), 1);
    release();
    await tab.locator('.finding').first().waitFor();
    assert.equal(await tab.getByRole('progressbar').count(), 0);
});

test('a link to another view keeps the overview shut', async (t) => {
    const view = await open(t, chain, '#v=1&t=0,1000000');
    assert.ok(await view.page.locator('.overview-tab').isHidden());
});

function gate() {
    let release;
    return { promise: new Promise((resolve) => (release = resolve)), release };
}
