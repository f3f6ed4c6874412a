// MPI runs, each with a changed rerun and the what-if that stands for the change.
// A pair is never dropped for missing.

/**
 * Small messages do not hold their senders, so in these rings rank 0 can end its loop, and start its
 * output, three iterations before rank 1 does. The path then lacks those three.
 */
const NEEDED_SHARES = { 'ring blocking 8': 9 / 12, 'overlapped non-blocking 4': 9 / 12 };

/** In planted.c rank 1 does the `heavy` work, and the rank that comes next the `medium`. */
function planted(shape, messages, ranks, ...changes) {
    return changes.map(([label, factor]) => ({
        name: `${shape}, ${messages}`,
        ranks,
        neededShare: NEEDED_SHARES[`${shape} ${messages} ${ranks}`] ?? 1,
        run: { program: 'planted', words: [shape, messages] },
        rerun: { program: 'planted', words: [shape, messages, label, String(factor)] },
        scale: `${label === 'network' ? 'kind:network' : label}=${factor}`,
    }));
}

function lateRank(ranks, factor) {
    return {
        name: 'late-rank.c',
        ranks,
        neededShare: 1,
        run: { program: 'late-rank', words: ['1'] },
        rerun: { program: 'late-rank', words: [String(factor)] },
        scale: `work=${factor}`,
    };
}

const FASTER = ['heavy', 0.7]; // rank 1 is still the late one
const OVERTAKEN = ['heavy', 0.25]; // another rank becomes the late one
const SLOWER = ['heavy', 1.5];
const OVERTAKES = ['medium', 2.5]; // another rank becomes the late one, by slowing down
const IDLE = ['medium', 0.5]; // it has slack, so little or nothing is gained

export const PAIRS = [
    lateRank(2, 0.5),
    lateRank(8, 0.5),
    ...planted('ring', 'blocking', 4, FASTER, IDLE),
    ...planted('ring', 'blocking', 8, OVERTAKEN),
    ...planted('ring', 'non-blocking', 8, OVERTAKEN, SLOWER),
    ...planted('ring', '1-MiB', 4, OVERTAKES),
    ...planted('ring', '1-MiB-non-blocking', 3, OVERTAKEN),
    ...planted('ring', '256-MiB', 2, ['network', 0.25]),
    ...planted('overlapped', 'non-blocking', 4, OVERTAKEN),
    ...planted('overlapped', '1-MiB-non-blocking', 4, OVERTAKEN, OVERTAKES),
    ...planted('token', 'blocking', 3, OVERTAKEN),
    ...planted('pipeline', 'blocking', 8, OVERTAKEN, OVERTAKES),
    ...planted('pipeline', '64-KiB', 4, OVERTAKEN, OVERTAKES),
    ...planted('pipeline', '1-MiB', 4, FASTER, OVERTAKES),
    ...planted('pipeline', '1-MiB-non-blocking', 4, OVERTAKEN),
    ...planted('split', 'blocking', 8, OVERTAKEN, OVERTAKES),
    ...planted('split', '1-MiB', 4, SLOWER),
    ...planted('split', 'non-blocking', 8, OVERTAKEN),
    ...planted('rooted', 'blocking', 8, OVERTAKEN),
    ...planted('rooted', '1-MiB', 6, OVERTAKES),
    ...planted('broadcast', '64-KiB', 2, OVERTAKEN),
    ...planted('gather', '1-MiB', 4, OVERTAKEN),
    ...planted('farm', 'blocking', 4, OVERTAKEN),
    ...planted('merge', 'non-blocking', 4, OVERTAKEN),
];
