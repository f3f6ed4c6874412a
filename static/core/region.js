// A region of time and tracks, dragged out with Ctrl, ⌘ or Alt, that tabs can be about.

import { formatCount, formatDuration } from '../util/format.js';
import { spanBetween } from './marks.js';
import { markSpan } from './timeline/overlays.js';
import { rowsIn, withinPane } from './timeline/scene.js';
import { addChip } from './toolbar.js';

/** @import {State} from './state/store.js' */
/** @import {Drag} from './timeline/gestures.js' */
/** @import {Row} from './timeline/rows.js' */
/** @import {Scene} from './timeline/scene.js' */
/** @import {Layer} from './timeline/timeline.js' */
/** @import {Viewer} from './viewer.js' */

const WASH = 0.16;

/** @type {Partial<State>} */
export const NO_REGION = { region: null, regionTracks: [] };

/**
 * The id of a row's track, group or node. Other rows give NaN.
 * @param {Row} row
 */
const trackOf = (row) => row.track?.id ?? Number(row.key);

/**
 * An unfolded group or node stands for its tracks only if the drag touches nothing else.
 * @param {Scene} scene
 * @param {number} top
 * @param {number} bottom
 */
function tracksBetween(scene, top, bottom) {
    const rows = scene.panes
        .filter((pane) => top < pane.bottom && bottom >= pane.top)
        .flatMap((pane) =>
            rowsIn({
                ...pane,
                top: Math.max(top, pane.top),
                bottom: Math.min(bottom + 1, pane.bottom),
            }),
        )
        .filter((row) => Number.isInteger(trackOf(row)));
    const leaves = rows.filter((row) => row.kind === 'track' || !row.open);
    return [...new Set((leaves.length ? leaves : rows).map(trackOf))].sort((a, b) => a - b);
}

/**
 * @param {Viewer} viewer
 * @returns {Layer}
 */
function regionLayer({ store }) {
    return (frame, scene) => {
        const { region, regionTracks } = store.state;
        if (!region) return;
        const { context, palette } = frame;
        markSpan(frame, region, palette.accent, regionTracks.length ? 0 : WASH / 2);
        const left = frame.edge(region.start);
        const width = frame.edge(region.stop) - left;
        /** @param {Row} row */
        const isChosen = (row) => regionTracks.includes(trackOf(row));
        for (const pane of scene.panes) {
            withinPane(frame, pane, () => {
                context.fillStyle = palette.accent;
                context.globalAlpha = WASH;
                for (const row of rowsIn(pane)) {
                    if ([row, ...row.parents].some(isChosen))
                        context.fillRect(left, pane.origin + row.top, width, row.height);
                }
            });
        }
    };
}

/** @param {State} state */
export function describeTracks({ regionTracks }) {
    return regionTracks.length ? formatCount(regionTracks.length, 'row') : 'all tracks';
}

/**
 * Makes the ruler the region, or else what is in view.
 * @param {Viewer} viewer
 */
export function takeRegion({ store, camera }) {
    store.update({
        region: store.state.ruler ?? camera.wholeWindow,
        regionTracks: [],
        ruler: null,
    });
}

/** @param {Viewer} viewer */
export function mountRegion(viewer) {
    const { store, timeline, gestures, minimap, panel } = viewer;
    /** @type {Drag} */
    const choose = (from, _before, now) => {
        const region = spanBetween(timeline, from, now);
        const [top, bottom] = [Math.min(from.y, now.y), Math.max(from.y, now.y)];
        if (region)
            store.update({ region, regionTracks: tracksBetween(timeline.scene, top, bottom) });
    };
    gestures.drags.unshift((down) => {
        if (!down.ctrlKey && !down.metaKey && !down.altKey) return null;
        // The panel waits for the release, or it would cover rows that the drag is heading for.
        const before = store.state.region;
        const show = () => {
            const { region } = store.state;
            if (region && region !== before) panel.showRegion();
        };
        addEventListener('pointerup', show, { once: true });
        return choose;
    });
    timeline.layers.push(regionLayer(viewer));
    minimap.marks.push((palette) => ({
        colour: palette.accent,
        spans: store.state.region ? [store.state.region] : [],
    }));
    addChip(store, NO_REGION, (state) => {
        const { region, regionTracks } = state;
        if (!region && !regionTracks.length) return '';
        const length = region ? formatDuration(region.stop - region.start) : 'the run';
        return `Region: ${length}, ${describeTracks(state)}`;
    });
}
