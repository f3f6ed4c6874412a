// Efficiency in the overview and its tab, the matrix of ranks, and a call's details.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { flowsWithin, trafficMatrix } from '../../static/features/channels/matrix.js';
import { findInterval, useBrowser } from '../support/browser.js';
import { needsShared, root, shared } from '../support/paths.js';

const { serve, open } = await useBrowser();
const ranks = await serve([path.join(root, 'tests/otf2/late-rank')]);

test('the overview leads to the tab, and that to the late rank and the traffic', async (t) => {
    const { wait_causes } = await ranks.profile('/efficiency');
    const view = await open(t, ranks, '#v=1&panel=overview&judge=whole');
    await view.click(view.button('Parallel efficiency 25%'));
    const causes = view.page.getByRole('region', { name: 'Who held the others up' });
    await view.click(causes.getByRole('button').first());
    assert.equal(await view.field('sel'), String(wait_causes[0].link.interval_id));
    await view.click(view.page.getByRole('button', { name: /^Traffic between ranks/ }));
    await view.click(view.button('rank 2 → rank 1: 4 B in 1 message'));
    assert.match(await view.page.locator('.channels h3').textContent(), /^1 message moved 4 B/);
});

test("a call's details give its message, and lead to the rank that it waited for", async (t) => {
    const receive = await findInterval(ranks, 'MPI_Recv');
    const view = await open(t, ranks, `#v=1&sel=${receive.id}`);
    const properties = view.details.getByRole('region', { name: 'Properties' });
    assert.match(
        await properties.innerText(),
        /Peer\s+2\s+Tag\s+7\s+Communicator\s+\d+\s+Size\s+4 B/,
    );
    await view.click(view.details.getByRole('button', { name: 'MPI_Send' }).first());
    assert.match(await view.details.locator('header').innerText(), /MPI_Send[^]*Node 2/);
});

test('collectives of no logged size are not said to move nothing', needsShared, async (t) => {
    const server = await serve([path.join(shared, 'traces/cases/ddp-late-rank')]);
    const view = await open(t, server, '#v=1&panel=channels');
    await view.button('rank 1 → collectives: size not logged in 12 collective calls').waitFor();
    assert.doesNotMatch(await view.page.locator('.channels').innerText(), /0 B/);
});

test('a matrix of 1,000 ranks keeps collectives apart, and narrows to one pair', () => {
    const flow = (sort, from, target, target_node) => {
        return { sort, source: `rank ${from}`, source_node: from, target, target_node };
    };
    const flows = Array.from({ length: 1000 }, (_, rank) => [
        flow('message', rank, `rank ${(rank + 1) % 1000}`, (rank + 1) % 1000),
        flow('collective', rank, 'collectives', null),
    ]).flat();
    const copy = { sort: 'copy', source: null, source_node: null, target: null, target_node: null };
    const { sources, targets } = trafficMatrix([copy, ...flows]);
    assert.deepEqual([sources.length, sources[1]], [16, 'ranks 63-125']);
    assert.deepEqual(targets.slice(-2), ['ranks 945-999', 'collectives']);
    const cells = ['ranks 0-62', 'ranks 0-62', 'ranks 4-7', 'ranks 4-7', 'rank 5', 'rank 6'];
    assert.deepEqual(flowsWithin(flows, cells), [flows[10]]);
});
