// Owns the canvas and the one animation-frame loop: lay out if need be, draw, then fetch.

import { Frame } from '../paint/frame.js';
import { Palette } from '../paint/palette.js';
import { Raster } from '../paint/raster.js';
import { byId, sizedContext } from '../../util/dom.js';
import { clamp } from '../../util/math.js';
import { Glide } from './glide.js';
import { Layout } from './layout.js';
import { Scene } from './scene.js';

/** @import {Stage} from '../viewer.js' */
/** @import {Emphasis, Hit} from '../paint/frame.js' */
/** @import {Row} from './rows.js' */
/** @import {Pane} from './scene.js' */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {(frame: Frame, scene: Scene) => void} Layer Runs after the rows are drawn. */

export class Timeline {
    canvas = byId('canvas', HTMLCanvasElement);
    palette = new Palette();
    /** @type {Layer[]} */
    layers = [];
    /** @type {(() => Row[])[]} Asked at each layout for the rows that stay at the top. */
    pinnedRows = [];
    /** @type {Point | null} */
    pointer = null;
    /** @type {{hit: Hit, y: number, pane: Pane} | null} What is under the pointer. */
    hover = null;
    /** @type {Frame | null} The latest. */
    frame = null;

    #viewer;
    #scroller = byId('timeline', HTMLElement);
    #spacer = byId('spacer', HTMLElement);
    #empty = byId('no-rows', HTMLElement);
    #raster = new Raster();
    /** @type {Map<string, Emphasis>} */
    #emphases = new Map();
    #size = { width: 0, height: 0 };
    /** @type {Layout | null} */
    #layout = null;
    #scrollTop = 0;
    #maxScroll = -1;
    #requested = false;
    #chores = 0;

    /** @param {Stage} viewer */
    constructor(viewer) {
        const { store, selection, camera } = viewer;
        this.#viewer = viewer;
        this.glide = new Glide(camera.window);
        store.subscribe(['opened', 'closed', 'stacked', 'hidden', 'filter', 'rowSize'], () =>
            this.relayout(),
        );
        store.subscribe(null, () => this.redraw());
        selection.subscribe(() => this.relayout());
        viewer.history?.subscribe(() => this.redraw());
        this.#scroller.addEventListener('scroll', () => {
            if (Math.abs(this.#scroller.scrollTop - this.#scrollTop) < 1) return;
            this.#scrollTop = this.#scroller.scrollTop;
            store.update({ scroll: this.#scrollTop });
        });
        new ResizeObserver(() => this.#resize()).observe(this.canvas);
        // Moving to a screen of another density resizes the window but not the canvas.
        addEventListener('resize', () => this.redraw());
    }

    /** Where the rows are now, which the canvas will show by the next frame. */
    get scene() {
        const { data, store, selection } = this.#viewer;
        this.#layout ??= new Layout(
            data,
            store.state,
            selection.current,
            this.pinnedRows.flatMap((rows) => rows()),
        );
        return new Scene(this.#layout, store.state.scroll, this.#size.height);
    }

    relayout() {
        this.#layout = null;
        this.redraw();
    }

    /**
     * Dims every interval that `emphasis` does not pick. Of several owners, the latest has its way.
     * @param {string} owner
     * @param {Emphasis | null} emphasis null withdraws the owner's
     */
    emphasize(owner, emphasis) {
        this.#emphases.delete(owner);
        if (emphasis) this.#emphases.set(owner, emphasis);
        this.redraw();
    }

    /**
     * Counts the view as busy until some work has ended, and then draws it.
     * @template T
     * @param {Promise<T>} work
     */
    busyWith(work) {
        this.#chores++;
        this.redraw();
        return work.finally(() => {
            this.#chores--;
            this.redraw();
        });
    }

    retheme() {
        this.palette = new Palette();
        this.redraw();
    }

    redraw() {
        if (this.#requested) return;
        this.#requested = true;
        this.#scroller.ariaBusy = 'true';
        requestAnimationFrame(() => {
            this.#requested = false;
            this.#draw();
        });
    }

    /** @param {number} pixels */
    scrollBy(pixels) {
        const { scroll, maxScroll } = this.scene;
        this.#viewer.store.update({ scroll: clamp(scroll + pixels, 0, maxScroll) });
    }

    /**
     * Scrolls as little as it can to show a stretch of the canvas, its top first.
     * @param {number} top
     * @param {number} bottom
     */
    scrollToShow(top, bottom) {
        this.#measure();
        const { tree } = this.scene;
        this.scrollBy(Math.min(top - tree.top, Math.max(0, bottom - tree.bottom)));
    }

    /** @param {Point} point */
    probe({ x, y }) {
        const found = this.scene.rowAt(y);
        const hit = this.frame && found?.row.painter?.probe(this.frame, x, y - found.y);
        return found && hit ? { hit, y: found.y, pane: found.pane } : null;
    }

    #measure() {
        this.#size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
    }

    #resize() {
        this.#measure();
        this.#draw();
    }

    #draw() {
        const { data, camera, selection, history, path } = this.#viewer;
        const { width, height } = this.#size;
        if (!width || !height) return;
        const context = sizedContext(this.canvas, width, height);
        const tools = { context, raster: this.#raster, palette: this.palette };
        const frame = new Frame(tools, data, this.glide.toward(camera.window), this.#size);
        const { scene } = this;
        frame.emphasis = [...this.#emphases.values()].at(-1) ?? null;
        this.frame = frame;
        scene.draw(frame);
        this.hover = this.pointer && this.probe(this.pointer);
        for (const layer of this.layers) layer(frame, scene);
        data.tiles.endFrame();

        this.#syncScrollbar(scene);
        this.#empty.hidden = scene.tree.list.rows.length > 0;
        if (this.glide.moving) this.redraw();
        const waiting = [data, selection, history, path].some((part) => part?.busy);
        this.#scroller.ariaBusy = String(this.#requested || this.#chores > 0 || waiting);
    }

    /** @param {Scene} scene */
    #syncScrollbar({ scroll, maxScroll }) {
        if (maxScroll !== this.#maxScroll) this.#spacer.style.height = `${maxScroll}px`;
        this.#maxScroll = maxScroll;
        if (Math.abs(scroll - this.#scrollTop) < 1) return;
        this.#scroller.scrollTop = scroll;
        this.#scrollTop = scroll;
    }
}
