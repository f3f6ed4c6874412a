// Elements are built from nodes and strings, never from markup, so text from a log stays text.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.filter((child) => child !== null && child !== false));
    return node;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
    const node = element('button', { type: 'button', ...attributes }, ...children);
    node.addEventListener('click', (event) => {
        event.stopPropagation();
        action();
    });
    return node;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svgElement(tag, attributes, ...children) {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
    node.append(...children);
    return node;
}

/**
 * @param {Child[]} cells each a finished cell, or the content of one
 * @param {'td' | 'th'} [tag] of the cells that have to be made
 */
export function tableRow(cells, tag = 'td') {
    const finished = cells.map((cell) =>
        cell instanceof HTMLTableCellElement ? cell : element(tag, {}, cell),
    );
    return element('tr', {}, ...finished);
}

/**
 * @param {Child[]} headings
 * @param {(Child[] | HTMLTableRowElement)[]} rows
 * @param {Record<string, string>} [attributes]
 */
export function table(headings, rows, attributes) {
    const head = element('thead', {}, tableRow(headings, 'th'));
    const lines = rows.map((row) => (Array.isArray(row) ? tableRow(row) : row));
    return element('table', attributes, head, element('tbody', {}, ...lines));
}

/** @param {[Child, Child][]} pairs each a term and its description */
export function pairList(pairs) {
    const items = pairs.flatMap(([key, value]) => [
        element('dt', {}, key),
        element('dd', {}, value),
    ]);
    return element('dl', {}, ...items);
}

/**
 * Like replaceChildren(), but a child that stays is not moved, and so keeps the focus.
 * @param {HTMLElement} parent
 * @param {Element[]} children
 */
export function syncChildren(parent, children) {
    const wanted = new Set(children);
    for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
    children.forEach((child, i) => {
        if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
    });
}

/**
 * An element of the page.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
    const node = document.getElementById(id);
    if (!(node instanceof type)) throw new Error(`The page lacks #${id}.`);
    return node;
}

/** @param {string} colour */
export function swatch(colour) {
    const node = element('span', { class: 'swatch' });
    node.style.backgroundColor = colour;
    return node;
}

/**
 * Sizes a canvas for the screen's density, and scales its context to CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function sizedContext(canvas, width, height) {
    const context = canvas.getContext('2d');
    if (!context) throw new Error('This browser cannot draw on a canvas.');
    const deviceWidth = Math.round(width * devicePixelRatio);
    const deviceHeight = Math.round(height * devicePixelRatio);
    if (canvas.width !== deviceWidth) canvas.width = deviceWidth;
    if (canvas.height !== deviceHeight) canvas.height = deviceHeight;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    return context;
}

/**
 * Follows a pointer from the press `down` until it is released.
 * @param {HTMLElement} target
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} move
 * @param {(event: PointerEvent) => void} [release]
 */
export function followPointer(target, down, move, release) {
    const following = new AbortController();
    /** @param {PointerEvent} event */
    const handle = (event) => {
        if (event.pointerId !== down.pointerId) return;
        if (event.type === 'pointermove') {
            move(event);
            return;
        }
        following.abort();
        release?.(event);
    };
    target.setPointerCapture(down.pointerId);
    for (const type of /** @type {const} */ (['pointermove', 'pointerup', 'pointercancel'])) {
        target.addEventListener(type, handle, { signal: following.signal });
    }
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}
