// The answers of `critline path` and its kin, and what must hold of every path.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';

import { run } from './critline.js';

/** `{stdout, stderr}` of a command that must succeed. */
export function report(args, options) {
    const result = run(args, options);
    assert.equal(result.status, 0, result.stderr);
    return result;
}

/** What a command prints with `--json`. */
export const answer = (...args) => JSON.parse(report([...args, '--json']).stdout);

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

/** Checks that steps cover a span with no hole and no overlap. */
export function assertTiled(steps, start, stop) {
    let time = start;
    for (const step of steps) {
        if (step.start_ns !== time || step.stop_ns <= time)
            assert.fail(`after ${time} comes ${JSON.stringify(step)}`);
        time = step.stop_ns;
    }
    assert.equal(time, stop);
}

/** Checks that a whole answer of `path` tiles its span, and that its totals are its steps'. */
export function assertSoundPath(path) {
    const span = path.stop_ns - path.start_ns;
    const timeOf = (wanted) => sum(path.steps.filter(wanted), (s) => s.stop_ns - s.start_ns);
    assertTiled(path.steps, path.start_ns, path.stop_ns);
    assert.equal(path.step_count, path.steps.length);
    assert.equal(
        path.explained_ns,
        span - timeOf((step) => ['unknown', 'stall'].includes(step.reason) || step.doubt),
    );
    for (const row of path.by_kind)
        assert.equal(
            row.ns,
            timeOf(({ kind }) => kind === row.kind),
        );
    for (const rows of [path.by_kind, path.by_name, path.by_node])
        assert.equal(
            sum(rows, (row) => row.ns + (row.gap_ns ?? 0)),
            span,
        );
}

/** Makes a pass wait, as if another process were running it, until the returned function is called. */
export async function holdPass(test, profile, pass) {
    fs.mkdirSync(`${profile}.results`, { recursive: true });
    const holder = spawn('flock', [`${profile}.results/.${pass}.lock`, 'sh', '-c', 'echo; cat']);
    const release = () => void holder.stdin.end();
    test.after(release);
    await once(holder.stdout, 'data');
    return release;
}
