// The parts that a bar is split into. Findings have too many codes for each to get a colour, so
// those of one family share it, and the tooltip names them one by one.

import { formatKey } from '../../util/format.js';

/** @import {Bar} from './types.js' */

/** @typedef {{title: string, colour: string, codes: string[]}} Family `colour` is a CSS variable. */

/** @type {Family} */
const WAITS = { title: 'Waits', colour: 'cause-waits', codes: [] };

/** @type {Family[]} From the foot of a bar to its top. A code that none lists is a wait. */
export const FAMILIES = [
    { title: 'Work', colour: 'plot-application', codes: ['long_task'] },
    {
        title: 'Runtime',
        colour: 'plot-runtime',
        codes: [
            'runtime_overhead',
            'untraced_loop',
            'slow_mapper_call',
            'partitioning',
            'launch_delay',
            'cpu_bound',
        ],
    },
    {
        title: 'Transfers',
        colour: 'plot-transfer',
        codes: ['copies', 'late_messages', 'communication'],
    },
    { title: 'Imbalance', colour: 'plot-memory', codes: ['load_imbalance', 'late_rank'] },
    WAITS,
    { title: 'Unexplained', colour: 'cause-unexplained', codes: ['unexplained_time', 'stall'] },
    { title: 'Drift', colour: 'cause-drift', codes: ['drift'] },
    { title: 'Excess', colour: 'cause-excess', codes: ['slow_iterations'] },
];

/** @type {Record<string, string>} */
const WORDS = { long_task: 'Work', slow_iterations: 'Excess over its neighbours' };

/** @param {string} code */
export function nameCause(code) {
    return WORDS[code] ?? formatKey(code);
}

/**
 * The mean time of a bar's iterations that each family took, in the order of FAMILIES.
 * @param {Bar} bar
 */
export function splitBar({ by_cause, count }) {
    const times = FAMILIES.map(() => 0);
    for (const [code, ns] of Object.entries(by_cause)) {
        const family = FAMILIES.find(({ codes }) => codes.includes(code)) ?? WAITS;
        times[FAMILIES.indexOf(family)] += ns / count;
    }
    return times;
}
