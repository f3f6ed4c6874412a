// The Export button and its dialog: the run, or the window on screen, as one page or as a site.

import { Job } from '../../core/data/job.js';
import { aside, caution, jobStatus, refill } from '../../core/panel/parts.js';
import { addTool } from '../../core/toolbar.js';
import { showNotice, showSheet } from '../../shell/shell.js';
import { button, element } from '../../util/dom.js';
import { formatBytes, formatSpan, spanOf, spanQuery } from '../../util/format.js';
import { fileStem, saveFile } from '../../util/save.js';

/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/export/export.css';
export const needsServer = true;

const ROUTE = '/export';

/** A box to tick, with its name and a line that explains it. */
class Choice {
    hint = element('span', { class: 'muted' });

    /**
     * @param {string} group of radio buttons; empty for a check box
     * @param {string} title
     * @param {string} hint
     * @param {boolean} isChosen
     */
    constructor(group, title, hint, isChosen = false) {
        const type = group ? 'radio' : 'checkbox';
        this.input = element('input', { type, name: group, 'aria-label': title });
        this.input.checked = isChosen;
        this.hint.textContent = hint;
        this.label = element('label', {}, this.input, element('span', {}, title), this.hint);
    }
}

/**
 * @param {string} title
 * @param {Choice[]} choices
 */
function choiceGroup(title, ...choices) {
    const labels = choices.map(({ label }) => label);
    return element('fieldset', {}, element('legend', {}, title), ...labels);
}

/** It outlasts its dialog, so an export goes on when that is closed. */
class Exporter {
    #viewer;
    /** @type {Job<{name: string, file: Blob}>} */
    #job;
    #site = new Choice('as', 'A site', 'A zip file to unpack on any web host. For any size.', true);
    #page = new Choice('as', 'One page', 'An HTML file that opens with no server. It loads whole.');
    #run = new Choice('part', 'The whole run', '', true);
    #window = new Choice('part', 'The visible window', '');
    #notes = new Choice('', 'Notes and named views', 'Whoever gets the file can read them.', true);
    #groups = [
        choiceGroup('As', this.#site, this.#page),
        choiceGroup('Of', this.#run, this.#window),
        choiceGroup('With', this.#notes),
    ];
    #action = button({ class: 'plain' }, () => this.#startOrCancel(), 'Download');
    #status = element('div', { role: 'status' });
    button = button(
        { id: 'export-button', class: 'plain owner-only' },
        () => this.#open(),
        'Export',
    );

    /** @param {Viewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        this.#job = new Job(viewer.data.client, ROUTE);
        this.#job.subscribe(() => this.#show());
    }

    #open() {
        const { camera, data, store } = this.#viewer;
        if (!this.#job.busy) {
            this.#job.clear();
            const isZoomed = store.state.window !== null;
            this.#run.hint.textContent = formatSpan(spanOf(data.profile));
            this.#window.hint.textContent = isZoomed
                ? `${formatSpan(camera.window)}. It keeps the run’s path and iterations there.`
                : 'Zoom in first.';
            this.#window.input.disabled = !isZoomed;
            this.#run.input.checked ||= !isZoomed;
        }
        const footer = element('footer', {}, this.#action, this.#status);
        showSheet('export', 'Export', ...this.#groups, footer);
        this.#action.focus();
    }

    #startOrCancel() {
        if (this.#job.busy) {
            this.#job.clear();
            return;
        }
        const { camera, data } = this.#viewer;
        const isSite = this.#site.input.checked;
        const isPart = this.#window.input.checked;
        const query = {
            as: isSite ? 'site' : 'page',
            notes: this.#notes.input.checked ? 'yes' : 'no',
            ...(isPart ? spanQuery(camera.wholeWindow) : {}),
        };
        const name = `${fileStem(data.profile.name)}${isPart ? '-part' : ''}.${isSite ? 'zip' : 'html'}`;
        this.#job.start(async (signal) => {
            const file = await data.client.download(ROUTE, query, undefined, signal);
            saveFile(file, name);
            return { name, file };
        });
    }

    #show() {
        const { busy, error, value } = this.#job;
        for (const group of this.#groups) group.disabled = busy;
        this.#action.textContent = busy ? 'Cancel' : 'Download';
        this.button.textContent = busy ? 'Exporting…' : 'Export';
        const done = value && aside(`Downloaded ${value.name}, ${formatBytes(value.file.size)}.`);
        refill(this.#status, error ? caution(error) : (jobStatus(this.#job) ?? done));
        if (error && !this.#status.isConnected) showNotice(`Not exported: ${error}`);
    }
}

/** @param {Viewer} viewer */
export function mount(viewer) {
    addTool(new Exporter(viewer).button);
}
