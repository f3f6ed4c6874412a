// Starts `critline serve` on a free loopback port, with a cache of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';

import { start, waitFor } from './critline.js';
import { tempFolder } from './paths.js';

function rawGet(origin, path, headers) {
    return new Promise((resolve, reject) => {
        const request = http.get(origin, { path, headers, agent: false }, (response) => {
            const { statusCode: status, headers } = response;
            const gather = (chunks) => resolve({ status, headers, body: Buffer.concat(chunks) });
            response.toArray().then(gather, reject);
        });
        request.on('error', reject);
    });
}

/**
 * Serves one path or a list of them and, unless `wait` is false, waits until nothing is importing.
 * The result is that of `start` (call its `stop` when done) with:
 *
 *   url, origin, token   the printed URL and its parts
 *   cacheDir, profiles   the cache's folder, and the last answer of /profiles
 *   fetch(path, init)    a Response for any path, asked with the token
 *   raw(path, headers)   `{status, headers, body}` of a GET with just these headers, not unpacked
 *   api(route)           the JSON of /api/v1 + route, which must answer 200
 *   profile(route)       the same under /profiles/P, for the first profile
 */
export async function startServer(inputs, options = {}) {
    const { flags = [], cacheDir = tempFolder(), wait = true, ...spawnOptions } = options;
    const args = ['serve', ...[inputs].flat(), '--port', '0', '--cache-dir', cacheDir, ...flags];
    const server = start(args, spawnOptions);
    server.cacheDir = cacheDir;
    server.fetch = (path, init = {}) => {
        const authorization = server.token ? { Authorization: `Bearer ${server.token}` } : {};
        return fetch(server.origin + path, {
            ...init,
            headers: { ...authorization, ...init.headers },
        });
    };
    server.raw = (path, headers) => rawGet(server.origin, path, headers);
    server.api = async (route) => {
        const response = await server.fetch(`/api/v1${route}`);
        const body = await response.text();
        assert.equal(response.status, 200, `${route}: ${body}`);
        return JSON.parse(body);
    };
    server.profile = (route = '') => server.api(`/profiles/${server.profiles[0].id}${route}`);

    try {
        server.url = await waitFor('the URL', () => {
            assert.ok(!server.ended, `critline serve ended early:\n${server.stderr}`);
            return server.stdout.match(/(http:\/\/\S+)\s/)?.[1];
        });
        // A server on every address prints the machine's name. Tests stay on loopback.
        server.origin = `http://127.0.0.1:${new URL(server.url).port}`;
        const token = server.url.match(/token=([^&#]+)/)?.[1];
        server.token = token && decodeURIComponent(token);
        await waitFor('the import', async () => {
            server.profiles = (await server.api('/profiles')).profiles;
            return !wait || server.profiles.every(({ state }) => state !== 'importing');
        });
    } catch (error) {
        await server.stop('SIGKILL');
        throw error;
    }
    return server;
}

/** As `startServer`, for the length of one test. */
export async function serveDuring(test, inputs, options) {
    const server = await startServer(inputs, options);
    test.after(() => server.stop());
    return server;
}

/** Checks that an answer of `raw` is this JSON error, and returns its message. */
export function assertRefused(answer, status, code, what = '') {
    assert.equal(answer.status, status, `${what}: ${answer.body}`);
    assert.equal(answer.headers['content-type'], 'application/json', what);
    const { error } = JSON.parse(answer.body);
    assert.equal(error.code, code, what);
    assert.ok(error.message, what);
    return error.message;
}

/** The paths that a process from `start` has open. */
export function openFiles({ child }) {
    const folder = `/proc/${child.pid}/fd`;
    return fs.readdirSync(folder).flatMap((descriptor) => {
        try {
            return fs.readlinkSync(`${folder}/${descriptor}`);
        } catch {
            return []; // closed since it was listed
        }
    });
}
