// The SQL console. A link can fill in its query, but only the user runs it.

import { Job } from '../../core/data/job.js';
import { Editor } from '../../core/panel/editor.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, caution, jobStatus, linkInto, refill } from '../../core/panel/parts.js';
import { field, TEXT } from '../../core/state/fragment.js';
import { button, element, table } from '../../util/dom.js';
import { formatCount } from '../../util/format.js';
import { fileStem, saveCsv } from '../../util/save.js';
import { EXAMPLES } from './examples.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/sql/sql.css';
export const needsServer = true;
export const fields = { sql: field('sql', TEXT) };

/** @typedef {With<Viewer, typeof fields>} SqlViewer */
/** @typedef {string | number | null} Cell */

/**
 * @typedef {object} QueryAnswer
 * @property {{name: string, is_interval: boolean}[]} columns
 * @property {Cell[][]} rows
 * @property {string | null} next
 * @property {string} sql that it answers, which the editor may no longer hold
 */

/** @typedef {{name: string, summary: string, columns: string[]}} Table */

const ID = 'sql';
const MAX_CELL_LENGTH = 2000;
/** No longer query can run, and browsers refuse an address that is far longer. */
const MAX_QUERY_LENGTH = 64 * 1024;
const TOO_LONG = 'This query is over 64 KiB. It cannot run, and no link, view or reload keeps it.';
const CSV_QUERY = { format: 'csv', timeout_ms: 60_000 };

/**
 * @param {SqlViewer} viewer
 * @param {Cell} value
 * @param {boolean} isInterval
 */
function cellOf(viewer, value, isInterval) {
    if (value === null) return element('td', { class: 'muted' }, 'NULL');
    if (typeof value === 'string') {
        const isLong = value.length > MAX_CELL_LENGTH;
        return element('td', {}, isLong ? `${value.slice(0, MAX_CELL_LENGTH)}…` : value);
    }
    const text = String(value);
    const isLink = isInterval && Number.isInteger(value) && value > 0;
    const content = isLink ? linkInto(viewer, value, text, 'Show it in the timeline') : text;
    return element('td', { class: 'number' }, content);
}

/**
 * @param {SqlViewer} viewer
 * @param {QueryAnswer} answer
 */
function tableOf(viewer, { columns, rows }) {
    const headings = columns.map(({ name }, place) => {
        const isNumber = rows.some((row) => typeof row[place] === 'number');
        return element('th', { scope: 'col', class: isNumber ? 'number' : '' }, name);
    });
    const lines = rows.map((row) =>
        row.map((value, place) => cellOf(viewer, value, columns[place].is_interval)),
    );
    return table(headings, lines, { class: 'listing' });
}

/** @param {QueryAnswer} answer */
function countOf({ rows, next }) {
    const count = formatCount(rows.length, 'row');
    return aside(next === null ? count : `The first ${count}; there are more.`);
}

/** @param {Table} table */
function describeTable({ name, summary, columns }) {
    const title = element('summary', { title: summary }, name);
    return element('details', {}, title, aside(summary), element('code', {}, columns.join(', ')));
}

class SqlTab {
    #viewer;
    /** @type {Job<QueryAnswer>} */
    #job;
    /** @type {QueryAnswer | null} */
    #shown = null;
    #warnsOfLength = false;
    /** @type {Job<void>} */
    #download;
    #editor = new Editor(
        {
            'aria-label': 'SQL query',
            placeholder: 'SELECT … FROM named_intervals\n\nCtrl+Enter runs it.',
        },
        () => this.#followEditor(),
    );
    #status = element('div', { class: 'status', role: 'status' });
    #rows = element('div', { class: 'rows', tabindex: '0' });
    #schema = element('section', { class: 'tables', 'aria-label': 'Tables' });

    /** @param {SqlViewer} viewer */
    constructor(viewer) {
        const { store, data } = viewer;
        this.#viewer = viewer;
        this.#job = new Job(data.client, '/query');
        this.#download = new Job(data.client, '/query');
        const { area, undoButton, redoButton } = this.#editor;
        const run = button({ class: 'plain', title: 'Ctrl+Enter' }, () => this.#run(), 'Run');
        const bar = element('header', {}, run, this.#exampleChooser(), undoButton, redoButton);
        const input = element('div', { class: 'input' }, bar, area);
        const output = element('div', { class: 'output' }, this.#status, this.#rows);
        this.content = element('div', { class: 'sql' }, input, output, this.#schema);

        area.addEventListener('input', () => this.#storeQuery());
        area.addEventListener('keydown', (event) => {
            if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
            event.preventDefault();
            this.#run();
        });
        this.#job.subscribe(() => this.#showAnswer());
        this.#download.subscribe(() => this.#showAnswer());
        store.follow(['sql'], ({ sql }) => {
            if (sql === this.#editor.text) return;
            // A view or a link that has no query leaves the one that is there.
            if (sql) {
                this.#editor.replace(sql);
                this.#clear();
            } else {
                this.#storeQuery();
            }
        });
        const schema = new Inquiry(viewer.timeline, this.#schema);
        const listTables = async () => {
            const { tables } = await data.client.get('/schema');
            return [element('h3', {}, 'Tables'), ...tables.map(describeTable)];
        };
        store.follow(['panel'], ({ panel }) => panel === ID && schema.ask('tables', listTables));
    }

    #exampleChooser() {
        const titles = ['Examples…', ...EXAMPLES.map(({ title }) => title)];
        const options = titles.map((title) => element('option', {}, title));
        const select = element('select', { 'aria-label': 'Examples' }, ...options);
        select.addEventListener('change', () => {
            this.#editor.replace(EXAMPLES[select.selectedIndex - 1].sql);
            select.selectedIndex = 0;
            this.#run();
        });
        return select;
    }

    #isTooLong() {
        return this.#editor.text.length > MAX_QUERY_LENGTH;
    }

    #storeQuery() {
        this.#viewer.store.update({ sql: this.#isTooLong() ? '' : this.#editor.text });
        if (this.#isTooLong() !== this.#warnsOfLength) this.#showAnswer();
    }

    #followEditor() {
        this.#storeQuery();
        this.#clear();
    }

    #clear() {
        this.#job.clear();
        this.#download.clear();
        this.#showAnswer();
    }

    #run() {
        const { data, timeline } = this.#viewer;
        const sql = this.#editor.text;
        this.#storeQuery();
        this.#download.clear();
        // A POST is not sent again when a lost server comes back, which suits a costly query.
        const running = this.#job.start(async (signal) => ({
            ...(await data.client.send('POST', '/query', { sql }, signal)),
            sql,
        }));
        timeline.busyWith(running);
    }

    /** @param {QueryAnswer} answer */
    #downloadButton({ sql }) {
        const { client, profile } = this.#viewer.data;
        const start = () =>
            this.#download.start(async (signal) => {
                const file = await client.download('/query', CSV_QUERY, { sql }, signal);
                saveCsv(file, `${fileStem(profile.name)}-query.csv`);
            });
        const title = 'Every row of this result, for a spreadsheet';
        return button({ class: 'link', title }, start, 'Download CSV');
    }

    #statusParts() {
        const busy = [this.#job, this.#download].find((job) => job.busy);
        if (busy) return [jobStatus(busy), button({ class: 'link' }, () => busy.clear(), 'Cancel')];
        const answer = this.#job.value;
        if (!answer) return [jobStatus(this.#job)];
        const { error } = this.#download;
        const failure = error ? caution(`Not downloaded: ${error}`) : null;
        return [countOf(answer), this.#downloadButton(answer), failure];
    }

    #showAnswer() {
        const job = this.#job;
        this.#warnsOfLength = this.#isTooLong();
        refill(
            this.#status,
            ...this.#statusParts(),
            this.#warnsOfLength ? caution(TOO_LONG) : null,
        );
        this.#rows.classList.toggle('stale', job.busy);
        if (job.value === this.#shown) return;
        this.#shown = job.value;
        refill(this.#rows, job.value && tableOf(this.#viewer, job.value));
    }
}

/** @param {SqlViewer} viewer */
export function mount(viewer) {
    viewer.panel.add({ id: ID, title: 'SQL', content: new SqlTab(viewer).content });
}
