// The statistics tab, and the region that it follows.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { assertNear, findInterval, useBrowser } from '../support/browser.js';
import { waitFor } from '../support/critline.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const ranges = await serve(sample('ranges'));
const foo = await findInterval(ranges, 'foo');

const tab = ({ page }) => page.locator('.statistics');
const names = (view) => tab(view).locator('.name').allTextContents();
const press = (view, name) => view.click(tab(view).getByRole('button', { name, exact: true }));
const apiNames = async (query) =>
    (await ranges.profile(`/statistics?${query}`)).rows.map(({ name }) => name);

async function choose(view, label, option) {
    await tab(view).getByLabel(label, { exact: true }).selectOption({ label: option });
    await view.settle();
}

test('the table sorts, filters and downloads, and a link restores it', async (t) => {
    const view = await open(t, ranges);
    await view.press('i');
    assert.deepEqual(await names(view), await apiNames(''));
    assert.ok((await names(view)).includes('<b>café</b> & "quotes"'));
    await choose(view, 'Kinds', 'Task');
    await press(view, 'Self');
    assert.deepEqual(await names(view), ['External Thread', 'child', 'foo', 'main']);
    await press(view, 'child');

    const [download] = await Promise.all([
        view.page.waitForEvent('download'),
        tab(view).getByRole('button', { name: 'Download CSV' }).click(),
    ]);
    const csv = fs.readFileSync(await download.path(), 'utf8');
    assert.match(csv, /^"task","child",2,70428412,/m);
    assert.doesNotMatch(csv, /"range"/);
    assert.ok(csv.startsWith('\ufeff'));

    const copy = await open(t, ranges, new URL(await view.url()).hash);
    assert.deepEqual(await names(copy), await names(view));
    assert.equal(await tab(copy).locator('.histogram strong').textContent(), 'child');
});

test('a drag with Ctrl chooses a region of time and tracks', async (t) => {
    const view = await open(t, ranges);
    const from = await view.point(foo.track.name, foo.start_ns + 1e7);
    const to = await view.point(foo.track.name, foo.stop_ns - 1e7);
    await view.page.keyboard.down('Control');
    await view.drag(from, to);
    await view.page.keyboard.up('Control');
    const [start, stop] = (await view.field('region')).split(',').map(Number);
    assertNear(start, foo.start_ns + 1e7, 2e6);
    assertNear(stop, foo.stop_ns - 1e7, 2e6);
    assert.equal(await view.field('tracks'), String(foo.track.id));
    const expected = await apiNames(`start_ns=${start}&stop_ns=${stop}&tracks=${foo.track.id}`);
    assert.ok(expected.includes('foo') && !expected.includes('External Thread'));
    assert.deepEqual(await names(view), expected);

    await view.press('Escape');
    assert.deepEqual(await names(view), await apiNames(''));
    await view.press('w', 'v');
    const window = await view.window();
    assertNear(Number((await view.field('region')).split(',')[0]), window.start, 1);
});

test("a histogram's bar leads to just its intervals", async (t) => {
    const stencil = await serve(sample('stencil-2node'));
    const region = 'region=1200000000,1600000000&tracks=1';
    const view = await open(t, stencil, `#v=1&panel=statistics&${region}&sort=-count`);
    const bars = tab(view).locator('.bars button');
    const titles = await bars.evaluateAll((all) => all.map(({ title }) => title));
    const counts = titles.map((title) => parseInt(title));
    const most = Math.max(...counts);
    const tallest = bars.nth(counts.indexOf(most));
    const fill = await tallest.locator('span').evaluate(({ style }) => style.backgroundColor);
    assert.match(fill, /^rgb/);
    await view.click(tallest);
    const status = await view.page.locator('.search .status').innerText();
    assert.match(status, new RegExp(`\\b${most} matches`));
});

test('the trees unfold from the keyboard', async (t) => {
    const view = await open(t, ranges, '#v=1&panel=statistics&kinds=task&stats=top-down');
    assert.deepEqual(await names(view), ['External Thread', 'main', 'foo', 'child']);
    await view.button('Unfold main').focus();
    await view.press('Enter');
    assert.deepEqual((await names(view)).slice(1, 5), ['main', 'solve', 'setup', 'foo']);
    await view.press('Enter');
    assert.equal((await names(view)).length, 4);

    await choose(view, 'Kinds', 'Range');
    await choose(view, 'View', 'Bottom-up');
    await press(view, 'Unfold solve');
    assert.deepEqual((await names(view)).slice(0, 2), ['solve', 'main']);
});

test('slow statistics show progress, and can be cancelled and asked for again', async (t) => {
    let isHeld = true;
    const work = [{ path: '/statistics', query: [], stage: 'Gathering statistics', fraction: 0.4 }];
    const prepare = async (page) => {
        await page.route('**/statistics', (route) => isHeld || route.continue());
        await page.route('**/work', (route) => route.fulfill({ json: { work } }));
    };
    const view = await open(t, ranges, '#v=1&panel=statistics', { prepare, settle: false });
    await tab(view).getByText('Gathering statistics… 40%').waitFor();
    const aborted = view.page.waitForEvent('requestfailed', (r) => r.url().endsWith('/statistics'));
    await press(view, 'Cancel');
    await aborted;
    isHeld = false;
    await press(view, 'Try again');
    await waitFor('the table', async () => (await names(view)).length > 0);
});
