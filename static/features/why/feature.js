// Why the selected interval did not run sooner: a section of its details, which also offers its
// slack, and arrows from what it waited for and to what waited for it.

import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, caution, jobStatus, refill, section } from '../../core/panel/parts.js';
import { field } from '../../core/state/fragment.js';
import { drawArrow } from '../../core/timeline/arrows.js';
import { button, element } from '../../util/dom.js';
import { detailSections } from '../details/feature.js';
import { pathOf } from '../path/feature.js';
import { showSkip, showWhy } from './section.js';
import { Trail } from './trail.js';

/** @import {IntervalDetails} from '../../api/types.js' */
/** @import {Frame} from '../../core/paint/frame.js' */
/** @import {With} from '../../core/stage.js' */
/** @import {Codec} from '../../core/state/fragment.js' */
/** @import {Scene} from '../../core/timeline/scene.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Neighbour, Why} from './types.js' */

/** @type {Codec<{id: number, time: number} | null>} */
const MOMENT = {
    read(text) {
        const [id, time] = /^\d+,-?\d+$/.test(text) ? text.split(',').map(Number) : [];
        return Number.isSafeInteger(time) ? { id, time } : null;
    },
    write: (moment) => (moment ? `${moment.id},${moment.time}` : ''),
};

export const style = 'features/why/why.css';
export const fields = {
    /** The moment in the selection that is explained; null for its start. */
    moment: field('moment', MOMENT, { isMove: true }),
};

/** @typedef {With<Viewer, typeof fields & typeof import('../path/feature.js').fields>} WhyViewer */

const TITLE = 'Why was it late';
const MAX_ARROWS = 8;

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

/** @param {WhyViewer} viewer */
export function mount(viewer) {
    const { selection, timeline, store } = viewer;
    const path = pathOf(viewer);
    const trail = new Trail(viewer);
    const offer = slackOffer(viewer);
    const skip = element('div');
    const skipInquiry = new Inquiry(timeline, skip);
    detailSections.push((selected) => {
        const { why, error } = trail.explain(selected);
        const { id } = selected.interval;
        skipInquiry.cancel();
        skip.replaceChildren();
        if (!why) return section(TITLE, error ? caution(error) : aside('Loading…'));
        // The runtime's steps may be many, so the details do not wait for the way past them.
        if (why.decided?.in_runtime) {
            skipInquiry.ask(id, async (signal) =>
                showSkip(trail, await trail.ask(id, { skip: 'runtime' }, signal)),
            );
        }
        return section(TITLE, ...showWhy(viewer, trail, why), skip, offer);
    });
    timeline.layers.push((frame, scene) => {
        const { current } = selection;
        // While the user steps along the dimmed path, these arrows would hide the path's own.
        if (!current || (store.state.pathOnly && path.cursor)) return;
        const { why } = trail.explain(current);
        if (why && why.track_id !== null) drawCauses(frame, scene, current.interval, why);
    });
}
