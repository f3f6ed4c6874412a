// The search tab: the box, the counts, and a page of the matches.

import { standing } from '../../api/standing.js';
import {
    cancellableStatus,
    caution,
    exampleList,
    jobStatus,
    refill,
} from '../../core/panel/parts.js';
import { button, element, table, tableRow } from '../../util/dom.js';
import { formatDuration, formatKey, formatNumber, formatTime } from '../../util/format.js';
import { iconButton } from '../../util/icons.js';
import { reversed } from './list.js';

/** @import {SearchViewer} from './feature.js' */
/** @import {SearchList} from './list.js' */
/** @import {Match, Matches} from './types.js' */

export const SEARCH_TAB = 'search';
const TYPING_PAUSE_MS = 300;

const EXAMPLES = [
    ['copy', 'a part of the name, in any case'],
    ['/^(init|main)/', 'a regex'],
    ['name="main"', 'the whole name'],
    ['kind:task,copy', 'these kinds'],
    ['duration>=1ms', 'also start and stop'],
    ['node:0', 'on one node'],
    ['source:main.py:12', 'from this source line'],
    ['-kind:blocked', 'all but these. Every term must fit'],
];
const EXAMPLES_FOR_SERVER = [
    ['size>1MiB', 'metadata: key:part, key=value, key>number'],
    ['any:main', 'in any metadata'],
    ['slack_ns<1ms', 'on the critical path, or nearly'],
];

export class SearchTab {
    id = SEARCH_TAB;
    title = 'Search';
    input = element('input', {
        type: 'text',
        'aria-label': 'Search',
        placeholder: 'name  /regex/  kind:task  duration>1ms',
        autocomplete: 'off',
        spellcheck: 'false',
    });

    #viewer;
    #list;
    #status = element('div', { class: 'status', 'aria-live': 'polite' });
    #results = element('div', { class: 'results' });
    /** @type {Matches | string | null} What #results holds: a page, or else the query. */
    #shown = null;
    #typing = 0;

    /**
     * @param {SearchViewer} viewer
     * @param {SearchList} list
     */
    constructor(viewer, list) {
        this.#viewer = viewer;
        this.#list = list;
        const bar = element(
            'div',
            { class: 'query-bar' },
            this.input,
            iconButton('back', 'Previous match', () => list.step(-1)),
            iconButton('forward', 'Next match', () => list.step(1)),
            this.#status,
        );
        this.content = element('div', { class: 'query-tab search' }, bar, this.#results);
        this.#mountInput();
        list.job.subscribe(() => this.#render());
        viewer.store.subscribe(['selection', 'panel'], () => this.#markSelection());
    }

    #mountInput() {
        const { store, timeline } = this.#viewer;
        const { input } = this;
        const commit = () => {
            clearTimeout(this.#typing);
            store.update({ search: input.value });
        };
        input.addEventListener('input', () => {
            clearTimeout(this.#typing);
            this.#typing = window.setTimeout(commit, TYPING_PAUSE_MS);
        });
        input.addEventListener('keydown', ({ key, shiftKey }) => {
            if (key !== 'Enter' && key !== 'Escape') return;
            commit();
            if (key === 'Enter') this.#list.step(shiftKey ? -1 : 1);
            else timeline.canvas.focus();
        });
        store.follow(['search'], ({ search }) => {
            clearTimeout(this.#typing);
            if (input.value !== search) input.value = search;
        });
    }

    #render() {
        const { store } = this.#viewer;
        const { job, query } = this.#list;
        this.input.ariaInvalid = String(job.error !== '');
        refill(this.#status, ...this.#describe());
        const shown = job.value ?? query;
        if (shown === this.#shown) return;
        this.#shown = shown;
        const examples = EXAMPLES.concat(standing.role === 'reader' ? [] : EXAMPLES_FOR_SERVER);
        if (job.value) refill(this.#results, ...this.#page(job.value));
        else
            refill(
                this.#results,
                !query && exampleList(examples, (search) => store.update({ search })),
            );
        this.#results.scrollTop = 0;
        this.#markSelection();
    }

    #describe() {
        const { job, query } = this.#list;
        if (job.busy) return cancellableStatus(job);
        if (job.error || !query) return [jobStatus(job)];
        if (!job.value)
            return ['Cancelled', button({ class: 'plain' }, () => this.#list.load(), 'Try again')];
        const { count, total_ns: total, kinds, warnings } = job.value;
        const counted = `${formatNumber(count)} ${count === 1 ? 'match' : 'matches'}`;
        const narrowers = kinds.map(({ kind, count: ofKind }) =>
            button(
                { class: 'badge', title: 'Only this kind' },
                () => this.#viewer.store.update({ search: `${query.trim()} kind:${kind}` }),
                `${formatKey(kind)} ${formatNumber(ofKind)}`,
            ),
        );
        return [
            element('strong', {}, count ? counted : 'No matches'),
            count > 0 && `${formatDuration(total)} in all`,
            ...(kinds.length > 1 ? narrowers : []),
            ...warnings.map(({ message }) => caution(message)),
        ];
    }

    /**
     * @param {string} title
     * @param {string} first the order that a first click gives
     */
    #heading(title, first) {
        const { order } = this.#list;
        const isSorted = order === first || order === reversed(first);
        const next = isSorted ? reversed(order) : first;
        const sort = () => this.#viewer.store.update({ searchOrder: next === 'start' ? '' : next });
        const heading = element('th', {}, button({}, sort, title));
        if (isSorted) heading.ariaSort = order.startsWith('-') ? 'descending' : 'ascending';
        return heading;
    }

    /** @param {Match} match */
    #row({ interval_id: id, name, kind, node, start_ns: start, stop_ns: stop }) {
        const go = () => this.#viewer.navigation.goTo(id);
        const row = tableRow([
            formatTime(start, 1, this.#viewer.camera.run.stop),
            formatDuration(stop - start),
            button({ class: 'link', title: name }, go, name),
            formatKey(kind),
            String(node),
        ]);
        row.dataset.id = String(id);
        row.addEventListener('click', go);
        row.addEventListener('dblclick', () =>
            go().then(() => this.#viewer.navigation.zoomToSelection()),
        );
        return row;
    }

    /** @param {Matches} page */
    #page({ matches, offset, count }) {
        if (!matches.length) return [];
        const headings = [
            this.#heading('Start', 'start'),
            this.#heading('Duration', '-duration'),
            this.#heading('Name', 'name'),
            'Kind',
            'Node',
        ];
        const rows = matches.map((match) => this.#row(match));
        const list = table(headings, rows, { class: 'listing', 'aria-label': 'Matches' });
        if (matches.length === count) return [list];
        const end = offset + matches.length;
        const before = () => this.#list.load(matches[0].interval_id, -1);
        const after = () => this.#list.load(matches[matches.length - 1].interval_id);
        const pager = element(
            'p',
            { class: 'pager muted' },
            `${formatNumber(offset + 1)} to ${formatNumber(end)} of ${formatNumber(count)}`,
            offset > 0 && button({ class: 'plain' }, before, 'Previous page'),
            end < count && button({ class: 'plain' }, after, 'Next page'),
        );
        return [list, pager];
    }

    #markSelection() {
        const id = String(this.#viewer.store.state.selection);
        for (const row of this.#results.querySelectorAll('tr')) {
            row.ariaCurrent = row.dataset.id === id ? 'true' : null;
            if (row.ariaCurrent) row.scrollIntoView({ block: 'nearest' });
        }
    }
}
