// Sets a what-if beside a real rerun.
import assert from 'node:assert/strict';

import { run } from './critline.js';

/** Two runs of one program differ by about this share. */
const NOISE = 0.05;

/** What-if's answer for a run's logs. With no scale, nothing changes. */
export function predict(logs, scale = 'kind:task=1') {
    const { status, stdout, stderr } = run(['what-if', logs, '--scale', scale, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
}

/** The prediction, with the rerun's length, the relative error, and whether the range holds. */
export function checkPrediction(logs, scale, rerunLogs) {
    const answer = predict(logs, scale);
    const rerun = predict(rerunLogs).recorded_ns;
    return {
        ...answer,
        rerun_ns: rerun,
        error: answer.predicted_ns / rerun - 1,
        inside: rerun >= answer.low_ns * (1 - NOISE) && rerun <= answer.high_ns * (1 + NOISE),
    };
}
