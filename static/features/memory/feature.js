// How full each memory got, and what was alive in one of them at an instant.

import { Inquiry } from '../../core/panel/inquiry.js';
import { andMore, aside, linkTo } from '../../core/panel/parts.js';
import { showNumber } from '../../core/panel/values.js';
import { field, ID } from '../../core/state/fragment.js';
import { button, element, table } from '../../util/dom.js';
import { formatBytes, formatCount, formatPercent, formatTime } from '../../util/format.js';

/** @import {Interval, Utilization} from '../../api/types.js' */
/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Span} from '../../util/format.js' */

export const style = 'features/memory/memory.css';
export const fields = {
    /** The track of the memory that shows; null is the fullest. */
    memory: field('mem', ID),
    /** The time whose instances are listed; null is the memory's peak. */
    instant: field('at', ID),
};

/** @typedef {With<Viewer, typeof fields>} MemoryViewer */

/**
 * @typedef {object} Memory
 * @property {number} track_id
 * @property {number} node
 * @property {string} name
 * @property {number} capacity 0 if unknown
 * @property {number} peak
 * @property {number} peak_ns
 */

/**
 * @typedef {object} Alive
 * @property {number} at_ns
 * @property {number} live_bytes
 * @property {number} live_count
 * @property {(Interval & {size: number})[]} instances
 */

const TAB = 'memory';
const MAX_MEMORIES = 50;
const MAX_INSTANCES = 100;
const BINS = 200;

/** @param {Memory} memory */
function titleOf({ node, name }) {
    return `n${node} ${name}`;
}

/** @param {Memory} memory */
function fullness({ peak, capacity }) {
    if (!capacity) return '';
    const share = peak / capacity;
    const meter = element('meter', { value: String(share), 'aria-label': 'Peak over capacity' });
    return element('span', {}, meter, share > 0 && share < 0.01 ? '<1%' : formatPercent(share));
}

/**
 * @param {MemoryViewer} viewer
 * @param {Memory[]} memories
 * @param {Memory} chosen
 */
function ranking({ store }, memories, chosen) {
    const shown = memories.filter((memory, i) => i < MAX_MEMORIES || memory === chosen);
    const rows = shown.map((memory) => [
        button(
            { class: 'link', 'aria-current': String(memory === chosen) },
            () => store.update({ memory: memory.track_id }),
            titleOf(memory),
        ),
        showNumber('size', memory.peak),
        memory.capacity ? showNumber('size', memory.capacity) : 'unknown',
        fullness(memory),
    ]);
    const rest = andMore(
        memories.length - shown.length,
        'that are no fuller, or of unknown capacity',
    );
    return [table(['Memory', 'Peak', 'Capacity', 'Full'], rows), rest];
}

/**
 * @param {MemoryViewer} viewer
 * @param {Alive} alive
 */
function instances(viewer, alive) {
    const time = (/** @type {number} */ ns) => formatTime(ns, 1000, viewer.camera.run.stop);
    const rows = alive.instances.map((instance) => [
        linkTo(viewer, instance.id, instance),
        showNumber('size', instance.size),
        time(instance.start_ns),
        time(instance.stop_ns),
    ]);
    const total = `${formatBytes(alive.live_bytes)} in ${formatCount(alive.live_count, 'instance')}`;
    return [
        element('h3', {}, `Alive at ${time(alive.at_ns)}: ${total}`),
        rows.length > 0 && table(['Instance', 'Size', 'From', 'Until'], rows),
        andMore(alive.live_count - rows.length, 'that are no larger'),
    ];
}

/**
 * Mean live bytes across a span, scaled to the memory's peak.
 * @param {MemoryViewer} viewer
 * @param {Memory} memory
 * @param {Span} span
 * @param {AbortSignal} signal
 */
async function plot({ data }, { track_id: track, peak }, { start, stop }, signal) {
    if (!peak) return [];
    const query = { track, start_ns: start, stop_ns: stop, bins: Math.min(BINS, stop - start) };
    /** @type {Utilization} */
    const { values, capacity } = await data.client.get('/utilization', query, signal);
    return values.map((share) => {
        const column = element('span');
        column.style.height = `${Math.min(100, (100 * share * capacity) / peak)}%`;
        return column;
    });
}

class MemoryTab {
    #viewer;
    #ranking = element('section', { 'aria-label': 'Memories' });
    #title = element('h3');
    #plot = element('div', { class: 'memory-plot', 'aria-hidden': 'true' });
    #slider = element('input', { type: 'range', 'aria-label': 'Instant' });
    #alive = element('section', { 'aria-label': 'Alive' });
    #chooser;
    #listing;
    #plotting;
    #counting;
    /** @type {Memory[] | null} */
    #memories = null;
    /** @type {number | null} the instant that is shown */
    instant = null;

    /** @param {MemoryViewer} viewer */
    constructor(viewer) {
        const { store, timeline } = viewer;
        this.#viewer = viewer;
        this.#listing = new Inquiry(timeline, this.#ranking);
        this.#plotting = new Inquiry(timeline, this.#plot);
        this.#counting = new Inquiry(timeline, this.#alive);
        this.#slider.addEventListener('input', () =>
            store.update({ instant: Math.round(this.#slider.valueAsNumber) }),
        );
        const toPeak = button(
            { class: 'plain' },
            () => store.update({ instant: null }),
            'At the peak',
        );
        this.#chooser = element(
            'section',
            { class: 'memory-chooser', hidden: '' },
            this.#title,
            this.#plot,
            this.#slider,
            toPeak,
        );
        this.content = element(
            'div',
            { class: 'sections memory keeps-case' },
            this.#ranking,
            this.#chooser,
            this.#alive,
        );
    }

    show() {
        const { panel, store, data } = this.#viewer;
        if (panel.open !== TAB) return;
        this.#listing.ask(store.state.memory, async () => {
            this.#memories ??= /** @type {Memory[]} */ (
                (await data.client.get('/memories')).memories
            );
            const chosen = this.#chosen();
            if (!chosen) return [aside('The logs hold no instances.')];
            this.#showChosen(chosen);
            return ranking(this.#viewer, this.#memories, chosen);
        });
        const chosen = this.#chosen();
        if (chosen) this.#showChosen(chosen);
    }

    #chosen() {
        const { memory } = this.#viewer.store.state;
        return this.#memories?.find(({ track_id: id }) => id === memory) ?? this.#memories?.[0];
    }

    /** @param {Memory} memory */
    #showChosen(memory) {
        const viewer = this.#viewer;
        const span = viewer.camera.wholeWindow;
        const instant = viewer.store.state.instant ?? memory.peak_ns;
        this.instant = instant;
        this.#chooser.hidden = false;
        this.#title.textContent = `Live bytes of ${titleOf(memory)}, in view`;
        this.#slider.min = String(span.start);
        this.#slider.max = String(span.stop);
        this.#slider.step = 'any';
        this.#slider.valueAsNumber = instant;
        this.#slider.ariaValueText = formatTime(instant);
        this.#plotting.ask([memory.track_id, span], (signal) => plot(viewer, memory, span, signal));
        this.#counting.ask([memory.track_id, instant], async (signal) => {
            const query = { at_ns: instant, limit: MAX_INSTANCES };
            const route = `/memories/${memory.track_id}`;
            return instances(viewer, await viewer.data.client.get(route, query, signal));
        });
    }
}

/** @param {MemoryViewer} viewer */
export function mount(viewer) {
    const { panel, store, timeline } = viewer;
    const tab = new MemoryTab(viewer);
    panel.add({ id: TAB, title: 'Memory', content: tab.content });
    store.follow(['panel', 'window', 'memory', 'instant'], () => tab.show());
    timeline.layers.push((frame) => {
        if (panel.open !== TAB || tab.instant === null) return;
        frame.context.fillStyle = frame.palette.plots.memory.solid.fill;
        frame.context.fillRect(Math.round(frame.x(tab.instant)), 0, 1, frame.height);
    });
}
