// Draws the strip's bars. A bar's height is its iterations' mean length.

import { FAMILIES, splitBar } from './causes.js';

/** @import {Palette} from '../../core/paint/palette.js' */
/** @import {Bar, Chart} from './types.js' */

/** Above the bars, for the marks of slow ones. */
const HEADROOM = 9;
/** Beneath them, for the line under those that are chosen. */
const FOOT = 4;
const WIDEST_BAR = 48;
const PARTED_WIDTH = 4;
const MARK_RADIUS = 4;
const HATCH_STEP = 5;
/** A bar of more typical iterations than this is cut off, or it would flatten all the others. */
const TALLEST = 4;

/** @param {{start_ns: number, stop_ns: number}} stretch */
export const lengthOf = ({ start_ns, stop_ns }) => stop_ns - start_ns;

export class BarPainter {
    #context;
    #palette;
    #chart;
    #foot;
    #pixelsPerNs;

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {Palette} palette
     * @param {Chart} chart
     * @param {{width: number, height: number}} size
     */
    constructor(context, palette, chart, { width, height }) {
        this.#context = context;
        this.#palette = palette;
        this.#chart = chart;
        this.#foot = height - FOOT;
        const typical = lengthOf(chart.typical);
        const longest = Math.max(typical, ...chart.bars.map((bar) => bar.longest_ns));
        const tallest = Math.min(longest, 1.25 * lengthOf(chart.longest), TALLEST * typical);
        this.#pixelsPerNs = (this.#foot - HEADROOM) / tallest;
        /** From one bar's left edge to the next one's. */
        this.pitch = Math.min(width / chart.bars.length, WIDEST_BAR);
        context.clearRect(0, 0, width, height);
    }

    /** @param {(bar: Bar) => boolean} isChosen */
    drawBars(isChosen) {
        const context = this.#context;
        const { bars, typical } = this.#chart;
        const anyChosen = bars.some(isChosen);
        bars.forEach((bar, place) => {
            this.#drawBar(bar, place, anyChosen && !isChosen(bar));
            if (!isChosen(bar)) return;
            context.fillStyle = this.#palette.accent;
            context.fillRect(place * this.pitch, this.#foot + 1, Math.ceil(this.pitch), FOOT - 1);
        });
        bars.forEach((bar, place) => bar.slow_count && this.#markSlow(bar, place));

        context.strokeStyle = this.#palette.text;
        context.setLineDash([2, 4]);
        context.beginPath();
        context.moveTo(0, this.#y(lengthOf(typical)) - 0.5);
        context.lineTo(bars.length * this.pitch, this.#y(lengthOf(typical)) - 0.5);
        context.stroke();
        context.setLineDash([]);
    }

    /** @param {number} place of the bar that the pointer or the keys are at */
    outline(place) {
        const { left, width } = this.#columnOf(place);
        this.#context.strokeStyle = this.#palette.text;
        this.#context.strokeRect(left - 0.5, 0.5, width + 1, this.#foot);
    }

    /** @param {number} ns */
    #y(ns) {
        return Math.max(HEADROOM, Math.round(this.#foot - ns * this.#pixelsPerNs));
    }

    /** @param {number} place */
    #columnOf(place) {
        const left = Math.round(place * this.pitch);
        const gap = this.pitch >= PARTED_WIDTH ? 1 : 0;
        return { left, width: Math.max(1, Math.round((place + 1) * this.pitch) - left - gap) };
    }

    /**
     * @param {Bar} bar
     * @param {number} place
     * @param {boolean} isFaint
     */
    #drawBar(bar, place, isFaint) {
        const context = this.#context;
        const { left, width } = this.#columnOf(place);
        const mean = lengthOf(bar) / bar.count;
        const top = Math.min(this.#y(mean), this.#foot - 1);

        // A mean would hide one slow iteration among many, so the longest stands behind it.
        context.fillStyle = this.#palette.line;
        context.fillRect(
            left,
            this.#y(bar.longest_ns),
            width,
            this.#foot - this.#y(bar.longest_ns),
        );
        let below = 0;
        splitBar(bar).forEach((ns, family) => {
            const [from, to] = [below, below + ns].map((time) =>
                Math.round(this.#foot - (time / mean) * (this.#foot - top)),
            );
            const colour = this.#palette.named(FAMILIES[family].colour);
            context.fillStyle = (isFaint ? colour.ready : colour.solid).fill;
            context.fillRect(left, to, width, from - to);
            below += ns;
        });
        if (bar.warm_up_count) this.#hatch(left, top, width);
        if (mean * this.#pixelsPerNs > this.#foot - HEADROOM + 1)
            context.clearRect(left, top + 3, width, 2);
    }

    /**
     * @param {number} left
     * @param {number} top
     * @param {number} width
     */
    #hatch(left, top, width) {
        const context = this.#context;
        context.save();
        context.beginPath();
        context.rect(left, top, width, this.#foot - top);
        context.clip();
        context.beginPath();
        for (let y = top; y < this.#foot + width; y += HATCH_STEP) {
            context.moveTo(left, y);
            context.lineTo(left + width, y - width);
        }
        context.strokeStyle = this.#palette.surface;
        context.stroke();
        context.restore();
    }

    /**
     * @param {Bar} bar
     * @param {number} place
     */
    #markSlow(bar, place) {
        const context = this.#context;
        const { left, width } = this.#columnOf(place);
        const middle = left + width / 2;
        const tip = this.#y(bar.longest_ns) - 1;
        context.fillStyle = this.#palette.text;
        context.beginPath();
        context.moveTo(middle, tip);
        context.lineTo(middle - MARK_RADIUS, tip - 1.5 * MARK_RADIUS);
        context.lineTo(middle + MARK_RADIUS, tip - 1.5 * MARK_RADIUS);
        context.fill();
    }
}
