// Comparing two runs, on the command line and in the API.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer } from '../support/answers.js';
import { importRun, run } from '../support/critline.js';
import { saveTrace } from '../support/kineto.js';
import { LegionLog } from '../support/legion-log.js';
import { madeUp } from '../support/otf2.js';
import { needsShared, sample, sharedRun, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

const [chain, slow] = ['chain', 'chain-slow-decoy'].map((name) => importRun(sample(name)));

function diff(a, b) {
    const { status, stdout, stderr } = run(['diff', a, b, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

/** One thread that runs each name once for each of its durations, in microseconds. */
function trace(durations) {
    let end = 0;
    const events = Object.entries(durations).flatMap(([name, all]) =>
        all.map((dur) => ({ name, ph: 'X', pid: 1, tid: 1, dur, ts: (end += dur) - dur })),
    );
    return importRun(saveTrace(events));
}

const verdicts = (a, b) =>
    Object.fromEntries(diff(trace(a), trace(b)).changes.map(({ name, change }) => [name, change]));

test('the slow decoy has joined the path, and ranks first', () => {
    const { changes } = diff(chain, slow);
    assert.deepEqual([changes[0].name, changes[0].path_change], ['decoy', 'joined']);
    const consume = changes.find(({ name }) => name === 'consume');
    assert.deepEqual([consume.path_change, consume.change], ['left', null]);
    assert.match(run(['diff', chain, slow]).stdout, /decoy has joined the critical path/);
    assert.match(run(['diff', slow, chain]).stdout, /decoy has left the critical path/);
});

test('a run against its own logs shows no change', () => {
    const { status, stdout } = run(['diff', chain, sample('chain'), '--fail-over', '0%']);
    assert.equal(status, 0);
    assert.match(stdout, /No change/);
});

test("--fail-over is a share of A's critical path", () => {
    const [short, long] = [trace({ work: [1000] }), trace({ work: [1100] })];
    const status = (a, b, limit) => run(['diff', a, b, `--fail-over=${limit}`]).status;
    assert.equal(status(short, long, '9.9%'), 3);
    assert.equal(status(short, long, '10%'), 0);
    assert.equal(status(long, short, '0%'), 0);
    for (const bad of ['5', '%', '-1%', 'nan%', '1e3%', '5%%', '1.2.3%'])
        assert.equal(status(short, long, bad), 2, bad);
    assert.equal(run(['diff', short]).status, 2);
});

test('a difference within the spread is no change, but more calls are', () => {
    const before = { noisy: [100, 300], steady: [200, 200], often: [10, 390], old: [50] };
    const after = { noisy: [140, 340], steady: [240, 240], often: [10, 390, 200], young: [50] };
    const expected = { steady: 'longer', often: 'longer', old: 'gone', young: 'new' };
    assert.deepEqual(verdicts(before, after), expected);
});

test('names match without their addresses, ids and lines, but keep other numbers', () => {
    const named = (...names) => Object.fromEntries(names.map((name) => [name, [100]]));
    const before = named('f 0x7f3a', 'g <12>', 'loop a.cc:10:3', 'op (UID 7)', 'grid 1');
    const after = named('f 0x55e0c1', 'g <9>', 'loop a.cc:14:5', 'op (UID 31)', 'grid 2');
    assert.deepEqual(verdicts(before, after), { 'grid 1': 'gone', 'grid 2': 'new' });
    const swapped = verdicts(
        { 'a.c:1': [100], 'a.c:2': [200] },
        { 'a.c:1': [200], 'a.c:2': [100] },
    );
    assert.deepEqual(swapped, { 'a.c:1': 'longer', 'a.c:2': 'shorter' });
});

test('runs with nothing in common are told so', () => {
    const { status, stdout, stderr } = run(['diff', chain, sample('ranges')]);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /nothing in common/);
});

test("a program's names match across releases", needsShared, () => {
    for (const [older, newer, added = []] of [
        ['chain-24.12', 'chain'],
        // The older log has no ranges in mapper calls.
        ['ranges-24.06', 'ranges', ['mapper policy', 'score processors']],
        ['stencil-21.03', 'stencil-23.09'],
    ]) {
        const { changes } = diff(sharedRun(older), sharedRun(newer));
        const own = changes.filter(
            ({ kind, name }) => ['task', 'range'].includes(kind) && name !== 'External Thread',
        );
        assert.ok(own.length > 0);
        assert.deepEqual(
            own.filter(({ a, b }) => !a.count || !b.count).map(({ name }) => name),
            added,
        );
    }
});

test('the route answers as the command does, and a link reaches only its profile', async (t) => {
    const server = await serveDuring(t, [chain, slow], { flags: ['--token', 'the-owners-token'] });
    const [a, b] = server.profiles;
    const get = (to, as) => ask(server, 'GET', `/profiles/${a.id}/diff?to=${to}`, as);
    assert.deepEqual((await get(b.id)).body, diff(chain, slow));
    assert.equal((await get('absent')).status, 404);

    const [one, two] = [await share(server, a), await share(server, b)];
    for (const to of [b.id, 'absent'])
        assert.equal((await get(to, { secret: one.secret })).status, 403);
    assert.deepEqual((await get(a.id, { secret: one.secret })).body.changes, []);
    assert.equal((await get(b.id, { cookie: `${one.cookie}; ${two.cookie}` })).status, 200);
});

test("nodes choose the changes, and the lengths stay the whole runs'", () => {
    const write = (...stops) => {
        const folder = tempFolder();
        stops.forEach((stop, node) => {
            const log = new LegionLog({ node, nodes: stops.length });
            log.task('work', log.processor(), { start: 1e7, stop });
            log.write(folder);
        });
        return importRun(folder);
    };
    const [a, b] = [write(5e7, 6e7), write(5e7, 9e7)];
    const [first, second] = ['0', '1'].map((node) => answer('diff', a, b, '--nodes', node));
    assert.deepEqual([first.nodes, first.changes, first.b_ns - first.a_ns], [[0], [], 3e7]);
    const [{ name, a: before, b: after }] = second.changes;
    assert.deepEqual([name, before.running_ns, after.running_ns], ['work', 5e7, 8e7]);
    assert.match(run(['diff', a, chain, '--nodes', '1']).stderr, /no node 1/);
});

test("in an OTF2 archive the region that changed is named, and not the rank's thread", () => {
    const [before, after] = [4000, 9000].map((end) =>
        madeUp([`0 enter setup, ${end} leave setup, ${end} enter solve, ${end + 999} leave solve`]),
    );
    assert.deepEqual(
        diff(before, after).changes.map((row) => [row.name, row.change, row.path_change]),
        [['setup', 'longer', 'longer']],
    );
});
