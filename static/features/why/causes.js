// Arrows to the selected interval from what it waited for, and from it to what waited for it.

import { drawArrow } from '../../core/timeline/arrows.js';

/** @import {Neighbour} from '../path/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */

const MAX_ARROWS = 8;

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

/** @param {Viewer} viewer */
export function mountCauses({ selection, timeline, store, path }) {
    timeline.layers.push((frame, scene) => {
        const { interval: selected, why } = selection.current ?? {};
        if (!selected || !why || why.track_id === null) return;
        // To one who follows the path, its own arrows would be lost among these.
        if (store.state.pathOnly && path.cursor) return;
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
    });
}
