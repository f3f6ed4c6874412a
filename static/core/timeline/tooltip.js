// Says what is under the pointer.

import { element, pairList, swatch } from '../../util/dom.js';

/** @import {Hit} from '../paint/frame.js' */
/** @import {Stage} from '../stage.js' */
/** @import {Layer, Point} from './timeline.js' */

const GAP = 14;

/** @param {Hit} hit */
export function tooltipContent({ title, colour, facts, hint }) {
    return [
        element('strong', {}, colour ? swatch(colour) : null, title),
        pairList(facts),
        ...(hint ? [element('p', {}, hint)] : []),
    ];
}

/**
 * Where the tooltip starts along one axis: after the pointer if there is room, or else before it.
 * @param {number} pointer
 * @param {number} size
 * @param {number} limit
 */
function beside(pointer, size, limit) {
    return Math.round(
        pointer + GAP + size < limit ? pointer + GAP : Math.max(0, pointer - GAP - size),
    );
}

/**
 * @param {HTMLElement} tooltip
 * @param {Point} pointer in the window
 */
export function placeTooltip(tooltip, pointer) {
    const x = beside(pointer.x, tooltip.offsetWidth, innerWidth);
    const y = beside(pointer.y, tooltip.offsetHeight, innerHeight);
    tooltip.style.transform = `translate(${x}px, ${y}px)`;
}

/**
 * @param {Stage} stage
 * @returns {Layer}
 */
export function tooltipLayer({ timeline }) {
    const tooltip = element('div', {
        id: 'tooltip',
        class: 'tooltip',
        role: 'tooltip',
        hidden: '',
    });
    timeline.element.append(tooltip);
    let shown = '';
    return () => {
        const { pointer, canvas } = timeline;
        const hit = timeline.hover?.hit;
        tooltip.hidden = !hit;
        canvas.classList.toggle('pointing', (hit?.interval ?? hit?.node) !== undefined);
        if (!hit || !pointer) return;
        const content = JSON.stringify([hit.title, hit.colour, hit.facts]);
        if (content !== shown) tooltip.replaceChildren(...tooltipContent(hit));
        shown = content;
        const { left, top } = canvas.getBoundingClientRect();
        placeTooltip(tooltip, { x: left + pointer.x, y: top + pointer.y });
    };
}
