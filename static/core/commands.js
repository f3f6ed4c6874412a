// One list gives the keys their actions and the help sheet its text.

import { exportPicture } from './timeline/export.js';
import { ROW_SIZES } from './timeline/strips.js';
import { showHelp } from './help.js';
import { toggleTheme } from '../shell/theme.js';
import { byId } from '../util/dom.js';
import { clamp } from '../util/math.js';

/** @import {Viewer} from './viewer.js' */

/** @typedef {(viewer: Viewer, shift: boolean) => void} Action */

/**
 * Keys as in KeyboardEvent.key, in lower case if they are letters, with their help and action.
 * @typedef {[string[], string, Action]} Binding
 */

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.1;
const FINE_PAN_STEP = 0.01;
const SCROLL_STEP = 60;
const PAGE_SHARE = 0.8;

/**
 * @param {number} power
 * @returns {Action}
 */
function zoom(power) {
    return ({ camera, timeline: { pointer, canvas } }) =>
        camera.zoom(ZOOM_STEP ** power, pointer ? pointer.x / canvas.clientWidth : 0.5);
}

/**
 * @param {number} sign
 * @returns {Action}
 */
function pan(sign) {
    return ({ camera }, shift) => camera.pan(sign * (shift ? FINE_PAN_STEP : PAN_STEP));
}

/**
 * @param {number} sign
 * @returns {Action}
 */
function page(sign) {
    return ({ timeline }) => timeline.scrollBy(sign * PAGE_SHARE * timeline.canvas.clientHeight);
}

/**
 * @param {number} step
 * @returns {Action}
 */
function resizeRows(step) {
    return ({ store }) =>
        store.update({ rowSize: clamp(store.state.rowSize + step, ROW_SIZES.min, ROW_SIZES.max) });
}

/** @type {Action} */
function clear({ store }) {
    if (store.state.ruler) store.update({ ruler: null });
    else if (store.state.region) store.update({ region: null, regionTracks: [] });
    else store.update({ selection: null, highlight: '', pathOnly: false, panel: '' });
}

/** @type {Binding[]} */
const MOVES = [
    [['w', '+', '='], 'Zoom in', zoom(1)],
    [['s', '-'], 'Zoom out', zoom(-1)],
    [['a', 'ArrowLeft'], 'Pan left; finely with Shift', pan(-1)],
    [['d', 'ArrowRight'], 'Pan right', pan(1)],
    [['ArrowUp'], 'Scroll up', ({ timeline }) => timeline.scrollBy(-SCROLL_STEP)],
    [['ArrowDown'], 'Scroll down', ({ timeline }) => timeline.scrollBy(SCROLL_STEP)],
    [['PageUp'], 'Scroll up a page', page(-1)],
    [['PageDown'], 'Scroll down a page', page(1)],
    [['0'], 'Show the whole run', ({ store }) => store.update({ window: null })],
    [['g'], 'Type a time range', () => byId('range', HTMLInputElement).select()],
    [[','], 'Previous view', ({ history }) => history.go(-1)],
    [['.'], 'Next view', ({ history }) => history.go(1)],
];

/** @type {Binding[]} */
const PAGE = [
    [['\\'], 'Filter the tracks', () => byId('filter', HTMLInputElement).select()],
    [['<'], 'Shorter rows', resizeRows(-1)],
    [['>'], 'Taller rows', resizeRows(1)],
    [['e'], 'Export a PNG', exportPicture],
    [['l'], 'Light or dark theme', toggleTheme],
    [['Escape'], 'Clear the ruler, the region, then the selection', clear],
    [['?'], 'This sheet', ({ commands }) => commands.showHelp()],
];

export class Commands {
    #viewer;
    /** @type {{section: string, keys: string[], help: string, run: Action}[]} */
    #list = [];

    /** @param {Viewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        this.add('Move', MOVES);
        this.add('Page', PAGE);
        addEventListener('keydown', (event) => this.#press(event));
    }

    /**
     * @param {string} section of the help sheet
     * @param {Binding[]} bindings
     */
    add(section, bindings) {
        for (const [keys, help, run] of bindings) {
            const taken = keys.find((key) => this.#find(key));
            if (taken) throw new Error(`The key ${taken} has two commands.`);
            this.#list.push({ section, keys, help, run });
        }
    }

    showHelp() {
        showHelp(this.#list);
    }

    /** @param {string} key */
    #find(key) {
        return this.#list.find(({ keys }) => keys.includes(key));
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        // Many layouts type brackets with AltGr, which reports Ctrl and Alt.
        const modified = event.ctrlKey || event.metaKey || event.altKey;
        if (event.defaultPrevented || (modified && !event.getModifierState('AltGraph'))) return;
        const target = event.target instanceof Element ? event.target : document.body;
        if (target.closest('input, select, textarea, dialog')) return;
        if (target.closest('#panel-body') && /^(Arrow|Page)/.test(event.key)) return;
        const command = this.#find(event.key.length === 1 ? event.key.toLowerCase() : event.key);
        if (!command) return;
        event.preventDefault();
        command.run(this.#viewer, event.shiftKey);
    }
}
