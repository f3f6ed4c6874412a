// Predicts the run's time if some of its work were faster or slower.

import { Job } from '../../core/data/job.js';
import { aside, caution, headline, jobStatus, refill, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatDuration, formatShare } from '../../util/format.js';
import { iconButton } from '../../util/icons.js';

/** @import {Viewer} from '../../core/viewer.js' */

/**
 * @typedef {object} Prediction
 * @property {number} recorded_ns
 * @property {number} predicted_ns
 * @property {{target: string, factor: number, matches: number}[]} scales
 * @property {string[]} assumptions
 */

const CHOICES_ID = 'what-if-targets';
const USUAL_FACTOR = '0.5';

/** @param {Prediction} prediction */
function showPrediction({ recorded_ns: recorded, predicted_ns: predicted, scales, assumptions }) {
    const gain = Math.abs(recorded - predicted);
    const direction = predicted < recorded ? 'shorter' : 'longer';
    const change = gain
        ? `${formatDuration(gain)} (${formatShare(gain / recorded)}) ${direction} than`
        : 'the same as';
    const idle = scales.filter(({ matches }) => !matches);
    return [
        headline(formatDuration(predicted), element('span', { class: 'badge' }, 'Prediction')),
        element('p', {}, `That is ${change} the recorded ${formatDuration(recorded)}.`),
        ...idle.map(({ target }) => caution(`Nothing that can be scaled matches "${target}".`)),
        aside('It replays the whole run, and assumes:'),
        element('ul', { class: 'assumptions' }, ...assumptions.map((a) => element('li', {}, a))),
    ];
}

export class WhatIf {
    #viewer;
    /** @type {Job<Prediction>} */
    #job;
    /** @type {{node: HTMLElement, target: HTMLInputElement, factor: HTMLInputElement}[]} */
    #changes = [];
    #list = element('div');
    #choices = element('datalist', { id: CHOICES_ID });
    #form;

    /** @param {Viewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        this.#job = new Job(viewer.data.client, '/what-if');
        const result = element('div', { role: 'status' });
        const buttons = element(
            'p',
            { class: 'change' },
            element('button', { class: 'plain primary' }, 'Predict'),
            button({ class: 'link' }, () => this.#add().target.focus(), 'Add a change'),
        );
        this.#form = element('form', {}, this.#list, buttons, this.#choices);
        this.#form.addEventListener('submit', (event) => {
            event.preventDefault();
            this.#predict();
        });
        // An answer must not stand beside a question that it does not answer.
        this.#form.addEventListener('input', () => this.#job.clear());
        this.#job.subscribe(() => {
            const { value, busy } = this.#job;
            refill(result, jobStatus(this.#job), ...(value && !busy ? showPrediction(value) : []));
        });
        this.#add();
        this.element = section('What if', this.#form, result);
    }

    /** @param {string[]} targets to suggest; any other may be typed */
    offer(targets) {
        this.#choices.replaceChildren(...targets.map((value) => element('option', { value })));
    }

    /**
     * Adds a target to the form, and predicts.
     * @param {string} name
     */
    include(name) {
        const change =
            this.#changes.find(({ target }) => target.value === name) ??
            this.#changes.find(({ target }) => !target.value) ??
            this.#add();
        change.target.value = name;
        change.factor.focus();
        this.#form.requestSubmit();
    }

    #add() {
        const target = element('input', {
            list: CHOICES_ID,
            placeholder: 'a name, or kind:copy',
            'aria-label': 'Name or kind',
            autocomplete: 'off',
            spellcheck: 'false',
        });
        const factor = element('input', {
            type: 'number',
            min: '0',
            step: 'any',
            required: '',
            value: USUAL_FACTOR,
            'aria-label': 'Factor',
        });
        const node = element('p', { class: 'change' }, target, 'took', factor, '× as long');
        const change = { node, target, factor };
        const remove = () => {
            node.remove();
            this.#changes = this.#changes.filter((other) => other !== change);
            this.#job.clear();
            (this.#changes[0] ?? this.#add()).target.focus();
        };
        node.append(iconButton('close', 'Remove this change', remove));
        this.#changes.push(change);
        this.#list.append(node);
        return change;
    }

    #predict() {
        const { timeline } = this.#viewer;
        const scales = this.#changes
            .filter(({ target }) => target.value)
            .map(({ target, factor }) => `${target.value}=${factor.value}`);
        if (!scales.length) this.#changes[0].target.focus();
        else timeline.busyWith(this.#job.ask({ scale: scales }));
    }
}
