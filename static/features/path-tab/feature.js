// The panel's tab for the critical path: where its time went, and what would shorten it.

import { Job } from '../../core/data/job.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { jobStatus, linkTo, refill } from '../../core/panel/parts.js';
import { field, flag } from '../../core/state/fragment.js';
import { theme } from '../../shell/theme.js';
import { button, element } from '../../util/dom.js';
import { spanQuery } from '../../util/format.js';
import { detailButtons } from '../details/feature.js';
import { PATH_TAB, pathOf, togglePathEnd } from '../path/feature.js';
import { clockSection, explainedSection, slackSection } from './facts.js';
import { targetsOf, totalSections } from './totals.js';
import { SCALES, WhatIf } from './what-if.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {PathSummary} from '../path/types.js' */

export const style = 'features/path-tab/path-tab.css';
export const fields = {
    /** Whether the totals are those of the window. */
    pathInWindow: field('totals', flag('window')),
    /** The changes that the what-if predicts, each as TARGET=FACTOR. */
    whatIf: field('whatif', SCALES, { isMove: true }),
};

/** @typedef {With<Viewer, typeof fields & typeof import('../path/feature.js').fields>} PathViewer */

const SETTLE_MS = 200;
/** Up to this many intervals, slack is quick enough to be found without asking. */
const SMALL_RUN = 250000;

/**
 * Two buttons, of which the second sets a flag and the first clears it.
 * @param {PathViewer} viewer
 * @param {'fullPath' | 'pathInWindow'} key
 * @param {string} label
 * @param {[string, string]} texts
 */
function choice({ store }, key, label, texts) {
    const buttons = texts.map((text, i) => button({}, () => store.update({ [key]: i > 0 }), text));
    store.follow([key], (state) => {
        buttons.forEach((node, i) => (node.ariaPressed = String(i === Number(state[key]))));
    });
    return element('span', { class: 'choice', role: 'group', 'aria-label': label }, ...buttons);
}

/** @param {PathViewer} viewer */
function endControl(viewer) {
    const { store, data } = viewer;
    const name = element('span');
    const toggle = button({ class: 'plain' }, () => togglePathEnd(viewer));
    store.follow(['selection', 'pathEnd'], ({ selection, pathEnd }) => {
        const undoes = pathEnd !== null && (selection === null || selection === pathEnd);
        toggle.textContent = undoes ? 'End with the run' : 'End at the selection';
        toggle.disabled = selection === null && pathEnd === null;
    });
    store.follow(['pathEnd'], async ({ pathEnd }) => {
        name.replaceChildren();
        // The path's own request reports an end that does not exist.
        const end = pathEnd && (await data.client.interval(pathEnd).catch(() => null));
        if (end && end.id === store.state.pathEnd)
            name.replaceChildren('Ends with ', linkTo(viewer, end.id, end));
    });
    return [toggle, name];
}

class PathTab {
    whatIf;
    #viewer;
    #path;
    /** @type {Job<PathSummary>} */
    #inWindow;
    #clockInquiry;
    /** @type {PathSummary | null} */
    #shown = null;
    #status = element('span', { class: 'status' });
    #explained = element('div');
    #totals = element('div', { class: 'totals' });
    #slack = element('div');
    #clocks = element('div');

    /** @param {PathViewer} viewer */
    constructor(viewer) {
        const { store, data } = viewer;
        const path = pathOf(viewer);
        this.#path = path;
        this.#viewer = viewer;
        this.whatIf = new WhatIf(viewer);
        this.#inWindow = new Job(data.client, '/critical-path');
        this.#clockInquiry = new Inquiry(viewer.timeline, this.#clocks);
        const header = element(
            'header',
            {},
            choice(viewer, 'fullPath', 'Scope', ['Application', 'With the runtime']),
            choice(viewer, 'pathInWindow', 'Totals of', ['Whole path', 'Visible window']),
            ...endControl(viewer),
            this.#status,
        );
        const cards = [this.#explained, this.#totals, this.#slack, this.#clocks];
        const body = element('div', { class: 'cards' }, ...cards);
        this.content = element('div', { class: 'path-tab' }, header, body, this.whatIf.element);

        store.subscribe(['panel', 'window', 'pathInWindow'], () => this.update());
        path.summary.subscribe(() => this.update());
        this.#inWindow.subscribe(() => this.#showSummary());
        path.slack.subscribe(() => this.#showSlack());
        this.#showSlack();
        theme.subscribe(() => {
            this.#shown = null;
            this.#showSummary();
        });
    }

    /** The job whose totals show. Those of the window wait until the path has been found. */
    get #job() {
        const { summary } = this.#path;
        return this.#viewer.store.state.pathInWindow && summary.value ? this.#inWindow : summary;
    }

    /** Asks for what the tab lacks, if it is open. */
    update() {
        const { panel, data, camera, timeline } = this.#viewer;
        const path = this.#path;
        const isOpen = panel.open === PATH_TAB;
        if (isOpen && this.#job === this.#inWindow) {
            const query = { ...path.query, ...spanQuery(camera.window), limit: 1 };
            timeline.busyWith(this.#inWindow.ask(query, SETTLE_MS));
        } else if (this.#inWindow.busy || this.#inWindow.value) {
            this.#inWindow.clear();
        }
        if (!isOpen) return;
        this.#showSummary();
        const { nodes, interval_count: count } = data.profile;
        const isCheap = path.slackIsStored || count <= SMALL_RUN;
        if (path.summary.value && isCheap && !path.slack.error) path.findSlack();
        if (nodes.length === 1) return;
        this.#clockInquiry.ask('clocks', async () => [
            clockSection(nodes, await data.client.get('/results/clock')),
        ]);
    }

    #showSummary() {
        const viewer = this.#viewer;
        const job = this.#job;
        const summary = job.value;
        refill(this.#status, jobStatus(job));
        for (const card of [this.#explained, this.#totals])
            card.classList.toggle('stale', job.busy);
        if (summary === this.#shown || (!summary && job.busy)) return;
        this.#shown = summary;
        const scale = (/** @type {string} */ target) => this.whatIf.include(target);
        refill(this.#explained, summary && explainedSection(summary));
        refill(this.#totals, ...(summary ? totalSections(viewer, summary, scale) : []));
        if (summary) this.whatIf.offer(targetsOf(summary));
    }

    #showSlack() {
        refill(this.#slack, slackSection(this.#viewer));
    }
}

/** @param {PathViewer} viewer */
export function mount(viewer) {
    const { panel, commands, store } = viewer;
    const tab = new PathTab(viewer);
    panel.add({ id: PATH_TAB, title: 'Critical path', content: tab.content });
    tab.update();
    tab.whatIf.predict();
    const pathToIt = () => store.update({ pathEnd: store.state.selection, panel: PATH_TAB });
    detailButtons.push(button({ class: 'plain' }, pathToIt, 'Path to it'));
    commands.add('Critical path', [
        [['o'], 'Open its totals and what-if', () => panel.toggle(PATH_TAB)],
    ]);
}
