// The Notes tab: a profile's notes and its named views, with forms for the owner.

import { aside, refill, section } from '../../core/panel/parts.js';
import { button, element } from '../../util/dom.js';
import { formatSpan, formatTime, spanOf } from '../../util/format.js';
import { clamp } from '../../util/math.js';
import { carefulButton, form } from './forms.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Board, NamedView, Note} from './board.js' */

export const NOTES_TAB = 'notes';

// The server counts bytes, of which a character takes up to three.
const MAX_LENGTH = '1300';

/**
 * A box that Enter sends and Shift+Enter breaks.
 * @param {string} label
 * @param {() => void} leave
 */
function noteBox(label, leave) {
    const box = element('textarea', { 'aria-label': label, rows: '1', maxlength: MAX_LENGTH });
    box.addEventListener('keydown', (event) => {
        if (event.key === 'Escape') leave();
        if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        box.form?.requestSubmit();
    });
    return box;
}

export class NotesTab {
    #viewer;
    #board;
    #notes = element('ul', { class: 'entries' });
    #views = element('ul', { class: 'entries' });
    #draft = noteBox('New note', () => this.#viewer.timeline.canvas.focus());
    #where = aside();
    /** @type {number | null} The time that was pointed at when the note was begun. */
    #pointed = null;
    /** @type {{id: number, node: HTMLFormElement} | null} */
    #editor = null;

    /**
     * @param {Viewer} viewer
     * @param {Board} board
     */
    constructor(viewer, board) {
        this.#viewer = viewer;
        this.#board = board;
        this.#draft.placeholder = 'Write a note';
        const composer = element(
            'div',
            { hidden: '' },
            form('Add', () => this.#add(), this.#draft),
            this.#where,
        );
        const saver = this.#viewForm();
        const readOnly = aside('Only someone with the token can add notes and views.');
        this.content = element(
            'div',
            { class: 'notes' },
            section('Notes', composer, this.#notes, readOnly),
            section('Named views', saver, this.#views),
        );
        board.subscribe(() => {
            composer.hidden = saver.hidden = board.role !== 'owner';
            readOnly.hidden = !composer.hidden;
            this.#fill();
        });
        viewer.selection.subscribe(() => this.#aim(null));
        viewer.store.follow(['ruler', 'window'], () => this.#aim(null));
    }

    /** Opens the tab to write a note. */
    begin() {
        const { store, timeline } = this.#viewer;
        const { frame, pointer } = timeline;
        store.update({ panel: NOTES_TAB });
        this.#aim(frame && pointer ? frame.time(pointer.x) : null);
        this.#draft.focus();
    }

    /**
     * Shows a note's place on the timeline, and its text in the list.
     * @param {Note} note
     */
    show(note) {
        const { store, camera, navigation, timeline } = this.#viewer;
        store.update({ panel: NOTES_TAB });
        if (note.interval_id !== null) timeline.busyWith(navigation.goTo(note.interval_id));
        else if (note.stop_ns > note.start_ns) camera.approach(spanOf(note));
        else camera.include(spanOf(note));
        const row = this.#notes.children[this.#board.notes.indexOf(note)];
        for (const other of this.#notes.children) other.ariaCurrent = String(other === row);
        row?.scrollIntoView({ block: 'nearest' });
    }

    /** Where a new note would go: on the ruler, else the selection, else an instant. */
    #place() {
        const { store, selection, camera, data } = this.#viewer;
        const { ruler } = store.state;
        const interval = selection.current?.interval;
        /** @param {number} time */
        const within = (time) =>
            clamp(Math.round(time), data.profile.start_ns, data.profile.stop_ns);
        if (ruler) {
            const at = { start_ns: within(ruler.start), stop_ns: within(ruler.stop) };
            return { at, words: `the ruler, ${formatSpan(ruler)}` };
        }
        if (interval)
            return { at: { interval_id: interval.id }, words: interval.name || interval.kind };
        const time = within(this.#pointed ?? (camera.window.start + camera.window.stop) / 2);
        const words = `${formatTime(time)}, unless you select an interval or drag a ruler`;
        return { at: { start_ns: time }, words };
    }

    /** @param {number | null} pointed */
    #aim(pointed) {
        this.#pointed = pointed;
        this.#where.textContent = `Pinned to ${this.#place().words}`;
    }

    async #add() {
        const board = this.#board;
        const text = this.#draft.value.trim();
        if (text && (await board.change('POST', '/notes', { text, ...this.#place().at })))
            this.#draft.value = '';
    }

    #viewForm() {
        const board = this.#board;
        const input = element('input', {
            'aria-label': 'Name of the view',
            placeholder: 'Name this view',
            maxlength: '60',
        });
        const save = async () => {
            const name = input.value.trim();
            const view = this.#viewer.store.fragment.slice(1);
            if (name && (await board.change('POST', '/views', { name, view }))) input.value = '';
        };
        const node = form('Save view', save, input);
        node.hidden = true;
        return node;
    }

    #fill() {
        const { notes, views } = this.#board;
        const none = () => [element('li', {}, aside('None yet.'))];
        const wasEditing = this.#editor?.node.contains(document.activeElement);
        refill(this.#notes, ...(notes.length ? notes.map((note) => this.#noteRow(note)) : none()));
        refill(this.#views, ...(views.length ? views.map((view) => this.#viewRow(view)) : none()));
        if (wasEditing) this.#editor?.node.querySelector('textarea')?.focus();
    }

    /** @param {Note} note */
    #edit({ id, text }) {
        const board = this.#board;
        const close = () => {
            this.#editor = null;
            this.#fill();
        };
        const box = noteBox('Text of the note', close);
        box.value = text;
        const save = async () => {
            if (await board.change('PATCH', `/notes/${id}`, { text: box.value.trim() })) close();
        };
        this.#editor = { id, node: form('Save', save, box) };
        this.#editor.node.append(button({ class: 'plain' }, close, 'Cancel'));
        this.#fill();
        box.focus();
    }

    /** @param {Note} note */
    #noteRow(note) {
        const board = this.#board;
        const isOwner = board.role === 'owner';
        const { run } = this.#viewer.camera;
        const length = note.stop_ns - note.start_ns || run.stop - run.start;
        const when = formatTime(note.start_ns, Math.max(1, length / 1000));
        const link = button({ class: 'link when' }, () => this.show(note), when);
        if (this.#editor?.id === note.id) return element('li', {}, link, this.#editor.node);
        const remove = () => board.change('DELETE', `/notes/${note.id}`);
        return element(
            'li',
            {},
            link,
            element('span', { class: 'words' }, note.text),
            isOwner && button({ class: 'link' }, () => this.#edit(note), 'Edit'),
            isOwner && carefulButton('Delete', remove),
        );
    }

    /** @param {NamedView} named */
    #viewRow({ id, name, view }) {
        const board = this.#board;
        const { store } = this.#viewer;
        const open = () =>
            store.update({ ...store.read(`#${view}`), profile: store.state.profile });
        const remove = () => board.change('DELETE', `/views/${id}`);
        return element(
            'li',
            {},
            button({ class: 'link words' }, open, name),
            board.role === 'owner' && carefulButton('Delete', remove),
        );
    }
}
