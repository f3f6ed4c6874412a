// "Why" at a moment, and past the runtime's steps. The page has recorded why each interval started
// and each wait ended, and a moment's answer is one of those (analysis/path/trail.h).

import { isWait } from '../core/data/tile-format.js';

/** @import {IntervalDetails} from '../api/types.js' */
/** @import {Mention, Step} from '../features/path/types.js' */
/** @import {Moment, Skipped, Why} from '../features/why/types.js' */

/**
 * @param {IntervalDetails} interval
 * @returns {Mention}
 */
function mention({ id, node, track_id, row, kind, name, source, start_ns, stop_ns }) {
    return { interval_id: id, node, track_id, row, kind, name, source, start_ns, stop_ns };
}

/** @param {IntervalDetails} interval */
function gateTime({ kind, start_ns: start, stop_ns: stop }) {
    return isWait(kind) ? stop : start;
}

/** @param {Why} why */
function unexplainedTime({ gaps }) {
    return gaps
        .filter(({ reason }) => reason === 'unknown' || reason === 'stall')
        .reduce((sum, gap) => sum + gap.stop_ns - gap.start_ns, 0);
}

/**
 * When the link that leads from a time starts.
 * @param {Why} why
 * @param {number} time
 */
function startOf(why, time) {
    return why.gaps[0]?.start_ns ?? Math.min(time, why.running_ns);
}

export class Whys {
    #read;
    #stepsIn;

    /**
     * @param {(route: string) => any} read gives a recorded answer, or null if there is none
     * @param {(start: number, stop: number) => Step[]} stepsIn gives those of the run's full path
     */
    constructor(read, stepsIn) {
        this.#read = read;
        this.#stepsIn = stepsIn;
    }

    /**
     * @param {number} id
     * @param {URLSearchParams} query
     */
    answer(id, query) {
        const at = query.get('at_ns');
        /** @type {Why | null} */
        const recorded = this.#read(`/intervals/${id}/why`);
        const why = recorded && at !== null ? this.#at(id, Number(at)) : recorded;
        return why && query.get('skip') === 'runtime' ? this.#pastRuntime(why) : why;
    }

    /**
     * @param {number} id
     * @returns {IntervalDetails}
     */
    #interval(id) {
        return this.#read(`/intervals/${id}`);
    }

    /** @param {number} id */
    #topOf(id) {
        return this.#interval(this.#interval(id).ancestors[0]?.id ?? id);
    }

    /**
     * The interval whose gate came last by a time. Those in a top-level one have the next ids.
     * @param {IntervalDetails} top
     * @param {number} asked
     */
    #pointAt(top, asked) {
        let time = Math.min(asked, top.stop_ns);
        /** @param {IntervalDetails | null} part */
        const hasStarted = (part) => part?.ancestors[0]?.id === top.id && part.start_ns < time;
        let id = top.id;
        for (let stride = 2 ** 24; stride >= 1; stride /= 2)
            if (hasStarted(this.#interval(id + stride))) id += stride;
        for (; id > top.id && gateTime(this.#interval(id)) > time; id--)
            time = Math.min(time, this.#interval(id).start_ns);
        return { id, time };
    }

    /**
     * @param {IntervalDetails} top
     * @param {{id: number, time: number}} point
     * @returns {Moment}
     */
    #describe(top, { id, time }) {
        const last = this.#interval(id);
        const running = [...last.ancestors, last].findLast(
            (part) => !isWait(part.kind) && part.stop_ns >= time,
        );
        const inner = this.#interval((running ?? top).id);
        return { ...mention(inner), at_ns: time, within: inner.id > top.id ? mention(top) : null };
    }

    /**
     * @param {number} asked
     * @param {number} time
     * @returns {Why}
     */
    #at(asked, time) {
        const top = this.#topOf(asked);
        const point = this.#pointAt(top, time);
        for (let id = point.id; ; id--) {
            /** @type {Why} */
            const why = this.#read(`/intervals/${id}/why`);
            const heldUp = why.decided_by !== 'itself' || unexplainedTime(why) > 0;
            if (id > top.id && (why.interval_id !== id || !heldUp)) continue;
            const blind = this.#blindTime(top, startOf(why, point.time), point.time);
            const guess = blind > unexplainedTime(why) ? null : why.guess;
            return { ...why, moment: this.#describe(top, point), blind_ns: blind, guess };
        }
    }

    /**
     * @param {IntervalDetails} top
     * @param {number} start
     * @param {number} stop
     */
    #blindTime(top, start, stop) {
        return this.#stepsIn(start, stop)
            .filter((step) => step.doubt === 'blind')
            .filter((step) => this.#topOf(step.interval_id ?? step.about_id ?? 0).id === top.id)
            .map((step) => Math.min(step.stop_ns, stop) - Math.max(step.start_ns, start))
            .reduce((sum, length) => sum + length, 0);
    }

    /** @param {Why} why */
    #pastRuntime(why) {
        let { decided } = why;
        /** @type {Skipped | null} */
        let skipped = null;
        const passed = new Set();
        while (decided?.in_runtime) {
            const { interval_id: id, at_ns: time, within } = decided;
            const link = this.#at(id, time);
            // Only a cycle in the logs leads to the same link twice.
            if (passed.has(link.interval_id)) return null;
            passed.add(link.interval_id);
            const length = time - startOf(link, time);
            const longest = { ...mention(this.#interval(id)), at_ns: time, within };
            skipped ??= { links: 0, ns: 0, unexplained_ns: 0, longest, longest_ns: length };
            if (length > skipped.longest_ns)
                Object.assign(skipped, { longest, longest_ns: length });
            skipped.links++;
            skipped.ns += length;
            skipped.unexplained_ns += unexplainedTime(link) + link.blind_ns;
            decided = link.decided;
        }
        return { ...why, decided, skipped };
    }
}
