// The words of "Why was it late".

import { isWait } from '../../core/data/tile-format.js';
import { aside, caution, linkTo } from '../../core/panel/parts.js';
import { button, element, pairList } from '../../util/dom.js';
import { formatCount, formatDuration, formatTime } from '../../util/format.js';

/** @import {Child} from '../../util/dom.js' */
/** @import {WhyViewer} from './feature.js' */
/** @import {Trail} from './trail.js' */
/** @import {Gap, Moment, ReasonKey, Why} from './types.js' */

/** @type {[ReasonKey, string][]} */
const REASONS = [
    ['waited_for', 'Waited for'],
    ['launched_by', 'Launched by'],
    ['held_by', 'Processor held by'],
];

/**
 * @param {Trail} trail
 * @param {Why} why
 * @param {Moment} cause
 * @param {string} [verdict] if the path goes on from it
 */
function showCause(trail, why, cause, verdict) {
    const lead = why.running_ns - cause.at_ns;
    const when = `${formatDuration(Math.abs(lead))} ${lead < 0 ? 'after' : 'before'}`;
    const title = `${when} this ${isWait(why.kind) ? 'went on' : 'started'}`;
    const shown = trail.linkTo(cause, why.node);
    shown.append(element('span', { class: 'muted since', title }, when));
    if (!verdict) return shown;
    const badge = element('span', { class: 'badge deciding' }, verdict);
    badge.addEventListener('click', () => trail.follow(cause, cause.at_ns));
    shown.append(badge);
    return shown;
}

/** @param {Why} why */
function verdictOf({ uncertain, gaps, blind_ns: blind }) {
    const isSure = !uncertain && !blind && !gaps.some(({ reason }) => reason === 'stall');
    return isSure ? 'decided' : 'last known';
}

/**
 * @param {Trail} trail
 * @param {Why} why
 */
function causeList(trail, why) {
    const { decided, decided_by: decider, skipped } = why;
    /** @type {[string, Child][]} */
    const pairs = [];
    for (const [key, usual] of REASONS) {
        // Nothing launches a wait: that link is the message that ended it.
        const label = key === 'launched_by' && isWait(why.kind) ? 'Message from' : usual;
        const cause = key === decider && decided && !skipped ? decided : why[key];
        const verdict = key === decider ? verdictOf(why) : undefined;
        if (cause) pairs.push([label, showCause(trail, why, cause, verdict)]);
        else if (!isWait(why.kind))
            pairs.push([label, element('span', { class: 'muted' }, 'nothing recorded')]);
    }
    if (decided && (decider === null || decider === 'itself'))
        pairs.push(['Came after', showCause(trail, why, decided, verdictOf(why))]);
    return pairList(pairs);
}

/**
 * @param {WhyViewer} viewer
 * @param {Why} why about a wait
 */
function linkToWait(viewer, why) {
    const name = `a wait of ${formatDuration(why.stop_ns - why.start_ns)}`;
    return linkTo(viewer, why.interval_id, { ...why, name });
}

/**
 * Says what the answer is about, if that is not the start of the selection itself.
 * @param {WhyViewer} viewer
 * @param {Why} why
 */
function subject(viewer, why) {
    const { store } = viewer;
    const { moment, interval_id: id } = why;
    if (!moment) {
        const part = viewer.selection.current?.interval;
        if (!part || part.id === id) return null;
        const ask = () => store.update({ moment: { id: part.id, time: part.start_ns } });
        if (isWait(why.kind)) {
            const late = button({ class: 'link' }, ask, 'ask about its start');
            return aside('It holds ', linkToWait(viewer, why), ' (or ', late, '):');
        }
        const own = button({ class: 'link' }, ask, 'ask what last held it up');
        return aside('It is a part of ', linkTo(viewer, id, why), ' (or ', own, '):');
    }
    const at = `At ${formatTime(moment.at_ns, 1000)}`;
    const ran = moment.at_ns - why.running_ns;
    if (ran < 0) return aside(`${at} it had not started.`);
    const past = `${at} it was ${formatDuration(ran)} past `;
    if (!isWait(why.kind)) return aside(past, 'the start of ', linkTo(viewer, id, why), ':');
    const forget = () => store.update({ moment: null });
    const start = button({ class: 'link' }, forget, 'ask about its start');
    return aside(past, linkToWait(viewer, why), ' (or ', start, '):');
}

/** @param {Gap} gap */
function gapCaution({ reason, start_ns: start, stop_ns: stop }) {
    const length = formatDuration(stop - start);
    if (reason === 'descheduled')
        return aside(`For ${length}, a thread that could run had no core.`);
    if (reason !== 'stall') return null;
    return caution(`That does not explain a stall of ${length}, far longer than the usual gaps.`);
}

/** @param {Why} why */
function remark({ uncertain, decided_by: decider }) {
    if (!decider) return caution('The logs do not say what it waited for.');
    if (uncertain)
        return caution('Uncertain: it also waited for something that the logs do not explain.');
    return decider === 'itself' && aside('What it waited for was over before it asked.');
}

/**
 * @param {WhyViewer} viewer
 * @param {Trail} trail
 * @param {Why} why
 */
export function showWhy(viewer, trail, why) {
    return [
        subject(viewer, why),
        causeList(trail, why),
        remark(why),
        ...why.gaps.map(gapCaution),
        why.blind_ns > 0 &&
            caution(
                `The logs are blind for ${formatDuration(why.blind_ns)} of this: it may have been ` +
                    'waiting for other threads or ranks, which they do not link to it.',
            ),
        why.guess_needs_server ? aside('A guess at what it waited for needs a server.') : null,
        why.guess &&
            aside(
                'Only a guess: it went on soon after the end of ',
                trail.linkTo(why.guess, why.node),
                '.',
            ),
    ];
}

/**
 * @param {Trail} trail
 * @param {Why} why which was asked to skip the runtime's steps
 */
export function showSkip(trail, { decided, skipped, node }) {
    if (!skipped) return [];
    const { links, ns, unexplained_ns: unexplained, longest, longest_ns: most } = skipped;
    const cause = decided ? trail.linkTo(decided, node) : 'no earlier cause';
    return [
        element('p', { class: 'skip' }, "Skip the runtime's steps: ", cause),
        aside(
            `That passes over ${formatCount(links, 'link')} and ${formatDuration(ns)}. `,
            `The longest is ${formatDuration(most)}, at `,
            trail.linkTo(longest, node),
            '.',
        ),
        unexplained > 0 &&
            caution(`The logs do not explain ${formatDuration(unexplained)} of those.`),
    ];
}
