// The real runs with a planted cause, as the shared scorer judges them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';

import { binary, needsShared, shared } from '../support/paths.js';

test('each planted cause is named, with its line and its cost', needsShared, () => {
    const scorer = path.join(shared, 'tools/score-cases.py');
    const { stdout, stderr, status, error } = spawnSync('python3', [scorer, binary], {
        encoding: 'utf8',
    });
    assert.ifError(error);
    const verdicts = stdout.split('\n').filter((line) => /^\S+ +(right|wrong)/.test(line));
    assert.ok(verdicts.length >= 13, stderr);
    assert.deepEqual(
        verdicts.filter((line) => !line.endsWith('right')),
        [],
    );
    assert.equal(status, 0, stdout);
});
