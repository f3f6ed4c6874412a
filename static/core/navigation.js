// Moves that change several parts of the state at once.

import { spanOf } from '../util/format.js';
import { nodeOf } from './data/tracks.js';
import { visitEntries } from './paint/boxes.js';

/** @import {Span} from '../util/format.js' */
/** @import {Stage} from './stage.js' */
/** @import {Row} from './timeline/rows.js' */

// Room kept around a revealed interval; more below, where its stack goes.
const ROOM_ABOVE = 4;
const ROOM_BELOW = 8;

export class Navigation {
    #stage;
    #stepped = Promise.resolve();

    /** @param {Stage} stage */
    constructor(stage) {
        this.#stage = stage;
    }

    /**
     * Selects an interval that is on screen, shows its details, and scrolls if they would cover it.
     * @param {number} id
     */
    async select(id) {
        this.#stage.store.update({ selection: id, panel: '' });
        if (await this.#load(id)) this.scrollToSelection();
    }

    /**
     * Selects an interval and brings it into view, wherever it is. An open tab stays open.
     * @param {number} id
     * @param {Span} [part] a stretch of it to show, zooming if need be
     */
    async goTo(id, part) {
        const interval = await this.#load(id);
        if (!interval) return;
        if (part) this.#stage.camera.approach(part);
        else this.#stage.camera.include(spanOf(interval));
        this.#reveal(interval.track_id);
        this.scrollToSelection();
    }

    /** Zooms to the ruler if there is one, or else to the selection. */
    zoomToMark() {
        const { store, camera } = this.#stage;
        if (store.state.ruler) camera.frame(store.state.ruler);
        else this.zoomToSelection();
    }

    zoomToSelection() {
        const interval = this.#stage.selection.current?.interval;
        if (!interval) return;
        this.#stage.camera.frame(spanOf(interval));
        this.#reveal(interval.track_id);
        this.scrollToSelection();
    }

    /**
     * Shows the selection that a link names. The link may come from a taller window, or from a
     * script that did not unfold the track. If it folds, hides or filters any rows, they stay so.
     */
    showLinkedSelection() {
        const { store, selection } = this.#stage;
        const { closed, hidden, filter } = store.state;
        if (!selection.current) return;
        if (!closed.length && !hidden.length && !filter)
            this.#reveal(selection.current.interval.track_id);
        this.scrollToSelection();
    }

    scrollToSelection() {
        const { timeline, selection } = this.#stage;
        if (!selection.current) return;
        const { interval, levels } = selection.current;
        const { scene } = timeline;
        const [place] = scene.placesOf(interval);
        if (place?.pane !== scene.tree) return;
        const bottom = place.y + place.height + (levels > 1 ? levels * place.height : 0);
        timeline.scrollToShow(place.y - ROOM_ABOVE, bottom + ROOM_BELOW);
    }

    /**
     * Goes to the selection's neighbour in its row.
     * @param {-1 | 1} direction
     */
    step(direction) {
        this.inTurn(() => this.#stepNow(direction));
    }

    /**
     * Makes a move once those before it have ended, so that each key press counts.
     * @param {() => Promise<void>} move
     */
    inTurn(move) {
        this.#stepped = this.#stage.timeline.busyWith(this.#stepped.then(move));
    }

    /**
     * The ids of a row are consecutive, so the neighbour is the next id if that is in the same row.
     * @param {-1 | 1} direction
     */
    async #stepNow(direction) {
        const { selection, data } = this.#stage;
        await selection.loaded;
        const from = selection.current?.interval;
        if (!from || (from.id + direction) % 2 ** 32 === 0) return;
        const to = await data.client.interval(from.id + direction).catch(() => null);
        if (to?.track_id === from.track_id && to.row === from.row) await this.goTo(to.id);
    }

    selectParent() {
        const parent = this.#stage.selection.current?.interval.ancestors.at(-1);
        if (parent) this.goTo(parent.id);
    }

    /** @param {Row} row */
    selectFirstIn({ strips = [] }) {
        const { frame } = this.#stage.timeline;
        if (!frame) return;
        let first = { id: 0, start: Infinity };
        for (const strip of strips) {
            visitEntries(frame, strip, frame.window, (entry) => {
                if (entry.start < first.start) first = entry;
            });
        }
        if (first.id) this.select(first.id);
    }

    /** @param {number} node */
    async goToNode(node) {
        const { data, store, timeline } = this.#stage;
        const key = String(data.tracks.nodes.get(node)?.track_id);
        await data.tracks.load(node);
        this.#setOpen([key], true);
        store.update({ scroll: timeline.scene.tree.list.find(key)?.top ?? 0 });
    }

    /**
     * Goes to an interval's node, and on to its row if a deep stack hides that. It selects nothing.
     * @param {number} id
     */
    async scrollToWork(id) {
        const { data, timeline } = this.#stage;
        const interval = await data.client.interval(id).catch(() => null);
        if (!interval) return;
        await this.goToNode(nodeOf(id));
        const { scene } = timeline;
        const [place] = scene.placesOf(interval);
        if (place?.pane === scene.tree)
            timeline.scrollToShow(place.y - ROOM_ABOVE, place.y + place.height + ROOM_BELOW);
    }

    /**
     * @param {Row} row
     * @param {boolean} open
     * @param {boolean} [everywhere] also the groups of that name on the other nodes
     */
    fold(row, open, everywhere = false) {
        const { timeline } = this.#stage;
        if (row.open === null) return;
        const rows =
            everywhere && row.kind === 'group' && row.track
                ? timeline.scene.tree.list.rows.filter((other) => other.track?.name === row.title)
                : [row];
        this.#setOpen(
            rows.map(({ key }) => key),
            open,
        );
    }

    /**
     * @param {string[]} keys of rows
     * @param {boolean} open
     */
    #setOpen(keys, open) {
        const { store } = this.#stage;
        const opened = store.state.opened.filter((key) => !keys.includes(key));
        const closed = store.state.closed.filter((key) => !keys.includes(key));
        (open ? opened : closed).push(...keys);
        store.update({ opened, closed });
    }

    /**
     * Selects an interval. Gives null if it fails to load, or if another is selected meanwhile.
     * @param {number} id
     */
    async #load(id) {
        const { store, selection } = this.#stage;
        store.update({ selection: id });
        await selection.loaded;
        return selection.current?.interval.id === id ? selection.current.interval : null;
    }

    /**
     * Undoes whatever keeps a track from having a row.
     * @param {number | null} trackId
     */
    #reveal(trackId) {
        const { data, store, timeline } = this.#stage;
        const isShown = () => timeline.scene.tree.list.find(String(trackId)) !== undefined;
        if (trackId === null || isShown()) return;
        const ids = data.tracks.pathTo(trackId).map(({ id }) => id);
        this.#setOpen(ids.slice(0, -1).map(String), true);
        store.update({ hidden: store.state.hidden.filter((id) => !ids.includes(id)) });
        if (!isShown()) store.update({ filter: '' });
    }
}
