// Nothing is dropped or sampled as a run grows.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { cloneRun, totalsByKind } from '../support/clones.js';
import { importRun, queryValue } from '../support/critline.js';
import { needsShared, sample } from '../support/paths.js';

const COPIES = 7;
const edgeCount = (profile) => queryValue(profile, 'SELECT count(*) FROM dependencies');

for (const direction of ['wide', 'long']) {
    test(`a ${direction} clone has exact multiples of the original's totals`, needsShared, () => {
        const original = importRun(sample('stencil-2node'));
        const clone = importRun(cloneRun(sample('stencil-2node'), direction, COPIES));
        assert.match(totalsByKind(original), /^task \d+ \d+$/m);
        assert.equal(totalsByKind(clone), totalsByKind(original, COPIES));
        assert.equal(edgeCount(clone), COPIES * edgeCount(original));
    });
}
