// Dims every interval, then paints the path's steps where they ran and joins them with arrows. So
// only the stretches of a task that are on the path keep their colour.

import { drawArrow, foldedRowOf } from '../../core/timeline/arrows.js';
import { withinPane } from '../../core/timeline/scene.js';
import { gapPattern } from './doubts.js';
import { drawStep } from './paint.js';
import { isMerged } from './steps.js';

/** @import {Frame} from '../../core/paint/frame.js' */
/** @import {Pane, Scene} from '../../core/timeline/scene.js' */
/** @import {PathStage} from './feature.js' */
/** @import {CriticalPath} from './path.js' */
/** @import {Step} from './types.js' */

const FOLDED_HEIGHT = 15;
/** Arrows that are closer than this, in pixels, would hide the steps. */
const ARROW_PITCH = 6;
const MERGED_PITCH = 18;

/**
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Pane} pane
 * @param {Step} step
 */
function placesIn(frame, scene, pane, step) {
    const places = scene.placesOf(step).filter((place) => place.pane === pane);
    const row = !places.length && pane === scene.tree && foldedRowOf(frame, scene, step);
    if (!row) return places;
    const y = pane.origin + row.top + Math.round((row.height - FOLDED_HEIGHT) / 2);
    return [{ y, height: FOLDED_HEIGHT, pane }];
}

/**
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Step[]} steps
 */
function drawInPlace(frame, scene, steps) {
    const work = steps.filter((step) => step.interval_id !== null);
    for (const pane of scene.panes) {
        if (!pane.list.rows.some(({ kind }) => kind !== 'feature')) continue;
        withinPane(frame, pane, () => {
            for (const step of work) {
                for (const { y, height } of placesIn(frame, scene, pane, step)) {
                    if (y < pane.bottom && y + height > pane.top)
                        drawStep(frame, step, y, height - 1);
                }
            }
        });
    }
}

/**
 * An arrow spans the gaps and the folded runtime between two steps. It is dashed if it spans an
 * unexplained gap, or leaves a step that is in doubt.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Step[]} steps
 */
function drawJoins(frame, scene, steps) {
    /** @type {Step | null} */
    let before = null;
    let inDoubt = false;
    let lastX = -Infinity;
    const colour = frame.palette.named('path').solid.fill;
    for (const step of steps) {
        if (step.interval_id === null) {
            inDoubt ||= step.doubt !== undefined || (gapPattern(step) !== null && !isMerged(step));
            continue;
        }
        const x = frame.x(step.start_ns);
        if (before && x - lastX >= (isMerged(step) ? MERGED_PITCH : ARROW_PITCH)) {
            const from = { interval: before, time: before.stop_ns };
            const to = { interval: step, time: step.start_ns };
            if (drawArrow(frame, scene, from, to, colour, inDoubt)) lastX = x;
        }
        before = step;
        inDoubt = step.doubt !== undefined;
    }
}

/**
 * @param {PathStage} stage
 * @param {CriticalPath} path
 */
export function mountPathOnly({ store, timeline }, path) {
    store.follow(['pathOnly'], ({ pathOnly }) => {
        timeline.emphasize('path', pathOnly ? () => false : null);
    });
    // These boxes stand for the rows' own, so they go beneath every mark.
    timeline.layers.unshift((frame, scene) => {
        if (!store.state.pathOnly) return;
        const { start, stop } = frame.window;
        drawInPlace(frame, scene, path.steps.within(frame.window));
        // An arrow may come from beyond the window's edge.
        const reach = stop - start;
        drawJoins(frame, scene, path.steps.within({ start: start - reach, stop: stop + reach }));
    });
}
