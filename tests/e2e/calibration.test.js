// What-if against the stored reruns. `make bench-calibration` adds pairs that it records itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { STORED_PAIRS } from '../bench/calibration/pairs.js';
import { needsShared } from '../support/paths.js';
import { checkPrediction } from '../support/predictions.js';

/** Each side is a single run, and their start-ups alone differ by up to 3%. */
const MOST_ERROR = 0.07;

for (const { name, run, scale, rerun } of STORED_PAIRS) {
    test(`${name} with ${scale} predicts its rerun`, needsShared, () => {
        const { error, low_ns, predicted_ns, high_ns } = checkPrediction(run, scale, rerun);
        assert.ok(Math.abs(error) < MOST_ERROR, `the error is ${error}`);
        assert.ok(low_ns <= predicted_ns && predicted_ns <= high_ns);
    });
}

test('the ranges hold all the stored reruns but the noisiest', needsShared, () => {
    const outside = STORED_PAIRS.filter(
        (pair) => !checkPrediction(pair.run, pair.scale, pair.rerun).inside,
    );
    assert.ok(outside.length <= 1, outside.map(({ name }) => name).join(', '));
});
