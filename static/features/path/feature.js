// The critical path as a track at the top, and the keys that step along it.

import { field, flag, ID } from '../../core/state/fragment.js';
import { outline } from '../../core/timeline/overlays.js';
import { addChip } from '../../core/toolbar.js';
import { showNotice } from '../../shell/shell.js';
import { messageOf } from '../../util/dom.js';
import { formatShare, spanOf } from '../../util/format.js';
import { secondTimelineParts } from '../iterations/feature.js';
import { DOUBTS, GAP_MEANINGS, gapPattern, titleOf } from './doubts.js';
import { mountPathOnly } from './only.js';
import { PATH_LANE, pathPainter, stepColour } from './paint.js';
import { CriticalPath } from './path.js';
import { subjectOf } from './steps.js';

/** @import {Stage, With} from '../../core/stage.js' */
/** @import {Row} from '../../core/timeline/rows.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export { DOUBTS, GAP_MEANINGS, gapPattern, stepColour, titleOf };
export const style = 'features/path/path.css';
export const fields = {
    /** Whether all but the path is dimmed. */
    pathOnly: field('path', flag('only')),
    /** Whether the path shows the runtime's own steps. */
    fullPath: field('scope', flag('full')),
    /** The interval that the path ends with; null for the run's last. */
    pathEnd: field('end', ID),
};

/** @typedef {With<Stage, typeof fields>} PathStage */

/** The tab that a click on the row's label opens. */
export const PATH_TAB = 'path';
const KEY = 'path';
const OUTLINE_WEIGHT = 2;

/** @type {WeakMap<Stage, CriticalPath>} */
const paths = new WeakMap();

/** @param {Stage} stage on which this feature has been mounted */
export function pathOf(stage) {
    const path = paths.get(stage);
    if (!path)
        throw new Error('The critical path must be mounted before the features that use it.');
    return path;
}

/**
 * Finds the path, and shows it in a row above the tracks.
 * @param {PathStage} stage
 * @param {() => Partial<Row>} [controls] for the row's label
 */
export function addPathRow(stage, controls) {
    const { timeline } = stage;
    const path = new CriticalPath(stage);
    const { summary } = path;
    paths.set(stage, path);
    timeline.waitsFor.push(path);
    summary.subscribe(() => timeline.relayout());
    timeline.pinnedRows.push(() => [
        {
            key: KEY,
            kind: 'feature',
            title: 'Critical path',
            note: summary.value?.path_ns
                ? `${formatShare(summary.value.explained_share)} explained`
                : '',
            height: PATH_LANE.height + 2 * PATH_LANE.top,
            open: null,
            painter: pathPainter(path),
            ...controls?.(),
        },
    ]);
    return path;
}

/**
 * Ends the path at the selection or, if it does so already, with the run.
 * @param {PathStage} stage
 */
export function togglePathEnd({ store }) {
    const { selection, pathEnd } = store.state;
    store.update({ pathEnd: selection === pathEnd ? null : selection });
}

/**
 * Goes on from the step last visited, or else from the selection, or else from the window's edge.
 * Gaps are passed over, since they have nothing to select.
 * @param {Viewer} viewer
 * @param {-1 | 1} direction
 */
async function stepAlong(viewer, direction) {
    const { selection, camera, navigation } = viewer;
    const path = pathOf(viewer);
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

/** @param {With<Viewer, typeof fields>} viewer */
export function mount(viewer) {
    const { store, timeline, panel, commands, navigation } = viewer;
    const flipOnly = () => store.update({ pathOnly: !store.state.pathOnly });
    const flipRuntime = () => store.update({ fullPath: !store.state.fullPath });
    const path = addPathRow(viewer, () => ({
        activate: () => panel.toggle(PATH_TAB),
        switches: [
            {
                text: 'Runtime',
                help: "Show the runtime's own steps (R)",
                on: store.state.fullPath,
                flip: flipRuntime,
            },
            {
                text: 'Only',
                help: 'Dim all but the path, and draw its arrows (C)',
                on: store.state.pathOnly,
                flip: flipOnly,
            },
        ],
    }));
    mountPathOnly(viewer, path);
    addChip(store, { pathOnly: false }, ({ pathOnly }) => (pathOnly ? 'Critical path only' : ''));
    secondTimelineParts.push((stage) => mountPathOnly(stage, addPathRow(stage)));
    Object.assign(viewer.cleared, { pathOnly: false });
    store.subscribe(['pathOnly'], () => timeline.relayout());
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
        [['c'], 'Dim the rest, and draw its arrows', flipOnly],
        [['n'], 'Next step', step(1)],
        [['b'], 'Step back', step(-1)],
        [['r'], "Show or fold the runtime's steps", flipRuntime],
        [['z'], 'End it at the selection', () => togglePathEnd(viewer)],
    ]);
    panel.addHint('c', 'critical path');
}
