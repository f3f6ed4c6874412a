// The overview's breakdown of the critical path, and its findings. Each is a link into the timeline.

import { aside, caution, linkInto, meter, section } from '../../core/panel/parts.js';
import { element } from '../../util/dom.js';
import {
    formatDuration,
    formatKey,
    formatNumber,
    formatPercent,
    formatShare,
    formatSource,
} from '../../util/format.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Finding, Findings, Share} from './types.js' */

/** @type {((source: string) => HTMLElement | null)[]} Each may put a button beside a line. */
export const lineActions = [];

/** Smaller shares of the path are left to its own tab. */
const LEAST_SHARE = 0.001;

/** @type {Record<string, string>} */
const UNEXPLAINED = {
    unknown: 'with no logged cause',
    stall: 'stalled',
    inferred: 'inferred',
    blind: 'blind',
    unsure: 'perhaps not critical',
    absent: 'perhaps waiting for ranks not in the profile',
};

/** @param {Share} share */
const guessMark = ({ ns, doubtful_ns }) => (doubtful_ns > ns / 2 ? '? ' : '');

/** @param {Findings} answer */
function describeExplained({ path_ns: here, explained_ns, unexplained, tail_ns, biggest, within }) {
    const share = `${formatShare(explained_ns / here)} of the path${within ? ' there' : ''}`;
    const rest = unexplained
        .filter(({ ns }) => ns >= here * LEAST_SHARE)
        .map(({ reason, ns }) => `${formatDuration(ns)} ${UNEXPLAINED[reason] ?? reason}`);
    const sentences = [`The logs explain ${share}.`];
    if (!within && tail_ns >= here * LEAST_SHARE)
        sentences.push(`It ends ${formatDuration(tail_ns)} before the logs do.`);
    if (rest.length) sentences.push(`Not explained: ${rest.join(', ')}.`);
    if (biggest.some(guessMark)) sentences.push('“?” marks a guess.');
    return aside(sentences.join(' '));
}

/**
 * @param {HTMLElement | string} label
 * @param {number} ns
 * @param {number} share
 */
export function measured(label, ns, share) {
    return element(
        'div',
        { class: 'measured' },
        label,
        element('span', { class: 'figure' }, formatDuration(ns)),
        element('span', { class: 'figure muted' }, formatPercent(share)),
        meter(share),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Findings} answer
 */
export function pathBreakdown(viewer, answer) {
    const { window_ns: whole, path_ns: here, within } = answer;
    const none = within ? 'None of it is there.' : 'This run has none.';
    if (!here) return [section('Critical path', aside(none))];
    /** @param {Share[]} shares */
    const large = (shares) => shares.filter(({ ns }) => ns >= whole * LEAST_SHARE);
    const steps = large(answer.biggest).map((step) => {
        const { kind, name, ns, longest } = step;
        const text = `${guessMark(step)}${name || kind}`;
        return measured(longest ? linkInto(viewer, longest, text) : kind, ns, ns / whole);
    });
    const parts = answer.by_activity.length
        ? answer.by_activity.map((share) => ({ ...share, kind: share.activity }))
        : answer.by_kind.map((share) => ({ ...share, kind: formatKey(share.kind) }));
    const kinds = large(parts).map((part) => {
        const text = `${part.kind} ${formatPercent(part.ns / whole)}${guessMark(part).trim()}`;
        return part.longest && linkInto(viewer, part.longest, text);
    });
    return [
        section(
            'Critical path',
            element('p', { class: 'inline-links' }, ...kinds),
            describeExplained(answer),
        ),
        section(
            'Its biggest application steps',
            ...(steps.length ? steps : [aside('None takes a large share of the path.')]),
            ...answer.path_warnings.map(({ message }) => caution(message)),
        ),
    ];
}

/**
 * Only the finding last visited shows its evidence, so that all the titles fit.
 * @param {Viewer} viewer
 * @param {Finding} finding
 * @param {boolean} isOpen
 */
export function showFinding(viewer, finding, isOpen) {
    const { title, cost_ns, share, advice, link, evidence, notes, backtrace } = finding;
    const rows = evidence.map(({ name, ns, count, subject, link: example }) => {
        const line = subject.source ? ` at ${formatSource(subject.source)}` : '';
        const times = count > 1 ? ` (${formatNumber(count)} times)` : '';
        const amount = element('span', { class: 'muted' }, ` ${formatDuration(ns)}${times}`);
        return element('span', {}, linkInto(viewer, example, `${name}${line}`), amount);
    });
    const source = finding.subject.source;
    const actions = source ? lineActions.map((action) => action(source)) : [];
    const trace = element('pre', {}, backtrace);
    const heading = linkInto(viewer, link, title);
    heading.ariaExpanded = String(isOpen);
    heading.addEventListener('click', () => {
        for (const other of document.querySelectorAll('.finding [aria-expanded]'))
            other.ariaExpanded = String(other === heading);
    });
    return element(
        'article',
        { class: 'finding' },
        measured(heading, cost_ns, share),
        element('p', { class: 'inline-links' }, ...rows, ...actions),
        ...notes.map(({ text, link: example }) =>
            element('p', {}, `${text} `, linkInto(viewer, example, 'Show')),
        ),
        aside(`Try: ${advice}`),
        backtrace && element('details', {}, element('summary', {}, 'Where it waited'), trace),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Findings} answer
 */
export function findingList(viewer, { findings, path_ns: here, within }) {
    if (!findings.length && within && !here)
        return [section('Findings', aside('No cause was judged, since causes lie on the path.'))];
    if (!findings.length)
        return [
            section('Findings', aside('No overhead, transfer or wait is above its threshold.')),
        ];
    /**
     * @param {string} title
     * @param {Finding['group']} wanted
     */
    const group = (title, wanted) => {
        const members = findings.filter((each) => each.group === wanted);
        const articles = members.map((each) => showFinding(viewer, each, each === findings[0]));
        return articles.length ? section(title, ...articles) : null;
    };
    return [
        group('What the logs cannot see', 'blind_spot'),
        group('Causes, by their cost on the path', 'cause'),
        group('Symptoms, whose costs overlap the causes and each other', 'symptom'),
    ];
}
