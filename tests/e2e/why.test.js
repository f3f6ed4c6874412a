// Following "why was it late" from link to link, through the API and by the printed commands.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { answer, report } from '../support/answers.js';
import { importRun, query, run } from '../support/critline.js';
import { operator, saveTrace } from '../support/kineto.js';
import { binary, sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';

const MS = 1_000_000;
const ENDS = 4;
const runs = Object.fromEntries(
    ['imbalance', 'chain', 'stencil-2node'].map((name) => [name, importRun(sample(name))]),
);

/** Gives the answer about each link in turn. Without `at_ns`, it begins at the interval's start. */
async function* trail(server, from, skip = 'nothing') {
    for (let moment = from; moment;) {
        const at = moment.at_ns === undefined ? '' : `&at_ns=${moment.at_ns}`;
        const why = await server.profile(`/intervals/${moment.interval_id}/why?skip=${skip}${at}`);
        yield why;
        moment = why.decided;
    }
}

async function causesOf(server, id, skip, count) {
    const causes = [];
    for await (const { decided } of trail(server, { interval_id: id }, skip))
        if (!decided || causes.push(decided) === count) break;
    return causes;
}

/** Maps each interval's id to that of the top-level one around it. */
function topsOf(profile) {
    const tops = new Map();
    for (const row of query(profile, 'SELECT id, parent_id FROM intervals ORDER BY id'))
        tops.set(row.id, tops.get(row.parent_id) ?? row.id);
    return tops;
}

async function assertTrailIsPath(server, tops, id) {
    const found = await server.profile(`/critical-path?scope=full&end=${id}`);
    const between = (start, stop) =>
        found.steps.filter((step) => start < stop && step.stop_ns > start && step.start_ns < stop);
    const { end_id: runEnd } = await server.profile('/critical-path?limit=1');
    let time = found.stop_ns;
    for await (const why of trail(server, { interval_id: id, at_ns: time })) {
        const where = `on the way from ${id}, at ${time}`;
        assert.equal(why.moment.at_ns, time, where);
        for (const step of between(why.running_ns, time))
            assert.equal(tops.get(step.interval_id ?? step.about_id), tops.get(why.interval_id));
        time = Math.min(time, why.running_ns);
        for (const gap of why.gaps.toReversed()) {
            assert.equal(gap.stop_ns, time, where);
            for (const step of between(gap.start_ns, time)) {
                // A path with another end has its own threshold for stalls; why has the run's.
                const mayDiffer = id !== runEnd && [step.reason, gap.reason].includes('stall');
                assert.ok(step.reason === gap.reason || (step.reason && mayDiffer), where);
            }
            time = gap.start_ns;
        }
        time -= why.skipped?.ns ?? 0;
    }
    assert.equal(time, found.start_ns);
}

for (const [name, profile] of Object.entries(runs)) {
    test(`in ${name}, following what decided gives the path that ends there`, async (t) => {
        const server = await serveDuring(t, profile);
        const tops = topsOf(profile);
        const ids = query(
            profile,
            `SELECT id FROM named_intervals WHERE kind NOT IN ('event', 'instance') ORDER BY stop_ns`,
        );
        await assertTrailIsPath(server, tops, answer('path', profile).end_id);
        const events = query(profile, "SELECT id FROM intervals WHERE kind = 'event' LIMIT 1");
        for (const { id } of events) await assertTrailIsPath(server, tops, id);
        for (let i = 1; i < ENDS; i++)
            await assertTrailIsPath(server, tops, ids[Math.floor((ids.length * i) / ENDS)].id);
    });
}

test('the trail reaches the task that main waited for, and not its start-up', async (t) => {
    const server = await serveDuring(t, runs.imbalance);
    const [main, skewed] = await causesOf(server, 72, 'runtime', 2);
    assert.deepEqual([main.name, skewed.name], ['main', 'skewed']);
    assert.equal(Math.round((skewed.stop_ns - skewed.start_ns) / MS), 80);
    const all = await causesOf(server, 72, 'nothing', 13);
    assert.deepEqual(
        all.filter((cause) => !cause.in_runtime),
        [main, skewed],
    );
});

test('skipping says how much it left out, and which link was longest', async (t) => {
    const server = await serveDuring(t, runs['stencil-2node']);
    const links = [];
    for await (const why of trail(server, { interval_id: 4294968117 }, 'runtime'))
        if (links.push(why) === 2) break;
    const { kind, within, gaps, decided, skipped } = links[1];
    assert.deepEqual([kind, within.name, decided.kind], ['blocked', 'main', 'partition']);
    assert.ok(skipped.links > 200 && skipped.longest_ns > skipped.ns / skipped.links);
    assert.equal(decided.at_ns + skipped.ns, gaps[0].start_ns);
});

test('the last line is the command for the next link, whatever the file is called', () => {
    const profile = path.join(tempFolder(), "it's $a run.db");
    fs.copyFileSync(runs.imbalance, profile);
    const options = { env: { ...process.env, BINARY: binary }, encoding: 'utf8' };
    const follow = (text) => {
        const command = text.trimEnd().split('\n').at(-1);
        return execFileSync('sh', ['-c', `critline() { "$BINARY" "$@"; }; ${command}`], options);
    };
    const main = follow(report(['why', profile, '72', '--skip', 'runtime']).stdout);
    assert.match(main, /main \(task 1.* past the last wait.*\nThat wait \(blocked 20\) lasted 80/);
    assert.match(follow(main), /skewed \(task 59.* 80\.2 ms past the start/);
    assert.match(report(['why', profile, '72']).stdout, /skip the runtime.*\n.* --skip runtime\n/);
});

test('a moment at which the work was not running becomes the last at which it was', () => {
    const { moment } = answer('why', runs.imbalance, 'main', '--at', '1.55s');
    assert.equal(moment.at_ns, answer('why', runs.imbalance, '20').start_ns);
    const told = (time) => report(['why', runs.imbalance, '72', `--at=${time}`]).stdout;
    assert.match(told('9s'), /not running at the time that you gave/);
    assert.match(told('-1s'), /had not started/);
});

test('a stall after the deciding cause is not passed off as explained', () => {
    const { decided, gaps } = answer('why', runs.chain, 'Partition by Field');
    assert.deepEqual([decided.name, gaps[0].reason], ['color', 'stall']);
    assert.match(report(['why', runs.chain, 'Partition by Field']).stdout, /stall of 471 ms/);
    const { skipped } = answer('why', runs.imbalance, '51', '--skip', 'runtime');
    assert.equal(skipped.unexplained_ns, 0);
    const afterInit = answer('why', runs.imbalance, 'main', '--at=1.17s', '--skip=runtime');
    assert.equal(afterInit.decided.name, 'init');
    assert.equal(Math.round(afterInit.skipped.unexplained_ns / MS), 241);
});

test('a moment after a blind stretch says so, and guesses what was waited for', () => {
    const trace = saveTrace([
        operator('main', 0, 100_000),
        operator('join', 10_000, 80_010),
        operator('worker', 10_000, 80_000, 2),
        operator('tidy', 90_001, 5, 2),
    ]);
    const profile = importRun(trace);
    const { blind_ns: blind, guess } = answer('why', profile, 'main', '--at=95ms');
    assert.deepEqual([Math.round(blind / MS), guess.name], [80, 'worker']);
    assert.match(report(['why', profile, 'main', '--at=95ms']).stdout, /blind for 80.*guess/s);
    assert.equal(answer('why', profile, 'main', '--at=5ms').blind_ns, 0);
    assert.match(report(['why', profile, 'join']).stdout, /is a part of.*\n.* --at 10000000ns/);
});

test('a moment in a damaged profile is refused', () => {
    const profile = path.join(tempFolder(), 'damaged.db');
    fs.copyFileSync(runs.chain, profile);
    execFileSync('sqlite3', [profile, 'UPDATE intervals SET parent_back = 99999 WHERE id = 2']);
    const { status, stderr } = run(['why', profile, '1', '--at', '0ns']);
    assert.equal(status, 1);
    assert.match(stderr, /the profile is damaged/);
});
