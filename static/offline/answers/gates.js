// What the server decided about the start of an interval, or the end of a wait: see
// export/site/answers/gates.c.

import { isWait } from '../../core/data/tile-format.js';
import { placeOf } from './places.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Columns} from './columns.js' */
/** @import {Place} from './places.js' */

/** @typedef {Awaited<ReturnType<typeof gateOf>>} Gate */
/** @typedef {{id: number, time: number}} Point */

/** In the order of their columns, and of their flags. */
const MENTIONS = ['launched_by', 'waited_for', 'held_by', 'awaited_call', 'source', 'guess'];
const FLAGS = [...MENTIONS, 'uncertain', 'ran through', 'source in runtime', 'lacks guess'];
const LINKS = [null, 'itself', 'launched_by', 'waited_for', 'held_by'];

/**
 * Gives each interval a place in a column that only those with a flag have a number in.
 * @param {Float64Array} values
 * @param {Float64Array} flags
 * @param {number} bit
 */
function spread(values, flags, bit) {
    let next = 0;
    return flags.map((own) => ((own >> bit) & 1 ? values[next++] : 0));
}

/** @param {Columns} columns */
function decodeGates(columns) {
    const flags = columns.counts();
    return {
        flags,
        subject: columns.signed(),
        readyBy: columns.counts(),
        decidedBy: columns.counts(),
        running: columns.signed(),
        ready: columns.signed(),
        reason: columns.counts(),
        firstGap: columns.starts(),
        gapReason: columns.counts(),
        gapLength: columns.signed(),
        sourceGate: columns.counts(),
        firstBlind: columns.starts(),
        blindTime: columns.steps(),
        mentions: MENTIONS.map((_, bit) => ({
            id: spread(columns.steps(), flags, bit),
            lead: spread(columns.optional(), flags, bit),
        })),
    };
}

/** @param {Place} place */
export function gateTime({ kind, start, stop }) {
    return isWait(kind) ? stop : start;
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 */
export async function gateOf(blocks, id) {
    const [place, [block, at]] = await Promise.all([
        placeOf(blocks, id),
        blocks.holding('gates', id, decodeGates),
    ]);
    const running = gateTime(place) + block.running[at];
    const gaps = [];
    let start = running;
    for (let i = block.firstGap[at + 1] - 1; i >= block.firstGap[at]; i--) {
        const reason = blocks.about.reasons[block.gapReason[i]];
        gaps.unshift({ reason, start_ns: start - block.gapLength[i], stop_ns: start });
        start -= block.gapLength[i];
    }
    return {
        place,
        subjectId: id + block.subject[at],
        readyBy: LINKS[block.readyBy[at]],
        decidedBy: LINKS[block.decidedBy[at]],
        ready: running - block.ready[at],
        running,
        reason: blocks.about.reasons[block.reason[at]],
        gaps,
        /** When the link that leads from the gate starts. */
        start,
        /** Where a trail goes on: the gate that the source had last passed. */
        onwardId: block.mentions[MENTIONS.indexOf('source')].id[at] + block.sourceGate[at],
        /** @param {string} flag one of FLAGS */
        has: (flag) => Boolean((block.flags[at] >> FLAGS.indexOf(flag)) & 1),
        /**
         * @param {string} name one of MENTIONS
         * @returns {Promise<Point | null>}
         */
        async mention(name) {
            const column = block.mentions[MENTIONS.indexOf(name)];
            const [id, lead] = [column.id[at], column.lead[at]];
            if (!id) return null;
            const time = Number.isNaN(lead) ? (await placeOf(blocks, id)).stop : running - lead;
            return { id, time };
        },
    };
}

/**
 * How much of a stretch the run's path spent blind in a top-level interval.
 * @param {Blocks} blocks
 * @param {number} topId
 * @param {number} start
 * @param {number} stop
 */
export async function blindTime(blocks, topId, start, stop) {
    const [block, at] = await blocks.holding('gates', topId, decodeGates);
    let sum = 0;
    for (let i = block.firstBlind[at]; i < block.firstBlind[at + 1]; i++) {
        const [from, to] = block.blindTime.subarray(2 * i, 2 * i + 2);
        sum += Math.max(0, Math.min(to, stop) - Math.max(from, start));
    }
    return sum;
}
