// Downloading a run from the daemon, as a page or a site.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { importRun, waitFor } from '../support/critline.js';
import { holdExports } from '../support/held-export.js';
import { put } from '../support/library.js';
import { sample, tempFolder } from '../support/paths.js';
import { childrenOf, openFiles, startServer } from '../support/server.js';
import { add, ask, share } from '../support/sharing.js';
import { openAnswers } from '../support/site-answers.js';

const scratch = tempFolder();
const profile = put(tempFolder(), 'my run.db', fs.readFileSync(importRun(sample('ranges'))));
const server = await startServer(profile, { flags: ['--tmpdir', scratch, '--jobs', '1'] });
after(() => server.stop());

const route = (query, from = server) => `/profiles/${from.profiles[0].id}/export?${query}`;
const post = (query, signal, from = server) =>
    from.fetch(`/api/v1${route(query, from)}`, { method: 'POST', signal });
const leftOver = () => fs.readdirSync(scratch).filter((name) => name.includes('download'));

/** The answers of a site that the route gives. */
async function downloadSite(query, from = server) {
    const response = await post(`as=site&${query}`, undefined, from);
    assert.equal(response.status, 200, await response.clone().text());
    assert.equal(response.headers.get('content-disposition'), 'attachment');
    const zip = put(tempFolder(), 'site.zip', Buffer.from(await response.arrayBuffer()));
    execFileSync('unzip', ['-q', zip], { cwd: path.dirname(zip) });
    return openAnswers(
        path.join(path.dirname(zip), query.includes('start_ns') ? 'my run-part' : 'my run'),
    );
}

test('only the owner may export, and a wrong request says why', async () => {
    const { secret } = await share(server);
    assert.equal((await ask(server, 'POST', route('as=page'), { secret })).status, 403);
    assert.equal((await ask(server, 'POST', route('as=page'), { secret: null })).status, 401);
    assert.equal((await post('as=page&start_ns=5&stop_ns=5')).status, 400);
    const { status, body } = await ask(server, 'POST', route('as=page&start_ns=-9&stop_ns=-5'));
    assert.deepEqual([status, body.error.code], [422, 'export_failed']);
    assert.deepEqual(leftOver(), []);
});

test('a site has the notes, unless they are declined, and a window has less', async () => {
    const { start_ns: start, stop_ns: stop, interval_count: count } = await server.profile();
    await add(server, 'notes', { text: 'look here', start_ns: start, stop_ns: stop });
    const whole = await downloadSite('');
    assert.equal((await whole('')).interval_count, count);
    assert.equal((await whole('/notes')).notes[0].text, 'look here');

    const middle = Math.round((start + stop) / 2);
    const part = await downloadSite(`notes=no&start_ns=${middle}&stop_ns=${stop}`);
    assert.ok((await part('')).start_ns >= middle);
    assert.deepEqual((await part('/notes')).notes, []);
});

test('a served part of a run is exported with its own notes', async (t) => {
    const part = await startServer(profile, { flags: ['--start-trim', '1000'] });
    t.after(() => part.stop());
    const { start_ns, stop_ns } = await part.profile();
    await add(part, 'notes', { text: 'in the part', start_ns, stop_ns });
    const { notes } = await (await downloadSite('', part))('/notes');
    assert.deepEqual(
        notes.map((note) => note.text),
        ['in the part'],
    );
});

test('exports take turns, and a hang-up or a crash leaves nothing', async (t) => {
    await holdExports(t, profile);
    const abandoned = put(scratch, 'critline-download-old/site.zip', 'x');
    fs.utimesSync(path.dirname(abandoned), 0, 0);
    const client = new AbortController();
    const first = post('as=site', client.signal);
    const child = await waitFor('the child', () => childrenOf(server)[0]);
    const second = post('as=site');
    await waitFor('the queue', async () => (await server.profile('/work')).work.length === 2);
    assert.deepEqual(childrenOf(server), [child]);
    assert.match(fs.readFileSync(`/proc/${child}/cmdline`, 'utf8'), /--jobs=1\0/);

    client.abort();
    await assert.rejects(first);
    const next = await waitFor('the next', () => childrenOf(server).find((id) => id !== child));
    process.kill(next, 'SIGKILL');
    const crashed = await second;
    assert.equal(crashed.status, 500);
    assert.match((await crashed.json()).error.message, /export was ended by a signal/);
    await waitFor('the log', () => server.stderr.includes('export was ended by a signal'));
    assert.deepEqual([childrenOf(server), leftOver()], [[], []]);
});

test('the served run is exported and queried even after its file was replaced', async () => {
    const { interval_count: count } = await server.profile();
    fs.renameSync(
        put(path.dirname(profile), 'new', fs.readFileSync(importRun(sample('chain')))),
        profile,
    );
    assert.equal((await (await downloadSite(''))('')).interval_count, count);
    const kept = fs.readdirSync(`${scratch}/critline-results-${process.geteuid()}`, {
        recursive: true,
    });
    assert.ok(
        kept.some((name) => name.endsWith('/statistics.db')),
        "the export's passes are kept",
    );
    const body = { sql: 'SELECT count(*), (SELECT count(*) > 0 FROM steps) FROM intervals' };
    const answer = await ask(server, 'POST', `/profiles/${server.profiles[0].id}/query`, { body });
    assert.deepEqual(answer.body.rows, [[count, 1]]);
    await waitFor('the close', () => !openFiles(server).some((file) => file.includes('download')));
});
