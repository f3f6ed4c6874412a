// Lights a search's matches. A tile names only the longest of the slices that it merges, so the
// server says where the matches lie, for the tracks and times on screen.

import { Job } from '../../core/data/job.js';
import { sourceKey } from '../../core/data/tiles.js';
import { rowsIn } from '../../core/timeline/scene.js';
import { showNotice } from '../../shell/shell.js';
import { firstIndex } from '../../util/math.js';

/** @import {Emphasis, Frame} from '../../core/paint/frame.js' */
/** @import {Scene} from '../../core/timeline/scene.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Span} from '../../util/format.js' */
/** @import {MatchSpans, SpanList} from './types.js' */

// It asks for more than is on screen, so that small moves need no request.
const MARGIN = 0.5;
const SPARE_ZOOM = 2;
const MAX_PIXELS = 20000;

/**
 * A slice is lit if it lies in a match; several merged ones, if they hold any of one.
 * @param {SpanList} spans
 * @param {Span & {count: number}} entry
 */
function lights(spans, { start, stop, count }) {
    if (count <= 1) {
        const span = spans[firstIndex(spans, ([, end]) => end >= stop)];
        return span !== undefined && span[0] <= start;
    }
    const span = spans[firstIndex(spans, ([from, to]) => to > start || from >= start)];
    return span !== undefined && (span[0] < stop || span[1] === stop);
}

export class SearchLights {
    #viewer;
    #parameter;
    #query = '';
    /** @type {Job<MatchSpans>} */
    #job;
    /** @type {(Span & {length: number, tracks: number[]}) | null} */
    #asked = null;
    /** @type {Map<string, SpanList[]>} The matches at each depth, by the key of a strip's source. */
    #spans = new Map();

    /**
     * @param {Viewer} viewer
     * @param {'q' | 'select'} parameter which takes its queries: a search's or a selection's
     */
    constructor(viewer, parameter) {
        this.#parameter = parameter;
        this.#viewer = viewer;
        this.#job = new Job(viewer.data.client, '/search/spans');
        this.#job.subscribe(() => {
            if (!this.#job.busy) this.#arrive();
        });
        viewer.timeline.layers.push((frame, scene) => this.#follow(frame, scene));
    }

    /** @param {string} query "" lights everything again */
    show(query) {
        if (query === this.#query) return;
        this.#query = query;
        this.#asked = null;
        this.#job.clear();
        this.#viewer.timeline.emphasize(`search ${this.#parameter}`, query ? this.#isLit : null);
    }

    /** @type {Emphasis} */
    #isLit = (entry, { source, depth }) => {
        const depths = this.#spans.get(source.key);
        if (!depths) return false;
        if (source.view === 'flat') return depths.some((spans) => lights(spans, entry));
        return lights(depths[depth] ?? [], entry);
    };

    #arrive() {
        const { value, error } = this.#job;
        this.#spans.clear();
        for (const { track_id: track, row, depth, spans } of value?.strips ?? []) {
            const depths = this.#spans.get(sourceKey(track, 'flat', row)) ?? [];
            depths[depth] = spans;
            this.#spans.set(sourceKey(track, 'flat', row), depths);
            this.#spans.set(sourceKey(track, 'stacked', row), depths);
        }
        if (value?.truncated) showNotice('There are too many matches to light them all. Zoom in.');
        if (error) showNotice(error);
    }

    /**
     * @param {Frame} frame
     * @param {Scene} scene
     */
    #follow({ width }, scene) {
        if (!this.#query) return;
        const { camera, timeline } = this.#viewer;
        const { window, run } = camera;
        const rows = scene.panes.flatMap(rowsIn);
        const tracks = rows.flatMap(({ track, strips }) => (track && strips ? [track.id] : []));
        const length = window.stop - window.start;
        const asked = this.#asked;
        const isCovered =
            asked &&
            asked.start <= window.start &&
            asked.stop >= window.stop &&
            asked.length <= length * SPARE_ZOOM &&
            tracks.every((id) => asked.tracks.includes(id));
        if (isCovered || !tracks.length) return;

        const start = Math.floor(window.start - MARGIN * length);
        const stop = Math.ceil(window.stop + MARGIN * length);
        const inRun = Math.max(1, Math.min(stop, run.stop) - Math.max(start, run.start));
        const query = {
            [this.#parameter]: this.#query,
            tracks: tracks.join(),
            start_ns: start,
            stop_ns: stop,
            pixels: Math.min(MAX_PIXELS, Math.ceil((SPARE_ZOOM * width * inRun) / length)),
        };
        this.#asked = { start, stop, length, tracks };
        timeline.busyWith(this.#job.ask(query));
    }
}
