// The time axis and its grid.

import { formatTime } from '../../util/format.js';
import { textWidth } from './text.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Frame} from './frame.js' */

export const AXIS_HEIGHT = 24;
const TAG_HEIGHT = 17;
const TICK_SPACING = 90;
const MAX_DIGITS = 5;

/**
 * Round times across a window. Where their labels would be long, these count from `base`.
 * @param {Span} window
 * @param {number} width
 * @returns {{base: string, ticks: {time: number, label: string}[]}}
 */
export function axisTicks({ start, stop }, width) {
    const least = Math.max(1, ((stop - start) * TICK_SPACING) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
    const relative = Math.abs(stop) / step >= 10 ** MAX_DIGITS;
    const grain = 1000 ** Math.ceil(Math.log10(stop - start) / 3);
    const base = relative ? Math.floor(start / grain) * grain : 0;
    const ticks = [];
    for (let i = Math.ceil(start / step); i * step < stop; i++) {
        const label = formatTime(i * step - base, step, stop - base);
        ticks.push({ time: i * step, label: relative ? `+${label}` : label });
    }
    return { base: relative ? formatTime(base, grain) : '', ticks };
}

/**
 * @param {Frame} frame
 * @param {ReturnType<typeof axisTicks>} axis
 */
export function drawGrid(frame, { ticks }) {
    frame.context.fillStyle = frame.palette.grid;
    for (const { time } of ticks) frame.context.fillRect(frame.edge(time), 0, 1, frame.height);
}

/**
 * @param {Frame} frame
 * @param {ReturnType<typeof axisTicks>} axis
 */
export function drawAxis(frame, { base, ticks }) {
    const { context, palette } = frame;
    context.fillStyle = palette.surface;
    context.fillRect(0, 0, frame.width, AXIS_HEIGHT);
    context.fillStyle = palette.line;
    context.fillRect(0, AXIS_HEIGHT - 1, frame.width, 1);
    context.fillStyle = palette.text;
    context.fillText(base, 4, 15);
    const taken = base ? textWidth(context, base) + 10 : 0;
    for (const { time, label } of ticks) {
        const x = frame.edge(time);
        if (x < taken) continue;
        context.fillStyle = palette.line;
        context.fillRect(x, 6, 1, AXIS_HEIGHT - 6);
        context.fillStyle = palette.muted;
        const left = x + 5;
        const right = Math.ceil(left + textWidth(context, label));
        if (right > frame.width) continue;
        context.fillText(label, left, 15);
        frame.axisLabels.push({ left, right });
    }
}

/**
 * A label on the axis, centred on `x` as far as the edges allow.
 * @param {Frame} frame
 * @param {number} x
 * @param {string} text
 * @param {string} colour
 */
export function drawAxisTag(frame, x, text, colour) {
    const { context, palette, width } = frame;
    const length = Math.ceil(context.measureText(text).width) + 12;
    const left = Math.round(Math.max(0, Math.min(width - length, x - length / 2)));
    // What is left of a half-covered label would read as another number.
    context.fillStyle = palette.surface;
    frame.axisLabels = frame.axisLabels.filter((label) => {
        const covered = label.right > left && label.left < left + length;
        if (covered) context.fillRect(label.left, 3, label.right - label.left, TAG_HEIGHT);
        return !covered;
    });
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, 3, length, TAG_HEIGHT, 4);
    context.fill();
    context.fillStyle = palette.surface;
    context.fillText(text, left + 6, 15);
}
