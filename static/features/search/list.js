// One page of a search's matches, and the steps from match to match.

import { Job } from '../../core/data/job.js';

/** @import {SearchViewer} from './feature.js' */
/** @import {Matches} from './types.js' */

const PAGE_SIZE = 100;
const BINS = 1000;

/** @param {string} order */
export function reversed(order) {
    return order.startsWith('-') ? order.slice(1) : `-${order}`;
}

export class SearchList {
    #viewer;
    #stepped = Promise.resolve();
    #loaded = Promise.resolve();

    /** @param {SearchViewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        /** @type {Job<Matches>} */
        this.job = new Job(viewer.data.client, '/search');
    }

    get query() {
        const { search } = this.#viewer.store.state;
        return search.trim() ? search : '';
    }

    get order() {
        const { searchOrder } = this.#viewer.store.state;
        return /^-?(start|duration|name)$/.test(searchOrder) ? searchOrder : 'start';
    }

    /**
     * Loads the page after an interval, or the one before it. With none, the first or the last.
     * @param {number | null} cursor
     * @param {-1 | 1} direction
     */
    load(cursor = null, direction = 1) {
        const { data, timeline } = this.#viewer;
        const sort = direction > 0 ? this.order : reversed(this.order);
        const query = { q: this.query, sort, cursor: cursor ?? '', limit: PAGE_SIZE, bins: BINS };
        const work = this.job.start(async (signal) => {
            /** @type {Matches} */
            const page = await data.client.get('/search', query, signal);
            if (direction > 0) return page;
            const offset = page.count - page.offset - page.matches.length;
            return { ...page, offset, matches: page.matches.toReversed() };
        });
        this.#loaded = timeline.busyWith(work);
        return this.#loaded;
    }

    /**
     * Goes to the match after the selection, or before it, and round at the ends. Steps queue, so
     * that each key press counts.
     * @param {-1 | 1} direction
     */
    step(direction) {
        const work = this.#stepped.then(() => this.#stepNow(direction));
        this.#stepped = this.#viewer.timeline.busyWith(work);
    }

    /** @param {-1 | 1} direction */
    async #stepNow(direction) {
        const { navigation, selection } = this.#viewer;
        await Promise.all([this.#loaded, selection.loaded]);
        const page = this.job.value;
        if (!page?.count) return;
        const from = selection.current?.interval.id ?? null;
        const place = page.matches.findIndex((match) => match.interval_id === from);
        const end = direction > 0 ? 0 : -1;
        /** @type {Matches['matches'][number] | undefined} */
        let to = place < 0 ? undefined : page.matches[place + direction];
        if (from === null && direction > 0 && page.offset === 0) to = page.matches[0];
        for (const cursor of [from, null]) {
            if (to || !this.job.value) break;
            await this.load(cursor, direction);
            to = this.job.value?.matches.at(end);
        }
        if (to) await navigation.goTo(to.interval_id);
    }
}
