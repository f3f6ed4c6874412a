// Profiles that are replaced, deleted or overwritten while they are served, or edited with sqlite3.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { answer, holdPass, report } from '../support/answers.js';
import { importRun, query, queryValue, start, waitFor } from '../support/critline.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';
import { openFiles, serveDuring, startServer } from '../support/server.js';

const original = importRun(sample('stencil-2node'));
const other = importRun(sample('chain'));
const edit = (profile, sql) => execFileSync('sqlite3', [profile, sql]);

function copyOf(profile) {
    const copy = path.join(tempFolder(), path.basename(profile));
    fs.copyFileSync(profile, copy);
    return copy;
}

/** A profile that has lost its name keeps results under TMPDIR, where the next test would find them. */
const serve = (t, inputs) => serveDuring(t, inputs, { env: { TMPDIR: tempFolder() } });

const reference = await startServer(original);
after(() => reference.stop());
const { id } = reference.profiles[0];
const task = queryValue(original, "SELECT id FROM named_intervals WHERE name = 'stencil'");
const track = queryValue(original, `SELECT track_id FROM intervals WHERE id = ${task}`);
const memory = (await reference.profile('/memories')).memories[0].track_id;
const CAPTURES = { profile: id, interval: task, memory, level: 24, index: 0, result: 'slack' };
const QUERIES = {
    listSegments: `track=${track}`,
    getUtilization: 'group=CPU',
    getTile: `lanes=${track}.0`,
    getNames: 'node=1',
    listIntervalSources: `ids=${task}`,
    getModels: `size=1${[2, 3, 4, 5].map((size) => `&run=${size}=${id}`).join('')}`,
    getWhatIf: 'scale=stencil=0.5',
    getDiff: `to=${id}`,
    search: 'q=kind:task',
    searchSpans: 'q=kind:task&pixels=100',
    getSelection: 'q=top(2)',
};
const SQL = "SELECT count(*), sum(value) FROM metadata WHERE key = 'slack_ns'";

/** These tell of the daemon's own state, and not of what is in the profile. */
const NOT_OF_THE_CONTENT = /\/(sharing|version|shares|notes|views|work|passes)\b/;

const routes = Object.entries((await reference.api('/openapi.json')).paths)
    .filter(([route]) => route.startsWith('/profiles/{profile}') && !NOT_OF_THE_CONTENT.test(route))
    .filter(([, { get }]) => get)
    .map(([route, { get }]) => {
        const filled = route.replace(/{(\w+)}/g, (_, name) => CAPTURES[name]);
        return [`/api/v1${filled}?${QUERIES[get.operationId] ?? ''}`];
    });
routes.push([
    `/api/v1/profiles/${id}/query`,
    { method: 'POST', body: JSON.stringify({ sql: SQL }) },
]);

/** Asks all at once, so that the server needs readers that it did not have before. */
function askEverything(server) {
    return Promise.all(
        routes.map(async ([route, init]) => {
            const response = await server.fetch(route, init);
            const isJson = response.headers.get('content-type') === 'application/json';
            const body = isJson ? await response.json() : { bytes: await response.arrayBuffer() };
            delete body.elapsed_ms;
            return { route, status: response.status, body };
        }),
    );
}

await askEverything(reference);
const expected = await askEverything(reference);

async function assertAsItWas(server, change = (same) => same) {
    await askEverything(server);
    for (const [place, got] of (await askEverything(server)).entries()) {
        assert.equal(got.status, 200, `${got.route}: ${JSON.stringify(got.body)}`);
        assert.deepEqual(change(got), change(expected[place]));
    }
}

const waitsForSlack = (running) => openFiles(running).some((file) => file.endsWith('.slack.lock'));
const storedIn = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith('.db'));
const timesIn = (folder) =>
    storedIn(folder).map((name) => fs.statSync(`${folder}/${name}`).mtimeMs);

test('after a new import to its name, each has its own answers and its own results', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, profile);
    report(['import', sample('chain'), '-o', profile]);
    const findings = answer('report', profile);
    const times = timesIn(`${profile}.results`);

    assert.ok(routes.length > 20);
    await assertAsItWas(server);
    assert.deepEqual(answer('report', profile), findings);
    assert.deepEqual(findings, answer('report', other));
    assert.deepEqual(timesIn(`${profile}.results`), times);
});

test('after its folder is deleted, every route answers as it did', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, profile);
    await server.profile('/critical-path');
    fs.rmSync(path.dirname(profile), { recursive: true });
    await assertAsItWas(server);
    assert.ok(!fs.existsSync(path.dirname(profile)));
});

test('a pass that was under way when the folder went still answers', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, profile);
    const release = await holdPass(t, profile, 'slack');
    const asking = server.profile('/results/slack');
    await waitFor('the pass', () => waitsForSlack(server));
    fs.rmSync(path.dirname(profile), { recursive: true });
    release();
    assert.deepEqual(await asking, await reference.profile('/results/slack'));
});

test('once it is overwritten, every route says so, and nothing is stored', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, [profile, other]);
    await server.profile('/tracks');
    fs.writeFileSync(profile, fs.readFileSync(other));

    for (const { route, status, body } of await askEverything(server))
        assert.deepEqual([status, body.error?.code], [409, 'profile_changed'], route);
    const [listed] = (await server.api('/profiles')).profiles;
    assert.match(`${listed.state}: ${listed.error}`, /^failed: .*another run was written over it/);
    const beside = `/api/v1/profiles/${server.profiles[1].id}`;
    for (const route of [`diff?to=${id}`, `models?${QUERIES.getModels}`])
        assert.equal((await server.fetch(`${beside}/${route}`)).status, 409, route);
    assert.deepEqual(fs.existsSync(`${profile}.results`) ? storedIn(`${profile}.results`) : [], []);
});

test('after `touch` or an added index, every route answers as it did', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, [profile]);
    await askEverything(server);
    fs.utimesSync(profile, 1, 1);
    await assertAsItWas(server);

    edit(profile, 'CREATE INDEX by_name ON intervals(name_index)');
    for (const { route, status } of await askEverything(server)) assert.equal(status, 200, route);
    assert.ok((await server.profile()).warnings.some(({ code }) => code === 'edited'));
});

/** The same size and the same layout, so that reading on gives no error, but only wrong numbers. */
const shorten = (profile) =>
    edit(profile, 'UPDATE intervals SET duration_ns = duration_ns - 1 WHERE duration_ns > 999');

test('nor is what was overwritten in the middle of a request answered or stored', async (t) => {
    const profile = copyOf(original);
    const server = await serve(t, profile);
    const release = await holdPass(t, profile, 'slack');
    const asking = server.fetch(`/api/v1/profiles/${id}/results/slack`);
    await waitFor('the pass', () => waitsForSlack(server));
    shorten(profile);
    release();
    assert.equal((await asking).status, 409);
    assert.ok(!storedIn(`${profile}.results`).includes('slack.db'));
});

test('a command fails if its profile is overwritten while it works', async (t) => {
    const profile = copyOf(original);
    const release = await holdPass(t, profile, 'slack');
    const command = start(['slack', profile, '--json']);
    await waitFor('the pass', () => waitsForSlack(command));
    shorten(profile);
    release();
    assert.equal((await command.exit).status, 1);
    assert.equal(command.stdout, '');
    assert.match(command.stderr, /profile\.db: the file was changed/);
});

test('an edit gives a warning, new results and a new fingerprint, but keeps the id', async (t) => {
    const profile = copyOf(original);
    const before = report(['stats', profile, '--json']);
    assert.doesNotMatch(before.stderr, /edited/);
    edit(profile, "UPDATE names SET name = 'renamed' WHERE name = 'stencil'");

    const { stdout, stderr } = report(['stats', profile, '--json']);
    assert.match(stderr, /warning: SQLite has written to this profile .*\[edited\]/);
    assert.equal(stdout, before.stdout.replaceAll('"stencil"', '"renamed"'));
    assert.ok(answer('report', profile).import_warnings.some(({ code }) => code === 'edited'));

    const server = await serve(t, profile);
    const { fingerprint } = await reference.profile();
    const info = await server.profile();
    assert.equal(info.id, id);
    assert.notEqual(info.fingerprint, fingerprint);
    assert.ok(info.warnings.some(({ code }) => code === 'edited'));
    const names = `/api/v1/profiles/${id}/names?node=0&v=`;
    assert.equal((await server.fetch(names + fingerprint)).status, 409);
    assert.equal((await server.fetch(names + info.fingerprint)).status, 200);
});

test('profiles of format 1 that share a stored fingerprint share no results', needsShared, () => {
    const [first, second] = ['chain', 'kineto'].map((name) => {
        const profile = path.join(tempFolder(), 'old.db');
        fs.writeFileSync(
            profile,
            gunzipSync(fs.readFileSync(`${shared}/releases/0.1/${name}.db.gz`)),
        );
        return profile;
    });
    const [wanted, own] = [first, second].map((one) =>
        queryValue(one, 'SELECT fingerprint FROM profile'),
    );
    const bytes = fs.readFileSync(second);
    bytes.write(wanted, bytes.indexOf(own));

    assert.doesNotMatch(report(['stats', first]).stderr, /edited/);
    fs.writeFileSync(first, bytes);
    assert.deepEqual(answer('stats', first), answer('stats', second));
});

test('indexes in any order, ANALYZE and VACUUM change no answer', async (t) => {
    const profile = copyOf(original);
    const indexes = query(
        profile,
        `SELECT s.name AS owner, json_group_array(c.name) AS columns FROM sqlite_schema s,
         pragma_table_xinfo(s.name) c WHERE s.type = 'table' GROUP BY 1`,
    ).flatMap(({ owner, columns }) => {
        // Each column leads an index that covers the table, and runs backwards.
        const all = JSON.parse(columns).map((name) => `"${name}" DESC`);
        return all.flatMap((first, place) => [
            `CREATE INDEX ${owner}_by_${place} ON ${owner}(${first});`,
            `CREATE INDEX ${owner}_all_by_${place} ON ${owner}(${first}, ${all});`,
        ]);
    });
    edit(profile, `BEGIN; ${indexes.join('')} CREATE TABLE mine(note); COMMIT; ANALYZE`);
    edit(profile, 'PRAGMA page_size = 1024; PRAGMA auto_vacuum = FULL; VACUUM');
    await assertAsItWas(await serve(t, profile), ({ route, body }) => {
        const sameAnyway = (key, value) => {
            if (key === 'fingerprint') return undefined;
            return Array.isArray(value) ? value.filter((item) => item?.code !== 'edited') : value;
        };
        return { route, bytes: body.bytes, rest: JSON.parse(JSON.stringify(body, sameAnyway)) };
    });
});
