// Everything that is known about the selected interval.

import { isWait } from '../../core/data/tile-format.js';
import { shadeOf } from '../../core/paint/boxes.js';
import { colourIndex } from '../../core/paint/palette.js';
import { watchTheme } from '../../shell/theme.js';
import { button, element, swatch } from '../../util/dom.js';
import { formatKey, formatNumber, formatTime } from '../../util/format.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { lifecycle } from './lifecycle.js';
import { linkTo, section } from '../../core/panel/parts.js';
import { relativeSections } from './relatives.js';
import { isBulky, pairList, showEntries, table } from '../../core/panel/values.js';
import { slackOffer, whySection } from '../why/feature.js';

/** @import {Dependency} from '../../api/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Selected} from '../../core/state/selection.js' */
/** @import {Tab} from '../../core/panel/panel.js' */

const MAX_RELATIVES = 200;
const LIFECYCLE_KEYS = ['created_ns', 'ready_ns'];

/**
 * @param {Viewer} viewer
 * @param {Selected} selected
 */
function heading(viewer, { interval, root }) {
    const { navigation, timeline, data, store } = viewer;
    const pathToIt = () => store.update({ pathEnd: interval.id, panel: 'path' });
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
        element('nav', { class: 'muted', 'aria-label': 'Inside' }, place, ...around),
        button({ class: 'plain' }, () => navigation.zoomToSelection(), 'Zoom to it'),
        button({ class: 'plain' }, () => navigation.toggleHighlight(), 'Highlight this name'),
        button({ class: 'plain' }, pathToIt, 'Path to it'),
        button(
            { class: 'plain', title: 'Keep it, to compare with others' },
            () => navigation.keepSelection(),
            'Keep',
        ),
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
            edge.node !== here?.node && element('span', { class: 'muted' }, ` node ${edge.node}`),
        ),
        formatKey(edge.dependency),
        edge.at_ns === null ? '' : formatTime(edge.at_ns, 1000, here?.stop_ns),
    ]);
    const more = count - edges.length;
    return section(
        title,
        table(['Interval', 'Through', 'At'], rows),
        more > 0 && element('p', { class: 'muted' }, `and ${formatNumber(more)} more`),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Selected} selected
 * @param {HTMLElement} offer
 * @param {HTMLElement} relatives
 */
function sections(viewer, selected, offer, relatives) {
    const { interval } = selected;
    const entries = Object.entries(interval.metadata).filter(
        ([key]) => !LIFECYCLE_KEYS.includes(key),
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
        whySection(viewer, selected, offer),
        brief.length > 0 && section('Properties', pairList(brief)),
        relatives,
        dependencies(viewer, 'Causes', interval.causes, interval.cause_count),
        dependencies(viewer, 'Effects', interval.effects, interval.effect_count),
        ...bulky.map(([title, value]) => section(title, value)),
    );
}

/**
 * @param {Viewer} viewer
 * @returns {Tab}
 */
export function detailsTab(viewer) {
    const { selection, timeline } = viewer;
    const content = element('div', { class: 'details' });
    const offer = slackOffer(viewer);
    const relatives = element('div', { class: 'relatives' });
    const inquiry = new Inquiry(timeline, relatives);
    const show = () => {
        inquiry.cancel();
        relatives.replaceChildren();
        const { current, error, busy } = selection;
        const hadFocus = content.contains(document.activeElement);
        if (current) {
            content.replaceChildren(
                heading(viewer, current),
                sections(viewer, current, offer, relatives),
            );
            inquiry.ask(current.interval.id, async (signal) => {
                const found = await viewer.data.client.relatives(
                    current.interval.id,
                    MAX_RELATIVES,
                    signal,
                );
                return relativeSections(viewer, current.interval, found);
            });
        } else {
            const idle = busy ? 'Loading…' : 'Click a box to see its details.';
            content.replaceChildren(element('p', { class: 'muted' }, error || idle));
        }
        if (!content.hidden) content.parentElement?.scrollTo(0, 0);
        // The link that was followed is gone, and the keyboard needs somewhere to go on from.
        if (hadFocus) (current ? content.parentElement : timeline.canvas)?.focus();
    };
    selection.subscribe(show);
    watchTheme(show);
    show();
    return { id: 'details', title: 'Details', content };
}
