// The critical path that the state asks for, and what has been worked out about it.

import { Job } from '../../core/data/job.js';
import { PathSteps, subjectOf } from './steps.js';

/** @import {PathSummary, Slack, Step} from './types.js' */
/** @import {ProfileData} from '../../core/data/profile-data.js' */
/** @import {Selection} from '../../core/state/selection.js' */
/** @import {Store} from '../../core/state/store.js' */

export class CriticalPath {
    /** @type {PathSteps} */
    steps;
    /** @type {Job<PathSummary>} Of the whole path. */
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

    /**
     * @param {Store} store
     * @param {ProfileData} data
     * @param {Selection} selection
     */
    constructor(store, data, selection) {
        this.#store = store;
        this.#data = data;
        this.#selection = selection;
        this.summary = new Job(data.client, '/critical-path/steps');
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
            const slack = await this.#data.client.slack(signal);
            this.slackIsStored = true;
            await this.#selection.refresh();
            return slack;
        });
    }

    #open() {
        const { client, listener } = this.#data;
        const { query } = this;
        const steps = new PathSteps(client, listener, query);
        steps.outline.subscribe(listener.arrived);
        this.#visited = null;
        this.summary.clear();
        this.summary.start(async (signal) => {
            const [passes] = await Promise.all([client.passes(), steps.loaded]);
            signal.throwIfAborted();
            if (steps.outline.error) throw new Error(steps.outline.error);
            const stored = passes.filter((pass) => pass.stored).map(({ name }) => name);
            this.slackIsStored ||= stored.includes('slack');
            // What was selected while the path was being found lacks its time on the path.
            if (!stored.includes('critical-path')) await this.#selection.refresh();
            return client.pathSummary(query, signal);
        });
        return steps;
    }
}
