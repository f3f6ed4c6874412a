// A layout at a scroll position: where each row and interval is on the canvas.

import { clamp } from '../../util/math.js';
import { AXIS_HEIGHT, axisTicks, drawAxis, drawGrid } from '../paint/axis.js';

/** @import {Seat} from '../../api/types.js' */
/** @import {Frame} from '../paint/frame.js' */
/** @import {Layout, PlacedRow, RowList} from './layout.js' */

/**
 * A part of the canvas that shows a list of rows. A row's y is `origin` plus its `top`.
 * @typedef {{list: RowList, top: number, bottom: number, origin: number}} Pane
 */

/** @typedef {{y: number, height: number, pane: Pane}} Place Where an interval's box is. */

const PINNED_SHARE = 0.6;
const PINNED_RULE = 2;

/**
 * Clips what `draw` paints to a pane.
 * @param {Frame} frame
 * @param {Pane} pane
 * @param {() => void} draw
 */
export function withinPane({ context, raster, width }, { top, bottom }, draw) {
    raster.top = top;
    raster.bottom = bottom;
    context.save();
    context.beginPath();
    context.rect(0, top, width, bottom - top);
    context.clip();
    draw();
    context.restore();
}

/** @param {Pane} pane */
export function rowsIn({ list, top, bottom, origin }) {
    return list.between(top - origin, bottom - origin);
}

export class Scene {
    /**
     * @param {Layout} layout
     * @param {number} scroll
     * @param {number} height
     */
    constructor({ pinned, tree }, scroll, height) {
        const pinnedEnd = AXIS_HEIGHT + Math.min(pinned.height, Math.floor(height * PINNED_SHARE));
        const top = pinnedEnd + (pinned.height ? PINNED_RULE : 0);
        this.maxScroll = Math.max(0, tree.height - (height - top));
        this.scroll = Math.round(clamp(scroll, 0, this.maxScroll));
        /** @type {Pane} */
        this.pinned = { list: pinned, top: AXIS_HEIGHT, bottom: pinnedEnd, origin: AXIS_HEIGHT };
        /** @type {Pane} */
        this.tree = { list: tree, top, bottom: height, origin: top - this.scroll };
        this.panes = [this.pinned, this.tree];
    }

    /**
     * @param {number} y
     * @returns {{row: PlacedRow, y: number, pane: Pane} | null}
     */
    rowAt(y) {
        const pane = this.panes.find(({ top, bottom }) => y >= top && y < bottom);
        const [row] = pane?.list.between(y - pane.origin, y - pane.origin + 1e-3) ?? [];
        return pane && row ? { row, y: pane.origin + row.top, pane } : null;
    }

    /**
     * The strips that show an interval, on screen or not.
     * @param {Seat} interval
     * @returns {Place[]}
     */
    placesOf({ track_id: trackId, row: lane, depth = 0 }) {
        return this.panes.flatMap((pane) => {
            const row = pane.list.findTrack(trackId);
            if (!row?.strips) return [];
            return row.strips
                .filter((strip) => strip.lane === lane)
                .filter((strip) => strip.source.view === 'flat' || strip.depth === depth)
                .map(({ top, height }) => ({ y: pane.origin + row.top + top, height, pane }));
        });
    }

    /** @param {Frame} frame */
    draw(frame) {
        const { context, raster, palette, width, height } = frame;
        const axis = axisTicks(frame.window, width);
        raster.clear(width, height);
        context.font = palette.font;
        context.fillStyle = palette.surface;
        context.fillRect(0, 0, width, height);
        drawGrid(frame, axis);
        for (const pane of this.panes) {
            withinPane(frame, pane, () => {
                for (const row of rowsIn(pane)) this.#drawRow(frame, row, pane.origin + row.top);
            });
        }
        raster.drawOn(context);
        context.fillStyle = palette.muted;
        context.fillRect(0, this.pinned.bottom, width, this.tree.top - this.pinned.bottom);
        drawAxis(frame, axis);
    }

    /**
     * @param {Frame} frame
     * @param {PlacedRow} row
     * @param {number} y
     */
    #drawRow(frame, row, y) {
        const { context, palette, width } = frame;
        if (row.node !== undefined) frame.data.tracks.want(row.node);
        if (row.kind === 'section') {
            context.fillStyle = palette.raised;
            context.fillRect(0, y, width, row.height);
        }
        context.fillStyle = row.kind === 'section' ? palette.line : palette.grid;
        context.fillRect(0, y + row.height - 1, width, 1);
        row.painter?.draw(frame, y);
    }
}
