// How a track's lanes share its row. A track shows a few lanes in full and more as thin lines, so
// that a channel or a memory with hundreds does not swamp the screen; unfolded, it shows them all.

import { clamp } from '../../util/math.js';
import { sourceOf } from '../data/tiles.js';

/** @import {Track} from '../../api/types.js' */
/** @import {Strip} from '../paint/boxes.js' */
/** @import {Selected} from '../state/selection.js' */

export const ROW_SIZES = { min: -1, max: 2 };
const LANE_HEIGHTS = [14, 20, 30, 44];
const THIN_HEIGHT = 4;
const THIN_LANES = 12;
const STACK_GAP = 3;

/**
 * How many lanes of a folded track have their full height.
 * @param {Track} track
 */
export function fullLanes(track) {
    return track.kind === 'processor' || track.kind === 'device' ? 4 : 2;
}

/**
 * @param {Track} track
 * @param {object} options
 * @param {number} options.offset
 * @param {number} options.top
 * @param {number} options.size within ROW_SIZES
 * @param {boolean} options.open
 * @param {boolean} options.stacked
 * @param {Selected | null} options.selected
 * @returns {{strips: Strip[], bottom: number, shown: number}}
 */
export function layOutStrips(track, { offset, top, size, open, stacked, selected }) {
    const laneHeight = LANE_HEIGHTS[clamp(size, ROW_SIZES.min, ROW_SIZES.max) - ROW_SIZES.min];
    const full = open ? track.rows : fullLanes(track);
    const chosen = selected?.interval.track_id === track.id ? selected.interval.row : null;
    const lanes = Array.from({ length: Math.min(track.rows, full + THIN_LANES) }, (_, i) => i);
    if (chosen !== null && chosen >= lanes.length) lanes.push(chosen);

    /** @type {Strip[]} */
    const strips = [];
    let bottom = top;
    /**
     * @param {number} lane
     * @param {'flat' | 'stacked'} view
     * @param {number} levels
     * @param {number} height
     * @param {Strip['clip']} clip
     */
    const add = (lane, view, levels, height, clip) => {
        const source = sourceOf(track, offset, view, lane);
        const nests = track.depths[lane] > 1;
        for (let depth = 0; depth < levels; depth++) {
            strips.push({ source, lane, depth, nests, clip, top: bottom, height });
            bottom += height;
        }
    };

    for (const lane of lanes) {
        const height = lane < full || lane === chosen ? laneHeight : THIN_HEIGHT;
        if (stacked && height === laneHeight && track.depths[lane] > 1) {
            add(lane, 'stacked', track.depths[lane], height, null);
            continue;
        }
        add(lane, 'flat', 1, height, null);
        if (selected && lane === chosen && selected.levels > 1) {
            const clip = { start: selected.root.start_ns, stop: selected.root.stop_ns };
            bottom += STACK_GAP;
            add(lane, 'stacked', selected.levels, laneHeight, clip);
            bottom += STACK_GAP;
        }
    }
    return { strips, bottom: Math.max(bottom, top + laneHeight), shown: lanes.length };
}
