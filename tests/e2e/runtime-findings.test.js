// What a report says of the runtime: mapper calls, waits, tracing, messages and backtraces.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { answer } from '../support/answers.js';
import { importRun, queryValue, run } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { simulateLoop } from '../support/loop-run.js';
import { sample, tempFolder } from '../support/paths.js';

const US = 1000;

/** The steady findings of a loop of "gather" and "solve", the second with these changes. */
function findingsOf(work, changes) {
    const launchesOf = () => [
        { name: 'gather', line: 'sim.py:10', work: () => work },
        { name: 'solve', line: 'sim.py:20', work: () => work, ...changes },
    ];
    const machine = { seed: 1, processors: 4, noise: 0.05 };
    const { folder } = simulateLoop({ iterations: 30, launchesOf, ...machine });
    return answer('report', folder).steady.findings;
}

test('mapper calls of under 1 ms add up, and are charged to their task', () => {
    const [first] = findingsOf(100 * US, { mapping: 600 * US });
    assert.deepEqual([first.code, first.subject.source], ['slow_mapper_call', 'sim.py:20']);
    assert.match(first.notes[0].text, /map_task takes 6\d\d µs a call/);
});

test('an untraced loop gives its figures, and is not told to use its index launches', () => {
    const findings = findingsOf(20 * US);
    assert.equal(findings[0].code, 'untraced_loop');
    assert.match(findings[0].notes[0].text, /^0% of tasks are replayed.*runs for \d\d\.\d µs/);
    assert.doesNotMatch(JSON.stringify(findings), /index launches|blocking_wait|slow_mapper_call/);
});

test('a loop that is replayed in part gives the share', () => {
    const [first] = findingsOf(20 * US, { isReplayed: true, analysis: 5 * US });
    assert.match(first.title, /^Only part of the loop is replayed/);
    assert.equal(first.subject.source, 'sim.py:10');
    assert.match(first.notes[0].text, /^(49|50|51)% of tasks are replayed/);
});

test('a blocking wait costs the serial work after it', () => {
    const [first] = findingsOf(1000 * US, { thenWorks: 3000 * US });
    assert.match(first.title, /^main waits for solve at sim.py:20/);
    assert.ok(Math.abs(first.evidence[0].ns / (3000 * US) - 1) < 0.1);
});

test('SQL, search and --message-threshold agree on the slow messages', () => {
    const profile = importRun(sample('stencil-2node'));
    const count = "SELECT count(*) FROM metadata WHERE key = 'latency_ns' AND value >= 200000";
    const [[slow]] = answer('query', profile, count).rows;
    assert.ok(slow > 0);
    assert.equal(answer('search', profile, 'latency_ns>=200000').count, slow);

    const stats = (...flags) => run(['stats', profile, '--message-threshold', '200', ...flags]);
    assert.match(stats('--message-percentage=0.1').stderr, RegExp(` ${slow} of \\d+ messages`));
    assert.doesNotMatch(stats('--message-percentage', '100').stderr, /slow_messages/);
    assert.equal(stats('--message-percentage', 'many').status, 2);
});

test("a backtrace starts with the user's frames, and has no colour codes", () => {
    const frames = [
        '\x1b[34m0x1\x1b[0m at \x1b[32m/lib/liblegion.so.1\x1b[0m',
        '0x2 in Legion::Future::get() at future.h:3',
        '0x3 in \x1b[33mstep(Legion::Task const*)\x1b[0m at app.cc:7',
        'stack trace: 2 frames',
        '  [0] = /bin/app(void Legion::wrap<&(top(int))>(void const*)+0x3d) [0x55]',
        '  [1] = /bin/app(top(std::vector<int> const&, void (*)(int))+0xc36) [0x56]',
    ];
    const log = new LegionLog();
    const [proc_id, wait_event] = [log.processor(), log.event()];
    const waits = [{ wait_start: 20, wait_ready: 30, wait_end: 30, wait_event }];
    const { fevent } = log.task('main', proc_id, { start: 10, stop: 40, waits });
    log.add('BacktraceDesc', { backtrace_id: 1, backtrace: frames.join('\n') });
    log.add('EventWaitInfo', { proc_id, fevent, wait_event, backtrace_id: 1 });
    const profile = importRun(log.write(tempFolder()));
    assert.deepEqual(
        queryValue(profile, "SELECT value FROM metadata WHERE key = 'backtrace'").split('\n'),
        [
            '0x3 in step(Legion::Task const*) at app.cc:7',
            'top()+0xc36 in /bin/app',
            '0x1 at /lib/liblegion.so.1',
            frames[1],
            'void Legion::wrap<&()>()+0x3d in /bin/app',
        ],
    );
});
