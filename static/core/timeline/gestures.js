// Wheel, mouse and touch on the canvas.

import { followPointer } from '../../util/dom.js';
import { clamp } from '../../util/math.js';
import { AXIS_HEIGHT } from '../paint/axis.js';

/** @import {Stage} from '../stage.js' */
/** @import {Point} from './timeline.js' */

/** @typedef {(from: Point, before: Point, now: Point) => void} Drag Runs at each move of a drag. */

const CLICK_SLOP = 4;
const LINE_PIXELS = 32;
const ZOOM_PER_WHEEL_PIXEL = 0.003;
// A trackpad's pinch arrives as a wheel with Ctrl held, in much smaller steps.
const ZOOM_PER_PINCH_PIXEL = 0.012;
const MAX_ZOOM_STEP = 1.2;

export class Gestures {
    /** @type {((down: PointerEvent, point: Point) => Drag | null)[]} Each may claim a drag; else it pans. */
    drags = [];

    #stage;
    #canvas;
    /** @type {Map<number, Point>} The pointers that are down. */
    #pressed = new Map();

    /** @param {Stage} stage */
    constructor(stage) {
        const { canvas } = stage.timeline;
        this.#stage = stage;
        this.#canvas = canvas;
        canvas.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
        canvas.addEventListener('pointerdown', (event) => this.#press(event));
        canvas.addEventListener('pointermove', (event) => {
            if (!this.#pressed.size) this.#point(this.#pointOf(event));
        });
        canvas.addEventListener('pointerleave', () => this.#point(null));
        canvas.addEventListener('dblclick', (event) => this.#zoomInto(this.#pointOf(event)));
    }

    /** @param {MouseEvent} event */
    #pointOf(event) {
        const { left, top } = this.#canvas.getBoundingClientRect();
        return { x: event.clientX - left, y: event.clientY - top };
    }

    /** @param {Point | null} point */
    #point(point) {
        this.#stage.timeline.pointer = point;
        this.#stage.timeline.redraw();
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        const { camera, timeline } = this.#stage;
        const width = this.#canvas.clientWidth;
        const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
        const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
        event.preventDefault();
        if (event.altKey) {
            timeline.scrollBy(dy);
        } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
            camera.pan((dx || dy) / width);
        } else {
            const pinching = event.ctrlKey && Math.abs(dy) < LINE_PIXELS;
            const step = -dy * (pinching ? ZOOM_PER_PINCH_PIXEL : ZOOM_PER_WHEEL_PIXEL);
            const factor = Math.exp(clamp(step, -MAX_ZOOM_STEP, MAX_ZOOM_STEP));
            camera.zoom(factor, this.#pointOf(event).x / width);
        }
    }

    /** @param {PointerEvent} down */
    #press(down) {
        if (down.button !== 0) return;
        const from = this.#pointOf(down);
        const drag = this.drags.map((claim) => claim(down, from)).find(Boolean) ?? this.#pan;
        let before = from;
        let dragged = this.#pressed.size > 0;
        this.#pressed.set(down.pointerId, from);
        /** @param {PointerEvent} event */
        const move = (event) => {
            const now = this.#pointOf(event);
            dragged ||= Math.hypot(now.x - from.x, now.y - from.y) >= CLICK_SLOP;
            if (!dragged) return;
            this.#canvas.classList.add('dragging');
            this.#point(null);
            const other = [...this.#pressed].find(([id]) => id !== down.pointerId);
            if (other) this.#pinch(other[1], before, now);
            else drag(from, before, now);
            this.#pressed.set(down.pointerId, now);
            before = now;
        };
        followPointer(this.#canvas, down, move, (event) => {
            this.#pressed.delete(down.pointerId);
            this.#canvas.classList.remove('dragging');
            if (!dragged && !this.#pressed.size && event.type === 'pointerup') this.#click(from);
        });
    }

    /** @type {Drag} */
    #pan = (_from, before, now) => {
        const { camera, timeline } = this.#stage;
        timeline.glide.skip();
        camera.pan((before.x - now.x) / this.#canvas.clientWidth);
        timeline.scrollBy(before.y - now.y);
    };

    /** @type {Drag} The first point is the finger that stays. */
    #pinch = (still, before, now) => {
        /** @param {Point} point */
        const spread = (point) =>
            Math.max(CLICK_SLOP, Math.hypot(point.x - still.x, point.y - still.y));
        this.#stage.timeline.glide.skip();
        this.#stage.camera.zoom(spread(now) / spread(before), still.x / this.#canvas.clientWidth);
    };

    /** @param {Point} point */
    #click(point) {
        const { store, timeline, navigation } = this.#stage;
        const hit = timeline.probe(point)?.hit;
        hit?.click?.();
        if (point.y < AXIS_HEIGHT) store.update({ ruler: null });
        else if (hit?.node !== undefined) navigation.goToNode(hit.node);
        else if (hit?.interval !== undefined) navigation.select(hit.interval);
        else store.update({ selection: null });
    }

    /** @param {Point} point */
    #zoomInto(point) {
        const { camera, timeline } = this.#stage;
        const hit = timeline.probe(point)?.hit;
        if (hit?.box && hit.interval !== undefined) camera.frame(hit.box);
        else camera.zoom(2, point.x / this.#canvas.clientWidth);
    }
}
