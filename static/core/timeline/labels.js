// The tree of row labels beside the canvas. Only rows on screen have an element.

import { button, element, syncChildren } from '../../util/dom.js';
import { icon, iconButton } from '../../util/icons.js';
import { clamp } from '../../util/math.js';
import { isStacked } from './rows.js';
import { rowsIn } from './scene.js';

/** @import {Track} from '../../api/types.js' */
/** @import {Icon} from '../../util/icons.js' */
/** @import {Stage} from '../stage.js' */
/** @import {PlacedRow} from './layout.js' */
/** @import {Pane, Scene} from './scene.js' */

/**
 * @typedef {object} TrackAction
 * @property {'stacked' | 'pinned' | 'hidden'} list of the state, which the track joins or leaves
 * @property {Icon} icon
 * @property {string} label
 * @property {string} key
 * @property {(row: PlacedRow) => boolean} suits
 */

/** @type {TrackAction[]} */
const ACTIONS = [
    {
        list: 'stacked',
        icon: 'stack',
        label: 'Stack',
        key: 't',
        suits: ({ track }) => track?.depths.some((depth) => depth > 1) ?? false,
    },
    { list: 'pinned', icon: 'pin', label: 'Pin', key: 'p', suits: () => true },
    { list: 'hidden', icon: 'hide', label: 'Hide', key: 'x', suits: () => true },
];
const LINE_HEIGHT = 24;
const TWO_LINES = 34;
const PAGE_ROWS = 10;

export class Labels {
    #stage;
    #root = element('div', { id: 'labels', role: 'tree', 'aria-label': 'Tracks', tabindex: '0' });
    /** Names the node and the group that the top row is in. */
    #place = element('div', { id: 'place' });
    #panes = [element('div', { class: 'pane pinned' }), element('div', { class: 'pane' })];
    /** @type {Map<string, {node: HTMLElement, content: string}>} */
    #shown = new Map();
    /** The key of the row that the keyboard is on. */
    #active = '';
    /** What the labels were last made for. Most frames change neither. */
    #synced = '';
    /** @type {unknown} */
    #syncedList = null;

    /** @param {Stage} stage */
    constructor(stage) {
        this.#stage = stage;
        stage.timeline.surface.prepend(this.#place, this.#root);
        stage.timeline.layers.push((_, scene) => this.#sync(scene));
        this.#root.append(...this.#panes);
        this.#root.addEventListener('keydown', (event) => {
            if (event.target !== this.#root || event.ctrlKey || event.metaKey || event.altKey)
                return;
            if (this.#press(event.key)) event.preventDefault();
        });
        this.#root.addEventListener('focus', () => {
            if (!this.#shown.has(this.#active)) this.#active = [...this.#shown.keys()][0] ?? '';
            stage.timeline.redraw();
        });
    }

    /** @param {Scene} scene */
    #sync(scene) {
        const signature = `${scene.tree.origin} ${scene.tree.bottom} ${this.#active}`;
        if (signature === this.#synced && scene.tree.list === this.#syncedList) return;
        this.#synced = signature;
        this.#syncedList = scene.tree.list;

        const before = this.#shown;
        this.#shown = new Map();
        scene.panes.forEach((pane, i) => this.#syncPane(pane, this.#panes[i], before));
        const active = this.#shown.get(this.#active)?.node.id;
        if (active) this.#root.setAttribute('aria-activedescendant', active);
        else this.#root.removeAttribute('aria-activedescendant');
        const parents = rowsIn(scene.tree)[0]?.parents ?? [];
        this.#place.textContent = parents.map(({ title }) => title).join(' › ');
    }

    /**
     * @param {Pane} pane
     * @param {HTMLElement} container
     * @param {Map<string, {node: HTMLElement, content: string}>} before
     */
    #syncPane(pane, container, before) {
        container.style.top = `${pane.top}px`;
        container.style.height = `${pane.bottom - pane.top}px`;
        const nodes = rowsIn(pane).map((row) => {
            const pressed = ACTIONS.map((action) => this.#isOn(action, row));
            const { title, note, open, shortcuts, switches } = row;
            const content = JSON.stringify([title, note, open, shortcuts, switches, pressed]);
            const old = before.get(row.key);
            const node = old?.content === content ? old.node : this.#build(row);
            // A tall row keeps its name in view while its top scrolls away.
            const y = pane.origin + row.top - pane.top;
            const cut = clamp(-y, 0, Math.max(0, row.height - LINE_HEIGHT));
            node.style.top = `${y + cut}px`;
            node.style.height = `${row.height - cut}px`;
            node.classList.toggle('tall', row.height - cut >= TWO_LINES);
            node.classList.toggle('short', row.height < LINE_HEIGHT);
            node.classList.toggle('active', row.key === this.#active);
            this.#shown.set(row.key, { node, content });
            return node;
        });
        syncChildren(container, nodes);
    }

    /**
     * @param {TrackAction} action
     * @param {PlacedRow} row
     */
    #isOn({ list }, { track }) {
        if (!track) return false;
        const { data, store } = this.#stage;
        if (list === 'stacked') return isStacked(data.profile, store.state, track);
        return store.state[list].includes(track.id);
    }

    /**
     * @param {TrackAction} action
     * @param {Track} track
     */
    #toggle({ list }, { id }) {
        const { store } = this.#stage;
        const ids = store.state[list];
        store.update({
            [list]: ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id],
        });
    }

    /** @param {PlacedRow} row */
    #build(row) {
        const { navigation } = this.#stage;
        const shortcuts = (row.shortcuts ?? []).map(({ node, text }) =>
            button({ class: 'link' }, () => navigation.goToNode(node), text),
        );
        const node = element(
            'div',
            {
                id: `row-${row.key}`,
                class: `label ${row.kind}`,
                role: 'treeitem',
                title: [row.title, row.note].filter(Boolean).join('\n'),
                'aria-label': row.title,
                'aria-level': String(row.parents.length + 1),
            },
            row.open !== null && icon('chevron'),
            element('span', { class: 'title' }, row.title),
            element('span', { class: 'note' }, row.note),
            ...shortcuts,
            this.#buildActions(row),
            this.#buildSwitches(row),
        );
        node.style.setProperty('--level', String(row.parents.length));
        if (row.open !== null) node.ariaExpanded = String(row.open);
        node.addEventListener('click', (event) => {
            this.#active = row.key;
            if (row.open !== null) navigation.fold(row, !row.open, event.shiftKey);
            else row.activate?.();
        });
        return node;
    }

    /** @param {PlacedRow} row */
    #buildSwitches({ switches }) {
        if (!switches) return null;
        const buttons = switches.map(({ text, help, on, flip }) =>
            button({ title: help, 'aria-pressed': String(on), tabindex: '-1' }, flip, text),
        );
        return element('span', { class: 'switches' }, ...buttons);
    }

    /** @param {PlacedRow} row */
    #buildActions(row) {
        const { track } = row;
        if (!track) return null;
        const buttons = ACTIONS.filter((action) => action.suits(row)).map((action) => {
            const toggle = () => this.#toggle(action, track);
            const node = iconButton(action.icon, `${action.label} ${track.name}`, toggle);
            node.ariaPressed = String(this.#isOn(action, row));
            node.tabIndex = -1;
            return node;
        });
        return element('span', { class: 'actions' }, ...buttons);
    }

    /**
     * @param {string} key
     * @returns {boolean} whether the key is one of the tree's
     */
    #press(key) {
        const { timeline, navigation } = this.#stage;
        const rows = timeline.scene.panes.flatMap(({ list }) => list.rows);
        const index = Math.max(
            0,
            rows.findIndex((row) => row.key === this.#active),
        );
        const row = rows[index];
        if (!row) return false;
        /** @type {Record<string, number | undefined>} */
        const steps = {
            ArrowUp: -1,
            ArrowDown: 1,
            PageUp: -PAGE_ROWS,
            PageDown: PAGE_ROWS,
            Home: -Infinity,
            End: Infinity,
        };
        const step = steps[key];
        const action = ACTIONS.find((candidate) => candidate.key === key.toLowerCase());
        if (step) this.#activate(rows[clamp(index + step, 0, rows.length - 1)].key);
        else if (action && row.track && action.suits(row)) this.#toggle(action, row.track);
        else if (key === 'Enter' && row.activate) row.activate();
        else if (key === 'Enter' && row.strips) navigation.selectFirstIn(row);
        else if (key === 'ArrowLeft' && !row.open) this.#activate((row.parents.at(-1) ?? row).key);
        else if (key === 'ArrowLeft') navigation.fold(row, false);
        else if (key === 'ArrowRight') navigation.fold(row, true);
        else if (key === 'Enter' || key === ' ') navigation.fold(row, !row.open);
        else return false;
        return true;
    }

    /** @param {string} key */
    #activate(key) {
        const { timeline } = this.#stage;
        const { list, origin } = timeline.scene.tree;
        const row = list.find(key);
        this.#active = key;
        if (row) timeline.scrollToShow(origin + row.top, origin + row.top + row.height);
        timeline.redraw();
    }
}
