// The critical path as a track at the top, and the keys that step along it.

import { subjectOf } from './steps.js';
import { PATH_LANE, pathPainter } from './paint.js';
import { outline } from '../../core/timeline/overlays.js';
import { showNotice } from '../../shell/notices.js';
import { addChip } from '../../core/toolbar.js';
import { messageOf } from '../../util/dom.js';
import { formatShare, spanOf } from '../../util/format.js';

/** @import {Stage, Viewer} from '../../core/viewer.js' */
/** @import {Row} from '../../core/timeline/rows.js' */

const KEY = 'path';
const OUTLINE_WEIGHT = 2;

/**
 * @param {Stage} stage
 * @returns {Row}
 */
export function pathRow({ store, path }) {
    const { pathOnly, fullPath } = store.state;
    const summary = path.summary.value;
    return {
        key: KEY,
        kind: 'feature',
        title: 'Critical path',
        note: summary ? `${formatShare(summary.explained_share)} explained` : '',
        height: PATH_LANE.height + 2 * PATH_LANE.top,
        open: null,
        painter: pathPainter(path),
        switches: [
            {
                text: 'Runtime',
                help: "Show the runtime's own steps (R)",
                on: fullPath,
                flip: () => store.flip('fullPath'),
            },
            {
                text: 'Only',
                help: 'Dim all but the path, and draw its arrows (C)',
                on: pathOnly,
                flip: () => store.flip('pathOnly'),
            },
        ],
    };
}

/**
 * Goes on from the step last visited, or else from the selection, or else from the window's edge.
 * Gaps are passed over, since they have nothing to select.
 * @param {Viewer} viewer
 * @param {-1 | 1} direction
 */
async function stepAlong({ path, selection, camera, navigation }, direction) {
    const { steps } = path;
    await Promise.all([steps.loaded, selection.loaded]);
    const whole = steps.outline.value;
    if (!whole) return;
    /** @param {{start_ns: number, stop_ns: number}} span */
    const beyond = (span) => (direction > 0 ? span.stop_ns : span.start_ns - 1);
    const from = path.cursor ?? selection.current?.interval;
    const edge = direction > 0 ? camera.window.start : camera.window.stop - 1;
    const time = from ? beyond(from) : Math.round(edge);
    let step = await steps.at(
        direction > 0 ? Math.max(time, whole.start) : Math.min(time, whole.stop - 1),
    );
    while (step?.kind === 'gap') step = await steps.at(beyond(step));
    if (!step || steps !== path.steps) return;
    path.cursor = step;
    await navigation.goTo(subjectOf(step), spanOf(step));
}

/** @param {Viewer} viewer */
export function mountPathTrack(viewer) {
    const { store, timeline, path, commands, navigation } = viewer;
    timeline.pinnedRows.push(() => [
        { ...pathRow(viewer), activate: () => viewer.panel.toggle(KEY) },
    ]);
    store.subscribe(['pathOnly'], () => timeline.relayout());
    path.summary.subscribe(() => timeline.relayout());
    path.slack.subscribe(() => timeline.redraw());
    timeline.layers.push((frame, { pinned }) => {
        const row = pinned.list.find(KEY);
        if (!path.cursor || !row) return;
        const place = { y: pinned.origin + row.top + PATH_LANE.top, height: PATH_LANE.height };
        outline(frame, spanOf(path.cursor), place, OUTLINE_WEIGHT);
    });
    addChip(store, { pathEnd: null }, ({ pathEnd }) =>
        pathEnd === null ? '' : 'Path ends at a chosen interval',
    );

    /** @param {-1 | 1} direction */
    const step = (direction) => () =>
        navigation.inTurn(() =>
            stepAlong(viewer, direction).catch((error) => showNotice(messageOf(error))),
        );
    commands.add('Critical path', [
        [['c'], 'Dim the rest, and draw its arrows', () => store.flip('pathOnly')],
        [['n'], 'Next step', step(1)],
        [['b'], 'Step back', step(-1)],
        [['r'], "Show or fold the runtime's steps", () => store.flip('fullPath')],
        [['z'], 'End it at the selection', () => navigation.togglePathEnd()],
    ]);
}
