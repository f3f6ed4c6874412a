// The blocks of a site, by key. export/site/packer.h describes the packs and their index.

import { firstIndex } from '../util/math.js';

/** @typedef {[key: string, pack: number, offset: number, size: number, isGzip: number]} Place */
/**
 * @typedef {object} Manifest
 * @property {Place} first the viewer's files
 * @property {Place} root of the index
 * @property {number} depth of the index
 * @property {[name: string, size: number][]} packs
 */
/**
 * Gives the bytes that were asked for, or the whole pack if the host ignores ranges.
 * @typedef {(pack: number, offset: number, size: number) => Promise<Uint8Array<ArrayBuffer>>} PackReader
 */

/** These count bytes before they are decoded, and that takes several times more. */
const DECODED_BYTES = 24 << 20;
const INDEX_BYTES = 4 << 20;
const WHOLE_PACK_BYTES = 128 << 20;

/** @param {Uint8Array} bytes */
const toText = (bytes) => new TextDecoder().decode(bytes);

/** @param {Uint8Array} bytes */
export const parseJson = (bytes) => JSON.parse(toText(bytes));

/**
 * Keeps what was used last, and what is on its way. A failure is forgotten.
 * @template T
 */
class Cache {
    /** @type {Map<string | number, {value: Promise<T>, weight: number}>} oldest first */
    #entries = new Map();
    #room;

    /** @param {number} room */
    constructor(room) {
        this.#room = room;
    }

    /**
     * @param {string | number} key
     * @param {() => Promise<[value: T, weight: number]>} make
     */
    get(key, make) {
        const entry = this.#entries.get(key) ?? { value: this.#fill(key, make()), weight: 0 };
        this.#entries.delete(key);
        this.#entries.set(key, entry);
        return entry.value;
    }

    /**
     * @param {string | number} key
     * @param {Promise<[value: T, weight: number]>} making
     */
    async #fill(key, making) {
        const [value, weight] = await making.catch((error) => {
            this.#entries.delete(key);
            throw error;
        });
        for (const [oldKey, old] of this.#entries) {
            if (this.#room >= weight) break;
            if (old.weight) this.#entries.delete(oldKey);
            this.#room += old.weight;
        }
        const entry = this.#entries.get(key);
        if (entry) entry.weight = weight;
        this.#room -= weight;
        return value;
    }
}

export class Store {
    #manifest;
    #readPack;
    /** @type {Cache<any>} */
    #decoded = new Cache(DECODED_BYTES);
    /** @type {Cache<Place[]>} */
    #index = new Cache(INDEX_BYTES);
    /** @type {Cache<Uint8Array<ArrayBuffer>>} */
    #wholePacks = new Cache(WHOLE_PACK_BYTES);
    #ignoresRanges = false;

    /**
     * @param {Manifest} manifest
     * @param {PackReader} readPack
     */
    constructor(manifest, readPack) {
        this.#manifest = manifest;
        this.#readPack = readPack;
    }

    /**
     * The greatest key that is not after this one, or null.
     * @param {string} key
     */
    async floor(key) {
        return (await this.#find(key))?.[0] ?? null;
    }

    /** @param {string} key */
    async has(key) {
        return (await this.floor(key)) === key;
    }

    /**
     * This and the next three give null if no block has the key.
     * @param {string} key
     */
    async read(key) {
        const place = await this.#find(key);
        return place?.[0] === key ? this.#inflated(place) : null;
    }

    /** @param {string} key */
    async text(key) {
        const bytes = await this.read(key);
        return bytes && toText(bytes);
    }

    /**
     * @param {string} key
     * @returns {Promise<any>}
     */
    async json(key) {
        const bytes = await this.read(key);
        return bytes && parseJson(bytes);
    }

    /**
     * Keeps the decoded block for a while, so a key must always get the same `decode`.
     * @template T
     * @param {string} key
     * @param {(bytes: Uint8Array<ArrayBuffer>) => T} decode
     * @returns {Promise<T | null>}
     */
    load(key, decode) {
        return this.#decoded.get(key, async () => {
            const bytes = await this.read(key);
            return [bytes && decode(bytes), key.length + (bytes?.length ?? 0)];
        });
    }

    /** @param {string} key */
    async #find(key) {
        /** @type {Place | undefined} */
        let place = this.#manifest.root;
        for (let level = 0; place && level < this.#manifest.depth; level++) {
            const page = await this.#indexPage(place);
            place = page[firstIndex(page, ([first]) => first > key) - 1];
        }
        return place;
    }

    /**
     * @param {Place} place
     * @returns {Promise<Place[]>}
     */
    #indexPage(place) {
        return this.#index.get(`${place[1]}/${place[2]}`, async () => {
            const bytes = await this.#inflated(place);
            return [parseJson(bytes), bytes.length];
        });
    }

    /** @param {Place} place */
    async #inflated([, pack, offset, size, isGzip]) {
        const bytes = size ? await this.#packed(pack, offset, size) : new Uint8Array();
        if (!isGzip) return bytes;
        const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
        const body = await new Response(stream).arrayBuffer().catch(() => {
            throw new Error(`This site's ${this.#manifest.packs[pack][0]} is damaged.`);
        });
        return new Uint8Array(body);
    }

    /**
     * The root of the index is read first and alone, and shows whether the host heeds ranges.
     * @param {number} pack
     * @param {number} offset
     * @param {number} size
     */
    async #packed(pack, offset, size) {
        const packSize = this.#manifest.packs[pack][1];
        const answer = this.#ignoresRanges ? null : await this.#readPack(pack, offset, size);
        if (answer?.length === size) return answer;
        if (answer && answer.length !== packSize) throw new Error('This page is cut short.');
        this.#ignoresRanges = true;
        const whole = await this.#wholePacks.get(pack, async () => [
            answer ?? (await this.#readPack(pack, 0, packSize)),
            packSize,
        ]);
        return whole.slice(offset, offset + size);
    }
}
