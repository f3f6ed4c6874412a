// Measures the stretch of time that is dragged out on the axis, or anywhere with Shift.

import { AXIS_HEIGHT } from './paint/axis.js';
import { markSpan } from './timeline/overlays.js';
import { clamp } from '../util/math.js';

/** @import {Viewer} from './viewer.js' */
/** @import {Drag} from './timeline/gestures.js' */

const WASH = 0.1;

/** @param {Viewer} viewer */
export function mountRuler({ store, timeline, gestures, minimap }) {
    /** @type {Drag} */
    const measure = (from, _before, now) => {
        const { frame } = timeline;
        if (!frame) return;
        const times = [from, now].map(({ x }) => Math.round(frame.time(clamp(x, 0, frame.width))));
        const [start, stop] = times.sort((a, b) => a - b);
        store.update({ ruler: stop > start ? { start, stop } : null });
    };
    gestures.drags.push((down, point) => (down.shiftKey || point.y < AXIS_HEIGHT ? measure : null));
    timeline.layers.push((frame) => {
        if (store.state.ruler) markSpan(frame, store.state.ruler, frame.palette.ruler, WASH);
    });
    minimap.marks.push((palette) => ({
        colour: palette.ruler,
        spans: store.state.ruler ? [store.state.ruler] : [],
    }));
}
