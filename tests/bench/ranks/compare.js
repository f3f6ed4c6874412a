// Sets what-if on a recorded MPI run beside its rerun.
import { queryValue, run } from '../../support/critline.js';
import { checkPrediction } from '../../support/predictions.js';

/** The time from the start of the logs until the first planted work. */
function startUp(profile) {
    return queryValue(
        profile,
        `SELECT min(start_ns) - (SELECT min(start_ns) FROM named_intervals)
         FROM named_intervals WHERE name IN ('step', 'work')`,
    );
}

/** How much of rank 1's planted work is on the path. */
function lateShare(profile) {
    const { steps } = JSON.parse(run(['path', profile, '--json']).stdout);
    const late = "FROM named_intervals WHERE node = 1 AND name IN ('heavy', 'work')";
    const ids = new Set(queryValue(profile, `SELECT group_concat(id) ${late}`).split(','));
    const onPath = steps
        .filter((step) => ids.has(String(step.interval_id)))
        .reduce((sum, step) => sum + step.stop_ns - step.start_ns, 0);
    return onPath / queryValue(profile, `SELECT sum(stop_ns - start_ns) ${late}`);
}

/** MPI_Init takes another time in each run, so the error is also given without it. */
export function comparePair(profile, scale, rerun) {
    const checked = checkPrediction(profile, scale, rerun);
    const ratio = (checked.predicted_ns - startUp(profile)) / (checked.rerun_ns - startUp(rerun));
    return { ...checked, errorAfterStartUp: ratio - 1, lateShare: lateShare(profile) };
}
