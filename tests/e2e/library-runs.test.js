// What a library and its uploads take for a run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { importRun, run, waitFor } from '../support/critline.js';
import { operator } from '../support/kineto.js';
import { countsByEachWay, filesOf, form, pack, put, settled, upload } from '../support/library.js';
import { exportOfEverything } from '../support/nsight.js';
import { needsShared, root, sample, sharedRun, tempFolder } from '../support/paths.js';
import { mpiInit, recorderLog } from '../support/recorder-log.js';
import { serveDuring } from '../support/server.js';

const HOUR_US = 3_600_000_000;
const CALLBACKS = ['begin', 'end']
    .map(
        (end, i) =>
            `[implicit_task_cb] tid = 1 | time_ns = ${i + 1}000 | parallel_data = 0 | task_data = 7 | ` +
            `endpoint = ${end} | actual_parallelism = 1 | index = 1 | flags = initial\n`,
    )
    .join('');
const archive = path.join(root, 'tests/otf2/late-thread');
const chain = fs.readFileSync(path.join(sample('chain'), 'prof_0.gz'));
const trace = (start, more) => JSON.stringify({ ...more, traceEvents: [operator('f', start, 50)] });
const unrelated = [
    ['a.json', trace(HOUR_US)],
    ['b.json', trace(9 * HOUR_US)],
];
const ranks = [0, 1].map((rank) => [
    `job/${rank}.json`,
    trace(HOUR_US, { distributedInfo: { rank, world_size: 2 } }),
]);

const serve = (t, folder) => serveDuring(t, [], { flags: ['--library', folder, '--poll', '1'] });
const change = (server, method, route, body) =>
    server.fetch(`/api/v1/library/${route}`, { method, body: body && JSON.stringify(body) });
const summary = (entries) =>
    entries.map(({ name, preview }) => `${name} ${preview?.node_count ?? 'failed'}`).sort();
const named = (entries, name) => entries.find((entry) => entry.name === name);

function libraryOf(files) {
    const folder = tempFolder();
    for (const [name, content] of files) put(folder, name, content);
    return folder;
}

async function regroup(server, { id }, grouping) {
    assert.equal((await change(server, 'POST', `${id}/grouping`, { grouping })).status, 200);
    return settled(server);
}

const tried = run(['import', archive, '-o', path.join(tempFolder(), 'archive.db')]);
const needsOtf2 = { skip: /built without/.test(tried.stderr) && 'built without the OTF2 library' };

describe('the same counts by command, folder, upload, zip and tar', { concurrency: 2 }, () => {
    async function assertAgree(input, runCount) {
        const { command, ...others } = await countsByEachWay(input);
        assert.equal(command.filter((counts) => parseInt(counts) > 0).length, runCount);
        assert.deepEqual(others, { folder: command, zip: command, tar: command, upload: command });
    }

    test('for a tree with a run of each format, and a profile', () => {
        const recorded = [0, 1].map((rank) => [
            `recorded/process-${rank}.crl`,
            recorderLog([mpiInit(10, 20, rank, 2)], rank, { end: 100 }),
        ]);
        const files = [
            ...filesOf(sample('stencil-2node')),
            ...ranks,
            ...unrelated,
            ...recorded,
            ['openmp/callbacks.log', CALLBACKS],
            ['nsight/report.sqlite', fs.readFileSync(exportOfEverything().write())],
            ['kept/ranges.db', fs.readFileSync(importRun(sample('ranges')))],
        ];
        return assertAgree(libraryOf(files), 8);
    });
    test('for an OTF2 archive', needsOtf2, () => assertAgree(archive, 1));
    test('for a run with a Spy log', needsShared, () =>
        assertAgree(sharedRun('chain-22.12-spy'), 1),
    );
});

describe('the runs of a library', { concurrency: 3 }, () => {
    test('come with their reasons, and can be grouped the other way', async (t) => {
        const folder = libraryOf([...unrelated, ...ranks, ['legion/prof_0.gz', chain]]);
        const first = await serve(t, folder);
        const found = first.profiles;
        assert.deepEqual(summary(found), ['a.json 1', 'b.json 1', 'job 2', 'legion 1']);
        assert.match(named(found, 'a.json').grouping.why, /b\.json is of another run/);
        assert.match(named(found, 'job').grouping.why, /different ranks/);
        const others = ['a.json', 'job', 'legion'].map((name) => named(found, name).grouping.other);
        assert.deepEqual(others, ['one', 'separate', null]);
        const refused = (name, grouping) =>
            change(first, 'POST', `${named(found, name).id}/grouping`, { grouping });
        assert.equal((await refused('legion', 'separate')).status, 400);
        assert.equal((await refused('job', 'apart')).status, 400);

        await regroup(first, named(found, 'a.json'), 'one');
        const chosen = await regroup(first, named(found, 'job'), 'separate');
        const expected = ['a.json and 1 more 2', 'job/0.json 1', 'job/1.json 1', 'legion 1'];
        assert.deepEqual(summary(chosen), expected);
        const joined = named(chosen, 'a.json and 1 more');
        assert.notEqual(joined.id, named(found, 'a.json').id);
        await first.stop();

        const second = await serve(t, folder);
        assert.deepEqual(summary(second.profiles), expected);
        const undone = await regroup(second, joined, 'auto');
        assert.equal(named(undone, 'b.json').id, named(found, 'b.json').id);
    });

    test('are joined only within a format, and called what their logs share', async (t) => {
        const steps = [1, 2].flatMap((step) =>
            [0, 1].map((rank) => [`steps/s${step}_rank${rank}.json`, trace(step * HOUR_US)]),
        );
        const exported = ['b.sqlite', fs.readFileSync(exportOfEverything().write())];
        const { profiles } = await serve(t, libraryOf([unrelated[0], exported, ...steps]));
        const names = profiles.map(({ name }) => name).sort();
        assert.deepEqual(names, ['a.json', 'b.sqlite', 'steps/s1', 'steps/s2']);
        assert.equal(named(profiles, 'a.json').grouping.other, null);
    });

    test('keep their ids when others come and go', async (t) => {
        const folder = libraryOf([['runs/prof_0.gz', chain]]);
        async function idsNow() {
            const server = await serve(t, folder);
            await server.stop();
            return Object.fromEntries(server.profiles.map(({ name, id }) => [name, id]));
        }
        const { runs: first } = await idsNow();
        put(folder, 'runs/other.gz', fs.readFileSync(path.join(sample('ranges'), 'prof_0.gz')));
        const both = await idsNow();
        assert.equal(both['runs/prof_0.gz'], first);
        fs.rmSync(path.join(folder, 'runs/prof_0.gz'));
        assert.deepEqual(await idsNow(), { runs: both['runs/other.gz'] });
    });

    test('stay in pieces if joining two folders would cost one its name', async (t) => {
        const [zero, one] = filesOf(sample('stencil-2node')).map(([, content]) => content);
        const folder = libraryOf([['run/b/prof_1.gz', one]]);
        const first = await serve(t, folder);
        await change(first, 'PATCH', first.profiles[0].id, { name: 'mine' });
        await first.stop();
        put(folder, 'run/a/prof_0.gz', zero);
        assert.deepEqual(summary((await serve(t, folder)).profiles), ['mine 1', 'run/a 1']);
    });

    test('stay deleted if release 0.1 deleted them, whatever else it did not see', async (t) => {
        const folder = libraryOf([['run/prof_0.gz', chain]]);
        const first = await serve(t, folder);
        await change(first, 'DELETE', first.profiles[0].id);
        await first.stop();
        const spy = '[0 - 7f00]    0.000100 {3}{legion_spy}: Top Task 1 0 1 main\n';
        put(folder, 'run/spy_0.log', spy);
        assert.deepEqual((await serve(t, folder)).profiles, []);
    });

    test('fail with the reason if they cannot be read', async (t) => {
        const report = 'NVIDIA Tegra Profiler Report 2024\n';
        const folder = libraryOf([
            ['died/prof_0.gz', ''],
            ['died/prof_1.gz', ''],
            ['nsight/run.nsys-rep', report],
            ['nsight/a.json', trace(HOUR_US)],
            ['notes.zip', pack([['notes.txt', 'no log']], 'zip')],
            ['notes.txt', 'no log, and not meant as one'],
        ]);
        const server = await serve(t, folder);
        await upload(server, report, 'name=sent');
        const entries = await settled(server);
        const expected = [
            'died failed',
            'notes.zip failed',
            'nsight/a.json 1',
            'nsight/run.nsys-rep failed',
            'sent failed',
        ];
        assert.deepEqual(summary(entries), expected);
        assert.match(named(entries, 'died').error, /^died\/prof_0.gz: .*empty \(2 files/);
        assert.match(named(entries, 'notes.zip').error, /^notes.zip: .*holds no logs/);
        assert.match(named(entries, 'nsight/run.nsys-rep').error, /nsys export/);
        assert.match(named(entries, 'sent').error, /^upload: .*nsys export/);
    });

    test('are not read or unpacked again while they stay as they are', async (t) => {
        const folder = libraryOf([
            ['run/prof_0.gz', chain],
            ['runs.zip', pack(unrelated, 'zip')],
        ]);
        const server = await serve(t, folder);
        assert.deepEqual(summary(server.profiles), [
            'run 1',
            'runs.zip/a.json 1',
            'runs.zip/b.json 1',
        ]);
        const listings = path.join(folder, '.critline/listings');
        const made = () => fs.statSync(path.join(listings, fs.readdirSync(listings)[0])).ctimeMs;
        const { pid } = server.child;
        const surveyor = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();
        const bytesRead = () => parseInt(fs.readFileSync(`/proc/${surveyor}/io`, 'utf8').slice(7));
        const before = { made: made(), read: bytesRead() };
        put(folder, 'new.json', trace(HOUR_US));
        await waitFor('a poll', async () => (await server.api('/profiles')).total === 4, 50);
        assert.ok(bytesRead() - before.read < chain.length / 4);
        assert.equal(made(), before.made);
    });
});

describe('an upload', { concurrency: 2 }, () => {
    test('gives an entry for each run, unless it is told otherwise', async (t) => {
        const folder = tempFolder();
        const server = await serve(t, folder);
        const two = await upload(server, form(unrelated), 'name=two');
        assert.deepEqual([two.ids.length, two.id], [2, two.ids[0]]);
        await upload(server, form(unrelated), 'name=joined&grouping=one');
        await upload(server, pack(ranks, 'zip'), 'name=split&grouping=separate');
        const entries = await settled(server);
        assert.deepEqual(summary(entries), [
            'joined 2',
            'split: upload/job/0.json 1',
            'split: upload/job/1.json 1',
            'two: a.json 1',
            'two: b.json 1',
        ]);
        const again = await regroup(server, named(entries, 'split: upload/job/0.json'), 'auto');
        assert.equal(named(again, 'split').preview.node_count, 2);

        const kept = () => fs.readdirSync(path.join(folder, '.critline/uploads')).length;
        await change(server, 'DELETE', two.ids[0]);
        assert.equal(kept(), 3);
        assert.equal((await server.api(`/profiles/${two.ids[1]}`)).interval_count, 1);
        await change(server, 'DELETE', two.ids[1]);
        assert.equal(kept(), 2);
    });

    test('keeps its tree, inside its own folder', async (t) => {
        const outer = tempFolder();
        const folder = path.join(outer, 'library');
        fs.mkdirSync(folder);
        const server = await serve(t, folder);
        const names = ['../../../../up/a', `${outer}/b`, 'x/.././/y/.c', 'größe/d e', 'z/..', 'z/'];
        await upload(server, form(names.map((name) => [name, 'no log'])));
        for (const bad of [['a', 'a/b'], ['a/b', 'a'], ['n'.repeat(300)], ['d/'.repeat(40)]]) {
            const body = form(bad.map((name) => [name, 'no log']));
            const response = await server.fetch('/api/v1/library', { method: 'POST', body });
            assert.equal(response.status, 400, bad.join());
        }
        const written = execFileSync('find', [outer, '-type', 'f', '-size', '6c'], {
            encoding: 'utf8',
        });
        const within = written
            .trim()
            .split('\n')
            .map((file) => file.split(/uploads\/\w+\/files\//)[1]);
        const expected = ['up/a', `${outer.slice(1)}/b`, 'x/y/_c', 'größe/d e', 'z/_.', 'z/upload'];
        assert.deepEqual(within.sort(), expected.sort());
    });
});
