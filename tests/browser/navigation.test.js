// Moving through time, and the URL.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertNear, findInterval, LANE, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const consume = await findInterval(chain, 'consume');
const cpu = consume.track.name;

const MS = 1e6;
const START = (await chain.profile()).start_ns + 300 * MS;
const ZOOMED = `#t=${START},${START + 100 * MS}`;

/** Holds the window to times in ms from START, within about a pixel of the minimap. */
async function assertWindow(view, start, stop, tolerance = 0.2) {
    const window = await view.window();
    assertNear((window.start - START) / MS, start, tolerance);
    assertNear((window.stop - START) / MS, stop, tolerance);
}

test('the wheel and a pinch zoom about the pointer; a sideways wheel and a drag pan', async (t) => {
    const view = await open(t, chain, ZOOMED);
    const at = (ms) => view.point(cpu, START + ms * MS);
    await view.drag(await at(50), await at(30));
    await assertWindow(view, 20, 120);
    const { width } = await view.canvas.boundingBox();
    await view.wheel(await at(50), -width / 5, 0);
    await assertWindow(view, 0, 100);

    const anchor = await at(25);
    await view.wheel(anchor, 0, -100);
    const wheeled = (await view.window()).length;
    assert.ok(wheeled < 80 * MS);
    await view.page.keyboard.down('Control');
    await view.wheel(anchor, 0, -20);
    assert.ok((await view.window()).length < 0.8 * wheeled);
    assertNear((await at(25)).x, anchor.x, 2);
});

test('W, A, S and D move the window, which stays within the run', async (t) => {
    const view = await open(t, chain, ZOOMED);
    await view.press('d', 'd', 'a');
    await assertWindow(view, 10, 110);
    await view.press('s');
    await assertWindow(view, -15, 135);
    await view.press('w');
    await assertWindow(view, 10, 110);
    await view.press('0', 's', 'a');
    const { start, stop } = await view.window();
    assert.deepEqual({ start, stop }, view.run);
});

test('a typed range is shown, and a wrong one is explained', async (t) => {
    const view = await open(t, chain);
    await view.press('g');
    await view.page.keyboard.type(`${START}ns + 20ms`);
    await view.press('Enter');
    await assertWindow(view, 0, 20, 0);

    const box = view.page.getByRole('textbox', { name: 'Time range' });
    await box.fill('soon');
    await view.press('Enter');
    assert.match(await box.evaluate((input) => input.validationMessage), /such as/);
    await assertWindow(view, 0, 20, 0);
});

test('the ruler measures, and F zooms to it or to the selection', async (t) => {
    const view = await open(t, chain, `${ZOOMED}&sel=${consume.id}`);
    await view.page.keyboard.down('Shift');
    await view.drag(await view.point(cpu, START + 60 * MS), await view.point(cpu, START + 20 * MS));
    await view.page.keyboard.up('Shift');
    await assertWindow(view, 0, 100, 0);
    await view.press('f');
    await assertWindow(view, 16, 64);

    await view.press('Escape', 'f');
    assert.equal(await view.field('ruler'), null);
    const { start, stop, length } = await view.window();
    assert.ok(start < consume.start_ns && stop > consume.stop_ns);
    assertNear(length, 1.2 * (consume.stop_ns - consume.start_ns), 2);
});

test('back and forward go through views, by button, by key and by the browser', async (t) => {
    const view = await open(t, chain, ZOOMED);
    assert.ok(await view.button('Previous view').isDisabled());
    await view.press('d');
    await view.click(view.button('Previous view'));
    await assertWindow(view, 0, 100);
    await view.press('.');
    await assertWindow(view, 10, 110);
    assert.ok(await view.button('Next view').isDisabled());
    await view.page.goBack();
    await view.settle();
    await assertWindow(view, 0, 100);
    assert.ok(await view.button('Next view').isEnabled());
});

test('the minimap draws a window, moves it, resizes it and centres it', async (t) => {
    const view = await open(t, chain);
    const { x, y, width } = await view.page.locator('#minimap').boundingBox();
    const { start, stop } = view.run;
    const at = (ms) => ({ x: x + ((START + ms * MS - start) / (stop - start)) * width, y: y + 20 });
    const tolerance = (3 * (stop - start)) / width / MS;
    await view.drag(at(0), at(100));
    await assertWindow(view, 0, 100, tolerance);
    await view.drag(at(50), at(100));
    await assertWindow(view, 50, 150, tolerance);
    await view.drag(at(150), at(250));
    await assertWindow(view, 50, 250, tolerance);
    await view.clickAt(at(-100));
    await assertWindow(view, -200, 0, tolerance);
});

test('a link restores every part of the view, in a new page or in an open one', async (t) => {
    const view = await open(t, chain);
    await view.click(view.row('Utility'));
    await view.clickAt(await view.point(cpu, consume.middle, 12 + consume.row * LANE));
    await view.press('f', 'h', '>');
    await view.act('Stack', cpu);
    await view.act('Pin', cpu);

    await view.page.getByRole('searchbox').fill('node 0');
    await view.page.getByRole('tab', { name: 'Details' }).focus();
    await view.press('ArrowDown');
    const url = await view.url();
    const seen = async (shown) => [await shown.url(), await shown.rows(), await shown.picture()];

    assert.deepEqual(await seen(await open(t, chain, url)), await seen(view));
    const other = await open(t, chain);
    await other.page.goto(url);
    await other.details.getByRole('heading', { name: 'consume' }).waitFor();
    await other.settle();
    assert.deepEqual(await seen(other), await seen(view));
    assert.equal(await other.page.getByRole('searchbox').inputValue(), 'node 0');
});

test('a link from another version, or to what is not there, says so', async (t) => {
    const foreign = await open(t, chain, `#v=99&sel=${consume.id}`);
    assert.match(await foreign.page.getByRole('alert').innerText(), /another version/);
    assert.equal(await foreign.field('sel'), null);

    const missing = await open(t, chain, '#sel=999999&pin=77777&open=x,5e30&t=-9,1e15&rows=99');
    assert.match(await missing.details.textContent(), /no interval/);
    assert.ok((await missing.rows()).includes(cpu));
    assert.match(missing.errors.pop(), /404/);
});
