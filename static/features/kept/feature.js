// Intervals that are kept to be compared: a column for each, and a row for each thing known.

import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, linkTo } from '../../core/panel/parts.js';
import { isBulky, showEntries } from '../../core/panel/values.js';
import { field, IDS } from '../../core/state/fragment.js';
import { button, element, table } from '../../util/dom.js';
import { detailButtons, momentsOf } from '../details/feature.js';

/** @import {IntervalDetails} from '../../api/types.js' */
/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/kept/kept.css';
export const fields = { kept: field('keep', IDS) };

/** @typedef {With<Viewer, typeof fields>} KeptViewer */

const TAB = 'kept';
const MAX_KEPT = 8;

/**
 * @param {KeptViewer} viewer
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
 * @param {KeptViewer} viewer
 * @param {number[]} ids
 */
async function comparison(viewer, ids) {
    const { data, store, selection } = viewer;
    if (!ids.length)
        return [aside('Select an interval and press Keep, to compare it with others.')];
    const intervals = await Promise.all(
        ids.map((id) => data.client.interval(id, 0, selection.facts)),
    );
    await Promise.all(intervals.map(({ node }) => data.tracks.load(node)));
    const columns = intervals.map((interval) => factsOf(viewer, interval));
    const headings = intervals.map((interval) => {
        const drop = () => store.update({ kept: ids.filter((id) => id !== interval.id) });
        const attributes = { class: 'plain since', 'aria-label': `Drop ${interval.name}` };
        return element(
            'span',
            {},
            linkTo(viewer, interval.id, interval),
            button(attributes, drop, 'Drop'),
        );
    });
    const keys = new Set(columns.flatMap((facts) => [...facts.keys()]));
    const rows = [...keys].map((key) => [
        element('span', { class: 'muted' }, key),
        ...columns.map((facts) => facts.get(key) ?? ''),
    ]);
    return [table(['Interval', ...headings], rows)];
}

/** @param {KeptViewer} viewer */
export function mount(viewer) {
    const { panel, store, timeline, commands } = viewer;
    const content = element('div', { class: 'kept' });
    const inquiry = new Inquiry(timeline, content);
    let hasTab = false;
    const show = () => {
        const { kept } = store.state;
        if (!hasTab && !kept.length) return;
        if (!hasTab) panel.add({ id: TAB, title: 'Kept', content });
        hasTab = true;
        inquiry.ask([kept, viewer.selection.facts], () =>
            comparison(viewer, kept.slice(-MAX_KEPT)),
        );
    };
    store.follow(['kept'], show);
    viewer.selection.subscribe(show);
    const keep = () => {
        const { kept, selection, panel: open } = store.state;
        if (selection === null) return;
        const ids = [...new Set([...kept, selection])].slice(-MAX_KEPT);
        // The tab opens once there is something to compare.
        store.update({ kept: ids, panel: ids.length > 1 ? TAB : open });
    };
    const help = 'Keep it, to compare with others';
    detailButtons.push(button({ class: 'plain', title: help }, keep, 'Keep'));
    commands.add('Selection', [[['y'], help, keep]]);
}
