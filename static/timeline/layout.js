// Decides which rows there are, from the tree of tracks and the state.

import { isRuntimeGroup } from '../data/profile-data.js';
import { firstIndex } from '../util/math.js';
import { groupRow, heatMapRow, machineGroupRow, machineRow, nodeRow, trackRow } from './rows.js';

/** @import {NodeInfo, Track} from '../api/types.js' */
/** @import {ProfileData} from '../data/profile-data.js' */
/** @import {Selected} from '../state/selection.js' */
/** @import {State} from '../state/store.js' */
/** @import {Row} from './rows.js' */

/** @typedef {Row & {top: number, parents: Row[]}} PlacedRow */

/** Up to this many nodes open unfolded; more open on the heat map. */
export const FEW_NODES = 4;
const FEW_TRACKS = 8;

export class RowList {
    /** @type {PlacedRow[]} */
    rows = [];
    height = 0;

    /**
     * @param {Row} row
     * @param {Row[]} [parents]
     */
    add(row, parents = []) {
        this.rows.push({ ...row, top: this.height, parents });
        this.height += row.height;
    }

    /**
     * @param {number} top
     * @param {number} bottom
     */
    between(top, bottom) {
        const first = firstIndex(this.rows, (row) => row.top + row.height > top);
        const end = firstIndex(this.rows, (row) => row.top >= bottom);
        return this.rows.slice(first, end);
    }

    /** @param {string} key */
    find(key) {
        return this.rows.find((row) => row.key === key);
    }
}

export class Layout {
    /** The rows that stay above the scrolling ones. */
    pinned = new RowList();
    tree = new RowList();
    #data;
    #state;
    #selected;
    #words;

    /**
     * @param {ProfileData} data
     * @param {State} state
     * @param {Selected | null} selected
     */
    constructor(data, state, selected) {
        this.#data = data;
        this.#state = state;
        this.#selected = selected;
        this.#words = state.filter.toLowerCase().split(/\s+/).filter(Boolean);

        for (const id of state.pinned) this.#addPinned(id);
        if (data.profile.nodes.length > 1 && !this.#words.length) this.#addMachine();
        for (const info of data.profile.nodes) this.#addNode(info);
    }

    get #manyNodes() {
        return this.#data.profile.nodes.length > FEW_NODES;
    }

    /**
     * @param {string | number} key
     * @param {boolean} byDefault
     */
    #isOpen(key, byDefault) {
        const { opened, closed } = this.#state;
        return byDefault ? !closed.includes(String(key)) : opened.includes(String(key));
    }

    /**
     * Whether every word of the filter is in the text. A number must match a whole number.
     * @param {string} text
     */
    #matches(text) {
        const lower = text.toLowerCase();
        return this.#words.every((word) =>
            /^\d+$/.test(word) ? lower.split(/\D+/).includes(word) : lower.includes(word),
        );
    }

    /**
     * The tracks below one that are worth a row.
     * @param {number} id
     * @param {string} path the names above them
     * @returns {Track[]}
     */
    #shownBelow(id, path) {
        return this.#data.tracks.childrenOf(id).filter((track) => {
            const ownPath = `${path} ${track.name}`;
            if (this.#state.hidden.includes(track.id)) return false;
            if (track.kind === 'group') return this.#shownBelow(track.id, ownPath).length > 0;
            // An idle processor says something; an unused memory or channel does not.
            return (track.count > 0 || track.kind === 'processor') && this.#matches(ownPath);
        });
    }

    /** @param {number} id */
    #addPinned(id) {
        const track = this.#data.tracks.get(id);
        if (!track || track.kind === 'node') return;
        const row =
            track.kind === 'group' ? groupRow(this.#data, track, false) : this.#trackRow(track);
        const several = this.#data.profile.nodes.length > 1;
        const title = several ? `Node ${track.node} · ${row.title}` : row.title;
        this.pinned.add({ ...row, key: `pin${id}`, title, open: null });
    }

    #addMachine() {
        const data = this.#data;
        const machine = machineRow(data, this.#isOpen('all', this.#manyNodes));
        this.tree.add(machine);
        if (!machine.open) return;
        data.profile.groups.forEach((group, i) => {
            const key = `all${i}`;
            const row = machineGroupRow(key, group, this.#isOpen(key, group === data.mainGroup));
            this.tree.add(row, [machine]);
            if (row.open) this.tree.add(heatMapRow(data, `heat${i}`, group), [machine, row]);
        });
    }

    /** @param {NodeInfo} info */
    #addNode(info) {
        const path = `node ${info.node} ${info.host ?? ''}`;
        const loaded = this.#data.tracks.get(info.track_id) !== undefined;
        const searching = loaded && !this.#matches(path);
        const open = this.#isOpen(info.track_id, !this.#manyNodes || searching);
        const groups = open || searching ? this.#shownBelow(info.track_id, path) : [];
        if (searching && !groups.length) return;
        const row = nodeRow(this.#data, info, open);
        this.tree.add(row);
        if (open) for (const group of groups) this.#addTrack(group, path, [row], searching);
    }

    /**
     * @param {Track} track
     * @param {string} path
     * @param {Row[]} parents
     * @param {boolean} searching
     */
    #addTrack(track, path, parents, searching) {
        if (track.kind !== 'group') {
            this.tree.add(this.#trackRow(track), parents);
            return;
        }
        const ownPath = `${path} ${track.name}`;
        const children = this.#shownBelow(track.id, ownPath);
        const open = this.#isOpen(track.id, searching || this.#opensByDefault(track, children));
        const row = groupRow(this.#data, track, open);
        this.tree.add(row, parents);
        if (!open) return;
        for (const child of children) this.#addTrack(child, ownPath, [...parents, row], searching);
    }

    /**
     * The application's processors always show. A single node has room for more.
     * @param {Track} group
     * @param {Track[]} children
     */
    #opensByDefault(group, children) {
        const kind = children[0]?.kind;
        if (!group.count || kind === 'memory') return false;
        if ((kind === 'processor' || kind === 'device') && !isRuntimeGroup(group.name)) return true;
        return this.#data.profile.nodes.length === 1 && children.length <= FEW_TRACKS;
    }

    /** @param {Track} track */
    #trackRow(track) {
        return trackRow(this.#data, track, {
            open: this.#isOpen(track.id, false),
            stacked: this.#state.stacked.includes(track.id),
            selected: this.#selected,
        });
    }
}
