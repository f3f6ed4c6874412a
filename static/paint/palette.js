// Colours. An interval's follows from its name and kind, so it is the same in every run and view.

/** @typedef {[number, number, number]} Rgb */

/**
 * @typedef {object} Shade
 * @property {string} fill
 * @property {string} text legible on `fill`
 * @property {number} pixel `fill` as a pixel of a raster
 */

/** @typedef {{solid: Shade, ready: Shade, crowded: Shade, blocked: Shade, dimmed: Shade}} Colour */

// Hues after the schemes that Okabe and Ito, and Tol, made for colour-blind readers. Labels and
// shades carry the meaning; a hue only helps the eye to follow a name.
const HUES = [
    '#56b4e9',
    '#e69f00',
    '#009e73',
    '#cc79a7',
    '#0072b2',
    '#ddcc77',
    '#d55e00',
    '#44bb99',
    '#aa4499',
    '#bbcc33',
    '#ee8866',
    '#7b6fd0',
    '#cc6677',
    '#77aadd',
    '#999933',
    '#ffaabb',
    '#228833',
];
// Ranges have hues of their own, so that none takes the colour of the task that it is drawn on.
const RANGE_HUES = [
    '#88ccee',
    '#4477aa',
    '#44aa99',
    '#882255',
    '#b497d6',
    '#ee7733',
    '#aadd99',
    '#cc3311',
    '#5b4fb5',
    '#ee99cc',
    '#117755',
    '#997700',
    '#33bbee',
];
// The runtime's own work is greyer, so that the application's stands out.
const RUNTIME_KINDS = new Set(['meta_task', 'message', 'prof_task', 'runtime_call']);
// Legion logs the thread that started it as a task, which spans the run.
const RUNTIME_TASK = 'External Thread';
const GAP_REASONS = ['launch', 'trigger', 'dispatch', 'network'];
const GREY = '#8b95a5';
export const NEUTRAL = 2 * HUES.length + RANGE_HUES.length;

const HEAT = {
    light: ['#f3f6fa', '#a9d3e8', '#3f97c9', '#1b559f', '#14245c'],
    dark: ['#161b25', '#1f3f6e', '#2379ab', '#5dc0c4', '#f1f3b5'],
};
const LITTLE_ENDIAN = new Uint8Array(Uint32Array.of(1).buffer)[0] === 1;

/**
 * The index of an interval's colour.
 * @param {{kind: string, name: string}} interval
 */
export function colourIndex({ kind, name }) {
    if (name === RUNTIME_TASK || kind === 'runtime') return NEUTRAL;
    let hash = 0x811c9dc5;
    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
    hash >>>= 0;
    if (kind === 'range') return 2 * HUES.length + (hash % RANGE_HUES.length);
    return (hash % HUES.length) + (RUNTIME_KINDS.has(kind) ? HUES.length : 0);
}

/** @param {string} hex */
function parse(hex) {
    return /** @type {Rgb} */ ([1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
}

/**
 * @param {Rgb} from
 * @param {Rgb} to
 * @param {number} share of `to`
 */
function mix(from, to, share) {
    return /** @type {Rgb} */ (from.map((part, i) => Math.round(part + (to[i] - part) * share)));
}

/**
 * @param {Rgb} rgb
 * @param {string} [text]
 * @returns {Shade}
 */
function shade([r, g, b], text) {
    const luminance = 0.2126 * r ** 2.2 + 0.7152 * g ** 2.2 + 0.0722 * b ** 2.2;
    return {
        fill: `rgb(${r} ${g} ${b})`,
        text: text ?? (luminance > 0.2 * 255 ** 2.2 ? '#0d1117' : '#ffffff'),
        pixel: LITTLE_ENDIAN
            ? (255 << 24) | (b << 16) | (g << 8) | r
            : (r << 24) | (g << 16) | (b << 8) | 255,
    };
}

/** The colours of the page's current theme, which css/theme.css defines. */
export class Palette {
    constructor() {
        const style = getComputedStyle(document.documentElement);
        /** @param {string} name */
        const read = (name) => style.getPropertyValue(`--${name}`).trim();
        this.surface = read('surface');
        this.raised = read('raised');
        this.line = read('line');
        this.grid = read('grid');
        this.text = read('text');
        this.muted = read('muted');
        this.accent = read('accent');
        this.ruler = read('ruler');
        this.path = read('path');
        this.font = `11px ${read('font')}`;

        const hues = HUES.map(parse);
        const greyed = hues.map((hue) => mix(hue, parse(GREY), 0.55));
        this.colours = [...hues, ...greyed, ...RANGE_HUES.map(parse), parse(GREY)].map((rgb) =>
            this.#colour(rgb),
        );
        this.plots = {
            application: this.#colour(parse(read('plot-application'))),
            runtime: this.#colour(parse(read('plot-runtime'))),
            memory: this.#colour(parse(read('plot-memory'))),
            transfer: this.#colour(parse(read('plot-transfer'))),
        };
        this.gaps = new Map(
            GAP_REASONS.map((reason) => [reason, this.#colour(parse(read(`gap-${reason}`)))]),
        );
        this.unknownGap = this.#colour(parse(read('gap-unknown')));

        const stops = HEAT[style.colorScheme === 'dark' ? 'dark' : 'light'].map(parse);
        /** Pixels for a utilization of 0 to 255. */
        this.heat = Int32Array.from({ length: 256 }, (_, i) => {
            const at = (i / 256) * (stops.length - 1);
            return shade(mix(stops[Math.floor(at)], stops[Math.floor(at) + 1], at % 1)).pixel;
        });
    }

    /**
     * @param {Rgb} rgb
     * @returns {Colour}
     */
    #colour(rgb) {
        const surface = parse(this.surface);
        return {
            solid: shade(rgb),
            ready: shade(mix(surface, rgb, 0.5), this.text),
            crowded: shade(mix(surface, rgb, 0.34), this.text),
            blocked: shade(mix(surface, rgb, 0.2), this.muted),
            dimmed: shade(mix(surface, parse(GREY), 0.16), this.muted),
        };
    }
}
