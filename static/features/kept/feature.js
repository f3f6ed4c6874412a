// Intervals that are kept to be compared: a column for each, and a row for each thing known.

import { MAX_KEPT } from '../../core/navigation.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, linkTo } from '../../core/panel/parts.js';
import { momentsOf } from '../details/lifecycle.js';
import { isBulky, showEntries, table } from '../../core/panel/values.js';
import { button, element } from '../../util/dom.js';

/** @import {IntervalDetails} from '../../api/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */

const TAB = 'kept';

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
    if (!ids.length)
        return [aside('Select an interval and press Keep, to compare it with others.')];
    const intervals = await Promise.all(ids.map((id) => data.client.interval(id, 0)));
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
    commands.add('Selection', [
        [['y'], 'Keep it, to compare with others', () => viewer.navigation.keepSelection()],
    ]);
}
