// Decides which rows there are, from the tree of tracks and the state.

import { firstIndex } from '../../util/math.js';
import { hasTrait } from '../data/traits.js';
import { Filter } from './filter.js';
import { groupRow, heatMapRow, machineGroupRow, machineRow, nodeRow, trackRow } from './rows.js';

/** @import {NodeInfo, Track} from '../../api/types.js' */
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
    /** @type {Map<string, PlacedRow>} */
    #byKey = new Map();
    /** @type {Map<number | null, PlacedRow>} */
    #byTrack = new Map();

    /**
     * @param {Row} row
     * @param {Row[]} [parents]
     */
    add(row, parents = []) {
        const placed = { ...row, top: this.height, parents };
        this.rows.push(placed);
        this.#byKey.set(row.key, placed);
        if (row.track) this.#byTrack.set(row.track.id, placed);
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
        return this.#byKey.get(key);
    }

    /** @param {number | null} id */
    findTrack(id) {
        return this.#byTrack.get(id);
    }
}

export class Layout {
    /** The rows that stay above the scrolling ones. */
    pinned = new RowList();
    tree = new RowList();
    #data;
    #state;
    #selected;
    #filter;

    /**
     * @param {ProfileData} data
     * @param {State} state
     * @param {Selected | null} selected
     * @param {Row[]} topRows of features, which go above the pinned tracks
     */
    constructor(data, state, selected, topRows) {
        this.#data = data;
        this.#state = state;
        this.#selected = selected;
        this.#filter = new Filter(state.filter);

        for (const row of topRows) this.pinned.add(row);
        for (const id of state.pinned) this.#addPinned(data.tracks.get(id));
        if (data.profile.nodes.length > 1 && this.#filter.empty) this.#addMachine();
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
     * The children of a track that get a row: those that are used, not hidden and not filtered out.
     * @param {number} id
     * @returns {Track[]}
     */
    #shownBelow(id) {
        const { tracks } = this.#data;
        return tracks.childrenOf(id).filter((track) => {
            if (this.#state.hidden.includes(track.id)) return false;
            if (track.kind === 'group') return this.#shownBelow(track.id).length > 0;
            // An idle processor is worth seeing, but an unused memory or channel is not.
            if (!track.count && track.kind !== 'processor' && track.kind !== 'counter')
                return false;
            const names = [tracks.get(track.parent_id)?.name ?? '', track.name];
            return this.#filter.keeps(tracks.nodes.get(track.node)?.host ?? null, names);
        });
    }

    /** @param {Track | undefined} track undefined until its node has loaded */
    #addPinned(track) {
        if (!track || track.kind === 'node') return;
        const data = this.#data;
        const row =
            track.kind === 'group'
                ? groupRow(data, track, false)
                : trackRow(data, track, this.#state, this.#selected);
        const node = data.profile.nodes.length > 1 ? `Node ${track.node} · ` : '';
        this.pinned.add({ ...row, key: `pin${track.id}`, title: node + row.title, open: null });
    }

    #addMachine() {
        const data = this.#data;
        const machine = machineRow(data, this.#isOpen('all', this.#manyNodes));
        this.tree.add(machine);
        if (!machine.open) return;
        const { families } = data;
        families.forEach((group, i) => {
            if (families.indexOf(group) < i || this.#isBackground(group)) return;
            const key = `all${i}`;
            const row = machineGroupRow(key, group, this.#isOpen(key, group === data.mainGroup));
            this.tree.add(row, [machine]);
            if (row.open) this.tree.add(heatMapRow(data, `heat${i}`, group), [machine, row]);
        });
    }

    /** @param {NodeInfo} info */
    #addNode(info) {
        if (!this.#filter.keepsNode(info.node)) return;
        const loaded = this.#data.tracks.get(info.track_id) !== undefined;
        const searching = loaded && !this.#filter.keeps(info.host, []);
        const open = this.#isOpen(info.track_id, !this.#manyNodes || searching);
        const groups = open || searching ? this.#shownBelow(info.track_id) : [];
        if (searching && !groups.length) return;
        const row = nodeRow(this.#data, info, open);
        this.tree.add(row);
        if (!open) return;
        const place = (/** @type {Track} */ { name }) => Number(this.#isBackground(name));
        groups.sort((a, b) => place(a) - place(b));
        for (const group of groups) this.#addTrack(group, [row], searching);
    }

    /**
     * Such a group only describes other work, so it must not push that off the screen.
     * @param {string} group
     */
    #isBackground(group) {
        return hasTrait(this.#data.profile, 'background_group', group);
    }

    /**
     * @param {Track} track
     * @param {Row[]} parents
     * @param {boolean} searching whether the filter has words, whose matches must be unfolded
     */
    #addTrack(track, parents, searching) {
        if (track.kind !== 'group') {
            this.tree.add(trackRow(this.#data, track, this.#state, this.#selected), parents);
            return;
        }
        const children = this.#shownBelow(track.id);
        const open = this.#isOpen(track.id, searching || this.#opensByDefault(track, children));
        const row = groupRow(this.#data, track, open);
        this.tree.add(row, parents);
        if (open) for (const child of children) this.#addTrack(child, [...parents, row], searching);
    }

    /**
     * The application's processors always show. A single node has room for more.
     * @param {Track} group
     * @param {Track[]} children
     */
    #opensByDefault(group, children) {
        const kind = children[0]?.kind;
        if (kind === 'counter') return children.length <= FEW_TRACKS;
        if (!group.count || kind === 'memory') return false;
        if (kind === 'processor' && this.#isBackground(group.name)) return false;
        const isService = hasTrait(this.#data.profile, 'service_group', group.name);
        if ((kind === 'processor' || kind === 'device') && !isService) return true;
        return this.#data.profile.nodes.length === 1 && children.length <= FEW_TRACKS;
    }
}
