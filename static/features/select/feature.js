// The Select tab: a query, as in docs/selection.md, and the names that it chooses, listed and lit.

import { Job } from '../../core/data/job.js';
import { Editor } from '../../core/panel/editor.js';
import {
    cancellableStatus,
    caution,
    exampleList,
    jobStatus,
    refill,
} from '../../core/panel/parts.js';
import { field, TEXT } from '../../core/state/fragment.js';
import { addChip } from '../../core/toolbar.js';
import { button, element, table } from '../../util/dom.js';
import { formatDuration, formatNumber } from '../../util/format.js';
import { searchForName, SearchLights } from '../search/feature.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/select/select.css';
export const needsServer = true;
export const fields = { select: field('select', TEXT) };

/** @typedef {With<Viewer, typeof fields>} SelectViewer */
/** @typedef {{name: string, count: number, total_ns: number, self_ns: number, why: string}} ChosenName */
/** @typedef {{count: number, out_of: number, names: ChosenName[], warnings: {message: string}[]}} Chosen */

const EXAMPLES = [
    ['top(5, "self_ns")', 'the five names with the most time of their own'],
    ['top(3, "critical_path_ns")', 'those that hold up the run most'],
    ['top(1, "self_ns") |> on_call_path_to', 'the hottest, and all that call or launch it'],
    ['by_kind("task") |> slack("<", 1ms)', 'tasks on the critical path, or nearly'],
    ['count(">", 100) & mean_time("<", 100us)', 'short and frequent'],
    ['by_name(".*main.*") |> callees(1)', 'a regex of the whole name, and one call down'],
];
const HEADINGS = ['Name', 'Count', 'Total', 'Self', 'Chosen by'];

class SelectTab {
    id = 'select';
    title = 'Select';

    #viewer;
    #editor = new Editor(
        {
            rows: '1',
            'aria-label': 'Selection query',
            placeholder: 'by_kind("task") |> top(3)    Enter runs it',
        },
        () => this.#fitInput(),
    );
    #input = this.#editor.area;
    #status = element('div', { class: 'status', 'aria-live': 'polite' });
    #results = element('div', { class: 'results' });

    /** @param {SelectViewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        /** @type {Job<Chosen>} */
        this.job = new Job(viewer.data.client, '/selection');
        const run = button({ class: 'plain' }, () => this.#commit(), 'Run query');
        const { undoButton, redoButton } = this.#editor;
        const bar = element(
            'div',
            { class: 'query-bar' },
            this.#input,
            run,
            undoButton,
            redoButton,
            this.#status,
        );
        this.content = element('div', { class: 'query-tab select' }, bar, this.#results);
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
        const { store, timeline } = this.#viewer;
        const query = store.state.select;
        this.#editor.replace(query);
        this.#fitInput();
        this.job.clear();
        if (query.trim()) timeline.busyWith(this.job.ask({ q: query }));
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
        const examples = exampleList(EXAMPLES, (select) => this.#viewer.store.update({ select }));
        refill(this.#results, value?.count ? this.#table(value) : !busy && examples);
    }

    #describe() {
        const { job } = this;
        if (job.busy) return cancellableStatus(job);
        if (!job.value) return [jobStatus(job)];
        const { count, out_of: all, names, warnings } = job.value;
        return [
            element('strong', {}, `${formatNumber(count)} of ${formatNumber(all)} names`),
            names.length < count && `The longest ${names.length} are listed`,
            ...warnings.map(({ message }) => caution(message)),
        ];
    }

    /** @param {Chosen} chosen */
    #table({ names }) {
        const rows = names.map(({ name, count, total_ns: total, self_ns: self, why }) => [
            button(
                { class: 'link', title: `List the intervals of ${name}` },
                () => searchForName(this.#viewer, name),
                name,
            ),
            formatNumber(count),
            formatDuration(total),
            formatDuration(self),
            why,
        ]);
        return table(HEADINGS, rows, { class: 'listing', 'aria-label': 'Chosen names' });
    }
}

/** @param {SelectViewer} viewer */
export function mount(viewer) {
    const { store, panel } = viewer;
    const lights = new SearchLights(viewer, 'select');
    const tab = new SelectTab(viewer);
    panel.add(tab);
    tab.job.subscribe(() => lights.show(tab.job.value ? store.state.select : ''));
    store.follow(['select'], () => tab.run());
    addChip(store, { select: '' }, ({ select }) => select.trim() && `Select: ${select}`);
}
