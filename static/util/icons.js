import { button, svgElement } from './dom.js';

// Strokes on a 16 by 16 grid.
const PATHS = {
    back: 'M13 8H3m4-4L3 8l4 4',
    forward: 'M3 8h10M9 4l4 4-4 4',
    plus: 'M3 8h10M8 3v10',
    minus: 'M3 8h10',
    fit: 'M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2',
    download: 'M8 2v8M5 7l3 3 3-3M3 11v2.5h10V11',
    theme: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z',
    help: 'M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.4 8.2 8 8.7 8 10M8 13v.1',
    close: 'M4 4l8 8M12 4l-8 8',
    chevron: 'M6 4l4 4-4 4',
    pin: 'M5.5 2.5h5M6.5 2.5v4L4 10h8L9.5 6.5v-4M8 10v4',
    hide: 'M1.5 8C4 3 12 3 14.5 8 12 13 4 13 1.5 8zM3 13L13 3',
    stack: 'M2 4h12M4 8h8M6 12h3',
};

/** @typedef {keyof typeof PATHS | {path: string}} Icon The name of one of those, or a new one. */

/** @param {Icon} shape */
export function icon(shape) {
    const [name, path] = typeof shape === 'string' ? [shape, PATHS[shape]] : ['', shape.path];
    const attributes = { viewBox: '0 0 16 16', class: `icon ${name}`, 'aria-hidden': 'true' };
    return svgElement('svg', attributes, svgElement('path', { d: path }));
}

/**
 * @param {Icon} shape
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(shape, label, action) {
    return button({ class: 'icon-button', 'aria-label': label, title: label }, action, icon(shape));
}
