// The Notes tab: a profile's notes and its named views, with forms for the owner.

import { standing } from '../../api/standing.js';
import { aside, section } from '../../core/panel/parts.js';
import { showNotice } from '../../shell/shell.js';
import { button, element, syncChildren } from '../../util/dom.js';
import { formatSpan, formatTime, spanOf } from '../../util/format.js';
import { clamp } from '../../util/math.js';
import { saveFrom, setText } from './drafts.js';
import { deleteButton, form } from './forms.js';
import { namedViews } from './views.js';
import { withheldSection } from './withheld.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Board, Note} from './board.js' */

export const NOTES_TAB = 'notes';

const INTERVAL_LOST = 'Its interval was not found in this import, so it is pinned to that time.';
const CHANGED_MEANWHILE =
    'someone changed this note meanwhile. Their text is now above yours: keep what you want, and ' +
    'save again.';

/**
 * A box that Enter sends and Shift+Enter breaks.
 * @param {string} label
 * @param {() => void} leave
 */
function noteBox(label, leave) {
    const box = element('textarea', { 'aria-label': label, rows: '1' });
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
    #notes = element('ul', { class: 'entries', tabindex: '-1' });
    #draft = noteBox('New note', () => this.#viewer.timeline.canvas.focus());
    #where = aside();
    /** @type {number | null} The time that was pointed at when the note was begun. */
    #pointed = null;
    /** @type {Map<string, HTMLElement>} By their notes as JSON, so that a poll remakes no other. */
    #rows = new Map();
    /** @type {Map<number, {row: HTMLElement, box: HTMLTextAreaElement, text: string}>} By note. */
    #editors = new Map();

    /**
     * @param {Viewer} viewer
     * @param {Board} board
     */
    constructor(viewer, board) {
        this.#viewer = viewer;
        this.#board = board;
        this.#draft.placeholder = 'Write a note';
        board.drafts.bind('note', this.#draft);
        const composer = element(
            'div',
            {},
            form('Add', () => this.#add(), this.#draft),
            this.#where,
        );
        const readOnly = aside('Only someone with the token can add notes and views.');
        const withheld = element('div');
        this.content = element(
            'div',
            { class: 'notes' },
            section('Notes', composer, this.#notes, readOnly, withheld),
            namedViews(viewer, board, NOTES_TAB),
        );
        const showStanding = () => {
            // An owner who has lost the token must still be able to get at a draft.
            composer.hidden = !standing.mayChange && !(standing.wasOwner && this.#draft.value);
            readOnly.hidden = standing.mayChange || standing.role === 'reader';
        };
        standing.subscribe(showStanding);
        showStanding();
        board.subscribe(() => {
            this.#rescueEdits();
            this.#fill();
            withheld.replaceChildren(withheldSection(board, 'notes') ?? '');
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
        const row = this.#notes.children[this.#board.notes.findIndex(({ id }) => id === note.id)];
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

    #add() {
        return saveFrom(this.#draft, async (text) => {
            if (text) await this.#board.change('POST', '/notes', { text, ...this.#place().at });
        });
    }

    #fill() {
        const { notes, drafts } = this.#board;
        const hadFocus = this.#notes.contains(document.activeElement);
        const known = this.#rows;
        this.#rows = new Map();
        const rows = notes.map((note) => {
            if (standing.mayChange && drafts.read(`note.${note.id}`)) this.#openEditor(note);
            const key = JSON.stringify(note);
            const row = known.get(key) ?? this.#noteRow(note);
            this.#rows.set(key, row);
            return this.#editors.get(note.id)?.row ?? row;
        });
        syncChildren(this.#notes, rows.length ? rows : [element('li', {}, aside('None yet.'))]);
        if (hadFocus && !this.#notes.contains(document.activeElement))
            this.#notes.focus({ preventScroll: true });
    }

    /** Moves the edited text of a note that was deleted elsewhere to the box for a new note. */
    #rescueEdits() {
        const { notes, drafts } = this.#board;
        const drafted = standing.mayChange ? drafts.namesAfter('note.').map(Number) : [];
        for (const id of new Set([...this.#editors.keys(), ...drafted])) {
            if (notes.some((note) => note.id === id)) continue;
            const editor = this.#editors.get(id);
            const typed = editor ? editor.box.value : drafts.read(`note.${id}`);
            this.#dropEditor(id);
            if (typed === editor?.text) continue;
            setText(this.#draft, [this.#draft.value, typed].filter(Boolean).join('\n\n'));
            showNotice('The note that you were editing was deleted. Your text is now a new draft.');
        }
    }

    /** @param {number} id */
    #dropEditor(id) {
        this.#editors.delete(id);
        this.#board.drafts.write(`note.${id}`, '');
        this.#board.drafts.write(`was.${id}`, '');
    }

    /** @param {Note} note */
    #openEditor(note) {
        const { id, text } = note;
        if (this.#editors.has(id)) return;
        const close = () => {
            this.#dropEditor(id);
            this.#fill();
        };
        // Only Cancel throws a change away.
        const leave = () => (box.value === text ? close() : this.#viewer.timeline.canvas.focus());
        const box = noteBox('Text of the note', leave);
        box.value = text;
        const { drafts } = this.#board;
        let was = (drafts.read(`note.${id}`) && drafts.read(`was.${id}`)) || text;
        /** @param {string} saved the note's text on the server */
        const startFrom = (saved) => drafts.write(`was.${id}`, (was = saved));
        startFrom(was);
        drafts.bind(`note.${id}`, box);
        const save = async () => {
            const sent = box.value;
            const rival = await this.#board.editNote(id, was, sent.trim());
            startFrom(rival ?? sent.trim());
            if (rival === null && box.value === sent) close();
            if (rival === null) return;
            setText(box, `${rival}\n\n${box.value}`);
            throw new Error(CHANGED_MEANWHILE);
        };
        const cancel = button({ class: 'link' }, close, 'Cancel');
        const row = element('li', {}, this.#timeLink(note), form('Save', save, box), cancel);
        this.#editors.set(id, { row, box, text });
    }

    /** @param {Note} note */
    #timeLink(note) {
        const { run } = this.#viewer.camera;
        const length = note.stop_ns - note.start_ns || run.stop - run.start;
        const when = formatTime(note.start_ns, Math.max(1, length / 1000));
        return button({ class: 'link when' }, () => this.show(note), when);
    }

    /** @param {Note} note */
    #noteRow(note) {
        const edit = () => {
            this.#openEditor(note);
            this.#fill();
            this.#editors.get(note.id)?.box.focus();
        };
        return element(
            'li',
            {},
            this.#timeLink(note),
            element(
                'div',
                { class: 'words' },
                note.text,
                note.interval_lost ? aside(INTERVAL_LOST) : null,
            ),
            button({ class: 'link owner-only' }, edit, 'Edit'),
            deleteButton(() => this.#board.change('DELETE', `/notes/${note.id}`)),
        );
    }
}
