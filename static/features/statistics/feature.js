// The tab of statistics, for the run or the region.

import { Job } from '../../core/data/job.js';
import { aside, caution, jobStatus, refill } from '../../core/panel/parts.js';
import { describeTracks, NO_REGION, takeRegion } from '../../core/region.js';
import { field, TEXT } from '../../core/state/fragment.js';
import { button, element } from '../../util/dom.js';
import { formatKey, formatNumber, formatSpan, spanQuery } from '../../util/format.js';
import { saveCsv } from '../../util/save.js';
import { histogram, searchFor } from './histogram.js';
import { keyOf, nameTable, sortRows, treeTable, visibleRows } from './table.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Values} from '../../core/state/fragment.js' */
/** @import {State} from '../../core/state/store.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {NameRow, Statistics, TreeRow} from './types.js' */

export const style = 'features/statistics/statistics.css';
export const fields = {
    /** One of VIEWS. */
    statisticsView: field('stats', TEXT),
    /** One of KINDS. */
    statisticsKind: field('kinds', TEXT),
    /** The column that orders the table, after "-" if descending. */
    statisticsOrder: field('sort', TEXT),
    /** The row whose histogram shows, as KIND:NAME, and then @LINE if it is of one. */
    statisticsName: field('hist', TEXT),
};

/** @typedef {With<Viewer, typeof fields>} StatisticsViewer */

const ID = 'statistics';
/** A drag must rest this long before the server is asked. */
const SETTLE_MS = 120;
const PAGE_ROWS = 200;
const VIEWS = new Map([
    ['', 'By name'],
    ['lines', 'By line'],
    ['top-down', 'Top-down'],
    ['bottom-up', 'Bottom-up'],
]);
const SINGLE_KINDS =
    'task target_task kernel range construct mapper_call runtime_call meta_task message copy fill partition instance';
const KINDS = new Map([
    ['', 'All activity'],
    ['task,target_task,kernel,range,construct', 'Application'],
    ...SINGLE_KINDS.split(' ').map((kind) => /** @type {const} */ ([kind, formatKey(kind)])),
    ['blocked,ready', 'Waits'],
]);

/** @param {State & Values<typeof fields>} state */
function queryOf({ region, regionTracks, statisticsView, statisticsKind }) {
    return {
        view: VIEWS.has(statisticsView) ? statisticsView : '',
        kind: KINDS.has(statisticsKind) ? statisticsKind : '',
        ...spanQuery(region),
        tracks: regionTracks.join(),
    };
}

/**
 * @param {StatisticsViewer} viewer
 * @param {'statisticsView' | 'statisticsKind'} field
 * @param {string} label
 * @param {Map<string, string>} choices
 */
function chooser({ store }, field, label, choices) {
    const options = [...choices].map(([value, title]) => element('option', { value }, title));
    const select = element('select', { 'aria-label': label }, ...options);
    select.addEventListener('change', () => store.update({ [field]: select.value }));
    store.follow([field], (state) => {
        select.value = choices.has(state[field]) ? state[field] : '';
    });
    return select;
}

/**
 * Says what the tab is about, the whole run or the region, with a link that switches to the other.
 * @param {Viewer} viewer
 */
function regionControl(viewer) {
    const { store } = viewer;
    const control = element('span', { class: 'scope' });
    const hint = element('span', { class: 'muted' }, 'Ctrl+drag on the timeline, or');
    const take = button({ class: 'link' }, () => takeRegion(viewer), 'use the view');
    const widen = button({ class: 'link' }, () => store.update(NO_REGION), 'Whole run');
    store.follow(['region', 'regionTracks'], (state) => {
        const { region, regionTracks } = state;
        const times = region ? formatSpan(region) : 'All times';
        if (region || regionTracks.length)
            refill(control, `${times}, ${describeTracks(state)}`, widen);
        else refill(control, 'The whole run.', hint, take);
    });
    return control;
}

/** @param {Statistics} answer */
function whyEmpty({ view }) {
    return `Nothing of this kind ${view === 'lines' ? 'with a source line ' : ''}ran here.`;
}

class StatisticsTab {
    #viewer;
    /** @type {Job<Statistics>} */
    #job;
    /** @type {Statistics | null} */
    #shown = null;
    #limit = PAGE_ROWS;
    /** @type {Set<number>} Places among a tree's rows. */
    #unfolded = new Set();
    #status = element('span', { class: 'status', role: 'status' });
    /** @type {Job<void>} */
    #download;
    #list = element('div', { class: 'list' });
    #side = element('div', { class: 'side' });
    #body = element('div', { class: 'body' }, this.#list, this.#side);

    /** @param {StatisticsViewer} viewer */
    constructor(viewer) {
        const { store, data } = viewer;
        this.#viewer = viewer;
        this.#job = new Job(data.client, '/statistics');
        this.#download = new Job(data.client, '/statistics');
        const view = chooser(viewer, 'statisticsView', 'View', VIEWS);
        const kinds = chooser(viewer, 'statisticsKind', 'Kinds', KINDS);
        const bar = element(
            'header',
            {},
            view,
            kinds,
            regionControl(viewer),
            this.#status,
            button({ class: 'plain' }, () => this.#save(), 'Download CSV'),
        );
        this.content = element('div', { class: 'statistics' }, bar, this.#body);

        this.#job.subscribe(() => this.#showAnswer());
        this.#download.subscribe(() => this.#showAnswer());
        store.subscribe(
            ['panel', 'region', 'regionTracks', 'statisticsView', 'statisticsKind'],
            () => this.update(),
        );
        store.subscribe(['statisticsOrder', 'statisticsName'], () => this.#showRows());
    }

    update() {
        const { store, panel, timeline } = this.#viewer;
        if (panel.open !== ID) {
            if (this.#job.busy) this.#job.clear();
            return;
        }
        const query = queryOf(store.state);
        timeline.busyWith(this.#job.ask(query, store.state.region ? SETTLE_MS : 0));
    }

    #save() {
        const { store, data, timeline } = this.#viewer;
        const query = { ...queryOf(store.state), format: 'csv' };
        const saving = this.#download.start(async (signal) => {
            const file = await data.client.download('/statistics', query, undefined, signal, 'GET');
            saveCsv(file, 'statistics.csv');
        });
        timeline.busyWith(saving);
    }

    #showAnswer() {
        const job = this.#job;
        const cancel = job.progress && button({ class: 'link' }, () => job.clear(), 'Cancel');
        const again = button({ class: 'link' }, () => this.update(), 'Try again');
        const hasNothing = !job.busy && !job.value;
        const cancelled = hasNothing && !job.error && aside('Cancelled.');
        const { error } = this.#download;
        const failure = error ? caution(`Not downloaded: ${error}`) : null;
        refill(this.#status, jobStatus(job), cancel, cancelled, hasNothing && again, failure);
        this.#body.classList.toggle('stale', job.busy);
        if (job.value === this.#shown) return;
        this.#shown = job.value;
        this.#limit = PAGE_ROWS;
        this.#unfolded.clear();
        this.#showRows();
    }

    #showRows() {
        const answer = this.#shown;
        const focused = /** @type {HTMLElement | null} */ (this.#list.querySelector(':focus'));
        this.#side.replaceChildren();
        if (!answer) this.#list.replaceChildren();
        else if (!answer.rows.length) this.#list.replaceChildren(aside(whyEmpty(answer)));
        else if (answer.view === 'names' || answer.view === 'lines') this.#showNames(answer.rows);
        else this.#showTree(answer);
        if (!focused) return;
        const buttons = [...this.#list.querySelectorAll('button')];
        buttons.find(({ dataset }) => dataset.focus === focused.dataset.focus)?.focus();
    }

    /** @param {NameRow[]} rows */
    #showNames(rows) {
        const { statisticsOrder, statisticsName } = this.#viewer.store.state;
        const sorted = sortRows(rows, statisticsOrder);
        const chosen = sorted.find((row) => keyOf(row) === statisticsName) ?? sorted[0];
        this.#fill(nameTable(this.#viewer, sorted.slice(0, this.#limit), chosen), rows.length);
        this.#side.append(histogram(this.#viewer, chosen));
    }

    /** @param {{view: string, rows: TreeRow[]}} tree */
    #showTree(tree) {
        const unfolded = this.#unfolded;
        const places = visibleRows(tree.rows, unfolded);
        const table = treeTable(this.#viewer, tree, places.slice(0, this.#limit), {
            unfolded,
            search: (row) => searchFor(this.#viewer, row),
            toggle: (place) => {
                if (!unfolded.delete(place)) unfolded.add(place);
                this.#showRows();
            },
        });
        this.#fill(table, places.length);
    }

    /**
     * @param {HTMLElement} table
     * @param {number} count of all its rows, shown or not
     */
    #fill(table, count) {
        const extend = () => {
            this.#limit *= 2;
            this.#showRows();
        };
        const text = `Show more of ${formatNumber(count)} rows`;
        const more = button({ class: 'link', 'data-focus': 'more' }, extend, text);
        this.#list.replaceChildren(table, count > this.#limit ? more : '');
    }
}

/** @param {StatisticsViewer} viewer */
export function mount(viewer) {
    const { panel, commands } = viewer;
    const tab = new StatisticsTab(viewer);
    panel.add({ id: ID, title: 'Statistics', content: tab.content, opensOn: 'region' });
    tab.update();
    const showView = () => {
        takeRegion(viewer);
        viewer.store.update({ panel: ID });
    };
    commands.add('Statistics', [
        [['i'], 'Open them', () => panel.toggle(ID)],
        [['v'], 'Of the ruler, or else the view', showView],
    ]);
}
