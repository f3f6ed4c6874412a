// Starts `critline serve` on a free loopback port, with a cache of its own.
import assert from 'node:assert/strict';

import { start, waitFor } from './critline.js';
import { tempFolder } from './paths.js';

/**
 * Serves one path or a list of them and, unless `wait` is false, waits until nothing is importing.
 * The result is that of `start` (call its `stop` when done) with:
 *
 *   url, origin, token   the printed URL and its parts
 *   cacheDir, profiles   the cache's folder, and the last answer of /profiles
 *   fetch(path, init)    a Response for any path, asked with the token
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
        server.origin = new URL(server.url).origin;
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
