// The commands that answer questions about a run: path, why, slack, what-if and passes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, assertSoundPath, report } from '../support/answers.js';
import { importRun, query, queryValue, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { needsShared, sample, sharedRun, tempFolder } from '../support/paths.js';

const MS = 1_000_000;
const chain = importRun(sample('chain'));
const stencil = importRun(sample('stencil-2node'));

const idOf = (profile, name) =>
    queryValue(profile, `SELECT id FROM named_intervals WHERE name = '${name}'`);

function gainFrom(profile, ...scales) {
    const prediction = answer('what-if', profile, ...scales.map((scale) => `--scale=${scale}`));
    return prediction.recorded_ns - prediction.predicted_ns;
}

test('the path of chain is the planted one, without the decoy', () => {
    const planted = ['fill', 'produce', 'copy', 'color', 'partition', 'consume'];
    for (const scope of ['application', 'full']) {
        const labels = answer('path', chain, '--scope', scope)
            .steps.map(({ kind, name }) => (kind === 'task' ? name : kind))
            .filter((label) => [...planted, 'decoy'].includes(label));
        assert.deepEqual(labels, planted);
    }
});

test('halving the decoy gains nothing, and halving consume 60 ms', () => {
    const { start_ns, stop_ns } = answer('path', chain);
    const unchanged = answer('what-if', chain);
    assert.equal(unchanged.recorded_ns, stop_ns - start_ns);
    assert.equal(unchanged.predicted_ns, unchanged.recorded_ns);
    assert.equal(gainFrom(chain, 'decoy=0.5'), 0);
    assert.equal(Math.round(gainFrom(chain, 'consume=0.5') / MS), 60);
    assert.equal(Math.round(gainFrom(chain, 'consume=0.5', 'produce=2') / MS), 30);
    const { stdout } = report(['what-if', chain, '--scale', 'consume=0.5']);
    assert.match(stdout, /a prediction.*60\.0 ms \(3\.6%\) shorter.*Assumptions\n {2}\S/s);
});

test('a name that the run lacks is an error, with a suggestion', () => {
    for (const words of ['what-if --scale Consum=2', 'path --end Consum', 'why Consum']) {
        const [command, ...rest] = words.split(' ');
        const { status, stdout, stderr } = run([command, chain, ...rest]);
        assert.deepEqual([status, stdout], [1, '']);
        assert.match(stderr, /named "Consum"; did you mean "consume"/);
    }
    assert.match(run(['why', chain, '987654']).stderr, /no interval has the id or name "987654"/);
});

function checkEveryForm(profile, scopes) {
    for (const scope of scopes) {
        const ask = (...flags) => answer('path', profile, '--scope', scope, ...flags);
        const whole = ask();
        assertSoundPath(whole);
        const third = Math.floor((whole.stop_ns - whole.start_ns) / 3);
        const [start, stop] = [whole.start_ns + third, whole.stop_ns - third];
        const window = ask(`--start=${start}ns`, `--stop=${stop}ns`);
        assert.deepEqual([window.start_ns, window.stop_ns], [start, stop]);
        assertSoundPath(window);

        const drawn = whole.steps.filter(({ interval_id }) => interval_id);
        const end = drawn[Math.floor(drawn.length / 2)].interval_id;
        const shorter = ask('--end', `${end}`);
        const endStop = `SELECT stop_ns FROM named_intervals WHERE id = ${end}`;
        assert.deepEqual([shorter.end_id, shorter.stop_ns], [end, queryValue(profile, endStop)]);
        assertSoundPath(shorter);
    }
    assert.equal(gainFrom(profile), 0);
}

test('steps tile their span on the samples, in windows and to other ends', () => {
    for (const profile of [chain, stencil]) checkEveryForm(profile, ['application', 'full']);
});

function assertStoredStepsTile(profile) {
    const { start_ns, stop_ns } = answer('path', profile);
    const found = query(
        `${profile}.results/critical-path.db`,
        `SELECT total(start_ns != before OR stop_ns <= start_ns) AS faults, max(stop_ns) AS stop_ns
         FROM (SELECT start_ns, stop_ns, lag(stop_ns, 1, ${start_ns}) OVER () AS before
               FROM steps WHERE scope = 'full')`,
    );
    assert.deepEqual(found, [{ faults: 0, stop_ns }]);
}

test('they do on every real run', needsShared, async (t) => {
    const runs = fs.readdirSync(sharedRun('.'), { withFileTypes: true });
    for (const { name } of runs.filter((entry) => entry.isDirectory())) {
        await t.test(name, (t) => {
            const profile = path.join(tempFolder(), 'run.db');
            const { status, stderr } = run(['import', sharedRun(name), '-o', profile]);
            if (stderr.includes('holds no logs')) return t.skip(stderr.trim());
            assert.equal(status, 0, stderr);
            // A million steps take too long as JSON.
            const isHuge = queryValue(profile, 'SELECT interval_count FROM profile') > 500_000;
            checkEveryForm(profile, isHuge ? ['application'] : ['application', 'full']);
            if (isHuge) assertStoredStepsTile(profile);
            assert.ok(report(['path', profile]).stdout.split('\n').length < 140);
            fs.rmSync(path.dirname(profile), { recursive: true });
        });
    }
});

test('the path of stencil-2node crosses nodes, and its report gives the clocks', () => {
    const { steps, by_gap } = answer('path', stencil, '--scope', 'full');
    assert.deepEqual(new Set(steps.map(({ node }) => node)), new Set([0, 1]));
    assert.ok(by_gap.some(({ reason }) => reason === 'network'));
    assert.match(report(['path', stencil]).stdout, /By node.*Aligned, \d+ of.*Node 1 is moved by/s);

    const raw = report(['path', stencil, '--clock', 'raw']).stdout;
    assert.match(raw, /Times are as logged/);
    assert.doesNotMatch(raw, /Aligned/);
    const rawPath = answer('path', stencil, '--clock', 'raw', '--scope', 'full');
    assertSoundPath(rawPath);
    assert.notDeepEqual(rawPath.steps, steps);
});

test('a run with no events warns, and still has a path', needsShared, () => {
    const { stdout, stderr } = report(['path', sharedRun('no-events'), '--json']);
    const found = JSON.parse(stdout);
    assertSoundPath(found);
    assert.ok(found.explained_share > 0 && found.explained_share < 0.9);
    assert.match(stderr, /\[no_events.*\[unknown_cause/s);
});

test("a window's warnings are about its own gaps", needsShared, () => {
    const profile = importRun(sharedRun('no-events'));
    const { steps } = answer('path', profile, '--scope=full');
    const gap = steps.find(({ reason }) => reason === 'unknown');
    const warningsOf = (start, stop) =>
        answer('path', profile, `--start=${start}ns`, `--stop=${stop}ns`).warnings;
    assert.deepEqual(
        warningsOf(0, gap.start_ns).map(({ code }) => code),
        ['unsure_steps'],
    );
    assert.deepEqual(warningsOf(0, gap.start_ns - 20 * MS), []);
    const [warning] = warningsOf(0, gap.start_ns + 20 * MS);
    assert.match(warning.message, /waited for during 20(\.0)? ms, in 1 place/);
});

test('either node of two warns, and still has a path', () => {
    for (const log of ['prof_0.gz', 'prof_1.gz']) {
        const { stdout, stderr } = report([
            'path',
            path.join(sample('stencil-2node'), log),
            '--json',
        ]);
        const found = JSON.parse(stdout);
        assertSoundPath(found);
        assert.ok(found.explained_ns > 0 && found.explained_share < 1);
        assert.match(stderr, /\[missing_nodes/);
    }
});

test('times are read exactly, in any unit, and a window is clipped to the path', () => {
    const times = {
        '1.000000001s': 1_000_000_001,
        '.5s': 500 * MS,
        '0.941979 s': 941_979_000,
        '700.25ms': 700_250_000,
        '400000µs': 400 * MS,
        '400000.0019us': 400 * MS + 1,
        '0.01min': 600 * MS,
        '-3s': answer('path', chain).start_ns,
        '1h': answer('path', chain).stop_ns,
    };
    for (const [text, ns] of Object.entries(times))
        assert.equal(answer('path', chain, `--start=${text}`).start_ns, ns, text);
    assert.match(report(['path', chain, '--start=1h']).stdout, /no steps there/);
});

/** The rows of the report's last table. */
function listedSteps(...args) {
    const lines = report(['path', ...args])
        .stdout.trimEnd()
        .split('\n');
    return lines.slice(lines.findIndex((line) => line.startsWith('The path')) + 2);
}

test('the report gives totals, and merges short steps without losing any', () => {
    const { stdout } = report(['path', chain]);
    assert.match(stdout, /the run took 1\.69 s\. Its work ended after 1\.67 s.*explain 71\.8%/s);
    assert.match(stdout, /By name\n.*\n +471 ms +28\.\d% +#+ .* stall\n/);
    assert.match(stdout, / 20\.5 ms +1\.2% +0 +216 +partition +Partition by Field/);
    assert.doesNotMatch(stdout, /Clocks/);

    const { step_count } = answer('path', stencil, '--scope=full');
    assert.equal(listedSteps(stencil, '--scope=full', '--steps').length, step_count);
    const merged = listedSteps(stencil, '--scope=full');
    const counts = merged.map((line) => Number(line.match(/ (\d+) steps /)?.[1] ?? 1));
    assert.ok(merged.length <= 61);
    assert.equal(
        counts.reduce((a, b) => a + b),
        step_count,
    );
});

test('why names the cause that came last', () => {
    const why = answer('why', chain, 'color');
    assert.deepEqual([why.decided_by, why.waited_for.kind], ['waited_for', 'copy']);
    assert.deepEqual(answer('why', chain, `${idOf(chain, 'color')}`), why);
    assert.match(
        report(['why', chain, 'color']).stdout,
        /waited for came last.*waited for .* copy/s,
    );
});

test('a name that many intervals have means the one that ends last', () => {
    const { stdout, stderr } = report(['why', stencil, 'stencil', '--json']);
    const last = "SELECT max(stop_ns) FROM named_intervals WHERE name = 'stencil'";
    assert.equal(JSON.parse(stdout).stop_ns, queryValue(stencil, last));
    assert.match(stderr, /\d+ intervals are named "stencil"/);
});

test('slack lists nearly critical intervals, the longest first', () => {
    const { nearly_critical: listed, threshold_ns } = answer('slack', stencil);
    const lengths = listed.map((row) => row.stop_ns - row.start_ns);
    assert.ok(listed.length > 3 && listed.every(({ slack_ns }) => slack_ns <= threshold_ns));
    assert.deepEqual(
        lengths,
        [...lengths].sort((a, b) => b - a),
    );
    const { stdout } = report(['slack', stencil, '--top', '3']);
    const ids = [...stdout.matchAll(/ s +\d+ +(\d+) /g)].map((match) => Number(match[1]));
    assert.deepEqual(
        ids,
        listed.slice(0, 3).map(({ interval_id }) => interval_id),
    );
});

test('names from a log cannot steer the terminal', () => {
    const [log, folder, name] = [new LegionLog(), tempFolder(), 'bad\x1b[2J\n%s'];
    const task = log.task(name, log.processor(), { start: 100, stop: 9000 });
    log.range(name, task, 200, 300);
    log.write(folder);
    for (const words of [['path'], ['why', name], ['what-if', `--scale=${name}=2`]]) {
        const { stdout, stderr } = report([words[0], folder, ...words.slice(1)]);
        assert.ok(stdout.includes('bad\\x1b[2J\\n%s'), stdout);
        assert.ok(!(stdout + stderr).includes('\x1b'));
    }
    assert.ok(answer('path', folder).steps.some((step) => step.name === name));
});

test('a run with no intervals has an empty path', () => {
    const [log, folder] = [new LegionLog(), tempFolder()];
    log.processor();
    log.write(folder);
    assert.deepEqual(answer('path', folder).steps, []);
    assert.match(report(['path', folder]).stdout, /no intervals/);
    assert.equal(answer('slack', folder).interval_count, 0);
    assert.equal(gainFrom(folder), 0);
});
