// Utilization by node and time. Each node has a horizontal band. With too many nodes for that, each
// run of neighbours has two bands: its most typical node and its oddest. Their mean would hide the
// odd node.

import { clamp } from '../../util/math.js';
import { binAt, formatUse, fullScale } from './plots.js';

/** @import {Oddity, Series} from '../data/machine.js' */
/** @import {Painter} from './frame.js' */

const MAX_BANDS = 128;
const MAX_BAND_HEIGHT = 14;
const MAX_HEIGHT = 256;
const MIN_HEIGHT = 96;

/** @type {WeakMap<Series, number[]>} */
const chosen = new WeakMap();

/** @param {number} nodes */
export function heatMapHeight(nodes) {
    const bands = Math.min(nodes, MAX_BANDS);
    const band = clamp(Math.floor(MAX_HEIGHT / bands), 1, MAX_BAND_HEIGHT);
    return Math.max(MIN_HEIGHT, bands * band) + 1;
}

/**
 * For each band, the index of its node.
 * @param {Oddity[]} oddities
 */
export function chooseBands(oddities) {
    const all = oddities.map((_, i) => i);
    if (all.length <= MAX_BANDS) return all;
    const pairs = MAX_BANDS / 2;
    const edge = (/** @type {number} */ pair) => Math.floor((pair * all.length) / pairs);
    return Array.from({ length: pairs }).flatMap((_, pair) => {
        const ranked = all.slice(edge(pair), edge(pair + 1));
        ranked.sort((a, b) => oddities[a].deviation - oddities[b].deviation);
        const last = ranked.length - 1;
        return [ranked[last >> 1], ranked[last]].sort((a, b) => a - b);
    });
}

/** @param {Series} series */
function bandsOf(series) {
    const bands = chosen.get(series) ?? chooseBands(series.oddities);
    chosen.set(series, bands);
    return bands;
}

/**
 * @param {string} group
 * @param {number} rowHeight
 * @returns {Painter}
 */
export function heatMapPainter(group, rowHeight) {
    const height = rowHeight - 1;
    return {
        draw(frame, y) {
            const groupSeries = frame.data.machine.get(group, frame.window);
            if (!groupSeries.whole) return;
            const line = new Int32Array(frame.width);
            const places = Array.from(line, (_, x) => binAt(groupSeries, frame.time(x + 0.5)));
            const count = bandsOf(groupSeries.whole).length;
            const scale = 255 / fullScale(frame, group, 'nodeTop');
            const parting = height / count >= 6 ? 1 : 0;
            for (let band = 0; band < count; band++) {
                let series = null;
                /** @type {number[]} */
                let values = [];
                for (let x = 0; x < line.length; x++) {
                    const place = places[x];
                    if (!place) continue;
                    if (place.series !== series) {
                        series = place.series;
                        values = series.nodes[bandsOf(series)[band]].values;
                    }
                    line[x] = frame.palette.heat[Math.min(255, (values[place.bin] * scale) | 0)];
                }
                const top = y + Math.ceil((band * height) / count);
                const bottom = y + Math.ceil(((band + 1) * height) / count);
                frame.raster.repeat(line, top, bottom - parting);
            }
        },
        probe(frame, x, y) {
            const place = binAt(frame.data.machine.get(group), frame.time(x));
            if (!place) return null;
            const { series, bin } = place;
            const bands = bandsOf(series);
            const band = Math.floor((y * bands.length) / height);
            if (band >= bands.length) return null;
            const own = series.nodes[bands[band]];
            const bandHeight = height / bands.length;
            return {
                title: `Node ${own.node}`,
                facts: [
                    [`${group} utilization`, formatUse(frame, group, own, bin)],
                    ['All nodes', formatUse(frame, group, series, bin)],
                ],
                hint: 'Click goes to the node.',
                box: { ...frame.window, top: Math.ceil(band * bandHeight), height: bandHeight },
                node: own.node,
            };
        },
    };
}
