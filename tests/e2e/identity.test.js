// Notes, views and links belong to a run's content: see docs/versions.md.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { unpack } from '../releases/script.js';
import { importRun, queryValue, run, waitFor } from '../support/critline.js';
import { operator } from '../support/kineto.js';
import { pack, put } from '../support/library.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { add, ask, share } from '../support/sharing.js';
import { awaitEntry, replace, twoImports } from '../support/versions.js';

const log = (name) => fs.readFileSync(path.join(sample(name), 'prof_0.gz'));
const trace = (name) => JSON.stringify({ traceEvents: [operator(name, 10, 20)] });
const contentOf = (profile) =>
    JSON.parse(queryValue(profile, "SELECT json FROM results WHERE key = 'content_id'"));
const chain = importRun(sample('chain'));
const consume = queryValue(chain, "SELECT min(id) FROM named_intervals WHERE name = 'consume'");

const serveLibrary = (t, folder, ...flags) =>
    serveDuring(t, [], { flags: ['--library', folder, '--poll', '1', '--token', 'own', ...flags] });
const serve = (t, inputs, database) =>
    serveDuring(t, inputs, { flags: ['--database', database, '--token', 'own'] });
const newDatabase = () => path.join(tempFolder(), 'daemon.db');
const listOf = async (server, id, list) => (await server.api(`/profiles/${id}/${list}`))[list];
const texts = async (server, id) => (await listOf(server, id, 'notes')).map(({ text }) => text);
const statusOf = async (server, route, secret) =>
    (await ask(server, 'GET', route, { secret })).status;
const seenBy = async (server, secret) =>
    (await ask(server, 'GET', '/profiles', { secret })).body.profiles;
const versionsOf = async (server) => (await server.api('/versions')).versions;

/** The fields of the address that a link leads to, or null if it leads nowhere. */
async function follow(server, secret) {
    const { status, body } = await server.raw(`/s/${secret}`);
    if (status !== 200) return null;
    return new URLSearchParams(/#(p=[^"]*)/.exec(body)[1].replaceAll('&amp;', '&'));
}

test('a content id goes by the logs alone, and never changes', () => {
    assert.equal(contentOf(chain), '68885e9d1583327ad9267c15');
    assert.equal(
        contentOf(importRun(path.join(root, 'tests/otf2/late-thread'))),
        '6621f5c478d05a970da79e79',
    );
    const folder = tempFolder();
    const spy = '[0 - 7f00]    0.000100 {3}{legion_spy}: Legion Spy Detailed Logging\n';
    put(folder, 'spied/spy_0.log', spy);
    const alike = [
        put(folder, 'plain/other-name', gunzipSync(log('chain'))),
        put(folder, 'run.zip', pack([['a/prof_0.gz', log('chain')]], 'zip')),
        path.dirname(put(folder, 'spied/prof_0.gz', log('chain'))),
    ];
    for (const input of alike) assert.equal(contentOf(importRun(input)), contentOf(chain), input);
});

describe('a run and its additions', { concurrency: 4 }, () => {
    test('stay together through a rerun, a move and a restart of a library', async (t) => {
        const folder = tempFolder();
        put(folder, 'nightly/prof_0.gz', log('chain'));
        put(folder, 'circuit/trace.json', trace('step'));
        put(folder, 'unused/trace.json', trace('none'));
        const server = await serveLibrary(t, folder);
        const [old, circuit] = await Promise.all(
            ['nightly', 'circuit'].map((name) => awaitEntry(server, name)),
        );
        await add(server, 'notes', { text: 'slow', interval_id: consume }, old);
        await add(server, 'notes', { text: 'base', interval_id: 1 }, circuit);
        const { secret } = await share(server, old);
        assert.deepEqual([(await server.api('/versions')).used, await versionsOf(server)], [0, []]);

        put(folder, 'nightly/prof_0.gz', log('imbalance'));
        fs.renameSync(path.join(folder, 'circuit'), path.join(folder, 'baseline'));
        fs.rmSync(path.join(folder, 'unused'), { recursive: true });
        const fresh = await awaitEntry(server, 'nightly', old);
        assert.deepEqual(await texts(server, (await awaitEntry(server, 'baseline')).id), ['base']);
        assert.equal(fresh.id, old.id);
        assert.deepEqual(await texts(server, fresh.id), []);
        await server.stop('SIGKILL');

        const again = await serveLibrary(t, folder);
        const [note] = await listOf(again, old.content_id, 'notes');
        const pinnedTo = await again.api(
            `/profiles/${old.pinned_id}/intervals/${note.interval_id}`,
        );
        assert.equal(pinnedTo.name, 'consume');
        assert.equal((await follow(again, secret)).get('p'), old.pinned_id);
        const seen = (await seenBy(again, secret)).map((entry) => entry.content_id);
        assert.deepEqual(seen, [old.content_id]);
        const refused = [fresh.id, fresh.content_id, `${fresh.id}/version`]
            .concat(`${old.content_id}/diff?to=${fresh.id}`)
            .map((rest) => `/profiles/${rest}`);
        for (const route of [...refused, '/versions'])
            assert.equal(await statusOf(again, route, secret), 403, route);
        const route = `/profiles/${old.pinned_id}/version`;
        const told = (await ask(again, 'GET', route, { secret })).body;
        assert.deepEqual([told.state, told.newer], ['current', null]);
        const { state, newer } = await again.api(route);
        assert.deepEqual([state, newer.id], ['earlier', fresh.pinned_id]);

        const { used, versions } = await again.api('/versions');
        const rows = versions.map((row) => [row.id, row.state, row.size, row.link_count]);
        assert.deepEqual(rows, [[old.pinned_id, 'kept', used, 1]]);
        assert.equal((await ask(again, 'DELETE', `/versions/${circuit.pinned_id}`)).status, 404);
        assert.equal((await ask(again, 'DELETE', `/versions/${old.pinned_id}`)).status, 200);
        assert.equal(await statusOf(again, '/profiles', secret), 401);
        assert.equal(await statusOf(again, `/profiles/${old.content_id}`), 404);
        assert.equal((await again.api('/versions')).used, 0);
    });

    test('outlast a profile that is overwritten in place, as far as the quota goes', async (t) => {
        const folder = tempFolder();
        const runs = ['a', 'b', 'c'].map((name) => importRun(put(tempFolder(), 't', trace(name))));
        const file = put(folder, 'run.db', fs.readFileSync(runs[0]));
        const server = await serveLibrary(t, folder, '--max-kept', `${fs.statSync(file).size}`);
        const first = await awaitEntry(server, 'run.db');
        const link = await share(server, first);
        fs.writeFileSync(file, fs.readFileSync(runs[1]));
        const interval = `/profiles/${first.content_id}/intervals/1`;
        assert.equal((await ask(server, 'GET', interval, link)).body.name, 'a');
        assert.notEqual(await statusOf(server, `/profiles/${first.id}`, link.secret), 200);

        const second = await awaitEntry(server, 'run.db', first);
        await add(server, 'views', { name: 'kept' }, second);
        replace(file, runs[2]);
        await awaitEntry(server, 'run.db', second);
        const states = async () => `${(await versionsOf(server)).map(({ state }) => state)}`;
        await waitFor('the drop', async () => (await states()) === 'kept,dropped', 100);
        assert.equal((await server.api(`/profiles/${second.content_id}/intervals/1`)).name, 'b');
        assert.match(`${(await server.raw(`/s/${link.secret}`)).body}`, /shared run is not here/);
        assert.deepEqual(await seenBy(server, link.secret), []);

        put(folder, 'back.db', fs.readFileSync(runs[0]));
        await awaitEntry(server, 'back.db');
        assert.equal((await ask(server, 'GET', interval, link)).body.name, 'a');
    });

    test('are not shared by two traces of one name and size, outside a library', async (t) => {
        const [a, b] = ['aaa', 'bbb'].map((name) => put(tempFolder(), 'trace.json', trace(name)));
        const database = newDatabase();
        const first = await serve(t, a, database);
        await add(first, 'notes', { text: 'of a', interval_id: 1 });
        const { secret } = await share(first);
        const second = await serve(t, b, database);
        const { id } = second.profiles[0];
        assert.equal(id, first.profiles[0].id);
        assert.deepEqual([await texts(second, id), await follow(second, secret)], [[], null]);
        assert.equal(await statusOf(second, `/profiles/${id}`, secret), 403);

        const copies = await serve(
            t,
            [importRun(a), put(tempFolder(), 'x', trace('aaa'))],
            database,
        );
        for (const copy of copies.profiles)
            assert.deepEqual(await texts(copies, copy.id), ['of a']);
        assert.equal((await seenBy(copies, secret)).length, 1);
    });

    test('do not reach the whole run from a cut, nor the original from an edited copy', async (t) => {
        const [cut, edited] = ['cut.db', 'public.db'].map((name) => path.join(tempFolder(), name));
        assert.equal(run(['export', chain, '--least-call', '1s', '-o', cut]).status, 0);
        fs.copyFileSync(chain, edited);
        execFileSync('sqlite3', [edited, "UPDATE nodes SET host = 'blank'"]);
        const folder = tempFolder();
        for (const file of [cut, edited]) put(folder, path.basename(file), fs.readFileSync(file));
        put(folder, 'lone.json', trace('a'));
        const server = await serveLibrary(t, folder);
        await awaitEntry(server, 'lone.json');
        const linkTo = async (name) => share(server, await awaitEntry(server, name));
        const [toCut, toEdited] = [await linkTo('cut.db'), await linkTo('public.db')];
        put(folder, 'secret.db', fs.readFileSync(chain));
        const whole = await awaitEntry(server, 'secret.db');
        const toWhole = await linkTo('secret.db');
        for (const { secret } of [toCut, toEdited]) {
            for (const id of [whole.id, whole.content_id, whole.pinned_id])
                assert.equal(await statusOf(server, `/profiles/${id}`, secret), 403, id);
        }
        const blanked = await awaitEntry(server, 'public.db');
        assert.equal(await statusOf(server, `/profiles/${blanked.pinned_id}`, toWhole.secret), 403);

        fs.rmSync(path.join(folder, 'public.db'));
        fs.renameSync(path.join(folder, 'secret.db'), path.join(folder, 'renamed.db'));
        await awaitEntry(server, 'renamed.db');
        assert.equal((await follow(server, toEdited.secret)).get('p'), blanked.pinned_id);
        assert.equal(
            await statusOf(server, `/profiles/${blanked.pinned_id}`, toEdited.secret),
            200,
        );
        const names = (await seenBy(server, toWhole.secret)).map(({ name }) => name);
        assert.deepEqual(names, ['secret.db']);
    });

    test('keep their earlier version through another database, a full quota and a move', async (t) => {
        const folder = tempFolder();
        const files = ['a', 'b'].map((name) => put(folder, `${name}/trace.json`, trace(name)));
        const flags = ['--max-kept', `${fs.statSync(importRun(files[0])).size + 1000}`];
        const server = await serveLibrary(t, folder, ...flags);
        const [a, b] = await Promise.all(['a', 'b'].map((name) => awaitEntry(server, name)));
        await add(server, 'notes', { text: 'of a', interval_id: 1 }, a);
        const { secret } = await share(server, b);
        await server.stop();
        fs.rmSync(files[0]);

        const other = await serveLibrary(t, folder, '--database', newDatabase());
        await other.stop();
        assert.match(other.stderr, /does not know \(2\)/);
        const moved = path.join(tempFolder(), 'moved');
        fs.renameSync(folder, moved);
        fs.utimesSync(`${moved}/b/trace.json`, new Date(), new Date(2020, 0));
        const again = await serveLibrary(t, moved, ...flags);
        await awaitEntry(again, 'b');
        await waitFor('one file for both', async () => {
            const { used, quota } = await again.api('/versions');
            return used <= quota;
        });
        const states = (await versionsOf(again)).map(({ id, state }) => [id, state]);
        assert.deepEqual(states, [[a.pinned_id, 'kept']]);

        fs.writeFileSync(`${moved}/b/trace.json`, trace('c'));
        const isBusy = async () => (await again.api('/profiles')).profiles[0].state !== 'ready';
        await waitFor('the new entry', isBusy, 100);
        assert.equal((await ask(again, 'DELETE', `/library/${b.id}`)).status, 200);
        assert.equal(await statusOf(again, '/profiles', secret), 401);
    });

    test('find their intervals in an import with other ids, or say that they cannot', async (t) => {
        const { earlier, later, wanted, decoy } = twoImports();
        assert.notEqual(wanted[0], wanted[1]);
        const database = newDatabase();
        const first = await serve(t, earlier, database);
        await add(first, 'notes', { text: 'found', interval_id: wanted[0] });
        const before = await add(first, 'notes', { text: 'lost', interval_id: decoy });
        const trackOf = async (server, id) => (await server.profile(`/intervals/${id}`)).track_id;
        const view = (id, track, lost) =>
            `v=1&sel=${id}&moment=${id},45&keep=${lost}${id}&open=all,${track}&q=sel%3D2`;
        const made = view(wanted[0], await trackOf(first, wanted[0]), `${decoy},`);
        assert.equal((await add(first, 'views', { name: 'v', view: made })).view, made);
        const { secret } = await share(first, undefined, { view: made });

        const second = await serve(t, later, database);
        const { id } = second.profiles[0];
        const [found, lost] = await listOf(second, id, 'notes');
        assert.deepEqual([found.interval_id, found.interval_lost], [wanted[1], false]);
        assert.deepEqual(lost, { ...before, interval_id: null, interval_lost: true });
        const [carried] = await listOf(second, id, 'views');
        const expected = view(wanted[1], await trackOf(second, wanted[1]), '');
        assert.deepEqual([carried.view, carried.ids_lost], [expected, true]);
        const fields = await follow(second, secret);
        assert.deepEqual([fields.get('sel'), fields.get('lost')], [`${wanted[1]}`, '1']);
        assert.equal(await statusOf(second, `/profiles/${first.profiles[0].pinned_id}`), 409);
    });
});

describe('what release 0.1 stored', { concurrency: 4 }, () => {
    const [NIGHTLY, KEPT] = ['7e308d7680db5f8a', '93b928ff78ae5d73'];
    const LINKS = { [NIGHTLY]: '332eaypurfchewkolqk5c6phra', [KEPT]: 'c2piyv4ei72xic6cpwtn5m6qso' };
    const stored = () => path.join(unpack('0.1'), 'library');
    const sql = (folder, text) => execFileSync('sqlite3', [`${folder}/.critline/daemon.db`, text]);

    test('follows its run when that is moved, and so imported anew', async (t) => {
        const folder = stored();
        sql(
            folder,
            `ALTER TABLE shares ADD COLUMN shows_code INTEGER NOT NULL DEFAULT 0;
             PRAGMA user_version = 2`,
        );
        fs.renameSync(path.join(folder, 'nightly'), path.join(folder, 'moved'));
        const server = await serveLibrary(t, folder);
        const moved = await awaitEntry(server, 'moved');
        const [note] = await listOf(server, moved.id, 'notes');
        const interval = await server.api(`/profiles/${moved.id}/intervals/${note.interval_id}`);
        assert.deepEqual([interval.start_ns, interval.stop_ns], [631573926, 1986854227]);
        assert.equal((await follow(server, LINKS[NIGHTLY])).get('p'), moved.pinned_id);
        assert.deepEqual(await versionsOf(server), []);
    });

    test('keeps the notes of a profile for a new import of its logs, outside a library', async (t) => {
        const database = newDatabase();
        const folder = stored();
        const [old] = fs
            .readdirSync(`${folder}/.critline/imported`)
            .filter((f) => f.startsWith(NIGHTLY));
        const first = await serve(t, `${folder}/.critline/imported/${old}`, database);
        await add(first, 'notes', { text: 'old', interval_id: 1 });
        const inputs = [importRun(`${folder}/nightly`), sample('chain-slow-decoy')];
        const second = await serve(t, inputs, database);
        const notes = await Promise.all(second.profiles.map(({ id }) => texts(second, id)));
        assert.deepEqual(notes, [['old'], []]);

        // As a daemon would that had the new import before there was an alias.
        await second.stop();
        execFileSync('sqlite3', [
            database,
            `INSERT INTO notes(profile, text, start_ns, stop_ns, created)
             SELECT content, 'new', 0, 0, 0 FROM aliases;
             INSERT INTO revisions SELECT content, 1 FROM aliases`,
        ]);
        const third = await serve(t, inputs[0], database);
        assert.deepEqual(await texts(third, third.profiles[0].id), ['old', 'new']);
    });

    test('does not pass to a run that has taken its place', async (t) => {
        const folder = stored();
        sql(
            folder,
            `ALTER TABLE shares ADD COLUMN shows_code INTEGER NOT NULL DEFAULT 0;
             CREATE TABLE run_ids(first_log TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE);
             CREATE TABLE groupings(scope TEXT PRIMARY KEY, is_one INTEGER NOT NULL);
             PRAGMA user_version = 3`,
        );
        put(folder, 'nightly/prof_0.gz', log('imbalance'));
        put(folder, 'kept.db', fs.readFileSync(importRun(put(tempFolder(), 't', trace('a')))));
        const server = await serveLibrary(t, folder);
        for (const id of [NIGHTLY, KEPT]) {
            assert.deepEqual(await texts(server, id), []);
            assert.equal(await statusOf(server, `/profiles/${id}`, LINKS[id]), 403);
        }
        const earlier = (await follow(server, LINKS[NIGHTLY])).get('p');
        assert.deepEqual(await texts(server, earlier), ['look here']);
        assert.equal(await follow(server, LINKS[KEPT]), null);

        const withheld = await listOf(server, KEPT, 'withheld');
        assert.deepEqual(
            withheld.map(({ list }) => list),
            ['notes', 'shares', 'views'],
        );
        await ask(server, 'POST', `/profiles/${KEPT}/withheld/notes/${withheld[0].id}`);
        await ask(server, 'DELETE', `/profiles/${KEPT}/withheld/views/${withheld[2].id}`);
        assert.deepEqual(await texts(server, KEPT), ['look here']);
        assert.deepEqual(await listOf(server, KEPT, 'withheld'), [withheld[1]]);
    });

    test('withholds a link whose file came later, until a note or the owner vouches', async (t) => {
        for (const hasNote of [true, false]) {
            // Unpacking keeps the dates of the files, as `mv` does.
            const folder = stored();
            if (!hasNote) sql(folder, 'DELETE FROM notes');
            fs.rmSync(`${folder}/.critline/lock`);
            fs.utimesSync(`${folder}/nightly/prof_0.gz`, new Date(), new Date(2020, 0));
            const server = await serveLibrary(t, folder);
            assert.ok(await follow(server, LINKS[NIGHTLY]), 'the import vouches for touched logs');
            assert.equal(Boolean(await follow(server, LINKS[KEPT])), hasNote);
            assert.equal((await listOf(server, KEPT, 'views')).length, 1);
            if (hasNote) continue;

            assert.match(server.stderr, /kept.db: .* withheld \(1\)/);
            assert.match(`${(await server.raw(`/s/${LINKS[KEPT]}`)).body}`, /awaits its sender/);
            const [{ list, id }] = await listOf(server, KEPT, 'withheld');
            const confirm = (place, secret) =>
                ask(server, 'POST', `/profiles/${place}/withheld/${list}/${id}`, { secret });
            assert.equal((await confirm(KEPT, LINKS[KEPT])).status, 403);
            assert.equal((await confirm(NIGHTLY)).status, 404);
            assert.equal((await confirm(KEPT)).status, 200);
            assert.equal((await follow(server, LINKS[KEPT])).get('sel'), '1');
        }
    });

    test('finds the interval of a note that was made on the raw clock', async (t) => {
        const profile = path.join(unpack('0.1'), 'stencil-2node.db');
        const id = queryValue(profile, 'SELECT (node << 32) + 1 FROM nodes WHERE offset_ns');
        const database = newDatabase();
        const flags = ['--database', database, '--token', 'own', '--clock', 'raw'];
        const first = await serveDuring(t, profile, { flags });
        const raw = await add(first, 'notes', { text: 'raw', interval_id: id });
        const place = first.profiles[0].id;
        execFileSync('sqlite3', [
            database,
            `UPDATE notes SET profile = '${place}', anchors = NULL`,
        ]);
        const [note] = await listOf(await serve(t, profile, database), place, 'notes');
        assert.equal(note.interval_id, id);
        assert.notEqual(note.start_ns, raw.start_ns);
    });

    test('goes by the date of a container, unless the cache shows that it was only touched', async (t) => {
        const zip = put(tempFolder(), 'run.zip', pack([['trace.json', trace('a')]], 'zip'));
        for (const isCached of [false, true]) {
            const [database, cache] = [newDatabase(), tempFolder()];
            const flags = ['--database', database, '--token', 'own', '--cache-dir', cache];
            const first = await serveDuring(t, zip, { flags });
            const { secret } = await share(first);
            await first.stop();
            execFileSync('sqlite3', [
                database,
                "UPDATE shares SET profile = place, place = '', created = created - 3600",
            ]);
            const [entry] = fs.readdirSync(cache);
            if (isCached) fs.utimesSync(`${cache}/${entry}/profile.db`, 1e9, 1e9);
            fs.utimesSync(zip, 1e9, 1e9 + isCached);
            const second = await serveDuring(t, zip, { flags });
            assert.equal(Boolean(await follow(second, secret)), isCached);
        }
    });
});
