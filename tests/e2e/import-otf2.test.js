// OTF2 archives: real ones against otf2-print, recorded delays, made-up runs and damage.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { madeUp, waits } from '../support/otf2.js';
import { needsShared, root, shared, tempFolder } from '../support/paths.js';
import { assertSound } from '../support/soundness.js';

const MS = 1_000_000;
const recorded = (name) => path.join(root, 'tests/otf2', name);
const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);
const warnings = (profile) => column(profile, 'SELECT code FROM warnings ORDER BY 1');
const output = (program, args) =>
    execFileSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 26, stdio: 'pipe' });

function answer(...args) {
    const { status, stdout, stderr } = run([...args, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

/** What otf2-print says: each region as "name start stop", in ns, and the metrics' samples. */
function printed(anchor) {
    const clock = output('otf2-print', ['-G', anchor]).match(
        /Seconds: (\d+), Global Offset: (\d+)/,
    );
    const ns = (tick) => ((BigInt(tick) - BigInt(clock[2])) * 1_000_000_000n) / BigInt(clock[1]);
    const open = {};
    const found = { regions: [], metrics: new Set(), messages: 0, sends: [] };
    for (const line of output('otf2-print', [anchor]).split('\n')) {
        const [event, location, tick] = line.split(/ +/);
        const name = line.match(/Region: "(.*)"/)?.[1];
        const stack = (open[location] ??= []);
        if (event === 'ENTER') stack.push({ name, start: ns(tick) });
        // EZTrace leaves one region while another is open inside it, which then ends too.
        const depth = event === 'LEAVE' ? stack.findLastIndex((outer) => outer.name === name) : -1;
        for (const left of depth < 0 ? [] : stack.splice(depth))
            found.regions.push(`${left.name} ${left.start} ${ns(tick)}`);
        if (event === 'MPI_RECV' || event === 'MPI_IRECV') found.messages++;
        const sent = line.match(/^MPI_I?SEND .*<(\d+)>, Tag: (\d+), Length: (\d+)/);
        if (sent) found.sends.push(sent.slice(1).join(' '));
        if (event !== 'METRIC') continue;
        for (const [, id] of line.matchAll(/<(\d+)>;/g)) found.metrics.add(`${location} ${id}`);
    }
    return found;
}

function assertAgrees(folder, anchor) {
    const profile = importRun([folder]);
    const { regions, metrics, messages, sends } = printed(path.join(folder, anchor));
    const ours = column(
        profile,
        `SELECT n.name || ' ' || i.start_ns || ' ' || i.stop_ns
         FROM intervals i JOIN named_intervals n USING (id) WHERE i.kind = 'range'`,
    );
    assert.ok(regions.length > 0);
    assert.deepEqual(ours.sort(), regions.sort());
    const count = (from) => queryValue(profile, `SELECT count(*) FROM ${from}`);
    assert.equal(count(`tracks WHERE kind = 'counter'`), metrics.size);
    assert.equal(count(`dependencies WHERE kind = 'message'`), messages);
    if (sends.length) {
        const sql = `SELECT communicator || ' ' || tag || ' ' || size FROM messages WHERE sort = 'send'`;
        assert.deepEqual(column(profile, sql).sort(), sends.sort());
    }
    assertSound(profile);
    return profile;
}

for (const name of ['pingpong-papi', 'sst-mpi10', 'mi300-metrics']) {
    test(`${name} agrees with otf2-print`, needsShared, () => {
        const profile = assertAgrees(path.join(shared, 'traces/otf2', name), 'traces.otf2');
        assert.deepEqual(
            warnings(profile).filter((code) => !code.startsWith('clock_')),
            [],
        );
    });
}

test('a call shows its message, and a cut keeps its row', needsShared, () => {
    const profile = importRun([path.join(shared, 'traces/otf2/sst-mpi10')]);
    const cut = path.join(tempFolder(), 'cut.db');
    assert.equal(run(['export', profile, '--nodes', '1', '-o', cut]).status, 0);
    for (const file of [profile, cut]) {
        const first = `FROM messages WHERE interval_id >> 32 = 1 AND sort = 'send' LIMIT 1`;
        const sent = { peer: 2, tag: 0, communicator: 0, size: 4 };
        assert.deepEqual(query(file, `SELECT peer, tag, communicator, size ${first}`), [sent]);
        const shown = query(
            file,
            `SELECT key, value FROM metadata WHERE interval_id = (SELECT interval_id ${first})`,
        );
        assert.deepEqual(Object.fromEntries(shown.map((row) => [row.key, row.value])), sent);
    }
});

/** The path's steps of 40 ms or more: their track, and their length to the nearest 50 ms. */
function longSteps(profile) {
    const trackOf = (id) =>
        queryValue(
            profile,
            `SELECT t.name FROM intervals i JOIN tracks t ON t.id = i.track_id WHERE i.id = ${id}`,
        );
    return answer('path', profile)
        .steps.map((step) => ({ ...step, ns: step.stop_ns - step.start_ns }))
        .filter(({ ns }) => ns >= 40 * MS)
        .map((step) => {
            const length = Math.round(step.ns / (50 * MS)) * 50;
            return `${trackOf(step.interval_id)} ${step.name} ${length}`;
        });
}

test('each planted MPI delay is found on its rank, though the clocks differ', () => {
    const profile = assertAgrees(recorded('late-rank'), 'eztrace_log.otf2');
    assert.deepEqual(longSteps(profile).slice(-5), [
        'P#2T#0 Working 500',
        'P#1T#0 Working 200',
        'P#3T#0 Working 300',
        'P#0T#0 Working 400',
        'P#3T#0 Working 100',
    ]);
    assert.deepEqual(warnings(profile), [
        'clock_offsets',
        'guessed_receive',
        'unclosed_region',
        'unmatched_leave',
    ]);
});

test('the thread that is late for a join is on the path', () => {
    const profile = assertAgrees(recorded('late-thread'), 'eztrace_log.otf2');
    assert.deepEqual(longSteps(profile).slice(-2), [
        'P#0T#2 OpenMP Parallel 200',
        'P#0T#0 Working 50',
    ]);
});

const work = (profile) =>
    answer('path', profile)
        .steps.filter((step) => step.stop_ns - step.start_ns >= 100)
        .map((step) => step.name);

const [BARRIER, BCAST, REDUCE, SCAN] = [0, 1, 12, 14];
const collective = (operation, communicator, root) => (start, stop) =>
    `0 enter work, ${start} leave work, ${start} enter call, ${start} begin,
     ${stop} end ${operation} ${communicator} ${root}, ${stop} leave call`;

test('in a rooted collective, only those that need the late rank wait for it', () => {
    const bcast = collective(BCAST, 1, 0); // rank 0 of the reversed communicator is node 2
    assert.deepEqual(waits(madeUp([bcast(100, 510), bcast(900, 910), bcast(500, 505)])), [
        '0: 101-500',
    ]);
    const reduce = collective(REDUCE, 0, 1);
    assert.deepEqual(waits(madeUp([reduce(100, 950), reduce(200, 910), reduce(900, 905)])), [
        '1: 201-900',
    ]);
    const scan = collective(SCAN, 0, 0);
    assert.deepEqual(waits(madeUp([scan(100, 950), scan(500, 950), scan(200, 950)])), [
        '2: 201-500',
    ]);
});

test("a barrier's edges are linear in its ranks", () => {
    const barrier = collective(BARRIER, 0, 0);
    const ranks = Array.from({ length: 40 }, (_, rank) => barrier(rank === 7 ? 900 : 100, 910));
    const profile = madeUp(ranks);
    assert.equal(waits(profile).length, 39);
    assert.ok(queryValue(profile, 'SELECT count(*) FROM dependencies') <= 4 * ranks.length);
    assert.deepEqual(work(profile), ['work']);
});

test('receives match in order of posting, not of completion', () => {
    const profile = madeUp([
        `0 enter a, 200 send 1 0 5, 200 leave a, 200 enter b, 600 send 1 0 5, 600 leave b`,
        `0 post 1, 5 post 2, 10 enter wait, 610 irecv 0 0 5 2, 610 leave wait,
         620 enter wait, 630 irecv 0 0 5 1, 630 leave wait`,
    ]);
    assert.deepEqual(waits(profile), ['1: 10-600']);
    assert.deepEqual(work(profile), ['a', 'b']);
});

test('a send waits for a late receiver', () => {
    const profile = madeUp([
        `0 enter send, 0 send 1 0 5, 520 leave send, 520 enter after, 900 leave after`,
        `0 enter late, 500 leave late, 500 enter recv, 515 recv 0 0 5, 515 leave recv`,
    ]);
    assert.deepEqual(waits(profile), ['0: 1-500']);
    assert.deepEqual(work(profile), ['late', 'after']);
});

test('the path follows a fork, a task, a lock and a barrier', () => {
    const profile = madeUp(
        [
            `0 enter serial, 200 leave serial, 200 fork, 205 team, 210 enter prepare,
             400 leave prepare, 400 create 0 1, 410 enter taskwait, 710 leave taskwait,
             712 acquire 3 1, 715 enter locked, 900 leave locked, 900 release 3 1,
             905 enter barrier, 1210 leave barrier, 1215 part, 1220 join,
             1220 enter last, 1400 leave last`,
            `210 team, 215 enter taskwait, 405 switch 0 1, 405 enter task, 700 leave task,
             700 complete 0 1, 702 switch 1 0, 705 leave taskwait,
             720 enter lock, 905 acquire 3 2, 905 leave lock, 905 enter second, 1200 leave second,
             1200 release 3 2, 1202 enter barrier, 1208 leave barrier, 1212 part`,
        ],
        2,
    );
    assert.deepEqual(work(profile), ['serial', 'prepare', 'task', 'locked', 'second', 'last']);
    assert.deepEqual(warnings(profile), []);
});

function copy() {
    const folder = tempFolder();
    fs.cpSync(recorded('late-rank'), folder, { recursive: true });
    return (name = '') => path.join(folder, name);
}

const regionsByNode = (profile) =>
    column(profile, `SELECT count(*) FROM named_intervals WHERE kind = 'range' GROUP BY node`);

test('an anchor is told by its content, under any name', () => {
    const file = copy();
    fs.renameSync(file('eztrace_log.otf2'), file('renamed'));
    assert.deepEqual(regionsByNode(importRun([file('renamed')])), [9, 8, 8, 9]);
});

test('a cut or missing file costs only its own events, and the library stays quiet', () => {
    const file = copy();
    fs.truncateSync(file('eztrace_log/0.evt'), 150);
    fs.rmSync(file('eztrace_log/536870911.evt'));
    const { status, stderr } = run(['import', file(), '-o', file('out.db')]);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /0\.evt: it is cut short/);
    assert.match(stderr, /536870911\.evt: No such file/);
    assert.doesNotMatch(stderr, /\[OTF2\]/);
    assert.deepEqual(regionsByNode(file('out.db')), [3, 8, 9]);
    assertSound(file('out.db'));
});

test('an anchor without its definitions says so', () => {
    const file = copy();
    fs.rmSync(file('eztrace_log.def'));
    const { status, stderr } = run(['import', file(), '-o', file('out.db')]);
    assert.equal(status, 1);
    assert.match(stderr, /eztrace_log\.def, are not beside it/);
});

test('--nodes keeps some of the ranks', () => {
    const sql = `SELECT 'nodes ' || group_concat(node, ' ') FROM tracks WHERE kind = 'node'`;
    const env = { XDG_CACHE_HOME: tempFolder() };
    const file = path.join(tempFolder(), 'part.db');
    const args = ['export', recorded('late-rank'), '--nodes', '1,3', '--format', 'db', '-o', file];
    const { status, stderr } = run(args, { env });
    assert.equal(status, 0, stderr);
    assert.equal(queryValue(file, sql), 'nodes 1 3');
});

test('the cache notices a change in a file of events', () => {
    const file = copy();
    const env = { XDG_CACHE_HOME: tempFolder() };
    const sql = `SELECT count(*) FROM intervals WHERE kind = 'range'`;
    const count = () => run(['query', file(), sql], { env }).stdout.match(/\d+/)[0];
    assert.equal(count(), '34');
    fs.rmSync(file('eztrace_log/0.evt'));
    assert.equal(count(), '25');
});

test("an MPI run's findings give none of Legion's advice", () => {
    const text = JSON.stringify(answer('report', importRun(recorded('late-rank'))).findings);
    assert.match(text, /among ranks and threads/);
    assert.doesNotMatch(text, /Legion|-l[gl]:|futures/);
});

test('an anchor whose count of properties would overflow in the library is refused', () => {
    const COUNT_AT = 49;
    const folder = tempFolder();
    fs.cpSync(recorded('late-rank'), folder, { recursive: true });
    const anchor = path.join(folder, 'eztrace_log.otf2');
    const bytes = Buffer.concat([fs.readFileSync(anchor), Buffer.from('a\0'.repeat(4000))]);
    bytes.writeUInt32LE(2 ** 31, COUNT_AT);
    fs.writeFileSync(anchor, bytes);
    const { status, stderr } = run(['import', folder, '-o', path.join(folder, 'run.db')]);
    assert.equal(status, 1);
    assert.match(stderr, /eztrace_log\.otf2: .*damaged/);
});
