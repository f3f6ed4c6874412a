// The Memory, Channels and Kept tabs, an interval's relatives, and colours.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { flowsWithin, trafficMatrix } from '../../static/features/channels/matrix.js';
import {
    colourIndex,
    HUES,
    NEUTRAL,
    RANGE_HUES,
    separateHues,
} from '../../static/core/paint/palette.js';
import { Filter } from '../../static/core/timeline/filter.js';
import { formatBytes } from '../../static/util/format.js';
import { findInterval, useBrowser } from '../support/browser.js';
import { leastDistance, VISIONS } from '../support/colour-vision.js';
import { importRun, queryValue } from '../support/critline.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const stencil = await serve(sample('stencil-2node'));
const chain = await serve(sample('chain'));

const region = (view, name) => view.page.getByRole('region', { name, exact: true });

test('the Memory tab lists what is alive, at the peak or at an instant, as links', async (t) => {
    const [, memory] = (await stencil.profile('/memories')).memories;
    const { instances } = await stencil.profile(`/memories/${memory.track_id}`);
    const view = await open(t, stencil, '#v=1&panel=memory');
    await view.click(view.button(`n${memory.node} ${memory.name}`));
    const alive = region(view, 'Alive');
    assert.ok((await alive.innerText()).includes(formatBytes(memory.peak)));
    await view.click(alive.getByRole('button').first());
    assert.equal(await view.field('sel'), String(instances[0].id));

    await view.page.getByRole('slider', { name: 'Instant' }).focus();
    await view.press('Home');
    assert.equal(await view.field('at'), String(view.run.start));
    const restored = await open(t, stencil, await view.url());
    assert.match(await region(restored, 'Alive').innerText(), /in 0 instances/i);
});

test('the Channels tab follows the ruler, and narrows to a cell', async (t) => {
    const { bytes, flows } = await stencil.profile('/traffic');
    const view = await open(t, stencil, '#v=1&panel=channels');
    const heading = (shown) => shown.page.locator('.channels h3').textContent();
    assert.ok((await heading(view)).includes(formatBytes(bytes)));
    const flow = flows.find(({ source, target }) => source && source !== target);
    await view.click(view.button(`${flow.name}: ${formatBytes(flow.bytes)}`));
    assert.equal(await region(view, 'Channels').locator('tbody tr').count(), 1);
    assert.equal(await view.field('cell'), `${flow.source},${flow.target}`);

    const early = await open(t, stencil, '#v=1&panel=channels&ruler=1,2');
    assert.match(await heading(early), /^0 transfers/);
});

test('a matrix of 1,024 nodes narrows to one pair of memories', () => {
    const flows = Array.from({ length: 1024 }, (_, node) => ({
        source: `n${node} System 0`,
        source_node: node,
        target: `n${(node + 1) % 1024} System 0`,
        target_node: (node + 1) % 1024,
    }));
    const { sources, cells } = trafficMatrix(flows);
    assert.deepEqual([sources.length, sources[1], cells.flat(2).length], [16, 'n64-127', 1024]);
    const path = ['n64-127', 'n64-127', 'n68-71', 'n68-71', 'n69 System 0', 'n70 System 0'];
    assert.deepEqual(flowsWithin(flows, path), [flows[69]]);
});

test('details lead to the parent task and back, and two intervals can be compared', async (t) => {
    const consume = await findInterval(chain, 'consume');
    const { parent_task: parent } = await chain.profile(`/intervals/${consume.id}/relatives`);
    const view = await open(t, chain, `#v=1&sel=${consume.id}`);
    assert.equal(await view.details.locator('.lifecycle span').count(), 3);
    assert.equal(await view.details.locator('.long, .very-long').count(), 0);
    await view.press('y');
    await view.click(region(view, 'Context').locator('dt:text("Parent task") + dd button'));
    assert.equal(await view.field('sel'), String(parent.id));
    assert.match(await region(view, 'Child tasks').innerText(), /consume/);
    await view.click(view.button('Keep'));
    const restored = await open(t, chain, await view.url());
    assert.deepEqual(await restored.page.locator('.kept th .link').allInnerTexts(), [
        'consume',
        parent.name,
    ]);
});

test('a wait of a millisecond before the start is marked', async (t) => {
    const id = queryValue(
        importRun(sample('chain')),
        `SELECT id FROM intervals WHERE ready_ns - created_ns >= 1e6 AND start_ns - ready_ns BETWEEN 0 AND 99999`,
    );
    const view = await open(t, chain, `#v=1&sel=${id}`);
    assert.equal(await view.details.locator('.very-long').count(), 1);
});

test('a link that is pasted into an open page unfolds its track', async (t) => {
    const copy = await findInterval(stencil, 'copy');
    const view = await open(t, stencil);
    assert.ok(!(await view.rows()).includes(copy.track.name));
    await view.page.evaluate((id) => (location.hash = `#sel=${id}`), copy.id);
    await view.details.getByRole('heading', { name: 'copy' }).waitFor();
    await view.settle();
    assert.ok((await view.rows()).includes(copy.track.name));
});

test('the filter takes alternatives and exclusions', () => {
    const kept = (text) =>
        ['CPU', 'GPU', 'Utility'].filter((name) => new Filter(text).keeps('host', [name]));
    assert.deepEqual(kept('cpu|util'), ['CPU', 'Utility']);
    assert.deepEqual(kept('-gpu'), ['CPU', 'Utility']);
    assert.deepEqual(kept('pu -c'), ['GPU']);
});

test('an exclusion takes tracks off the page', async (t) => {
    const rows = await (await open(t, chain, '#v=1&filter=-utility')).rows();
    assert.ok(rows.includes('CPU') && !rows.some((row) => row.includes('Utility')));
});

test('the tasks of a run do not share a colour', async () => {
    const profile = await chain.profile();
    const names = profile.task_names;
    assert.ok(names.includes('decoy') && names.includes('consume'));
    separateHues([profile]);
    assert.equal(colourIndex({ kind: 'task', name: 'External Thread' }), NEUTRAL);
    assert.equal(
        new Set(names.map((name) => colourIndex({ kind: 'task', name }))).size,
        names.length,
    );
});

test('every pair of hues differs under simulated colour blindness', () => {
    for (const [name, vision] of Object.entries(VISIONS)) {
        for (const hues of [HUES, RANGE_HUES]) assert.ok(leastDistance(hues, vision) > 12, name);
    }
});
