// `critline stats` against what `legion_prof statistics` printed for each real run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { run } from '../support/critline.js';
import { needsShared, sharedRun } from '../support/paths.js';

const FILE = 'legion_prof-statistics.txt';
const HEADINGS = [
    [/^Task (.*) Variant /, 'task'],
    [/^Meta-Task (.*)/, 'meta_task'],
    [/^Mapper Call (.*)/, 'mapper_call'],
    [/^Runtime Call (.*)/, 'runtime_call'],
    [/^(Profiler .*)/, 'prof_task'],
];
const FIGURES = ['count', 'total', 'running', 'mean', 'deviation', 'min', 'max'];

/** Its entries by kind and name. One name has several if variants or mappers differ. */
function readPeer(folder) {
    const text = fs.readFileSync(path.join(folder, FILE), 'utf8');
    const entries = new Map();
    for (const [, heading, body] of text.matchAll(/^ {6,7}(\S.*)\n((?: {10}.*\n)+)/gm)) {
        const [pattern, kind] = HEADINGS.find(([pattern]) => pattern.test(heading));
        const key = `${kind} ${pattern.exec(heading)[1]}`;
        const numbers = [...body.matchAll(/: ([\d.e]+)( us)?/g)].map(([, number, unit]) =>
            Math.round(number * (unit ? 1000 : 1)),
        );
        const entry = Object.fromEntries(FIGURES.map((figure, i) => [figure, numbers[i]]));
        entries.set(key, [...(entries.get(key) ?? []), entry]);
    }
    return entries;
}

function readOurs(folder) {
    const kinds = 'task,meta_task,message,mapper_call,runtime_call,prof_task';
    const { status, stdout, stderr } = run(['stats', folder, '--kind', kinds, '--json']);
    assert.equal(status, 0, stderr);
    const keyOf = ({ kind, name }) => `${kind === 'message' ? 'meta_task' : kind} ${name}`;
    return new Map(JSON.parse(stdout).rows.map((row) => [keyOf(row), row]));
}

/** From a second up, it prints only four digits. */
const rounding = (ns) => (ns < 1e9 ? 0 : ns / 2000);

function differences(row, entries) {
    const all = (figure) => entries.map((entry) => entry[figure]);
    const sum = (figure) => all(figure).reduce((a, b) => a + b);
    const pairs = [
        ['count', row.count, sum('count'), 0],
        ['total', row.total_ns, sum('total'), 0],
        ['running', row.self_ns, sum('running'), 0],
        ['min', row.min_ns, Math.min(...all('min')), 0],
        ['max', row.max_ns, Math.max(...all('max')), 0],
    ];
    if (entries.length === 1)
        pairs.push(
            ['mean', row.mean_ns, entries[0].mean, 1],
            ['deviation', row.deviation_ns, entries[0].deviation, 1],
        );
    return pairs.filter(
        ([, ours, theirs, slack]) => !(Math.abs(ours - theirs) <= slack + rounding(theirs)),
    );
}

test('every run agrees with legion_prof', needsShared, async (t) => {
    const names = fs
        .readdirSync(sharedRun('.'))
        .filter((name) => fs.existsSync(path.join(sharedRun(name), FILE)));
    assert.ok(names.length > 0);
    for (const name of names) {
        await t.test(name, () => {
            const [ours, theirs] = [readOurs, readPeer].map((read) => read(sharedRun(name)));
            assert.deepEqual([...ours.keys()].sort(), [...theirs.keys()].sort());
            const found = [...ours].flatMap(([key, row]) =>
                differences(row, theirs.get(key)).map((pair) => `${key}: ${pair.join(' ')}`),
            );
            assert.deepEqual(found, []);
        });
    }
});
