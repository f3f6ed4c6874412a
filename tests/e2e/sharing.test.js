// Share links, notes and named views, and the database that keeps them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { run as critline, waitFor } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring, startServer } from '../support/server.js';
import { add, ask, share } from '../support/sharing.js';

const TOKEN = 'the-owners-token';
const freshDatabase = () => path.join(tempFolder(), 'daemon.db');
const using = (file) => ({ flags: ['--token', TOKEN, '--database', file] });
const sql = (file, text) => execFileSync('sqlite3', [file, text], { encoding: 'utf8' }).trim();

const database = freshDatabase();
const server = await startServer(['chain', 'ranges', 'imbalance'].map(sample), using(database));
after(() => server.stop());
const [first, second, third] = server.profiles;
const FIRST = `/profiles/${first.id}`;
const run = await server.profile();
const statusOf = async (...request) => (await ask(server, ...request)).status;

const { paths } = await server.api('/openapi.json');

/** Each route of the server, as a method and a path about the first profile. */
function everyRoute() {
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => [
            method.toUpperCase(),
            path.replace('{profile}', first.id).replace(/\{\w+\}/g, '1'),
        ]),
    );
    assert.ok(routes.length > 40);
    return routes;
}

test("every route refuses no token, a wrong one and another profile's link", async () => {
    const other = await share(server, second);
    for (const [method, route] of everyRoute()) {
        const what = `${method} ${route}`;
        for (const secret of [null, 'wrong', 'a'.repeat(other.secret.length)])
            assert.equal(await statusOf(method, route, { secret }), 401, what);
        const isForGuests = ['GET /profiles', 'GET /openapi.json'].includes(what);
        for (const shown of [{ secret: other.secret }, { cookie: other.cookie }]) {
            const { status, body } = await ask(server, method, route, shown);
            assert.equal(status, isForGuests ? 200 : 403, what);
            assert.ok(!JSON.stringify(body).includes(first.id), what);
        }
    }
});

test('a link reads its own profile, but changes nothing and lists no links', async () => {
    const { secret } = await share(server, first);
    for (const [method, route] of everyRoute().filter(([, route]) => route.startsWith(FIRST))) {
        const reads =
            method === 'GET' ? !/\/(shares|withheld)$/.test(route) : route.endsWith('/query');
        const expected = reads ? await statusOf(method, route) : 403;
        assert.equal(await statusOf(method, route, { secret }), expected, `${method} ${route}`);
    }
    assert.equal(await statusOf('GET', '/profiles/absent', { secret }), 403);
    assert.equal((await ask(server, 'GET', `${FIRST}/sharing`, { secret })).body.role, 'guest');
});

test('links add up, leave the owner the owner, and end when revoked or expired', async () => {
    const [one, two] = [await share(server, first), await share(server, second)];
    const cookie = `${one.cookie}; ${two.cookie}`;
    const seen = async () =>
        (await ask(server, 'GET', '/profiles', { cookie })).body.profiles.map(({ id }) => id);
    assert.deepEqual((await seen()).sort(), [first.id, second.id].sort());

    const [owners] = (await server.raw(`/?token=${TOKEN}`)).headers['set-cookie'][0].split(';');
    const both = await ask(server, 'GET', `${FIRST}/sharing`, { cookie: `${cookie}; ${owners}` });
    assert.equal(both.body.role, 'owner');

    assert.equal(await statusOf('DELETE', `/profiles/${third.id}/shares/${one.id}`), 404);
    assert.equal((await server.raw(`/s/${one.secret}`)).status, 200);
    assert.equal(await statusOf('DELETE', `${FIRST}/shares/${one.id}`), 200);
    assert.deepEqual(await seen(), [second.id]);
    assert.equal((await server.raw(`/s/${one.secret}`)).status, 404);

    const lasting = await share(server, first, { expires_in_s: 600 });
    assert.equal(lasting.expires, lasting.created + 600);
    assert.equal(await statusOf('GET', FIRST, { secret: lasting.secret }), 200);
    const { secret } = await share(server, first, { expires_in_s: 1 });
    await waitFor('its end', async () => (await statusOf('GET', FIRST, { secret })) === 401);
});

test("a link's secret is neither stored, listed nor printed, and its view stays text", async () => {
    const { secret } = await share(server, first, { view: 'q="><b>' });
    const page = String((await server.raw(`/s/${secret}`)).body);
    assert.ok(page.includes(`#p=${first.pinned_id}&amp;q=%22%3E%3Cb%3E"`), page);
    const listed = JSON.stringify(await server.profile('/shares'));
    for (const text of [fs.readFileSync(database), listed, server.stdout, server.stderr])
        assert.ok(!text.includes(secret));
    assert.equal(fs.statSync(database).mode & 0o777, 0o600);
});

test("a link's cookie lasts as long as the link, and a browser is refused with a page", async () => {
    const cookiesOf = async (...request) => (await server.raw(...request)).headers['set-cookie'];
    const [brief, endless] = [
        await share(server, first, { expires_in_s: 600 }),
        await share(server, first),
    ];
    assert.match((await cookiesOf(`/?token=${brief.secret}`))[0], /; Max-Age=(600|5\d\d)$/);
    const visit = (route, headers) => fetch(server.origin + route, { headers });
    const renewed = await visit('/', { Cookie: `${brief.cookie}; ${endless.cookie}` });
    assert.equal(renewed.headers.getSetCookie().length, 2);
    assert.match(renewed.headers.getSetCookie()[1], /; Max-Age=34560000$/);

    await ask(server, 'DELETE', `${FIRST}/shares/${brief.id}`);
    const Accept = 'text/html,application/xhtml+xml,*/*;q=0.8';
    for (const route of ['/', `/?token=${brief.secret}`, '/compare.html', `/api/v1${FIRST}`]) {
        const page = await visit(route, { Accept, Cookie: brief.cookie });
        assert.equal(page.status, 401);
        assert.match(await page.text(), /^<!doctype html>.*has expired or was revoked/);
        const { error } = await (await visit(route, { Cookie: brief.cookie })).json();
        assert.equal(error.code, 'unauthorized');
    }
    const missing = await visit('/%3Cb%3E', { Accept, Cookie: endless.cookie });
    assert.match(await missing.text(), /<p>there is no file \/&#60;b>/);
});

test("no holder of a link sees the server's paths", async (t) => {
    const folder = path.join(tempFolder(), 'my secret runs');
    fs.mkdirSync(folder);
    const log = path.join(folder, 'cut.json');
    fs.writeFileSync(log, '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":5},{"ph":"X","na');
    const stored = path.join(folder, 'run.db');
    critline(['import', log, '-o', stored]);
    const daemon = await serveDuring(t, stored, using(freshDatabase()));
    const { secret } = await share(daemon, daemon.profiles[0]);
    const read = async (route, body, as = secret) => {
        const whole = `/profiles/${daemon.profiles[0].id}${route}`;
        return JSON.stringify(
            await ask(daemon, body ? 'POST' : 'GET', whole, { body, secret: as }),
        );
    };
    const query = { sql: 'SELECT message FROM warnings' };
    for (const [route, body] of [[''], ['/report'], ['/query', query]]) {
        assert.ok((await read(route, body, TOKEN)).includes(log), route);
        assert.match(await read(route, body), /"cut\.json: /, route);
        assert.doesNotMatch(await read(route, body), /secret/, route);
    }
    const probe = { sql: "SELECT count(*) FROM MAIN.Warnings WHERE message LIKE '%secret%'" };
    assert.match(await read('/query', probe, TOKEN), /"rows":\[\[1\]\]/);
    assert.match(await read('/query', probe), /"rows":\[\[0\]\]/);

    const open = await serveDuring(t, stored, { flags: ['--database', freshDatabase()] });
    const { cookie } = await share(open, open.profiles[0]);
    const visit = async (shown) =>
        (await ask(open, 'GET', `/profiles/${open.profiles[0].id}`, shown)).body.warnings[0]
            .message;
    assert.match(await visit({ cookie }), /^cut\.json: /);
    assert.ok((await visit({ secret: null })).startsWith(log), 'a local script sees what it did');

    fs.truncateSync(stored, 100);
    assert.ok((await read('/tracks', undefined, TOKEN)).includes(stored));
    assert.match(await read('/tracks'), /"message":"run\.db: /);
});

test('where reading is open, links and changes still need the token', async (t) => {
    const open = await serveDuring(t, sample('chain'), { flags: ['--database', freshDatabase()] });
    const visit = async (method, list) =>
        (await ask(open, method, `${FIRST}/${list}`, { secret: null })).status;
    assert.match(open.stderr, /everyone on this machine can read.*revoking.*--token-file/);
    assert.doesNotMatch(server.stderr, /everyone/);
    assert.equal(await visit('GET', 'notes'), 200);
    assert.equal(await visit('GET', 'shares'), 401);
    for (const list of ['notes', 'views', 'shares']) assert.equal(await visit('POST', list), 401);
});

test('notes are pinned, edited, paged and deleted within their profile', async () => {
    const [step] = (await server.profile('/critical-path')).steps.filter((s) => s.interval_id);
    const interval = await server.profile(`/intervals/${step.interval_id}`);
    const pinned = await add(server, 'notes', { text: 'é\n"<b>', interval_id: interval.id });
    assert.deepEqual([pinned.start_ns, pinned.stop_ns], [interval.start_ns, interval.stop_ns]);
    const instant = await add(server, 'notes', { text: 'now', start_ns: run.start_ns });
    assert.deepEqual([instant.interval_id, instant.stop_ns], [null, run.start_ns]);

    const page = await server.profile('/notes?limit=1');
    assert.deepEqual(page.notes, [pinned]);
    const rest = await server.profile(`/notes?limit=1&cursor=${page.next}`);
    assert.deepEqual(rest, { notes: [instant], next: null });

    const body = { text: 'later' };
    const { revision } = await server.profile('/sharing');
    for (const method of ['PATCH', 'DELETE'])
        assert.equal(await statusOf(method, `/profiles/${second.id}/notes/1`, { body }), 404);
    assert.equal(await statusOf('PATCH', `${FIRST}/notes/${instant.id}`, { body }), 200);
    const outdated = { body: { text: 'rival', was: instant.text } };
    assert.equal(await statusOf('PATCH', `${FIRST}/notes/${instant.id}`, outdated), 409);
    assert.equal(await statusOf('DELETE', `${FIRST}/notes/${pinned.id}`), 200);
    const texts = (await server.profile('/notes')).notes.map(({ text }) => text);
    assert.deepEqual(texts, ['later']);
    assert.equal((await server.profile('/sharing')).revision, revision + 2);
});

test('a view saved under a taken name replaces it', async () => {
    const { id } = await add(server, 'views', { name: 'start', view: 't=1,2' });
    const again = await add(server, 'views', { name: 'start', view: 't=3,4' });
    assert.deepEqual([again.id, again.view], [id, 't=3,4']);
    assert.equal(await statusOf('DELETE', `${FIRST}/views/${id}`), 200);
    assert.deepEqual((await server.profile('/views')).views, []);
});

test('bad bodies are refused by name, and a full list takes no more', async () => {
    const at = { text: 'a', start_ns: run.start_ns };
    for (const [list, body, cause] of [
        ['notes', '{"text":', /JSON object/],
        ['notes', { text: 'a' }, /either interval_id/],
        ['notes', { ...at, interval_id: 1 }, /either interval_id/],
        ['notes', { ...at, text: ' ' }, /text is empty/],
        ['notes', { ...at, text: 'a'.repeat(65537) }, /65537 bytes, and the limit is 65536/],
        ['notes', { ...at, start_ns: run.stop_ns + 1 }, /start_ns must/],
        ['notes', { ...at, stop_ns: run.start_ns - 1 }, /stop_ns must/],
        ['views', { name: 7 }, /name must/],
        ['views', { name: 'a', view: 'a\r\nb' }, /view must/],
        ['shares', { expires_in_s: 0 }, /expires_in_s must/],
        ['shares', { expires: 60 }, /unknown member 'expires'/],
    ]) {
        const answer = await ask(server, 'POST', `${FIRST}/${list}`, { body });
        assert.equal(answer.status, 400, String(cause));
        assert.match(answer.body.error.message, cause);
    }
    sql(
        database,
        `INSERT INTO views(profile, name, view, created)
         SELECT '${third.content_id}', value, '', 0 FROM generate_series(1, 999)`,
    );
    await add(server, 'views', { name: 'last' }, third);
    const views = `/profiles/${third.id}/views`;
    assert.equal(await statusOf('POST', views, { body: { name: 'more' } }), 413);
    assert.equal((await server.api(`${views}?limit=1000`)).next, null);
});

test('kill -9 among writes leaves every acknowledged note whole', async (t) => {
    const options = { ...using(freshDatabase()), cacheDir: server.cacheDir };
    const textOf = (number) => `${number} `.padEnd(4000, 'x');
    const acknowledged = [];
    let daemon = await serveDuring(t, sample('chain'), options);
    const { secret } = await share(daemon, first);
    let sent = 0;
    for (const count of [5, 20, 40]) {
        const write = async (target) => {
            while (acknowledged.length < count) {
                const body = { text: textOf(sent++), start_ns: run.start_ns };
                const answer = await ask(target, 'POST', `${FIRST}/notes`, { body });
                acknowledged.push(answer.body);
            }
            await target.stop('SIGKILL');
        };
        await Promise.allSettled(Array(4).fill(daemon).map(write));
        daemon = await serveDuring(t, sample('chain'), options);
        const { notes } = (await ask(daemon, 'GET', `${FIRST}/notes`, { secret })).body;
        assert.ok(acknowledged.length >= count);
        for (const note of acknowledged)
            assert.deepEqual(
                notes.find(({ id }) => id === note.id),
                note,
            );
        for (const { text } of notes) assert.equal(text, textOf(parseInt(text)));
    }
});

test('a newer or foreign database is refused by name, and left as it is', async (t) => {
    const [newer, foreign, junk] = [freshDatabase(), freshDatabase(), freshDatabase()];
    fs.copyFileSync(database, newer);
    sql(newer, 'PRAGMA user_version = 999');
    sql(foreign, 'CREATE TABLE recipes(name)');
    fs.writeFileSync(junk, 'not a database\n'.repeat(100));
    for (const [file, cause] of [
        [newer, 'written by a newer critline'],
        [foreign, 'not the database of a critline daemon'],
        [junk, 'file is not a database'],
    ]) {
        const before = fs.readFileSync(file);
        await assert.rejects(serveDuring(t, sample('chain'), using(file)), ({ message }) =>
            message.includes(`${file}: ${cause}`),
        );
        assert.deepEqual(fs.readFileSync(file), before);
    }
});
