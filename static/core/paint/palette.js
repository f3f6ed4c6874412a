// Colours. An interval's follows from its name and kind, so it is the same in every view, and
// in every run unless two tasks would share it.

/** @typedef {[number, number, number]} Rgb */

/**
 * @typedef {object} Shade
 * @property {string} fill
 * @property {string} text legible on `fill`
 * @property {number} pixel `fill` as a pixel of a raster
 */

/** @typedef {{solid: Shade, ready: Shade, crowded: Shade, blocked: Shade, dimmed: Shade}} Colour */

// Hues near those of Okabe and Ito, and of Tol, moved apart until each pair differs under simulated
// colour blindness. Labels and shades carry the meaning; a hue only helps the eye to follow a name.
export const HUES = [
    '#49adeb',
    '#e69f00',
    '#009e7d',
    '#ce7ba8',
    '#1779b0',
    '#decd79',
    '#d65f00',
    '#50cb95',
    '#a13b92',
    '#c4d443',
    '#eb8564',
    '#7f73d7',
    '#c65e6b',
    '#8dadd5',
    '#999933',
    '#ffafc4',
    '#097f32',
];
// Ranges have hues of their own, so that none takes the colour of the task that it is drawn on.
export const RANGE_HUES = [
    '#96d1f0',
    '#5776a5',
    '#41aa99',
    '#882255',
    '#ad8ecc',
    '#f78041',
    '#aadd99',
    '#bd2c18',
    '#5b4fb5',
    '#ee99cb',
    '#157854',
    '#a57f02',
    '#35bff3',
];
// The runtime's own work is greyer, so that the application's stands out.
const RUNTIME_KINDS = new Set(['meta_task', 'message', 'prof_task', 'runtime_call']);
const GREY = '#8b95a5';
export const NEUTRAL = 2 * HUES.length + RANGE_HUES.length;

const HEAT = {
    light: ['#f3f6fa', '#a9d3e8', '#3f97c9', '#1b559f', '#14245c'],
    dark: ['#161b25', '#1f3f6e', '#2379ab', '#5dc0c4', '#f1f3b5'],
};
const LITTLE_ENDIAN = new Uint8Array(Uint32Array.of(1).buffer)[0] === 1;

/** @type {Map<string, number>} The names that had to give up their own hue. */
const displaced = new Map();
/** @type {Set<string>} Background work that the traits single out by name is grey. */
let greyNames = new Set();

/** @param {string} name */
function hashOf(name) {
    let hash = 0x811c9dc5;
    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
    return hash >>> 0;
}

/**
 * Of a run's tasks that share a hue, all but the first take a free one, while there are any.
 * @param {import('../../api/types.js').Profile[]} profiles the runs that the page shows
 */
export function separateHues(profiles) {
    const names = [...new Set(profiles.flatMap((profile) => profile.task_names))];
    const background = profiles
        .flatMap((profile) => profile.traits)
        .filter(({ trait, is_part }) => trait === 'background' && !is_part);
    greyNames = new Set(background.map(({ value }) => value));
    displaced.clear();
    const free = new Set(HUES.keys());
    const losers = names.filter(
        (name) => !greyNames.has(name) && !free.delete(hashOf(name) % HUES.length),
    );
    for (const name of losers.slice(0, free.size)) {
        const hue = [...free][hashOf(name) % free.size];
        displaced.set(name, hue);
        free.delete(hue);
    }
}

/**
 * The index of an interval's colour.
 * @param {{kind: string, name: string}} interval
 */
export function colourIndex({ kind, name }) {
    if (kind === 'runtime' || greyNames.has(name)) return NEUTRAL;
    const hash = hashOf(name);
    if (kind === 'range') return 2 * HUES.length + (hash % RANGE_HUES.length);
    if (RUNTIME_KINDS.has(kind)) return HUES.length + (hash % HUES.length);
    return displaced.get(name) ?? hash % HUES.length;
}

/**
 * The index of a source line's colour. Lines that are near each other never share one.
 * @param {string} source
 */
export function hueOfLine(source) {
    const [, file = source, line = 0] = /^(.*):(\d{1,9})$/.exec(source) ?? [];
    return (hashOf(file) + Number(line)) % HUES.length;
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

/** The colours of the page's current theme, which shell/theme.css defines. */
export class Palette {
    #style = getComputedStyle(document.documentElement);
    /** @type {Map<string, Colour>} */
    #named = new Map();

    constructor() {
        const read = (/** @type {string} */ name) => this.#read(name);
        this.surface = read('surface');
        this.raised = read('raised');
        this.line = read('line');
        this.grid = read('grid');
        this.text = read('text');
        this.muted = read('muted');
        this.accent = read('accent');
        this.ruler = read('ruler');
        this.font = `11px ${read('font')}`;

        const hues = HUES.map(parse);
        const greyed = hues.map((hue) => mix(hue, parse(GREY), 0.55));
        this.colours = [...hues, ...greyed, ...RANGE_HUES.map(parse), parse(GREY)].map((rgb) =>
            this.#colour(rgb),
        );
        this.plots = {
            application: this.named('plot-application'),
            runtime: this.named('plot-runtime'),
            memory: this.named('plot-memory'),
            transfer: this.named('plot-transfer'),
        };

        const stops = HEAT[this.#style.colorScheme === 'dark' ? 'dark' : 'light'].map(parse);
        /** Pixels for a utilization of 0 to 255. */
        this.heat = Int32Array.from({ length: 256 }, (_, i) => {
            const at = (i / 256) * (stops.length - 1);
            return shade(mix(stops[Math.floor(at)], stops[Math.floor(at) + 1], at % 1)).pixel;
        });
    }

    /**
     * The shades of a CSS variable, which a feature's own stylesheet may define.
     * @param {string} name without its "--"
     */
    named(name) {
        const colour = this.#named.get(name) ?? this.#colour(parse(this.#read(name)));
        this.#named.set(name, colour);
        return colour;
    }

    /** @param {string} name */
    #read(name) {
        return this.#style.getPropertyValue(`--${name}`).trim();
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
