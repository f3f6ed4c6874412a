// Notes, named views and the Share button: see docs/sharing.md.

import { NOTES_TAB, NotesTab } from './notes.js';
import { Board } from './board.js';
import { NoteFlags } from './flags.js';
import { mountShareButton } from './dialog.js';
import { spanOf } from '../../util/format.js';

/** @param {import('../../core/viewer.js').Viewer} viewer */
export function mountSharing(viewer) {
    // An exported page has no server to keep them.
    if (location.protocol === 'file:') return;
    const { data, panel, timeline, minimap, commands } = viewer;
    const board = new Board(data.profile.id);
    const tab = new NotesTab(viewer, board);
    const flags = new NoteFlags(viewer);
    panel.add({ id: NOTES_TAB, title: 'Notes', content: tab.content });
    mountShareButton(viewer, board);
    commands.add('Selection', [[['m'], 'Make a note', () => tab.begin()]]);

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
