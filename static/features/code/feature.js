// The Code tab: the program's own lines, with their costs. It follows the region's times.

import { Job } from '../../core/data/job.js';
import { aside, caution, jobStatus, refill } from '../../core/panel/parts.js';
import { field, TEXT } from '../../core/state/fragment.js';
import { button, element, table } from '../../util/dom.js';
import { formatDuration, formatPercent, formatSource, spanQuery } from '../../util/format.js';
import { detailButtons } from '../details/feature.js';
import { loopQuery } from '../iterations/feature.js';
import { lineActions } from '../overview/feature.js';
import { showListing } from './listing.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Costs, Listing} from './types.js' */

export const style = 'features/code/code.css';
export const fields = {
    /** The source line that is marked; "" is the costliest. */
    code: field('code', TEXT),
};

/** @typedef {With<Viewer, typeof fields>} CodeViewer */

const SETTLE_MS = 150;
const WHY_NO_CODE = {
    absent: 'To see the code itself, start critline serve with --source-root DIR.',
    exported: 'An export holds the costs of lines, but not the code itself.',
    withheld:
        'The code itself is only for whoever opened the URL that critline printed, and for share ' +
        'links that were made to show it.',
};

/**
 * The file and line of "app/heat.py:11" or "solve.cc:12:3"; null for any other source.
 * @param {string} source
 */
function placeOf(source) {
    const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(source) ?? [];
    return Number(line) ? { file, line: Number(line) } : null;
}

/**
 * A button that opens a line in this tab; null for a source that is no line of a file.
 * @param {CodeViewer} viewer
 * @param {string} source
 * @param {string} text
 */
function codeLink({ store }, source, text) {
    if (!placeOf(source)) return null;
    const open = () => store.update({ panel: 'code', code: source });
    return button({ class: 'link', title: `Show the code at ${source}` }, open, text);
}

class CodeTab {
    id = 'code';
    title = 'Code';
    followsRegion = true;

    #viewer;
    /** @type {Job<Costs>} */
    #costs;
    /** @type {Job<{listing: Listing}>} */
    #file;
    #ranking = element('div', { class: 'ranking' });
    #listing = element('div', { class: 'file' });
    content = element('div', { class: 'code-tab' }, this.#ranking, this.#listing);

    /** @param {CodeViewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        this.#costs = new Job(viewer.data.client, '/code');
        this.#file = new Job(viewer.data.client, '/code');
        this.#costs.subscribe(() => this.#show());
        this.#file.subscribe(() => this.#showFile());
    }

    get #chosen() {
        const costliest = this.#costs.value?.lines.find(({ file }) => file);
        return this.#viewer.store.state.code || (costliest?.source ?? '');
    }

    update() {
        const { panel, store, timeline } = this.#viewer;
        if (panel.open !== this.id) return;
        const { region } = store.state;
        const query = { ...spanQuery(region), ...loopQuery(this.#viewer) };
        timeline.busyWith(this.#costs.ask(query, region ? SETTLE_MS : 0));
        this.#show();
    }

    #show() {
        const costs = this.#costs.value;
        const file = placeOf(this.#chosen)?.file;
        refill(this.#ranking, jobStatus(this.#costs), costs && this.#rank(costs));
        if (costs?.code === 'shown' && file)
            this.#viewer.timeline.busyWith(this.#file.ask({ file, ...loopQuery(this.#viewer) }));
        this.#showFile();
    }

    /** @param {Costs} costs */
    #rank({ per, whole_ns: whole, lines }) {
        const { region } = this.#viewer.store.state;
        if (!lines.length)
            return aside(`The logs give no source line for the path${region ? ' there' : ''}.`);
        const chosen = this.#chosen;
        const rows = lines.map(({ source, ns }) => {
            const link =
                codeLink(this.#viewer, source, formatSource(source)) ?? element('span', {}, source);
            link.ariaCurrent = String(source === chosen);
            return [link, formatDuration(ns), formatPercent(ns / whole)];
        });
        const extent = region ? 'On the region’s path' : 'On the path';
        const headings = ['Line', per === 'iteration' ? 'Each iteration' : extent, 'Share'];
        return table(headings, rows, { class: 'listing', 'aria-label': 'Costliest lines' });
    }

    #showFile() {
        const costs = this.#costs.value;
        const place = placeOf(this.#chosen);
        const listing = this.#file.value?.listing;
        if (!costs || !place) refill(this.#listing);
        else if (costs.code !== 'shown') refill(this.#listing, aside(WHY_NO_CODE[costs.code]));
        else if (this.#file.error) refill(this.#listing, caution(this.#file.error));
        else if (listing?.file !== place.file) refill(this.#listing, aside('Loading…'));
        else refill(this.#listing, ...showListing(this.#viewer, costs, listing, place.line));
        const marked = this.#listing.querySelector('[aria-current="true"]');
        marked?.scrollIntoView({ block: 'center', inline: 'start' });
    }
}

/** @param {CodeViewer} viewer */
export function mount(viewer) {
    const tab = new CodeTab(viewer);
    viewer.panel.add(tab);
    viewer.store.follow(['panel', 'code', 'region'], () => tab.update());
    lineActions.push((source) => codeLink(viewer, source, 'Code'));

    const selected = () => viewer.selection.current?.interval.source ?? '';
    const open = () => viewer.store.update({ panel: tab.id, code: selected() });
    const offer = button({ class: 'plain', title: 'Show its source line' }, open, 'Code');
    const showOffer = () => {
        offer.hidden = !placeOf(selected());
    };
    viewer.selection.subscribe(showOffer);
    showOffer();
    detailButtons.push(offer);
}
