// What is drawn over the rows: outlines, marked spans and the pointer.

import { formatDuration, formatTime } from '../../util/format.js';
import { AXIS_HEIGHT, drawAxisTag } from '../paint/axis.js';
import { withinPane } from './scene.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Frame} from '../paint/frame.js' */
/** @import {Hover, Point} from './timeline.js' */

/**
 * @param {Frame} frame
 * @param {Span} span
 * @param {{y: number, height: number}} place
 * @param {number} weight
 */
export function outline(frame, { start, stop }, { y, height }, weight) {
    const { context } = frame;
    const left = frame.edge(start);
    const width = Math.max(1, frame.edge(stop) - left - 1);
    context.strokeStyle = frame.palette.text;
    context.lineWidth = weight;
    context.strokeRect(left - weight / 2, y - weight / 2, width + weight, height + weight);
}

/**
 * Marks a span on the axis, with its length, and down the rows.
 * @param {Frame} frame
 * @param {Span} span
 * @param {string} colour
 * @param {number} wash the opacity of its fill
 */
export function markSpan(frame, { start, stop }, colour, wash) {
    if (stop < frame.window.start || start > frame.window.stop) return;
    const { context, width, height } = frame;
    const left = frame.edge(start);
    const right = Math.max(left + 1, frame.edge(stop));
    context.fillStyle = colour;
    context.fillRect(left, AXIS_HEIGHT - 3, right - left, 3);
    context.globalAlpha = wash;
    context.fillRect(left, AXIS_HEIGHT, right - left, height);
    context.globalAlpha = 0.35 + 4 * wash;
    context.fillRect(left, AXIS_HEIGHT, 1, height);
    context.fillRect(right - 1, AXIS_HEIGHT, 1, height);
    context.globalAlpha = 1;
    const middle = (Math.max(0, left) + Math.min(width, right)) / 2;
    drawAxisTag(frame, middle, formatDuration(stop - start), colour);
}

/**
 * @param {Frame} frame
 * @param {Point} pointer
 * @param {Hover | null} hover
 */
export function drawPointer(frame, pointer, hover) {
    const { context, palette } = frame;
    context.globalAlpha = 0.35;
    context.fillStyle = palette.muted;
    context.fillRect(Math.floor(pointer.x), AXIS_HEIGHT, 1, frame.height);
    context.globalAlpha = 1;
    const time = formatTime(frame.time(pointer.x), 1 / frame.pixelsPerNs, frame.window.stop);
    drawAxisTag(frame, pointer.x, time, palette.muted);
    const box = hover?.hit.box;
    if (!box) return;
    const place = { y: hover.y + box.top, height: box.height };
    withinPane(frame, hover.pane, () => outline(frame, box, place, 1));
}
