// Who may ask: tokens, and the names that a server without one answers to.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { sample } from '../support/paths.js';
import { assertRefused, serveDuring } from '../support/server.js';

const PROFILES = '/api/v1/profiles';
const TOKEN = 'p@ss;w=rd&+%';

const serve = (t, options) => serveDuring(t, sample('ranges'), options);
const bearer = (token) => ({ Authorization: `Bearer ${token}` });

test('on loopback reading needs no token, and only local names are answered', async (t) => {
    const server = await serve(t);
    assert.match(server.stdout, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}\n$/);
    for (const Host of ['localhost', 'LOCALHOST:9000', '127.0.0.1:1', '[::1]:80']) {
        assert.equal((await server.raw(PROFILES, { Host })).status, 200, Host);
    }
    for (const Host of ['other.example', 'localhost.example:80', '127.0.0.1.example']) {
        assertRefused(await server.raw(PROFILES, { Host }), 403, 'forbidden_host', Host);
        assertRefused(await server.raw('/', { Host }), 403, 'forbidden_host', Host);
    }
});

test('with a token, nothing is answered without it', async (t) => {
    const server = await serve(t, { flags: ['--token', TOKEN] });
    assert.equal(server.token, TOKEN);
    const wrong = [
        {},
        bearer(''),
        bearer(TOKEN.slice(0, -1)),
        bearer(TOKEN + TOKEN),
        { Authorization: TOKEN },
        { Cookie: 'critline_token_0=' },
    ];
    for (const address of ['/', '/?token=wrong', PROFILES, `${PROFILES}/none`]) {
        for (const headers of wrong) {
            assertRefused(await server.raw(address, headers), 401, 'unauthorized', address);
        }
    }
    const viaProxy = await server.raw(PROFILES, { ...bearer(TOKEN), Host: 'cluster.example' });
    assert.equal(viaProxy.status, 200);
});

test('the printed URL moves the token into a cookie', async (t) => {
    const server = await serve(t, { env: { CRITLINE_TOKEN: TOKEN } });
    const { status, headers } = await server.raw(`/${new URL(server.url).search}`);
    assert.deepEqual([status, headers.location], [303, './']);
    const [Cookie, ...attributes] = headers['set-cookie'][0].split('; ');
    assert.deepEqual(attributes, ['HttpOnly', 'SameSite=Lax']);
    assert.equal((await server.raw(PROFILES, { Cookie })).status, 200);
    const amongOthers = `g_state={"i_l":0}; ${Cookie}; theme=dark blue`;
    assert.equal((await server.raw(PROFILES, { Cookie: amongOthers })).status, 200);
    assertRefused(await server.raw(PROFILES, { Cookie: `${Cookie}x` }), 401, 'unauthorized');
});

test('beyond loopback, each server makes a token of its own', async (t) => {
    const flags = ['--host', '0.0.0.0'];
    const [first, second] = [await serve(t, { flags }), await serve(t, { flags })];
    assert.match(first.token, /^[0-9a-f]{32}$/);
    assertRefused(await first.raw(PROFILES), 401, 'unauthorized');
    assertRefused(await first.raw(PROFILES, bearer(second.token)), 401, 'unauthorized');
    assert.equal((await first.raw(PROFILES, bearer(first.token))).status, 200);
});
