// One list gives the keys their actions and the help sheet its text.

import { showSheet } from '../shell/shell.js';
import { element, pairList } from '../util/dom.js';

/** @import {Camera} from './state/camera.js' */

/**
 * Keys as in KeyboardEvent.key, in lower case if they are letters, then their help and their action.
 * Without an action, it only describes a key or a gesture that is handled elsewhere.
 * @typedef {[keys: string[], help: string, action?: (shift: boolean) => void]} Binding
 */

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.1;
const FINE_PAN_STEP = 0.01;

/** @type {Record<string, string | undefined>} */
const KEY_NAMES = { ArrowLeft: '←', ArrowRight: '→', ArrowUp: '↑', ArrowDown: '↓', Escape: 'Esc' };

/** @param {string} key */
export function keyCap(key) {
    return element('kbd', {}, KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));
}

/**
 * @param {Camera} camera
 * @param {() => number} anchor the place that a zoom holds still, from 0 (left) to 1
 * @returns {Binding[]}
 */
export function cameraBindings(camera, anchor) {
    const step = (/** @type {boolean} */ shift) => (shift ? FINE_PAN_STEP : PAN_STEP);
    return [
        [['w', '+', '='], 'Zoom in', () => camera.zoom(ZOOM_STEP, anchor())],
        [['s', '-'], 'Zoom out', () => camera.zoom(1 / ZOOM_STEP, anchor())],
        [['a', 'ArrowLeft'], 'Pan left; finely with Shift', (shift) => camera.pan(-step(shift))],
        [['d', 'ArrowRight'], 'Pan right', (shift) => camera.pan(step(shift))],
        [['0'], 'Show the whole run', () => camera.showAll()],
    ];
}

export class Commands {
    /** @type {Map<string, Binding[]>} By the help sheet's sections, in the order of their first use. */
    #sections = new Map();
    /** @type {Map<string, (shift: boolean) => void>} */
    #actions = new Map();

    constructor() {
        addEventListener('keydown', (event) => this.#press(event));
    }

    /**
     * @param {string} section of the help sheet
     * @param {Binding[]} bindings
     */
    add(section, bindings) {
        this.#sections.set(section, [...(this.#sections.get(section) ?? []), ...bindings]);
        for (const [keys, , action] of bindings) {
            if (!action) continue;
            const taken = keys.find((key) => this.#actions.has(key));
            if (taken) throw new Error(`The key ${taken} has two commands.`);
            for (const key of keys) this.#actions.set(key, action);
        }
    }

    showHelp() {
        const sections = [...this.#sections].map(([title, bindings]) => {
            const lines = pairList(
                bindings.map(([keys, help]) => [element('span', {}, ...keys.map(keyCap)), help]),
            );
            return element('section', {}, element('h3', {}, title), lines);
        });
        const columns = element('div', { class: 'columns' }, ...sections);
        const sheet = showSheet('help', 'Keys and gestures', columns);
        sheet.addEventListener('click', ({ target }) => target === sheet && sheet.close());
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        // Many layouts type brackets with AltGr, which reports Ctrl and Alt.
        const modified = event.ctrlKey || event.metaKey || event.altKey;
        if (event.defaultPrevented || (modified && !event.getModifierState('AltGraph'))) return;
        const target = event.target instanceof Element ? event.target : document.body;
        // The focus leaves a dialog when the button that had it goes, but the keys must not.
        if (target.closest('input, select, textarea') || document.querySelector('dialog[open]'))
            return;
        if (target.closest('.scrolls-by-keys') && /^(Arrow|Page)/.test(event.key)) return;
        const action = this.#actions.get(
            event.key.length === 1 ? event.key.toLowerCase() : event.key,
        );
        if (!action) return;
        event.preventDefault();
        action(event.shiftKey);
    }
}
