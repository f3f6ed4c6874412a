// Shortens labels to fit their boxes. Widths are kept, because measuring is slow.

const MAX_KEPT = 8192;
const FEWEST_LETTERS = 2;

/** @type {Map<string, number>} */
const widths = new Map();

/**
 * @param {CanvasRenderingContext2D} context set to the palette's font
 * @param {string} text
 */
export function textWidth(context, text) {
    let width = widths.get(text);
    if (width === undefined) {
        if (widths.size >= MAX_KEPT) widths.clear();
        width = context.measureText(text).width;
        widths.set(text, width);
    }
    return width;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 * @returns {string} empty if too little would be left
 */
export function fitText(context, text, room) {
    const width = textWidth(context, text);
    if (width <= room) return text;
    for (let kept = Math.floor((text.length * room) / width); kept >= FEWEST_LETTERS; kept--) {
        const short = `${text.slice(0, kept).replace(/[\s\ud800-\udbff]$/, '')}…`;
        if (textWidth(context, short) <= room) return short;
    }
    return '';
}

/**
 * A name after its source line. A narrow box keeps the line's number, which says the most.
 * @param {CanvasRenderingContext2D} context
 * @param {string} line such as "heat.py:11"
 * @param {string} name
 * @param {number} room
 */
export function labelWithLine(context, line, name, room) {
    if (textWidth(context, `${line} · …`) <= room) return `${line} · ${name}`;
    return textWidth(context, line) <= room ? line : line.replace(/^.*?(?=:\d+)/, '');
}
