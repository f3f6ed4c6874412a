// Paints the critical path's own track, and says what is under the pointer.

import { Density } from '../../core/paint/density.js';
import { colourIndex } from '../../core/paint/palette.js';
import { fitText, labelWithLine, textWidth } from '../../core/paint/text.js';
import { formatDuration, formatKey, formatNumber, formatTime, spanOf } from '../../util/format.js';
import { DOUBTS, GAP_MEANINGS, gapPattern, titleOf } from './doubts.js';
import { isMerged, subjectOf } from './steps.js';

/** @import {Frame, Hit, Painter} from '../../core/paint/frame.js' */
/** @import {Palette} from '../../core/paint/palette.js' */
/** @import {CriticalPath} from './path.js' */
/** @import {Step} from './types.js' */

export const PATH_LANE = { top: 5, height: 25 };

const BOXED_WIDTH = 6;
const LABELLED_HEIGHT = 12;
const PADDING = 4;
const GAP_BAND = 4;
const HATCH_PITCH = 7;
const DOT_PITCH = 5;
const DOT_SIZE = 2;
/** How much of a narrow step's height is solid, if it is in doubt. */
const DOUBTFUL_SHARE = 0.5;
const PROGRESS_HEIGHT = 3;

const density = new Density();

/**
 * @param {Palette} palette
 * @param {{kind: string, name: string}} step
 */
export function stepColour(palette, step) {
    if (step.kind !== 'gap') return palette.colours[colourIndex(step)];
    return palette.named(`gap-${Object.hasOwn(GAP_MEANINGS, step.name) ? step.name : 'unknown'}`);
}

/**
 * Null while steps are shown by name, and for one that is no interval.
 * @param {Frame} frame
 * @param {Step} step
 */
function guiseOf(frame, { interval_id }) {
    return interval_id === null ? null : (frame.guiseOf?.(interval_id) ?? null);
}

/**
 * @param {Frame} frame
 * @param {Step} step
 */
function colourIn(frame, step) {
    const guise = guiseOf(frame, step);
    return guise ? frame.palette.colours[guise.colour] : stepColour(frame.palette, step);
}

/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/**
 * Lines that rise to the right and, if `crossed`, others that fall.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} colour
 * @param {boolean} crossed
 */
function hatch(context, { left, top, width, height }, colour, crossed) {
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    context.beginPath();
    for (let x = left - height; x < left + width; x += HATCH_PITCH) {
        context.moveTo(x, top + height);
        context.lineTo(x + height, top);
        if (!crossed) continue;
        context.moveTo(x, top);
        context.lineTo(x + height, top + height);
    }
    context.strokeStyle = colour;
    context.lineWidth = crossed ? 1 : 1.5;
    context.stroke();
    context.restore();
}

/**
 * Each row of dots is one dashed line.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} colour
 */
function dot(context, { left, top, width, height }, colour) {
    context.save();
    context.beginPath();
    for (let y = top + DOT_PITCH / 2; y < top + height - 1; y += DOT_PITCH) {
        context.moveTo(left, Math.round(y));
        context.lineTo(left + width, Math.round(y));
    }
    context.setLineDash([DOT_SIZE, DOT_PITCH - DOT_SIZE]);
    context.strokeStyle = colour;
    context.lineWidth = DOT_SIZE;
    context.stroke();
    context.restore();
}

/**
 * Explained work is solid, and an explained gap is pale, with a band in its reason's colour. All
 * else has a pattern: an unknown gap is hatched, a stall crossed, and a step in doubt dotted.
 * @param {Frame} frame
 * @param {Step} step
 * @param {Box} box
 * @returns {boolean} whether it has a pattern
 */
function fillStep(frame, step, box) {
    const { context } = frame;
    const { left, top, width, height } = box;
    const colour = colourIn(frame, step);
    const pattern = gapPattern(step);
    const isGap = step.kind === 'gap';
    context.fillStyle = (isGap || step.doubt ? colour.blocked : colour.solid).fill;
    context.fillRect(left, top, width, height);
    if (pattern) hatch(context, box, colour.ready.fill, pattern === 'crossed');
    else if (step.doubt) dot(context, box, colour.solid.fill);
    if (isGap && !pattern) {
        context.fillStyle = colour.solid.fill;
        context.fillRect(left, top + height - GAP_BAND, width, GAP_BAND);
    }
    return Boolean(pattern ?? step.doubt);
}

/**
 * @param {Frame} frame
 * @param {Step} step
 * @param {number} top
 * @param {number} height
 * @param {string} [note] follows the label where there is room
 */
export function drawStep(frame, step, top, height, note = '') {
    const { context, palette } = frame;
    const left = frame.edge(step.start_ns);
    const extent = frame.edge(step.stop_ns) - left;
    const width = extent >= BOXED_WIDTH ? extent - 1 : Math.max(1, extent);
    const hasPattern = fillStep(frame, step, { left, top, width, height });

    const textLeft = Math.max(left, 0) + PADDING;
    const room = Math.min(left + width, frame.width) - textLeft - PADDING;
    if (height < LABELLED_HEIGHT || room < 2 * PADDING || isMerged(step)) return;
    const colour = colourIn(frame, step);
    const isGap = step.kind === 'gap';
    const line = guiseOf(frame, step)?.label;
    const title = line ? labelWithLine(context, line, titleOf(step), room) : titleOf(step);
    const doubt = step.doubt ? ` · ${step.doubt}` : '';
    const long = `${title}  ${formatDuration(step.stop_ns - step.start_ns)}${doubt}${note}`;
    const label = textWidth(context, long) <= room ? long : fitText(context, title, room);
    const baseline = top + Math.round(height / 2) + (isGap && !hasPattern ? 2 : 4);
    if (hasPattern && label) {
        context.fillStyle = colour.blocked.fill;
        context.fillRect(textLeft - 2, baseline - 11, textWidth(context, label) + 4, 15);
    }
    context.fillStyle = isGap || hasPattern ? palette.text : colour.solid.text;
    context.fillText(label, textLeft, baseline);
}

/**
 * @param {Frame} frame
 * @param {Step[]} steps
 * @param {number} top
 */
function drawSteps(frame, steps, top) {
    const { height } = PATH_LANE;
    const manyNodes = frame.data.profile.nodes.length > 1;
    density.begin(frame.width);
    for (const step of steps) {
        const [left, right] = [frame.x(step.start_ns), frame.x(step.stop_ns)];
        if (right - left >= BOXED_WIDTH) {
            const placed = manyNodes && step.interval_id !== null;
            drawStep(frame, step, top, height, placed ? ` · node ${step.node}` : '');
            continue;
        }
        const colour = colourIn(frame, step);
        const workShare = step.doubt ? DOUBTFUL_SHARE : 1;
        const solid = step.kind === 'gap' ? GAP_BAND / height : workShare;
        const tint = gapPattern(step) ? colour.ready : colour.blocked;
        density.add(left, right, solid, right - left, colour.solid.pixel, tint.pixel);
    }
    density.flush(frame.raster, top, height);
}

/**
 * @param {Frame} frame
 * @param {string} text
 * @param {number} fraction
 * @param {number} top
 */
function drawStatus({ context, palette, width }, text, fraction, top) {
    context.fillStyle = palette.muted;
    context.fillText(fitText(context, text, width - 4 * PADDING), 2 * PADDING, top + 15);
    context.fillStyle = palette.accent;
    context.fillRect(
        0,
        top + PATH_LANE.height - PROGRESS_HEIGHT,
        width * fraction,
        PROGRESS_HEIGHT,
    );
}

/**
 * @param {Frame} frame
 * @param {Step} step
 * @returns {Pick<Hit, 'title' | 'facts' | 'hint'>}
 */
function describe({ data }, step) {
    const duration = formatDuration(step.stop_ns - step.start_ns);
    /** @type {Hit['facts']} */
    const facts = [];
    if (step.count) {
        facts.push(['Longest', titleOf(step)], ['Within', duration]);
        if (step.doubt) facts.push(['In doubt', DOUBTS[step.doubt].label]);
        const hint = 'Click selects the longest. Double-click zooms in.';
        return { title: `${formatNumber(step.count)} short steps`, facts, hint };
    }
    const isGap = step.kind === 'gap';
    if (step.interval_id === null) {
        const subject = data.outlines.get(subjectOf(step));
        const name = isGap ? (subject?.root ?? subject?.interval)?.name : subject?.interval.name;
        facts.push([isGap ? 'Held up' : 'Longest piece', name ?? '…']);
    } else {
        data.tracks.want(step.node);
        const track = data.tracks.get(step.track_id);
        facts.push(['Kind', formatKey(step.kind)]);
        facts.push(['On', `Node ${step.node}${track ? ` › ${track.name}` : ''}`]);
    }
    if (step.source) facts.push(['Line', step.source]);
    facts.push(['On the path', duration], ['From', formatTime(step.start_ns)]);
    if (step.doubt) {
        const { label, meaning } = DOUBTS[step.doubt];
        return { title: titleOf(step), facts: [...facts, ['In doubt', label]], hint: meaning };
    }
    const runtimeHint = step.kind === 'runtime' ? 'R shows what the runtime did.' : undefined;
    return { title: titleOf(step), facts, hint: isGap ? GAP_MEANINGS[step.name] : runtimeHint };
}

/**
 * @param {CriticalPath} path
 * @returns {Painter}
 */
export function pathPainter(path) {
    return {
        draw(frame, y) {
            const { steps } = path;
            const { value, error, progress } = steps.outline;
            const top = y + PATH_LANE.top;
            if (!value) {
                const text = error || (progress?.text ?? 'Finding the critical path…');
                drawStatus(frame, text, progress?.fraction ?? 0, top);
                return;
            }
            steps.want(frame.window, frame.width);
            drawSteps(frame, steps.within(frame.window), top);
        },
        probe(frame, x) {
            const time = Math.floor(frame.time(x));
            const [step] = path.steps.within({ start: time, stop: time + 1 });
            if (!step) return null;
            return {
                ...describe(frame, step),
                colour: stepColour(frame.palette, step).solid.fill,
                box: { ...spanOf(step), ...PATH_LANE },
                interval: subjectOf(step),
                click: () => (path.cursor = step),
            };
        },
    };
}
