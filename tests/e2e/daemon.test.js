// A server left running: other pages, TLS, a proxy, the log and the limits.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';

import { run, start, waitFor } from '../support/critline.js';
import { findProgram, root, sample, tempFolder } from '../support/paths.js';
import { assertRefused, serveDuring } from '../support/server.js';

const PROFILES = '/api/v1/profiles';

const serve = (t, flags, env) => serveDuring(t, sample('ranges'), { flags, env });
const serveArgs = (flags) => ['serve', sample('ranges'), '--port', '0', ...flags];
const scratch = (name) => path.join(tempFolder(), name);

/** Starts a server without asking it anything, and gives the URL that it prints. */
function printedUrl(t, flags) {
    const server = start(serveArgs(flags));
    t.after(() => server.stop());
    return waitFor('the URL', () => {
        assert.ok(!server.ended, server.stderr);
        return server.stdout.match(/^(\S+)\n/)?.[1];
    });
}

async function get(client, url, options) {
    const [response] = await once(client.get(url, { agent: false, ...options }), 'response');
    const body = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, body };
}

function connect(server) {
    const socket = net.connect(new URL(server.origin).port, '127.0.0.1');
    return socket.on('error', () => {}).resume();
}

test('another page gets nothing, even with the cookie, but may link here', async (t) => {
    const server = await serve(t, []);
    const Cookie = `critline_token_0=${server.token}`;
    for (const headers of [
        { 'Sec-Fetch-Site': 'same-site' },
        { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' },
        { Origin: 'http://127.0.0.1:1' },
        { Origin: `${server.origin}0` },
        { Origin: 'null' },
    ]) {
        assertRefused(await server.raw(PROFILES, { Cookie, ...headers }), 403, 'forbidden');
        assert.equal((await server.fetch(PROFILES, { method: 'POST', headers })).status, 403);
    }
    for (const headers of [{ Origin: server.origin }, { 'Sec-Fetch-Site': 'same-origin' }]) {
        assert.equal((await server.raw(PROFILES, headers)).status, 200);
    }
    const link = { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' };
    assert.equal((await server.raw('/', link)).status, 200);
    assertRefused(await server.raw('/', { ...link, 'Sec-Fetch-Dest': 'iframe' }), 403, 'forbidden');
});

test('open reading forgives a stale cookie, but no wrong token and no proxy', async (t) => {
    const server = await serve(t, []);
    assert.equal((await server.raw(PROFILES, { Cookie: 'critline_token_0=old' })).status, 200);
    for (const headers of [{ Authorization: 'Bearer old' }, { 'X-Forwarded-For': '127.0.0.1' }]) {
        assertRefused(await server.raw(PROFILES, headers), 401, 'unauthorized');
    }
});

test('a token file is made private, kept, and left out of a logged URL', async (t) => {
    const file = scratch('token');
    const url = await printedUrl(t, ['--token-file', file]);
    assert.match(url, /:\d+\/$/);
    assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    const headers = { Authorization: `Bearer ${fs.readFileSync(file, 'utf8').trim()}` };
    for (const address of [url, await printedUrl(t, ['--token-file', file])]) {
        assert.equal((await get(http, address)).status, 401);
        assert.equal((await get(http, address, { headers })).status, 200);
        assert.equal((await get(http, `${address}health`)).body, '{"ok":true}');
    }
    fs.chmodSync(file, 0o644);
    assert.match(run(serveArgs(['--token-file', file])).stderr, /open to every user/);
});

test('TLS serves the page and makes the cookie Secure', async (t) => {
    const [cert, key] = [scratch('cert.pem'), scratch('key.pem')];
    const words = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
    const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert];
    execFileSync('openssl', [...words.split(' '), ...rest], { stdio: 'pipe' });
    const url = await printedUrl(t, ['--tls-cert', cert, '--tls-key', key]);
    const ca = fs.readFileSync(cert);
    assert.match((await get(https, url, { ca })).headers['set-cookie'][0], /; Secure$/);
    assert.equal((await get(https, new URL('/', url), { ca })).status, 200);
    assert.match(run(serveArgs(['--tls-cert', key, '--tls-key', key])).stderr, /cannot start TLS/);
    assert.match(run(serveArgs(['--tls-key', key])).stderr, /go together/);
});

/** Runs nginx on a socket file, with the manual's own `location`. */
async function startProxy(t, origin) {
    const manual = fs.readFileSync(path.join(root, 'docs/daemon.md'), 'utf8');
    const location = manual.match(/```nginx\n([^`]+)/)[1].replace('http://127.0.0.1:8760', origin);
    const folder = tempFolder();
    const socketPath = path.join(folder, 'socket');
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
        .map((kind) => `${kind}_temp_path ${folder};`)
        .join(' ');
    fs.writeFileSync(
        path.join(folder, 'conf'),
        `daemon off; master_process off; pid pid; events {}
         http { ${temporary} server { listen unix:${socketPath}; ${location} } }`,
    );
    const program = findProgram('nginx') ?? '/usr/sbin/nginx';
    const nginx = start(['-p', folder, '-c', 'conf', '-e', 'stderr'], { program });
    t.after(() => nginx.stop());
    await waitFor('nginx', () => {
        assert.ok(!nginx.ended, nginx.stderr);
        return fs.existsSync(path.join(folder, 'pid'));
    });
    return socketPath;
}

test('it works behind nginx under a prefix', async (t) => {
    const probe = net.createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    const flags = ['--port', `${port}`, '--public-url', 'https://localhost/critline'];
    const url = new URL(await printedUrl(t, flags));
    assert.equal(url.origin + url.pathname, 'https://localhost/critline/');
    const socketPath = await startProxy(t, `http://127.0.0.1:${port}`);
    const ask = (address, headers) =>
        get(http, `http://localhost${address}`, { socketPath, headers });

    const { headers } = await ask(url.pathname + url.search);
    assert.equal(new URL(headers.location, url).href, 'https://localhost/critline/');
    assert.match(headers['set-cookie'][0], /; Secure$/);
    const Cookie = headers['set-cookie'][0].split(';')[0];
    for (const address of ['/critline/', '/critline/main.js', `/critline${PROFILES}`]) {
        assert.equal((await ask(address)).status, 401);
        assert.equal((await ask(address, { Cookie, Origin: url.origin })).status, 200);
        assert.equal((await ask(address, { Cookie, Origin: 'https://localhost:1' })).status, 403);
    }
});

test('over SSH it tells the tunnel', async (t) => {
    const server = await serve(t, [], { SSH_CONNECTION: '127.0.0.1 1 127.0.0.1 22', USER: 'me' });
    const { port } = new URL(server.origin);
    assert.ok(server.stderr.includes(`ssh -N -L ${port}:127.0.0.1:${port} me@`), server.stderr);
});

test('the access log has a line for each request and nothing that a client wrote', async (t) => {
    const log = scratch('log');
    const server = await serve(t, ['--access-log', log, '--token', 'hush']);
    for (const address of ['/?token=hush', '/s/hush', '/%0Ahush', `${PROFILES}/hush`]) {
        await server.fetch(address, { redirect: 'manual' });
    }
    await server.profile('/search?q=hush');
    await server.stop();
    const text = fs.readFileSync(log, 'utf8');
    assert.doesNotMatch(text, /hush/);
    const lines = text.trim().split('\n').map(JSON.parse);
    assert.equal(lines.filter(({ route }) => route !== PROFILES).length, 5);
    const search = lines.find(({ route }) => route === `${PROFILES}/{profile}/search`);
    assert.deepEqual(
        [search.client, search.status, search.profile],
        ['127.0.0.1', 200, server.profiles[0].id],
    );
});

test('clients that trickle headers or a body are cut off', { timeout: 60_000 }, async (t) => {
    const server = await serve(t, ['--idle-timeout', '1']);
    const trickle = (opening) => {
        const socket = connect(server);
        socket.write(`GET / HTTP/1.1\r\nHost: localhost\r\n${opening}`);
        const timer = setInterval(() => socket.write('x'), 100);
        t.after(() => clearInterval(timer));
        return new Promise((resolve) => socket.on('close', resolve));
    };
    await Promise.all([trickle('Slow: '), trickle('Content-Length: 10000\r\n\r\n')]);
    assert.equal((await server.raw('/health')).status, 200);
});

test('bodies and connections are limited', async (t) => {
    const url = await printedUrl(t, ['--max-body', '1K']);
    const headers = { 'Content-Length': 100_000 };
    assert.equal((await get(http, new URL('/', url), { headers })).status, 413);

    const origin = new URL(await printedUrl(t, ['--max-connections', '1'])).origin;
    const holder = connect({ origin });
    holder.write('GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n');
    await once(holder, 'data');
    await assert.rejects(get(http, `${origin}/health`));
    holder.destroy();
    await waitFor('a free place', () => get(http, `${origin}/health`).catch(() => false));
});
