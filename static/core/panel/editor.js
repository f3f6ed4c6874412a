// A query's editor. Whatever replaces its text, the text before can be had back.

import { button, element } from '../../util/dom.js';

const MOST_KEPT = 50;

export class Editor {
    undoButton = button(
        { class: 'link', title: 'Bring back the query that was replaced', hidden: '' },
        () => this.#step(this.#earlier, this.#later),
        'Undo',
    );
    redoButton = button(
        { class: 'link', title: 'Bring back the query that Undo replaced', hidden: '' },
        () => this.#step(this.#later, this.#earlier),
        'Redo',
    );

    /** @type {string[]} The texts that were replaced, the latest last. */
    #earlier = [];
    /** @type {string[]} Those that Undo replaced. */
    #later = [];
    /** The text as it was last put in whole. The browser's own undo goes back no further. */
    #given = '';
    #onStep;

    /**
     * @param {Record<string, string>} attributes of its textarea
     * @param {() => void} onStep called after an undo or a redo
     */
    constructor(attributes, onStep) {
        this.area = element('textarea', { spellcheck: 'false', ...attributes });
        this.#onStep = onStep;
        this.area.addEventListener('keydown', (event) => {
            const key = event.key.toLowerCase();
            const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
            if (!isCommand || key !== 'z' || this.text !== this.#given) return;
            const control = event.shiftKey ? this.redoButton : this.undoButton;
            if (control.hidden) return;
            event.preventDefault();
            control.click();
        });
    }

    get text() {
        return this.area.value;
    }

    /** @param {string} text */
    replace(text) {
        if (text === this.text) return;
        // What was undone may have been typed too, so it is kept.
        const kept = [...this.#earlier, ...this.#later.splice(0), this.text];
        this.#earlier = kept
            .filter((each, place) => each.trim() && kept.lastIndexOf(each) === place)
            .slice(-MOST_KEPT);
        this.#show(text);
    }

    /**
     * @param {string[]} from
     * @param {string[]} to
     */
    #step(from, to) {
        if (this.text.trim()) to.push(this.text);
        this.#show(from.pop() ?? '');
        this.area.focus();
        this.#onStep();
    }

    /** @param {string} text */
    #show(text) {
        this.area.value = text;
        this.#given = this.text;
        this.undoButton.hidden = !this.#earlier.length;
        this.redoButton.hidden = !this.#later.length;
    }
}
