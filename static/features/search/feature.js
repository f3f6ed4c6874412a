// Search: its tab and keys, the lit matches, and their marks on the minimap.

import { field, TEXT } from '../../core/state/fragment.js';
import { addChip } from '../../core/toolbar.js';
import { SearchLights } from './lights.js';
import { SearchList } from './list.js';
import { SEARCH_TAB, SearchTab } from './tab.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Span} from '../../util/format.js' */
/** @import {Matches} from './types.js' */

export { SearchLights };
export const style = 'features/search/search.css';
export const fields = {
    /** A query, as in docs/search.md. */
    search: field('q', TEXT),
    /** The column that orders the list, after "-" if descending. */
    searchOrder: field('qsort', TEXT),
};

/** @typedef {With<Viewer, typeof fields>} SearchViewer */

/** @param {string} text becomes one value of a query */
export function quoted(text) {
    return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

/**
 * Opens the tab on the intervals of one name.
 * @param {Viewer} viewer
 * @param {string} name
 * @param {string[]} terms which narrow the search
 */
export function searchForName(viewer, name, ...terms) {
    const search = [`name=${quoted(name)}`, ...terms].join(' ');
    /** @type {SearchViewer} */ (viewer).store.update({ search, panel: SEARCH_TAB });
}

/**
 * The runs of bins that hold a match.
 * @param {Matches} found
 */
function spansOf({ bins, start_ns: start, stop_ns: stop }) {
    /** @param {number} bin */
    const edge = (bin) => start + (bin * (stop - start)) / bins.length;
    /** @type {Span[]} */
    const spans = [];
    bins.forEach((count, bin) => {
        if (count && bins[bin - 1]) spans[spans.length - 1].stop = edge(bin + 1);
        else if (count) spans.push({ start: edge(bin), stop: edge(bin + 1) });
    });
    return spans;
}

/** @param {SearchViewer} viewer */
export function mount(viewer) {
    const { store, panel, minimap, commands } = viewer;
    const list = new SearchList(viewer);
    const lights = new SearchLights(viewer, 'q');
    const tab = new SearchTab(viewer, list);
    const { job } = list;
    panel.add(tab);

    /** @type {Span[]} */
    let spans = [];
    minimap.marks.unshift((palette) => ({ colour: palette.accent, spans }));
    job.subscribe(() => {
        spans = job.value ? spansOf(job.value) : [];
        lights.show(job.value ? list.query : '');
    });

    let searched = '';
    store.follow(['search', 'searchOrder'], () => {
        if (list.query !== searched || !list.query) job.clear();
        searched = list.query;
        if (searched) list.load();
    });

    const focus = () => {
        store.update({ panel: SEARCH_TAB });
        tab.input.focus();
        tab.input.select();
    };
    addChip(store, { search: '' }, ({ search }) => search.trim() && `Search: ${search}`);
    commands.add('Search', [
        [['/'], 'Search', focus],
        [['j'], 'Next match', () => list.step(1)],
        [['k'], 'Previous match', () => list.step(-1)],
    ]);
}
