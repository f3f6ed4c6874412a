// The steady overview, the strip of iterations, and two of them side by side.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { useBrowser } from '../support/browser.js';
import { run } from '../support/critline.js';
import { operator, saveTrace } from '../support/kineto.js';
import { sample, tempFolder } from '../support/paths.js';

const SAVE = '<b>save</b>';

/** Steps of 1 ms. The first also loads for 4 ms, and those that `saves` picks save for 2 ms. */
function loopTrace(count, saves) {
    const events = [];
    let now = 0;
    for (let step = 0; step < count; step++) {
        const start = now;
        const parts = { load: step ? 0 : 4000, forward: 600, backward: 400 };
        if (saves(step)) parts[SAVE] = step === 17 ? 2200 : 2000;
        for (const [name, length] of Object.entries(parts).filter((part) => part[1])) {
            events.push(operator(name, now, length));
            now += length;
        }
        const mark = operator(`ProfilerStep#${step}`, start, now - start);
        events.push({ ...mark, cat: 'user_annotation' });
    }
    return saveTrace(events);
}

const trace = loopTrace(24, (step) => step % 6 === 5);
const { serve, open } = await useBrowser();
const loop = await serve(trace);
const { bars, typical, longest } = await loop.profile('/iteration-bars');

const stripOf = (view) => view.page.getByRole('slider', { name: 'Iteration' });
const regionOf = (first, last) => `${bars[first].start_ns},${bars[last].stop_ns}`;

async function barAt(view, place, count = bars.length) {
    const { x, y, width, height } = await stripOf(view).boundingBox();
    return { x: x + (place + 0.5) * Math.min(48, width / count), y: y + height / 2 };
}

test('bars add up to their iterations, however they are merged', async () => {
    assert.deepEqual([bars.length, longest.index, longest.class], [24, 17, 'slow']);
    const merged = await loop.profile('/iteration-bars?first=2&count=20&pixels=3');
    assert.deepEqual(
        merged.bars.map((bar) => [bar.first, bar.count, bar.slow_count, bar.longest_index]),
        [
            [2, 7, 1, 5],
            [9, 7, 1, 11],
            [16, 6, 1, 17],
        ],
    );
    for (const { by_cause, start_ns, stop_ns } of [...bars, ...merged.bars]) {
        const sum = Object.values(by_cause).reduce((a, b) => a + b);
        assert.equal(sum, stop_ns - start_ns);
    }
    assert.deepEqual(await loop.profile('/iteration-costs/17'), longest);
    assert.deepEqual((await loop.profile('/iteration-bars?first=24')).bars, []);
});

test('the overview opens on the typical iteration, and leads to the whole run', async (t) => {
    const view = await open(t, loop, '#');
    const report = await loop.profile('/report');
    const tab = view.page.locator('.overview-tab');
    const titles = () => tab.locator('.finding > .measured > .link').allTextContents();
    await tab.getByText('A typical iteration takes 1 ms').waitFor();
    assert.deepEqual(
        await titles(),
        report.steady.findings.map(({ title }) => title),
    );
    // A PyTorch trace begins where its profiler did, which is not the start-up of the program.
    assert.match(await tab.innerText(), /Before them: 5 ms.*load 4 ms/);
    await view.click(view.button('Show it'));
    assert.equal(await view.field('iteration'), String(typical.index));
    const { start, stop, length } = await view.window();
    assert.ok(start <= typical.start_ns && stop >= typical.stop_ns && length < 1.5e6);

    await view.click(view.button('Judge the run as a whole'));
    assert.equal(await view.field('judge'), 'whole');
    await tab.getByText('Its biggest application steps').waitFor();
});

test('a run with no loop says so, and has no strip', async (t) => {
    const view = await open(t, await serve(sample('chain')), '#');
    await view.page.getByText('No loop was found').waitFor();
    assert.equal(await stripOf(view).count(), 0);
});

test('the strip describes a bar, and picks the region by pointer and by keys', async (t) => {
    const view = await open(t, loop, '#');
    const { x, y } = await barAt(view, 11);
    await view.page.mouse.move(x, y);
    assert.match(await view.page.getByRole('tooltip').innerText(), /Iteration 11, slow[^]*3 ms/);
    await view.drag(await barAt(view, 10), await barAt(view, 6));
    assert.equal(await view.field('region'), regionOf(6, 10));
    await view.page.getByText('The 5 iterations take').waitFor();

    await view.press('Home', 'ArrowRight', 'Enter');
    assert.equal(await view.field('region'), regionOf(1, 1));
    await view.press('Shift+ArrowRight', 'Shift+ArrowRight');
    assert.equal(await view.field('region'), regionOf(1, 3));
});

test('a slow iteration lies beside the typical one, and a link restores both', async (t) => {
    const view = await open(t, loop);
    // Once there are two timelines, the view's own waiting would find both.
    view.settle = async () => {
        await view.frame();
        await view.page.locator('#viewer > #timeline[aria-busy=false]').waitFor();
    };
    await view.click(view.button('Slowest beside it'));
    assert.equal(await view.field('beside'), '17');
    const row = view.page.locator('.iterations-tab tbody tr').first();
    assert.match(await row.innerText(), /\+2\.2 ms\s+<b>save<\/b>\s+none\s+2\.2 ms/);
    await view.clickAt(await barAt(view, 5));
    assert.equal(await view.field('beside'), '5');

    await view.page.reload();
    await view.page.locator('.second-timeline #timeline[aria-busy=false]').waitFor();
    const [left, right] = await Promise.all([0, 1].map((i) => view.canvas.nth(i).boundingBox()));
    assert.deepEqual([left.width, left.y], [right.width, right.y]);
    const { start, length } = await view.window();
    const x = right.x + ((typical.start_ns + 2e6 - start) / length) * right.width;
    await view.clickAt({ x, y: (await view.row('Critical path').boundingBox()).y + 15 });
    const picked = await loop.profile(`/intervals/${await view.field('sel')}`);
    assert.deepEqual([picked.name, picked.stop_ns], [SAVE, bars[5].stop_ns]);

    await view.press('Escape');
    assert.equal(await view.field('beside'), null);
    assert.ok(await view.canvas.nth(1).isHidden());
});

test('many iterations are merged, and can be magnified', async (t) => {
    const server = await serve(loopTrace(3000, (step) => step === 1500));
    const view = await open(t, server);
    await view.page.getByText('3,000 iterations').waitFor();
    await view.drag(await barAt(view, 49, 100), await barAt(view, 51, 100));
    await view.click(view.button('Magnify'));
    const [first, end] = (await view.field('bars')).split(',').map(Number);
    assert.ok(first < 1500 && end > 1500 && end - first < 100);
    await view.clickAt(await barAt(view, 1500 - first, end - first));
    assert.match(await stripOf(view).getAttribute('aria-valuetext'), /^Iteration 1,500, slow/);
});

test('an exported page has the overview, the strip and the slowest iteration', async (t) => {
    const folder = tempFolder();
    const html = path.join(folder, 'loop.html');
    assert.equal(run(['export', trace, '--cache-dir', folder, '-o', html]).status, 0);
    const view = await open(t, loop, pathToFileURL(html).href);
    await view.page.getByText('A typical iteration takes 1 ms').waitFor();
    await view.click(view.page.locator('.finding > .measured > .link').first());
    assert.ok(Number(await view.field('sel')) > 0);
    await view.button('Slowest beside it').click();
    await view.page.locator('.second-timeline #timeline[aria-busy=false]').waitFor();
    assert.match(await view.page.locator('.iterations-tab').innerText(), /\+2\.2 ms/);
});
