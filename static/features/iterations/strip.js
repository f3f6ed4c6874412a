// The strip of bars above the timeline, with its legend and tooltip. It tells its owner which bars
// the user picks, by pointer or by keys.

import { placeTooltip, tooltipContent } from '../../core/timeline/tooltip.js';
import { element, followPointer, sizedContext, swatch } from '../../util/dom.js';
import { formatDuration, formatNumber } from '../../util/format.js';
import { clamp } from '../../util/math.js';
import { FAMILIES, nameCause, splitBar } from './causes.js';
import { BarPainter, lengthOf } from './paint.js';

/** @import {Palette} from '../../core/paint/palette.js' */
/** @import {Bar, Chart} from './types.js' */

const PAGE = 10;
/** Smaller shares of a bar are left out of its tooltip and of the legend. */
const LEAST_SHARE = 0.01;
const HINT = 'Click or drag to choose. Keys: ← → move, Enter chooses, Shift extends.';

/**
 * @param {number} first
 * @param {number} count
 */
export function nameIterations(first, count) {
    if (count === 1) return `Iteration ${formatNumber(first)}`;
    return `Iterations ${formatNumber(first)} to ${formatNumber(first + count - 1)}`;
}

/** @param {Bar} bar */
function describeBar(bar) {
    const { first, count, warm_up_count, slow_count } = bar;
    const classes = Object.entries({ 'warm-up': warm_up_count, slow: slow_count })
        .filter(([, members]) => members)
        .map(([word, members]) => (count > 1 ? `${formatNumber(members)} ${word}` : word));
    const title = [nameIterations(first, count), ...classes].join(', ');
    /** @type {[string, string][]} */
    const facts = [[count > 1 ? 'Mean' : 'Takes', formatDuration(lengthOf(bar) / count)]];
    if (count > 1) facts.push(['Longest', formatDuration(bar.longest_ns)]);
    for (const [code, ns] of Object.entries(bar.by_cause).sort((a, b) => b[1] - a[1])) {
        if (ns >= lengthOf(bar) * LEAST_SHARE)
            facts.push([nameCause(code), formatDuration(ns / count)]);
    }
    return { title, facts, hint: HINT };
}

/** @param {Chart} chart */
function legendOf({ bars }) {
    const shares = bars.map((bar) => splitBar(bar).map((ns) => (ns * bar.count) / lengthOf(bar)));
    const families = FAMILIES.filter((_, i) => shares.some((own) => own[i] >= LEAST_SHARE));
    const entries = [
        ...families.map(({ title, colour }) => [swatch(`var(--${colour})`), title]),
        bars.some((bar) => bar.warm_up_count) && [
            element('span', { class: 'swatch hatched' }),
            'Warm-up',
        ],
        bars.some((bar) => bar.slow_count) && ['▼ Slow'],
        bars[0]?.count > 1 && [swatch('var(--line)'), `Longest of ${formatNumber(bars[0].count)}`],
        ['┈ Typical'],
    ];
    return entries.filter((parts) => parts !== false).map((parts) => element('li', {}, ...parts));
}

export class Strip {
    canvas = element('canvas', {
        role: 'slider',
        'aria-label': 'Iteration',
        'aria-description': HINT,
        tabindex: '0',
    });
    legend = element('ul', { 'aria-label': 'Legend' });
    tooltip = element('div', { class: 'tooltip', role: 'tooltip', hidden: '' });

    #chart;
    #owner;
    #pitch = 1;
    /** The place of the bar that the pointer or the keys were last at, and where a range began. */
    #cursor = 0;
    #anchor = 0;
    #isDragging = false;

    /**
     * @param {Chart} chart
     * @param {object} owner
     * @param {() => Palette} owner.palette
     * @param {(bar: Bar) => boolean} owner.isChosen
     * @param {(first: Bar, last: Bar) => void} owner.choose
     */
    constructor(chart, owner) {
        const { canvas } = this;
        this.#chart = chart;
        this.#owner = owner;
        this.show(chart);
        new ResizeObserver(() => this.draw()).observe(canvas);
        canvas.addEventListener('pointerdown', (event) => this.#press(event));
        canvas.addEventListener('pointermove', (event) => this.#hover(event));
        canvas.addEventListener('keydown', (event) => this.#type(event));
        canvas.addEventListener('focus', () => {
            if (canvas.matches(':focus-visible')) this.#point(this.#cursor);
        });
        for (const type of ['pointerleave', 'blur'])
            canvas.addEventListener(type, () => this.#hideTooltip());
    }

    /** @param {Chart} chart */
    show(chart) {
        this.#chart = chart;
        this.legend.replaceChildren(...legendOf(chart));
        const last = chart.bars[chart.bars.length - 1];
        this.canvas.ariaValueMin = String(chart.bars[0].first);
        this.canvas.ariaValueMax = String(last.first + last.count - 1);
        this.#anchor = 0;
        this.#setCursor(0);
        this.#hideTooltip();
    }

    draw() {
        const size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
        if (!size.width) return;
        const context = sizedContext(this.canvas, size.width, size.height);
        const painter = new BarPainter(context, this.#owner.palette(), this.#chart, size);
        const dragged = this.#isDragging ? new Set(this.#range()) : null;
        this.#pitch = painter.pitch;
        painter.drawBars(dragged ? (bar) => dragged.has(bar) : this.#owner.isChosen);
        if (!this.tooltip.hidden) painter.outline(this.#cursor);
    }

    #range() {
        const ends = [this.#anchor, this.#cursor];
        return this.#chart.bars.slice(Math.min(...ends), Math.max(...ends) + 1);
    }

    #choose() {
        const bars = this.#range();
        this.#owner.choose(bars[0], bars[bars.length - 1]);
    }

    /** @param {number} place */
    #setCursor(place) {
        const { bars } = this.#chart;
        this.#cursor = clamp(place, 0, bars.length - 1);
        const { title, facts } = describeBar(bars[this.#cursor]);
        this.canvas.ariaValueNow = String(bars[this.#cursor].first);
        this.canvas.ariaValueText = [title, ...facts.map((fact) => fact.join(' '))].join('; ');
    }

    /** @param {number} place */
    #point(place) {
        const { left, bottom } = this.canvas.getBoundingClientRect();
        this.#setCursor(place);
        this.tooltip.replaceChildren(
            ...tooltipContent(describeBar(this.#chart.bars[this.#cursor])),
        );
        this.tooltip.hidden = false;
        placeTooltip(this.tooltip, { x: left + this.#cursor * this.#pitch, y: bottom });
        this.draw();
    }

    #hideTooltip() {
        this.tooltip.hidden = true;
        this.draw();
    }

    /**
     * Gives whether there is a bar at the pointer.
     * @param {PointerEvent} event
     */
    #hover(event) {
        const place = Math.floor(event.offsetX / this.#pitch);
        const isOnBar = this.#isDragging || place < this.#chart.bars.length;
        if (isOnBar) this.#point(place);
        else this.#hideTooltip();
        return isOnBar;
    }

    /** @param {PointerEvent} down */
    #press(down) {
        if (down.button !== 0 || !this.#hover(down)) return;
        if (!down.shiftKey) this.#anchor = this.#cursor;
        this.#isDragging = true;
        /** @param {PointerEvent} event */
        const release = (event) => {
            this.#isDragging = false;
            if (event.type === 'pointerup') this.#choose();
            this.#hideTooltip();
        };
        followPointer(this.canvas, down, () => this.draw(), release);
    }

    /** @param {KeyboardEvent} event */
    #type(event) {
        const all = this.#chart.bars.length;
        /** @type {Record<string, number | undefined>} */
        const steps = {
            ArrowLeft: -1,
            ArrowRight: 1,
            PageUp: -PAGE,
            PageDown: PAGE,
            Home: -all,
            End: all,
            Enter: 0,
            ' ': 0,
        };
        const step = steps[event.key];
        if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        event.stopPropagation();
        this.#point(this.#cursor + step);
        if (!event.shiftKey) this.#anchor = this.#cursor;
        if (event.shiftKey || !step) this.#choose();
    }
}
