// The route /intervals/I/why, put together from the server's stored decisions.

import { isWait } from '../../core/data/tile-format.js';
import { blindTime, gateOf, gateTime } from './gates.js';
import { causesOf, effectsOf, linksOf, timeOf } from './links.js';
import { placeOf } from './places.js';
import { needsServer } from './refusal.js';
import { pointAt, runningAt, Trail, unexplainedTime } from './trail.js';

/** @import {Blocks} from './blocks.js' */
/** @import {Gate, Point} from './gates.js' */
/** @import {Place} from './places.js' */

const NEIGHBOURS = 64;

/** @param {Place} place */
function describe({ id, node, trackId, row, kindToWhy: kind, name, start, stop, source }) {
    const where = { interval_id: id, node, track_id: trackId, row };
    return { ...where, kind, name, start_ns: start, stop_ns: stop, source };
}

/**
 * @param {Blocks} blocks
 * @param {Place} place
 */
async function describeTop(blocks, { id, topId }) {
    return topId === id ? null : describe(await placeOf(blocks, topId));
}

/**
 * @param {Blocks} blocks
 * @param {Point | null} point
 */
async function describeMoment(blocks, point) {
    if (!point) return null;
    const place = await placeOf(blocks, point.id);
    return { ...describe(place), at_ns: point.time, within: await describeTop(blocks, place) };
}

/**
 * The intervals on the other side of a gate's edges, seen through events. One more than is listed
 * shows that there are more.
 * @param {Blocks} blocks
 * @param {Gate} gate
 * @param {boolean} ofCauses
 */
async function neighboursOf(blocks, { place, running }, ofCauses) {
    const list = [];
    const seen = new Set([place.id]);
    const queue = [{ place, time: ofCauses ? running : place.stop }];
    for (const near of queue) {
        for await (const edge of (ofCauses ? causesOf : effectsOf)(blocks, near.place.id)) {
            const id = ofCauses ? edge.from : edge.to;
            if (seen.has(id)) continue;
            seen.add(id);
            const far = await placeOf(blocks, id);
            const own = !ofCauses && near.place === place ? timeOf(edge, place, far) : near.time;
            if (far.kind === 'event') {
                queue.push({ place: far, time: own });
                continue;
            }
            const time = ofCauses ? timeOf(edge, far, near.place) : gateTime(far);
            list.push({ ...describe(far), dependency: edge.kind, at_ns: time, own_ns: own });
            if (list.length > NEIGHBOURS) return list;
        }
    }
    return list;
}

/**
 * @param {Blocks} blocks
 * @param {Gate} gate
 */
async function describeGate(blocks, gate) {
    const { place } = gate;
    /** @param {string} name */
    const mention = async (name) => describeMoment(blocks, await gate.mention(name));
    const [causes, effects, launcher, awaited, holder, call] = await Promise.all([
        neighboursOf(blocks, gate, true),
        neighboursOf(blocks, gate, false),
        mention('launched_by'),
        mention('waited_for'),
        mention('held_by'),
        mention('awaited_call'),
    ]);
    const callId = isWait(place.kind) && place.parentId !== place.topId && place.parentId;
    const [moreCauses, moreEffects] = [causes.length > NEIGHBOURS, effects.length > NEIGHBOURS];
    return {
        ...describe(place),
        within: await describeTop(blocks, place),
        created_ns: (await linksOf(blocks, place)).created,
        ready_ns: gate.ready,
        running_ns: gate.running,
        launched_by: launcher,
        waited_for: awaited,
        held_by: holder,
        awaited_call: call,
        call: callId ? describe(await placeOf(blocks, callId)) : null,
        ready_by: gate.readyBy,
        decided_by: gate.decidedBy,
        uncertain: gate.has('uncertain'),
        gaps: gate.gaps,
        causes: causes.slice(0, NEIGHBOURS),
        more_causes: moreCauses,
        effects: effects.slice(0, NEIGHBOURS),
        more_effects: moreEffects,
        next: moreCauses || moreEffects ? String(NEIGHBOURS) : null,
    };
}

/**
 * The stored guess is about the gate's own time. A later moment may have been blind since then.
 * @param {Blocks} blocks
 * @param {Gate} gate
 * @param {Point | null} moment
 */
async function describeDoubts(blocks, gate, moment) {
    const time = moment?.time ?? gate.running;
    const blind = await blindTime(blocks, gate.place.topId, gate.start, time);
    if (!moment && !isWait(gate.place.kind)) return { blind_ns: blind, guess: null };
    if (gate.has('lacks guess') || (blind > unexplainedTime(gate) && time !== gate.running))
        return { blind_ns: blind, guess: null, guess_needs_server: true };
    return { blind_ns: blind, guess: await describeMoment(blocks, await gate.mention('guess')) };
}

/**
 * @param {Blocks} blocks
 * @param {number} id
 * @param {URLSearchParams} query
 * @param {AbortSignal | null} [signal]
 */
export async function why(blocks, id, query, signal) {
    const trail = new Trail(blocks, signal);
    const { place, subjectId } = await gateOf(blocks, id);
    const at = query.get('at_ns');
    if (at !== null && place.kind === 'event') throw needsServer('Explaining a moment of an event');
    const moment = at === null ? null : await pointAt(blocks, place.topId, Number(at));
    const gate = await (moment
        ? trail.follow(moment)
        : trail.pass({ id: subjectId, time: Infinity }));
    const skipsRuntime = query.get('skip') === 'runtime';
    const onward = await trail.onward(gate, moment?.time ?? Infinity, skipsRuntime);
    const decided = await describeMoment(blocks, await onward.gate.mention('source'));
    /** @param {Point | null} point */
    const innermost = async (point) =>
        point && describeMoment(blocks, await runningAt(blocks, point));
    return {
        ...(await describeGate(blocks, gate)),
        ...(await describeDoubts(blocks, gate, moment)),
        moment: await innermost(moment),
        decided: decided && { ...decided, in_runtime: onward.gate.has('source in runtime') },
        skipped: onward.longest && { ...onward.skipped, longest: await innermost(onward.longest) },
    };
}
