// Draws one strip. A track has lanes, since its intervals may overlap. A flat lane is one strip of
// boxes, and a stacked lane has a strip for each depth of nesting.

import { formatDuration } from '../../util/format.js';
import { firstIndex } from '../../util/math.js';
import { isNested } from '../data/owners.js';
import { isWait } from '../data/tile-format.js';
import { Density } from './density.js';
import { colourIndex, NEUTRAL } from './palette.js';
import { fitText, labelWithLine, textWidth } from './text.js';

/** @import {Span} from '../../util/format.js' */
/** @import {Entry} from '../data/tile-format.js' */
/** @import {Source} from '../data/tiles.js' */
/** @import {Frame} from './frame.js' */
/** @import {Colour} from './palette.js' */

/**
 * @typedef {object} Strip
 * @property {Source} source
 * @property {number} lane its row in the track
 * @property {number} depth
 * @property {boolean} nests whether anything is nested in the lane
 * @property {Span | null} clip limits it to the selected task
 * @property {number} top from the top of its row
 * @property {number} height
 */

// From these widths in pixels, a box is solid, has a gap after it, has a label, and is worth asking
// the server for its owner.
const SOLID_WIDTH = 1;
const PARTED_WIDTH = 4;
const LABELLED_WIDTH = 22;
const LOOKUP_WIDTH = 60;
const LABELLED_HEIGHT = 12;
const PADDING = 4;
const BAND = 3;

const density = new Density();

/**
 * Visits the entries of a strip that touch a span, in time order and each once.
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {Span} span
 * @param {(entry: Entry) => void} visit
 */
export function visitEntries(frame, { source, depth, clip }, span, visit) {
    const start = Math.max(span.start, clip?.start ?? -Infinity);
    const stop = Math.min(span.stop, clip?.stop ?? Infinity);
    if (stop <= start) return;
    let reached = -Infinity;
    for (const piece of frame.data.tiles.cover(source, frame.level, { start, stop })) {
        const entries = piece.tile.layers[depth] ?? [];
        const from = Math.max(start, piece.start);
        const to = Math.min(stop, piece.stop);
        let i = firstIndex(entries, (entry) => entry.stop > from || entry.start >= from);
        for (; i < entries.length && entries[i].start < to; i++) {
            const entry = entries[i];
            if (entry.start < reached && entry.stop <= reached) continue;
            reached = entry.stop;
            visit(entry);
        }
    }
}

/**
 * A wait has its task's colour, and anything else its own.
 * @param {Frame} frame
 * @param {Entry} entry
 */
export function colourOf(frame, entry) {
    if (frame.guiseOf) return frame.guiseOf(entry.id).colour;
    if (entry.colour < 0) {
        const named = isWait(entry.kind) ? entry.owner : entry;
        entry.colour = named ? colourIndex(named) : NEUTRAL;
    }
    return entry.colour;
}

/**
 * Asks the server for an entry's task where its tile leaves doubt.
 * @param {Frame} frame
 * @param {Entry} entry
 */
export function confirmOwner(frame, entry) {
    if (!entry.ownerIsGuess || !isNested(entry.kind)) return;
    const outline = frame.data.outlines.get(entry.id);
    if (!outline) return;
    entry.owner = outline.root && { kind: outline.root.kind, name: outline.root.name };
    entry.ownerIsGuess = false;
    entry.colour = -1;
}

/**
 * Asks the server for the owner of some adjacent entries, if together they are wide enough.
 * @param {Frame} frame
 * @param {Entry[]} orphans
 */
function adopt(frame, orphans) {
    const length = orphans[orphans.length - 1].stop - orphans[0].start;
    if (length * frame.pixelsPerNs < LOOKUP_WIDTH) return;
    const outline = frame.data.outlines.get(orphans[0].id);
    if (!outline) return;
    for (const entry of orphans) {
        if (outline.root && entry.start < outline.root.stop_ns) entry.owner ??= outline.root;
        entry.orphans = null;
        entry.colour = -1;
    }
}

/**
 * @param {Colour} colour
 * @param {string} kind
 */
export function shadeOf(colour, kind) {
    if (kind === 'blocked') return colour.blocked;
    return kind === 'ready' ? colour.ready : colour.solid;
}

/**
 * @param {Frame} frame
 * @param {Entry} entry
 * @param {Strip} strip
 * @param {number} room
 */
function labelOf(frame, entry, strip, room) {
    const { owner, name } = entry;
    const line = frame.guiseOf?.(entry.id).label;
    if (line) return labelWithLine(frame.context, line, name, room);
    const showOwner = isWait(entry.kind) && owner && !entry.ownerIsGuess && strip.depth === 0;
    return showOwner ? `${owner.name} · ${name}` : name;
}

/**
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {Entry} entry
 * @param {number} top
 * @param {boolean} lit
 */
function drawBox(frame, strip, entry, top, lit) {
    const { context, palette } = frame;
    const left = frame.edge(entry.start);
    const width = frame.edge(entry.stop) - left;
    const height = strip.height - 1;
    const roomy = height >= LABELLED_HEIGHT;
    if (strip.nests && width >= LOOKUP_WIDTH && roomy) confirmOwner(frame, entry);
    const colour = palette.colours[colourOf(frame, entry)];
    const shade = lit ? shadeOf(colour, entry.kind) : colour.dimmed;
    context.fillStyle = shade.fill;
    context.fillRect(left, top, width - 1, height);
    if (!roomy) return;

    // In the flat view, a band in the task's colour runs over its ranges.
    const { owner } = entry;
    const banded =
        lit && owner && strip.source.view === 'flat' && !isWait(entry.kind) && !frame.guiseOf;
    if (banded) {
        context.fillStyle = palette.colours[colourIndex(owner)].solid.fill;
        context.fillRect(left - 1, top, width + 1, BAND);
    }

    const textLeft = Math.max(left, 0) + PADDING;
    const room = Math.min(left + width, frame.width) - textLeft - PADDING;
    const label = labelOf(frame, entry, strip, room);
    const baseline = top + Math.round(height / 2) + (banded ? 5 : 4);
    context.fillStyle = shade.text;
    context.fillText(fitText(context, label, room), textLeft, baseline);

    // A flat slice is not the whole interval, so its length would mislead.
    const whole = entry.count === 1 && (!strip.nests || strip.source.view === 'stacked');
    const used = textWidth(context, label) + 2 * PADDING;
    if (whole && room - used > LOOKUP_WIDTH) {
        context.globalAlpha = 0.75;
        context.fillText(formatDuration(entry.stop - entry.start), textLeft + used, baseline);
        context.globalAlpha = 1;
    }
}

/**
 * Adds an entry that is too narrow for a box. Where entries share a pixel, lit ones give it their
 * colour before dimmed ones, and running ones before waits.
 * @param {Frame} frame
 * @param {Entry} entry
 * @param {boolean} lit
 */
function addNarrow(frame, entry, lit) {
    const colour = frame.palette.colours[colourOf(frame, entry)];
    const left = frame.x(entry.start);
    const right = frame.x(entry.stop);
    const width = right - left;
    const solid = (lit ? colour.solid : colour.dimmed).pixel;
    const rank = lit ? 1e3 : 1;
    if (entry.count <= 1 && (width >= SOLID_WIDTH || entry.start === entry.stop)) {
        const first = Math.round(left);
        const end = Math.max(first + 1, Math.round(right) - (width >= PARTED_WIDTH ? 1 : 0));
        const wait = isWait(entry.kind);
        const tint = lit ? shadeOf(colour, entry.kind).pixel : solid;
        density.add(first, end, wait ? 0 : 1, rank * (wait ? 0.1 : 1 + width), solid, tint);
        return;
    }
    const mostlyWaits = entry.waiting > entry.busy;
    const running = entry.count > 1 ? colour.crowded : colour.ready;
    const tint = lit ? (mostlyWaits ? colour.blocked : running).pixel : solid;
    const busy = entry.busy / (entry.stop - entry.start || 1);
    const weight = rank * ((mostlyWaits ? 0.1 : 0.2) + entry.busy * frame.pixelsPerNs);
    density.add(left, right, busy, weight, solid, tint);
}

/**
 * @param {Frame} frame
 * @param {Strip} strip
 * @param {number} top
 */
export function drawStrip(frame, strip, top) {
    const { emphasis, pixelsPerNs } = frame;
    density.begin(frame.width);
    visitEntries(frame, strip, frame.window, (entry) => {
        if (entry.orphans) adopt(frame, entry.orphans);
        const lit = !emphasis || emphasis(entry, strip);
        const wide = entry.count <= 1 && (entry.stop - entry.start) * pixelsPerNs >= LABELLED_WIDTH;
        if (wide) drawBox(frame, strip, entry, top, lit);
        else addNarrow(frame, entry, lit);
    });
    density.flush(frame.raster, top, strip.height - 1);
}
