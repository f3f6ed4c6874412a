// The bytes that moved between memories or ranks, during the ruler or else the window.

import { Inquiry } from '../../core/panel/inquiry.js';
import { andMore, linkInto } from '../../core/panel/parts.js';
import { showNumber } from '../../core/panel/values.js';
import { field, KEYS } from '../../core/state/fragment.js';
import { button, element, table } from '../../util/dom.js';
import {
    formatBytes,
    formatCount,
    formatNumber,
    formatSpan,
    spanQuery,
} from '../../util/format.js';
import { flowsWithin, isBetweenRanks, trafficMatrix } from './matrix.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Flow} from './matrix.js' */

export const style = 'features/channels/channels.css';
export const fields = {
    /** The cell that the matrix is narrowed to: a source and a target for each click. */
    cell: field('cell', KEYS),
};

/** @typedef {With<Viewer, typeof fields>} ChannelsViewer */

const TAB = 'channels';
const MAX_FLOWS = 50;
// Beyond this many columns, cells have a shade and no number.
const MAX_LABELLED = 6;
const FAINTEST = 12;
const STRONGEST = 50;
const NOUNS = { copy: 'transfer', message: 'message', collective: 'collective call' };
const UNSIZED = 'size not logged';
const LIST = new Intl.ListFormat('en-GB');

/** @param {Flow[]} flows */
function bytesOf(flows) {
    return flows.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** @param {Flow[]} flows */
function isUnsized(flows) {
    return flows.length > 0 && flows.every((flow) => flow.unsized_transfers === flow.transfers);
}

/**
 * Such as "12 messages and 3 collective calls".
 * @param {Flow[]} flows
 */
function countOf(flows) {
    const parts = Object.entries(NOUNS).flatMap(([sort, noun]) => {
        const ofSort = flows.filter((flow) => flow.sort === sort);
        const count = ofSort.reduce((sum, { transfers }) => sum + transfers, 0);
        return count ? [formatCount(count, noun)] : [];
    });
    return parts.length ? LIST.format(parts) : formatCount(0, NOUNS.copy);
}

/**
 * @param {ChannelsViewer} viewer
 * @param {Flow[]} flows
 */
function matrix({ store }, flows) {
    const { unit, sources, targets, cells } = trafficMatrix(flows);
    const most = Math.max(1, ...cells.flat().map(bytesOf));
    const isDense = targets.length > MAX_LABELLED;
    /**
     * @param {Flow[]} within
     * @param {string} source
     * @param {string} target
     */
    const cell = (within, source, target) => {
        if (!within.length) return element('td');
        const size = isUnsized(within) ? UNSIZED : formatBytes(bytesOf(within));
        const count = isBetweenRanks(within[0]) ? ` in ${countOf(within)}` : '';
        const title = `${source} → ${target}: ${size}${count}`;
        const narrow = () => {
            if (within.length < flows.length)
                store.update({ cell: [...store.state.cell, source, target] });
        };
        const face = button({ title, 'aria-label': title }, narrow, !isDense && size);
        const strength = FAINTEST + ((STRONGEST - FAINTEST) * bytesOf(within)) / most;
        face.style.setProperty('--strength', `${strength}%`);
        return element('td', {}, face);
    };
    const headings = targets.map((label) => element('th', { scope: 'col' }, label));
    const rows = sources.map((source, row) => [
        element('th', { scope: 'row' }, source),
        ...targets.map((target, column) => cell(cells[row][column], source, target)),
    ]);
    const grid = table(['From \\ to', ...headings], rows, {
        class: isDense ? 'matrix dense' : 'matrix',
    });
    return element('section', { 'aria-label': `Bytes between ${unit}` }, grid);
}

/**
 * @param {ChannelsViewer} viewer
 * @param {Flow[]} flows
 */
function ranking(viewer, flows) {
    const headings = ['Channel', 'Moved', 'Transfers', 'Time', 'Bandwidth'];
    // No log times a message on its way.
    const columns = flows.every(isBetweenRanks) ? headings.indexOf('Time') : headings.length;
    const rows = flows
        .slice(0, MAX_FLOWS)
        .map((flow) => [
            linkInto(viewer, flow.first_id, flow.name, 'Go to a transfer on this channel'),
            isUnsized([flow]) ? UNSIZED : showNumber('bytes', flow.bytes),
            formatNumber(flow.transfers),
            isBetweenRanks(flow) ? '' : showNumber('duration_ns', flow.time_ns),
            flow.time_ns && !flow.unsized_transfers
                ? showNumber('bandwidth', Math.round((1e9 * flow.bytes) / flow.time_ns))
                : '',
        ]);
    return element(
        'section',
        { 'aria-label': 'Channels' },
        table(
            headings.slice(0, columns),
            rows.map((row) => row.slice(0, columns)),
        ),
        andMore(flows.length - rows.length, 'that moved no more'),
    );
}

/**
 * @param {ChannelsViewer} viewer
 * @param {Flow[]} all
 * @param {string} when
 */
function view(viewer, all, when) {
    const { store } = viewer;
    const { cell } = store.state;
    const flows = flowsWithin(all, cell);
    const least = flows.some((flow) => flow.unsized_transfers) ? 'at least ' : '';
    const amount = isUnsized(flows) ? 'an unknown amount' : least + formatBytes(bytesOf(flows));
    const total = `${countOf(flows)} moved ${amount} ${when}`;
    const where = flows.length < all.length ? `, from ${cell.at(-2)} to ${cell.at(-1)}` : '';
    const widen = () => store.update({ cell: cell.slice(0, -2) });
    const header = element(
        'header',
        {},
        element('h3', {}, total + where),
        cell.length > 0 && button({ class: 'plain' }, widen, 'Back'),
    );
    if (!flows.length) return [header];
    const namesMemories = flows.some(({ source, target }) => source ?? target);
    return [
        header,
        element(
            'div',
            { class: 'sections' },
            namesMemories && matrix(viewer, flows),
            ranking(viewer, flows),
        ),
    ];
}

/** @param {ChannelsViewer} viewer */
export function mount(viewer) {
    const { panel, store, timeline, data } = viewer;
    const content = element('div', { class: 'channels keeps-case' });
    const inquiry = new Inquiry(timeline, content);
    panel.add({ id: TAB, title: 'Channels', content });
    store.follow(['panel', 'window', 'ruler', 'cell'], ({ ruler, window, cell }) => {
        if (panel.open !== TAB) {
            inquiry.cancel();
            return;
        }
        const span = ruler ?? window;
        const when = span ? `in ${formatSpan(span)}` : 'in the whole run';
        inquiry.ask([span, cell], async (signal) => {
            const traffic = await data.client.get('/traffic', spanQuery(span), signal);
            /** @type {Flow[]} */
            const flows = [...traffic.flows, ...traffic.rank_flows];
            flows.sort((a, b) => b.bytes - a.bytes);
            return view(viewer, flows, when);
        });
    });
}
