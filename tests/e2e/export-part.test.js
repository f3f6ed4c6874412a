// A part of a run says what the whole run says under the same scope.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { query, queryValue, run } from '../support/critline.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const folder = tempFolder();
let fileCount = 0;

function succeed(...args) {
    const { status, stdout, stderr } = run(args);
    assert.equal(status, 0, stderr);
    return stdout;
}

const ask = (...args) => JSON.parse(succeed(...args, '--json'));
const windowOf = (start, stop) => ['--start', `${start}ns`, '--stop', `${stop}ns`];
const pick = (object, keys) => keys.split(' ').map((key) => object[key]);

function write(command, input, ...flags) {
    const output = path.join(folder, `${fileCount++}.db`);
    succeed(command, input, '-o', output, ...flags);
    return output;
}

/** From within one iteration to within a later one. */
function clipping(profile, first, last) {
    const { iterations } = ask('iterations', profile);
    const middle = ({ start_ns, stop_ns }) => Math.round((start_ns + stop_ns) / 2);
    return windowOf(middle(iterations[first]), middle(iterations[last]));
}

function assertSamePath(part, whole, scope) {
    const [own, wanted] = [ask('path', part), ask('path', whole, ...scope)];
    const sums = 'start_ns stop_ns path_ns explained_ns blind_ns unsure_ns stall_ns step_count';
    assert.deepEqual(pick(own, sums), pick(wanted, sums));
    const step = (each) => pick(each, 'start_ns stop_ns kind name doubt');
    assert.deepEqual(own.steps.map(step), wanted.steps.map(step));
    return own;
}

function assertSameLoop(part, whole, scope) {
    const [own, wanted] = [ask('report', part).steady, ask('report', whole, ...scope).steady];
    const figures = 'iterations first_index median_ns mean_ns slow_count explained_share typical';
    assert.deepEqual(pick(own, figures), pick(wanted, figures));
    const codes = ({ findings }) => findings.map(({ code }) => code);
    assert.deepEqual(codes(own), codes(wanted));
    own.findings.forEach(({ code, cost_ns }, i) =>
        assert.ok(Math.abs(cost_ns / wanted.findings[i].cost_ns - 1) < 0.01, code),
    );
    return own;
}

/** The window clips iterations `first` and `last`. */
function assertWindowAgrees(whole, first, last) {
    const window = clipping(whole, first, last);
    const part = write('export', whole, ...window);
    const all = ask('iterations', whole);
    const iterations = all.iterations.slice(first + 1, last);
    assert.deepEqual(ask('iterations', part), { ...all, iterations });
    assertSamePath(part, whole, window);
    return { part, window, steady: assertSameLoop(part, whole, window) };
}

const stencil = write('import', sample('stencil-2node'));

test("a window has the run's path, slack and whole iterations, and so has a window of it", () => {
    const { part, window } = assertWindowAgrees(stencil, 3, 12);
    const counts = 'interval_count threshold_ns';
    assert.deepEqual(
        pick(ask('slack', part), counts),
        pick(ask('slack', stencil, ...window), counts),
    );
    const [{ start_ns: start, stop_ns: stop }] = query(part, 'SELECT * FROM profile');
    const slacks = (profile) =>
        ask(
            'query',
            profile,
            `SELECT start_ns, value FROM named_intervals JOIN named_facts ON id = interval_id
            WHERE key = 'slack_ns' AND start_ns > ${start} AND start_ns < ${stop} ORDER BY id`,
        ).rows;
    assert.ok(slacks(part).length > 100);
    assert.deepEqual(slacks(part), slacks(stencil));
    const costs = (...args) =>
        ask('report', ...args).findings.map((each) => pick(each, 'code cost_ns'));
    assert.deepEqual(costs(part), costs(stencil, ...window));

    const chosen = ['--iterations', '5-6'];
    assert.equal(ask('path', part, ...chosen).start_ns, ask('path', stencil, ...chosen).start_ns);
    assert.match(run(['path', part, '--iterations', '3']).stderr, /this cut has 4 to 11/);
    assert.match(run(['iterations', part, '--iteration', 'stencil']).stderr, /a cut cannot/);

    const inner = clipping(stencil, 5, 9);
    const again = write('export', part, ...inner);
    assertSamePath(again, stencil, inner);
    assertSameLoop(again, stencil, inner);
});

test('a window within one iteration says that it holds none', () => {
    const { start_ns, stop_ns } = ask('iterations', stencil).iterations[5];
    const window = windowOf(start_ns + 1, stop_ns);
    const part = write('export', stencil, ...window);
    assert.deepEqual(ask('iterations', part).iterations, []);
    assert.match(succeed('report', part), /no iteration of the run's loop lies wholly/);
    assertSamePath(part, stencil, window);
});

test('parts by nodes, tracks and calls keep the loop, and say what the path lacks', () => {
    const loop = ask('iterations', stencil);
    const nodes = ['--nodes', '1'];
    const node = write('export', stencil, ...nodes);
    assert.equal(assertSamePath(node, stencil, nodes).warnings[0].code, 'left_out');
    assertSameLoop(node, stencil, nodes);

    const calls = write('export', stencil, '--least-call', '50us');
    assertSamePath(calls, stencil, []);

    const id = queryValue(stencil, `SELECT track_id FROM intervals WHERE kind = 'task' LIMIT 1`);
    const track = write('export', stencil, '--tracks', String(id));
    const sql = `SELECT sum(s.duration_ns) AS ns FROM steps s JOIN intervals i ON i.id = about_id
        WHERE scope = 'full' AND track_id = ${id}`;
    assert.equal(ask('path', track).path_ns, Number(succeed('query', stencil, sql).match(/\d+/)));
    for (const part of [node, calls, track]) assert.deepEqual(ask('iterations', part), loop);
});

test('a cut that carries nothing invents no iterations, and a forged one is refused', () => {
    const part = write('export', stencil, ...clipping(stencil, 3, 12));
    const bytes = fs.readFileSync(part, 'latin1');
    const altered = (name, from, to) => {
        assert.ok(bytes.includes(from));
        fs.writeFileSync(path.join(folder, name), bytes.replace(from, to), 'latin1');
        return path.join(folder, name);
    };
    const forged = altered('forged.db', 'whole_run/steps/0', 'whole_run/steps/1');
    assert.match(run(['path', forged]).stderr, /cut from is damaged/);

    execFileSync('sqlite3', [part, `DELETE FROM results WHERE key LIKE 'whole_run%'`]);
    assert.deepEqual(ask('iterations', part).iterations, []);
    assert.match(succeed('report', part), /does not know its run's iterations/);
    assert.equal(ask('path', part).warnings[0].code, 'path_of_cut');
});

test('a rank with none of the path is not called free of waste', needsShared, () => {
    const part = write('export', path.join(shared, 'traces/cases/ddp-late-rank'), '--nodes', '0');
    assert.match(succeed('report', part), /none of their critical path is here.*No cause was/s);
});

for (const [log, first, last, title] of [
    ['cases/checkpoint', 7, 33, /One iteration in every 10 is slow/],
    ['cases/ddp-late-rank', 2, 10, /Rank 1 keeps others waiting/],
    ['chrome/kineto-overlap-steps.json.gz', 1, 5, /The CPU, not the GPU/],
    ['nsight/cloverleaf-a100.sqlite', 2, 8, /kernels take/],
]) {
    test(`a window of ${log} agrees with the run`, needsShared, () => {
        const whole = write('import', path.join(shared, 'traces', log));
        const { steady } = assertWindowAgrees(whole, first, last);
        assert.match(steady.findings.map((each) => each.title).join(), title);
    });
}
