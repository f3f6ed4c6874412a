// Keeps pinned tracks above the ones that scroll.

import { groupRow, trackRow } from './rows.js';

/** @import {Viewer} from '../viewer.js' */
/** @import {Row} from './rows.js' */

/**
 * @param {Viewer} viewer
 * @param {number} id
 * @returns {Row[]} none while the track is unknown
 */
function pinnedRow({ data, store, selection }, id) {
    const track = data.tracks.get(id);
    if (!track || track.kind === 'node') return [];
    const row =
        track.kind === 'group'
            ? groupRow(data, track, false)
            : trackRow(data, track, store.state, selection.current);
    const title = data.profile.nodes.length > 1 ? `Node ${track.node} · ${row.title}` : row.title;
    return [{ ...row, key: `pin${id}`, title, open: null }];
}

/** @param {Viewer} viewer */
export function mountPins(viewer) {
    const { timeline, store } = viewer;
    timeline.pinnedRows.push(() => store.state.pinned.flatMap((id) => pinnedRow(viewer, id)));
    store.subscribe(['pinned'], () => timeline.relayout());
}
