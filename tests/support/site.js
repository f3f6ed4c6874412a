// Reads and serves exported sites, and holds their timelines to a server's.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

import { splitSections } from '../../static/core/data/tile-format.js';
import { Store } from '../../static/offline/store.js';
import { Timeline } from '../../static/offline/timeline.js';
import { query, start, waitFor } from './critline.js';
import { findProgram, tempFolder } from './paths.js';

export const PACKS = 'critline-data';
const MOST_SECTIONS = 200;
const QUIET_MS = 1000;

export function manifestOf(folder) {
    const page = fs.readFileSync(path.join(folder, 'index.html'), 'utf8');
    return JSON.parse(/<script id="manifest"[^>]*>(.*?)<\/script>/.exec(page)[1]);
}

/** The page's own store, on a site's folder. */
export function openStore(folder) {
    const manifest = manifestOf(folder);
    const packs = [];
    return new Store(manifest, async (pack, offset, size) => {
        packs[pack] ??= fs.readFileSync(path.join(folder, PACKS, manifest.packs[pack][0]));
        return Uint8Array.prototype.slice.call(packs[pack], offset, offset + size);
    });
}

/** `get(route)` gives the body of a route of the timeline, with no browser. */
export function openTimeline(folder) {
    const timeline = new Timeline(openStore(folder));
    return async (route) => {
        const { pathname, searchParams } = new URL(`file:///export${route}`);
        const body = await timeline.answer(pathname, searchParams);
        return Buffer.from(await new Response(body).arrayBuffer());
    };
}

export async function freePort() {
    const listener = net.createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const { port } = listener.address();
    await once(listener.close(), 'close');
    return port;
}

/**
 * Serves a folder with nginx, which knows no type but HTML: `{url, wholeUrl, sent, stop}`. At
 * `wholeUrl` it ignores ranges. `sent()` gives `{status, bytes}` of each answer since the last call.
 */
export async function hostFolder(site) {
    const folder = tempFolder();
    const port = await freePort();
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
        .map((kind) => `${kind}_temp_path ${folder};`)
        .join(' ');
    fs.writeFileSync(
        path.join(folder, 'conf'),
        `daemon off; master_process off; pid pid; events {}
         http { ${temporary} log_format sizes '$status $bytes_sent'; access_log log sizes;
            server { listen 127.0.0.1:${port};
                location /~ada/runs/ { alias ${site}/; }
                location /whole/ { alias ${site}/; max_ranges 0; } } }`,
    );
    const program = findProgram('nginx') ?? '/usr/sbin/nginx';
    const nginx = start(['-p', folder, '-c', 'conf', '-e', 'stderr'], { program });
    await waitFor('nginx', () => {
        assert.ok(!nginx.ended, nginx.stderr);
        return fs.existsSync(path.join(folder, 'pid'));
    });
    let seen = 0;
    function sent() {
        const lines = fs.readFileSync(path.join(folder, 'log'), 'utf8').split('\n').slice(seen, -1);
        seen += lines.length;
        return lines.map((line) => {
            const [status, bytes] = line.split(' ').map(Number);
            return { status, bytes };
        });
    }
    const origin = `http://127.0.0.1:${port}`;
    return { url: `${origin}/~ada/runs/`, wholeUrl: `${origin}/whole/`, sent, stop: nginx.stop };
}

/** Opens a hosted site in a full HD window: `{page, errors}`, and the `bytes` and `requests` it took. */
export async function fetchFirstScreen(browser, host) {
    // Only this needs a package from npm.
    const { openPage } = await import('./browser.js');
    host.sent();
    const opened = await openPage(browser, host.url, { viewport: { width: 1920, height: 1080 } });
    await opened.page.locator('.overview-tab .measured').first().waitFor();
    await opened.page.locator('#timeline[aria-busy=false]').waitFor();
    // Labels and their source lines come after the first frames.
    const sent = [];
    for (let more = host.sent(); more.length; more = host.sent()) {
        sent.push(...more);
        await opened.page.waitForTimeout(QUIET_MS);
    }
    const bytes = sent.reduce((sum, answer) => sum + answer.bytes, 0);
    return { ...opened, bytes, requests: sent.length };
}

/** At most `most` of the items, evenly spread, with the first and the last. */
export function spread(items, most) {
    if (items.length <= most) return items;
    const step = (items.length - 1) / (most - 1);
    return Array.from({ length: most }, (_, i) => items[Math.round(i * step)]);
}

/** Routes of tiles at each level, at the starts of so many of each node's intervals, and at its end. */
export function tileRoutes(profile, moments, levels) {
    const routes = new Set();
    for (const { node, stop_ns: stop } of spread(query(profile, 'SELECT * FROM nodes'), 2)) {
        const rows = (sql) => query(profile, `${sql} AND id >> 32 = ${node}`);
        const lanes = spread(rows('SELECT * FROM lanes WHERE count'), MOST_SECTIONS)
            .map(({ track_id: track, row }) => `${track}.${row},${track}.${row}.s`)
            .join();
        const plots = spread(rows('SELECT id FROM tracks WHERE plot NOTNULL'), MOST_SECTIONS);
        const [{ count }] = query(
            profile,
            `SELECT tracked_count AS count FROM nodes WHERE node = ${node}`,
        );
        const ids = Array.from(
            { length: moments },
            (_, i) => node * 2 ** 32 + Math.ceil(((i + 1) * count) / moments),
        );
        const starts = rows(`SELECT start_ns FROM intervals WHERE id IN (${ids})`);
        for (const time of [...starts.map((row) => row.start_ns), stop]) {
            for (const level of levels) {
                const index = Math.floor(time / 2 ** (level + 8));
                routes.add(
                    `/tiles/${level}/${index}?lanes=${lanes}&plots=${plots.map(({ id }) => id)}`,
                );
            }
        }
    }
    return [...routes];
}

/** Each section must have the server's bytes. Returns how many were not empty. */
export async function assertSameTiles(get, server, routes) {
    let filled = 0;
    for (const route of routes) {
        const { pathname, searchParams } = new URL(route, 'file:///');
        const names = ['lanes', 'plots'].flatMap((key) =>
            searchParams.get(key).split(',').filter(Boolean),
        );
        const response = await server.fetch(`/api/v1/profiles/${server.profiles[0].id}${route}`);
        assert.equal(response.status, 200, route);
        const served = splitSections(await response.arrayBuffer(), names.length);
        const own = splitSections(Uint8Array.from(await get(route)).buffer, names.length);
        names.forEach((name, i) => assert.deepEqual(own[i], served[i], `${name} at ${pathname}`));
        filled += served.filter(({ length }) => length).length;
    }
    return filled;
}

/** The server rounds its values to six decimals, or three digits. */
export async function assertSameUtilization(get, server, route) {
    const own = JSON.parse(await get(route));
    const served = await server.profile(route);
    const seriesOf = ({ nodes = [], ...total }) => [total, ...nodes];
    assert.equal(seriesOf(own).length, seriesOf(served).length, route);
    seriesOf(served).forEach(({ values, ...rest }, i) => {
        const { values: ownValues, ...ownRest } = seriesOf(own)[i];
        assert.deepEqual(ownRest, rest, route);
        assert.equal(ownValues.length, values.length, route);
        values.forEach((value, bin) => {
            const isNear =
                Math.abs(ownValues[bin] - value) <= 2e-6 + (value < 0 ? -value / 1e6 : 0);
            assert.ok(isNear, `${route}: bin ${bin} has ${ownValues[bin]}, not ${value}`);
        });
    });
}
