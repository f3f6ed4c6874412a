import { button } from './dom.js';

const SVG = 'http://www.w3.org/2000/svg';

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
    faster: 'M3 4l4 4-4 4M9 4l4 4-4 4',
    warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
    const svg = document.createElementNS(SVG, 'svg');
    const path = document.createElementNS(SVG, 'path');
    svg.setAttribute('viewBox', '0 0 16 16');
    svg.setAttribute('class', `icon ${name}`);
    svg.setAttribute('aria-hidden', 'true');
    path.setAttribute('d', PATHS[name]);
    svg.append(path);
    return svg;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(name, label, action) {
    return button({ class: 'icon-button', 'aria-label': label, title: label }, action, icon(name));
}
