// Saves the timeline, with its labels, as a PNG file.

import { element, sizedContext } from '../../util/dom.js';
import { saveFile } from '../../util/save.js';
import { fitText } from '../paint/text.js';
import { rowsIn } from './scene.js';

/** @import {Viewer} from '../viewer.js' */

const LABEL_WIDTH = 220;
const INDENT = 12;
const BASELINE = 16;

/** @param {Viewer} viewer */
export function exportPicture({ timeline, data }) {
    const { frame, scene, palette, canvas } = timeline;
    if (!frame) return;
    const picture = element('canvas');
    const height = Math.min(frame.height, scene.tree.origin + scene.tree.list.height);
    const context = sizedContext(picture, LABEL_WIDTH + frame.width, height);
    /**
     * @param {string} text
     * @param {number} level
     * @param {number} y
     */
    const write = (text, level, y) => {
        const x = 8 + level * INDENT;
        context.fillStyle = palette.text;
        context.fillText(fitText(context, text, LABEL_WIDTH - x - 8), x, y + BASELINE);
    };

    context.font = palette.font;
    context.fillStyle = palette.surface;
    context.fillRect(0, 0, LABEL_WIDTH, height);
    write(data.profile.name, 0, 0);
    for (const pane of scene.panes) {
        for (const row of rowsIn(pane)) {
            const top = Math.max(pane.top, pane.origin + row.top);
            const bottom = Math.min(pane.bottom, pane.origin + row.top + row.height);
            context.fillStyle = row.kind === 'section' ? palette.raised : palette.surface;
            context.fillRect(0, top, LABEL_WIDTH, bottom - top);
            context.fillStyle = palette.grid;
            context.fillRect(0, bottom - 1, LABEL_WIDTH, 1);
            if (bottom - top > BASELINE) write(row.title, row.parents.length, top);
        }
    }
    context.fillStyle = palette.line;
    context.fillRect(LABEL_WIDTH - 1, 0, 1, height);
    context.drawImage(canvas, LABEL_WIDTH, 0, frame.width, frame.height);

    picture.toBlob((blob) => blob && saveFile(blob, `${data.profile.name}.png`));
}
