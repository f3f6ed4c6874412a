// The moment that "why" is asked about, and links that carry it to a cause. Following those links
// follows the critical path.

import { isWait } from '../../core/data/tile-format.js';
import { button, element, messageOf } from '../../util/dom.js';
import { sleep } from '../../util/events.js';
import { formatKey, formatTime } from '../../util/format.js';

/** @import {Selected} from '../../core/state/selection.js' */
/** @import {Mention} from '../path/types.js' */
/** @import {WhyViewer} from './feature.js' */
/** @import {Moment, Why} from './types.js' */

/** @typedef {{why: Why | null, error: string}} Explanation It has neither while it is awaited. */

/** An answer may have to wait until the critical path is found. The details wait only this long. */
const PATIENCE_MS = 400;

export class Trail {
    /** @type {(selected: Selected) => Explanation} */
    explain;
    #viewer;

    /** @param {WhyViewer} viewer */
    constructor(viewer) {
        const { selection, store } = viewer;
        this.#viewer = viewer;
        this.explain = selection.alsoLoad((id) => this.#load(id), ['moment']);
        store.follow(['selection'], ({ selection: id, moment }) => {
            if (moment && moment.id !== id) store.update({ moment: null });
        });
    }

    /** @param {number} id */
    async #load(id) {
        const { selection, timeline } = this.#viewer;
        /** @type {Explanation} */
        const explanation = { why: null, error: '' };
        const answered = this.ask(id)
            .then(
                (why) => (explanation.why = why),
                (error) => (explanation.error = messageOf(error)),
            )
            .then(() => {
                const { current } = selection;
                if (current && this.explain(current) === explanation) selection.notify();
            });
        await Promise.race([timeline.busyWith(answered), sleep(PATIENCE_MS)]);
        return explanation;
    }

    /**
     * Asks about an interval, at the state's moment if that is in it.
     * @param {number} id
     * @param {{skip?: 'runtime'}} [options]
     * @param {AbortSignal} [signal]
     * @returns {Promise<Why>}
     */
    ask(id, options = {}, signal) {
        const { store, data } = this.#viewer;
        const { moment } = store.state;
        const query = moment?.id === id ? { ...options, at_ns: moment.time } : options;
        return data.client.get(`/intervals/${id}/why`, query, signal);
    }

    /**
     * Goes to a moment. The timeline shows it with the wait or the start that explains it.
     * @param {number} id
     * @param {number} time
     */
    async #goTo(id, time) {
        const { store, selection, navigation } = this.#viewer;
        store.update({ selection: id, moment: { id, time } });
        await selection.loaded;
        const { current } = selection;
        if (current?.interval.id !== id) return;
        const { why } = this.explain(current);
        const isInside = why && isWait(why.kind) && why.start_ns < time;
        await navigation.goTo(id, isInside ? { start: why.start_ns, stop: time } : undefined);
    }

    /**
     * @param {Mention} interval
     * @param {number} time
     */
    follow(interval, time) {
        this.#viewer.timeline.busyWith(this.#goTo(interval.interval_id, time));
    }

    /**
     * A link to a moment in a cause, and another to the work around it.
     * @param {Moment} cause
     * @param {number} fromNode which is not worth naming
     */
    linkTo(cause, fromNode) {
        const { within, node, at_ns: time } = cause;
        /** @param {Mention} interval */
        const link = (interval) => {
            const { kind, name } = interval;
            const title = `${formatKey(kind)}: ${name}, at ${formatTime(time, 1000)}`;
            const follow = () => this.follow(interval, time);
            return button({ class: 'link', title }, follow, name || kind);
        };
        const place = node !== fromNode && ` on node ${node}`;
        return element('span', {}, link(cause), within && ' in ', within && link(within), place);
    }
}
