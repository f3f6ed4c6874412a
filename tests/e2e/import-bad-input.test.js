// Files that are not whole logs, and outputs that must not be harmed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';

import { importRun, queryValue, run } from '../support/critline.js';
import { LegionLog, seededRandom } from '../support/legion-log.js';
import { sample, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const REAL_GZIP = fs.readFileSync(path.join(sample('ranges'), 'prof_0.gz'));
const REAL = zlib.gunzipSync(REAL_GZIP);
const HEADER = 'FileType: BinaryLegionProf v: 1.0\n';

/** Imports the bytes as odd.gz: the result of `run`, with the `profile` and its `folder`. */
function importBytes(bytes) {
    const input = path.join(tempFolder(), 'odd.gz');
    if (bytes !== undefined) fs.writeFileSync(input, bytes);
    const folder = tempFolder();
    const profile = path.join(folder, 'out.db');
    return { ...run(['import', input, '-o', profile]), folder, profile };
}

const taskCount = (profile) =>
    queryValue(profile, `SELECT count(*) FROM intervals WHERE kind = 'task'`);

/** A log of so many tasks, and the offset at which each of the last two ends. */
function tasksLog(count) {
    const log = new LegionLog();
    const cpu = log.processor();
    const ends = [];
    for (let i = 0; i < count; i++) {
        log.task('step', cpu, { start: 10 * i, stop: 10 * i + 5 });
        if (i >= count - 2) ends.push(log.bytes().length);
    }
    return { bytes: log.bytes(), ends };
}

for (const [what, bytes, cause] of [
    ['a missing file', undefined, /No such file/],
    ['an empty file', '', /empty/],
    ['an empty gzip file', zlib.gzipSync(''), /empty/],
    ['a foreign file', '<html>not a log</html>\n', /byte 0/],
    ['a foreign gzip file', zlib.gzipSync('a,b\n1,2\n'), /byte 0/],
    ['a log cut in its preamble', REAL.subarray(0, 500), /byte \d+.*preamble|preamble.*byte \d+/],
    ['a garbled preamble', `${HEADER}TaskInfo {id:x, 1}\n\n`, /byte \d+/],
]) {
    test(`${what} fails with its name and the cause, and leaves nothing`, () => {
        const { status, stdout, stderr, folder } = importBytes(bytes);
        assert.equal(status, 1);
        assert.equal(stdout, '');
        assert.match(stderr, /odd\.gz/);
        assert.match(stderr, cause);
        assert.deepEqual(fs.readdirSync(folder), []);
    });
}

/** Checks that the import warned, on stderr and in the profile, and returns how many tasks it kept. */
function keptWithWarning(bytes, offset = '\\d+') {
    const { status, stderr, profile } = importBytes(bytes);
    assert.equal(status, 0, stderr);
    const warning = new RegExp(`odd\\.gz.*byte ${offset}\\b`);
    assert.match(stderr, warning);
    assert.match(queryValue(profile, 'SELECT group_concat(message) FROM warnings'), warning);
    assertSound(profile);
    return taskCount(profile);
}

test('what precedes a cut is kept', () => {
    const { bytes, ends } = tasksLog(100);
    assert.equal(
        keptWithWarning(bytes.subarray(0, ends[0] + 2), `(${ends[0]}|${ends[0] + 2})`),
        99,
    );
    assert.equal(keptWithWarning(bytes.subarray(0, ends[1] - 1)), 99);
});

test('so it is in a gzip file, even if only the checksum is missing or wrong', () => {
    const packed = zlib.gzipSync(tasksLog(5000).bytes);
    const half = keptWithWarning(packed.subarray(0, packed.length >> 1));
    assert.ok(half > 2000 && half < 3000, `${half} tasks`);
    assert.equal(keptWithWarning(packed.subarray(0, -8)), 5000);
    packed[packed.length - 6] ^= 1;
    assert.equal(keptWithWarning(packed), 5000);
});

test('an undeclared record ends the log there', () => {
    const { bytes } = tasksLog(10);
    const undeclared = Buffer.from([0xef, 0xbe, 0xad, 0xde, 1, 2, 3, 4]);
    assert.equal(keptWithWarning(Buffer.concat([bytes, undeclared]), bytes.length), 10);
});

test('one bad file among good ones is a warning', () => {
    const bad = path.join(tempFolder(), 'prof_1.gz');
    fs.writeFileSync(bad, '');
    const profile = importRun([path.join(sample('stencil-2node'), 'prof_0.gz'), bad]);
    assert.ok(taskCount(profile) > 0);
    assert.match(queryValue(profile, 'SELECT group_concat(message) FROM warnings'), /prof_1\.gz/);
});

test('logs of two runs are refused', () => {
    const output = path.join(tempFolder(), 'out.db');
    const { status, stderr } = run(['import', sample('ranges'), sample('chain'), '-o', output]);
    assert.equal(status, 1);
    assert.match(stderr, /prof_0\.gz/);
    assert.ok(!fs.existsSync(output));
});

test('a damaged log gives a sound profile or a clear error', () => {
    const random = seededRandom(1);
    const pick = (limit) => Math.floor(random() * limit);
    for (let round = 0; round < 40; round++) {
        const bytes = Buffer.from(REAL);
        for (let i = pick(6); i >= 0; i--) {
            const at = pick(bytes.length - 8);
            bytes.fill([0, 0x7f, 0xff, pick(256)][pick(4)], at, at + 1 + pick(8));
        }
        const { status, stderr, profile } = importBytes(bytes);
        if (status === 0) assertSound(profile);
        else assert.match(`${status} ${stderr}`, /^1 .*odd\.gz/, `round ${round}`);
    }
});

test('a failed import does not harm an existing profile', () => {
    const profile = importRun(sample('ranges'));
    const before = fs.readFileSync(profile);
    assert.equal(run(['import', path.join(tempFolder(), 'none.gz'), '-o', profile]).status, 1);
    assert.ok(fs.readFileSync(profile).equals(before));
});

test('a log is never overwritten by a profile', () => {
    const log = path.join(tempFolder(), 'prof_0.gz');
    fs.writeFileSync(log, REAL_GZIP);
    assert.equal(run(['import', sample('chain'), '-o', log]).status, 1);
    assert.ok(fs.readFileSync(log).equals(REAL_GZIP));
});
