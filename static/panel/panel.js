// The tabbed panel below the timeline. It is open while something is selected or a tab is chosen.

import { button, byId, followPointer } from '../util/dom.js';
import { iconButton } from '../util/icons.js';
import { clamp } from '../util/math.js';

/** @import {Store} from '../state/store.js' */

/**
 * @typedef {object} Tab
 * @property {string} id names it in the URL
 * @property {string} title
 * @property {HTMLElement} content which the tab keeps up to date
 * @property {boolean} [absent] if this profile has nothing for it
 */

const MIN_HEIGHT = 90;
const MAX_SHARE = 0.75;
const KEY_STEP = 30;

export class Panel {
    #store;
    #tabs;
    #buttons;
    #root = byId('panel', HTMLElement);

    /**
     * @param {Store} store
     * @param {Tab[]} tabs the first is the one that a selection opens
     */
    constructor(store, tabs) {
        this.#store = store;
        this.#tabs = tabs.filter(({ absent }) => !absent);
        this.#buttons = this.#tabs.map(({ id, title }) => {
            const attributes = { role: 'tab', 'aria-controls': 'panel-body' };
            return button(attributes, () => store.update({ panel: id }), title);
        });
        const list = byId('tabs', HTMLElement);
        const close = () => store.update({ panel: '', selection: null });
        list.append(...this.#buttons);
        list.after(iconButton('close', 'Close the panel', close));
        byId('panel-body', HTMLElement).append(...this.#tabs.map(({ content }) => content));
        this.#mountGrip();
        store.subscribe(['panel', 'selection'], () => this.#show());
        this.#show();
    }

    #show() {
        const { panel, selection } = this.#store.state;
        const chosen = this.#tabs.find(({ id }) => id === panel);
        const open = chosen ?? (selection === null ? undefined : this.#tabs[0]);
        this.#root.hidden = !open;
        this.#tabs.forEach((tab, i) => {
            tab.content.hidden = tab !== open;
            this.#buttons[i].ariaSelected = String(tab === open);
        });
    }

    #mountGrip() {
        const grip = byId('grip', HTMLElement);
        /** @param {number} height */
        const resize = (height) => {
            this.#root.style.height = `${clamp(height, MIN_HEIGHT, innerHeight * MAX_SHARE)}px`;
            grip.ariaValueNow = String(Math.round((100 * this.#root.offsetHeight) / innerHeight));
        };
        grip.addEventListener('pointerdown', (down) => {
            const height = this.#root.offsetHeight;
            followPointer(grip, down, (event) => resize(height + down.clientY - event.clientY));
        });
        grip.addEventListener('keydown', (event) => {
            if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
            event.preventDefault();
            resize(this.#root.offsetHeight + (event.key === 'ArrowUp' ? KEY_STEP : -KEY_STEP));
        });
    }
}
