// `critline refine` on a live program of some hundreds of functions. The program gives the recorder
// a clock of its own, so the times are the same on any machine, however busy.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, test } from 'node:test';

import { report } from '../support/answers.js';
import { queryValue, run } from '../support/critline.js';
import { tempFolder } from '../support/paths.js';

const CHAIN = ['simulate', 'step', 'solve', 'sweep', 'culprit'];
const helpersOf = (name) => Array.from({ length: 60 }, (_, i) => `${name}_helper${i}`);

const SUPPORT = `
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#define UNSEEN __attribute__((no_instrument_function))
#define MS 1000000L
static __thread long now = MS, rank;
UNSEEN int clock_gettime(clockid_t clock, struct timespec *time)
{
    now += 100;
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
void tiny(void) {}
void steady(void) { now += 100 * MS; }
void simulate(void);
UNSEEN static void *start(void *own)
{
    rank = (long)own;
    now = 2 * MS;
    simulate();
    return 0;
}
int main(int count, char **words)
{
    pthread_t threads[4];
    for (long i = 1; i < 4; i++)
        pthread_create(&threads[i], 0, start, (void *)i);
    simulate();
    for (int i = 1; i < 4; i++)
        pthread_join(threads[i], 0);
    now = 1000 * MS;
    fputs("ran\\n", stderr);
    return getenv("FAIL") ? 7 : 0;
}`;

const folder = tempFolder();
const program = path.join(folder, 'app');
const graph = path.join(folder, 'app.mcg');

before(() => {
    const calls = { main: ['simulate'], tiny: [], steady: [] };
    const code = CHAIN.map((name, depth) => {
        const helpers = helpersOf(name);
        const inner = [CHAIN[depth + 1], name === 'step' && 'steady'].filter(Boolean);
        calls[name] = [...helpers, ...inner];
        for (const helper of helpers) calls[helper] = ['tiny'];
        const work = name === 'culprit' ? 'now += (rank == 2 ? 800 : 200) * MS;' : '';
        return `${helpers.map((helper) => `void ${helper}(void) { tiny(); }`).join('\n')}
            void ${name}(void) { ${calls[name].map((callee) => `${callee}();`).join(' ')} ${work} }`;
    });
    const flags = ['-finstrument-functions', '-pthread', '-rdynamic', '-xc', '-', '-o', program];
    execFileSync('gcc', flags, { input: [SUPPORT, ...code.reverse()].join('\n') });
    const functions = Object.entries(calls).map(([name, callees]) => [
        name,
        { callees, hasBody: true, meta: { numStatements: 5 + callees.length } },
    ]);
    const _CG = Object.fromEntries(functions);
    fs.writeFileSync(graph, JSON.stringify({ _MetaCG: { version: '2.0' }, _CG }));
});

function refine(query, flags = [], rounds = tempFolder()) {
    const { stdout, stderr } = report(['refine', query, '-o', rounds, ...flags, '--', program]);
    const last = Number(/after (\d+) round/.exec(stderr)[1]);
    const size = (round) =>
        queryValue(path.join(rounds, `round-${round}.db`), 'SELECT interval_count FROM profile');
    const names = stdout.split('\n').filter(Boolean);
    return { names, stderr, last, size, runs: stderr.match(/^ran$/gm)?.length ?? 0 };
}

test('it ends on the imbalanced function, with under a tenth of the events', () => {
    const surveyed = refine('load-imbalance');
    assert.deepEqual(surveyed.names, ['culprit']);
    assert.match(surveyed.stderr, /round 1: every function[^]*after 2 rounds .* has settled/);
    const full = surveyed.size(1);
    assert.ok(full > 2400 && surveyed.size(2) < full / 10);

    const guided = refine('load-imbalance', ['--call-graph', graph]);
    assert.deepEqual(guided.names, ['culprit']);
    for (let round = 1; round <= guided.last; round++) assert.ok(guided.size(round) < full / 8);
    assert.ok(guided.size(guided.last) < full / 10);
});

test('it resumes, and records again only what differs', () => {
    const rounds = tempFolder();
    const flags = ['--call-graph', graph];
    const begun = refine('lide', [...flags, '--rounds', '3'], rounds);
    assert.match(begun.stderr, /still changing/);
    const ended = refine('lide', flags, rounds);
    assert.deepEqual([begun.runs, ended.runs], [3, ended.last - 3]);
    assert.deepEqual(ended.names, ['main', 'thread', ...CHAIN].sort());
    assert.equal(refine('lide', flags, rounds).runs, 0);
    assert.equal(refine('by_name("main|step")', flags, rounds).runs, 1);
    fs.utimesSync(program, new Date(), new Date(Date.now() - 5000));
    assert.equal(refine('by_name("main|step")', flags, rounds).runs, 1);
});

test('hot-spots goes down the slowest path', () => {
    const { names } = refine('hot-spots', ['--call-graph', graph]);
    assert.ok(CHAIN.every((name) => names.includes(name)) && !names.includes('steady'), `${names}`);
});

test('drop-short drops the short and frequent function, for good', () => {
    const { names, stderr } = refine('drop-short');
    assert.match(stderr, /after 2 rounds .* has settled/);
    assert.ok(!names.includes('tiny'));
    assert.equal(names.filter((name) => /^\w+$/.test(name) && name !== 'thread').length, 307);
});

test('a program that fails, and a mistake in the query, end it', () => {
    const words = (query) => ['refine', query, '-o', tempFolder(), '--', program];
    const failed = run(words('drop-short'), { env: { FAIL: '1' } });
    assert.equal(failed.status, 1);
    assert.match(failed.stderr, /round 1: .*app ended with status 7/);
    const mistaken = run(words('%previos'));
    assert.notEqual(mistaken.status, 0);
    assert.doesNotMatch(mistaken.stderr, /^ran$/m);
    assert.equal(run(['refine', 'hot-spots']).status, 2);
});
