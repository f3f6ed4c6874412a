// The reports of real runs fit one screen, and say what their authors would want to hear.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun } from '../support/critline.js';
import { needsShared, shared } from '../support/paths.js';

const [MOST_LINES, MOST_COLUMNS] = [40, 100];
const kineto = (name) => `chrome/kineto-${name}.json.gz`;
const imported = (name) => importRun(path.join(shared, 'traces', name));

/** For each run, what its report must say and what it must not. */
const RUNS = {
    [kineto('2021-dataloader')]: [
        [/loading data is 69.3 ms of that, at \w+\.py:42/, /num_workers/],
        /warm-up|aten::empty|ProfilerStep#7|Traces/,
    ],
    [kineto('a100-alexnet')]: [[/profile after a warm-up/], /num_workers|Spans/],
    [kineto('a100-event-sync')]: [[/profiler's own start/], /run's start-up/],
    [kineto('b200-overlap')]: [[/CUDA graphs/], /warm-up|workers/],
    [kineto('graph-launch')]: [[/left out some of its kernels/], /launch_delay|Start-up/],
    [kineto('mtia')]: [[/blind_stretch/], /long_task/],
    [kineto('v100-epoch-ns')]: [[/first 95.3 ms .* lead-in/], /Start-up/],
    // Its CPUs never wait for a GPU or a rank, and its matched collectives leave nothing blind.
    'chrome/kineto-nccl-2rank': [
        [/first 853 ms .* lead-in/, /cpu_bound/, /2 of 128/],
        /Start-up|blind_stretch/,
    ],
    'legion/circuit-2node': [
        [/too few steady iterations.*calc_new_currents/],
        /No loop|Launch fewer/,
    ],
    'legion/large': [[/Iteration 3978 took 605 ms/, /Trace the loop first/], /Launch fewer/],
    'legion/stencil-4node': [[/messages for stencil/], /Downgrade|Launch fewer|differ.*differ/],
    'legion-public/flexflow-v1006-gpu': [
        [/debug build.*A typical iteration/, /Each iteration runs Linear Inference Task \(29.6 ms/],
        /1\.13 s|waiting for the runtime/,
    ],
    'otf2/pingpong-papi': [[/mostly in MPI_Init. \[96.9%, set_up\]/], /No findings/],
    'otf2/sst-mpi10': [[/in MPI_Init. \[95.\d%, set_up\]/], /No findings/],
    'cases/blocking-fixed': [[/69.9% \(no line\) main/], /Warning/],
};

for (const [name, [wanted, unwanted]] of Object.entries(RUNS)) {
    test(`the report of ${name} fits a screen, and fits the run`, needsShared, () => {
        const { stdout, stderr } = report(['report', imported(name)]);
        assert.equal(stderr, '');
        const lines = stdout.trimEnd().split('\n');
        assert.ok(lines.length <= MOST_LINES, stdout);
        for (const line of lines) assert.ok([...line].length <= MOST_COLUMNS, line);
        const text = stdout.replace(/\s+/g, ' ');
        for (const pattern of wanted) assert.match(text, pattern);
        assert.doesNotMatch(text, unwanted);
    });
}

test('--full has the advice of every finding, and the backtrace', needsShared, () => {
    const profile = imported('legion/circuit-2node');
    const { stdout } = report(['report', profile, '--full']);
    assert.equal(stdout.match(/Try: /g).length, answer('report', profile).findings.length);
    assert.match(stdout, /At: top_level_task\(\)\+0xc36 in /);
});
