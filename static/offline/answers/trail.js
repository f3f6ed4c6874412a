// Follows the stored links from gate to gate. It chooses none of them: analysis/path/trail.h did.

import { isWait } from '../../core/data/tile-format.js';
import { blindTime, gateOf, gateTime } from './gates.js';
import { placeOf } from './places.js';
import { needsServer } from './refusal.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Gate, Point} from './gates.js' */

/**
 * The interval whose gate came last by a time. Those in a top-level one have the next ids.
 * @param {Blocks} blocks
 * @param {number} topId
 * @param {number} asked
 * @returns {Promise<Point>}
 */
export async function pointAt(blocks, topId, asked) {
    let time = Math.min(asked, (await placeOf(blocks, topId)).stop);
    /** @param {number} id */
    const hasStarted = async (id) => {
        const place = blocks.hasInterval(id) && (await placeOf(blocks, id));
        return place && place.topId === topId && place.start < time;
    };
    let [id, stride] = [topId, 1];
    for (; await hasStarted(id + stride); stride *= 2) id += stride;
    for (stride /= 2; stride >= 1; stride /= 2) if (await hasStarted(id + stride)) id += stride;
    for (; id > topId; id--) {
        const place = await placeOf(blocks, id);
        if (gateTime(place) <= time) break;
        time = Math.min(time, place.start);
    }
    return { id, time };
}

/**
 * The innermost interval that was running just before a point.
 * @param {Blocks} blocks
 * @param {Point} point
 * @returns {Promise<Point>}
 */
export async function runningAt(blocks, { id, time }) {
    let place = await placeOf(blocks, id);
    while (place.parentId && (isWait(place.kind) || place.stop < time))
        place = await placeOf(blocks, place.parentId);
    return { id: place.id, time };
}

/** @param {Gate} gate */
export function unexplainedTime({ gaps }) {
    return gaps
        .filter(({ reason }) => reason === 'unknown' || reason === 'stall')
        .reduce((sum, gap) => sum + gap.stop_ns - gap.start_ns, 0);
}

/**
 * A link, cut off at a time before its gate opened. Clocks that disagree lead to such times.
 * @param {Blocks} blocks
 * @param {Gate} gate
 * @param {number} time
 * @returns {Promise<Gate>}
 */
async function cutOff(blocks, gate, time) {
    const { reason } = gate;
    let source = await gate.mention('source');
    let { onwardId, start } = gate;
    let gaps = gate.gaps.map((gap) => ({ ...gap, stop_ns: Math.min(gap.stop_ns, time) }));
    if (source && time < start) {
        const point = await pointAt(blocks, (await placeOf(blocks, source.id)).topId, time);
        source = await runningAt(blocks, point);
        [onwardId, start] = [point.id, point.time];
        gaps = [{ reason, start_ns: start, stop_ns: time }];
    }
    gaps = gaps.filter((gap) => gap.start_ns < gap.stop_ns);

    // Only the server can judge a long gap again.
    const isLong = time - start >= blocks.about.shortest_stall_ns;
    const isJudged = gaps.some((gap) => gap.reason === 'stall' || gap.reason === 'descheduled');
    if (isJudged || (isLong && start < gate.start && reason !== 'unknown'))
        throw needsServer('Explaining this moment, before the work started,');
    return {
        ...gate,
        onwardId,
        start,
        gaps,
        has: (flag) => (flag === 'lacks guess' ? isLong && reason === 'unknown' : gate.has(flag)),
        mention: async (name) =>
            name === 'source' ? source : name === 'guess' ? null : gate.mention(name),
    };
}

export class Trail {
    #blocks;
    #signal;
    #passed = new Set();

    /**
     * @param {Blocks} blocks
     * @param {AbortSignal | null} [signal]
     */
    constructor(blocks, signal) {
        this.#blocks = blocks;
        this.#signal = signal;
    }

    /**
     * A link is stored as it is on the first visit. Only a cycle in the logs leads to a second.
     * @param {Point} point
     */
    async pass({ id, time }) {
        this.#signal?.throwIfAborted();
        const gate = await gateOf(this.#blocks, id);
        if (this.#passed.has(id)) throw needsServer('Following a cycle in the logs');
        if (gate.onwardId && gate.decidedBy !== 'itself') this.#passed.add(id);
        return time < gate.running ? cutOff(this.#blocks, gate, time) : gate;
    }

    /**
     * The gate that last held up the work at a point.
     * @param {Point} point
     */
    async follow(point) {
        let gate = await this.pass(point);
        while (gate.has('ran through'))
            gate = await this.pass({ id: gate.onwardId, time: gate.start });
        return gate;
    }

    /**
     * Passes over links that lead no earlier than `from`, and if asked those of the runtime.
     * @param {Gate} first
     * @param {number} from
     * @param {boolean} skipsRuntime
     */
    async onward(first, from, skipsRuntime) {
        const blocks = this.#blocks;
        const skipped = { links: 0, ns: 0, unexplained_ns: 0, longest_ns: 0 };
        /** @type {Point | null} */
        let longest = null;
        let gate = first;
        while (gate.onwardId) {
            const cause = { id: gate.onwardId, time: gate.start };
            const place = await placeOf(blocks, cause.id);
            const isNoFurther = cause.time >= from && gateTime(place) >= cause.time;
            if (!isNoFurther && !(skipsRuntime && gate.has('source in runtime'))) break;
            gate = await this.follow(cause);
            const length = cause.time - gate.start;
            if (!skipped.links++ || length > skipped.longest_ns)
                [longest, skipped.longest_ns] = [cause, length];
            skipped.ns += length;
            skipped.unexplained_ns +=
                unexplainedTime(gate) +
                (await blindTime(blocks, place.topId, gate.start, cause.time));
        }
        return { gate, skipped, longest };
    }
}
