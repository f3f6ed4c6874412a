// Where the results of passes are kept, and what happens when they cannot be or are spoiled.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, holdPass, report } from '../support/answers.js';
import { importRun, query, queryValue, run, start, waitFor } from '../support/critline.js';
import { operator, saveTrace } from '../support/kineto.js';
import { binary, sample, tempFolder } from '../support/paths.js';
import { openFiles, serveDuring } from '../support/server.js';

const expected = answer('path', importRun(sample('chain')));

const sidecarOf = (profile, pass = 'critical-path') => `${profile}.results/${pass}.db`;

const storedPasses = (profile) =>
    answer('passes', profile)
        .passes.filter(({ stored }) => stored)
        .map(({ name }) => name);

const filesIn = (folder) =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        const file = path.join(folder, entry.name);
        return entry.isDirectory() ? filesIn(file) : file;
    });

test('a pass runs once, after those that it needs, and plain SQL reads its results', () => {
    const profile = importRun(sample('chain'));
    assert.match(report(['passes']).stdout, /^slack: .*\n +needs +critical_path_ns/m);
    assert.ok(answer('passes').passes.every(({ stored }) => stored === null));
    assert.deepEqual(storedPasses(profile), ['clock']);
    answer('slack', profile);
    assert.deepEqual(storedPasses(profile), ['clock', 'critical-path', 'slack']);
    fs.utimesSync(sidecarOf(profile), 1, 1);
    assert.deepEqual(answer('path', profile), expected);
    assert.equal(fs.statSync(sidecarOf(profile)).mtimeMs, 1000);

    assert.deepEqual(
        query(
            sidecarOf(profile),
            "SELECT name, interval_id FROM steps WHERE scope = 'application'",
        ),
        expected.steps.map(({ name, interval_id }) => ({ name, interval_id })),
    );
    const decoy = queryValue(profile, "SELECT id FROM named_intervals WHERE name = 'decoy'");
    const slack = `SELECT value FROM named_facts WHERE key = 'slack_ns' AND interval_id = ${decoy}`;
    assert.ok(queryValue(sidecarOf(profile, 'slack'), slack) > 50_000_000);
});

test('results of an earlier profile of the same name are not used', () => {
    const profile = importRun(sample('ranges'));
    assert.notDeepEqual(answer('path', profile), expected);
    report(['import', sample('chain'), '-o', profile]);
    assert.deepEqual(storedPasses(profile), ['clock']);
    assert.deepEqual(answer('path', profile), expected);
});

test('results that are empty, cut short or foreign are made again', () => {
    const profile = importRun(sample('chain'));
    answer('path', profile);
    const sound = fs.readFileSync(sidecarOf(profile));
    for (const content of [
        '',
        'text',
        sound.subarray(0, sound.length / 2),
        fs.readFileSync(profile),
    ]) {
        fs.writeFileSync(sidecarOf(profile), content);
        assert.deepEqual(answer('path', profile), expected);
    }
});

test('results with one wrong bit, in any page or in the checksums, are made again', () => {
    const profile = importRun(sample('chain'));
    answer('path', profile);
    const sound = fs.readFileSync(sidecarOf(profile));
    const pageSize = queryValue(sidecarOf(profile), 'PRAGMA page_size');
    assert.equal(queryValue(sidecarOf(profile), 'PRAGMA integrity_check'), 'ok');
    for (let end = pageSize; end < sound.length + pageSize; end += pageSize) {
        const spoiled = Buffer.from(sound);
        spoiled[Math.min(end, sound.length) - 1] ^= 1;
        fs.writeFileSync(sidecarOf(profile), spoiled);
        assert.deepEqual(answer('path', profile), expected);
        assert.ok(fs.readFileSync(sidecarOf(profile)).equals(sound));
    }
});

test('damage in the middle of large results is mended in the middle of an answer', () => {
    const trace = path.join(tempFolder(), 'trace.json');
    const span = (_, i) => ({ ph: 'X', pid: 1, tid: 1, name: `n${i % 7}`, ts: 3 * i, dur: 2 });
    fs.writeFileSync(trace, JSON.stringify(Array.from({ length: 10_000 }, span)));
    const profile = importRun(trace);
    for (const words of [
        ['path', profile, '--json'],
        ['query', profile, 'SELECT name, sum(duration_ns) FROM steps GROUP BY 1'],
    ]) {
        const before = report(words).stdout;
        const sound = fs.readFileSync(sidecarOf(profile));
        const name = sound.lastIndexOf('\x00\x11n3') + 2;
        const leaf = `SELECT pageno * pgsize - 1 FROM dbstat WHERE name = 'packed_steps'
            AND pagetype = 'leaf' LIMIT 1 OFFSET 3`;
        for (const at of [name, queryValue(sidecarOf(profile), leaf)]) {
            const spoiled = Buffer.from(sound);
            spoiled[at] ^= 1;
            fs.writeFileSync(sidecarOf(profile), spoiled);
            assert.ok(storedPasses(profile).includes('critical-path'), 'it is not checked whole');
            assert.equal(report(words).stdout, before);
            assert.notEqual(fs.readFileSync(sidecarOf(profile)).compare(spoiled), 0);
        }
    }
});

/** `wrapper` holds the words of a command that runs critline. */
async function assertKeptElsewhere(profile, wrapper = []) {
    const spare = tempFolder();
    const ask = async (name) => {
        const [program, ...words] = [
            ...wrapper,
            binary,
            name,
            profile,
            '--json',
            '--tmpdir',
            spare,
        ];
        const command = start(words, { program });
        assert.equal((await command.exit).status, 0, command.stderr);
        return JSON.parse(command.stdout);
    };
    assert.deepEqual(await ask('path'), expected);
    assert.ok(filesIn(spare).some((file) => file.endsWith('critical-path.db')));
    const { passes } = await ask('passes');
    assert.ok(passes.find(({ name }) => name === 'critical-path').stored);
}

test('a profile in a read-only folder keeps its results elsewhere', async (t) => {
    const profile = importRun(sample('chain'));
    const folder = path.dirname(profile);
    fs.chmodSync(folder, 0o555);
    t.after(() => fs.chmodSync(folder, 0o755));
    // Root must first give up its right to write anywhere.
    const modest = ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'];
    const wrapper = process.getuid() === 0 ? modest : [];
    const [program, ...words] = [...wrapper, 'sh', '-c', '! test -w "$0"', folder];
    if (spawnSync(program, words).status !== 0) return t.skip('no folder is read-only here');
    await assertKeptElsewhere(profile, wrapper);
});

test('so does one whose folder of results is taken by a file', async () => {
    const profile = importRun(sample('chain'));
    fs.writeFileSync(`${profile}.results`, 'mine');
    await assertKeptElsewhere(profile);
    assert.equal(fs.readFileSync(`${profile}.results`, 'utf8'), 'mine');
});

test('the cache counts results, and deletes them with their profile', () => {
    const cacheDir = tempFolder();
    answer('slack', sample('chain'), '--cache-dir', cacheDir);
    const files = filesIn(cacheDir);
    assert.ok(files.some((file) => file.endsWith('profile.db.results/slack.db')));
    const bytes = files.reduce((total, file) => total + fs.statSync(file).size, 0);
    const clean = (cap) =>
        report(['cache', 'clean', '--cache-dir', cacheDir, `--cache-size=${cap}`]);
    assert.match(clean(bytes).stdout, /deleted 0 /);
    assert.match(clean(bytes - 1).stdout, /deleted 1 /);
    assert.deepEqual(fs.readdirSync(cacheDir), []);
});

test('results among logs or profiles are no input', async (t) => {
    const folder = tempFolder();
    const profile = path.join(folder, 'run.db');
    fs.copyFileSync(path.join(sample('chain'), 'prof_0.gz'), path.join(folder, 'prof_0.gz'));
    report(['import', folder, '-o', profile]);
    answer('slack', profile);
    assert.equal(report(['import', folder, '-o', profile]).stderr, '');
    for (const [inputs, names] of [
        [folder, [path.basename(folder), 'run.db']],
        [[profile, `${profile}.results`], ['run.db']],
    ]) {
        const server = await serveDuring(t, inputs);
        assert.deepEqual(
            server.profiles.map(({ name, state }) => [name, state]),
            names.map((name) => [name, 'ready']),
        );
        assert.match(server.stderr, /^critline: everyone on this machine [^\n]*\n$/);
    }
});

test('a signal ends a command that is at work, and leaves no results', async (t) => {
    const profile = importRun(sample('chain'));
    await holdPass(t, profile, 'critical-path');
    const command = start(['path', profile]);
    await waitFor('the lock', () => openFiles(command).some((file) => file.endsWith('.lock')));
    assert.equal((await command.stop('SIGINT')).signal, 'SIGINT');
    assert.equal(command.stdout, '');
    assert.deepEqual(fs.readdirSync(`${profile}.results`), ['.critical-path.lock']);
});

test('a near-identical run imported to the same path gets its own results', () => {
    const profile = path.join(tempFolder(), 'run.db');
    for (const [ts, dur] of [
        [10, 50],
        [10.1, 37.2],
    ]) {
        assert.equal(
            run(['import', saveTrace([operator('span', ts, dur)]), '-o', profile]).status,
            0,
        );
        assert.match(run(['stats', profile]).stdout, new RegExp(`\\b${dur}(\\.0)? µs`));
    }
});
