// Command lines as users of legion_prof type them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { importRun, run, start, waitFor } from '../support/critline.js';
import { LegionLog } from '../support/legion-log.js';
import { tempFolder } from '../support/paths.js';

const logs = [0, 1, 2].map((node) => {
    const log = new LegionLog({ node, nodes: 3 });
    const cpu = log.processor();
    const { fevent } = log.task('early', cpu, { start: 10_000, stop: 40_000 });
    log.task('late', cpu, { start: 60_000, stop: 61_000 + node * 1000 });
    log.add('RuntimeCallDesc', { kind: 1, name: 'call' });
    log.add('RuntimeCallInfo', { kind: 1, start: 11_000, stop: 12_000, proc_id: cpu, fevent });
    log.add('RuntimeCallInfo', { kind: 1, start: 20_000, stop: 25_000, proc_id: cpu, fevent });
    return log;
});
const folder = tempFolder();
const files = logs.map((log) => log.write(folder));

/** `{name: [count, total]}`. */
function statistics(inputs, line, options) {
    const words = ['statistics', ...line.split(' '), ...inputs, '--json'];
    const { status, stdout, stderr } = run(words, options);
    assert.equal(status, 0, stderr);
    const { rows } = JSON.parse(stdout);
    return Object.fromEntries(rows.map((row) => [row.name, [row.count, Number(row.total_ns)]]));
}

test('nodes, trims and the call threshold choose the same part of logs and of a profile', () => {
    const cases = {
        '--call-threshold 0': { early: [3, 90_000], call: [6, 18_000], late: [3, 6000] },
        '--nodes 0,2': { early: [2, 60_000], call: [4, 12_000], late: [2, 4000] },
        '--start-trim 50': { late: [3, 6000] },
        '--start-trim 30 --stop-trim 50': { early: [3, 30_000] },
        '--nodes 1 --call-threshold 5': { early: [1, 30_000], call: [1, 5000], late: [1, 2000] },
    };
    for (const inputs of [files, [importRun(folder)]]) {
        for (const [line, rows] of Object.entries(cases))
            assert.deepEqual(statistics(inputs, line), rows, line);
    }
});

test('the logs of other nodes are not read', () => {
    const cut = path.join(tempFolder(), 'prof_1.log');
    fs.writeFileSync(cut, logs[1].bytes().subarray(0, -3));
    assert.match(run(['statistics', files[0], cut]).stderr, /damaged_log/);
    const { status, stderr } = run(['statistics', files[0], cut, '--nodes', '0']);
    assert.equal(status, 0);
    assert.doesNotMatch(stderr, /damaged_log/);
});

test('under its own name, stats takes --nodes as a scope, and cuts nothing', () => {
    const { stdout, stderr } = run(['stats', ...files, '--nodes', '1', '--json']);
    const { within, rows } = JSON.parse(stdout);
    assert.deepEqual(within.nodes, [1]);
    assert.equal(rows.find(({ name }) => name === 'late').total_ns, 2000);
    assert.doesNotMatch(stderr, /\[(cut|missing_nodes)/);
});

test('parts are cached, and share one import', () => {
    const env = { XDG_CACHE_HOME: tempFolder() };
    for (const time of [50, 20, 50]) statistics(files, `--start-trim ${time}`, { env });
    const { stdout } = run(['cache', 'list'], { env });
    assert.equal(stdout.match(/a part of/g).length, 2);
    assert.equal(stdout.match(/prof_0\.gz/g).length, 1);
});

test('view serves the part', async () => {
    const words = '--port 0 --start-trim 50 --nodes 1 -v --message-threshold 9'.split(' ');
    const server = start(['view', ...words, ...files]);
    await waitFor('the cut', () => server.ended || /\[cut/.test(server.stderr));
    assert.match(server.stdout, /^http:\/\/127\.0\.0\.1:/, server.stderr);
    assert.match(server.stderr, /-v has no effect/);
    assert.equal((await server.stop()).status, 0);
});

test('what cannot be done gets a helpful word', () => {
    const cases = [
        ['archive', 2, /command of legion_prof; here, 'critline export/],
        ['duckdb', 2, /critline import/],
        ['view --start-trim 9 --stop-trim 3', 2, /--stop-trim must be after/],
        ['view --nodes 0-2', 2, /--nodes takes numbers/],
        ['statistics --start-trim 1s', 2, /--start-trim takes a whole number/],
        ['statistics --nodes 7', 1, /no log of node 7/],
    ];
    for (const [line, expected, message] of cases) {
        const { status, stderr } = run([...line.split(' '), ...files]);
        assert.equal(status, expected, line);
        assert.match(stderr, message);
    }
});
