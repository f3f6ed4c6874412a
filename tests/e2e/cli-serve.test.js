// `critline serve` as a command: its inputs, its port, and how it ends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run, start, waitFor } from '../support/critline.js';
import { writeEndlessLog } from '../support/endless-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertRefused, serveDuring } from '../support/server.js';

const CLEAN_EXIT = { status: 0, signal: null };

const states = ({ profiles }) => profiles.map(({ name, state }) => `${name} ${state}`);

function writeFile(name, content) {
    const file = path.join(tempFolder(), name);
    fs.writeFileSync(file, content);
    return file;
}

const cutProfile = () =>
    writeFile('cut.db', fs.readFileSync(importRun(sample('ranges'))).subarray(0, 200));

for (const signal of ['SIGINT', 'SIGTERM']) {
    test(`${signal} stops it cleanly, with a client connected`, async (t) => {
        const server = await serveDuring(t, sample('ranges'));
        assert.deepEqual(await server.stop(signal), CLEAN_EXIT);
        assert.equal(server.stdout, `${server.url}\n`);
    });
}

test('during an import it reports progress, serves the rest, and can be stopped', async (t) => {
    const inputs = [importRun(sample('ranges')), writeEndlessLog()];
    const server = await serveDuring(t, inputs, { wait: false });
    const { id, progress } = await waitFor('progress', async () => {
        const [, importing] = (await server.api('/profiles')).profiles;
        return importing.progress.fraction > 0 && importing;
    });
    assert.ok(progress.stage && progress.fraction < 1);
    assertRefused(await server.raw(`/api/v1/profiles/${id}/tracks`), 409, 'not_ready');
    assert.ok((await server.profile('/tracks')).tracks.length);
    assert.deepEqual(await server.stop('SIGINT'), CLEAN_EXIT);
    assert.deepEqual(fs.readdirSync(server.cacheDir), []);
});

test('the logs of one run make one profile, wherever they lie', async (t) => {
    const logs = ['prof_0.gz', 'prof_1.gz'].map((name) =>
        writeFile(name, fs.readFileSync(path.join(sample('stencil-2node'), name))),
    );
    const server = await serveDuring(t, logs.map(path.dirname));
    assert.equal(server.profiles.length, 1);
    assert.equal((await server.profile()).nodes.length, 2);
});

test('several runs are served side by side, a broken one with its error', async (t) => {
    const profile = importRun(sample('imbalance'));
    const inputs = [
        profile,
        profile,
        cutProfile(),
        sample('ranges'),
        `${sample('chain')}/prof_0.gz`,
    ];
    const server = await serveDuring(t, inputs);
    assert.deepEqual(states(server), [
        'profile.db ready',
        'profile.db ready',
        'cut.db failed',
        'ranges ready',
        'chain ready',
    ]);
    assert.equal(new Set(server.profiles.map(({ id }) => id)).size, inputs.length);
    const { id, error } = server.profiles[2];
    assert.match(error, /cut\.db/);
    assert.equal(
        assertRefused(await server.raw(`/api/v1/profiles/${id}`), 409, 'not_ready'),
        error,
    );
    await server.stop();
    assert.ok(server.stderr.includes(`critline: ${error}\n`));
});

test("a profile's id follows its content, not its place", async (t) => {
    const idOf = async (input) => (await serveDuring(t, input)).profiles[0].id;
    const log = path.join(sample('chain'), 'prof_0.gz');
    assert.equal(await idOf(log), await idOf(writeFile('prof_0.gz', fs.readFileSync(log))));
    assert.notEqual(await idOf(log), await idOf(sample('ranges')));
    assert.equal(await idOf(importRun(log, ['-j1'])), await idOf(importRun(log, ['-j4'])));
});

test('a profile that is replaced while it is served is still served as it was', async (t) => {
    const profile = importRun(sample('stencil-2node'));
    const server = await serveDuring(t, profile);
    assert.equal(run(['import', sample('ranges'), '-o', profile]).status, 0);
    const asking = Array.from({ length: 32 }, () =>
        server.profile('/utilization?group=CPU&bins=9999'),
    );
    for (const { nodes } of await Promise.all(asking)) assert.equal(nodes.length, 2);
});

test('if no input can be read, it exits 1 without listening', () => {
    const inputs = [
        path.join(tempFolder(), 'missing.gz'),
        writeFile('empty.gz', ''),
        writeFile('notes.txt', 'not a log\n'),
        tempFolder(),
        cutProfile(),
    ];
    for (const input of inputs) {
        const { status, stdout, stderr } = run(['serve', input, '--port', '0']);
        assert.deepEqual([status, stdout], [1, ''], input);
        assert.ok(stderr.includes(input), stderr);
    }
});

test('if its only import fails, it exits 1', () => {
    const flags = ['--port', '0', '--cache-dir', writeFile('in-the-way', '')];
    const { status, stderr } = run(['serve', sample('ranges'), ...flags]);
    assert.equal(status, 1);
    assert.match(stderr, /in-the-way: cannot write to the cache .*--cache-dir/);
});

test('a busy port is an error if it was asked for', async (t) => {
    const { port } = new URL((await serveDuring(t, sample('ranges'))).url);
    const { status, stdout, stderr } = run(['serve', sample('ranges'), '--port', port]);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, new RegExp(`port ${port} on 127\\.0\\.0\\.1 is already in use.*--port`));
});

test('with no --port, each server finds a free one', async (t) => {
    const servers = [1, 2].map(() => start(['serve', sample('ranges')]));
    for (const server of servers) t.after(() => server.stop());
    await waitFor('the URLs', () => servers.every(({ stdout, ended }) => stdout || ended));
    for (const { stdout } of servers)
        assert.match(stdout, /^http:\/\/127\.0\.0\.1:8[78]\d\d\/\?token=\w+\n$/);
    assert.notEqual(servers[0].stdout, servers[1].stdout);
});
