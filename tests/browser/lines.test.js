// Source lines on the timeline and in the panel, on a real run whose tasks share one name.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const heat = await serve(sample('heat'));
const { steady } = await heat.profile('/report');
const short = (source) => source.split('/').at(-1);

test('tasks of one name are coloured by their lines, and a link keeps that', async (t) => {
    const { start_ns, stop_ns } = steady.typical;
    const { steps } = await heat.profile(
        `/critical-path/steps?start_ns=${start_ns}&stop_ns=${stop_ns}`,
    );
    const [first, ...others] = steps
        .filter(({ kind, source }) => kind === 'task' && source)
        .sort((a, b) => b.stop_ns - b.start_ns - (a.stop_ns - a.start_ns));
    const second = others.find(
        ({ name, source }) => name === first.name && source !== first.source,
    );
    const { tracks } = await heat.profile('/tracks');
    const view = await open(t, heat, `#v=1&t=${start_ns},${stop_ns}`);
    const points = await Promise.all(
        [first, second].map((step) => {
            const { name } = tracks.find(({ id }) => id === step.track_id);
            return view.point(name, (step.start_ns + step.stop_ns) / 2, 4);
        }),
    );
    const colours = () => Promise.all(points.map((point) => view.colourAt(point)));
    assert.deepEqual(...(await colours()));
    await view.click(view.button('Colour and label by source line'));
    const byLine = await colours();
    assert.notDeepEqual(...byLine);

    await view.page.reload();
    await view.settle();
    assert.deepEqual(await colours(), byLine);
    assert.equal((await view.tooltipAt(points[1])).Line, second.source);
    await view.clickAt(points[0]);
    assert.ok((await view.details.locator('header').innerText()).includes(short(first.source)));
});

test('the overview and the path’s tab list the costliest lines', async (t) => {
    const view = await open(t, heat, '#');
    const label = short(steady.by_source[0].source);
    const lines = view.page.getByRole('region', { name: 'Each iteration’s path by line' });
    await view.click(lines.getByRole('button', { name: label, exact: true }));
    assert.equal(await view.field('sel'), String(steady.by_source[0].link.interval_id));

    await view.press('o');
    await view.click(view.button(`What if ${label} were faster`));
    await view.page.waitForURL(/whatif=source/);
});
