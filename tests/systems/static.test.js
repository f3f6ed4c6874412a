// The static program, as someone on a system too old to build critline uses it: copied alone, with
// no other program at hand.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { decodeBodies } from '../support/cbor.js';
import { importRun, run } from '../support/critline.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

const home = tempFolder();
const program = path.join(home, 'critline');
execFileSync(path.join(root, 'bootstrap'), ['static']);
fs.copyFileSync(path.join(root, 'build/critline-static'), program);

const env = { HOME: home, PATH: '' };
const runStatic = (...args) =>
    execFileSync(program, args, { cwd: home, env, encoding: 'utf8', stdio: 'pipe' });

test('it asks for no loader and no library', () => {
    const headers = execFileSync('readelf', ['--program-headers', program], { encoding: 'utf8' });
    assert.match(headers, /LOAD/);
    assert.doesNotMatch(headers, /INTERP|DYNAMIC/);
});

test('it imports a run, packed or not, and reports what the ordinary program does', () => {
    const expected = run(['report', importRun(sample('heat'))]).stdout;
    assert.match(expected, /took 4\.35 s on 1 node/);
    execFileSync('tar', ['-C', sample(''), '-cJf', `${home}/heat.tar.xz`, 'heat']);
    for (const input of [sample('heat'), 'heat.tar.xz']) {
        const profile = path.join(tempFolder(), 'profile.db');
        runStatic('import', input, '-o', profile);
        assert.equal(runStatic('report', profile), expected, input);
    }
});

test('it serves both viewers and the report, and keeps a note', async (t) => {
    const flags = ['--database', path.join(home, 'daemon.db')];
    const server = await serveDuring(t, sample('chain'), { program, env, flags });
    assert.match(await (await server.fetch('/')).text(), /<title>critline/);
    const { start_ns, stop_ns } = await server.profile();
    assert.equal((await server.profile('/report')).duration_ns, stop_ns - start_ns);
    const notes = `/profiles/${server.profiles[0].id}/notes`;
    await ask(server, 'POST', notes, { body: { text: 'slow here', start_ns } });
    assert.equal((await server.api(notes)).notes[0].text, 'slow here');

    const { body } = await server.raw(`/s/${(await share(server)).secret}/legion/info`);
    assert.deepEqual(decodeBodies([body])[0].interval, { start: start_ns, stop: stop_ns });
});

test('it answers a query in a root that holds nothing else, not even /proc', (t) => {
    const jail = tempFolder();
    fs.copyFileSync(program, `${jail}/critline`);
    fs.copyFileSync(importRun(sample('chain')), `${jail}/run.db`);
    const inJail = (...words) =>
        spawnSync('unshare', ['--map-root-user', `--root=${jail}`, './critline', ...words], {
            encoding: 'utf8',
        });
    if (inJail('--version').status !== 0) return t.skip('this system allows no user namespace');
    const { stdout, stderr } = inJail(
        'query',
        'run.db',
        'SELECT count(*) > 0 FROM steps',
        '--json',
    );
    assert.equal(stderr, '');
    assert.deepEqual(JSON.parse(stdout).rows, [[1]]);
});
