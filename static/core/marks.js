// The selected interval and the ruler: how they are drawn, and the keys and drags that move them.

import { spanOf } from '../util/format.js';
import { clamp } from '../util/math.js';
import { AXIS_HEIGHT } from './paint/axis.js';
import { markSpan, outline } from './timeline/overlays.js';
import { withinPane } from './timeline/scene.js';

/** @import {Stage} from './stage.js' */
/** @import {Drag} from './timeline/gestures.js' */
/** @import {Layer, Point, Timeline} from './timeline/timeline.js' */
/** @import {Viewer} from './viewer.js' */

const OUTLINE_WEIGHT = 2;
const RULER_WASH = 0.1;

/**
 * @param {Stage} stage
 * @returns {Layer}
 */
export function selectionLayer({ selection }) {
    return (frame, scene) => {
        const interval = selection.current?.interval;
        if (!interval) return;
        const span = spanOf(interval);
        markSpan(frame, span, frame.palette.accent, 0);
        for (const { y, height, pane } of scene.placesOf(interval)) {
            const place = { y, height: height - 1 };
            withinPane(frame, pane, () => outline(frame, span, place, OUTLINE_WEIGHT));
        }
    };
}

/**
 * The times between two points of the canvas, or null if there are none.
 * @param {Timeline} timeline
 * @param {Point[]} points
 */
export function spanBetween({ frame }, ...points) {
    if (!frame) return null;
    const times = points.map(({ x }) => Math.round(frame.time(clamp(x, 0, frame.width))));
    const [start, stop] = times.sort((a, b) => a - b);
    return stop > start ? { start, stop } : null;
}

/**
 * The ruler measures what is dragged out on the axis, or anywhere with Shift.
 * @param {Viewer} viewer
 */
export function mountRuler({ store, timeline, gestures, minimap }) {
    /** @type {Drag} */
    const measure = (from, _before, now) =>
        store.update({ ruler: spanBetween(timeline, from, now) });
    gestures.drags.push((down, point) => (down.shiftKey || point.y < AXIS_HEIGHT ? measure : null));
    timeline.layers.push((frame) => {
        if (store.state.ruler) markSpan(frame, store.state.ruler, frame.palette.ruler, RULER_WASH);
    });
    minimap.marks.push((palette) => ({
        colour: palette.ruler,
        spans: store.state.ruler ? [store.state.ruler] : [],
    }));
}

/** @param {Viewer} viewer */
export function mountSelection(viewer) {
    const { selection, timeline, minimap, commands, navigation } = viewer;
    timeline.layers.push(selectionLayer(viewer));
    minimap.marks.push((palette) => ({
        colour: palette.text,
        spans: selection.current ? [spanOf(selection.current.interval)] : [],
    }));
    commands.add('Selection', [
        [['f'], 'Zoom to the ruler or selection', () => navigation.zoomToMark()],
        [['['], 'Previous interval of the row', () => navigation.step(-1)],
        [[']'], 'Next interval of the row', () => navigation.step(1)],
        [['u'], 'The interval around it', () => navigation.selectParent()],
    ]);
}
