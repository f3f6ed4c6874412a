// The tabbed panel below the timeline. Its body shows while a tab is chosen or something is selected.

import { button, byId, followPointer } from '../../util/dom.js';
import { iconButton } from '../../util/icons.js';
import { clamp } from '../../util/math.js';
import { keyCap } from '../commands.js';

/** @import {Store} from '../state/store.js' */

/**
 * @typedef {object} Tab
 * @property {string} id names it in the URL
 * @property {string} title
 * @property {HTMLElement} content kept up to date by its feature
 * @property {'selection' | 'region'} [opensOn] what the user marks to make it open by itself
 * @property {boolean} [followsRegion] keeps it open when the user marks a region
 */

const MIN_HEIGHT = 60;
const MAX_SHARE = 0.7;
const KEY_STEP = 30;

export class Panel {
    #store;
    /** @type {(Tab & {handle: HTMLElement})[]} */
    #tabs = [];
    #list = byId('tabs', HTMLElement);
    #body = byId('panel-body', HTMLElement);

    /** @param {Store} store */
    constructor(store) {
        this.#store = store;
        const close = iconButton('close', 'Close the panel', () => this.#close());
        byId('panel-bar', HTMLElement).append(close);
        this.#mountGrip();
        store.subscribe(['panel', 'selection'], () => this.#show());
    }

    /** The id of the tab that shows, or "". */
    get open() {
        const { panel, selection } = this.#store.state;
        if (this.#tabs.some(({ id }) => id === panel)) return panel;
        return selection === null ? '' : this.#tabThatOpensOn('selection');
    }

    /** @returns {Tab[]} */
    get tabs() {
        return [...this.#tabs];
    }

    /** @param {Tab} tab */
    add(tab) {
        const attributes = { role: 'tab', 'aria-controls': this.#body.id };
        const handle = button(attributes, () => this.toggle(tab.id), tab.title);
        this.#tabs.push({ ...tab, handle });
        this.#list.append(handle);
        this.#body.append(tab.content);
        this.#show();
    }

    /** @param {string} id */
    toggle(id) {
        this.#store.update({ panel: this.open === id ? '' : id });
    }

    /** Shows a tab that is about the region which the user has just marked. */
    showRegion() {
        if (this.#tabs.some(({ id, followsRegion }) => followsRegion && id === this.open)) return;
        this.#store.update({ panel: this.#tabThatOpensOn('region') });
    }

    /**
     * Names a key in the line that shows while the panel is shut.
     * @param {string} key
     * @param {string} text
     */
    addHint(key, text) {
        byId('last-hint', HTMLElement).before(keyCap(key), ` ${text} · `);
    }

    /** @param {Tab['opensOn']} mark */
    #tabThatOpensOn(mark) {
        return this.#tabs.find(({ opensOn }) => opensOn === mark)?.id ?? '';
    }

    #close() {
        this.#store.update({ panel: '', selection: null });
        this.#tabs[0].handle.focus();
    }

    #show() {
        const { open } = this;
        byId('panel', HTMLElement).classList.toggle('open', open !== '');
        for (const { id, content, handle } of this.#tabs) {
            content.hidden = id !== open;
            handle.ariaSelected = String(id === open);
        }
    }

    #mountGrip() {
        const grip = byId('grip', HTMLElement);
        /** @param {number} height */
        const resize = (height) => {
            this.#body.style.height = `${clamp(height, MIN_HEIGHT, innerHeight * MAX_SHARE)}px`;
            grip.ariaValueNow = String(Math.round((100 * this.#body.offsetHeight) / innerHeight));
        };
        grip.addEventListener('pointerdown', (down) => {
            const height = this.#body.offsetHeight;
            followPointer(grip, down, (event) => resize(height + down.clientY - event.clientY));
        });
        grip.addEventListener('keydown', (event) => {
            if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
            event.preventDefault();
            resize(this.#body.offsetHeight + (event.key === 'ArrowUp' ? KEY_STEP : -KEY_STEP));
        });
    }
}
