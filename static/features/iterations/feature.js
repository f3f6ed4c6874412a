// The run's iterations: a strip that picks the region, the typical one on the timeline, and another
// beside it. A run with no loop gets none of this.

import { NO_REGION } from '../../core/region.js';
import { field, ID, SPAN, TEXT } from '../../core/state/fragment.js';
import { addBand, addChip } from '../../core/toolbar.js';
import { showNotice } from '../../shell/shell.js';
import { theme } from '../../shell/theme.js';
import { button, element, messageOf } from '../../util/dom.js';
import { formatCount, spanOf } from '../../util/format.js';
import { lengthOf } from './paint.js';
import { Pair, TAB } from './pair.js';
import { nameIterations, Strip } from './strip.js';

/** @import {Stage, With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Bar, Chart} from './types.js' */

/** @typedef {With<Viewer, typeof fields>} IterationViewer */

export const style = 'features/iterations/iterations.css';

export const fields = {
    /** The index of the iteration that the timeline singles out, and of the one beside it. */
    iteration: field('iteration', ID),
    beside: field('beside', ID),
    /** The indexes that the strip is magnified to; null is all of them. */
    bars: field('bars', SPAN),
    /** The range or task that comes once in each iteration; "" finds the loop. */
    loopName: field('loop', TEXT),
};

/** @type {((stage: any) => void)[]} Each adds its feature's part to the second timeline's Stage. */
export const secondTimelineParts = [];

const NO_PAIR = { iteration: null, beside: null };
/** Each bar is at least this wide, so that it can be pointed at. */
const LEAST_PITCH = 3;
const MOST_BARS = 1000;

/**
 * What every request whose answer depends on the iterations must include.
 * @param {Viewer} viewer
 */
export function loopQuery(viewer) {
    return { iteration: /** @type {IterationViewer} */ (viewer).store.state.loopName };
}

/**
 * Shows one iteration alone.
 * @param {Viewer} viewer
 * @param {{index: number, start_ns: number, stop_ns: number}} iteration
 */
export function showIteration(viewer, iteration) {
    const { store, camera } = /** @type {IterationViewer} */ (viewer);
    store.update({ iteration: iteration.index, beside: null });
    camera.frame(spanOf(iteration));
}

/** @param {IterationViewer} viewer */
function fetchChart({ data, store }, span = store.state.bars) {
    const pixels = Math.min(Math.ceil((0.8 * innerWidth) / LEAST_PITCH), MOST_BARS);
    const range = { first: span?.start ?? '', count: span ? span.stop - span.start : '' };
    const query = { pixels, ...range, iteration: store.state.loopName };
    return /** @type {Promise<Chart>} */ (data.client.get('/iteration-bars', query));
}

class Loop {
    #viewer;
    #whole;
    #chart;
    #strip;
    #pair;
    #title = element('strong');
    #magnifier = button({ class: 'link' }, () => this.#magnify());

    /**
     * @param {IterationViewer} viewer
     * @param {Chart} whole
     */
    constructor(viewer, whole) {
        const { store, timeline } = viewer;
        this.#viewer = viewer;
        this.#whole = whole;
        this.#chart = whole;
        this.#strip = new Strip(whole, {
            palette: () => timeline.palette,
            isChosen: (bar) => this.#isChosen(bar),
            choose: (first, last) => this.#choose(first, last),
        });
        this.#pair = new Pair(viewer, whole, secondTimelineParts);
        this.#addControls();
        theme.subscribe(() => this.#strip.draw());
        store.subscribe(['region', 'iteration', 'beside'], () => this.#show());
        store.follow(['bars'], () => timeline.busyWith(this.#loadBars()));
    }

    #addControls() {
        const viewer = this.#viewer;
        const { typical, longest } = this.#whole;
        const showTypical = () => {
            viewer.store.update(NO_REGION);
            showIteration(viewer, typical);
        };
        const showSlowest = () => this.#layBeside(longest.index);
        const corner = element(
            'div',
            { class: 'corner' },
            element('p', {}, this.#title, this.#magnifier),
            button({ class: 'plain' }, showTypical, 'Typical'),
            button({ class: 'plain' }, showSlowest, 'Slowest beside it'),
        );
        const { canvas, legend, tooltip } = this.#strip;
        const attributes = { class: 'iteration-strip', 'aria-label': 'Iterations' };
        addBand(element('section', attributes, corner, canvas, legend, tooltip));
        viewer.commands.add('Iterations', [
            [['1'], 'Show the typical one', showTypical],
            [['2'], 'Lay the slowest beside it', showSlowest],
        ]);
    }

    /** @param {Bar} bar */
    #isChosen({ first, count, start_ns, stop_ns }) {
        const { region, iteration, beside } = this.#viewer.store.state;
        if (region) return start_ns < region.stop && stop_ns > region.start;
        return [iteration, beside].some((at) => at !== null && at >= first && at < first + count);
    }

    /**
     * @param {Bar} first
     * @param {Bar} last
     */
    #choose(first, last) {
        const { store, camera } = this.#viewer;
        if (first === last && store.state.beside !== null) {
            this.#layBeside(first.longest_index);
            return;
        }
        const region = { start: first.start_ns, stop: last.stop_ns };
        store.update({ ...NO_PAIR, region, regionTracks: [] });
        camera.frame(region);
        if (this.#viewer.panel.open === TAB) store.update({ panel: 'overview' });
    }

    /** @param {number} index */
    #layBeside(index) {
        const { store, camera, timeline } = this.#viewer;
        const { typical } = this.#whole;
        const show = async () => {
            const length = Math.max(lengthOf(typical), lengthOf(await this.#pair.load(index)));
            store.update({ ...NO_REGION, iteration: typical.index, beside: index, panel: TAB });
            camera.frame({ start: typical.start_ns, stop: typical.start_ns + length });
        };
        timeline.busyWith(show().catch((error) => showNotice(messageOf(error))));
    }

    /** The chosen bars' iterations, if a closer look at them would show more. */
    #closerLook() {
        const { bars } = this.#chart;
        const chosen = bars.filter((bar) => bar.count > 1 && this.#isChosen(bar));
        const last = chosen.at(-1);
        if (!last || chosen.length === bars.length || !this.#viewer.store.state.region) return null;
        return { start: chosen[0].first, stop: last.first + last.count };
    }

    #magnify() {
        this.#viewer.store.update({ bars: this.#closerLook() });
    }

    async #loadBars() {
        const { store } = this.#viewer;
        const { bars } = store.state;
        const chart = bars
            ? await fetchChart(this.#viewer).catch((error) => showNotice(messageOf(error)))
            : null;
        if (bars !== store.state.bars) return;
        this.#chart = chart && chart.bars.length ? chart : this.#whole;
        this.#strip.show(this.#chart);
        this.#show();
    }

    #show() {
        const { bars, iteration_count } = this.#chart;
        const isWhole = this.#chart === this.#whole;
        const count = bars.reduce((sum, bar) => sum + bar.count, 0);
        this.#title.textContent =
            isWhole && !bars[0].first
                ? formatCount(iteration_count, 'iteration')
                : nameIterations(bars[0].first, count);
        this.#magnifier.textContent = this.#closerLook() ? 'Magnify' : 'All';
        this.#magnifier.hidden = isWhole && !this.#closerLook();
        this.#strip.draw();
    }
}

/** @param {IterationViewer} viewer */
export function mount(viewer) {
    const { store, timeline } = viewer;
    Object.assign(viewer.cleared, NO_PAIR);
    addChip(store, NO_PAIR, ({ iteration, beside }) => {
        if (beside !== null) return `Iteration ${beside} beside it`;
        return iteration === null ? '' : `Iteration ${iteration}`;
    });

    // If this fails, so does the overview's request, and the overview says why.
    const loading = fetchChart(viewer, null).catch(() => null);
    timeline.busyWith(loading.then((whole) => whole?.iteration_count && new Loop(viewer, whole)));
}
