// Puts the page together for one ready profile, and mounts the features on it.

import { toggleTheme } from '../shell/theme.js';
import { byId } from '../util/dom.js';
import { spanOf } from '../util/format.js';
import { clamp } from '../util/math.js';
import { cameraBindings, Commands } from './commands.js';
import { mountRuler, mountSelection } from './marks.js';
import { separateHues } from './paint/palette.js';
import { Panel } from './panel/panel.js';
import { mountRegion, NO_REGION } from './region.js';
import { Stage } from './stage.js';
import { ViewHistory } from './state/history.js';
import { exportPicture } from './timeline/export.js';
import { Minimap } from './timeline/minimap.js';
import { ROW_SIZES } from './timeline/strips.js';
import { mountToolbar } from './toolbar.js';

/** @import {Profile} from '../api/types.js' */
/** @import {Binding} from './commands.js' */
/** @import {Fields} from './state/fragment.js' */
/** @import {Store} from './state/store.js' */

/**
 * What a feature's feature.js exports: see "Adding a feature" in docs/viewer.md.
 * @typedef {object} Feature
 * @property {(viewer: any) => void} mount is given the Viewer, whose store holds `fields`
 * @property {Fields} [fields] its part of the state, and so of the URL
 * @property {string} [style] the path of its stylesheet, from the page
 * @property {boolean} [needsServer] leaves it out of an exported page
 */

const SCROLL_STEP = 60;
const PAGE_SHARE = 0.8;

/** @type {Binding[]} */
const MOUSE_HELP = [
    [['Wheel', 'Pinch'], 'Zoom'],
    [['Drag'], 'Pan and scroll'],
    [['Shift+Wheel'], 'Pan'],
    [['Alt+Wheel'], 'Scroll, as over the labels'],
    [['Click'], 'Select, and stack its ranges'],
    [['Double-click'], 'Zoom to a box'],
    [['Shift+Drag'], 'Ruler, as on the axis'],
    [['Ctrl+Drag', 'Alt+Drag'], 'Statistics or findings of a region'],
    [['Shift+Click'], 'Fold a group on all open nodes'],
];

/** @type {Binding[]} */
const LABEL_HELP = [
    [['ArrowUp', 'ArrowDown'], 'Move'],
    [['ArrowLeft', 'ArrowRight'], 'Fold, unfold'],
    [['Enter'], 'Select the first interval in view'],
    [['t'], 'Flat or stacked'],
    [['p'], 'Pin'],
    [['x'], 'Hide'],
];

export class Viewer extends Stage {
    /** The patch that Escape applies when there is no ruler or region. A feature may add to it. */
    cleared = { selection: null, panel: '' };

    /**
     * @param {Profile} profile
     * @param {Store} store which holds the features' fields
     * @param {Feature[]} features
     */
    constructor(profile, store, features) {
        separateHues([profile]);
        super(profile, store, spanOf(profile));
        const { timeline } = this;
        timeline.canvas.ariaLabel = 'Timeline. Press ? for its keys.';
        byId('panel', HTMLElement).before(timeline.element);
        this.history = new ViewHistory(store, () => timeline.busyWith(this.#showLink()));
        this.history.subscribe(() => timeline.redraw());
        timeline.waitsFor.push(this.history);
        /** @type {Minimap} */
        this.minimap = new Minimap(this);
        this.panel = new Panel(store);
        this.commands = new Commands();

        this.#addKeys();
        for (const mount of [mountToolbar, mountRuler, mountSelection, mountRegion]) mount(this);
        for (const feature of features) feature.mount(this);
        this.commands.add('Mouse', MOUSE_HELP);
        this.commands.add('In the list of tracks', LABEL_HELP);
        this.#showLink();
    }

    #addKeys() {
        const { commands, camera, timeline, history } = this;
        const { canvas } = timeline;
        const anchor = () => (timeline.pointer ? timeline.pointer.x / canvas.clientWidth : 0.5);
        const page = () => PAGE_SHARE * canvas.clientHeight;
        commands.add('Move', [
            ...cameraBindings(camera, anchor),
            [['ArrowUp'], 'Scroll up', () => timeline.scrollBy(-SCROLL_STEP)],
            [['ArrowDown'], 'Scroll down', () => timeline.scrollBy(SCROLL_STEP)],
            [['PageUp'], 'Scroll up a page', () => timeline.scrollBy(-page())],
            [['PageDown'], 'Scroll down a page', () => timeline.scrollBy(page())],
            [['g'], 'Type a time range', () => byId('range', HTMLInputElement).select()],
            [[','], 'Previous view', () => history.go(-1)],
            [['.'], 'Next view', () => history.go(1)],
        ]);
        commands.add('Page', [
            [['\\'], 'Filter the tracks', () => byId('filter', HTMLInputElement).select()],
            [['<'], 'Shorter rows', () => this.#resizeRows(-1)],
            [['>'], 'Taller rows', () => this.#resizeRows(1)],
            [['e'], 'Export a PNG', () => exportPicture(this)],
            [['l'], 'Light or dark theme', toggleTheme],
            [['Escape'], 'Clear the ruler, the region, then the selection', () => this.#clear()],
            [['?'], 'This sheet', () => commands.showHelp()],
        ]);
    }

    /** @param {number} step */
    #resizeRows(step) {
        const { store } = this;
        store.update({ rowSize: clamp(store.state.rowSize + step, ROW_SIZES.min, ROW_SIZES.max) });
    }

    #clear() {
        const { store } = this;
        if (store.state.ruler) store.update({ ruler: null });
        else store.update(store.state.region ? NO_REGION : this.cleared);
    }

    async #showLink() {
        await Promise.all([this.loadNodes(), this.selection.loaded]);
        this.navigation.showLinkedSelection();
    }
}
