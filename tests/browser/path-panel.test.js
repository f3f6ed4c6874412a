// The critical path's tab, and "Why was it late".
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { formatDuration } from '../../static/util/format.js';
import { findInterval, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));
const stencil = await serve(sample('stencil-2node'));
const consume = await findInterval(chain, 'consume');
const decoy = await findInterval(chain, 'decoy');

const region = (view, name) => view.page.getByRole('region', { name, exact: true });
const textOf = (view, name) => region(view, name).textContent();
const link = (view, title, name) => region(view, title).getByRole('button', { name, exact: true });
const labels = (view, title) => region(view, title).locator('li > .link').allTextContents();

test('totals link into the timeline, and follow the window and the end', async (t) => {
    const view = await open(t, chain);
    await view.press('o');
    assert.match(await textOf(view, 'Explained'), /99\.9%of 1\.67 s/);
    assert.equal((await labels(view, 'By name'))[0], 'Partition by Field');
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
