// `critline serve --library`: what it finds, what it takes, and what outlasts a crash.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { describe, test } from 'node:test';

import { importRun, run, waitFor } from '../support/critline.js';
import { writeEndlessLog } from '../support/endless-log.js';
import { form, put } from '../support/library.js';
import { sample, tempFolder } from '../support/paths.js';
import { openFiles, serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

const profile = importRun(sample('ranges'));
const log = (name, node = 0) => fs.readFileSync(path.join(sample(name), `prof_${node}.gz`));
const states = ({ profiles }) => profiles.map(({ name, state }) => `${name} ${state}`).sort();
const kept = (folder, part) => fs.readdirSync(path.join(folder, '.critline', part));
const serve = (t, folder, flags = [], wait = true) =>
    serveDuring(t, [], { flags: ['--library', folder, '--poll', '1', ...flags], wait });
const change = (server, method, route, body) =>
    server.fetch(`/api/v1/library${route}`, { method, body });
const reaches = (server, ...expected) =>
    waitFor(
        expected.join(),
        async () => `${states(await server.api('/profiles'))}` === `${expected}`,
        50,
    );

function readIfThere(file) {
    try {
        return fs.readFileSync(file, 'utf8');
    } catch {
        return '';
    }
}

/** The id of a daemon's process whose first argument starts so. */
function childOf({ child }, word) {
    const tasks = `/proc/${child.pid}/task`;
    return fs
        .readdirSync(tasks)
        .flatMap((task) => readIfThere(`${tasks}/${task}/children`).split(' '))
        .find((pid) => pid && readIfThere(`/proc/${pid}/cmdline`).includes(`\0${word}`));
}

const importOf = (server) => childOf(server, 'import');

function hasEnded(pid) {
    try {
        return /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
        return true;
    }
}

describe('a library', { concurrency: 3 }, () => {
    test('finds runs and profiles, and keeps names and deletions over a restart', async (t) => {
        const folder = tempFolder();
        const source = put(folder, 'a/chain/prof_0.gz', log('chain'));
        put(folder, 'ranges.db', fs.readFileSync(profile));
        put(folder, 'ranges.db.results/stored.db', fs.readFileSync(profile));
        put(folder, 'bad/prof_0.gz', 'no log');
        fs.symlinkSync(profile, path.join(folder, 'link.db'));
        fs.symlinkSync(sample('chain'), path.join(folder, 'linked'));
        const first = await serve(t, folder);
        assert.deepEqual(states(first), ['a/chain ready', 'bad failed', 'ranges.db ready']);
        const named = (name) => first.profiles.find((entry) => entry.name === name);
        const chain = named('a/chain');
        assert.match(named('bad').error, /^bad\/prof_0.gz: /);
        assert.equal(chain.size, log('chain').length);
        assert.equal(chain.modified * 1000, new Date(2020, 0).getTime());
        assert.ok(chain.preview.busy_percent.some((percent) => percent > 0));
        assert.match(run(['serve', '--library', folder, '--port', '0']).stderr, /another critline/);

        const { id } = named('ranges.db');
        assert.equal((await change(first, 'PATCH', `/${id}`, '{"name":""}')).status, 400);
        assert.equal((await change(first, 'PATCH', `/${id}`, '{"name":"best"}')).status, 200);
        const route = `${first.origin}/api/v1/library/${chain.id}`;
        assert.equal((await fetch(route, { method: 'DELETE' })).status, 401);
        const link = await share(first, chain);
        assert.equal((await change(first, 'DELETE', `/${chain.id}`)).status, 200);
        assert.equal((await ask(first, 'GET', '/profiles', { secret: link.secret })).status, 401);
        assert.deepEqual(kept(folder, 'imported'), []);
        const { secret } = await share(first, { id });
        await first.stop('SIGKILL');

        const second = await serve(t, folder);
        const { body: shared } = await ask(second, 'GET', '/profiles', { secret });
        const { content_id, pinned_id } = named('ranges.db');
        const entry = { id, name: 'best', state: 'ready', content_id, pinned_id };
        assert.deepEqual(shared.profiles, [entry]);
        assert.deepEqual([shared.total, shared.library], [1, null]);
        assert.deepEqual(states(second), ['bad failed', 'best ready']);
        assert.equal((await second.api(`/profiles/${id}`)).name, 'best');
        assert.deepEqual(fs.readFileSync(source), log('chain'));
    });

    test('waits for a run that is being written, and notices one that goes', async (t) => {
        const folder = tempFolder();
        const server = await serve(t, folder);
        put(folder, 'run/prof_0.gz', log('stencil-2node'));
        await reaches(server, 'run importing');
        put(folder, 'run/prof_1.gz', log('stencil-2node', 1));
        await reaches(server, 'run ready');
        assert.equal((await server.api('/profiles')).profiles[0].preview.node_count, 2);
        fs.rmSync(path.join(folder, 'run'), { recursive: true });
        await reaches(server);
        await waitFor('the sweep', () => !kept(folder, 'imported').length);
    });

    test('takes uploads under a limit, and no name leaves its place', async (t) => {
        const folder = tempFolder();
        const server = await serve(t, folder, ['--max-upload', '2M']);
        const post = async (name, body) =>
            (await change(server, 'POST', `?name=${name}`, body)).status;
        const logs = [
            ['../../../prof_0.gz', log('stencil-2node')],
            ['..', log('stencil-2node', 1)],
        ];
        assert.equal(await post('pair', form(logs)), 201);
        assert.equal(await post('bare', fs.readFileSync(profile)), 201);
        assert.equal(await post('cut', fs.readFileSync(profile).subarray(0, 200)), 201);
        assert.equal(await post('twice', form([logs[0], logs[0]])), 400);
        assert.equal(await post('nothing', ''), 400);
        await reaches(server, 'bare ready', 'cut failed', 'pair ready');
        const [pair] = (await server.api('/profiles?q=PAI')).profiles;
        assert.equal(pair.preview.node_count, 2);
        assert.deepEqual(fs.readdirSync(folder), ['.critline']);

        const headers = { Authorization: `Bearer ${server.token}`, 'Content-Length': 3 << 20 };
        const refusal = await new Promise((resolve, reject) => {
            http.request(`${server.origin}/api/v1/library`, { method: 'POST', headers }, resolve)
                .on('error', reject)
                .flushHeaders();
        });
        refusal.destroy();
        assert.equal(refusal.statusCode, 413);
        assert.equal((await change(server, 'DELETE', `/${pair.id}`)).status, 200);
        assert.equal(kept(folder, 'uploads').length, 2);
        assert.deepEqual(kept(folder, 'drafts'), []);
    });

    test('keeps what it acknowledged, and nothing else, through kill -9', async (t) => {
        const folder = tempFolder();
        const endless = path.join(folder, 'endless.gz');
        fs.copyFileSync(writeEndlessLog(), endless);
        fs.utimesSync(endless, 1, 1);
        const first = await serve(t, folder, ['--jobs', '1'], false);
        const pid = await waitFor('the import', () => importOf(first));
        const { id } = await (await change(first, 'POST', '?name=queued', log('chain'))).json();
        const headers = { Authorization: `Bearer ${first.token}`, 'Content-Length': 1 << 20 };
        const half = http.request(`${first.origin}/api/v1/library`, { method: 'POST', headers });
        const dropped = new Promise((resolve) => half.on('error', resolve));
        half.write(log('chain'));
        await waitFor('both drafts', () => kept(folder, 'drafts').length === 2);
        await first.stop('SIGKILL');
        await dropped;
        await waitFor('the end of the import', () => hasEnded(pid));

        const second = await serve(t, folder, ['--jobs', '1'], false);
        const entry = async (query) => (await second.api(`/profiles?${query}`)).profiles[0];
        await waitFor('the upload', async () => (await entry(`id=${id}`)).state === 'ready');
        const again = await waitFor('the import', () => importOf(second));
        process.kill(Number(again), 'SIGKILL');
        await reaches(second, 'endless.gz failed', 'queued ready');
        assert.match((await entry('q=endless')).error, /ended by a signal/);
        assert.ok((await second.api(`/profiles/${id}`)).interval_count > 0);
        await waitFor('no drafts', () => !kept(folder, 'drafts').length);
        assert.equal(kept(folder, 'uploads').length, 1);
    });

    test('lists many profiles by cursor, and keeps few of them open', async (t) => {
        const folder = tempFolder();
        const content = fs.readFileSync(profile);
        for (let i = 0; i < 30; i++) put(folder, `${i}.db`, content, new Date(2020, 0, i >> 2));
        const server = await serve(t, folder);
        const open = () => new Set(openFiles(server).filter((file) => /\/\d+\.db$/.test(file)));
        assert.equal(open().size, 0);
        const ids = [];
        for (let cursor = ''; cursor !== null;) {
            const page = await server.api(`/profiles?limit=7${cursor && `&cursor=${cursor}`}`);
            ids.push(...page.profiles.map(({ id }) => id));
            cursor = page.next;
        }
        assert.deepEqual(
            ids,
            server.profiles.map(({ id }) => id),
        );
        assert.equal(new Set(ids).size, 30);
        for (const id of [...ids, ids[0]]) await server.api(`/profiles/${id}/tracks`);
        await waitFor('idle profiles to close', () => open().size === 8);
    });
});
