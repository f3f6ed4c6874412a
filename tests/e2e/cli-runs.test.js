// What the commands do with inputs that hold several runs. tests/unit/importer_runs.c has the rule.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, query, run, waitFor } from '../support/critline.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const NOON_US = 1.75e15;

function trace(dur, { ts = 0, rank } = {}) {
    const distributedInfo = rank === undefined ? undefined : { rank, world_size: 2 };
    const traceEvents = [{ ph: 'X', name: 'work', pid: 1 + (rank ?? 0), tid: 1, ts, dur }];
    return JSON.stringify({ distributedInfo, traceEvents });
}

function tree(files) {
    const top = path.join(tempFolder(), 'top');
    for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(top, name)), { recursive: true });
        fs.writeFileSync(path.join(top, name), content);
    }
    return top;
}

const sizes = tree({ 'size1.json': trace(1000), 'size2.json': trace(2000) });
const bothSizes = ['size1.json', 'size2.json'].map((name) => path.join(sizes, name));
const captures = (nameOf) =>
    Object.fromEntries(
        [5, 10].flatMap((step) =>
            [0, 1].map((rank) => [
                nameOf(step, rank),
                trace(step * 1000, { ts: NOON_US + step * 1e6, rank }),
            ]),
        ),
    );
const steps = tree(captures((step, rank) => `iteration_${step}/rank${rank}_trace.json`));
const codes = (profile) => query(profile, 'SELECT code FROM warnings').map(({ code }) => code);

async function served(t, inputs, flags = []) {
    const server = await serveDuring(t, inputs, { flags });
    const profiles = await waitFor('the imports', async () => {
        const list = (await server.api('/profiles')).profiles;
        return list.every(({ state }) => state !== 'importing') && list;
    });
    return { server, profiles, names: profiles.map(({ name, state }) => `${name} ${state}`) };
}

test('serve offers unrelated traces apart, says so, and obeys each flag', async (t) => {
    const { server, names } = await served(t, bothSizes);
    assert.deepEqual(names, ['size1 ready', 'size2 ready']);
    await server.stop();
    assert.match(server.stderr, /holds 2 runs[^]*neither has a rank[^]*--one-run/);
    assert.deepEqual((await served(t, bothSizes, ['--one-run'])).names, ['top ready']);
    const folders = ['iteration_5', 'iteration_10'].map((name) => path.join(steps, name));
    assert.deepEqual((await served(t, folders)).names, ['iteration_5 ready', 'iteration_10 ready']);
    assert.equal((await served(t, [steps], ['--separate-runs'])).names.length, 4);
});

test('a run has the same id alone as in a tree, where it keeps its Spy log', async (t) => {
    const log = fs.readFileSync(path.join(sample('ranges'), 'prof_0.gz'));
    const spy = '[0 - 7f00]    0.1 {2}{legion_spy}: Operation Index 2 0 3\n';
    const top = tree({ 'a/prof_0.gz': log, 'a/spy_0.log': spy, 'b/prof_0.gz': log });
    const [alone] = (await served(t, [path.join(top, 'a')])).profiles;
    const { server, profiles, names } = await served(t, [top]);
    assert.deepEqual(names, ['a ready', 'b ready']);
    assert.equal(profiles[0].id, alone.id);
    await server.stop();
    assert.deepEqual(server.stderr.match(/warning: \w+(?=:.*spy_without_events)/g), ['warning: a']);
});

test("a broken run in a tree is listed, and the data below a run's folder is not", async (t) => {
    const top = tree({ 'a/x.json': trace(1), 'a/data/input.gz': 'no log' });
    assert.deepEqual((await served(t, [top])).names, ['x ready', 'data failed']);
    assert.deepEqual((await served(t, [path.join(top, 'a')])).names, ['x ready']);
});

test('a command that takes one run lists them, and says how to choose', () => {
    const { status, stdout, stderr } = run(['report', steps]);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /2 runs:\n.*iteration_5: .*\n.*iteration_10: [^]*rank 0[^]*--run NAME/);
    const chosen = run(['report', steps, '--run', 'iteration_10']);
    assert.match(chosen.stdout, /^iteration_10 took 10\.0 ms on 2 nodes/);
    assert.match(chosen.stderr, /is one run, as its 2 logs state different ranks/);
    assert.match(run(['report', steps, '--run', 'x']).stderr, /are iteration_5, iteration_10/);
    assert.match(run(['report', bothSizes[1]]).stdout, /^size2 took 2\.00 ms on 1 node/);
    assert.match(run(['report', sizes, '--one-run']).stdout, /^top took .* on 2 nodes/);
    assert.equal(run(['report', sizes, '--one-run', '--separate-runs']).status, 2);
});

test("a folder's own logs stand for it, whatever lies beside and below them", () => {
    const top = tree({
        'new.json': trace(1000),
        'run.db': fs.readFileSync(importRun(bothSizes[1])),
        'old/old.json': trace(3000),
    });
    const { stdout, stderr } = run(['report', top]);
    assert.match(stdout, /^new took 1\.00 ms/);
    assert.match(stderr, /top\/old holds logs too/);
    assert.match(run(['report', top, '--run', 'old']).stdout, /^old took 3\.00 ms/);
    assert.match(run(['report', top, '--run', 'run.db']).stdout, /^run\.db took 2\.00 ms/);
});

test('import joins what it is given, with a warning, but not a tree or repeated captures', () => {
    assert.deepEqual(codes(importRun(bothSizes)), ['unrelated_logs']);
    assert.deepEqual(codes(importRun(sizes)), ['unrelated_logs']);
    assert.deepEqual(codes(importRun(steps, ['--run', 'iteration_5'])), []);
    const flat = tree(captures((step, rank) => `step${step}_rank${rank}.json`));
    for (const input of [steps, flat]) {
        const output = path.join(tempFolder(), 'run.db');
        const { status, stderr } = run(['import', input, '-o', output]);
        assert.deepEqual([status, fs.existsSync(output)], [1, false]);
        assert.match(stderr, /both are of rank 0/);
    }
    assert.deepEqual(codes(importRun(flat, ['--one-run'])), ['unrelated_logs']);
});

test('a link that is renamed to another rank is not answered from the cache', () => {
    const top = tree({ 'a.json': trace(1), 'b.json': trace(2), 'links/notes.txt': '' });
    const link = (name) => path.join(top, 'links', name);
    fs.symlinkSync('../a.json', link('rank0.json'));
    fs.symlinkSync('../b.json', link('rank1.json'));
    const flags = ['--cache-dir', tempFolder()];
    const last = () => run(['query', link(''), 'SELECT max(node) + 100 FROM nodes', ...flags]);
    assert.match(last().stdout, /101/);
    fs.renameSync(link('rank1.json'), link('rank7.json'));
    assert.match(last().stdout, /107/);
});

test('--nodes keeps the numbers that the whole run has', async (t) => {
    const top = tree({ 'a.json': trace(1000), 'b.json': trace(2000) });
    const { profiles, server } = await served(t, [top], ['--one-run', '--nodes', '1']);
    const { tracks } = await server.api(`/profiles/${profiles[0].id}/tracks`);
    assert.deepEqual([...new Set(tracks.map(({ node }) => node))], [1]);
});

test('a rank after the events of packed traces is found, however large they are', () => {
    const packed = (rank) => {
        const traceEvents = Array.from({ length: 1100 }, (_, i) => ({
            ph: 'X',
            name: `of ${rank}`,
            pid: 9 - rank,
            tid: 1,
            ts: NOON_US + i,
            dur: 1,
        }));
        const filler = 'x'.repeat(5 << 20);
        const content = { schemaVersion: 1, traceEvents, filler, distributedInfo: { rank } };
        return zlib.gzipSync(JSON.stringify(content), { level: 0 });
    };
    const profile = importRun(tree({ '3100.json.gz': packed(1), '52000.json.gz': packed(0) }));
    const rows = query(profile, 'SELECT DISTINCT node, name FROM named_intervals ORDER BY 1');
    assert.deepEqual(
        rows.map(({ name }) => name),
        ['of 0', 'of 1'],
    );
});

test('what cannot be read is a failure, and a whole trace with no events is not', () => {
    const top = tree({ 'cut.json': trace(1).slice(0, -9), 'none.json': '{"traceEvents":[]}' });
    const output = path.join(top, 'run.db');
    const { status, stderr } = run(['import', path.join(top, 'cut.json'), '-o', output]);
    assert.deepEqual([status, fs.existsSync(output)], [1, false]);
    assert.match(stderr, /no timings could be read: .*cut\.json: byte \d+: the JSON is cut off/);
    assert.deepEqual(codes(importRun(path.join(top, 'none.json'))), ['no_timings']);
});

test('an OTF2 archive without its events is a failure', needsShared, () => {
    const top = tempFolder();
    for (const name of ['traces.otf2', 'traces.def'])
        fs.copyFileSync(path.join(shared, 'traces/reported/otf2-recv', name), path.join(top, name));
    assert.equal(run(['report', top]).status, 1);
});

test('the real samples fall into their runs', needsShared, () => {
    const traces = path.join(shared, 'traces');
    const names = (folder) => fs.readdirSync(path.join(traces, folder), { withFileTypes: true });
    const folders = (folder) => names(folder).filter((entry) => entry.isDirectory()).length;
    const files = (folder, form) => names(folder).filter(({ name }) => form.test(name)).length;
    for (const [folder, count] of [
        ...['cases', 'legion', 'legion-public', 'otf2'].map((name) => [name, folders(name)]),
        ['chrome', files('chrome', /\.json/)],
        ['nsight', files('nsight', /\.sqlite/)],
        ['ompt', files('ompt', /\.log$/)],
    ]) {
        const { stderr } = run(['report', path.join(traces, folder)]);
        assert.match(stderr, new RegExp(`holds ${count} runs`), folder);
    }
    const profile = importRun(path.join(traces, 'reported/rank-after-events'));
    const rows = query(profile, 'SELECT DISTINCT node, name FROM named_intervals ORDER BY 1');
    assert.deepEqual(
        rows.map(({ name }) => name),
        ['op_of_rank0', 'op_of_rank1', 'op_of_rank2'],
    );
});
