// `critline import` as a command: what it prints, and what it leaves behind.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, queryValue, run, start, waitFor } from '../support/critline.js';
import { writeEndlessLog } from '../support/endless-log.js';
import { binary, findProgram, sample, tempFolder } from '../support/paths.js';
import { openFiles } from '../support/server.js';

const endlessLog = fs.realpathSync(writeEndlessLog());

test('it says what it wrote, unless it is quiet, and draws no bar into a pipe', () => {
    const cwd = tempFolder();
    const told = run(['import', '-o', 'run.db', sample('ranges')], { cwd });
    const count = queryValue(path.join(cwd, 'run.db'), 'SELECT count(*) FROM intervals');
    assert.match(told.stdout, new RegExp(`^run\\.db: ${count} intervals on 1 node over .*\n$`));
    assert.doesNotMatch(told.stderr, /[\r%]/);
    const quiet = run(['import', '--output=run.db', '-q', '-j2', sample('ranges')], { cwd });
    assert.deepEqual(quiet, { ...told, stdout: '' });
    assert.deepEqual(fs.readdirSync(cwd), ['run.db']);
});

test('after --, a name may start with a dash', () => {
    const cwd = tempFolder();
    fs.copyFileSync(path.join(sample('ranges'), 'prof_0.gz'), path.join(cwd, '-q'));
    assert.match(run(['import', '-o', 'run.db', '--', '-q'], { cwd }).stdout, /intervals/);
});

test('warnings and errors reach stderr with their control characters spelled out', () => {
    const cwd = tempFolder();
    const missing = 'gone\x1b[2J\x07.gz';
    const warned = run(['import', sample('ranges'), missing, '-o', 'run.db', '-q'], { cwd });
    const failed = run(['import', missing, '-o', 'run.db'], { cwd });
    assert.deepEqual([warned.status, failed.status], [0, 1]);
    assert.match(warned.stderr, /^critline: warning: .*gone\\x1b\[2J\\x07\.gz/m);
    assert.match(failed.stderr, /^critline: .*gone\\x1b\[2J\\x07\.gz/);
});

test('a folder that cannot be written is named', () => {
    const cwd = tempFolder();
    for (const flags of [
        ['-o', 'absent/run.db'],
        ['-o', 'run.db', '--tmpdir', 'absent'],
    ]) {
        const { status, stderr } = run(['import', sample('ranges'), ...flags], { cwd });
        assert.equal(status, 1);
        assert.match(stderr, /absent.*No such file/);
    }
    assert.deepEqual(fs.readdirSync(cwd), []);
});

test('--clock raw stores no offsets', () => {
    const shifted = (flags) =>
        queryValue(
            importRun(sample('stencil-2node'), flags),
            'SELECT count(*) FROM nodes WHERE offset_ns != 0',
        );
    assert.deepEqual([shifted([]), shifted(['--clock', 'raw'])], [1, 0]);
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    test(`${signal} cancels it, and leaves only the earlier profile`, async () => {
        const profile = importRun(sample('ranges'));
        const folder = path.dirname(profile);
        const earlier = fs.readFileSync(profile);
        const running = start(['import', endlessLog, '-o', profile, '--tmpdir', folder]);
        await waitFor('the import', () => openFiles(running).includes(endlessLog));
        assert.deepEqual(await running.stop(signal), { status: null, signal });
        assert.equal(running.stderr, 'critline: interrupted\n');
        assert.deepEqual(fs.readdirSync(folder), ['profile.db']);
        assert.deepEqual(fs.readFileSync(profile), earlier);
    });
}

const needsScript = { skip: findProgram('script') ? false : 'script(1) is not installed' };

test('a terminal shows a progress bar, which Ctrl-C erases', needsScript, async (t) => {
    const cwd = tempFolder();
    const terminal = start(['-qec', 'exec "$PROGRAM" import "$LOG" -o run.db', '/dev/null'], {
        program: 'script',
        cwd,
        env: { PROGRAM: binary, LOG: endlessLog, SHELL: '/bin/sh', TERM: 'xterm' },
    });
    t.after(() => terminal.stop());
    await waitFor('the bar', () => /\d% \[[#.]{30}\]/.test(terminal.stdout));
    terminal.child.stdin.write('\x03');
    await terminal.exit;
    assert.ok(terminal.stdout.endsWith('\r\x1b[Kcritline: interrupted\r\n'), terminal.stdout);
    assert.deepEqual(fs.readdirSync(cwd), []);
});
