// Zip and tar files, packed logs, pipes, and the formats that are only named. What a hostile tar file
// may do is in tests/unit/importer_containers.c.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, run, start, waitFor } from '../support/critline.js';
import { FOREIGN_FILES } from '../support/foreign.js';
import { exportOfEverything } from '../support/nsight.js';
import { binary, root, sample, tempFolder } from '../support/paths.js';

const cwd = tempFolder();
const tmpdir = tempFolder();
const at = (name) => path.join(cwd, name);
const shell = (command) =>
    execFileSync('bash', ['-ec', command, binary], { cwd, stdio: 'pipe', encoding: 'utf8' });

const spans = (name) =>
    Array.from({ length: 50 }, (_, i) => ({ ph: 'X', name, ts: 9 * i, dur: 5 }));
fs.writeFileSync(at('trace.json'), JSON.stringify(spans('work')));
fs.cpSync(sample('stencil-2node'), at('legion'), { recursive: true });
fs.cpSync(path.join(root, 'tests/otf2/late-rank'), at('otf2'), { recursive: true });
exportOfEverything().write({ folder: cwd });

const COUNTS = `SELECT (SELECT count(*) FROM intervals) AS intervals,
    (SELECT count(*) FROM dependencies) AS edges, (SELECT group_concat(code) FROM warnings) AS codes`;

/** Runs a command in the folder of inputs. It may leave no scratch file, and name none. */
function critline(args, options) {
    const result = run([...args, '--tmpdir', tmpdir], { cwd, ...options });
    assert.deepEqual(fs.readdirSync(tmpdir), []);
    assert.ok(!(result.stdout + result.stderr).includes(`${tmpdir}/`), result.stderr);
    return result;
}

function countsOf(input, options) {
    const { status, stderr } = critline(['import', input, '-o', 'out.db'], options);
    assert.equal(status, 0, stderr);
    return query(at('out.db'), COUNTS)[0];
}

function refusalOf(input, options) {
    const { status, stderr } = critline(['import', input, '-o', 'out.db'], options);
    assert.equal(status, 1, stderr);
    return stderr;
}

const plain = Object.fromEntries(
    ['trace.json', 'legion', 'otf2', 'report.sqlite'].map((name) => [name, countsOf(name)]),
);

test('a log may be in xz, bzip2 or any zstd, in one stream or several', () => {
    const inHalves = (pack) => `head -c 99 trace.json | ${pack}; tail -c +100 trace.json | ${pack}`;
    const skippable = String.raw`printf '\x5b\x2a\x4d\x18\2\0\0\0hi'`;
    for (const command of [
        inHalves('xz -0'),
        inHalves('bzip2'),
        'cat trace.json | zstd --long=31',
        `${skippable}; ${inHalves(`{ zstd; ${skippable}; }`)}`,
    ]) {
        shell(`{ ${command}; } >packed`);
        assert.deepEqual(countsOf('packed'), plain['trace.json'], command);
    }
    for (const pack of ['xz', 'bzip2']) {
        shell(`${pack} <trace.json | head -c -4 >packed`);
        assert.equal(countsOf('packed').intervals, 50, pack);
    }
});

test("a zip or tar file of any format's files gives what its folder does", () => {
    shell('mkdir -p __MACOSX/legion; echo fork | tee __MACOSX/legion/._prof_0.gz >._trace.json');
    for (const [name, command] of [
        ['legion', 'zip -qr box.zip legion __MACOSX; mv box.zip box'],
        ['legion', 'tar -czf box -C legion .'],
        ['otf2', 'tar -cjf box otf2'],
        ['otf2', 'zip -qr - otf2 | cat >box'],
        ['report.sqlite', 'tar -c report.sqlite | zstd >box'],
        ['trace.json', 'tar -c ._trace.json trace.json | xz -0 >box'],
        ['trace.json', 'zip -q in.zip trace.json; tar -cf box in.zip'],
    ]) {
        shell(command);
        assert.deepEqual(countsOf('box'), plain[name], command);
    }
});

test('a profile opens from a zip file, or packed', () => {
    fs.copyFileSync(importRun(at('trace.json')), at('run.db'));
    shell('zip -q profile.zip run.db; gzip -k run.db');
    for (const input of ['profile.zip', 'run.db.gz']) {
        const { stdout, stderr } = critline(['query', input, 'SELECT count(*) FROM intervals']);
        assert.match(stdout, /\b50\b/, stderr);
    }
});

test('one of several runs is chosen by its path in the container', () => {
    shell('zip -qr runs.zip legion otf2');
    assert.deepEqual(countsOf('runs.zip/otf2'), plain.otf2);
    assert.match(critline(['report', 'runs.zip']).stderr, /runs\.zip\/legion/);
    assert.match(refusalOf('runs.zip/none'), /runs\.zip\/none: the container has no such file/);
});

test('a cut container keeps what precedes the cut, and messages name its files', () => {
    for (const [name, pack] of [
        ['cut.zip', 'zip -q whole.zip legion/prof_0.gz legion/prof_1.gz; cat whole.zip'],
        ['cut.tgz', 'tar -cz legion/prof_0.gz legion/prof_1.gz'],
    ]) {
        shell(`{ ${pack}; } | head -c -2000 >${name}`);
        const { status, stderr } = critline(['import', name, '-o', 'out.db']);
        assert.equal(status, 0, stderr);
        assert.match(stderr, new RegExp(`warning: ${name}: .*cut off.*damaged_container`));
        assert.match(stderr, new RegExp(`warning: ${name}/legion/prof_1.gz: .*damaged_log`));
        assert.ok(query(at('out.db'), COUNTS)[0].intervals > plain.legion.intervals / 2);
    }
});

test('damage names its member, and joined or split zip files are told', () => {
    shell('echo hello >note; zip -q0 bad.zip trace.json note; cat bad.zip bad.zip >twice.zip');
    const bytes = fs.readFileSync(at('bad.zip'));
    bytes.write('"dur":7', bytes.indexOf('"dur":5'));
    fs.writeFileSync(at('bad.zip'), bytes);
    const warningsOf = (input) => critline(['import', input, '-o', 'out.db']).stderr;
    assert.match(warningsOf('bad.zip'), /CRC.* in trace\.json; .*values may be wrong/);
    assert.match(warningsOf('twice.zip'), /joined end to end/);
    shell('cp note split.z01; cp note split.zip');
    assert.match(refusalOf('split.zip'), /a part of a split zip file/);
});

test('a very repetitive trace is no bomb', () => {
    fs.writeFileSync(
        at('padded.json'),
        `[${spans('work').map((span) => JSON.stringify(span) + ' '.repeat(700_000))}]`,
    );
    shell('zstd -q --rm padded.json -o padded.zst');
    // A skippable frame of 64 KiB brings the ratio to about 500.
    shell(
        String.raw`{ printf '\x50\x2a\x4d\x18\0\0\1\0'; head -c 65536 /dev/zero; cat padded.zst; } >packed`,
    );
    assert.deepEqual(countsOf('packed'), plain['trace.json']);
});

test('the members of an OTF2 archive lead to its anchor, and are not called lost beside it', () => {
    const paths = fs.readdirSync(at('otf2')).map((name) => `otf2/${name}`);
    const anchor = paths.find((name) => name.endsWith('.otf2'));
    const stem = anchor.slice(0, -'.otf2'.length);
    assert.match(refusalOf(stem), new RegExp(`give ${anchor}`));
    const { status, stderr } = critline(['import', stem, `${stem}.def`, anchor, '-o', 'out.db']);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /unreadable_file/);
});

test('names need not be ASCII', () => {
    // Python marks such a name as UTF-8, as macOS and Windows do.
    shell(
        `python3 -c 'import zipfile; zipfile.ZipFile("u.zip", "w").write("trace.json", "é/測.json")'`,
    );
    assert.deepEqual(countsOf('u.zip/é/測.json', { env: { LC_ALL: 'C' } }), plain['trace.json']);
});

test('an encrypted zip file, a bomb and a container without logs are refused', () => {
    shell('zip -q -P secret locked.zip trace.json; echo hello >note; tar -cf notes.tar note');
    shell('truncate -s 40M hole; tar -cSf bomb.tar hole; rm hole');
    assert.match(refusalOf('locked.zip'), /locked\.zip: the zip file is encrypted; unpack it/);
    assert.match(refusalOf('bomb.tar'), /bomb\.tar: it unpacks to over 100 times its size/);
    assert.match(refusalOf('notes.tar'), /notes\.tar: .*no logs/);
});

test('standard input, a FIFO and a substituted process are read, containers too', () => {
    const input = fs.readFileSync(at('trace.json'));
    assert.deepEqual(countsOf('-', { input }), plain['trace.json']);
    assert.match(refusalOf('-', { input: '' }), /stdin: nothing came/);
    assert.match(refusalOf('-', { input: 'hello' }), /stdin: byte 0: not /);
    assert.match(shell('! timeout 60 "$0" report - 2>&1 <&-'), /stdin: nothing is piped/);
    shell('mkfifo fifo; tar -cz otf2 >fifo & "$0" import fifo -o fifo.db; wait $!');
    assert.deepEqual(query(at('fifo.db'), COUNTS)[0], plain.otf2);
    shell('"$0" import <(cat legion/prof_0.gz) <(cat legion/prof_1.gz) -o both.db');
    assert.deepEqual(query(at('both.db'), COUNTS)[0], plain.legion);
});

test('the cache tells one piped log from another of the same size', () => {
    for (const name of ['left', 'four']) {
        const input = JSON.stringify(spans(name));
        const { stdout } = critline(['query', '-', 'SELECT name FROM named_intervals'], { input });
        assert.match(stdout, new RegExp(name));
    }
});

test('a second command on a container does not unpack it, unless it has changed', () => {
    const ask = (env) => run(['report', 'again.zip', '--json'], { cwd, env });
    const noScratch = { TMPDIR: at('absent') };
    shell('zip -q again.zip trace.json');
    const first = ask();
    assert.equal(first.status, 0, first.stderr);
    assert.deepEqual(ask(noScratch), first);
    shell('zip -q again.zip trace.json; touch again.zip');
    assert.match(ask(noScratch).stderr, /again\.zip: cannot unpack to .*--tmpdir/);
});

test('no scratch file outlasts an interrupted or a killed import', async () => {
    for (const signal of ['SIGINT', 'SIGKILL']) {
        const waiting = start(['import', '-', '-o', at('never.db'), '--tmpdir', tmpdir]);
        const entries = () => fs.readdirSync(tmpdir, { recursive: true });
        await waitFor('the copy of the pipe', () => entries().some((name) => /stdin/.test(name)));
        assert.equal((await waiting.stop(signal)).signal, signal);
        await waitFor('the scratch folder to go', () => !fs.readdirSync(tmpdir).length);
    }
});

test('a format that cannot be read is named by its content, with what to do', () => {
    for (const [name, { bytes, advice }] of Object.entries(FOREIGN_FILES)) {
        fs.writeFileSync(at('foreign'), bytes);
        assert.match(refusalOf('foreign'), advice, name);
    }
    shell(`sqlite3 results.db 'CREATE TABLE rocpd_metadata_1 (tag)'; mkdir archive`);
    assert.match(refusalOf('results.db'), /`rocpd convert -i FILE --output-format otf2`/);
    execFileSync('zstd', ['-qo', at('archive/info')], { input: FOREIGN_FILES.legionArchive.bytes });
    assert.match(refusalOf('archive'), FOREIGN_FILES.legionArchive.advice);
});
