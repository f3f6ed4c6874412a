// A second timeline beside the first. Both follow one store, so they have the same rows and scale,
// and the second is only ahead in time.

import { selectionLayer } from '../../core/marks.js';
import { Stage } from '../../core/stage.js';
import { element } from '../../util/dom.js';

/** @import {Layer} from '../../core/timeline/timeline.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Iteration} from './types.js' */

const STYLES = ['shell/shell.css', 'core/timeline/timeline.css'];
const VEIL = 0.7;

/**
 * Veils all but one iteration.
 * @param {() => Iteration | undefined} current
 * @returns {Layer}
 */
export function veilLayer(current) {
    return (frame, scene) => {
        const iteration = current();
        if (!iteration) return;
        const { context, palette, width, height } = frame;
        const top = Math.min(...scene.panes.map((pane) => pane.top));
        const [left, right] = [iteration.start_ns, iteration.stop_ns].map((ns) => frame.edge(ns));
        context.fillStyle = palette.surface;
        context.globalAlpha = VEIL;
        context.fillRect(0, top, left, height);
        context.fillRect(right, top, width - right, height);
        context.globalAlpha = 1;
        context.fillStyle = palette.muted;
        for (const x of [left - 1, right]) context.fillRect(x, top, 1, height);
    };
}

/** An exported page has its styles as text, and a served one links to them. */
function copyStyles() {
    const inline = [...document.querySelectorAll('style')].map((style) => style.cloneNode(true));
    if (inline.length) return inline;
    return STYLES.map((href) => element('link', { rel: 'stylesheet', href }));
}

/**
 * @param {Viewer} viewer
 * @param {HTMLElement} host whose shadow tree keeps this timeline's ids apart from the first's
 */
export function makeSecondStage({ data, store, camera }, host) {
    const stage = new Stage(data.profile, store, camera.run);
    stage.timeline.layers.push(selectionLayer(stage));
    stage.timeline.canvas.ariaLabel = 'Timeline of the iteration beside it';
    stage.timeline.element.classList.add('unlabelled');
    host.attachShadow({ mode: 'open' }).append(...copyStyles(), stage.timeline.element);
    return stage;
}
