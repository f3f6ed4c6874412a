// What is particular to a Chrome trace: counters, stacked tracks and a GPU's breakdown.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { LANE, useBrowser } from '../support/browser.js';
import { call, counter, operator, saveTrace, work } from '../support/kineto.js';
import { tempFolder } from '../support/paths.js';

const { serve, open } = await useBrowser();
const server = await serve(
    saveTrace([
        operator('step', 0, 50_000),
        call('cudaLaunchKernel', 10_000, 10_000, 7),
        work('gemm', 30_000, 70_000, 7, 9),
        ...counter([0, 0.125], [50_000, -2.5]),
    ]),
);

test('a counter tells its values', async (t) => {
    const view = await open(t, server);
    for (const [time, value] of [
        [25e6, '0.125'],
        [75e6, '-2.5'],
    ]) {
        const tooltip = await view.tooltipAt(await view.point('heat level', time));
        assert.deepEqual([tooltip.Value, tooltip['In the run']], [value, '-2.5 to 0.125']);
    }
});

test('tracks open stacked, and can be made flat', async (t) => {
    const view = await open(t, server);
    const titleAt = async (depth) =>
        (await view.tooltipAt(await view.point('Thread 1', 15e6, 12 + depth * LANE))).title;
    assert.deepEqual([await titleAt(0), await titleAt(1)], ['step', 'cudaLaunchKernel']);
    await view.act('Stack', 'Thread 1');
    assert.equal(await titleAt(0), 'cudaLaunchKernel');
});

test('a job opens on its late rank, below a plot of all its GPUs', async (t) => {
    const folder = tempFolder();
    for (const rank of [0, 1, 2, 3]) {
        const arrived = rank === 2 ? 40_000 : 10_000;
        const onGpu = (event) => ({ ...event, pid: rank, args: { ...event.args, device: rank } });
        const steps = [0, 1, 2, 3].flatMap((step) =>
            [
                operator(`ProfilerStep#${step}`, 0, 41_090),
                call('cudaLaunchKernel', 1, 10, 3 * step),
                call('cudaLaunchKernel', 20, 10, 3 * step + 1),
                call('cudaStreamSynchronize', 40, 40_970, 3 * step + 2),
                onGpu(work('gemm', 15, arrived - 15, 3 * step, 7)),
                onGpu(work('ncclDevKernel_AllReduce', arrived, 41_000 - arrived, 3 * step + 1, 7)),
            ].map((event) => ({ ...event, ts: event.ts + 41_100 * step })),
        );
        const mark = { ph: 'i', name: 'Iteration Start', ts: 0, pid: 'Traces', tid: 'Profiler' };
        const trace = { distributedInfo: { rank, world_size: 4 }, traceEvents: [mark, ...steps] };
        fs.writeFileSync(path.join(folder, `${rank}.json`), JSON.stringify(trace));
    }
    const job = await serve(folder);
    const { nodes } = await job.profile('/utilization?group=GPU *');
    assert.equal(nodes.length, 4);
    const view = await open(t, job, '#');
    await view.page.waitForFunction(() => location.hash.includes('y='));
    await view.settle();
    const rows = await view.rows();
    assert.ok(rows.includes('GPU 2') && !rows.includes('GPU 0'), `${rows}`);
    assert.ok(!rows.includes('Profiler'));
    await view.press('PageUp', 'PageUp', 'PageUp', 'PageUp');
    await view.page.getByText('GPU * utilization').waitFor();
});

test('a process is not taken for a memory by its name', async () => {
    const name = { ph: 'M', name: 'process_name', pid: 100, args: { name: 'memory service' } };
    const named = await serve(
        saveTrace([name, operator('step', 0, 50), work('gemm', 9, 70, 7, 9)]),
    );
    const { groups, group_kinds: kinds } = await named.profile('');
    assert.deepEqual(Object.fromEntries(groups.map((group, i) => [group, kinds[i]])), {
        'memory service': 'processor',
        'GPU 0': 'device',
    });
});

test('what is earlier than the first event of the file is drawn', async (t) => {
    const events = [operator('late', 2e12 + 50_000, 50_000), operator('early', 2e12, 50_000)];
    const unsorted = await serve(saveTrace(events));
    const view = await open(t, unsorted);
    const { start_ns: start } = await unsorted.profile('');
    assert.equal((await view.tooltipAt(await view.point('Thread 1', start + 25e6))).title, 'early');
});

test('the overview splits the path by activity', async (t) => {
    // The launch takes 10 µs. One of 10 ms would be a stall.
    const events = [
        operator('step', 0, 50),
        call('cudaLaunchKernel', 10, 10, 7),
        work('gemm', 30, 70, 7, 9),
    ];
    const { page } = await open(t, await serve(saveTrace(events)), '#');
    for (const name of [/^GPU compute 70/, /^CPU 20/, /^Launch delay 10/])
        await page.getByRole('button', { name }).waitFor();
});
