// Draws notes as flags along the foot of the timeline, and outlines the intervals that have one.

import { AXIS_HEIGHT } from '../../core/paint/axis.js';
import { fitText, textWidth } from '../../core/paint/text.js';
import { withinPane } from '../../core/timeline/scene.js';
import { spanOf } from '../../util/format.js';

/** @import {Frame} from '../../core/paint/frame.js' */
/** @import {Scene} from '../../core/timeline/scene.js' */
/** @import {Note} from './board.js' */

const HEIGHT = 18;
const FOOT = 4;
const PADDING = 6;
const WIDEST = 260;
const MOST_LETTERS = 80;
// A note that starts within so many pixels of a flag is counted on that flag.
const CROWDED = 56;

export class NoteFlags {
    /** @type {{note: Note, left: number, right: number, top: number}[]} */
    #drawn = [];

    /**
     * @param {number} x
     * @param {number} y
     */
    noteAt(x, y) {
        return this.#drawn.find(
            ({ left, right, top }) => x >= left && x < right && y >= top && y < top + HEIGHT,
        )?.note;
    }

    /**
     * @param {Frame} frame
     * @param {Scene} scene
     * @param {Note[]} notes in order of time
     */
    draw(frame, scene, notes) {
        /** @type {{note: Note, left: number, others: number}[]} */
        const flags = [];
        for (const note of notes) {
            if (note.stop_ns < frame.window.start || note.start_ns > frame.window.stop) continue;
            const left = Math.max(0, Math.min(frame.edge(note.start_ns), frame.width - CROWDED));
            const last = flags.at(-1);
            if (last && left < last.left + CROWDED) last.others++;
            else flags.push({ note, left, others: 0 });
            this.#mark(frame, note);
        }
        this.#drawn = [];
        flags.forEach((flag, i) => {
            this.#outline(frame, scene, flag.note);
            this.#flag(frame, flag, flags[i + 1]?.left ?? frame.width);
        });
    }

    /**
     * @param {Frame} frame
     * @param {Note} note
     */
    #mark(frame, note) {
        const { context, height, palette } = frame;
        const left = Math.min(frame.edge(note.start_ns), frame.width - 1);
        context.fillStyle = palette.named('note').solid.fill;
        context.fillRect(left, height - FOOT, Math.max(1, frame.edge(note.stop_ns) - left), FOOT);
        context.globalAlpha = 0.6;
        context.fillRect(left, AXIS_HEIGHT, 1, height);
        context.globalAlpha = 1;
    }

    /**
     * @param {Frame} frame
     * @param {{note: Note, left: number, others: number}} flag
     * @param {number} limit
     */
    #flag(frame, { note, left, others }, limit) {
        const { context, height, palette } = frame;
        context.font = palette.font;
        const words = note.text.slice(0, MOST_LETTERS).replace(/\s+/g, ' ');
        const room = Math.min(WIDEST, limit - left - 2) - 2 * PADDING;
        const text = fitText(context, others ? `(${others + 1}) ${words}` : words, room);
        // At the right edge a flag starts before its line, and must still reach it.
        const reach = Math.min(limit, frame.edge(note.start_ns)) - left;
        const width = Math.max(reach, textWidth(context, text) + 2 * PADDING);
        const top = height - FOOT - HEIGHT;
        context.save();
        context.fillStyle = palette.named('note').solid.fill;
        context.beginPath();
        context.roundRect(left, top, width, HEIGHT, [0, 4, 4, 0]);
        context.fill();
        context.fillStyle = palette.surface;
        context.textAlign = 'left';
        context.textBaseline = 'middle';
        context.fillText(text, left + PADDING, top + HEIGHT / 2 + 0.5);
        context.restore();
        this.#drawn.push({ note, left, right: left + width, top });
    }

    /**
     * @param {Frame} frame
     * @param {Scene} scene
     * @param {Note} note
     */
    #outline(frame, scene, note) {
        const interval =
            note.interval_id !== null && frame.data.outlines.get(note.interval_id)?.interval;
        if (!interval) return;
        const { context, palette } = frame;
        const [left, right] = Object.values(spanOf(interval)).map((time) => frame.edge(time));
        context.strokeStyle = palette.named('note').solid.fill;
        context.lineWidth = 2;
        for (const { y, height, pane } of scene.placesOf(interval)) {
            withinPane(frame, pane, () =>
                context.strokeRect(left - 1, y - 1, right - left + 1, height + 1),
            );
        }
    }
}
