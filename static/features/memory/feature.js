// How full each memory got, and what was alive in one of them at an instant.

import { Inquiry } from '../../core/panel/inquiry.js';
import { aside } from '../../core/panel/parts.js';
import { showNumber, table } from '../../core/panel/values.js';
import { button, element } from '../../util/dom.js';
import {
    formatBytes,
    formatCount,
    formatNumber,
    formatPercent,
    formatTime,
} from '../../util/format.js';

/** @import {Alive, Memory} from './types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Span} from '../../util/format.js' */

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
 * @param {Viewer} viewer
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
    const more = memories.length - shown.length;
    const rest = more ? [aside(`and ${formatNumber(more)} that are no fuller`)] : [];
    return [table(['Memory', 'Peak', 'Capacity', 'Full'], rows), ...rest];
}

/**
 * @param {Viewer} viewer
 * @param {Alive} alive
 */
function instances({ navigation, camera }, alive) {
    const time = (/** @type {number} */ ns) => formatTime(ns, 1000, camera.run.stop);
    const rows = alive.instances.map((instance) => [
        button(
            { class: 'link', title: instance.name },
            () => navigation.goTo(instance.id),
            instance.name,
        ),
        showNumber('size', instance.size),
        time(instance.start_ns),
        time(instance.stop_ns),
    ]);
    const total = `${formatBytes(alive.live_bytes)} in ${formatCount(alive.live_count, 'instance')}`;
    const more = alive.live_count - rows.length;
    return [
        element('h3', {}, `Alive at ${time(alive.at_ns)}: ${total}`),
        ...(rows.length ? [table(['Instance', 'Size', 'From', 'Until'], rows)] : []),
        ...(more ? [aside(`and ${formatNumber(more)} that are no larger`)] : []),
    ];
}

/**
 * Mean live bytes across a span, scaled to the memory's peak.
 * @param {Viewer} viewer
 * @param {Memory} memory
 * @param {Span} span
 * @param {AbortSignal} signal
 */
async function plot({ data }, { track_id: track, peak, capacity }, { start, stop }, signal) {
    if (!capacity || !peak) return [];
    const query = { track, start_ns: start, stop_ns: stop, bins: Math.min(BINS, stop - start) };
    const { values } = await data.client.utilization(query, signal);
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

    /** @param {Viewer} viewer */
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
            { class: 'sections memory' },
            this.#ranking,
            this.#chooser,
            this.#alive,
        );
    }

    show() {
        const { panel, store, data } = this.#viewer;
        if (panel.open !== TAB) return;
        this.#listing.ask(store.state.memory, async () => {
            this.#memories ??= await data.client.memories();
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
        const { window } = viewer.camera;
        const span = { start: Math.floor(window.start), stop: Math.ceil(window.stop) };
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
            return instances(
                viewer,
                await viewer.data.client.alive(memory.track_id, query, signal),
            );
        });
    }
}

/** @param {Viewer} viewer */
export function mountMemory(viewer) {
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
