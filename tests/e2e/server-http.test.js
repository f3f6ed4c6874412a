// HTTP itself: bad requests, caching, compression, the browser's files, and many clients.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, queryValue } from '../support/critline.js';
import { root, sample } from '../support/paths.js';
import { assertRefused, serveDuring, startServer } from '../support/server.js';

describe('a server', () => {
    let server, base, info, track, tile;

    before(async () => {
        server = await startServer(sample('stencil-2node'));
        base = `/api/v1/profiles/${server.profiles[0].id}`;
        info = await server.profile();
        const { tracks } = await server.profile('/tracks');
        track = tracks.find(({ kind, rows }) => kind === 'processor' && rows > 0);
        tile = `${base}/tiles/24/0?lanes=${track.id}.0&plots=${track.parent_id}`;
    });
    after(() => server.stop());

    test('refuses bad parameters with 400', async () => {
        const segments = `/segments?track=${track.id}`;
        const routes = [
            '?verbose=1',
            '/segments',
            '/segments?track',
            '/segments?track=',
            '/segments?track=one',
            '/segments?track=-1',
            '/segments?track=99999999999999999999',
            '/segments?track=%ff%fe',
            `${segments}%00`,
            `${segments}&track=${track.id}`,
            `${segments}&start_ns=1.5`,
            `${segments}&start_ns=9&stop_ns=8`,
            `${segments}&pixels=0`,
            `${segments}&pixels=100001`,
            `${segments}&limit=-1`,
            `${segments}&cursor=somewhere`,
            `${segments}&cursor=-1.0`,
            '/tracks?node=x',
            '/intervals/first',
            '/intervals/1?limit=-1',
            '/utilization',
            `/utilization?group=CPU&track=${track.parent_id}`,
            '/utilization?group=CPU&bins=0',
            '/utilization?group=CPU&stop_ns=9223372036854775807',
            '/tiles/53/0',
            '/tiles/20/x',
            `/tiles/20/0?lanes=${track.id}`,
            `/tiles/20/0?lanes=${track.id}.0,`,
            `/tiles/20/0?lanes=${track.id}.0.t`,
            `/tiles/20/0?lanes=${Array(513).fill(`${track.id}.0`)}`,
            '/tiles/20/0?plots=cpu',
            '/names',
            '/names?node=0&block=-1',
        ];
        for (const route of routes) {
            assertRefused(await server.raw(base + route), 400, 'bad_parameter', route);
        }
    });

    test('refuses what does not exist with 404', async () => {
        const routes = [
            '/',
            '/nothing',
            '/tracks?node=2',
            '/segments?track=0',
            '/segments?track=9223372036854775807',
            '/intervals/0',
            '/intervals/4000000000',
            '/intervals/9223372036854775807/segments',
            '/utilization?group=Abacus',
            '/utilization?track=1',
            '/tiles/52/9223372036854775807',
            `/tiles/20/0?lanes=${track.id}.${track.rows}`,
            `/tiles/20/0?lanes=${track.id}.4294967296`,
            '/tiles/20/0?lanes=9223372036854775807.0',
            '/tiles/20/0?plots=-1',
            '/names?node=7',
        ];
        const others = ['/api/v1/profiles/other', '/api/v2/profiles', '/none.js', '/../LICENSE'];
        for (const address of [...routes.map((route) => base + route), ...others]) {
            assertRefused(await server.raw(address), 404, 'not_found', address);
        }
    });

    test('takes only GET and HEAD', async () => {
        for (const address of ['/', base]) {
            const response = await server.fetch(address, { method: 'POST', body: '{}' });
            assert.equal(response.status, 405);
            assert.equal(response.headers.get('allow'), 'GET, HEAD');
            assert.equal((await response.json()).error.code, 'method_not_allowed');
        }
        const head = await server.fetch(base, { method: 'HEAD' });
        assert.deepEqual([head.status, await head.text()], [200, '']);
    });

    test('compresses for those who ask', async () => {
        const ask = (encoding) => server.raw(`${base}/tracks`, { 'Accept-Encoding': encoding });
        const plain = await ask('gzip;q=0');
        const packed = await ask('br, gzip');
        assert.equal(plain.headers['content-encoding'], undefined);
        assert.equal(packed.headers['content-encoding'], 'gzip');
        assert.ok(packed.body.length < plain.body.length / 2);
        assert.deepEqual(zlib.gunzipSync(packed.body), plain.body);
    });

    test('answers 304 to the right tag alone', async () => {
        const { etag } = (await server.raw(tile)).headers;
        const again = await server.raw(tile, { 'If-None-Match': etag });
        assert.deepEqual([again.status, again.body.length], [304, 0]);
        assert.equal((await server.raw(base, { 'If-None-Match': etag })).status, 200);
    });

    test("lets a tile be kept for good only under the profile's fingerprint", async () => {
        const caching = async (address) => (await server.raw(address)).headers['cache-control'];
        assert.match(await caching(`${tile}&v=${info.fingerprint}`), /immutable/);
        assert.match(await caching(tile), /no-cache/);
        assert.equal(await caching(`${tile},x&v=${info.fingerprint}`), 'no-store');
        assertRefused(await server.raw(`${tile}&v=0123`), 409, 'profile_changed');
    });

    test("serves the browser's files under a strict policy", async () => {
        const types = { '.html': /^text\/html/, '.js': /^text\/javascript/, '.css': /^text\/css/ };
        const folder = path.join(root, 'static');
        const files = fs.readdirSync(folder, { recursive: true });
        for (const file of ['', ...files.filter((name) => path.extname(name) in types)]) {
            const { headers, body } = await server.raw(`/${file}`);
            assert.deepEqual(body, fs.readFileSync(path.join(folder, file || 'index.html')));
            assert.match(headers['content-type'], types[path.extname(file || 'index.html')]);
            assert.match(headers['content-security-policy'], /default-src 'none'/);
            assert.doesNotMatch(headers['content-security-policy'], /unsafe/);
            assert.equal(headers['x-content-type-options'], 'nosniff');
        }
    });

    test('gives 32 clients the same answers, while others stall', async (t) => {
        for (let i = 0; i < 8; i++) {
            const stalled = net.connect(new URL(server.origin).port, '127.0.0.1');
            t.after(() => stalled.destroy());
            await once(stalled, 'connect');
            stalled.write(`GET ${base} HTTP/1.1\r\n`);
        }
        const addresses = [
            tile,
            base,
            `${base}/segments?track=${track.id}`,
            `${base}/intervals/1`,
            `${base}/utilization?group=CPU`,
        ];
        const wanted = await Promise.all(addresses.map((address) => server.raw(address)));
        const clients = Array.from({ length: 32 }, async (_, client) => {
            for (let step = client; step < client + 10; step++) {
                const { status, body } = await server.raw(addresses[step % addresses.length]);
                assert.equal(status, 200);
                assert.deepEqual(body, wanted[step % addresses.length].body);
            }
        });
        await Promise.all(clients);
    });
});

test('a damaged page gives an error that names the profile, and the server goes on', async (t) => {
    const profile = importRun(sample('ranges'));
    const size = queryValue(profile, 'PRAGMA page_size');
    const page = queryValue(profile, "SELECT rootpage FROM sqlite_schema WHERE name = 'intervals'");
    fs.writeFileSync(profile, fs.readFileSync(profile).fill(255, (page - 1) * size, page * size));
    const server = await serveDuring(t, profile);
    const answer = await server.raw(`/api/v1/profiles/${server.profiles[0].id}/intervals/1`);
    assert.match(assertRefused(answer, 500, 'internal_error'), /profile\.db/);
    assert.ok((await server.profile('/tracks')).tracks.length);
});
