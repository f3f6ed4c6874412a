// What painters are given, and what they give back.

import { levelFor } from '../data/tiles.js';

/** @import {Span} from '../../util/format.js' */
/** @import {ProfileData} from '../data/profile-data.js' */
/** @import {Entry} from '../data/tile-format.js' */
/** @import {Strip} from './boxes.js' */
/** @import {Palette} from './palette.js' */
/** @import {Raster} from './raster.js' */

/**
 * Picks the intervals that keep their colour while the rest is dimmed.
 * @typedef {(entry: Entry, strip: Strip) => boolean} Emphasis
 */

/**
 * How an interval looks when it is shown by its source line.
 * @typedef {object} Guise
 * @property {number} colour its index in the palette
 * @property {string} label goes before its name; like `source`, it is empty if there is no line
 * @property {string} source
 */

/**
 * What lies under the pointer.
 * @typedef {object} Hit
 * @property {string} title
 * @property {[string, string][]} facts
 * @property {string} [colour]
 * @property {string} [hint]
 * @property {Span & {top: number, height: number}} [box] is outlined; `top` is from the row's top
 * @property {number} [interval] the id that a click selects
 * @property {() => void} [click] runs on a click, before anything is selected
 * @property {number} [node] the node that a click goes to
 */

/**
 * Draws the timeline's part of a row.
 * @typedef {object} Painter
 * @property {(frame: Frame, y: number) => void} draw
 * @property {(frame: Frame, x: number, y: number) => Hit | null} probe `y` is from the row's top
 */

/** One drawing of the timeline. Distances are CSS pixels from the canvas's top left corner. */
export class Frame {
    /** @type {Emphasis | null} */
    emphasis = null;
    /** @type {((id: number) => Guise) | null} Null while intervals are shown by name. */
    guiseOf = null;
    /** @type {{left: number, right: number}[]} The axis's labels that no tag has covered. */
    axisLabels = [];

    /**
     * @param {{context: CanvasRenderingContext2D, raster: Raster, palette: Palette}} tools
     * @param {ProfileData} data
     * @param {Span} window
     * @param {{width: number, height: number}} size
     */
    constructor({ context, raster, palette }, data, window, { width, height }) {
        this.context = context;
        this.raster = raster;
        this.palette = palette;
        this.data = data;
        this.window = window;
        this.width = width;
        this.height = height;
        this.pixelsPerNs = width / (window.stop - window.start);
        this.level = levelFor(1 / this.pixelsPerNs);
    }

    /** @param {number} time */
    x(time) {
        return (time - this.window.start) * this.pixelsPerNs;
    }

    /**
     * Like x(), but whole and never far off the canvas, whose coordinates have only 24 bits.
     * @param {number} time
     */
    edge(time) {
        return Math.round(Math.max(-8, Math.min(this.width + 8, this.x(time))));
    }

    /** @param {number} x */
    time(x) {
        return this.window.start + x / this.pixelsPerNs;
    }
}
