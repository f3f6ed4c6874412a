// Arrows between moments of two intervals, for a feature's layer.

import { clamp } from '../../util/math.js';
import { AXIS_HEIGHT } from '../paint/axis.js';

/** @import {Seat} from '../../api/types.js' */
/** @import {Frame} from '../paint/frame.js' */
/** @import {Scene} from './scene.js' */
/** @import {Point} from './timeline.js' */

/**
 * @typedef {object} End
 * @property {Seat} interval
 * @property {number} time
 */

const WEIGHT = 1.5;
const DASHES = [5, 4];
const DOT = 2.5;
const HEAD = { length: 8, width: 4 };

/**
 * For an interval whose track is folded away, the row of its track, or else its group or its node.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Seat} interval
 */
export function foldedRowOf({ data: { tracks } }, { tree: { list } }, interval) {
    const track = tracks.pathTo(interval.track_id).findLast(({ id }) => list.findTrack(id));
    if (track) return list.findTrack(track.id);
    return list.find(String(tracks.nodes.get(interval.node)?.track_id));
}

/**
 * The middle of an interval's box, or of the row into which its track is folded. One that has
 * scrolled away is at the edge of its pane.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Seat} interval
 */
function heightOf(frame, scene, interval) {
    const [place] = scene.placesOf(interval);
    if (place) return clamp(place.y + place.height / 2, place.pane.top, place.pane.bottom);
    const { origin, top, bottom } = scene.tree;
    const row = foldedRowOf(frame, scene, interval);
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
 * @param {boolean} [dashed] for a link that is in doubt
 * @returns {boolean} whether it drew one
 */
export function drawArrow(frame, scene, from, to, colour, dashed = false) {
    const { context, width, height } = frame;
    const [fromX, toX] = [frame.x(from.time), frame.x(to.time)];
    if (Math.max(fromX, toX) < 0 || Math.min(fromX, toX) > width) return false;
    const [fromY, toY] = [from, to].map(({ interval }) => heightOf(frame, scene, interval));
    if (fromY === null || toY === null) return false;
    if (fromY === toY && [scene.tree.top, scene.tree.bottom].includes(toY)) return false;
    const tail = drawnEnd({ x: fromX, y: fromY }, { x: toX, y: toY }, width);
    const tip = drawnEnd({ x: toX, y: toY }, { x: fromX, y: fromY }, width);
    const length = Math.hypot(tip.x - tail.x, tip.y - tail.y);
    if (length < HEAD.length) return false;

    context.save();
    context.beginPath();
    context.rect(0, AXIS_HEIGHT, width, height);
    context.clip();
    context.translate(tail.x, tail.y);
    context.rotate(Math.atan2(tip.y - tail.y, tip.x - tail.x));
    context.fillStyle = context.strokeStyle = colour;
    context.lineWidth = WEIGHT;
    if (dashed) context.setLineDash(DASHES);
    context.beginPath();
    context.moveTo(0, 0);
    context.lineTo(length - HEAD.length, 0);
    context.stroke();
    context.beginPath();
    context.arc(0, 0, DOT, 0, 2 * Math.PI);
    context.moveTo(length, 0);
    context.lineTo(length - HEAD.length, HEAD.width);
    context.lineTo(length - HEAD.length, -HEAD.width);
    context.fill();
    context.restore();
    return true;
}
