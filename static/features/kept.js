// Intervals that are kept to be compared: a column for each, and a row for each thing known.

import { Inquiry, note } from '../panel/inquiry.js';
import { momentsOf } from '../panel/lifecycle.js';
import { linkTo } from '../panel/relatives.js';
import { isBulky, showEntries, table } from '../panel/values.js';
import { button, element } from '../util/dom.js';

/** @import {IntervalDetails} from '../api/types.js' */
/** @import {Viewer} from '../app/viewer.js' */

const TAB = 'kept';
const MAX_KEPT = 8;

/**
 * @param {Viewer} viewer
 * @param {IntervalDetails} interval
 */
function factsOf({ navigation, data }, interval) {
    const waits = momentsOf(interval)
        .filter(({ name, since }) => since !== null && name !== 'Stop')
        .map(({ name, since }) => [`${name.toLowerCase()}_delay_ns`, since]);
    const facts = {
        kind: interval.kind,
        node: interval.node,
        track: data.tracks.get(interval.track_id)?.name,
        duration_ns: interval.stop_ns - interval.start_ns,
        start_ns: interval.start_ns,
        ...Object.fromEntries(waits),
        ...interval.metadata,
    };
    const brief = Object.entries(facts).filter(([, value]) => !isBulky(value));
    return new Map(showEntries(brief, { goTo: (id) => navigation.goTo(id), depth: 0 }));
}

/**
 * @param {Viewer} viewer
 * @param {number[]} ids
 */
async function comparison(viewer, ids) {
    const { data, store } = viewer;
    if (!ids.length) return [note('Select an interval and press Keep, to compare it with others.')];
    const intervals = await Promise.all(ids.map((id) => data.client.interval(id, 0)));
    await Promise.all(intervals.map(({ node }) => data.tracks.load(node)));
    const columns = intervals.map((interval) => factsOf(viewer, interval));
    const headings = intervals.map((interval) => {
        const drop = () => store.update({ kept: ids.filter((id) => id !== interval.id) });
        const attributes = { class: 'plain since', 'aria-label': `Drop ${interval.name}` };
        return element('span', {}, linkTo(viewer, interval), button(attributes, drop, 'Drop'));
    });
    const keys = new Set(columns.flatMap((facts) => [...facts.keys()]));
    const rows = [...keys].map((key) => [
        element('span', { class: 'muted' }, key),
        ...columns.map((facts) => facts.get(key) ?? ''),
    ]);
    return [table(['Interval', ...headings], rows)];
}

/**
 * Keeps the selection. The second one that is kept opens the comparison.
 * @param {Viewer} viewer
 */
export function keepSelection({ store }) {
    const { kept, selection, panel } = store.state;
    if (selection === null) return;
    const ids = [...new Set([...kept, selection])].slice(-MAX_KEPT);
    store.update({ kept: ids, panel: ids.length > 1 ? TAB : panel });
}

/** @param {Viewer} viewer */
export function mountKept(viewer) {
    const { panel, store, timeline, commands } = viewer;
    const content = element('div', { class: 'kept' });
    const inquiry = new Inquiry(timeline, content);
    let hasTab = false;
    store.follow(['kept'], ({ kept }) => {
        if (!hasTab && !kept.length) return;
        if (!hasTab) panel.add({ id: TAB, title: 'Kept', content });
        hasTab = true;
        inquiry.ask(kept, () => comparison(viewer, kept.slice(-MAX_KEPT)));
    });
    commands.add('Selection', [[['k'], 'Keep it, to compare with others', keepSelection]]);
}
