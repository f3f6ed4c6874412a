// The critical path's track, its arrows, and the keys that step along it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findInterval, LANE, useBrowser } from '../support/browser.js';
import { needsShared, sample, sharedRun } from '../support/paths.js';

const PATH = 'Critical path';
/** Heights in a lane and in the path's track that labels do not reach. */
const LANE_TOP = 4;
const ABOVE_TEXT = 7;
const ARROW_COLOUR = [0xc2, 0x18, 0x3c];

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const stencil = await serve(sample('stencil-2node'));
const consume = await findInterval(chain, 'consume');
const decoy = await findInterval(chain, 'decoy');

const lengthOf = (step) => step.stop_ns - step.start_ns;
const middleOf = (step) => (step.start_ns + step.stop_ns) / 2;
const longest = (steps) => steps.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a));
const around = (step) => `t=${step.start_ns - lengthOf(step)},${step.stop_ns + lengthOf(step)}`;
const heading = (view) => view.details.getByRole('heading', { level: 2 }).textContent();
const colourOf = async (view, { track, row, middle }) =>
    view.colourAt(await view.point(track.name, middle, LANE_TOP + row * LANE));

async function stepsOf(server, scope = 'application') {
    return (await server.profile(`/critical-path/steps?scope=${scope}`)).steps;
}

/** The highest and the lowest place on the page that an arrow of the path reaches, or null. */
function arrowExtent(view) {
    return view.canvas.evaluate((canvas, colour) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const heights = [];
        for (let at = 0; at < data.length; at += 4) {
            if (colour.every((part, i) => data[at + i] === part))
                heights.push(canvas.getBoundingClientRect().top + at / 4 / canvas.width);
        }
        return heights.length ? { top: heights[0], bottom: heights.at(-1) } : null;
    }, ARROW_COLOUR);
}

test('the track names each step, folds the runtime, and selects on a click', async (t) => {
    const view = await open(t, chain);
    assert.equal(await view.page.getByRole('treeitem').first().getAttribute('aria-label'), PATH);
    const runtime = longest((await stepsOf(chain)).filter(({ kind }) => kind === 'runtime'));
    const inRuntime = await view.point(PATH, middleOf(runtime));
    assert.equal((await view.tooltipAt(inRuntime)).title, 'runtime');
    await view.click(view.button('Runtime'));
    assert.equal((await view.tooltipAt(inRuntime)).title, 'Scheduler');

    const inConsume = await view.point(PATH, consume.middle);
    assert.equal((await view.tooltipAt(inConsume))['On the path'], '120.1 ms');
    await view.clickAt(inConsume);
    assert.equal(await view.field('sel'), String(consume.id));
});

test('one key dims what is off the path and draws arrows, and the URL restores it', async (t) => {
    const view = await open(t, chain);
    const before = [await colourOf(view, consume), await colourOf(view, decoy)];
    assert.equal(await arrowExtent(view), null);
    await view.press('c');
    assert.deepEqual(await colourOf(view, consume), before[0]);
    assert.notDeepEqual(await colourOf(view, decoy), before[1]);
    assert.ok(await arrowExtent(view));

    await view.clickAt(await view.point(decoy.track.name, decoy.middle));
    await view.page.mouse.move(0, 0);
    await view.press('z', 'r');
    assert.deepEqual(await colourOf(view, decoy), before[1]);
    assert.notDeepEqual(await colourOf(view, consume), before[0]);
    const fields = await Promise.all(['path', 'scope', 'end'].map((name) => view.field(name)));
    assert.deepEqual(fields, ['only', 'full', String(decoy.id)]);
    const copy = await open(t, chain, await view.url());
    assert.ok((await copy.picture()) === (await view.picture()));

    await view.press('Escape');
    assert.equal(await arrowExtent(view), null);
});

test('keys visit every step in order, however fast, and bring it into view', async (t) => {
    const view = await open(t, chain);
    const steps = (await stepsOf(chain)).filter(({ kind }) => kind !== 'gap');
    const place = steps.findIndex(({ name }) => name === 'fill');
    for (let i = 0; i <= place; i++) await view.page.keyboard.press('n');
    await view.settle();
    assert.equal(await heading(view), 'fill');
    for (const [key, step] of [1, 2, 3, 2, 1].map((i, n) => [
        n < 3 ? 'n' : 'b',
        steps[place + i],
    ])) {
        await view.press(key);
        assert.equal(await view.field('sel'), String(step.interval_id ?? step.about_id));
        const { start, stop, length } = await view.window();
        assert.ok(start <= step.start_ns && stop >= step.stop_ns && length <= 101 * lengthOf(step));
    }
    for (let i = 0; i < steps.length + 2; i++) await view.page.keyboard.press('n');
    await view.settle();
    assert.equal(await view.field('sel'), String(steps.at(-1).interval_id));
});

test('an arrow crosses the network into a folded node, and the gap says why', async (t) => {
    const steps = await stepsOf(stencil, 'full');
    const gap = longest(steps.filter(({ reason }) => reason === 'network'));
    const nodes = (await stencil.profile()).nodes.map((node) => node.track_id);
    const view = await open(t, stencil, `#path=only&scope=full&fold=${nodes}&${around(gap)}`);
    const tooltip = await view.tooltipAt(await view.point(PATH, middleOf(gap)));
    assert.equal(tooltip.title, 'network gap');
    const { top, bottom } = await arrowExtent(view);
    const border = (await view.row('Node 1').boundingBox()).y;
    assert.ok(top < border - 5 && bottom > border + 5);
});

test('a zoom fetches only the steps around the window, and shows them whole', async (t) => {
    const steps = await stepsOf(stencil, 'full');
    const short = steps.find(
        (step, i) => i > steps.length / 2 && step.interval_id && lengthOf(step) < 5000,
    );
    const sizes = [];
    const prepare = (page) =>
        page.on('response', async (response) => {
            if (response.url().includes('/critical-path/steps'))
                sizes.push((await response.json()).steps.length);
        });
    const inside = `#scope=full&t=${short.start_ns + 200},${short.start_ns + 300}`;
    const view = await open(t, stencil, inside, { prepare });
    const tooltip = await view.tooltipAt(await view.point(PATH, short.start_ns + 250));
    assert.equal(tooltip.title, short.name);
    assert.equal(tooltip['On the path'], `${lengthOf(short) / 1000} µs`);
    assert.ok(sizes.reduce((sum, size) => sum + size) < steps.length / 2, String(sizes));
});

test('the timeline works while the path is being found, which shows its progress', async (t) => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const work = [{ path: '/critical-path/steps', stage: 'Walking', fraction: 0.4 }];
    const prepare = async (page) => {
        await page.route(/critical-path\/steps/, (route) => held.then(() => route.continue()));
        await page.route(/\/work$/, (route) => route.fulfill({ json: { work } }));
    };
    const view = await open(t, chain, '#panel=path', { prepare, settle: false });
    await view.page.getByText('Walking… 40%').waitFor();
    const { x, y } = await view.point(decoy.track.name, decoy.middle);
    await view.page.mouse.move(x, y);
    await view.page.getByRole('tooltip').getByText('decoy').waitFor();
    release();
    await view.settle();
    assert.match(await view.row(PATH).textContent(), /71\.8% explained/);
});

test('a path that cannot be found says so, and its chip leads back', async (t) => {
    const view = await open(t, chain, '#end=999999&panel=path');
    assert.match(await view.page.locator('.path-tab .caution').textContent(), /999999/);
    assert.ok(view.errors.splice(0).every((error) => error.includes('404')));
    await view.click(view.button('Path ends at a chosen interval'));
    assert.equal((await view.tooltipAt(await view.point(PATH, consume.middle))).title, 'consume');
});

test('without events, the unexplained time is hatched and warned of', needsShared, async (t) => {
    const server = await serve(sharedRun('no-events'));
    const gap = longest((await stepsOf(server)).filter(({ reason }) => reason === 'unknown'));
    const view = await open(t, server, `#panel=path&path=only`);
    const { x, y } = await view.point(PATH, middleOf(gap), ABOVE_TEXT);
    const colours = await Promise.all([0, 2, 4].map((dx) => view.colourAt({ x: x + dx, y })));
    assert.ok(new Set(colours.map(String)).size > 1);
    assert.equal((await view.tooltipAt({ x, y })).title, 'unexplained');
    const explained = view.page.getByRole('region', { name: 'Explained' });
    assert.match(
        await explained.textContent(),
        /^Explained49\.9%.*Unsure.*Unknown gaps156 ms.*The logs do not say/,
    );

    const { segments } = await server.profile(
        `/intervals/${(await findInterval(server, 'main')).id}/segments`,
    );
    const wait = longest(segments.filter(({ kind }) => kind === 'blocked'));
    await view.page.goto(new URL(`#sel=${wait.interval_id}`, await view.url()).href);
    await view.settle();
    assert.match(await view.details.locator('.caution').textContent(), /the logs do not/i);
});
