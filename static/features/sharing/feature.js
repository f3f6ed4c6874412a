// Notes, named views and the Share button: see docs/sharing.md.

import { standing } from '../../api/standing.js';
import { spanOf } from '../../util/format.js';
import { Board } from './board.js';
import { mountShareButton } from './dialog.js';
import { NoteFlags } from './flags.js';
import { NOTES_TAB, NotesTab } from './notes.js';

/** @import {Viewer} from '../../core/viewer.js' */

export const style = 'features/sharing/sharing.css';
export const needsServer = true;

/** @param {Viewer} viewer */
export function mount(viewer) {
    const { data, panel, timeline, minimap, commands } = viewer;
    const board = new Board(data.client, data.profile.id);
    const tab = new NotesTab(viewer, board);
    const flags = new NoteFlags();
    const hasServer = () => standing.role !== null && standing.role !== 'reader';
    /**
     * Acts once, as soon as a condition holds.
     * @param {() => boolean} holds
     * @param {() => void} action
     */
    const when = (holds, action) => {
        let isDone = false;
        const check = () => {
            if (isDone || !holds()) return;
            isDone = true;
            action();
        };
        board.subscribe(check);
        standing.subscribe(check);
        check();
    };
    when(
        () => hasServer() || board.notes.length + board.views.length > 0,
        () => panel.add({ id: NOTES_TAB, title: 'Notes', content: tab.content }),
    );
    when(hasServer, () => mountShareButton(viewer, board));
    when(
        () => standing.mayChange,
        () => commands.add('Selection', [[['m'], 'Make a note', () => tab.begin()]]),
    );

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
