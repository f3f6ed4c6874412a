// A library checks a profile from elsewhere in another process before it reads it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, waitFor } from '../support/critline.js';
import { form, pack, put, settled, upload } from '../support/library.js';
import { sample, tempFolder } from '../support/paths.js';
import { childrenOf, serveDuring } from '../support/server.js';

const profile = importRun(sample('ranges'));
const sound = fs.readFileSync(profile);
const serve = (t, folder, poll = '1') =>
    serveDuring(t, [], { flags: ['--library', folder, '--poll', poll] });

/** It opens, since opening reads no page of this table. */
function damaged() {
    const [{ rootpage, page_size: size }] = query(
        profile,
        "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'dependencies'",
    );
    return Buffer.from(sound).fill(0xff, (rootpage - 1) * size, rootpage * size);
}

/** SQLite's own check of it takes minutes. */
function endless() {
    const file = put(tempFolder(), 'endless.db', sound);
    const slow = "printf('%.*c', 16e6, a) LIKE '%' || printf('%.*c', 20000, a) || 'b'";
    execFileSync('sqlite3', [
        file,
        `PRAGMA ignore_check_constraints = ON; CREATE TABLE t(a, b AS (1) NOT NULL);
        INSERT INTO t VALUES('a'); PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = replace(sql, '(1)', '(${slow.replaceAll("'", "''")})') WHERE name = 't'`,
    ]);
    return fs.readFileSync(file);
}

test('a damaged profile fails, whichever way it comes, and a pass is remembered', async (t) => {
    const folder = tempFolder();
    put(folder, 'sound.db', sound);
    put(folder, 'found.db', damaged());
    const server = await serve(t, folder);
    await upload(server, form([['sent.db', damaged()]]));
    await upload(server, form([['box.zip', pack([['packed.db', damaged()]], 'zip')]]));
    const entries = await settled(server);
    assert.equal(entries.length, 4);
    for (const { name, state, error } of entries) {
        assert.equal(state, name === 'sound.db' ? 'ready' : 'failed', name);
        if (error) assert.match(error, /\.db: (the profile is damaged|.*malformed)/);
    }
    assert.equal(fs.readdirSync(path.join(folder, '.critline/vetted')).length, 1);
});

test('a profile that is changed between two polls is checked again', async (t) => {
    const folder = tempFolder();
    const file = put(folder, 'run.db', sound);
    const server = await serve(t, folder, '1000');
    fs.writeFileSync(file, damaged());
    const response = await server.fetch(`/api/v1/profiles/${server.profiles[0].id}`);
    assert.match((await response.json()).error.message, /damaged|malformed/);
});

test('a check that hangs or dies harms nothing else', async (t) => {
    const server = await serve(t, tempFolder());
    const { id } = await upload(server, form([['endless.db', endless()]]));
    const isCheck = (pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--vet');
    const killed = await waitFor('the check', () => childrenOf(server).find(isCheck));
    process.kill(killed, 'SIGKILL'); // as a machine that is short of memory would
    await waitFor('the message', () => server.stderr.includes('no verdict'));
    const check = await waitFor('another check', () => childrenOf(server).find(isCheck));
    assert.equal((await server.api('/profiles')).profiles[0].progress.stage, 'checking');
    assert.equal((await server.fetch(`/api/v1/profiles/${id}`)).status, 409);

    process.kill(check, 'SIGPROF'); // as its timer would, ten seconds later
    assert.match((await settled(server))[0].error, /endless.db: .*more work than its size/);
    await upload(server, form([['sound.db', sound]]));
    assert.deepEqual((await settled(server)).map(({ state }) => state).sort(), ['failed', 'ready']);
});

test('the hard link that keeps an upload does not void its pass', async (t) => {
    const folder = tempFolder();
    const server = await serve(t, folder);
    const { id } = await upload(server, form([['sound.db', sound]]));
    await settled(server);
    await server.api(`/profiles/${id}/version`);
    assert.equal(fs.readdirSync(path.join(folder, '.critline/kept')).length, 1);
    await server.stop();
    await settled(await serve(t, folder));
    assert.equal(fs.readdirSync(path.join(folder, '.critline/vetted')).length, 1);
});
