// One name's measured points, its fitted curve and the extrapolation. Sizes are on a log axis.

import { element, svgElement } from '../util/dom.js';
import { formatDuration, formatNumber, formatShare } from '../util/format.js';

/**
 * @typedef {{size: number, mean: number, min: number, max: number}} Point
 * @typedef {{name: string, growth: string, constant: number, coefficient: number,
 *     exponent: number, log_exponent: number, error_percent: number, predicted: number,
 *     share: number, points: Point[]}} Model
 * @typedef {{is_time: boolean, at: number, left_out: number, models: Model[],
 *     next: string | null}} Models
 */

const BOX = { left: 60, right: 300, top: 10, bottom: 150 };
const CURVE_STEPS = 48;
const LABEL_SPACING = 32;

/** @param {number} value */
const rounded = (value) => formatNumber(Number(value.toPrecision(4)));

/**
 * @param {Model} model
 * @param {number} from
 * @param {number} to
 */
function curve({ constant, coefficient, exponent, log_exponent: logs }, from, to) {
    return Array.from({ length: CURVE_STEPS + 1 }, (_, step) => {
        const size = from * (to / from) ** (step / CURVE_STEPS);
        const value = constant + coefficient * size ** exponent * Math.log2(size) ** logs;
        return { size, value: Math.max(value, 0) };
    });
}

/**
 * Labels the sizes from the right, leaving out those that would collide.
 * @param {number[]} sizes
 * @param {(size: number) => number} x
 */
function sizeLabels(sizes, x) {
    const labels = [];
    let free = Infinity;
    for (const size of [...sizes].sort((a, b) => b - a)) {
        if (x(size) > free) continue;
        free = x(size) - LABEL_SPACING;
        const place = { x: x(size), y: BOX.bottom + 15, 'text-anchor': 'middle' };
        labels.push(svgElement('text', place, rounded(size)));
    }
    return labels;
}

/**
 * @param {Model} model
 * @param {number} at
 * @param {(value: number) => string} format
 */
function plot(model, at, format) {
    const sizes = model.points.map(({ size }) => size);
    const [first, last] = [Math.min(...sizes), Math.max(...sizes)];
    const [least, most] = [Math.min(first, at), Math.max(last, at)];
    const fitted = curve(model, first, last);
    const beyond = at < first ? curve(model, at, first) : curve(model, last, most);
    const values = [...fitted, ...beyond].map(({ value }) => value);
    const top = Math.max(...values, ...model.points.map(({ max }) => max)) || 1;
    /** @param {number} size */
    const x = (size) =>
        BOX.left + ((BOX.right - BOX.left) * Math.log(size / least)) / Math.log(most / least);
    /** @param {number} value */
    const y = (value) => BOX.bottom - ((BOX.bottom - BOX.top) * value) / top;

    const grid = [0, top / 2, top].flatMap((value) => [
        svgElement('path', { class: 'grid', d: `M${BOX.left} ${y(value)}H${BOX.right}` }),
        svgElement(
            'text',
            { x: BOX.left - 8, y: y(value) + 3, 'text-anchor': 'end' },
            format(value),
        ),
    ]);
    const lines = Object.entries({ fitted, beyond }).map(([kind, steps]) => {
        const points = steps.map(({ size, value }) => `${x(size)},${y(value)}`).join(' ');
        return svgElement('polyline', { class: kind, points });
    });
    const dots = model.points.map(({ size, mean, min, max }) =>
        svgElement(
            'g',
            { class: 'measured' },
            svgElement('title', {}, `${format(mean)} at ${formatNumber(size)}`),
            svgElement('path', { d: `M${x(size)} ${y(min)}V${y(max)}` }),
            svgElement('circle', { cx: x(size), cy: y(mean), r: 2.5 }),
        ),
    );
    return svgElement(
        'svg',
        { viewBox: '0 0 320 172', role: 'img', 'aria-label': `${model.name} by size` },
        ...grid,
        ...sizeLabels([...sizes, at], x),
        ...lines,
        ...dots,
        svgElement('circle', { class: 'predicted', cx: x(at), cy: y(model.predicted), r: 4 }),
    );
}

/**
 * @param {Model} model
 * @param {Models} answer
 */
export function modelFigure(model, { at, is_time: isTime }) {
    const format = isTime ? formatDuration : rounded;
    const sign = model.coefficient < 0 ? '−' : '';
    const growth = model.coefficient ? `Goes as ${sign}${model.growth}` : 'Constant';
    const caption = element(
        'figcaption',
        {},
        element('strong', {}, model.name),
        element('p', {}, `${format(model.predicted)} · ${formatShare(model.share)} of all`),
        element('p', { class: 'muted' }, `${growth} · error ${model.error_percent.toFixed(1)}%`),
    );
    return element('figure', {}, caption, plot(model, at, format));
}
