// Notes, named views and the Share button: see docs/sharing.md.

import { standing } from '../../api/standing.js';
import { spanOf } from '../../util/format.js';
import { Board } from './board.js';
import { mountShareButton } from './dialog.js';
import { NoteFlags } from './flags.js';
import { NOTES_TAB, NotesTab } from './notes.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Notifier} from '../../util/events.js' */

export const style = 'features/sharing/sharing.css';

/**
 * Acts as soon as a condition holds, and never again.
 * @param {Notifier} source tells when it may have come to hold
 * @param {() => boolean} holds
 * @param {() => void} action
 */
function once(source, holds, action) {
    let isDone = false;
    const check = () => {
        if (isDone || !holds()) return;
        isDone = true;
        action();
    };
    source.subscribe(check);
    check();
}

/** @param {Viewer} viewer */
export function mount(viewer) {
    const { data, panel, timeline, minimap, commands } = viewer;
    const board = new Board(data.client, data.profile.id);
    const tab = new NotesTab(viewer, board);
    const flags = new NoteFlags();
    const addTab = () => panel.add({ id: NOTES_TAB, title: 'Notes', content: tab.content });
    if (standing.role === 'reader') {
        once(board, () => board.notes.length + board.views.length > 0, addTab);
    } else {
        addTab();
        mountShareButton(viewer, board);
    }
    const addKey = () => commands.add('Selection', [[['m'], 'Make a note', () => tab.begin()]]);
    once(standing, () => standing.mayChange, addKey);

    timeline.layers.push((frame, scene) => flags.draw(frame, scene, board.notes));
    minimap.marks.push((palette) => ({
        colour: palette.named('note').solid.fill,
        spans: board.notes.map(spanOf),
    }));
    /** @param {PointerEvent} event */
    const press = (event) => {
        const note = event.button === 0 && flags.noteAt(event.offsetX, event.offsetY);
        if (!note) return;
        event.stopImmediatePropagation();
        tab.show(note);
    };
    timeline.canvas.addEventListener('pointerdown', press, { capture: true });
    board.subscribe(() => timeline.redraw());
    timeline.busyWith(board.watch());
}
