// Decodes the body of a tile (docs/api.md).

export const TILE_PIXELS = 256;
export const MAX_LEVEL = 52;
export const KIND_CODES = 64;

/**
 * One segment, or several short ones merged. Times have the node's clock offset added.
 * @typedef {object} Entry
 * @property {number} start
 * @property {number} stop
 * @property {number} count how many segments it holds; 0 if its one segment began before the tile
 * @property {number} busy how long its segments ran
 * @property {number} waiting how long they were blocked or ready
 * @property {number} longest the length of its longest segment, whose id, kind and name follow
 * @property {number} id
 * @property {string} kind
 * @property {string} name
 * @property {{kind: string, name: string} | null} owner the task it seems to be a part of
 * @property {boolean} ownerIsGuess
 * @property {Entry[] | null} orphans if it has no owner, the adjacent entries that have none either
 * @property {number} colour its index in the palette, or -1 until it is first drawn
 */

/** @typedef {{kind(code: number): string, name(index: number): string}} Vocabulary */

export class Reader {
    position = 0;

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
    }

    get done() {
        return this.position >= this.bytes.length;
    }

    /** Multiplies instead of shifting, because numbers can exceed 32 bits. */
    unsigned() {
        let value = 0;
        for (let weight = 1; !this.done; weight *= 128) {
            const byte = this.bytes[this.position++];
            value += (byte & 127) * weight;
            if (byte < 128) return value;
        }
        throw new Error('A tile is cut short.');
    }

    signed() {
        const value = this.unsigned();
        return value % 2 ? -(value + 1) / 2 : value / 2;
    }
}

/** @param {string} kind */
export function isWait(kind) {
    return kind === 'blocked' || kind === 'ready';
}

/**
 * @param {ArrayBuffer} body
 * @param {number} count
 */
export function splitSections(body, count) {
    const reader = new Reader(new Uint8Array(body));
    return Array.from({ length: count }, () => {
        const length = reader.unsigned();
        reader.position += length;
        if (reader.position > body.byteLength) throw new Error('A tile is cut short.');
        return reader.bytes.subarray(reader.position - length, reader.position);
    });
}

/**
 * @param {Uint8Array} section
 * @param {number} tileStart
 * @param {number} firstId where the node's interval ids begin
 * @param {Vocabulary} vocabulary
 * @returns {Entry[][]} the entries of each depth
 */
export function decodeLane(section, tileStart, firstId, vocabulary) {
    const reader = new Reader(section);
    /** @type {Entry[][]} */
    const layers = [];
    while (!reader.done) {
        /** @type {Entry[]} */
        const entries = [];
        layers[reader.unsigned()] = entries;
        let stop = tileStart;
        let id = firstId;
        for (let left = reader.unsigned(); left > 0; left--) {
            const head = reader.unsigned();
            const count = Math.floor(head / KIND_CODES);
            const kind = vocabulary.kind(head % KIND_CODES);
            const start = stop + reader.unsigned();
            const length = reader.unsigned();
            stop = start + length;
            id += reader.signed();
            const name = vocabulary.name(reader.unsigned());
            const running = isWait(kind) ? 0 : length;
            entries.push({
                start,
                stop,
                count,
                busy: count > 1 ? reader.unsigned() : running,
                waiting: count > 1 ? reader.unsigned() : length - running,
                longest: count > 1 ? reader.unsigned() : length,
                id,
                kind,
                name,
                owner: null,
                ownerIsGuess: true,
                orphans: null,
                colour: -1,
            });
        }
    }
    return layers;
}

/**
 * @param {Uint8Array} section
 * @returns {Float32Array} the means and then the maxima; empty where all are 0
 */
export function decodePlot(section) {
    const view = new DataView(section.buffer, section.byteOffset, section.length);
    const values = new Float32Array(section.length >> 2);
    for (let i = 0; i < values.length; i++) values[i] = view.getFloat32(4 * i, true);
    return values;
}
