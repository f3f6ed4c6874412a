// The controls above the timeline.

import { exportPicture } from '../timeline/export.js';
import { button, byId, element } from '../util/dom.js';
import { formatCount, formatDuration, formatSpan, parseSpan } from '../util/format.js';
import { icon, iconButton } from '../util/icons.js';
import { toggleTheme } from './theme.js';

/** @import {Viewer} from '../app/viewer.js' */

const RANGE_HELP = 'Type a range such as "1.2s to 1.5s" or "900ms + 50us".';

/** @param {Viewer} viewer */
function rangeInput({ store, camera, timeline }) {
    const input = element('input', {
        id: 'range',
        'aria-label': 'Time range',
        title: RANGE_HELP,
        spellcheck: 'false',
        autocomplete: 'off',
    });
    const show = () => {
        input.value = formatSpan(camera.window);
        input.setCustomValidity('');
    };
    input.addEventListener('input', () => input.setCustomValidity(''));
    input.addEventListener('blur', show);
    input.addEventListener('keydown', (event) => {
        if (event.key === 'Escape') timeline.canvas.focus();
        if (event.key !== 'Enter') return;
        const span = parseSpan(input.value);
        if (span) {
            camera.show(span);
            timeline.canvas.focus();
        } else {
            input.setCustomValidity(RANGE_HELP);
            input.reportValidity();
        }
    });
    store.subscribe(['window'], show);
    show();
    return input;
}

/** @param {Viewer} viewer */
function historyButtons({ history }) {
    const back = iconButton('back', 'Previous view', () => history.go(-1));
    const forward = iconButton('forward', 'Next view', () => history.go(1));
    history.onChange = () => {
        back.disabled = !history.canGo(-1);
        forward.disabled = !history.canGo(1);
    };
    history.onChange();
    return [back, forward];
}

/**
 * Says what keeps things from view; a click undoes it.
 * @param {Viewer} viewer
 */
function mountChips({ store }) {
    const show = () => {
        const { hidden, highlight } = store.state;
        const chips = [
            { text: hidden.length && `${hidden.length} hidden`, patch: { hidden: [] } },
            { text: highlight && `Highlighting ${highlight}`, patch: { highlight: '' } },
        ].filter(({ text }) => text);
        const buttons = chips.map(({ text, patch }) => {
            const label = element('span', {}, String(text));
            const undo = () => store.update(patch);
            return button({ class: 'chip', title: 'Undo' }, undo, label, icon('close'));
        });
        byId('chips', HTMLElement).replaceChildren(...buttons);
    };
    store.subscribe(['hidden', 'highlight'], show);
    show();
}

/** @param {Viewer} viewer */
function mountFilter({ store, timeline }) {
    const input = byId('filter', HTMLInputElement);
    input.value = store.state.filter;
    input.addEventListener('input', () => store.update({ filter: input.value, scroll: 0 }));
    input.addEventListener('keydown', (event) => {
        if (event.key === 'Escape') store.update({ filter: '' });
        if (event.key === 'Escape' || event.key === 'Enter') timeline.canvas.focus();
    });
    store.subscribe(['filter'], () => {
        if (input.value !== store.state.filter) input.value = store.state.filter;
    });
}

/** @param {Viewer} viewer */
function mountSummary({ store, data: { profile } }) {
    const facts = [
        formatDuration(profile.stop_ns - profile.start_ns),
        formatCount(profile.nodes.length, 'node'),
        formatCount(profile.interval_count, 'interval'),
    ];
    const summary = byId('summary', HTMLElement);
    summary.textContent = facts.join(' · ');
    if (!profile.warnings.length) return;
    const toggle = () =>
        store.update({ panel: store.state.panel === 'warnings' ? '' : 'warnings' });
    const title = profile.warnings.map(({ message }) => message).join('\n');
    const text = formatCount(profile.warnings.length, 'warning');
    summary.after(button({ class: 'chip warning', title }, toggle, icon('warning'), text));
}

/** @param {Viewer} viewer */
export function mountToolbar(viewer) {
    const { camera, store } = viewer;
    byId('tools', HTMLElement).append(
        ...historyButtons(viewer),
        rangeInput(viewer),
        iconButton('minus', 'Zoom out', () => camera.zoom(0.5)),
        iconButton('plus', 'Zoom in', () => camera.zoom(2)),
        iconButton('fit', 'Show the whole run', () => store.update({ window: null })),
        element('span', { class: 'divider' }),
        iconButton('download', 'Export a PNG', () => exportPicture(viewer)),
        iconButton('theme', 'Switch theme', toggleTheme),
        iconButton('help', 'Keys and gestures', () => byId('help', HTMLDialogElement).showModal()),
    );
    mountSummary(viewer);
    mountChips(viewer);
    mountFilter(viewer);
}
