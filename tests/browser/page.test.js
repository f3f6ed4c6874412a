// Themes, help, export, and what the page says when it has no timeline to show.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { findInterval, LANE, useBrowser } from '../support/browser.js';
import { sample, tempFolder } from '../support/paths.js';

const { serve, open } = await useBrowser();
const ranges = await serve(sample('ranges'));
const foo = await findInterval(ranges, 'foo');

test('the theme follows the system until it is switched, and is then remembered', async (t) => {
    const view = await open(t, ranges, '', { colorScheme: 'dark' });
    const { x, y } = await view.canvas.boundingBox();
    const isDark = async () => (await view.colourAt({ x: x + 2, y: y + 1 }))[0] < 128;
    assert.ok(await isDark());
    await view.click(view.button('Switch theme'));
    assert.ok(!(await isDark()));
    await view.page.reload();
    await view.settle();
    assert.ok(!(await isDark()));
});

test('at 1280×720 and twice the density, all is sharp, in reach and labelled', async (t) => {
    const view = await open(t, ranges, `#sel=${foo.id}&light=foo`, { deviceScaleFactor: 2 });
    const densities = await view.page
        .locator('canvas')
        .evaluateAll((all) => all.map(({ width, clientWidth }) => width / clientWidth));
    assert.deepEqual(densities, [2, 2]);

    const faulty = await view.page.locator(':is(button, input):visible').evaluateAll((all) =>
        all
            .filter((control) => {
                const isLabelled = control.ariaLabel || control.textContent;
                return !isLabelled || control.getBoundingClientRect().right > innerWidth;
            })
            .map((control) => control.outerHTML),
    );
    assert.deepEqual(faulty, []);
});

test('? lists the keys', async (t) => {
    const view = await open(t, ranges);
    await view.press('?');
    const sheet = view.page.getByRole('dialog');
    for (const line of ['Zoom in', 'Highlight its name', 'Flat or stacked']) {
        assert.ok(await sheet.getByText(line).isVisible(), line);
    }
    await view.press('Escape');
    assert.ok(await sheet.isHidden());
});

test('the view is exported as a PNG, with its labels', async (t) => {
    const view = await open(t, ranges);
    const downloaded = view.page.waitForEvent('download');
    await view.button('Export a PNG').click();
    const download = await downloaded;
    const png = fs.readFileSync(await download.path());
    assert.equal(download.suggestedFilename(), 'ranges.png');
    assert.equal(png.toString('latin1', 1, 4), 'PNG');
    assert.ok(png.readUInt32BE(16) > (await view.canvas.boundingBox()).width);
    assert.ok(png.length > 10_000, 'a blank picture would be smaller');
});

test("a cut log's warning is a click away, and its tab is in the URL", async (t) => {
    const whole = fs.readFileSync(path.join(sample('ranges'), 'prof_0.gz'));
    const cut = path.join(tempFolder(), 'prof_0.gz');
    fs.writeFileSync(cut, whole.subarray(0, whole.length - 200));
    const server = await serve(cut);
    const { message } = (await server.profile()).warnings[0];
    const view = await open(t, server);
    await view.click(view.page.getByRole('button', { name: /^\d+ warning/ }));
    const copy = await open(t, server, await view.url());
    assert.ok(await copy.page.getByRole('cell', { name: message }).isVisible());
});

test('an import shows its progress, and then the timeline or its error', async (t) => {
    // A real import of a sample is over before a page could look.
    const importing = { state: 'importing', progress: { stage: 'reading logs', fraction: 0.4 } };
    let patch = importing;
    const prepare = (page) =>
        page.route('**/api/v1/profiles?*', (route) =>
            route.fulfill({ json: { profiles: [{ ...ranges.profiles[0], ...patch }] } }),
        );
    const { page } = await open(t, ranges, '', { prepare, settle: false });
    await page.getByText('Reading logs · 40%').waitFor();
    patch = { state: 'failed', error: 'prof_0.gz: <b>byte</b> 7' };
    await page.getByText(patch.error).waitFor();

    patch = importing;
    await page.reload();
    await page.getByRole('progressbar').waitFor();
    patch = {};
    await page.getByRole('treeitem', { name: 'Node 0' }).waitFor();
});

test('a server with no profiles says what to give it', async (t) => {
    const prepare = (page) =>
        page.route('**/api/v1/profiles?*', (route) => route.fulfill({ json: { profiles: [] } }));
    const { page } = await open(t, ranges, '', { prepare, settle: false });
    await page.getByRole('heading', { name: 'No profiles' }).waitFor();
    assert.match(await page.getByRole('status').innerText(), /critline serve/);
});

test('a link to a profile that is not there offers the ones that are', async (t) => {
    const view = await open(t, ranges, '#v=1&p=gone', { settle: false });
    await view.page.getByRole('heading', { name: 'No such profile' }).waitFor();
    await view.page.getByRole('combobox', { name: 'Profile' }).selectOption({ label: 'ranges' });
    await view.row('Node 0').waitFor();
});

test('a token leaves the address bar, and the link keeps its view', async (t) => {
    const server = await serve(sample('ranges'), { flags: ['--token', 'open-sesame'] });
    const view = await open(t, server, `#sel=${foo.id}`);
    assert.ok(await view.details.getByRole('heading', { name: 'foo' }).isVisible());
    assert.doesNotMatch(await view.url(), /sesame/);
});

test('the page works under the prefix of a proxy', async (t) => {
    const prepare = (page) =>
        page.route('**', async (route) => {
            const [, rest] = route.request().url().split('/behind/proxy/');
            if (rest === undefined) return route.abort();
            const response = await ranges.fetch(`/${rest}`);
            const contentType = response.headers.get('content-type');
            return route.fulfill({ contentType, body: Buffer.from(await response.arrayBuffer()) });
        });
    const view = await open(t, ranges, `/behind/proxy/#sel=${foo.id}`, { prepare });
    assert.ok(await view.details.getByRole('heading', { name: 'foo' }).isVisible());
});

test('a lost server is announced, and what was asked of it arrives when it is back', async (t) => {
    const view = await open(t, ranges);
    await view.page.context().setOffline(true);
    const { x, y } = await view.point(foo.track.name, foo.middle, 12 + LANE * foo.row);
    await view.page.mouse.click(x, y);
    const notice = view.page.getByText('Reconnecting');
    await notice.waitFor();
    await view.page.context().setOffline(false);
    await view.details.getByRole('heading', { name: 'foo' }).waitFor();
    assert.ok(await notice.isHidden());
    view.errors = view.errors.filter((error) => !error.includes('ERR_INTERNET_DISCONNECTED'));
});
