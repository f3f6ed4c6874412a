// Each node's names, fetched a block at a time.

/** @import {ProfileData} from './profile-data.js' */
/** @import {Vocabulary} from './tile-format.js' */

const BLOCK = 1024;

export class Names {
    #data;
    /** @type {string[]} */
    #kinds = [];
    /** @type {Map<number, string[][]>} */
    #blocks = new Map();
    /** @type {Map<string, Promise<void>>} */
    #loading = new Map();

    /** @param {ProfileData} data */
    constructor(data) {
        this.#data = data;
    }

    /**
     * Runs `decode`, and runs it again if it asked for names that had to be fetched.
     * @template T
     * @param {number} node
     * @param {(vocabulary: Vocabulary) => T} decode
     */
    async resolve(node, decode) {
        const blocks = this.#blocks.get(node) ?? [];
        this.#blocks.set(node, blocks);
        /** @type {Set<number>} */
        const missing = new Set();
        /** @type {Vocabulary} */
        const vocabulary = {
            kind: (code) => this.#kinds[code] ?? 'interval',
            name(index) {
                const block = Math.floor(index / BLOCK);
                if (!blocks[block]) missing.add(block);
                return blocks[block]?.[index % BLOCK] ?? '';
            },
        };
        const result = decode(vocabulary);
        if (!missing.size) return result;
        await Promise.all([...missing].map((block) => this.#load(node, block, blocks)));
        return decode(vocabulary);
    }

    /**
     * @param {number} node
     * @param {number} block
     * @param {string[][]} blocks
     */
    #load(node, block, blocks) {
        const key = `${node}.${block}`;
        const loading =
            this.#loading.get(key) ??
            this.#data.client
                .get('/names', { node, block, v: this.#data.profile.fingerprint })
                .then(({ kinds, names }) => {
                    this.#kinds = kinds;
                    blocks[block] = names;
                })
                .finally(() => this.#loading.delete(key));
        this.#loading.set(key, loading);
        return loading;
    }
}
