// The whole run's utilization, with the window marked on it.

import { byId, followPointer, sizedContext } from '../../util/dom.js';
import { clamp } from '../../util/math.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Frame} from '../paint/frame.js' */
/** @import {Palette} from '../paint/palette.js' */
/** @import {Viewer} from '../viewer.js' */

const HEADROOM = 5;
const GRIP = 5;
const DRAG_SLOP = 3;

export class Minimap {
    /** @type {((palette: Palette) => {colour: string, spans: Span[]})[]} Asked at each frame. */
    marks = [];

    #viewer;
    #canvas = byId('minimap', HTMLCanvasElement);
    #width = 1;
    #timelineWidth = 0;
    #height = this.#canvas.clientHeight;
    /** @type {{width: number, path: Path2D} | null} */
    #area = null;

    /** @param {Viewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        viewer.timeline.layers.push((frame) => this.#draw(frame));
        this.#canvas.addEventListener('pointerdown', (event) => this.#press(event));
        this.#canvas.addEventListener('pointermove', (event) => {
            this.#canvas.dataset.part = this.#partAt(event.offsetX);
        });
    }

    /** @param {Frame} frame */
    #draw({ width: timelineWidth, palette, window }) {
        const height = this.#height;
        const width =
            timelineWidth === this.#timelineWidth ? this.#width : this.#fit(timelineWidth);
        const context = sizedContext(this.#canvas, width, height);
        if (width !== this.#width) this.#canvas.style.width = `${width}px`;
        this.#width = width;
        const [left, right] = this.#edges(window);

        context.fillStyle = palette.surface;
        context.fillRect(0, 0, width, height);
        context.fillStyle = palette.plots.application.ready.fill;
        const area = this.#utilization();
        if (area) context.fill(area);
        context.globalAlpha = 0.65;
        context.fillStyle = palette.raised;
        context.fillRect(0, 0, left, height);
        context.fillRect(right, 0, width - right, height);
        context.globalAlpha = 1;

        for (const { colour, spans } of this.marks.map((mark) => mark(palette))) {
            context.fillStyle = colour;
            for (const span of spans) {
                const [from, to] = this.#edges(span);
                context.fillRect(from, 2, to - from, 3);
            }
        }

        if (right - left >= width) return;
        context.strokeStyle = context.fillStyle = palette.accent;
        context.strokeRect(left + 0.5, 0.5, right - left - 1, height - 1);
        for (const x of [left - 1, right - 2]) context.fillRect(x, height / 2 - 6, 3, 12);
    }

    /**
     * It is as wide as the timeline, and also covers any second one beside that.
     * @param {number} timelineWidth
     */
    #fit(timelineWidth) {
        this.#timelineWidth = timelineWidth;
        const page = byId('overview', HTMLElement).offsetWidth;
        return timelineWidth + page - this.#viewer.timeline.element.offsetWidth;
    }

    #utilization() {
        const { machine, mainGroup } = this.#viewer.data;
        const values = mainGroup && machine.get(mainGroup).whole?.values;
        const width = this.#width;
        if (!values) return null;
        if (this.#area?.width === width) return this.#area.path;
        const path = new Path2D();
        const scale = (this.#height - HEADROOM) / (Math.max(...values) || 1);
        path.moveTo(0, this.#height);
        values.forEach((value, i) => {
            path.lineTo((i * width) / values.length, this.#height - value * scale);
            path.lineTo(((i + 1) * width) / values.length, this.#height - value * scale);
        });
        path.lineTo(width, this.#height);
        this.#area = { width, path };
        return path;
    }

    /** @param {Span} span */
    #edges(span) {
        const { start, stop } = this.#viewer.camera.run;
        const scale = this.#width / (stop - start);
        const left = Math.round((span.start - start) * scale);
        return [left, Math.max(left + 2, Math.round((span.stop - start) * scale))];
    }

    /** @param {number} x */
    #partAt(x) {
        const [left, right] = this.#edges(this.#viewer.camera.window);
        if (right - left >= this.#width || x < left - GRIP || x > right + GRIP) return 'outside';
        if (right - left < 3 * GRIP) return 'inside';
        if (x < left + GRIP) return 'start';
        return x > right - GRIP ? 'stop' : 'inside';
    }

    /**
     * A drag moves the window or an edge of it, or draws a new one. A click centres it.
     * @param {PointerEvent} down
     */
    #press(down) {
        if (down.button !== 0) return;
        const { camera, timeline } = this.#viewer;
        const { run, window } = camera;
        /** @param {PointerEvent} event */
        const timeOf = (event) =>
            run.start + clamp(event.offsetX / this.#width, 0, 1) * (run.stop - run.start);
        /** @param {number} by */
        const shift = (by) => camera.show({ start: window.start + by, stop: window.stop + by });
        const part = this.#partAt(down.offsetX);
        const from = timeOf(down);
        const fixed = { start: window.stop, stop: window.start, inside: 0, outside: from }[part];
        let dragged = false;
        /** @param {PointerEvent} event */
        const move = (event) => {
            dragged ||= Math.abs(event.clientX - down.clientX) >= DRAG_SLOP;
            if (!dragged) return;
            const time = timeOf(event);
            timeline.glide.skip();
            if (part === 'inside') shift(time - from);
            else camera.show({ start: Math.min(fixed, time), stop: Math.max(fixed, time) });
        };
        followPointer(this.#canvas, down, move, () => {
            if (!dragged) shift(from - (window.start + window.stop) / 2);
        });
    }
}
