// Boxes, ranges, the tooltip, the selection and its details.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { findInterval, LANE, useBrowser } from '../support/browser.js';
import { LegionLog } from '../support/legion-log.js';
import { readTable, sample, tempFolder } from '../support/paths.js';

const MARKUP = '<b>café</b> & "quotes"';
/** From the top of a row to the middle of the first level of a selected task's stack. */
const STACK = 35;
/** A height in a lane that its label does not reach. */
const BELOW_TEXT = 20;

const { serve, open } = await useBrowser();
const ranges = await serve(sample('ranges'));
const foo = await findInterval(ranges, 'foo');
const cpu = foo.track.name;
const nearFoo = `#t=${foo.start_ns - 1e6},${foo.stop_ns + 1e6}`;
const slices = readTable(path.join(sample('ranges'), 'foo-segments.tsv')).map((row) => ({
    ...row,
    length: row.stop_ns - row.start_ns,
    middle: (Number(row.start_ns) + Number(row.stop_ns)) / 2,
}));
const slice = (name) => slices.find((candidate) => candidate.name === name);
const fooAt = (view, time, down = 12) => view.point(cpu, time, down + foo.row * LANE);
const heading = (view) => view.details.getByRole('heading', { level: 2 }).textContent();

async function stackAt(view, time) {
    const titles = [];
    for (const depth of [0, 1, 2, 3]) {
        titles.push((await view.tooltipAt(await fooAt(view, time, STACK + depth * LANE)))?.title);
    }
    return titles;
}

test('zoom, click a task, see its stacked ranges, and restore it all from the URL', async (t) => {
    const view = await open(t, ranges);
    const whole = await view.window();
    await view.wheel(await fooAt(view, foo.middle), 0, -200);
    assert.ok((await view.window()).length < whole.length * 0.6);

    await view.clickAt(await fooAt(view, foo.middle));
    assert.equal(await heading(view), 'foo');
    assert.equal(await view.field('sel'), String(foo.id));
    const expected = ['foo', 'part 1', 'sub-part 1a', 'blocked'];
    assert.deepEqual(await stackAt(view, slice('blocked').middle), expected);

    const copy = await open(t, ranges, await view.url());
    assert.deepEqual(await copy.window(), await view.window());
    assert.equal(await heading(copy), 'foo');
    assert.deepEqual(await stackAt(copy, slice('blocked').middle), expected);
});

test('each instant of a task shows its innermost range', async (t) => {
    const view = await open(t, ranges, nearFoo);
    for (const { name, middle } of slices.filter(({ length }) => length > 1e6)) {
        assert.equal((await view.tooltipAt(await fooAt(view, middle))).title, name);
    }
    const tooltip = await view.tooltipAt(await fooAt(view, slice('part 1').middle));
    assert.deepEqual(
        [tooltip.Kind, tooltip.In, tooltip.Duration, tooltip['This slice']],
        ['Range', 'foo', '98.69 ms', '20 ms'],
    );
});

test('a name keeps its colour, a wait is lighter, and a box has a label', async (t) => {
    const view = await open(t, ranges, nearFoo);
    const colour = async ({ middle }) => view.colourAt(await fooAt(view, middle, BELOW_TEXT));
    const own = await colour(slice('foo'));
    assert.deepEqual(await colour(slices.at(-1)), own);
    for (const name of ['part 1', 'sub-part 1a']) {
        assert.notDeepEqual(await colour(slice(name)), own);
    }
    const wait = await colour(slice('blocked'));
    assert.ok(wait.every((part, i) => part > own[i]) && wait.some((part) => part < 250), `${wait}`);

    const { x, y } = await fooAt(view, foo.start_ns);
    const line = await Promise.all([6, 7, 8, 9, 10].map((dx) => view.colourAt({ x: x + dx, y })));
    assert.ok(line.some((pixel) => String(pixel) !== String(own)));
});

test('markup in a name stays text', async (t) => {
    const view = await open(t, ranges, nearFoo);
    const point = await fooAt(view, slice(MARKUP).middle);
    assert.equal((await view.tooltipAt(point)).title, MARKUP);
    await view.clickAt(point);
    await view.press('h');
    assert.equal(await heading(view), MARKUP);
    assert.ok(await view.button(`Highlighting ${MARKUP}`).isVisible());
    assert.equal(await view.page.locator('b').count(), 0);
});

test('highlighting a name dims the others', async (t) => {
    const view = await open(t, ranges, `${nearFoo}&sel=${foo.id}`);
    const colour = async (name) => view.colourAt(await fooAt(view, slice(name).middle, 18));
    const before = [await colour('foo'), await colour('part 1')];
    await view.click(view.button('Highlight this name'));
    assert.deepEqual(await colour('foo'), before[0]);
    assert.ok((await colour('part 1')).every((part) => part > 220));
    await view.click(view.button('Highlighting foo'));
    assert.deepEqual(await colour('part 1'), before[1]);
});

test('details give the lifecycle, and causes and effects as links', async (t) => {
    const child = await findInterval(ranges, 'child');
    const view = await open(t, ranges, `#sel=${child.id}`);
    const timing = view.details.getByRole('region', { name: 'Timing' });
    const moments = await timing.locator('dt').allTextContents();
    assert.deepEqual(moments, ['Duration', 'Created', 'Ready', 'Start', 'Stop']);
    assert.ok((await timing.textContent()).replace(/[.\u202f]/g, '').includes(child.start_ns));

    const link = (list, name) =>
        view.details.getByRole('region', { name: list }).getByRole('button', { name }).first();
    const [cause] = child.causes;
    await view.click(link('Causes', cause.name));
    assert.equal(await view.field('sel'), String(cause.id));
    await view.click(link('Effects', 'child'));
    assert.equal(await heading(view), 'child');
    await view.click(view.button('Close the panel'));
    assert.equal(await view.field('sel'), null);
    assert.ok(await view.details.isHidden());
});

test('an arrow leads to the selection from its cause, even in a folded group', async (t) => {
    const child = await findInterval(ranges, 'child');
    const [cause] = child.causes;
    const { tracks } = await ranges.profile('/tracks');
    const track = tracks.find(({ id }) => id === cause.track_id);
    const group = tracks.find(({ id }) => id === track.parent_id);
    const view = await open(t, ranges, `${nearFoo}&sel=${child.id}`);
    const isInk = async (point) => (await view.colourAt(point)).every((part) => part < 70);
    const tail = await view.point(track.name, cause.at_ns);
    assert.ok(await isInk(tail));

    await view.click(view.row(group.name));
    assert.ok(!(await isInk(tail)));
    const { height } = await view.row(group.name).boundingBox();
    assert.ok(await isInk(await view.point(group.name, cause.at_ns, height / 2)));
});

test('details lay out JSON, sizes and backtraces', async (t) => {
    const log = new LegionLog();
    const [processor, memory] = [log.processor(), log.memory()];
    const wait = { wait_start: 2000, wait_ready: 3000, wait_end: 3000, wait_event: log.event() };
    const provenance = JSON.stringify({ file: '<i>a.py</i>', line: 12 });
    const task = log.task('work', processor, { start: 1e3, stop: 9e3, provenance, waits: [wait] });
    log.add('BacktraceDesc', { backtrace_id: 1, backtrace: 'inner()\nouter()' });
    log.add('EventWaitInfo', { ...task, wait_event: wait.wait_event, backtrace_id: 1 });
    log.copy([{ src: memory, dst: memory }], { start: 1000, stop: 2000, size: 3 << 20 });
    const server = await serve(log.write(tempFolder()));
    const details = async (name) =>
        (await open(t, server, `#sel=${(await findInterval(server, name)).id}`)).details;

    const section = (await details('work')).getByRole('region', { name: 'Provenance' });
    assert.deepEqual(await section.locator('dd').allTextContents(), ['<i>a.py</i>', '12']);
    assert.equal(await (await details('blocked')).locator('pre').textContent(), 'inner()\nouter()');
    assert.match(await (await details('copy')).textContent(), /3 MiB/);
});

test("a copy's instances are links, which unfold their memory", async (t) => {
    const chain = await serve(sample('chain'));
    const copy = await findInterval(chain, 'copy');
    const { source } = Object.values(copy.metadata)
        .flat()
        .find((value) => value.source);
    const view = await open(t, chain, `#sel=${copy.id}`);
    await view.click(view.button(source.uid).first());
    assert.equal(await view.field('sel'), String(source.interval_id));
    const { track_id: id } = await chain.profile(`/intervals/${source.interval_id}`);
    assert.ok(await view.page.locator(`#row-${id}`).isVisible());
});

test('an interval of no length shows, and can be picked, hours into a run', async (t) => {
    const instant = 5 * 3600e9 + 7;
    const log = new LegionLog();
    const processor = log.processor();
    log.task('first', processor, { start: 0, stop: 1000 });
    log.task('nothing', processor, { start: instant, stop: instant });
    log.task('last', processor, { start: 2 * instant, stop: 2 * instant + 1000 });
    const server = await serve(log.write(tempFolder()));
    const { name: row } = (await findInterval(server, 'first')).track;

    for (const fragment of ['', `#t=${instant - 5},${instant + 5}`]) {
        const view = await open(t, server, fragment);
        const { x, y } = await view.point(row, instant);
        const near = await Promise.all([-1, 0, 1].map((dx) => view.colourAt({ x: x + dx, y })));
        assert.ok(near.flat().some((part) => part < 200));
        await view.clickAt({ x, y });
        assert.equal(await heading(view), 'nothing');
    }
});
