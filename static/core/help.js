// The sheet of keys and gestures.

import { byId, element } from '../util/dom.js';
import { iconButton } from '../util/icons.js';

/** @typedef {{section: string, keys: string[], help: string}} HelpLine */

/** @type {[string, string[], string][]} What is handled outside the table of commands. */
const OTHER_LINES = [
    ['Mouse', ['Wheel', 'Pinch'], 'Zoom'],
    ['Mouse', ['Drag'], 'Pan and scroll'],
    ['Mouse', ['Shift+Wheel'], 'Pan'],
    ['Mouse', ['Alt+Wheel'], 'Scroll, as over the labels'],
    ['Mouse', ['Click'], 'Select, and stack its ranges'],
    ['Mouse', ['Double-click'], 'Zoom to a box'],
    ['Mouse', ['Shift+Drag'], 'Ruler, as on the axis'],
    ['Mouse', ['Ctrl+Drag', 'Alt+Drag'], 'Statistics of a region'],
    ['Mouse', ['Shift+Click'], 'Fold a group on all open nodes'],
    ['In the list of tracks', ['ArrowUp', 'ArrowDown'], 'Move'],
    ['In the list of tracks', ['ArrowLeft', 'ArrowRight'], 'Fold, unfold'],
    ['In the list of tracks', ['Enter'], 'Select the first interval in view'],
    ['In the list of tracks', ['t'], 'Flat or stacked'],
    ['In the list of tracks', ['p'], 'Pin'],
    ['In the list of tracks', ['x'], 'Hide'],
];

/** @type {Record<string, string | undefined>} */
const KEY_NAMES = { ArrowLeft: '←', ArrowRight: '→', ArrowUp: '↑', ArrowDown: '↓', Escape: 'Esc' };

/** @param {string} key */
function keyCap(key) {
    return element('kbd', {}, KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));
}

/** @param {HelpLine[]} commands */
export function showHelp(commands) {
    const dialog = byId('help', HTMLDialogElement);
    const others = OTHER_LINES.map(([section, keys, help]) => ({ section, keys, help }));
    const lines = [...commands, ...others];
    const sections = [...new Set(lines.map(({ section }) => section))].map((title) => {
        const pairs = lines
            .filter(({ section }) => section === title)
            .flatMap(({ keys, help }) => [
                element('dt', {}, ...keys.map(keyCap)),
                element('dd', {}, help),
            ]);
        return element('section', {}, element('h3', {}, title), element('dl', {}, ...pairs));
    });
    const close = iconButton('close', 'Close', () => dialog.close());
    dialog.replaceChildren(
        element('header', {}, element('h2', {}, 'Keys and gestures'), close),
        element('div', { class: 'columns' }, ...sections),
    );
    dialog.onclick = (event) => event.target === dialog && dialog.close();
    dialog.showModal();
}
