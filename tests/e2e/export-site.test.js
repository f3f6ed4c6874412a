// critline export as a site, a zip file and a page: what it writes, and what it leaves alone.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { writeRingRun } from '../support/ring-run.js';
import { serveDuring } from '../support/server.js';
import {
    assertSameTiles,
    assertSameUtilization,
    manifestOf,
    openStore,
    openTimeline,
    PACKS,
    tileRoutes,
} from '../support/site.js';

const LEVELS = [0, 5, 9, 11, 13, 14, 15, 16, 17, 19, 24, 52];

/** How a page of release 0.1 begins. */
const OLD_PAGE = `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:">
<title>critline</title></head>
<body><p id="loading">Loading. This page needs JavaScript.</p>
<script id="packed" type="text/plain">H4sI`;

const folder = tempFolder();
const file = (name) => path.join(folder, name);
const source = importRun(sample('ranges'));

function exportTo(target, flags = ['--format', 'site'], profile = source) {
    const { status, stderr } = run(['export', profile, '-o', target, ...flags]);
    assert.equal(status, 0, stderr);
    return target;
}

/** The bytes of each file in a tree, by its path. */
function contentOf(tree) {
    const names = fs.readdirSync(tree, { recursive: true }).sort();
    const files = names.filter((name) => fs.statSync(path.join(tree, name)).isFile());
    return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(tree, name))]));
}

const site = exportTo(file('www/new/site/'), ['--jobs', '1']);

test('a zip file holds the same site, whatever the number of jobs', () => {
    exportTo(file('run.zip'), ['--jobs', '5']);
    exportTo(file('run.zip'), ['--format', 'site']);
    execFileSync('python3', ['-m', 'zipfile', '-e', file('run.zip'), folder]);
    assert.deepEqual(contentOf(file('run')), contentOf(site));
    const listing = execFileSync('python3', ['-m', 'zipfile', '-l', file('run.zip')]);
    const dated = new Date(/index\.html +(\S+ \S+)/.exec(listing)[1]);
    assert.ok(Math.abs(dated - fs.statSync(file('run.zip')).mtime) < 600_000, `${dated}`);
});

test("a new site takes the old one's place, and the user's files stay", () => {
    const target = file('again');
    fs.cpSync(site, target, { recursive: true });
    const own = ['.htaccess', 'README', `${PACKS}/notes.bin`];
    for (const name of own) fs.writeFileSync(path.join(target, name), 'mine');
    exportTo(target, ['--format', 'site', '--least-call', '1ms']);
    const packs = manifestOf(target).packs.map(([name]) => `${PACKS}/${name}`);
    assert.notDeepEqual(manifestOf(target).packs, manifestOf(site).packs);
    assert.deepEqual(Object.keys(contentOf(target)), [...own, ...packs, 'index.html'].sort());
});

test('an export that fails leaves the earlier site as it was, and no new folder', () => {
    const before = contentOf(site);
    for (const target of [site, file('new/deep/run')]) {
        const args = ['export', source, '--format', 'site', '-o', target];
        assert.match(run([...args, '--start', '999s']).stderr, /nothing ran/);
        assert.match(run(args, { ulimit: '-f 64' }).stderr, /cannot write/);
    }
    assert.deepEqual(contentOf(site), before);
    assert.ok(!fs.existsSync(file('new')));
});

test("a user's own page, folder or zip file is left alone", () => {
    const own = file('own');
    const page =
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n<title>Mine</title>';
    fs.cpSync(site, path.join(own, 'site'), { recursive: true });
    for (const name of ['index.html', 'photos.zip']) fs.writeFileSync(path.join(own, name), page);
    fs.mkdirSync(path.join(own, 'data', PACKS), { recursive: true });
    for (const name of ['0123456789abcdef.bin', 'notes.txt'])
        fs.writeFileSync(path.join(own, 'data', PACKS, name), 'mine');
    const added = exportTo(path.join(own, 'added.zip'), []);
    const addNote =
        'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "a").writestr("note", "mine")';
    execFileSync('python3', ['-c', addNote, added]);
    const before = contentOf(own);
    for (const [target, format] of [
        ['.', 'site'],
        ['index.html', 'site'],
        ['index.html', 'html'],
        ['site/index.html', 'html'],
        ['site', 'html'],
        ['photos.zip', 'zip'],
        ['added.zip', 'zip'],
        ['data', 'site'],
    ]) {
        const result = run(['export', source, '--format', format, '-o', path.join(own, target)]);
        assert.equal(result.status, 1, target);
        assert.match(result.stderr, /left alone/);
    }
    assert.deepEqual(contentOf(own), before);
});

test('a page replaces one that critline wrote, now or in release 0.1', () => {
    fs.writeFileSync(file('report.html'), OLD_PAGE);
    exportTo(file('report.html'), []);
    exportTo(file('report.html'), []);
    assert.match(fs.readFileSync(file('report.html'), 'utf8'), /id="manifest"/);
});

test('a damaged pack is named, and nothing is made up', async () => {
    const target = file('damaged');
    fs.cpSync(site, target, { recursive: true });
    const { root, packs } = manifestOf(target);
    const pack = path.join(target, PACKS, packs[root[1]][0]);
    const bytes = fs.readFileSync(pack);
    bytes[root[2] + (root[3] >> 1)] ^= 1;
    fs.writeFileSync(pack, bytes);
    await assert.rejects(openStore(target).read('timeline/kinds'), /\.bin is damaged/);
});

test("the timeline of many nodes with skewed clocks is the server's", async (t) => {
    const logs = tempFolder();
    writeRingRun(logs, { nodes: 9, steps: 30 });
    const profile = importRun(logs);
    const get = openTimeline(exportTo(file('ring'), undefined, profile));
    const server = await serveDuring(t, [profile]);
    assert.ok((await assertSameTiles(get, server, tileRoutes(profile, 2, LEVELS))) > 100);
    const { start_ns: start, stop_ns: stop } = await server.profile();
    for (const query of [`start_ns=${start}&bins=1000`, `start_ns=${stop - 777_777}&bins=33`])
        await assertSameUtilization(get, server, `/utilization?group=CPU&stop_ns=${stop}&${query}`);
    const names = '/names?node=8&block=0';
    assert.deepEqual(JSON.parse(await get(names)), await server.profile(names));
});

test('so are dense lanes with instants, and counters of real values', async (t) => {
    const events = [];
    for (let i = 0; i < 2500; i++) {
        const at = { pid: 1, tid: 1, ts: 5 * i + (i > 2000 ? 20_000 : 0) };
        events.push({ ...at, ph: 'X', name: `step ${i % 5}`, dur: 1 + (i % 4) });
        events.push({ ...at, ph: 'X', name: 'inner', dur: (i % 3) / 4 });
        events.push({ ...at, ph: 'C', name: 'loss', args: { value: Math.sin(i) * 1e3 } });
    }
    fs.writeFileSync(file('dense.json'), JSON.stringify(events));
    const profile = importRun(file('dense.json'));
    const get = openTimeline(exportTo(file('dense'), undefined, profile));
    const server = await serveDuring(t, [profile]);
    assert.ok((await assertSameTiles(get, server, tileRoutes(profile, 5, LEVELS))) > 100);
});
