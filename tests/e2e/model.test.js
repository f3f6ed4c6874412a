// `critline model` and its selector. The live program gives the recorder a clock of its own, so the
// times are the same on any machine, however busy.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, shared, tempFolder } from '../support/paths.js';

const SIZES = [1, 2, 4, 8, 16];
const PROGRAM = `
#include <stdlib.h>
#include <time.h>
#define MS 1000000L
static long now = MS;
__attribute__((no_instrument_function)) int clock_gettime(clockid_t clock, struct timespec *time)
{
    now += 100;
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
void constant(void) { now += 900 * MS; }
void linear(long n) { now += 20 * n * MS; }
void quadratic(long n) { now += n * n * MS; }
int main(int count, char **words)
{
    constant();
    linear(atol(words[1]));
    quadratic(atol(words[1]));
}`;

function write(text) {
    const file = path.join(tempFolder(), 'input');
    fs.writeFileSync(file, text);
    return file;
}

const growths = ({ models }) => Object.fromEntries(models.map((one) => [one.name, one.growth]));
const near = (found, wanted) => assert.ok(Math.abs(found / wanted - 1) < 1e-3, `${found}`);

function fails(words, message) {
    const { status, stderr } = run(words);
    assert.notEqual(status, 0);
    assert.match(stderr, message);
}

/** A folder of logs in which each node runs one task. */
function logs(nodes, name, ns) {
    const folder = tempFolder();
    for (let node = 0; node < nodes; node++) {
        const log = new LegionLog({ node, nodes });
        log.task(name, log.processor(), { start: 1000, stop: 1000 + ns });
        log.write(folder);
    }
    return folder;
}

test("Extra-P's case gives its models", needsShared, () => {
    const found = answer('model', path.join(shared, 'traces/selection/extrap_one_parameter_6.txt'));
    assert.deepEqual(growths(found), { met1: '1', met2: 'p^2', met3: 'p^2', met4: 'p^2' });
    near(found.models.at(-1).constant, 4.068);
});

test('a recorded program has each growth recognised, and the quadratic one selected', () => {
    const program = path.join(tempFolder(), 'app');
    const flags = ['-finstrument-functions', '-rdynamic', '-xc', '-', '-o', program];
    execFileSync('gcc', flags, { input: PROGRAM });
    const runs = SIZES.map((size) => {
        report(['record', '-o', `${program}-${size}.db`, '--', program, `${size}`]);
        return `${size}=${program}-${size}.db`;
    });
    const found = answer('model', ...runs, runs[0]);
    const { constant, linear, quadratic } = growths(found);
    assert.deepEqual([constant, linear, quadratic], ['1', 'p', 'p^2']);
    near(found.models[0].predicted, 64 * 64e6);
    const text = report(['model', ...runs, '--at', '100']).stdout;
    assert.match(text, /p = 100\n.*\n.* 10\.0 s .* 1\.00 ms \* p\^2 +quadratic\n/);

    const models = ['--models', write(JSON.stringify(found))];
    const select = (...words) =>
        report(['select', ...words])
            .stdout.trim()
            .split('\n')
            .sort();
    const largest = `${program}-16.db`;
    assert.deepEqual(select('top(1, "self_ns")', largest), ['constant']);
    assert.deepEqual(select('will_dominate', ...models), ['quadratic']);
    assert.deepEqual(select('will_dominate(0.8)', largest, ...models), ['linear', 'quadratic']);
    assert.deepEqual(select('metric("model.exponent", "==", 1)', ...models), ['linear']);
    fails(['select', 'will_dominate', largest], /--models FILE/);
    fails(['select', 'will_dominate', '--models', write('{}')], /input: it has no models/);
});

test('a model joins the function that has its mangled name', () => {
    const _CG = { _Z5solvei: { callees: [], hasBody: true } };
    const graph = write(JSON.stringify({ _MetaCG: { version: '2.0' }, _CG }));
    const models = write(JSON.stringify({ models: [{ name: 'solve(int)', predicted: 1 }] }));
    const words = ['select', 'will_dominate', '--call-graph', graph, '--models', models];
    assert.equal(report(words).stdout, '_Z5solvei\n');
});

test('strong scaling falls with the number of nodes', () => {
    const runs = [1, 2, 3, 4, 5].map((nodes) => logs(nodes, 'work', 1e6 + 60e6 / nodes));
    const [model] = answer('model', ...runs).models;
    assert.equal(model.growth, 'p^-1');
    near(model.predicted, 1e6 + 60e6 / 20);
});

test('names are matched without their ids, unless they are the same in every run', () => {
    const runs = SIZES.map((size) => {
        const log = new LegionLog({ node: 0, nodes: 1 });
        const ids = [`step #${size}`, `step #${100 + size}`];
        for (const name of [...ids, 'loop a.c:1', 'loop a.c:2', `only${size}`])
            log.task(name, log.processor(), { start: 1000, stop: 1000 + 1e6 * size });
        const folder = tempFolder();
        log.write(folder);
        return `${size}=${folder}`;
    });
    const found = answer('model', ...runs);
    assert.deepEqual(growths(found), { 'step #*': 'p', 'loop a.c:1': 'p', 'loop a.c:2': 'p' });
    near(found.models[0].predicted, 2 * 64e6);
    assert.equal(found.left_out, 5);
});

test('too few runs, and runs with nothing in common, are explained', () => {
    fails(['model', sample('chain')], /SIZE=RUN[^]*too few runs: .* 5 different sizes.* have 1/);
    fails(['model', ...SIZES.map((p) => `${p}=${logs(1, `only${p}`, 9)}`)], /nothing in common/);
});

test("a text's metrics are kept apart, and its faults name their line", () => {
    const start = `# sizes\r\nPARAMETER p\r\nPOINTS ${SIZES.join(' ')}\r\nREGION a\r\n`;
    const data = (value) => SIZES.map((p) => `DATA ${value(p)}\n`).join('');
    const time = data((p) => 3 + p * Math.log2(p));
    const file = write(`${start}METRIC time\n${time}METRIC visits\n${data(() => 0)}`);
    assert.deepEqual(growths(answer('model', file)), { a: 'p log2(p)' });
    assert.deepEqual(growths(answer('model', file, '--metric', 'visits')), { a: '1' });
    fails(['model', write(`${start}DATA 1 nan`)], /input:5: 'nan' is not a number/);
});
