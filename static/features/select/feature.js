// The select tab: a query in the selection language, and the names that it chooses.

import { Job } from '../../core/data/job.js';
import { button, element } from '../../util/dom.js';
import { formatDuration, formatNumber } from '../../util/format.js';
import { caution, jobStatus, refill } from '../../core/panel/parts.js';

/** @import {Chosen, ChosenName} from '../search/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */

const EXAMPLES = [
    ['top(5, "self_ns")', 'the five names with the most time of their own'],
    ['top(3, "critical_path_ns")', 'those that hold up the run most'],
    ['top(1, "self_ns") |> on_call_path_to', 'the hottest, and all that call or launch it'],
    ['by_kind("task") |> slack("<", 1ms)', 'tasks on the critical path, or nearly'],
    ['count(">", 100) & mean_time("<", 100us)', 'short and frequent'],
    ['by_name(".*main.*") |> callees(1)', 'a regex of the whole name, and one call down'],
];
const HEADINGS = ['Name', 'Count', 'Total', 'Self', 'Chosen by'];

export class SelectTab {
    id = 'select';
    title = 'Select';

    #viewer;
    #input = element('textarea', {
        rows: '1',
        'aria-label': 'Selection query',
        placeholder: 'by_kind("task") |> top(3)    Enter runs it',
        spellcheck: 'false',
    });
    #status = element('div', { class: 'select-status', 'aria-live': 'polite' });
    #results = element('div', { class: 'select-results' });

    /** @param {Viewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        /** @type {Job<Chosen>} */
        this.job = new Job(viewer.data.client, '/selection');
        const run = button({ class: 'plain' }, () => this.#commit(), 'Run query');
        const bar = element('div', { class: 'search-bar' }, this.#input, run, this.#status);
        this.content = element('div', { class: 'select' }, bar, this.#results);
        this.#input.addEventListener('input', () => this.#fitInput());
        this.#input.addEventListener('keydown', (event) => {
            if (event.key === 'Escape') viewer.timeline.canvas.focus();
            if (event.key !== 'Enter' || event.shiftKey) return;
            event.preventDefault();
            this.#commit();
        });
        this.job.subscribe(() => this.#render());
    }

    /** Asks for what the URL's query chooses. */
    run() {
        const { data, store, timeline } = this.#viewer;
        const query = store.state.select;
        if (this.#input.value !== query) this.#input.value = query;
        this.#fitInput();
        this.job.clear();
        if (query.trim())
            timeline.busyWith(this.job.start((signal) => data.client.select(query, signal)));
    }

    #fitInput() {
        this.#input.rows = Math.min(6, this.#input.value.split('\n').length);
    }

    #commit() {
        const { store } = this.#viewer;
        const select = this.#input.value;
        if (select === store.state.select) this.run();
        else store.update({ select });
    }

    #render() {
        const { value, busy, error } = this.job;
        this.#input.ariaInvalid = String(error !== '');
        refill(this.#status, ...this.#describe());
        refill(this.#results, value?.count ? this.#table(value) : !busy && this.#examples());
    }

    #describe() {
        const { job } = this;
        if (job.busy)
            return [jobStatus(job), button({ class: 'plain' }, () => job.clear(), 'Cancel')];
        if (!job.value) return [jobStatus(job)];
        const { count, out_of: all, names, warnings } = job.value;
        return [
            element('strong', {}, `${formatNumber(count)} of ${formatNumber(all)} names`),
            names.length < count && `The longest ${names.length} are listed`,
            ...warnings.map(({ message }) => caution(message)),
        ];
    }

    #examples() {
        const items = EXAMPLES.map(([select, meaning]) => {
            const run = () => this.#viewer.store.update({ select });
            const link = button({ class: 'link' }, run, element('code', {}, select));
            return element('li', {}, link, element('span', { class: 'muted' }, meaning));
        });
        return element('ul', { class: 'select-examples' }, ...items);
    }

    /** @param {ChosenName} chosen */
    #row({ name, count, total_ns: total, self_ns: self, why }) {
        const search = `name="${name.replace(/["\\]/g, '\\$&')}"`;
        const list = () => this.#viewer.store.update({ search, panel: 'search' });
        const cells = [
            button({ class: 'link', title: `List the intervals of ${name}` }, list, name),
            formatNumber(count),
            formatDuration(total),
            formatDuration(self),
            why,
        ];
        return element('tr', {}, ...cells.map((cell) => element('td', {}, cell)));
    }

    /** @param {Chosen} chosen */
    #table({ names }) {
        const head = element('tr', {}, ...HEADINGS.map((title) => element('th', {}, title)));
        return element(
            'table',
            { 'aria-label': 'Chosen names' },
            element('thead', {}, head),
            element('tbody', {}, ...names.map((name) => this.#row(name))),
        );
    }
}
