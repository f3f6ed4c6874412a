// The Details tab: everything that is known about the selected interval. Other features add to it.

import { isWait } from '../../core/data/tile-format.js';
import { shadeOf } from '../../core/paint/boxes.js';
import { colourIndex } from '../../core/paint/palette.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { andMore, linkTo, section } from '../../core/panel/parts.js';
import { isBulky, showEntries } from '../../core/panel/values.js';
import { theme } from '../../shell/theme.js';
import { button, element, pairList, swatch, table } from '../../util/dom.js';
import { formatKey, formatSource, formatTime } from '../../util/format.js';
import { lifecycle, momentsOf } from './lifecycle.js';
import { relativeSections } from './relatives.js';

/** @import {Dependency} from '../../api/types.js' */
/** @import {Selected} from '../../core/state/selection.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */

export { momentsOf };
export const style = 'features/details/details.css';

/** @type {HTMLElement[]} Other features' buttons, which act on the selection. */
export const detailButtons = [];
/** @type {((selected: Selected) => Child)[]} Other features' sections, which follow the timing. */
export const detailSections = [];

/**
 * A trace's own arguments may have these names too, and then they are no moments.
 * @param {import('../../api/types.js').IntervalDetails} interval
 * @param {string} key
 */
function isInLifecycle(interval, key) {
    return (key === 'created_ns' || key === 'ready_ns') && typeof interval[key] === 'number';
}

/** @param {{source?: string | null}} interval */
function lineOf({ source }) {
    if (!source) return null;
    return element('span', { class: 'source muted', title: source }, ` ${formatSource(source)}`);
}

/**
 * @param {Viewer} viewer
 * @param {Selected} selected
 */
function heading(viewer, { interval, root }) {
    const { navigation, timeline, data } = viewer;
    const colour = timeline.palette.colours[colourIndex(isWait(interval.kind) ? root : interval)];
    const track = data.tracks.get(interval.track_id);
    const place = `Node ${interval.node}${track ? ` › ${track.name}` : ''}`;
    const around = interval.ancestors.flatMap((ancestor) => [
        ' › ',
        linkTo(viewer, ancestor.id, ancestor),
    ]);
    return element(
        'header',
        {},
        element('h2', {}, swatch(shadeOf(colour, interval.kind).fill), interval.name),
        element('span', { class: 'badge' }, formatKey(interval.kind)),
        lineOf(interval),
        element('nav', { class: 'muted', 'aria-label': 'Inside' }, place, ...around),
        button({ class: 'plain' }, () => navigation.zoomToSelection(), 'Zoom to it'),
        ...detailButtons,
    );
}

/**
 * @param {Viewer} viewer
 * @param {string} title
 * @param {Dependency[]} edges
 * @param {number} count
 */
function dependencies(viewer, title, edges, count) {
    if (!count) return null;
    const here = viewer.selection.current?.interval;
    const rows = edges.map((edge) => [
        element(
            'span',
            {},
            linkTo(viewer, edge.id, edge),
            lineOf(edge),
            edge.node !== here?.node && element('span', { class: 'muted' }, ` node ${edge.node}`),
        ),
        formatKey(edge.dependency),
        edge.at_ns === null ? '' : formatTime(edge.at_ns, 1000, here?.stop_ns),
    ]);
    const listed = section(
        title,
        table(['Interval', 'Through', 'At'], rows),
        andMore(count - edges.length),
    );
    listed.classList.add('scrolling');
    return listed;
}

/**
 * @param {Viewer} viewer
 * @param {Selected} selected
 * @param {HTMLElement} relatives
 */
function sections(viewer, selected, relatives) {
    const { interval } = selected;
    const entries = Object.entries(interval.metadata).filter(
        ([key]) => !isInLifecycle(interval, key),
    );
    const context = { goTo: (/** @type {number} */ id) => viewer.navigation.goTo(id), depth: 0 };
    const brief = showEntries(
        entries.filter(([, value]) => !isBulky(value)),
        context,
    );
    const bulky = showEntries(
        entries.filter(([, value]) => isBulky(value)),
        context,
    );
    return element(
        'div',
        { class: 'sections' },
        section('Timing', ...lifecycle(interval)),
        ...detailSections.map((build) => build(selected)),
        brief.length > 0 && section('Properties', pairList(brief)),
        relatives,
        dependencies(viewer, 'Causes', interval.causes, interval.cause_count),
        dependencies(viewer, 'Effects', interval.effects, interval.effect_count),
        ...bulky.map(([title, value]) => section(title, value)),
    );
}

/** @param {Viewer} viewer */
export function mount(viewer) {
    const { selection, timeline, panel } = viewer;
    const content = element('div', { class: 'details' });
    const relatives = element('div', { class: 'relatives' });
    const inquiry = new Inquiry(timeline, relatives);
    const show = () => {
        inquiry.cancel();
        relatives.replaceChildren();
        const { current, error, busy } = selection;
        const hadFocus = content.contains(document.activeElement);
        if (current) {
            content.replaceChildren(heading(viewer, current), sections(viewer, current, relatives));
            inquiry.ask(current.interval.id, (signal) =>
                relativeSections(viewer, current.interval, signal),
            );
        } else {
            const idle = busy ? 'Loading…' : 'Click a box to see its details.';
            content.replaceChildren(element('p', { class: 'muted' }, error || idle));
        }
        if (!content.hidden) content.parentElement?.scrollTo(0, 0);
        // The link that was followed is gone, and the keyboard needs somewhere to go on from.
        if (hadFocus) (current ? content.parentElement : timeline.canvas)?.focus();
    };
    selection.subscribe(show);
    theme.subscribe(show);
    show();
    panel.add({ id: 'details', title: 'Details', content, opensOn: 'selection' });
}
