// Many nodes, and what is asked of the server.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findInterval, LANE, useBrowser } from '../support/browser.js';
import { waitFor } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';

const NODES = 1024;
const ODD_NODE = 701;
const RUN_NS = 10e6;

/** Every node works in the first half of the run, and one in the second half too. */
function writeLopsidedRun() {
    const folder = tempFolder();
    for (let node = 0; node < NODES; node++) {
        const log = new LegionLog({ node, nodes: NODES });
        log.task('work', log.processor(), { start: 0, stop: RUN_NS / (node === ODD_NODE ? 1 : 2) });
        log.write(folder, { gzip: false });
    }
    return folder;
}

const { serve, open } = await useBrowser();
const many = await serve(writeLopsidedRun());
const chain = await serve(sample('chain'));

test('1,024 nodes open on a heat map that leads to the odd one', async (t) => {
    const view = await open(t, many);
    assert.equal((await view.rows())[0], 'All 1,024 nodes');
    const { height } = await view.row('CPU by node').boundingBox();
    const point = await view.point('CPU by node', 0.75 * RUN_NS, ((height - 1) * ODD_NODE) / NODES);
    const usual = await view.colourAt({ x: point.x, y: point.y - 20 });
    assert.ok((await view.colourAt(point))[0] < usual[0] - 100);
    const tooltip = await view.tooltipAt(point);
    assert.deepEqual([tooltip.title, tooltip['CPU utilization']], [`Node ${ODD_NODE}`, '100%']);

    await view.clickAt(point);
    assert.deepEqual((await view.rows()).slice(0, 2), [`Node ${ODD_NODE}`, 'CPU']);
    assert.deepEqual(await (await open(t, many, await view.url())).rows(), await view.rows());
});

test('the odd node is named beside the heat map', async (t) => {
    const view = await open(t, many);
    const links = view.row('CPU by node').getByRole('button');
    assert.deepEqual(await links.allTextContents(), [`Node ${ODD_NODE}: 100% used`]);
    await view.click(links);
    assert.equal((await view.rows())[0], `Node ${ODD_NODE}`);
});

test('only the nodes on screen are asked about', async (t) => {
    const asked = new Set();
    const prepare = (page) =>
        page.on('request', (request) => {
            const query = new URL(request.url()).searchParams;
            if (query.has('node')) asked.add(Number(query.get('node')));
            for (const id of `${query.get('lanes')},${query.get('plots')}`.match(
                /(?<![.\d])\d+/g,
            ) ?? []) {
                asked.add(Math.floor(id / 2 ** 32));
            }
        });
    for (const fragment of ['', '#y=15000', '#filter=node+900-905']) {
        asked.clear();
        const view = await open(t, many, fragment, { prepare });
        const shown = (await view.rows()).filter((title) => title.startsWith('Node '));
        assert.ok(shown.length > 0);
        assert.deepEqual([...asked].map((node) => `Node ${node}`).sort(), shown.sort());
    }
});

test('coarser tiles stay up until finer ones come, and stale requests are cancelled', async (t) => {
    const consume = await findInterval(chain, 'consume');
    const view = await open(t, chain, `#sel=${consume.id}`);
    const colour = async () =>
        view.colourAt(
            await view.point(consume.track.name, consume.middle, 18 + LANE * consume.row),
        );
    const before = await colour();
    const held = [];
    const cancelled = [];
    await view.page.route('**/tiles/**', (route) => held.push(route.request()));
    view.page.on('requestfailed', (request) => cancelled.push(request));

    await view.page.keyboard.press('f');
    await waitFor('requests for finer tiles', () => held.length);
    await view.frame();
    assert.deepEqual(await colour(), before);

    await view.press('0');
    await waitFor('them to be cancelled', () => held.every((r) => cancelled.includes(r)));
});
