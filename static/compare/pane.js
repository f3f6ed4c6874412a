// One run's timeline in a comparison, and the two of them as a URL: the fields of each view after
// "a." or "b.", and one window for both, which is in A's times.

import { selectionLayer } from '../core/marks.js';
import { Stage } from '../core/stage.js';
import { field, TEXT } from '../core/state/fragment.js';
import { CORE_FIELDS, Store } from '../core/state/store.js';
import { element } from '../util/dom.js';
import * as highlight from '../features/highlight/feature.js';
import * as path from '../features/path/feature.js';

/** @import {Profile} from '../api/types.js' */
/** @import {With} from '../core/stage.js' */
/** @import {Span} from '../util/format.js' */

const SIDES = ['a', 'b'];
const SHARED = ['v', 't'];
const STYLES = ['shell/shell.css', 'core/timeline/timeline.css'];

/** @typedef {With<Stage, typeof highlight.fields & typeof path.fields>} Pane */

/**
 * A store for each run. Fields that no pane uses are kept as text, for the links to the viewer.
 * @param {string} fragment with its "#"
 */
export function readComparison(fragment) {
    const given = [...new URLSearchParams(fragment.slice(1))];
    const used = [CORE_FIELDS, path.fields, highlight.fields].flatMap((fields) =>
        Object.values(fields).map(({ name }) => name),
    );
    return SIDES.map((side) => {
        const own = given
            .filter(([name]) => SHARED.includes(name) || name.startsWith(`${side}.`))
            .map(([name, value]) => [name.replace(`${side}.`, ''), value]);
        const others = own
            .map(([name]) => name)
            .filter((name) => name !== 'v' && !used.includes(name));
        const kept = Object.fromEntries(others.map((name) => [`other ${name}`, field(name, TEXT)]));
        return new Store([path.fields, highlight.fields, kept], `#${new URLSearchParams(own)}`);
    });
}

/**
 * @param {string[]} fragments of A's view and B's
 * @param {number[]} [aligned] the index of an iteration of each
 */
export function comparisonAddress(fragments, aligned = []) {
    const fields = new URLSearchParams();
    fragments.forEach((fragment, i) => {
        for (const [name, value] of new URLSearchParams(fragment.slice(1))) {
            if (!SHARED.includes(name)) fields.set(`${SIDES[i]}.${name}`, value);
            else if (!i) fields.set(name, value);
        }
    });
    if (aligned.length) fields.set('align', aligned.join());
    return `compare.html#${fields.toString().replaceAll('%2C', ',')}`;
}

/**
 * @param {Profile} profile
 * @param {Store} store from readComparison()
 * @param {Span} axis holds both runs
 */
export function makePane(profile, store, axis) {
    const pane = /** @type {Pane} */ (new Stage(profile, store, axis));
    pane.timeline.layers.push(selectionLayer(pane));
    path.addPathRow(pane);
    highlight.followHighlight(pane);
    return pane;
}

/**
 * The element that shows a pane. A shadow tree keeps the timeline's ids apart from the other's.
 * @param {Pane} pane
 */
export function paneElement({ timeline }) {
    const host = element('div', { class: 'run' });
    const links = STYLES.map((href) => element('link', { rel: 'stylesheet', href }));
    host.attachShadow({ mode: 'open' }).append(...links, timeline.element);
    return host;
}
