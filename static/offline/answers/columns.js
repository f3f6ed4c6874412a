// Reads a block that is stored as columns of numbers: see export/site/answers/columns.h.

import { damaged } from './refusal.js';

/** @param {number} number */
function unzigzag(number) {
    return number % 2 ? -(number + 1) / 2 : number / 2;
}

class Cursor {
    at = 0;
    #bytes;

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.#bytes = bytes;
    }

    next() {
        let value = 0;
        for (let scale = 1; this.at < this.#bytes.length; scale *= 128) {
            const byte = this.#bytes[this.at++];
            value += (byte & 127) * scale;
            if (byte < 128) return value;
        }
        throw damaged();
    }
}

export class Columns {
    /** @type {Uint8Array[]} */
    #columns = [];

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        const cursor = new Cursor(bytes);
        const sizes = Array.from({ length: cursor.next() }, () => cursor.next());
        let { at } = cursor;
        for (const size of sizes) this.#columns.push(bytes.subarray(at, (at += size)));
        if (at !== bytes.length) throw damaged();
    }

    get isRead() {
        return !this.#columns.length;
    }

    /** Each of the methods below reads the next column. */
    #take() {
        const column = this.#columns.shift();
        if (!column) throw damaged();
        return column;
    }

    /** @returns {string[]} */
    texts() {
        return JSON.parse(new TextDecoder().decode(this.#take()));
    }

    counts() {
        const bytes = this.#take();
        const cursor = new Cursor(bytes);
        let count = 0;
        for (let i = 0; i < bytes.length; i++) if (bytes[i] < 128) count++;
        const values = new Float64Array(count);
        for (let i = 0; i < count; i++) values[i] = cursor.next();
        return values;
    }

    signed() {
        return this.counts().map(unzigzag);
    }

    /** NaN stands for a value that is absent. */
    optional() {
        return this.counts().map((number) => (number ? unzigzag(number - 1) : NaN));
    }

    steps() {
        const values = this.counts();
        for (let i = 0, sum = 0; i < values.length; i++) values[i] = sum += unzigzag(values[i]);
        return values;
    }

    /** Steps that need all 64 bits. */
    wideSteps() {
        const values = [];
        let [sum, number, shift] = [0n, 0n, 0n];
        for (const byte of this.#take()) {
            number |= BigInt(byte & 127) << shift;
            shift += 7n;
            if (byte >= 128) continue;
            values.push((sum += (number >> 1n) ^ -(number & 1n)));
            number = shift = 0n;
        }
        return BigUint64Array.from(values);
    }

    /** From the sizes of lists: where each starts among the items of all, and where the last ends. */
    starts() {
        let sum = 0;
        return Float64Array.from([0, ...this.counts()], (size) => (sum += size));
    }
}
