// Drives the system's Chromium ($CHROMIUM, or the one on PATH) through playwright-core.
/* global addEventListener, devicePixelRatio, location, requestAnimationFrame */
import assert from 'node:assert/strict';
import { after } from 'node:test';

import { chromium } from 'playwright-core';

import { findChromium } from './paths.js';
import { startServer } from './server.js';

const DEADLINE_MS = 60_000;
/** From the top of a track's label to the middle of its first lane, and from lane to lane. */
const FIRST_LANE = 12;
export const LANE = 20;

/** A headless Playwright Browser. Close it when done. */
export function launchBrowser() {
    const executablePath = findChromium();
    assert.ok(executablePath, 'Chromium is not on PATH: install it, or set CHROMIUM');
    return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * Opens a URL in a fresh context: `{page, errors}`. `errors` collects what the page reports.
 * `prepare(page)` runs before it loads.
 */
export async function openPage(browser, url, { prepare, ...contextOptions } = {}) {
    const page = await browser.newPage({
        viewport: { width: 1280, height: 720 },
        reducedMotion: 'reduce',
        ...contextOptions,
    });
    page.setDefaultTimeout(DEADLINE_MS);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await prepare?.(page);
    await page.goto(url);
    return { page, errors };
}

/** The viewer as its user has it: labels, pixels, the tooltip and the address bar. */
export class View {
    constructor({ page, errors }, profile) {
        this.page = page;
        this.errors = errors;
        this.run = { start: profile.start_ns, stop: profile.stop_ns };
        this.canvas = page.locator('#canvas');
        this.details = page.locator('.details');
    }

    /** Waits until all that is on screen has been fetched and drawn, and the URL is up to date. */
    async settle() {
        await this.frame();
        await this.page.locator('#timeline[aria-busy=false]').waitFor();
    }

    frame() {
        return this.page.evaluate(() => new Promise(requestAnimationFrame));
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await this.settle();
        }
    }

    async click(locator, options) {
        await locator.click(options);
        await this.settle();
    }

    button(name) {
        return this.page.getByRole('button', { name, exact: true });
    }

    row(name) {
        return this.page.getByRole('treeitem', { name, exact: true }).first();
    }

    /** The titles of the rows on screen, below the critical path's. */
    rows() {
        return this.page.locator('.label:not(.feature) > .title').allTextContents();
    }

    /** Clicks one of the buttons that a row shows under the pointer. */
    async act(action, row, track = row) {
        await this.row(row).hover();
        await this.click(this.row(row).getByRole('button', { name: `${action} ${track}` }));
    }

    /** A field of the URL's fragment, or null. */
    async field(name) {
        return new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))).get(
            name,
        );
    }

    async url() {
        return this.page.evaluate(() => location.href);
    }

    async window() {
        const [start, stop] = (await this.field('t'))?.split(',').map(Number) ?? [];
        const span = start === undefined ? this.run : { start, stop };
        return { ...span, length: span.stop - span.start };
    }

    /** Where a time is on the page, `down` pixels below the top of a row. */
    async point(row, time, down = FIRST_LANE) {
        const { start, length } = await this.window();
        const { x, width } = await this.canvas.boundingBox();
        const { y } = await this.row(row).boundingBox();
        return { x: x + ((time - start) / length) * width, y: y + down };
    }

    async clickAt({ x, y }) {
        await this.page.mouse.click(x, y);
        await this.settle();
    }

    async drag(from, to) {
        const { mouse } = this.page;
        await mouse.move(from.x, from.y);
        await mouse.down();
        await mouse.move(to.x, to.y, { steps: 3 });
        await mouse.up();
        await this.settle();
    }

    /** Turns the wheel, and waits for the page to hear of it. */
    async wheel({ x, y }, dx, dy) {
        await this.page.mouse.move(x, y);
        const heard = await this.page.evaluateHandle(() => ({
            event: new Promise((resolve) => addEventListener('wheel', () => resolve())),
        }));
        await this.page.mouse.wheel(dx, dy);
        await heard.evaluate(({ event }) => event);
        await this.settle();
    }

    /** The tooltip at a point, as its `title` and its facts; null if there is none. */
    async tooltipAt({ x, y }) {
        await this.page.mouse.move(x, y);
        await this.settle();
        return this.page.locator('#tooltip').evaluate((tooltip) => {
            if (tooltip.hidden) return null;
            const terms = [...tooltip.querySelectorAll('dt')];
            const facts = terms.map((term) => [term.textContent, term.nextSibling.textContent]);
            return { title: tooltip.firstChild.textContent, ...Object.fromEntries(facts) };
        });
    }

    /** The colour of the timeline at a point, as `[r, g, b]`. */
    colourAt(point) {
        return this.canvas.evaluate((canvas, { x, y }) => {
            const { left, top } = canvas.getBoundingClientRect();
            const at = [x - left, y - top].map((css) => Math.floor(css * devicePixelRatio));
            return [
                ...canvas
                    .getContext('2d')
                    .getImageData(...at, 1, 1)
                    .data.slice(0, 3),
            ];
        }, point);
    }

    /** All of the timeline's pixels, to compare with others. */
    picture() {
        return this.canvas.evaluate((canvas) => canvas.toDataURL());
    }
}

/**
 * A browser for one file of tests, which goes with its servers when they have run.
 *
 *   serve(inputs, options)             as startServer
 *   open(t, server, fragment, options) a settled View. Test `t` fails if its page reports an
 *                                      error that is still in `view.errors` at the end. With no
 *                                      fragment the panel is shut; "#" opens as a new user does
 */
export async function useBrowser() {
    const browser = await launchBrowser();
    const servers = [];
    after(() => Promise.all([browser.close(), ...servers.map((server) => server.stop())]));
    return {
        async serve(inputs, options) {
            servers.push(await startServer(inputs, options));
            return servers.at(-1);
        },
        async open(t, server, fragment = '', { settle = true, ...options } = {}) {
            const url = new URL(fragment || '#v=1', server.url).href;
            const view = new View(await openPage(browser, url, options), await server.profile());
            t.after(async () => {
                await view.page.close();
                assert.deepEqual(view.errors, []);
            });
            if (settle) await view.settle();
            return view;
        },
    };
}

/** The first interval with a name, as the API describes it, with its `track` and its `middle`. */
export async function findInterval(server, name) {
    for (const track of (await server.profile('/tracks')).tracks.filter(({ rows }) => rows)) {
        const { segments } = await server.profile(`/segments?track=${track.id}`);
        const segment = segments.find((candidate) => candidate.name === name);
        if (!segment) continue;
        const interval = await server.profile(`/intervals/${segment.interval_id}?facts=none`);
        return { ...interval, track, middle: (segment.start_ns + segment.stop_ns) / 2 };
    }
    return assert.fail(`no interval is called ${name}`);
}

export function assertNear(actual, expected, tolerance) {
    assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}
