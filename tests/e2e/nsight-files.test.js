// Exports of Nsight Systems as files: where they are taken, and what a bad one costs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { report } from '../support/answers.js';
import { importRun, query, queryValue, run, waitFor } from '../support/critline.js';
import { exportOfEverything, NsightExport, SESSION_START } from '../support/nsight.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { assertSound, identity } from '../support/soundness.js';

const KERNELS = 'CUPTI_ACTIVITY_KIND_KERNEL';
const whole = exportOfEverything().write();
const bytes = fs.readFileSync(whole);
const profile = importRun(whole);

const warningsOf = (file) => query(file, 'SELECT code, message FROM warnings');
const codesOf = (file) => warningsOf(file).map(({ code }) => code);
const kernelsIn = (file) =>
    queryValue(file, "SELECT count(*) FROM metadata WHERE key = 'cat' AND value = 'kernel'");

function folderWith(files) {
    const folder = tempFolder();
    for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
        fs.writeFileSync(path.join(folder, name), content);
        fs.utimesSync(path.join(folder, name), 1, 1);
    }
    return folder;
}

function refusal(input) {
    const { status, stderr } = run(['report', input]);
    assert.equal(status, 1, stderr);
    return stderr;
}

test('an export is told from a profile by its content, packed or not', () => {
    const folder = folderWith({
        'a.db': bytes,
        'copy.gz': zlib.gzipSync(bytes),
        'profile.sqlite': fs.readFileSync(profile),
    });
    const both = importRun(folder);
    assert.deepEqual(codesOf(both), ['repeated_log']);
    const tablesOf = (file) => identity(file).slice(0, -1); // the fingerprint covers the log's name
    assert.deepEqual(tablesOf(importRun(path.join(folder, 'copy.gz'))), tablesOf(profile));
    for (const name of ['a.db', 'profile.sqlite'])
        assert.match(report(['report', path.join(folder, name)]).stdout, /on 2 nodes/);
    const over = run(['import', whole, '-o', path.join(folder, 'a.db')]);
    assert.match(over.stderr, /exists and is not a profile/);
    const change = 'DROP TABLE TARGET_INFO_SESSION_START_TIME; CREATE TABLE notes (text)';
    assert.match(refusal(new NsightExport().write({ change })), /not a critline profile or an/);
});

test('it is found in a library, and taken as an upload', async (t) => {
    const folder = folderWith({
        'plain/r.sqlite': bytes,
        'packed/r.sqlite.gz': zlib.gzipSync(bytes),
    });
    const server = await serveDuring(t, [], { flags: ['--library', folder, '--poll', '1'] });
    const upload = await server.fetch('/api/v1/library?name=sent', { method: 'POST', body: bytes });
    assert.equal(upload.status, 201);
    const settled = await waitFor('the imports', async () => {
        const { profiles } = await server.api('/profiles');
        return profiles.length === 3 && profiles.every((p) => p.state !== 'importing') && profiles;
    });
    const count = queryValue(profile, 'SELECT interval_count FROM profile');
    for (const { id } of settled)
        assert.equal((await server.api(`/profiles/${id}`)).interval_count, count);
});

test('a report that was not exported gets the command', () => {
    const content = 'NVIDIA Tegra Profiler Report 2025';
    const folder = folderWith({ "it's.nsys-rep": content, 'old/run.qdrep': '', 'new/x': content });
    const quoted = (ending) => `'${folder}/it'\\''s.${ending}'`;
    const command = `nsys export --type sqlite --output ${quoted('sqlite')} ${quoted('nsys-rep')}`;
    assert.ok(refusal(folder).includes(command), refusal(folder));
    assert.match(refusal(`${folder}/old/run.qdrep`), /--output \S+\/run\.sqlite \S+\/run\.qdrep/);
    assert.match(refusal(`${folder}/new/x`), /nsys export/);
    const half = folderWith({ 'a.nsys-rep': content, 'a.sqlite': bytes, 'b.nsys-rep': content });
    const [warning, ...others] = warningsOf(importRun(half));
    assert.match(warning.message, /nsys export .*b\.nsys-rep/);
    assert.deepEqual(others, []);
});

test('files of different runs are not taken for ranks in silence', () => {
    const pair = (later) => {
        const folder = tempFolder();
        for (const start of [0, later]) {
            const file = new NsightExport(start);
            file.process(1).range('work', 0, 100);
            file.write({ folder, name: `${start}.sqlite` });
        }
        return folder;
    };
    assert.deepEqual(codesOf(importRun(pair(50))), []);
    assert.deepEqual(codesOf(importRun(pair(60e6))), ['no_overlap']);
    assert.match(refusal(pair(3600e6)), /different runs/);
    assert.deepEqual(codesOf(importRun([sample('chain'), whole])), ['other_format']);
});

test('no secret reaches the profile, its results or the output', () => {
    const secret = 'hunter2-SECRET';
    const file = exportOfEverything();
    const { globalPid } = file.process(100);
    const environment = file.string(`TOKEN=${secret}`);
    file.add('TARGET_INFO_SYSTEM_ENV', { name: 'DeviceEnvironment', value: `TOKEN=${secret}` });
    file.add('META_DATA_CAPTURE', { name: 'PROCESS_0:ARGUMENT_0', value: `--key=${secret}` });
    file.add('PROCESSES', { globalPid, pid: 100, name: `train --key=${secret}` });
    file.add('ProcessStreams', { globalPid, contentId: environment });
    file.add('DIAGNOSTIC_EVENT', { globalPid, severity: 3, text: secret });
    file.process(100).on(999, secret);
    file.process(100).range('with a payload', 0, 1000, { jsonText: `{"key":"${secret}"}` });
    file.process(555).on(555, secret).system('waitpid', 0, 10);
    const change = `CREATE VIEW PROFILER_OVERHEAD AS SELECT * FROM "${secret}"`;
    const cache = tempFolder();
    const input = file.write({ change });
    for (const command of ['report', 'path', 'efficiency']) {
        const { stdout, stderr } = report([command, input, '--cache-dir', cache]);
        assert.ok(!(stdout + stderr).includes(secret));
    }
    const stored = fs
        .readdirSync(cache, { recursive: true })
        .map((name) => path.join(cache, name))
        .filter((name) => fs.statSync(name).isFile())
        .map((name) => fs.readFileSync(name));
    assert.ok(stored.some((content) => content.includes('with a payload')));
    assert.ok(!stored.some((content) => content.includes(secret)));
});

test('a bad table or row costs a warning, and the rest is kept', () => {
    const replaced = (sql) => `DROP TABLE ${KERNELS}; ${sql}`;
    const first = (set) => `UPDATE ${KERNELS} SET ${set} WHERE rowid = 1`;
    const endless = `CREATE VIEW ${KERNELS} AS WITH RECURSIVE n(i) AS
        (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS start, i AS "end" FROM n`;
    const computed = `CREATE TABLE ${KERNELS} (start, "end" AS (length(zeroblob(start))))`;
    for (const [change, code, kernels] of [
        [replaced(endless), 'damaged_table', 0],
        [replaced(`CREATE VIRTUAL TABLE ${KERNELS} USING fts4(start, end)`), 'damaged_table', 0],
        [replaced(computed), 'damaged_table', 0],
        [`ALTER TABLE ${KERNELS} DROP COLUMN start`, 'damaged_table', 0],
        [first("start = 'soon'"), 'bad_time', 3],
        [first('"end" = 9223372036854775807'), 'bad_time', 3],
        [first('start = -9223372036854775807'), 'bad_time', 3],
        [first('"end" = start - 1'), 'bad_time', 3],
        [first("globalPid = x'00'"), 'unknown_process', 3],
        [first("demangledName = 1.5, streamId = 'a', correlationId = -7"), 'missing_name', 4],
        ['DROP TABLE StringIds', 'missing_name', 4],
    ]) {
        const damaged = importRun(exportOfEverything().write({ change }));
        assert.ok(codesOf(damaged).includes(code), `${change}: ${codesOf(damaged)}`);
        assert.equal(kernelsIn(damaged), kernels, change);
        assertSound(damaged);
    }
});

test('times on the wall clock are as good as those of the session', () => {
    const change = `UPDATE ${KERNELS} SET start = start + ${SESSION_START}, "end" = "end" + ${SESSION_START}`;
    assert.deepEqual(
        identity(importRun(exportOfEverything().write({ change }))),
        identity(profile),
    );
});

test('a file that is cut short is refused, and pages that repeat are not read for ever', () => {
    const folder = folderWith({
        'cut.sqlite': bytes.subarray(0, bytes.length / 2),
        'cut.gz': zlib.gzipSync(bytes).subarray(0, -20),
    });
    assert.match(refusal(`${folder}/cut.sqlite`), /cut\.sqlite: .*damaged or cut short/);
    assert.match(refusal(`${folder}/cut.gz`), /cut\.gz: /);

    // Each of some inner pages gets the next as all of its children, and the last gets a leaf.
    const [PAGE, CHILDREN, LEVELS] = [512, 50, 8];
    const rootOf = (table) =>
        queryValue(whole, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`);
    const pages = bytes.length / PAGE;
    const inner = (child) => {
        const page = Buffer.alloc(PAGE);
        page[0] = 5;
        page.writeUInt16BE(CHILDREN, 3);
        page.writeUInt16BE(PAGE - 5 * CHILDREN, 5);
        page.writeUInt32BE(child, 8);
        for (let i = 0; i < CHILDREN; i++) {
            page.writeUInt16BE(PAGE - 5 * (i + 1), 12 + 2 * i);
            page.writeUInt32BE(child, PAGE - 5 * (i + 1));
        }
        return page;
    };
    const at = (rootOf('OSRT_API') - 1) * PAGE;
    const chain = Array.from({ length: LEVELS }, (_, i) => inner(pages + 2 + i));
    const looped = Buffer.concat([bytes, ...chain, bytes.subarray(at, at + PAGE)]);
    inner(pages + 1).copy(looped, at);
    looped.writeUInt32BE(looped.length / PAGE, 28);
    const kept = importRun(folderWith({ 'looped.sqlite': looped }));
    assert.match(warningsOf(kept)[0].message, /OSRT_API is damaged/);
    assert.equal(kernelsIn(kept), 4);
});
