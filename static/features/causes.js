// Arrows to the selected interval from the latest of its causes.

import { drawArrow } from '../timeline/arrows.js';
import { clamp } from '../util/math.js';

/** @import {Dependency} from '../api/types.js' */
/** @import {Viewer} from '../app/viewer.js' */

const MAX_ARROWS = 8;

/** @param {Dependency} cause */
function leftAt(cause) {
    return cause.at_ns ?? cause.stop_ns;
}

/** @param {Viewer} viewer */
export function mountCauses({ selection, timeline, data }) {
    timeline.layers.push((frame, scene) => {
        const effect = selection.current?.interval;
        if (!effect || effect.track_id === null) return;
        const latest = effect.causes
            .filter((cause) => cause.track_id !== null)
            .sort((a, b) => leftAt(b) - leftAt(a))
            .slice(0, MAX_ARROWS);
        for (const cause of latest) {
            const interval = data.outlines.get(cause.id)?.interval;
            if (!interval) continue;
            const from = { interval, time: leftAt(cause) };
            const to = {
                interval: effect,
                time: clamp(from.time, effect.start_ns, effect.stop_ns),
            };
            drawArrow(frame, scene, from, to, frame.palette.text);
        }
    });
}
