// Why the selected interval did not run sooner, and how much its length mattered.

import { isWait } from '../../core/data/tile-format.js';
import { button, element } from '../../util/dom.js';
import { formatDuration } from '../../util/format.js';
import { aside, caution, jobStatus, linkTo, refill, section } from '../../core/panel/parts.js';
import { pairList } from '../../core/panel/values.js';

/** @import {ReasonKey, Why} from '../path/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Selected} from '../../core/state/selection.js' */
/** @import {Child} from '../../util/dom.js' */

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
export function slackOffer({ path }) {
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
 * @param {Selected} selected
 * @param {HTMLElement} offer from slackOffer()
 */
export function whySection(viewer, { interval, why, whyError }, offer) {
    const title = 'Why was it late';
    if (!why) return section(title, caution(whyError));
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
