// How the parts of a path that the logs do not explain are named, and how each looks. Each has a
// pattern as well as a colour: path.css has it for elements, and paint.js for the timeline.

/** @import {Doubt} from './types.js' */

/** @type {Record<string, string | undefined>} */
export const GAP_MEANINGS = {
    launch: 'From a launch until the runtime had the work ready.',
    trigger: 'From an event until what waited for it was ready.',
    dispatch: 'Ready to run, but not yet started by its processor.',
    network: 'On its way from another node.',
    unknown: 'The logs do not say what was waited for.',
    descheduled: 'The thread could run, but had no core.',
    stall: "Far longer than this run's usual gaps. The logs do not say why.",
};

/** @type {Record<Doubt, {label: string, meaning: string}>} */
export const DOUBTS = {
    inferred: {
        label: 'Inferred',
        meaning: 'The logs do not say what was waited for. This is the likeliest cause.',
    },
    blind: {
        label: 'Blind',
        meaning: 'It may have been waiting for other threads or ranks, which the logs do not link.',
    },
    unsure: {
        label: 'Unsure',
        meaning: 'A long unknown gap follows while other work ran, so this may not be critical.',
    },
    absent: {
        label: 'Absent ranks',
        meaning: 'It may have been waiting for a rank that is not in the profile.',
    },
};

/**
 * The pattern of a gap that is not explained; null for any other step.
 * @param {{kind: string, name: string}} step
 */
export function gapPattern({ kind, name }) {
    if (kind !== 'gap') return null;
    if (name === 'stall') return 'crossed';
    return name === 'unknown' || !Object.hasOwn(GAP_MEANINGS, name) ? 'hatched' : null;
}

/** @param {{kind: string, name: string}} step */
export function titleOf({ kind, name }) {
    if (kind !== 'gap') return name || kind;
    if (name === 'stall') return name;
    return name === 'unknown' ? 'unexplained' : `${name} gap`;
}
