// Owns the canvas and the one animation-frame loop: lay out if need be, draw, then fetch.

import { theme } from '../../shell/theme.js';
import { element, sizedContext } from '../../util/dom.js';
import { clamp } from '../../util/math.js';
import { Frame } from '../paint/frame.js';
import { Palette } from '../paint/palette.js';
import { Raster } from '../paint/raster.js';
import { Glide } from './glide.js';
import { Layout } from './layout.js';
import { drawPointer } from './overlays.js';
import { Scene } from './scene.js';

/** @import {Emphasis, Guise, Hit} from '../paint/frame.js' */
/** @import {Stage} from '../stage.js' */
/** @import {Row} from './rows.js' */
/** @import {Pane} from './scene.js' */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{hit: Hit, y: number, pane: Pane}} Hover What is under the pointer, and its row's y. */
/** @typedef {(frame: Frame, scene: Scene) => void} Layer Runs after the rows are drawn. */

export class Timeline {
    canvas = element('canvas', {
        id: 'canvas',
        role: 'application',
        'aria-label': 'Timeline',
        tabindex: '0',
    });
    #empty = element('p', { id: 'no-rows', hidden: '' });
    /** Holds the canvas and the labels, and stays put while #spacer scrolls beneath it. */
    surface = element('div', { id: 'stage' }, this.canvas, this.#empty);
    #spacer = element('div');
    /** The whole timeline, for the page to place. It is aria-busy until all is fetched and drawn. */
    element = element(
        'div',
        { id: 'timeline', 'aria-busy': 'true', tabindex: '-1' },
        this.surface,
        this.#spacer,
    );

    palette = new Palette();
    /** @type {Layer[]} */
    layers = [];
    /** @type {(() => Row[])[]} Asked at each layout for the rows that stay at the top. */
    pinnedRows = [];
    /** @type {{busy: boolean}[]} The timeline counts as busy while any of these is. */
    waitsFor = [];
    /** @type {((id: number) => Guise) | null} Null while intervals are shown by name. */
    guiseOf = null;
    /** @type {Point | null} */
    pointer = null;
    /** @type {Hover | null} */
    hover = null;
    /** @type {Frame | null} The one that was drawn last. */
    frame = null;

    #stage;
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

    /** @param {Stage} stage */
    constructor(stage) {
        const { store, selection, camera } = stage;
        this.#stage = stage;
        this.glide = new Glide(camera.window);
        this.waitsFor.push(stage.data, selection);
        store.subscribe(
            ['opened', 'closed', 'stacked', 'pinned', 'hidden', 'filter', 'rowSize'],
            () => this.relayout(),
        );
        store.subscribe(null, () => this.redraw());
        selection.subscribe(() => this.relayout());
        theme.subscribe(() => {
            this.palette = new Palette();
            this.redraw();
        });
        this.element.addEventListener('scroll', () => {
            if (Math.abs(this.element.scrollTop - this.#scrollTop) < 1) return;
            this.#scrollTop = this.element.scrollTop;
            store.update({ scroll: this.#scrollTop });
        });
        new ResizeObserver(() => this.#resize()).observe(this.canvas);
        // Moving to a screen of another density resizes the window but not the canvas.
        addEventListener('resize', () => this.redraw());
    }

    /** Where the rows are now, which the canvas will show by the next frame. */
    get scene() {
        const { data, store, selection } = this.#stage;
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
     * Dims every interval that `emphasis` does not pick. Only the latest emphasis applies.
     * @param {string} owner any name, so that a feature can replace its own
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

    redraw() {
        if (this.#requested) return;
        this.#requested = true;
        this.element.ariaBusy = 'true';
        requestAnimationFrame(() => {
            this.#requested = false;
            this.#draw();
        });
    }

    /** @param {number} pixels */
    scrollBy(pixels) {
        const { scroll, maxScroll } = this.scene;
        this.#stage.store.update({ scroll: clamp(scroll + pixels, 0, maxScroll) });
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
        const { data, camera, store } = this.#stage;
        const { width, height } = this.#size;
        if (!width || !height) return;
        const context = sizedContext(this.canvas, width, height);
        const tools = { context, raster: this.#raster, palette: this.palette };
        const frame = new Frame(tools, data, this.glide.toward(camera.window), this.#size);
        const { scene } = this;
        frame.emphasis = [...this.#emphases.values()].at(-1) ?? null;
        frame.guiseOf = this.guiseOf;
        this.frame = frame;
        scene.draw(frame);
        this.hover = this.pointer && this.probe(this.pointer);
        for (const layer of this.layers) layer(frame, scene);
        if (this.pointer) drawPointer(frame, this.pointer, this.hover);
        data.tiles.endFrame();

        this.#syncScrollbar(scene);
        this.#empty.hidden = scene.tree.list.rows.length > 0;
        if (!this.#empty.hidden)
            this.#empty.textContent = store.state.filter
                ? 'No tracks match the filter.'
                : 'No tracks to show.';
        if (this.glide.moving) this.redraw();
        const waiting = this.waitsFor.some(({ busy }) => busy);
        this.element.ariaBusy = String(this.#requested || this.#chores > 0 || waiting);
    }

    /** @param {Scene} scene */
    #syncScrollbar({ scroll, maxScroll }) {
        if (maxScroll !== this.#maxScroll) this.#spacer.style.height = `${maxScroll}px`;
        this.#maxScroll = maxScroll;
        if (Math.abs(scroll - this.#scrollTop) < 1) return;
        this.element.scrollTop = scroll;
        this.#scrollTop = scroll;
    }
}
