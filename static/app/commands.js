// One table gives the keys their actions and the help sheet its text.

import { exportPicture } from '../timeline/export.js';
import { toggleTheme } from '../ui/theme.js';
import { byId } from '../util/dom.js';

/** @import {Viewer} from './viewer.js' */

/**
 * @typedef {object} Command
 * @property {string} section
 * @property {string[]} keys as in KeyboardEvent.key, in lower case if they are letters
 * @property {string} help
 * @property {(viewer: Viewer, fine: boolean) => void} run `fine` if Shift is held
 */

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.1;
const SCROLL_STEP = 60;
const PAGE_SHARE = 0.8;

/**
 * @param {number} power
 * @returns {Command['run']}
 */
const zoom =
    (power) =>
    ({ camera, timeline }) => {
        const { pointer, canvas } = timeline;
        camera.zoom(ZOOM_STEP ** power, pointer ? pointer.x / canvas.clientWidth : 0.5);
    };

/**
 * @param {number} sign
 * @returns {Command['run']}
 */
const pan = (sign) => (viewer, fine) => viewer.camera.pan(sign * PAN_STEP * (fine ? 0.1 : 1));

/**
 * @param {number} sign
 * @returns {Command['run']}
 */
const page =
    (sign) =>
    ({ timeline }) =>
        timeline.scrollBy(sign * PAGE_SHARE * timeline.canvas.clientHeight);

/** @param {Viewer} viewer */
function clear({ store }) {
    if (store.state.ruler) store.update({ ruler: null });
    else store.update({ selection: null, highlight: '', panel: '' });
}

/** @type {[string, string[], string, Command['run']][]} */
const TABLE = [
    ['Move', ['w', '+', '='], 'Zoom in', zoom(1)],
    ['Move', ['s', '-'], 'Zoom out', zoom(-1)],
    ['Move', ['a', 'ArrowLeft'], 'Pan left; finely with Shift', pan(-1)],
    ['Move', ['d', 'ArrowRight'], 'Pan right', pan(1)],
    ['Move', ['ArrowUp'], 'Scroll up', (v) => v.timeline.scrollBy(-SCROLL_STEP)],
    ['Move', ['ArrowDown'], 'Scroll down', (v) => v.timeline.scrollBy(SCROLL_STEP)],
    ['Move', ['PageUp'], 'Scroll up a page', page(-1)],
    ['Move', ['PageDown'], 'Scroll down a page', page(1)],
    ['Move', ['0'], 'Show the whole run', (v) => v.store.update({ window: null })],
    ['Move', ['g'], 'Type a time range', () => byId('range', HTMLInputElement).select()],
    ['Move', [','], 'Previous view', (v) => v.history.go(-1)],
    ['Move', ['.'], 'Next view', (v) => v.history.go(1)],
    ['Selection', ['f'], 'Zoom to the ruler or selection', (v) => v.navigation.zoomToMark()],
    ['Selection', ['['], 'Previous interval of the row', (v) => v.navigation.step(-1)],
    ['Selection', [']'], 'Next interval of the row', (v) => v.navigation.step(1)],
    ['Selection', ['u'], 'The interval around it', (v) => v.navigation.selectParent()],
    ['Selection', ['h'], 'Highlight its name', (v) => v.navigation.toggleHighlight()],
    ['Selection', ['Escape'], 'Clear the ruler, then the selection', clear],
    ['Page', ['\\'], 'Filter the tracks', () => byId('filter', HTMLInputElement).select()],
    ['Page', ['e'], 'Export a PNG', exportPicture],
    ['Page', ['l'], 'Light or dark theme', toggleTheme],
    ['Page', ['?'], 'This sheet', () => byId('help', HTMLDialogElement).showModal()],
];

/** @type {Command[]} */
export const COMMANDS = TABLE.map(([section, keys, help, run]) => ({ section, keys, help, run }));

/** @param {Viewer} viewer */
export function listenToKeys(viewer) {
    addEventListener('keydown', (event) => {
        // Many layouts type brackets with AltGr, which reports Ctrl and Alt.
        const modified = event.ctrlKey || event.metaKey || event.altKey;
        if (event.defaultPrevented || (modified && !event.getModifierState('AltGraph'))) return;
        const target = event.target instanceof Element ? event.target : document.body;
        if (target.closest('input, select, textarea, dialog')) return;
        if (target.closest('#panel-body') && /^(Arrow|Page)/.test(event.key)) return;
        const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
        const command = COMMANDS.find(({ keys }) => keys.includes(key));
        if (!command) return;
        event.preventDefault();
        command.run(viewer, event.shiftKey);
    });
}
