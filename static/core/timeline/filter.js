// What the filter box means. "node 3" and "node 8-15" choose nodes, which needs none of their
// tracks; every other word must be in a track's name, its group's or its host's.
// "cpu|gpu" is either word, and "-utility" leaves out what has the word.

const NODE_TERM = /\bnodes?\s*(\d+)(?:\s*-\s*(\d+)?)?|\bnodes?\s*$/g;

export class Filter {
    /** @type {[number, number][]} */
    #nodes = [];
    #words;

    /** @param {string} text */
    constructor(text) {
        const lower = text.toLowerCase();
        for (const [, first, last = first] of lower.matchAll(NODE_TERM)) {
            if (first) this.#nodes.push([Number(first), Number(last)]);
        }
        this.#words = lower.replace(NODE_TERM, ' ').split(/\s+/).filter(Boolean);
    }

    get empty() {
        return !this.#nodes.length && !this.#words.length;
    }

    /** @param {number} node */
    keepsNode(node) {
        const ranges = this.#nodes;
        return !ranges.length || ranges.some(([first, last]) => node >= first && node <= last);
    }

    /**
     * A word that is a number must match a whole number, and not one of the host's.
     * @param {string | null} host
     * @param {string[]} names
     */
    keeps(host, names) {
        if (!this.#words.length) return true;
        const text = names.join(' ').toLowerCase();
        const has = (/** @type {string} */ word) =>
            /^\d+$/.test(word)
                ? text.split(/\D+/).includes(word)
                : text.includes(word) || host?.toLowerCase().includes(word);
        return this.#words.every((term) => {
            const isExcluded = term.startsWith('-');
            const words = term.slice(Number(isExcluded)).split('|').filter(Boolean);
            return !words.length || words.some(has) !== isExcluded;
        });
    }
}
