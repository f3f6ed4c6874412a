// The causes that `legion_prof` 25.06 gives for the samples, as tests/oracle/run.js saved them.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { compare, workOf } from '../oracle/compare.js';
import { importRun } from '../support/critline.js';
import { readTable, root, sample } from '../support/paths.js';

for (const name of ['chain', 'ranges', 'imbalance']) {
    test(`${name}: every cause is the one that legion_prof names`, async () => {
        const profile = importRun(sample(name));
        const rows = readTable(path.join(root, 'tests/oracle/answers', `${name}.tsv`));
        assert.equal(rows.length, workOf(profile).size);
        const others = (await compare(profile, rows)).filter(({ verdict }) => verdict !== 'agree');
        assert.deepEqual(
            others.map(({ why, verdict }) => [why.name, verdict]),
            [['External Thread', 'no field in the peer, uncertain here']],
        );
    });
}
