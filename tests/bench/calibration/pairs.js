// The pairs of a run and its changed rerun, each with the what-if that stands for the change.
// A pair is never dropped for missing.
import path from 'node:path';

import { shared } from '../../support/paths.js';

/** Whether the program would give work to another thread once that was free. */
const MOVES = true;
const STAYS = false;

/** Two runs under the shared traces, and the scale that turns the first into the second. */
function stored(run, rerun, scale) {
    const logsOf = (name) => path.join(shared, 'traces', name);
    return {
        name: path.basename(run),
        run: logsOf(run),
        rerun: logsOf(rerun),
        scale,
        moves: STAYS,
    };
}

export const STORED_PAIRS = [
    stored('cases/slow-mapper', 'cases/slow-mapper-fixed', 'map_task=0.01'),
    stored('cases/late-start', 'cases/late-start-fixed', 'flux=0.333'),
    stored('cases/checkpoint', 'cases/checkpoint-fixed', 'checkpoint=0'),
    stored('legion/chain', 'legion/chain-slow-decoy', 'decoy=18.67'),
    stored('legion/chain-slow-decoy', 'legion/chain', 'decoy=0.0536'),
];

/**
 * A shape of one of the programs in this folder, rerun with `factor` times the work of `label`.
 * The what-if scales the same label, or else `target`.
 */
function recorded(program, shape, label, factor, moves, target = label) {
    return {
        name: `${program} ${shape}`,
        run: { program, words: [shape] },
        rerun: { program, words: [shape, label, String(factor)] },
        scale: `${target}=${factor}`,
        moves,
    };
}

export const RECORDED_PAIRS = [
    {
        name: 'big-task',
        run: { program: 'big-task', words: ['1'] },
        rerun: { program: 'big-task', words: ['0.25'] },
        scale: 'task big-task.c:11=0.25',
        moves: MOVES,
    },
    recorded('tasks', 'pool', 'big', 0.25, MOVES),
    recorded('tasks', 'pool', 'small', 0.5, MOVES),
    recorded('tasks', 'pool', 'small', 2, MOVES),
    recorded('tasks', 'diamond', 'long', 0.5, MOVES),
    recorded('tasks', 'diamond', 'short', 0.5, MOVES),
    recorded('tasks', 'diamond', 'short', 2, MOVES),
    recorded('tasks', 'cholesky', 'update', 0.5, MOVES),
    recorded('tasks', 'tree', 'leaf', 0.25, MOVES),
    recorded('tasks', 'feeder', 'prepare', 0.25, MOVES),
    recorded('loops', 'triangle', 'loop', 0.5, STAYS, 'kind:construct'),
    recorded('loops', 'static', 'heavy', 0.25, STAYS),
    recorded('loops', 'guided', 'heavy', 0.1, MOVES),
    recorded('loops', 'dynamic', 'heavy', 0.25, MOVES),
    recorded('loops', 'dynamic', 'light', 2, MOVES),
    recorded('loops', 'chunks', 'heavy', 3, MOVES),
    recorded('loops', 'few', 'heavy', 0.25, MOVES),
    recorded('loops', 'singles', 'heavy', 0.1, MOVES),
    recorded('loops', 'sections', 'long', 0.5, STAYS),
    recorded('loops', 'steps', 'serial', 0.25, STAYS),
    recorded('loops', 'steps', 'serial', 3, STAYS),
    recorded('loops', 'steps', 'solve', 0.5, STAYS),
    recorded('loops', 'steps', 'solve', 0, STAYS),
    recorded('loops', 'stream', 'first', 0.5, STAYS),
    recorded('locks', 'crowded', 'inside', 0.5, STAYS),
    recorded('locks', 'crowded', 'outside', 0.25, STAYS),
    recorded('locks', 'roomy', 'inside', 3, STAYS),
    recorded('locks', 'race', 'prelude', 0.1, MOVES),
    recorded('threads', 'join', 'long', 0.5, STAYS),
    recorded('threads', 'join', 'short', 0.5, STAYS),
    recorded('threads', 'pipeline', 'produce', 0.5, STAYS),
];
