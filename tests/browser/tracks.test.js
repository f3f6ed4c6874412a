// The tree of tracks.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findInterval, LANE, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const ranges = await serve(sample('ranges'));
const stencil = await serve(sample('stencil-2node'));
const foo = await findInterval(ranges, 'foo');
const cpu = foo.track.name;

test('nodes and groups fold, and a folded group keeps its plot', async (t) => {
    const view = await open(t, ranges);
    await view.click(view.row('CPU'));
    assert.equal(await view.row('CPU').getAttribute('aria-expanded'), 'false');
    assert.ok(!(await view.rows()).includes(cpu));

    const time = Math.round(foo.middle);
    const query = `track=${foo.track.parent_id}&start_ns=${time}&stop_ns=${time + 1}&bins=1`;
    const [share] = (await ranges.profile(`/utilization?${query}`)).values;
    const tooltip = await view.tooltipAt(await view.point('CPU', time));
    assert.ok(share > 0);
    assert.equal(tooltip.Utilization, `${Math.round(share * 100)}%`);

    await view.click(view.row('Node 0'));
    assert.deepEqual(await view.rows(), ['Node 0']);
});

test('Shift folds a kind of group on every node', async (t) => {
    const view = await open(t, stencil, '', { viewport: { width: 1280, height: 1400 } });
    await view.click(view.row('CPU'), { modifiers: ['Shift'] });
    const folded = view.page.getByRole('treeitem', { name: 'CPU', exact: true, expanded: false });
    assert.equal(await folded.count(), 2);
});

test('a whole track can be stacked, and its rows made taller', async (t) => {
    const inner = await findInterval(ranges, 'sub-part 1a');
    const view = await open(t, ranges, `#t=${foo.start_ns},${foo.stop_ns}`);
    await view.act('Stack', cpu);
    const above = foo.track.depths.slice(0, foo.row).reduce((sum, depth) => sum + depth, 0);
    for (const [depth, name] of ['foo', 'part 1', 'sub-part 1a'].entries()) {
        const point = await view.point(cpu, inner.middle, 12 + (above + depth) * LANE);
        assert.equal((await view.tooltipAt(point)).title, name);
    }
    const height = async () => (await view.row(cpu).boundingBox()).height;
    const usual = await height();
    await view.press('>');
    assert.ok((await height()) > 1.4 * usual);
    await view.press('<');
    assert.equal(await height(), usual);
});

test('a pinned track stays while the others scroll', async (t) => {
    const view = await open(t, stencil, '', { viewport: { width: 1280, height: 400 } });
    const [track] = (await view.rows()).filter((title) => /^CPU \d/.test(title));
    await view.act('Pin', track);
    const pinned = view.row(`Node 0 · ${track}`);
    const before = await pinned.boundingBox();
    await view.press('PageDown', 'PageDown');
    assert.ok(!(await view.rows()).includes('Node 0'));
    assert.deepEqual(await pinned.boundingBox(), before);
    await view.act('Pin', `Node 0 · ${track}`, track);
    assert.equal(await pinned.count(), 0);
});

test('a hidden track comes back by its chip, or when a link leads to it', async (t) => {
    const view = await open(t, ranges, `#sel=${foo.id}`);
    for (const undo of ['1 hidden', 'Zoom to it']) {
        await view.act('Hide', cpu);
        assert.ok(!(await view.rows()).includes(cpu));
        await view.click(view.button(undo));
        assert.ok((await view.rows()).includes(cpu));
    }
});

test('a link that only names an interval unfolds its track', async (t) => {
    const { id, track } = await findInterval(stencil, 'copy');
    const view = await open(t, stencil, `#sel=${id}`);
    assert.ok(await view.page.locator(`#row-${track.id}`).isVisible());
    const folded = await open(t, stencil, `#sel=${id}&fold=${track.parent_id}`);
    assert.equal(await folded.page.locator(`#row-${track.id}`).count(), 0);
});

test('the filter keeps tracks by name and by node, and says when none is left', async (t) => {
    const view = await open(t, stencil);
    const filter = async (text) => {
        await view.page.getByRole('searchbox', { name: 'Filter tracks' }).fill(text);
        await view.settle();
        return view.rows();
    };
    const [node, ...rest] = await filter('node 1 util');
    assert.equal(node, 'Node 1');
    assert.ok(rest.length > 1 && rest.every((title) => title.startsWith('Utility')), `${rest}`);
    assert.deepEqual(await filter('no such track'), []);
    assert.ok(await view.page.getByText('No tracks match').isVisible());
    await view.press('Escape');
    assert.ok((await view.rows()).includes('Node 0'));
});

test('the keyboard alone reaches a track, an interval and its neighbours', async (t) => {
    const part = await findInterval(ranges, 'part 1');
    const view = await open(t, ranges, `#t=${part.start_ns},${part.stop_ns}`);
    const focused = () => view.page.evaluate(() => document.activeElement.ariaLabel);
    for (let left = 30; (await focused()) !== 'Tracks'; left--) {
        assert.ok(left, 'Tab does not reach the tracks');
        await view.page.keyboard.press('Tab');
    }
    await view.press(...Array((await view.rows()).indexOf(cpu) + 1).fill('ArrowDown'), 'p');
    assert.equal(await view.field('pin'), String(foo.track.id));
    await view.press('p', 'Enter');
    const first = await view.field('sel');
    assert.equal((await ranges.profile(`/intervals/${first}`)).track_id, foo.track.id);

    await view.page.goto(`${ranges.url}#sel=${part.id}`);
    await view.details.getByRole('heading', { name: 'part 1' }).waitFor();
    await view.press(']');
    assert.ok(await view.details.getByRole('heading', { name: 'sub-part 1a' }).isVisible());
    await Promise.all([...']]]]'].map((key) => view.page.keyboard.press(key)));
    await view.settle();
    assert.equal(await view.field('sel'), String(part.id + 5), 'quick presses all count');
    await view.page.goto(`${ranges.url}#sel=${part.id + 1}`);
    await view.settle();
    await view.press('[', 'u');
    assert.equal(await view.field('sel'), String(foo.id));
});
