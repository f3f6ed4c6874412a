// Imports that are short of memory, disk or descriptors, or are ended by a signal.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run, start, waitFor } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertSound, identity } from '../support/soundness.js';

/** Each node runs a chain of tasks, each of which is the precondition of the next. */
function writeChains(nodes, length) {
    const folder = tempFolder();
    for (let node = 0; node < nodes; node++) {
        const log = new LegionLog({ node, nodes });
        const task = log.task('step', log.processor(), { start: 0, stop: 5 });
        log.addMany('TaskInfo', length - 1, (i) => {
            const start = 10 * (i + 1);
            const times = { create: start, ready: start, start, stop: start + 5 };
            const events = { critical: task.fevent, fevent: task.fevent + (1n << 20n) };
            return Object.assign(task, times, events, { op_id: task.op_id + 1 });
        });
        log.write(folder);
    }
    return folder;
}

const chains = writeChains(2, 100_000);

test('a memory cap makes the import spill, and changes nothing in the profile', () => {
    const tmpdir = tempFolder();
    const spilled = importRun(chains, ['--memory', '16M', '--tmpdir', tmpdir]);
    assert.deepEqual(identity(spilled), identity(importRun(chains)));
    assert.equal(queryValue(spilled, 'SELECT count(*) FROM dependencies'), 2 * 99_999);
    assert.deepEqual(fs.readdirSync(tmpdir), []);
});

/** A profile alone in its folder, and a check that it still is, unchanged. */
function oldProfile() {
    const profile = importRun(sample('ranges'));
    const before = fs.readFileSync(profile);
    const isIntact = () =>
        fs.readdirSync(path.dirname(profile)).length === 1 &&
        fs.readFileSync(profile).equals(before);
    return { profile, isIntact };
}

test('a full spill folder is named, with the way out', () => {
    const { profile, isIntact } = oldProfile();
    const tmpdir = tempFolder();
    const args = ['import', chains, '-o', profile, '--memory', '16M', '--tmpdir', tmpdir];
    const { status, stderr } = run(args, { ulimit: '-f 2048' });
    assert.equal(status, 1);
    assert.ok(stderr.includes(`cannot spill to ${tmpdir}`), stderr);
    assert.match(stderr, /--tmpdir.*File too large/);
    assert.ok(isIntact());
});

test('a disk that fills at any point gives a clear error, and leaves the old profile', () => {
    const { profile, isIntact } = oldProfile();
    const logs = sample('stencil-2node');
    const blocks = fs.statSync(importRun(logs)).size / 512;
    for (const limit of [1, blocks >> 2, blocks >> 1, blocks - 64, blocks - 1]) {
        const { status, stderr } = run(['import', logs, '-o', profile], { ulimit: `-f ${limit}` });
        assert.equal(status, 1, `${limit} of ${blocks} blocks`);
        assert.match(stderr, /profile\.db: cannot write|cannot spill/);
        assert.ok(isIntact());
    }
});

test('thousands of logs need few descriptors', () => {
    const nodes = 2000;
    const profile = importRun(writeChains(nodes, 2), ['--jobs', '4'], { ulimit: '-n 32' });
    assertSound(profile);
    const sql = `SELECT count(DISTINCT node) AS nodes, count(*) AS tasks FROM intervals
                 WHERE kind = 'task'`;
    assert.deepEqual(query(profile, sql), [{ nodes, tasks: 2 * nodes }]);
});

/** Whether the process has a file open in the folder, be it one without a name. */
function writesInto(pid, folder) {
    const open = `/proc/${pid}/fd`;
    try {
        return fs.readdirSync(open).some((fd) => fs.readlinkSync(`${open}/${fd}`).includes(folder));
    } catch {
        return false; // It closed a file, or ended, while we looked.
    }
}

/** Whether the old profile survived; undefined if the import was all but done before the signal. */
async function interrupt(signal) {
    const { profile, isIntact } = oldProfile();
    const job = start(['import', chains, '-o', profile, '--jobs', '1']);
    const { pid } = job.child;
    await waitFor('the output', () => job.ended || writesInto(pid, path.dirname(profile)), 1);
    job.child.kill('SIGSTOP');
    const stopped = () => /\) [TZ] /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    await waitFor('it to stop', () => job.child.exitCode !== null || stopped(), 1);
    const inTime = isIntact();
    const ended = job.stop(signal);
    job.child.kill('SIGCONT');
    return (await ended).status !== 0 && inTime ? isIntact() : undefined;
}

for (const signal of ['SIGKILL', 'SIGTERM', 'SIGINT']) {
    test(`an import ended by ${signal} leaves the old profile, and nothing else`, async () => {
        let survived;
        for (let attempt = 0; attempt < 20; attempt++) survived ??= await interrupt(signal);
        assert.equal(survived, true);
    });
}
