// Why the selected interval did not run sooner: a section of its details, which also offers its
// slack, and arrows from what it waited for and to what waited for it.

import { isWait } from '../../core/data/tile-format.js';
import { aside, caution, jobStatus, linkTo, refill, section } from '../../core/panel/parts.js';
import { drawArrow } from '../../core/timeline/arrows.js';
import { button, element, messageOf, pairList } from '../../util/dom.js';
import { formatDuration } from '../../util/format.js';
import { detailSections } from '../details/feature.js';
import { pathOf } from '../path/feature.js';

/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {Frame} from '../../core/paint/frame.js' */
/** @import {With} from '../../core/stage.js' */
/** @import {Selected} from '../../core/state/selection.js' */
/** @import {Scene} from '../../core/timeline/scene.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */
/** @import {Mention} from '../path/types.js' */

export const style = 'features/why/why.css';

/** @typedef {Mention & {at_ns: number, within: Mention | null}} Reason */
/** @typedef {Mention & {at_ns: number, own_ns: number}} Neighbour */
/** @typedef {'launched_by' | 'waited_for' | 'held_by'} ReasonKey */

/**
 * @typedef {object} WhyFacts
 * @property {number} ready_ns
 * @property {number} running_ns
 * @property {ReasonKey | 'itself' | null} decided_by
 * @property {boolean} uncertain
 * @property {Neighbour[]} causes
 * @property {Neighbour[]} effects
 */

/** @typedef {Mention & WhyFacts & Record<ReasonKey, Reason | null>} Why */

/** @typedef {{why: Why | null, error: string}} Explanation */

const MAX_ARROWS = 8;

/** @type {[ReasonKey, string][]} */
const REASONS = [
    ['waited_for', 'Waited for'],
    ['launched_by', 'Launched by'],
    ['held_by', 'Processor held by'],
];

/**
 * @param {Viewer} viewer
 * @param {Why} why
 * @param {ReasonKey} key
 */
function showReason(viewer, why, key) {
    const reason = why[key];
    if (!reason) return element('span', { class: 'muted' }, 'nothing recorded');
    const { within, node } = reason;
    const lead = why.running_ns - reason.at_ns;
    const when = `${formatDuration(Math.abs(lead))} ${lead < 0 ? 'after' : 'before'}`;
    const moment = isWait(why.kind) ? 'went on' : 'started';
    const verdict = why.uncertain ? 'last known' : 'decided';
    return element(
        'span',
        {},
        linkTo(viewer, reason.interval_id, reason),
        within && ' in ',
        within && linkTo(viewer, within.interval_id, within),
        node !== why.node && ` on node ${node}`,
        element('span', { class: 'muted since', title: `${when} this ${moment}` }, when),
        why.decided_by === key && element('span', { class: 'badge deciding' }, verdict),
    );
}

/** @param {Why} why */
function remark(why) {
    if (why.uncertain) {
        return caution('Uncertain: it also waited for something that the logs do not explain.');
    }
    if (why.decided_by === 'itself') return aside('What it waited for was over before it asked.');
    return why.decided_by ? null : caution('The logs do not say what it waited for.');
}

/**
 * The slack is metadata once it has been found. Until then, this offers to find it.
 * @param {Viewer} viewer
 */
function slackOffer(viewer) {
    const path = pathOf(viewer);
    const offer = element('div', { class: 'offer' });
    const title = 'How much longer each interval could take without making the run longer';
    const find = button({ class: 'plain', title }, () => path.findSlack(), 'Find its slack');
    const show = () => {
        const wanted = !path.slackIsStored && !path.slack.busy && !path.summary.busy;
        refill(offer, wanted && find, jobStatus(path.slack));
    };
    path.slack.subscribe(show);
    path.summary.subscribe(show);
    show();
    return offer;
}

/**
 * @param {Viewer} viewer
 * @param {Interval} interval
 * @param {Explanation} explanation
 * @param {HTMLElement} offer from slackOffer()
 */
function whySection(viewer, interval, { why, error }, offer) {
    const title = 'Why was it late';
    if (!why) return section(title, caution(error));
    /** @type {[string, Child][]} */
    const pairs = REASONS.filter(([key]) => why[key] || !isWait(why.kind)).map(([key, label]) => [
        label,
        showReason(viewer, why, key),
    ]);
    const isPart = why.interval_id !== interval.id;
    return section(
        title,
        isPart && aside('It is a part of ', linkTo(viewer, why.interval_id, why), ':'),
        pairList(pairs),
        remark(why),
        offer,
    );
}

/**
 * Those that acted closest in time to the selection.
 * @param {Neighbour[]} neighbours
 */
function nearest(neighbours) {
    /** @param {Neighbour} neighbour */
    const distance = (neighbour) => Math.abs(neighbour.at_ns - neighbour.own_ns);
    return neighbours
        .filter((neighbour) => neighbour.track_id !== null)
        .sort((a, b) => distance(a) - distance(b))
        .slice(0, MAX_ARROWS);
}

/**
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {IntervalDetails} selected
 * @param {Why} why
 */
function drawCauses(frame, scene, selected, why) {
    const { palette } = frame;
    const interval = why.interval_id === selected.id ? selected : why;
    for (const effect of nearest(why.effects)) {
        const from = { interval, time: effect.own_ns };
        drawArrow(frame, scene, from, { interval: effect, time: effect.at_ns }, palette.accent);
    }
    for (const cause of nearest(why.causes)) {
        const to = { interval, time: cause.own_ns };
        drawArrow(frame, scene, { interval: cause, time: cause.at_ns }, to, palette.text);
    }
}

/** @param {With<Viewer, typeof import('../path/feature.js').fields>} viewer */
export function mount(viewer) {
    const { selection, timeline, store, data } = viewer;
    const path = pathOf(viewer);
    /** @type {(selected: Selected) => Explanation} */
    const explain = selection.alsoLoad((id) =>
        data.client.get(`/intervals/${id}/why`).then(
            (why) => ({ why, error: '' }),
            (error) => ({ why: null, error: messageOf(error) }),
        ),
    );
    const offer = slackOffer(viewer);
    detailSections.push((selected) =>
        whySection(viewer, selected.interval, explain(selected), offer),
    );
    timeline.layers.push((frame, scene) => {
        const { current } = selection;
        // While the user steps along the dimmed path, these arrows would hide the path's own.
        if (!current || (store.state.pathOnly && path.cursor)) return;
        const { why } = explain(current);
        if (why && why.track_id !== null) drawCauses(frame, scene, current.interval, why);
    });
}
