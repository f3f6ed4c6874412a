// The cache of imported logs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { run, waitFor } from '../support/critline.js';
import { writeEndlessLog } from '../support/endless-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { openFiles, serveDuring, startServer } from '../support/server.js';

const logOf = (name) => path.join(sample(name), 'prof_0.gz');

const profilesIn = (cacheDir) =>
    fs.readdirSync(cacheDir).map((entry) => path.join(cacheDir, entry, 'profile.db'));

function cache(action, cacheDir, ...flags) {
    const { status, stdout, stderr } = run(['cache', action, '--cache-dir', cacheDir, ...flags]);
    assert.equal(status, 0, stderr);
    return stdout;
}

/** The samples that the cache holds, the latest first. */
const keptSamples = (cacheDir) =>
    [...cache('list', cacheDir).matchAll(/samples\/([^/]+)\/prof_0/g)].map((match) => match[1]);

/** Serves the input, stops, and returns the profile's facts. */
async function visit(input, cacheDir, ...flags) {
    const server = await startServer(input, { cacheDir, flags });
    try {
        return await server.profile();
    } finally {
        await server.stop();
    }
}

test('the same logs are imported once, however they are named', async () => {
    const cacheDir = path.join(tempFolder(), 'not/made/yet');
    await visit(sample('ranges'), cacheDir);
    const [profile] = profilesIn(cacheDir);
    fs.utimesSync(profile, 1, 1);
    await visit(path.relative('.', logOf('ranges')), cacheDir, '--jobs', '1');
    assert.deepEqual(profilesIn(cacheDir), [profile]);
    assert.equal(fs.statSync(profile).mtimeMs, 1000);
});

test('a changed log, a new one or another clock makes a new profile', async () => {
    const [cacheDir, folder] = [tempFolder(), tempFolder()];
    const place = (run, name) =>
        fs.writeFileSync(path.join(folder, name), fs.readFileSync(path.join(sample(run), name)));
    const counts = new Set();
    for (const [run, name] of [
        ['ranges', 'prof_0.gz'],
        ['stencil-2node', 'prof_0.gz'],
        ['stencil-2node', 'prof_1.gz'],
    ]) {
        place(run, name);
        counts.add((await visit(folder, cacheDir)).interval_count);
    }
    assert.equal(counts.size, 3);
    await visit(folder, cacheDir, '--clock', 'raw');
    assert.equal(profilesIn(cacheDir).length, 4);
});

test('a damaged profile is made again, and its results go', async () => {
    const cacheDir = tempFolder();
    const first = await visit(sample('ranges'), cacheDir);
    const [profile] = profilesIn(cacheDir);
    fs.truncateSync(profile, 150);
    fs.mkdirSync(`${profile}.results`);
    fs.writeFileSync(`${profile}.results/stale`, '');
    assert.deepEqual(await visit(sample('ranges'), cacheDir), first);
    assert.ok(!fs.existsSync(`${profile}.results/stale`));
});

test('past the cap, the least recently used goes, with its results counted', async () => {
    const cacheDir = tempFolder();
    for (const name of ['ranges', 'chain', 'ranges']) await visit(sample(name), cacheDir);
    for (const profile of profilesIn(cacheDir)) {
        fs.mkdirSync(`${profile}.results`, { recursive: true });
        fs.writeFileSync(`${profile}.results/slack.db`, Buffer.alloc(6 << 20));
    }
    assert.deepEqual(keptSamples(cacheDir), ['ranges', 'chain']);
    await visit(sample('imbalance'), cacheDir, '--cache-size', '10M');
    assert.deepEqual(keptSamples(cacheDir), ['imbalance', 'ranges']);
    assert.match(cache('clean', cacheDir, '--cache-size', '5M'), /deleted 1 profile /);
    assert.deepEqual(keptSamples(cacheDir), ['imbalance']);
    assert.equal(fs.readdirSync(cacheDir).length, 1);
});

test('a profile above the cap is kept only while it is served', async (t) => {
    const server = await serveDuring(t, sample('ranges'), { flags: ['--cache-size', '1K'] });
    assert.equal(profilesIn(server.cacheDir).filter(fs.existsSync).length, 1);
    await server.stop();
    assert.match(server.stderr, /more than --cache-size/);
    assert.deepEqual(fs.readdirSync(server.cacheDir), []);
});

test('cleaning spares what is in use, and all that is not its own', async (t) => {
    const [cacheDir, elsewhere] = [tempFolder(), tempFolder()];
    await visit(sample('chain'), cacheDir);
    fs.symlinkSync(elsewhere, `${profilesIn(cacheDir)[0]}.link`);
    const server = await serveDuring(t, sample('ranges'), { cacheDir });
    fs.symlinkSync(elsewhere, path.join(cacheDir, 'run-0123456789abcdef'));
    fs.mkdirSync(path.join(cacheDir, 'run-1'));
    const own = [`${elsewhere}/thesis.tex`, `${cacheDir}/mine.db`, `${cacheDir}/run-1/profile.db`];
    for (const file of own) fs.writeFileSync(file, 'mine');

    assert.match(cache('list', cacheDir), /ranges\/prof_0\.gz \(in use\)\n.*chain.*\n2 profiles/);
    assert.match(cache('clean', cacheDir), /deleted 1 profile .*\nkept 1 in use/);
    assert.ok((await server.profile('/tracks')).tracks.length);
    await server.stop();
    assert.match(cache('clean', cacheDir), /deleted 1 profile /);
    assert.deepEqual(keptSamples(cacheDir), []);
    assert.deepEqual(own.filter(fs.existsSync), own);
});

test('servers that start together share one import', async (t) => {
    const cacheDir = tempFolder();
    const servers = await Promise.all(
        [1, 2, 3, 4].map(() => serveDuring(t, sample('stencil-2node'), { cacheDir })),
    );
    assert.equal(profilesIn(cacheDir).length, 1);
    // A second import would have replaced the file that an earlier server has open.
    const profile = fs.realpathSync(profilesIn(cacheDir)[0]);
    for (const server of servers) assert.ok(openFiles(server).includes(profile));
});

test('a waiting server takes over from a killed one, whose remains are cleaned', async (t) => {
    const [cacheDir, log] = [tempFolder(), writeEndlessLog()];
    const reaches = (server, what, test) =>
        waitFor(what, async () => test((await server.api('/profiles')).profiles[0].progress));
    const first = await serveDuring(t, log, { cacheDir, wait: false });
    await reaches(first, 'the import', ({ fraction }) => fraction > 0);
    const second = await serveDuring(t, log, { cacheDir, wait: false });
    await reaches(second, 'the wait', ({ stage }) => stage.includes('another critline'));
    await first.stop('SIGKILL');
    await reaches(second, 'the takeover', ({ fraction }) => fraction > 0);
    await second.stop('SIGKILL');
    assert.match(cache('list', cacheDir), /\(unfinished\)/);
    cache('clean', cacheDir, '--cache-size', '1G');
    assert.deepEqual(fs.readdirSync(cacheDir), []);
});

test('the default place follows XDG_CACHE_HOME, and then HOME', () => {
    const [caches, home] = [tempFolder(), tempFolder()];
    const list = (XDG_CACHE_HOME, HOME) =>
        run(['cache', 'list'], { env: { XDG_CACHE_HOME, HOME } });
    assert.ok(list(caches, home).stdout.includes(` in ${caches}/critline:`));
    assert.ok(list('', home).stdout.includes(` in ${home}/.cache/critline:`));
    assert.match(list('', '').stderr, /--cache-dir/);
});
