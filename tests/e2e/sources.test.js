// Each interval has the source line that its log gives, and the questions group and filter by it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sharedRun, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const json = (...args) => JSON.parse(run([...args, '--json']).stdout);
const rows = (profile, sql) => json('query', profile, sql).rows;

const linesByName = (profile) =>
    Object.fromEntries(rows(profile, 'SELECT name, source_line(id) FROM named_intervals'));

function importLogs(...logs) {
    const folder = tempFolder();
    for (const log of logs) log.write(folder);
    return importRun(folder);
}

function importTrace(traceEvents) {
    const file = path.join(tempFolder(), 'trace.json');
    fs.writeFileSync(file, JSON.stringify({ traceEvents }));
    return importRun(file);
}

const span = (name, ts, dur, more) => ({ ph: 'X', pid: 1, tid: 1, name, ts, dur, ...more });

/** Three tasks of one name, each waiting for the one before, which take 1, 4 and 2 ms. */
function importChain() {
    const log = new LegionLog();
    const cpu = log.processor();
    let before;
    for (const [provenance, start, stop] of [
        ['app/heat.py:1', 0, 1e6],
        ['app/heat.py:11', 1e6, 5e6],
        ['app/preheat.py:11', 5e6, 7e6],
    ])
        before = log.task('add', cpu, { start, stop, provenance, critical: before?.fevent });
    return importLogs(log);
}

test('the path, statistics, search, why and what-if tell the lines of one name apart', () => {
    const profile = importChain();
    assert.deepEqual(
        json('path', profile).by_source.map((total) => [total.source, total.ns]),
        [
            ['app/heat.py:11', 4e6],
            ['app/preheat.py:11', 2e6],
            ['app/heat.py:1', 1e6],
        ],
    );
    const [inWindow] = json('path', profile, '--start', '4ms').by_source;
    assert.deepEqual([inWindow.source, inWindow.ns], ['app/preheat.py:11', 2e6]);
    assert.match(run(['path', profile]).stdout, /By source line\n.*\n +4.00 ms .* app\/heat.py:11/);
    const { steps } = json('path', profile, '--source', 'heat.py:11');
    assert.deepEqual(
        steps.map((step) => [step.source, step.start_ns]),
        [['app/heat.py:11', 1e6]],
    );

    const totals = (...flags) => json('stats', profile, ...flags).rows.map((row) => row.total_ns);
    assert.deepEqual(totals('--view', 'lines'), [4e6, 2e6, 1e6]);
    assert.deepEqual(totals('--source', 'heat.py:1'), [1e6]);
    assert.deepEqual(totals('--source', 'heat.py:11', '--view', 'top-down'), [4e6]);
    const csv = run(['stats', profile, '--view', 'lines', '--csv']).stdout;
    assert.match(csv, /^source,kind,name,.*\r?\n"app\/heat.py:11","task","add",1,4000000/);

    const found = (query) => json('search', profile, `kind:task ${query}`).total_ns;
    assert.deepEqual(
        ['source:heat.py:1', 'source:preheat', '-source:heat.py:11'].map(found),
        [1e6, 2e6, 3e6],
    );

    const why = json('why', profile, 'source:heat.py:11');
    assert.deepEqual([why.source, why.waited_for.source], ['app/heat.py:11', 'app/heat.py:1']);
    assert.equal(json('show', profile, 'source:heat.py:1').source, 'app/heat.py:1');

    const halved = json('what-if', profile, '--scale', 'source:heat.py:11=0.5');
    assert.equal(halved.recorded_ns - halved.predicted_ns, 2e6);
});

test('a line that the run lacks is refused, with the nearest that it has', () => {
    const profile = importChain();
    for (const args of [
        ['what-if', profile, '--scale', 'source:heat.py:12=0.5'],
        ['why', profile, 'source:heat.py:12'],
    ])
        assert.match(run(args).stderr, /"heat.py:12"; did you mean "source:app\/heat.py:11"/);
    const bare = importTrace([span('work', 0, 10)]);
    assert.match(run(['what-if', bare, '--scale', 'source:a.c:1=0']).stderr, /no source lines/);
});

test('the viewer gets the lines of many intervals, in the order asked', async (t) => {
    const profile = importChain();
    const server = await serveDuring(t, [profile]);
    const answer = await server.profile('/interval-sources?ids=2,999,1');
    assert.deepEqual(answer.sources, ['app/heat.py:11', null, 'app/heat.py:1']);
});

test("the runtime's work and a wait have the line of the operation that they serve", () => {
    const [log, other] = [new LegionLog({ node: 0 }), new LegionLog({ node: 1 })];
    const [cpu, second, utility] = [log.processor(), log.processor(), log.processor('Utility')];
    const provenance = '["residual()", {"file": "a.py", "line": 7}]';
    const { op_id, fevent } = log.task('residual', second, { start: 20, stop: 50, provenance });
    const waits = [{ wait_start: 30, wait_ready: 50, wait_end: 55, wait_event: fevent }];
    log.task('main', cpu, { start: 0, stop: 90, waits, provenance: 'my label' });
    log.metaTask('mapping', utility, { start: 5, stop: 10, op_id });
    other.metaTask('remote', other.processor('Utility'), { start: 11, stop: 15, op_id });
    const profile = importLogs(log, other);
    const served = rows(
        profile,
        `SELECT kind, node, source FROM named_intervals JOIN interval_sources ON interval_id = id
         ORDER BY start_ns`,
    );
    assert.deepEqual(served, [
        ['task', 0, 'my label'],
        ['meta_task', 0, 'a.py:7'],
        ['meta_task', 1, 'a.py:7'],
        ['task', 0, 'a.py:7'],
        ['blocked', 0, 'a.py:7'],
        ['ready', 0, 'a.py:7'],
    ]);
});

test("PyTorch: the user's innermost frame holds for operators, kernels and the backward pass", () => {
    const frame = (name, ts, dur) => span(name, ts, dur, { cat: 'python_function' });
    const operator = (name, ts, dur, args) => span(name, ts, dur, { cat: 'cpu_op', args });
    const launch = (kernel, ts, correlation) => [
        span('cudaLaunchKernel', ts, 2, { cat: 'cuda_runtime', args: { correlation } }),
        span(kernel, ts + 5, 5, {
            cat: 'kernel',
            pid: 0,
            tid: 7,
            args: { correlation, device: 0, stream: 7 },
        }),
    ];
    const flow = { cat: 'fwdbwd', name: 'fwdbwd', id: 1, pid: 1, tid: 1 };
    const stack = '/lib/site-packages/torch/a.py(1): f;old.py(46): step;old.py(2): <module>';
    const lines = linesByName(
        importTrace([
            frame('train.py(1): <module>', 0, 200),
            frame('net.py(12): forward', 10, 50),
            frame('nn.Module: Linear_0', 12, 40),
            frame('torch/nn/modules/linear.py(113): forward', 14, 30),
            operator('aten::addmm', 16, 20),
            ...launch('gemm', 20, 1),
            operator('aten::sum', 70, 5),
            operator('AddmmBackward0', 100, 20),
            ...launch('gemm_backward', 105, 2),
            { ...flow, ph: 's', ts: 16 },
            { ...flow, ph: 'f', bp: 'e', ts: 100 },
            frame('nn.Module: ReLU_0', 300, 10),
            operator('aten::relu', 302, 5),
            operator('aten::old', 400, 5, { 'Call stack': stack }),
            operator('aten::bare', 500, 5),
        ]),
    );
    for (const name of ['aten::addmm', 'gemm', 'AddmmBackward0', 'gemm_backward'])
        assert.equal(lines[name], 'net.py:12', name);
    assert.deepEqual(
        ['sum', 'relu', 'old', 'bare'].map((name) => lines[`aten::${name}`]),
        ['train.py:1', 'nn.Module: ReLU_0', 'old.py:46', null],
    );
});

test('arguments give a line only if they name both a file and a line', () => {
    const profile = importTrace([
        span('both', 0, 5, { args: { file: 'a "b".c', line: '3' } }),
        span('nested', 10, 5, { args: { data: { url: 'app.js', lineNumber: 9 } } }),
        span('file', 20, 5, { args: { file: 'input.dat' } }),
        span('odd', 30, 5, { args: { file: 4, line: [1] } }),
    ]);
    assert.deepEqual(linesByName(profile), {
        both: 'a "b".c:3',
        nested: 'app.js:9',
        file: null,
        odd: null,
    });
});

test('OTF2: the path names regions and their lines, not threads', needsShared, () => {
    const answer = json('path', importRun(sharedRun('../otf2/pingpong-papi')));
    assert.deepEqual([answer.by_name[0].name, answer.by_name[0].kind], ['MPI_Init', 'range']);
    assert.match(answer.by_source[0].source, /ping-pong\.c:5$/);
});
