// Arrows between moments of two intervals, for a feature's layer.

import { AXIS_HEIGHT } from '../paint/axis.js';
import { clamp } from '../util/math.js';

/** @import {IntervalDetails} from '../api/types.js' */
/** @import {Frame} from '../paint/frame.js' */
/** @import {Scene} from './scene.js' */
/** @import {Point} from './timeline.js' */

/**
 * @typedef {object} End
 * @property {Pick<IntervalDetails, 'node' | 'track_id' | 'row' | 'depth'>} interval
 * @property {number} time
 */

const WEIGHT = 1.5;
const DOT = 2.5;
const HEAD = { length: 8, width: 4 };

/**
 * The middle of an interval's box, or of the row into which its track is folded. One that has
 * scrolled away is at the edge of its pane.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {End['interval']} interval
 */
function heightOf({ data: { tracks } }, scene, interval) {
    const [place] = scene.placesOf(interval);
    if (place) return clamp(place.y + place.height / 2, place.pane.top, place.pane.bottom);
    const { list, origin, top, bottom } = scene.tree;
    const path = tracks.pathTo(interval.track_id).map(({ id }) => id);
    const row = [tracks.nodes.get(interval.node)?.track_id, ...path]
        .map((id) => list.find(String(id)))
        .findLast(Boolean);
    return row ? clamp(origin + row.top + row.height / 2, top, bottom) : null;
}

/**
 * Slides an end along the line until it is near the canvas, whose coordinates have only 24 bits.
 * @param {Point} end
 * @param {Point} other
 * @param {number} width
 */
function drawnEnd(end, other, width) {
    const x = clamp(end.x, -2 * HEAD.length, width + 2 * HEAD.length);
    if (x === end.x) return end;
    return { x, y: end.y + ((other.y - end.y) * (x - end.x)) / (other.x - end.x) };
}

/**
 * Draws nothing if an end has no row, as on a node that the filter leaves out.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {End} from
 * @param {End} to
 * @param {string} colour
 */
export function drawArrow(frame, scene, from, to, colour) {
    const { context, width, height } = frame;
    const [fromX, toX] = [frame.x(from.time), frame.x(to.time)];
    if (Math.max(fromX, toX) < 0 || Math.min(fromX, toX) > width) return;
    const [fromY, toY] = [from, to].map(({ interval }) => heightOf(frame, scene, interval));
    if (fromY === null || toY === null) return;
    const tail = drawnEnd({ x: fromX, y: fromY }, { x: toX, y: toY }, width);
    const tip = drawnEnd({ x: toX, y: toY }, { x: fromX, y: fromY }, width);
    const length = Math.hypot(tip.x - tail.x, tip.y - tail.y);
    if (length < HEAD.length) return;

    context.save();
    context.beginPath();
    context.rect(0, AXIS_HEIGHT, width, height);
    context.clip();
    context.translate(tail.x, tail.y);
    context.rotate(Math.atan2(tip.y - tail.y, tip.x - tail.x));
    context.fillStyle = colour;
    context.fillRect(0, -WEIGHT / 2, length - HEAD.length, WEIGHT);
    context.beginPath();
    context.arc(0, 0, DOT, 0, 2 * Math.PI);
    context.moveTo(length, 0);
    context.lineTo(length - HEAD.length, HEAD.width);
    context.lineTo(length - HEAD.length, -HEAD.width);
    context.fill();
    context.restore();
}
