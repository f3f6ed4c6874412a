// Predicts the run's time if some of its work were faster or slower.

import { Job } from '../../core/data/job.js';
import { aside, caution, headline, jobStatus, refill, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatDuration, formatShare } from '../../util/format.js';
import { iconButton } from '../../util/icons.js';
import { loopQuery } from '../iterations/feature.js';
import { PATH_TAB, pathOf } from '../path/feature.js';

/** @import {Codec} from '../../core/state/fragment.js' */
/** @import {PathViewer} from './feature.js' */

/**
 * @typedef {object} Lengths
 * @property {number} recorded_ns
 * @property {number} predicted_ns
 * @property {number} low_ns
 * @property {number} high_ns
 */
/**
 * @typedef {object} Grounds
 * @property {Lengths | null} typical of one iteration
 * @property {number} explained_share
 * @property {{code: string, message: string}[]} range_reasons
 * @property {{target: string, factor: number, matches: number}[]} scales
 * @property {string[]} assumptions
 */
/** @typedef {Lengths & Grounds} Prediction */

const CHOICES_ID = 'what-if-targets';
const USUAL_FACTOR = '0.5';

/** @type {Codec<string[]>} A name may hold any sign, but the form cannot take a line break. */
export const SCALES = {
    read: (text) =>
        text.split('\n').flatMap((scale) => {
            const [, target, factor] = /^(.+)=([^=]+)$/.exec(scale) ?? [];
            const isSound = target?.trim() && Number.isFinite(Number(factor));
            return isSound ? `${target.trim()}=${Number(factor)}` : [];
        }),
    write: (scales) => scales.join('\n'),
};

/** @param {Lengths} lengths */
function changeText({ recorded_ns: recorded, predicted_ns: predicted }) {
    const gain = Math.abs(recorded - predicted);
    if (!gain) return 'the same as';
    const direction = predicted < recorded ? 'shorter' : 'longer';
    return `${formatDuration(gain)} (${formatShare(gain / recorded)}) ${direction} than`;
}

/** @param {Lengths} lengths */
function rangeText({ low_ns: low, high_ns: high }) {
    const [from, to] = [formatDuration(low), formatDuration(high)];
    return from === to ? `${from} at both ends` : `${from} to ${to}`;
}

/** @param {Lengths} typical */
function typicalText(typical) {
    const [from, to] = [typical.recorded_ns, typical.predicted_ns].map((ns) => formatDuration(ns));
    const change =
        typical.recorded_ns === typical.predicted_ns
            ? `stays at ${from}`
            : `goes from ${from} to ${to}, which is ${changeText(typical)} before`;
    return `A typical iteration ${change}. Its range: ${rangeText(typical)}.`;
}

/**
 * Where the logs explain little, one figure would mislead, so the range takes its place.
 * @param {Prediction} prediction
 * @param {boolean} hasOwnEnd whether it is about the time to a chosen interval
 */
function showPrediction(prediction, hasOwnEnd) {
    const { scales, assumptions, range_reasons: reasons } = prediction;
    const knowsLittle = reasons.some(({ code }) => code === 'little_known');
    const predicted = formatDuration(prediction.predicted_ns);
    const recorded = formatDuration(prediction.recorded_ns);
    const range = rangeText(prediction);
    const badge = element('span', { class: 'badge' }, knowsLittle ? 'Uncertain' : 'Prediction');
    const change = `${changeText(prediction)} the recorded ${recorded}`;
    const share = `The logs explain ${formatShare(prediction.explained_share)} of the path.`;
    const idle = scales.filter(({ matches }) => !matches);
    const lines = knowsLittle
        ? [`What little is known gives ${predicted}, which is ${change}.`]
        : [`That is ${change}.`, `Range: ${range}. ${share}`];
    if (prediction.typical) lines.push(typicalText(prediction.typical));
    return [
        headline(knowsLittle ? range : predicted, badge),
        ...lines.map((line) => element('p', {}, line)),
        ...reasons.map(({ message }) => caution(message)),
        ...idle.map(({ target }) => caution(`Nothing that can be scaled matches "${target}".`)),
        aside(
            `It replays the ${hasOwnEnd ? 'run up to the chosen end' : 'whole run'}, and assumes:`,
        ),
        element('ul', { class: 'assumptions' }, ...assumptions.map((a) => element('li', {}, a))),
    ];
}

export class WhatIf {
    #viewer;
    /** @type {Map<string, string>} The targets that the tables' labels stand for. */
    #targets = new Map();
    /** @type {Job<Prediction>} */
    #job;
    /** @type {{node: HTMLElement, target: HTMLInputElement, factor: HTMLInputElement}[]} */
    #changes = [];
    #list = element('div');
    #choices = element('datalist', { id: CHOICES_ID });
    #form;

    /** @param {PathViewer} viewer */
    constructor(viewer) {
        const { store } = viewer;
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
            if (!this.#typed().length) this.#changes[0].target.focus();
            this.#submit();
        });
        // An answer must not stand beside a question that it does not answer.
        this.#form.addEventListener('input', () => this.#job.clear());
        this.#job.subscribe(() => {
            const { value, busy } = this.#job;
            const shown = value && !busy ? showPrediction(value, store.state.pathEnd !== null) : [];
            refill(result, jobStatus(this.#job), ...shown);
        });
        this.#add();
        this.element = section('What if', this.#form, result);
        store.follow(['whatIf'], ({ whatIf }) => this.#fill(whatIf));
        store.subscribe(['whatIf', 'pathEnd', 'panel'], () => this.predict());
    }

    /** @param {Map<string, string>} targets to suggest, by their labels; any other may be typed */
    offer(targets) {
        this.#targets = targets;
        const values = [...new Set(targets.values())];
        this.#choices.replaceChildren(...values.map((value) => element('option', { value })));
    }

    /** Answers the state's what-if, once the tab is open and unless the form has moved on. */
    predict() {
        const { store, panel, timeline } = this.#viewer;
        const { whatIf: scale } = store.state;
        const { end } = pathOf(this.#viewer).query;
        const query = { scale, end, ...loopQuery(this.#viewer) };
        if (!scale.length || !this.#shows(scale)) this.#job.clear();
        else if (panel.open === PATH_TAB) timeline.busyWith(this.#job.ask(query));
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
            (this.#changes[0] ?? this.#add()).target.focus();
            this.#submit();
        };
        node.append(iconButton('close', 'Remove this change', remove));
        this.#changes.push(change);
        this.#list.append(node);
        return change;
    }

    /** The form's changes, each as TARGET=FACTOR. */
    #typed() {
        return this.#changes
            .filter(({ target, factor }) => target.value.trim() && factor.value)
            .map(({ target, factor }) => `${target.value.trim()}=${Number(factor.value)}`);
    }

    /** @param {string[]} scales */
    #shows(scales) {
        return SCALES.write(this.#typed()) === SCALES.write(scales);
    }

    /** A label gives way to its target, so that a link does not depend on which tables showed. */
    #submit() {
        for (const { target } of this.#changes)
            target.value = this.#targets.get(target.value.trim()) ?? target.value;
        this.#viewer.store.update({ whatIf: this.#typed() });
        this.predict();
    }

    /** @param {string[]} scales */
    #fill(scales) {
        if (this.#shows(scales)) return;
        this.#changes = [];
        this.#list.replaceChildren();
        for (const scale of scales) {
            const { target, factor } = this.#add();
            const sign = scale.lastIndexOf('=');
            target.value = scale.slice(0, sign);
            factor.value = scale.slice(sign + 1);
        }
        if (!scales.length) this.#add();
    }
}
