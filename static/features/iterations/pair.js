// Shows the iteration that the state names, and the one beside it with a tab of their differences.

import { refill } from '../../core/panel/parts.js';
import { showNotice } from '../../shell/shell.js';
import { element, messageOf } from '../../util/dom.js';
import { formatDuration, formatNumber } from '../../util/format.js';
import { makeSecondStage, veilLayer } from './beside.js';
import { differences } from './differences.js';
import { lengthOf } from './paint.js';

/** @import {Stage} from '../../core/stage.js' */
/** @import {IterationViewer} from './feature.js' */
/** @import {Chart, Iteration} from './types.js' */

export const TAB = 'iterations';

export class Pair {
    #viewer;
    #chart;
    #prepare;
    /** @type {Map<number, Iteration>} */
    #known = new Map();
    /** @type {Iteration[]} None, the one in the viewer's timeline, or that and the one beside it. */
    #shown = [];
    /** @type {Stage | null} Made when it is first needed. */
    #second = null;
    #host = element('div', { class: 'second-timeline' });
    #captions = [element('p'), element('p')];
    #tab = element('div', { class: 'iterations-tab' });

    /**
     * @param {IterationViewer} viewer
     * @param {Chart} chart
     * @param {((stage: Stage) => void)[]} prepare each is given the second timeline
     */
    constructor(viewer, chart, prepare) {
        const { timeline, store, panel } = viewer;
        this.#viewer = viewer;
        this.#chart = chart;
        this.#prepare = prepare;
        for (const known of [chart.typical, chart.longest]) this.#known.set(known.index, known);
        timeline.element.before(element('div', { class: 'captions' }, ...this.#captions));
        timeline.element.after(this.#host);
        timeline.layers.unshift(veilLayer(() => this.#shown[0]));
        panel.add({ id: TAB, title: 'Iterations', content: this.#tab });
        store.follow(['iteration', 'beside'], () => timeline.busyWith(this.#update()));
    }

    /** @param {number} index */
    async load(index) {
        /** @type {Iteration} */
        const iteration =
            this.#known.get(index) ??
            (await this.#viewer.data.client.get(`/iteration-costs/${index}`, {
                iteration: this.#viewer.store.state.loopName,
            }));
        this.#known.set(index, iteration);
        return iteration;
    }

    /** The indexes that the state asks for. Alone, `beside` goes with the typical iteration. */
    #wanted() {
        const { iteration, beside } = this.#viewer.store.state;
        if (beside !== null) return [iteration ?? this.#chart.typical.index, beside];
        return iteration === null ? [] : [iteration];
    }

    async #update() {
        const wanted = this.#wanted();
        const loaded = await Promise.all(wanted.map((index) => this.load(index))).catch((error) => {
            showNotice(messageOf(error));
            return [];
        });
        if (wanted.join() !== this.#wanted().join()) return;
        this.#shown = loaded;
        this.#show();
    }

    #show() {
        const viewer = this.#viewer;
        const [first, second] = this.#shown;
        this.#shown.forEach((each, i) => (this.#captions[i].textContent = this.#describe(each)));
        viewer.timeline.element.parentElement?.classList.toggle('paired', Boolean(second));
        if (!second) {
            const { typical, longest } = this.#chart;
            refill(this.#tab, ...differences([typical, longest], [viewer, viewer]));
            return;
        }
        this.#second ??= this.#makeSecond();
        this.#second.camera.offset = second.start_ns - first.start_ns;
        this.#second.timeline.redraw();
        refill(this.#tab, ...differences(this.#shown, [viewer, this.#second]));
    }

    #makeSecond() {
        const stage = makeSecondStage(this.#viewer, this.#host);
        for (const prepare of this.#prepare) prepare(stage);
        stage.timeline.layers.unshift(veilLayer(() => this.#shown[1]));
        return stage;
    }

    /** @param {Iteration} iteration */
    #describe(iteration) {
        const word = iteration.index === this.#chart.typical.index ? 'typical' : iteration.class;
        const length = formatDuration(lengthOf(iteration));
        return `Iteration ${formatNumber(iteration.index)} · ${word} · ${length}`;
    }
}
