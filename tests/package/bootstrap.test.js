// ./bootstrap as a user meets it. The tree is already built, so nothing is installed or compiled.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { start, waitFor } from '../support/critline.js';
import { findProgram, root, sample, tempFolder } from '../support/paths.js';

const bootstrap = path.join(root, 'bootstrap');

/** The names of the profiles that `./bootstrap run` serves for these arguments. */
async function served(args, cwd) {
    const server = start(['run', ...args], { program: bootstrap, cwd });
    try {
        const url = await waitFor('the URL', () => {
            assert.ok(!server.ended, server.stderr);
            return server.stdout.match(/(http:\S+)\s/)?.[1];
        });
        const { profiles } = await (await fetch(new URL('/api/v1/profiles', url))).json();
        return profiles.map(({ name }) => name);
    } finally {
        await server.stop();
    }
}

test('run serves the sample when it is given options alone', async () => {
    const names = await served(['--port', '0', '--cache-dir', tempFolder()], tempFolder());
    assert.deepEqual(names, ['heat']);
});

test('run finds a relative log from any folder', async () => {
    const cwd = tempFolder();
    fs.cpSync(sample('chain'), path.join(cwd, 'my run'), { recursive: true });
    assert.deepEqual(await served(['--port=0', 'my run'], cwd), ['my run']);
});

test('build prints nothing when it succeeds', () => {
    const { status, stdout, stderr } = spawnSync(bootstrap, ['build'], { encoding: 'utf8' });
    assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: '', stderr: '' });
});

test('a system without apt is told what it needs', () => {
    const PATH = tempFolder();
    for (const tool of ['awk', 'dirname', 'make']) {
        fs.symlinkSync(findProgram(tool), path.join(PATH, tool));
    }
    const { status, stderr } = spawnSync(bootstrap, ['build'], { encoding: 'utf8', env: { PATH } });
    assert.equal(status, 1);
    assert.match(stderr, /libmicrohttpd \(library\)/);
    assert.match(stderr, /apt-get install build-essential autoconf .*libjansson-dev/);
    assert.doesNotMatch(stderr, /nodejs| make \(/);
});

test('an unknown action is wrong usage', () => {
    assert.equal(spawnSync(bootstrap, ['install']).status, 2);
});

test('the benchmark needs no package from npm to start, and says what it does need', () => {
    const copy = tempFolder();
    for (const name of ['static', 'package.json', 'tests/bench', 'tests/support'])
        fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
    const { status, stderr } = spawnSync(process.execPath, [`${copy}/tests/bench/run.js`, 'wide'], {
        encoding: 'utf8',
        env: { PATH: '', CRITLINE_SHARED: copy },
    });
    assert.equal(status, 1);
    assert.match(stderr, /^The benchmark needs:[^]*install time[^]*npm ci[^]*CRITLINE_SHARED/);
});
