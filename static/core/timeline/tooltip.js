// Says what is under the pointer.

import { byId, element, swatch } from '../../util/dom.js';

/** @import {Stage} from '../viewer.js' */
/** @import {Hit} from '../paint/frame.js' */
/** @import {Layer} from './timeline.js' */

const GAP = 14;

/** @param {Hit} hit */
function contentOf({ title, colour, facts, hint }) {
    const pairs = facts.flatMap(([key, value]) => [
        element('dt', {}, key),
        element('dd', {}, value),
    ]);
    return [
        element('strong', {}, colour ? swatch(colour) : null, title),
        element('dl', {}, ...pairs),
        ...(hint ? [element('p', {}, hint)] : []),
    ];
}

/**
 * After the pointer if there is room, or else before it.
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
 * @param {Stage} viewer
 * @returns {Layer}
 */
export function tooltipLayer({ timeline }) {
    const tooltip = byId('tooltip', HTMLElement);
    let shown = '';
    return () => {
        const { pointer, canvas } = timeline;
        const hit = timeline.hover?.hit;
        tooltip.hidden = !hit;
        canvas.classList.toggle('pointing', (hit?.interval ?? hit?.node) !== undefined);
        if (!hit || !pointer) return;
        const content = JSON.stringify([hit.title, hit.colour, hit.facts]);
        if (content !== shown) tooltip.replaceChildren(...contentOf(hit));
        shown = content;
        const { left, top } = canvas.getBoundingClientRect();
        const x = beside(left + pointer.x, tooltip.offsetWidth, innerWidth);
        const y = beside(top + pointer.y, tooltip.offsetHeight, innerHeight);
        tooltip.style.transform = `translate(${x}px, ${y}px)`;
    };
}
