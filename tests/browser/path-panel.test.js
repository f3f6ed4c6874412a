// The critical path's tab, and "Why was it late".
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { GESTURE_GAP_MS } from '../../static/core/state/history.js';
import { formatDuration, formatShare } from '../../static/util/format.js';
import { findInterval, useBrowser } from '../support/browser.js';
import { operator, saveTrace } from '../support/kineto.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const stencil = await serve(sample('stencil-2node'));
const imbalance = await serve(sample('imbalance'));
const unlinked = await serve(
    saveTrace([operator('main', 0, 100_000), operator('worker', 10_000, 80_000, 2)]),
);
const consume = await findInterval(chain, 'consume');
const decoy = await findInterval(chain, 'decoy');

const region = (view, name) => view.page.getByRole('region', { name, exact: true });
const textOf = (view, name) => region(view, name).textContent();
const link = (view, title, name) => region(view, title).getByRole('button', { name, exact: true });
const labels = (view, title) => region(view, title).locator('li > .link').allTextContents();

test('totals link into the timeline, and follow the window and the end', async (t) => {
    const view = await open(t, chain);
    await view.press('o');
    assert.match(await textOf(view, 'Explained'), /71\.8%of 1\.67 s/);
    assert.equal((await labels(view, 'By name'))[0], 'Stall');
    assert.match(await textOf(view, 'By kind'), /Copy96\.19 ms5\.8%/);
    await view.click(region(view, 'By name').getByRole('button', { name: /more/ }));
    assert.ok((await labels(view, 'By name')).includes('produce'));
    assert.ok(!(await labels(view, 'By name')).includes('decoy'));

    await view.click(link(view, 'By name', 'consume'));
    assert.equal(await view.field('sel'), String(consume.id));
    await view.click(view.button('Visible window'));
    await view.press('g');
    await view.page.keyboard.type('1.9s to 1.95s');
    await view.press('Enter');
    assert.deepEqual(await labels(view, 'By name'), ['consume']);
    assert.match(await textOf(view, 'By name'), /50 ms100%/);

    const ended = await open(t, chain, `#sel=${decoy.id}`);
    await ended.click(ended.button('Path to it'));
    assert.ok((await labels(ended, 'By name')).includes('decoy'));
    await ended.click(ended.button('End with the run'));
    assert.ok((await labels(ended, 'By name')).includes('consume'));
});

test('a what-if is labelled a prediction, takes several changes, and explains a typo', async (t) => {
    const view = await open(t, chain, '#panel=path');
    const result = region(view, 'What if').getByRole('status');
    const names = view.page.getByLabel('Name or kind');
    await view.click(view.button('What if consume were faster'));
    assert.match(await result.textContent(), /^1\.61 sPrediction.* 60\.04 ms .*shorter.*assumes/);

    await names.fill('decoy');
    assert.equal(await result.textContent(), '');
    await view.press('Enter');
    assert.match(await result.textContent(), /the same as the recorded/);

    await view.click(view.button('What if Copy were faster'));
    const both = await chain.profile('/what-if?scale=decoy=0.5&scale=kind:copy=0.5');
    assert.ok(both.predicted_ns < both.recorded_ns);
    assert.ok((await result.textContent()).startsWith(formatDuration(both.predicted_ns)));

    await names.first().fill('consum');
    await view.press('Enter');
    assert.match(await result.textContent(), /did you mean "consume"/);
    assert.match(view.errors.splice(0).join(), /^[^,]*status of 400[^,]*$/);
});

test('a what-if has its range, follows the end, and lives in the URL', async (t) => {
    const view = await open(t, chain, `#panel=path&sel=${decoy.id}`);
    const result = region(view, 'What if').getByRole('status');
    const names = view.page.getByLabel('Name or kind');
    const assertShows = async (query) => {
        const { predicted_ns, low_ns, high_ns, explained_share } = await chain.profile(query);
        const text = await result.textContent();
        assert.ok(text.startsWith(formatDuration(predicted_ns)), text);
        for (const part of [formatDuration(low_ns), formatDuration(high_ns)])
            assert.ok(/Range: (.*?)\. The logs/.exec(text)[1].includes(part), text);
        assert.ok(text.includes(`explain ${formatShare(explained_share)} of the path`), text);
    };
    await names.fill(' Stall ');
    await view.press('Enter');
    assert.equal(await view.field('whatif'), 'gap:stall=0.5');
    await assertShows('/what-if?scale=gap:stall=0.5');

    await view.page.waitForTimeout(GESTURE_GAP_MS);
    await names.fill('decoy');
    await view.press('Enter');
    await view.click(view.button('End at the selection'));
    await assertShows(`/what-if?scale=decoy=0.5&end=${decoy.id}`);
    await view.page.reload();
    await view.settle();
    assert.equal(await names.inputValue(), 'decoy');
    await assertShows(`/what-if?scale=decoy=0.5&end=${decoy.id}`);

    await view.page.goBack();
    await view.settle();
    assert.equal(await names.inputValue(), 'gap:stall');
    await assertShows('/what-if?scale=gap:stall=0.5');
});

test('every total that offers a what-if has one', async (t) => {
    const view = await open(t, stencil, '#panel=path&scope=full');
    await view.click(region(view, 'By kind').getByRole('button', { name: /more/ }));
    const offered = await view.page
        .locator('#what-if-targets > option')
        .evaluateAll((options) => options.map(({ value }) => value));
    assert.ok(offered.includes('kind:network') && offered.includes('gap:dispatch'));
    for (let first = 0; first < offered.length; first += 64) {
        const scales = offered.slice(first, first + 64).map((target) => ['scale', `${target}=1`]);
        const answer = await stencil.profile(`/what-if?${new URLSearchParams(scales)}`);
        assert.equal(answer.scales.length, scales.length);
    }
    await view.click(view.button('What if Network gap were faster'));
    assert.equal(await view.field('whatif'), 'kind:network=0.5');
});

test('stalls and blind steps have a pattern, a legend and a tooltip', async (t) => {
    const coloursAlong = async (view, time) => {
        const { x, y } = await view.point('Critical path', time, 8);
        const points = Array.from({ length: 10 }, (_, i) => ({ x: x + i, y }));
        return new Set((await Promise.all(points.map((p) => view.colourAt(p)))).map(String)).size;
    };
    const hover = async (view, time) => view.tooltipAt(await view.point('Critical path', time));
    const stalled = await open(t, chain, '#panel=path');
    assert.match(await textOf(stalled, 'Explained'), /Stalls471\.2 ms/);
    assert.equal(await region(stalled, 'By name').locator('.crossed').count(), 1);
    assert.ok((await coloursAlong(stalled, 1.6e9)) > 1);
    const runtime = await stalled.colourAt(await stalled.point('Critical path', 0.6e9, 8));
    assert.ok(Math.max(...runtime) - Math.min(...runtime) < 40, `the runtime is not grey`);
    assert.equal((await hover(stalled, 1.6e9)).title, 'stall');

    const blind = await open(t, unlinked, '#panel=path&whatif=main%3D0.5');
    assert.match(await textOf(blind, 'Explained'), /Explained20 ms20%Blind80 ms80%/);
    assert.equal(await region(blind, 'By name').locator('.dotted').count(), 1);
    assert.deepEqual([await coloursAlong(blind, 8e6), await coloursAlong(blind, 70e6)], [1, 2]);
    assert.equal((await hover(blind, 70e6))['In doubt'], 'Blind');
    const result = await region(blind, 'What if').getByRole('status').textContent();
    assert.match(result, /^[\d.]+ ms to [\d.]+ msUncertain/);
});

test('following what decided carries the moment, which the URL keeps', async (t) => {
    const view = await open(t, imbalance, '#sel=72');
    const why = region(view, 'Why was it late');
    const heading = () => view.details.getByRole('heading', { level: 2 }).textContent();
    await view.click(why.locator('.skip').getByRole('button'));
    assert.equal(await view.field('moment'), '1,1607371521');
    await view.page.reload();
    await view.settle();
    assert.match(await why.textContent(), /past a wait of 80\.81 ms.*steps: skewed.*2 links/);

    for (let links = 0; links < 3; links++) await view.click(why.locator('.deciding'));
    assert.equal(await heading(), 'skewed');
    await view.page.goBack();
    await view.settle();
    assert.notEqual(await heading(), 'skewed');
    assert.equal((await view.field('moment')).split(',')[0], await view.field('sel'));

    const main = await open(t, imbalance, '#sel=1&moment=1,1607371521');
    await main.click(main.button('ask about its start'));
    assert.equal(await main.field('moment'), null);
    assert.match(await textOf(main, 'Why was it late'), /Launched by/);
});

test('why owns up to a stall and to a blind stretch', async (t) => {
    const partition = await findInterval(chain, 'Partition by Field');
    const stalled = await open(t, chain, `#sel=${partition.id}`);
    assert.match(await textOf(stalled, 'Why was it late'), /last known.*a stall of 471\.2 ms/);
    const { id } = await findInterval(unlinked, 'main');
    const blind = await open(t, unlinked, `#sel=${id}&moment=${id},91000000`);
    assert.match(await textOf(blind, 'Why was it late'), /blind for 80 ms.*guess.*worker/);
});

test('the details do not wait for a slow why', async (t) => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const prepare = (page) => page.route(/\/why$/, (route) => held.then(() => route.continue()));
    const view = await open(t, chain, `#sel=${consume.id}`, { prepare, settle: false });
    await region(view, 'Why was it late').getByText('Loading…').waitFor();
    release();
    await region(view, 'Why was it late').locator('.deciding').waitFor();
});

test('two nodes show their clocks, their shares and what is nearly critical', async (t) => {
    const view = await open(t, stencil, '#panel=path');
    const { nodes } = await stencil.profile();
    const { violation_raw_ns: violation } = await stencil.profile('/results/clock');
    const clocks = await textOf(view, 'Clock offsets');
    assert.ok(clocks.includes(formatDuration(nodes[1].offset_ns)), clocks);
    assert.ok(clocks.includes(`by up to ${formatDuration(violation)}`), clocks);
    assert.deepEqual((await labels(view, 'By node')).sort(), ['Node 0', 'Node 1']);
    const [range] = (await stencil.profile('/critical-path?limit=1')).by_range;
    assert.equal((await labels(view, 'By user range'))[0], range.name);

    const [first] = (await stencil.profile('/results/slack')).nearly_critical;
    await view.click(link(view, 'Nearly critical', first.name).first());
    assert.equal(await view.field('sel'), String(first.interval_id));
});

test('why it was late marks the deciding cause, links to it, and finds slack', async (t) => {
    const fresh = await serve(sample('chain'));
    const color = await findInterval(fresh, 'color');
    const view = await open(t, fresh, `#sel=${color.id}`);
    const deciding = region(view, 'Why was it late').locator('dd:has(.deciding)');
    assert.match(await deciding.textContent(), /^copy.*decided$/);
    assert.match(await textOf(view, 'Properties'), /Critical path105\.6 ms$/);
    const { passes } = await fresh.profile('/passes');
    assert.ok(!passes.find(({ name }) => name === 'slack').stored, 'a selection runs no pass');
    await view.click(view.button('Find its slack'));
    assert.match(await textOf(view, 'Properties'), /Slack0 ns/);
    assert.ok(await view.button('Find its slack').isHidden());
    await view.click(deciding.getByRole('button'));
    assert.equal(await view.details.getByRole('heading', { level: 2 }).textContent(), 'copy');
});

test('a selection has arrows from what it waited for and to what waited for it', async (t) => {
    const copy = await findInterval(chain, 'copy');
    const pictureWithout = async (list) => {
        const why = { ...(await chain.profile(`/intervals/${copy.id}/why`)), [list]: [] };
        const prepare = (page) => page.route(/\/why$/, (route) => route.fulfill({ json: why }));
        return (await open(t, chain, `#sel=${copy.id}`, { prepare })).picture();
    };
    const pictures = await Promise.all(['nothing', 'causes', 'effects'].map(pictureWithout));
    assert.equal(new Set(pictures).size, 3);
});
