// Starts `critline serve` on a free loopback port, with a cache of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import zlib from 'node:zlib';

import { start, waitFor } from './critline.js';
import { tempFolder } from './paths.js';

function rawGet(origin, path, headers, agent = false) {
    return new Promise((resolve, reject) => {
        const request = http.get(origin, { path, headers, agent }, (response) => {
            const { statusCode: status, headers } = response;
            const gather = (chunks) => resolve({ status, headers, body: Buffer.concat(chunks) });
            response.toArray().then(gather, reject);
        });
        request.on('error', (error) => {
            // The server may have closed an idle connection just as it was used again.
            if (request.reusedSocket) resolve(rawGet(origin, path, headers));
            else reject(error);
        });
    });
}

/** It closes a connection that has been idle for a second, since the soak waits for that. */
const keepingAlive = new http.Agent({ keepAlive: true, timeout: 1000 });

/** `{status, text}` of a URL. Some tests ask thousands of times, and `fetch` costs far more. */
async function getText(address, headers) {
    const { origin, pathname, search } = new URL(address);
    const all = { ...headers, 'Accept-Encoding': 'gzip' };
    const answer = await rawGet(origin, pathname + search, all, keepingAlive);
    const isPacked = answer.headers['content-encoding'] === 'gzip';
    return {
        status: answer.status,
        text: String(isPacked ? zlib.gunzipSync(answer.body) : answer.body),
    };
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
    const {
        flags = [],
        cacheDir = tempFolder(),
        wait = true,
        port = '0',
        ...spawnOptions
    } = options;
    const args = ['serve', ...[inputs].flat(), '--port', port, '--cache-dir', cacheDir, ...flags];
    const server = start(args, spawnOptions);
    server.cacheDir = cacheDir;
    const authorization = () => (server.token ? { Authorization: `Bearer ${server.token}` } : {});
    server.fetch = (path, init = {}) =>
        fetch(server.origin + path, { ...init, headers: { ...authorization(), ...init.headers } });
    server.raw = (path, headers) => rawGet(server.origin, path, headers);
    server.api = async (route) => {
        const { status, text } = await getText(`${server.origin}/api/v1${route}`, authorization());
        assert.equal(status, 200, `${route}: ${text}`);
        return JSON.parse(text);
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

/** The ids of the children of a process from `start`. */
export function childrenOf({ child }) {
    return fs
        .readdirSync('/proc')
        .map(Number)
        .filter((pid) => {
            try {
                const status = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
                return Number(status.split(') ').at(-1).split(' ')[1]) === child.pid;
            } catch {
                return false; // it is no process, or has ended since it was listed
            }
        });
}
