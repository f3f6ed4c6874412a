// The selected interval: its outline, its mark on the minimap, its details and its keys.

import { detailsTab } from '../features/details/feature.js';
import { markSpan, outline } from './timeline/overlays.js';
import { withinPane } from './timeline/scene.js';
import { spanOf } from '../util/format.js';

/** @import {Stage, Viewer} from './viewer.js' */

const OUTLINE_WEIGHT = 2;

/**
 * @param {Stage} stage
 * @returns {import('./timeline/timeline.js').Layer}
 */
export function selectionLayer({ selection }) {
    return (frame, scene) => {
        const interval = selection.current?.interval;
        if (!interval) return;
        const span = spanOf(interval);
        markSpan(frame, span, frame.palette.accent, 0);
        for (const { y, height, pane } of scene.placesOf(interval)) {
            const place = { y, height: height - 1 };
            withinPane(frame, pane, () => outline(frame, span, place, OUTLINE_WEIGHT));
        }
    };
}

/** @param {Viewer} viewer */
export function mountSelection(viewer) {
    const { selection, timeline, minimap, panel, commands, navigation } = viewer;
    timeline.layers.push(selectionLayer(viewer));
    minimap.marks.push((palette) => ({
        colour: palette.text,
        spans: selection.current ? [spanOf(selection.current.interval)] : [],
    }));
    panel.add(detailsTab(viewer));
    commands.add('Selection', [
        [['f'], 'Zoom to the ruler or selection', () => navigation.zoomToMark()],
        [['['], 'Previous interval of the row', () => navigation.step(-1)],
        [[']'], 'Next interval of the row', () => navigation.step(1)],
        [['u'], 'The interval around it', () => navigation.selectParent()],
    ]);
}
