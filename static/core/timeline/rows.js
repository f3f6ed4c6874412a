// The kinds of row: what each is called, how tall it is, and what paints it.

import { formatBytes, formatCount, formatNumber, formatPercent } from '../../util/format.js';
import { hasTrait, isInFamily } from '../data/traits.js';
import { heatMapHeight, heatMapPainter } from '../paint/heat-map.js';
import { lanePainter } from '../paint/lanes.js';
import { formatValue, machinePainter, plotPainter } from '../paint/plots.js';
import { fullLanes, layOutStrips } from './strips.js';

/** @import {NodeInfo, Profile, Track} from '../../api/types.js' */
/** @import {ProfileData} from '../data/profile-data.js' */
/** @import {Strip} from '../paint/boxes.js' */
/** @import {Painter} from '../paint/frame.js' */
/** @import {Selected} from '../state/selection.js' */
/** @import {State} from '../state/store.js' */

/**
 * @typedef {object} Row
 * @property {string} key names it in the URL
 * @property {'section' | 'group' | 'track' | 'heat-map' | 'feature'} kind
 * @property {string} title
 * @property {string} note
 * @property {number} height
 * @property {boolean | null} open null if it does not fold
 * @property {Painter | null} painter
 * @property {number} [node] whose tracks it needs
 * @property {Track} [track]
 * @property {Strip[]} [strips]
 * @property {{node: number, text: string}[]} [shortcuts] to nodes
 * @property {{text: string, help: string, on: boolean, flip: () => void}[]} [switches] on its label
 * @property {() => void} [activate] what a click on its label does, if it does not fold
 */

const SECTION_HEIGHT = 26;
const PLOT_HEIGHT = 34;
const TRACK_PADDING = 2;
const MAX_SHORTCUTS = 6;
const SHORTCUT_HEIGHT = 22;
// A node is odd if it is this many times as far from the typical node as most are.
const ODD_RATIO = 1.5;
const ODD_DEVIATION = 0.005;

/**
 * The state lists the tracks that differ from the run's first view.
 * @param {Profile} profile
 * @param {State} state
 * @param {Track} track
 */
export function isStacked(profile, { stacked }, { id }) {
    return hasTrait(profile, 'first_view', 'stacked') !== stacked.includes(id);
}

/** @param {Track} track */
function plotNote({ plot, peak, capacity, details }) {
    if (details?.min !== undefined && details.max !== undefined && plot === 'value') {
        return `${formatValue(details.min)} to ${formatValue(details.max)}`;
    }
    if (plot !== 'bytes') return '';
    const used = formatBytes(peak ?? 0);
    return capacity ? `peak ${used} of ${formatBytes(capacity)}` : `peak ${used}`;
}

/**
 * @param {ProfileData} data
 * @param {boolean} open
 * @returns {Row}
 */
export function machineRow({ mainGroup, profile }, open) {
    const group = open ? undefined : mainGroup;
    return {
        key: 'all',
        kind: 'section',
        title: `All ${formatNumber(profile.nodes.length)} nodes`,
        note: group ? `${group} utilization` : '',
        height: group ? PLOT_HEIGHT : SECTION_HEIGHT,
        open,
        painter: group ? machinePainter(group, PLOT_HEIGHT) : null,
    };
}

/**
 * @param {string} key
 * @param {string} group
 * @param {boolean} open
 * @returns {Row}
 */
export function machineGroupRow(key, group, open) {
    const painter = machinePainter(group, PLOT_HEIGHT);
    return { key, kind: 'group', title: group, note: '', height: PLOT_HEIGHT, open, painter };
}

/**
 * @param {ProfileData} data
 * @param {string} key
 * @param {string} group
 * @returns {Row}
 */
export function heatMapRow(data, key, group) {
    const height = heatMapHeight(data.profile.nodes.length);
    const ranked = [...(data.machine.get(group).whole?.oddities ?? [])];
    ranked.sort((a, b) => b.deviation - a.deviation);
    const usual = ranked[ranked.length >> 1]?.deviation ?? 0;
    const shortcuts = ranked
        .slice(0, Math.min(MAX_SHORTCUTS, Math.floor(height / SHORTCUT_HEIGHT) - 2))
        .filter(({ deviation }) => deviation > Math.max(ODD_DEVIATION, usual * ODD_RATIO))
        .map(({ node, mean }) => ({ node, text: `Node ${node}: ${formatPercent(mean)} used` }));
    return {
        key,
        kind: 'heat-map',
        title: `${group} by node`,
        note: shortcuts.length ? 'least like the rest:' : '',
        height,
        open: null,
        painter: heatMapPainter(group, height),
        shortcuts,
    };
}

/**
 * A folded node shows the plot of its main group.
 * @param {ProfileData} data
 * @param {NodeInfo} info
 * @param {boolean} open
 * @returns {Row}
 */
export function nodeRow({ tracks, mainGroup }, info, open) {
    const group = tracks
        .childrenOf(info.track_id)
        .find(({ name }) => isInFamily(name, mainGroup ?? ''));
    return {
        key: String(info.track_id),
        kind: 'section',
        title: `Node ${info.node}`,
        note: info.host ?? '',
        height: SECTION_HEIGHT,
        open,
        painter: !open && group?.plot ? plotPainter(group, info.offset_ns, SECTION_HEIGHT) : null,
        node: info.node,
    };
}

/**
 * @param {ProfileData} data
 * @param {Track} track
 * @param {boolean} open
 * @returns {Row}
 */
export function groupRow({ tracks }, track, open) {
    const offset = tracks.offsetOf(track.node);
    const counters = tracks.childrenOf(track.id).filter(({ kind }) => kind === 'counter').length;
    const count = counters
        ? formatCount(counters, 'counter')
        : formatCount(track.count, 'interval');
    return {
        key: String(track.id),
        kind: 'group',
        title: track.name,
        note: plotNote(track) || count,
        height: track.plot ? PLOT_HEIGHT : SECTION_HEIGHT,
        open,
        painter: track.plot ? plotPainter(track, offset, PLOT_HEIGHT) : null,
        track,
    };
}

/**
 * @param {Painter} upper
 * @param {Painter} lower
 * @returns {Painter}
 */
function both(upper, lower) {
    return {
        draw(frame, y) {
            upper.draw(frame, y);
            lower.draw(frame, y);
        },
        probe: (frame, x, y) => upper.probe(frame, x, y) ?? lower.probe(frame, x, y),
    };
}

/**
 * @param {ProfileData} data
 * @param {Track} track
 * @param {State} state
 * @param {Selected | null} selected
 * @returns {Row}
 */
export function trackRow({ tracks, profile }, track, state, selected) {
    const open = state.opened.includes(String(track.id));
    const stacked = isStacked(profile, state, track);
    const offset = tracks.offsetOf(track.node);
    const top = TRACK_PADDING + (track.plot ? PLOT_HEIGHT : 0);
    const { strips, bottom, shown } = layOutStrips(track, {
        offset,
        top,
        open,
        stacked,
        selected,
        size: state.rowSize,
    });
    const lanes = lanePainter(strips);
    const hiddenNote = shown < track.rows ? `${shown} of ${formatNumber(track.rows)} rows` : '';
    return {
        key: String(track.id),
        kind: 'track',
        title: track.name,
        note: [plotNote(track), hiddenNote].filter(Boolean).join(', '),
        height: bottom + TRACK_PADDING,
        open: track.rows > fullLanes(track) ? open : null,
        painter: track.plot ? both(plotPainter(track, offset, PLOT_HEIGHT), lanes) : lanes,
        track,
        strips,
    };
}
