// The lanes of an exported page, flat and stacked, in each node's stored time as tiles have it.

/** @import {IntervalDetails, Profile} from '../api/types.js' */

/**
 * An interval, or a slice of one.
 * @typedef {object} Box
 * @property {number} start
 * @property {number} stop
 * @property {number} depth
 * @property {number} index within its node
 * @property {number} kind a place in `kinds`
 * @property {number} name a place in `names`
 * @property {boolean} waits
 */

import { isWait } from '../core/data/tile-format.js';

const IDS_IN_NODE = 2 ** 32;

/**
 * @param {Map<string, number>} places
 * @param {string} text
 */
function placeOf(places, text) {
    const place = places.get(text) ?? places.size;
    places.set(text, place);
    return place;
}

/**
 * Gives each instant to its innermost interval.
 * @param {Box[]} boxes in a lane's order
 */
function flatten(boxes) {
    /** @type {Box[]} */
    const slices = [];
    /** @type {Box[]} */
    const open = [];
    let position = -Infinity;
    /**
     * @param {Box} box
     * @param {number} stop
     */
    const runUntil = (box, stop) => {
        if (stop > position || box.start === box.stop)
            slices.push({ ...box, start: position, stop });
        position = stop;
    };
    /** @param {number} depth */
    const closeTo = (depth) => {
        for (const box of open.splice(depth).reverse()) runUntil(box, box.stop);
    };
    for (const box of boxes) {
        closeTo(box.depth);
        if (open.length) runUntil(open[open.length - 1], box.start);
        position = box.start;
        open.push(box);
    }
    closeTo(0);
    return slices;
}

export class Lanes {
    /** @type {Map<string, Box[]>} by TRACK.ROW */
    #boxes = new Map();
    /** @type {Map<string, Box[][]>} */
    #layers = new Map();
    #offsets;

    /**
     * @param {Profile} profile
     * @param {IntervalDetails[]} intervals in order of id
     */
    constructor(profile, intervals) {
        this.#offsets = new Map(profile.nodes.map((node) => [node.node, node.offset_ns]));
        const kinds = new Map();
        const names = new Map();
        for (const interval of intervals.filter(({ track_id }) => track_id !== null)) {
            const key = `${interval.track_id}.${interval.row}`;
            if (!this.#boxes.has(key)) this.#boxes.set(key, []);
            const offset = this.offset(interval.node);
            this.boxes(key).push({
                start: interval.start_ns - offset,
                stop: interval.stop_ns - offset,
                depth: interval.depth ?? 0,
                index: interval.id % IDS_IN_NODE,
                kind: placeOf(kinds, interval.kind),
                name: placeOf(names, interval.name),
                waits: isWait(interval.kind),
            });
        }
        /** @type {string[]} */
        this.kinds = [...kinds.keys()];
        /** @type {string[]} */
        this.names = [...names.keys()];
    }

    /** @param {number} node */
    offset(node) {
        return this.#offsets.get(node) ?? 0;
    }

    /** @param {string} key TRACK.ROW */
    boxes(key) {
        return this.#boxes.get(key) ?? [];
    }

    /**
     * One layer of slices or, for TRACK.ROW.s, the intervals at each depth.
     * @param {string} key
     */
    layers(key) {
        let layers = this.#layers.get(key);
        if (layers) return layers;
        if (key.endsWith('.s')) {
            layers = [];
            for (const box of this.boxes(key.slice(0, -2))) (layers[box.depth] ??= []).push(box);
        } else {
            layers = [flatten(this.boxes(key))];
        }
        this.#layers.set(key, layers);
        return layers;
    }
}
