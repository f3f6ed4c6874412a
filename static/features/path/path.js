// The critical path that the state asks for, and what has been worked out about it.

import { Job } from '../../core/data/job.js';
import { PathSteps, STEPS_ROUTE, subjectOf } from './steps.js';

/** @import {PathStage} from './feature.js' */
/** @import {PathSummary, Slack, Step} from './types.js' */

export class CriticalPath {
    /** @type {PathSteps} */
    steps;
    /** @type {Job<PathSummary>} The whole path's totals. It waits for `steps`, and has their progress. */
    summary;
    /** @type {Job<Slack>} */
    slack;
    /** Whether the server has the slack already, so that asking costs nothing. */
    slackIsStored = false;

    #store;
    #data;
    #selection;
    /** @type {Step | null} */
    #visited = null;

    /** @param {PathStage} stage */
    constructor({ store, data, selection }) {
        this.#store = store;
        this.#data = data;
        this.#selection = selection;
        this.summary = new Job(data.client, STEPS_ROUTE);
        this.slack = new Job(data.client, '/results/slack');
        this.steps = this.#open();
        store.subscribe(['fullPath', 'pathEnd'], () => {
            this.steps.outline.clear();
            this.steps = this.#open();
        });
    }

    get busy() {
        return this.steps.busy || this.summary.busy || this.slack.busy;
    }

    get query() {
        const { fullPath, pathEnd } = this.#store.state;
        return { scope: fullPath ? 'full' : 'application', end: pathEnd ?? '' };
    }

    /** The step last visited, for as long as its interval stays selected. */
    get cursor() {
        const step = this.#visited;
        return step && subjectOf(step) === this.#store.state.selection ? step : null;
    }

    set cursor(step) {
        this.#visited = step;
    }

    async findSlack() {
        if (this.slack.busy || this.slack.value) return;
        await this.slack.start(async (signal) => {
            const slack = await this.#data.client.get('/results/slack', {}, signal);
            await this.#showStoredFacts();
            return slack;
        });
    }

    #open() {
        const { client, listener } = this.#data;
        const { query } = this;
        const steps = new PathSteps(this.#data, query);
        steps.outline.subscribe(listener.arrived);
        this.#visited = null;
        this.summary.clear();
        this.summary.start(async (signal) => {
            await steps.loaded;
            signal.throwIfAborted();
            if (steps.outline.error) throw new Error(steps.outline.error);
            const [summary] = await Promise.all([
                client.get('/critical-path', { ...query, limit: 1 }, signal),
                this.#showStoredFacts(),
            ]);
            return summary;
        });
        return steps;
    }

    /** Adds to the details what the passes have found by now: the time on the path, and the slack. */
    async #showStoredFacts() {
        /** @type {{passes: {name: string, stored: boolean, gives: {facts: string[]}}[]}} */
        const { passes } = await this.#data.client.get('/passes');
        const stored = passes.filter((pass) => pass.stored);
        this.slackIsStored = stored.some(({ name }) => name === 'slack');
        await this.#selection.showFacts(stored.flatMap(({ gives }) => gives.facts));
    }
}
