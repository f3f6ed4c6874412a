// The controls above the timeline, and the places in the header that features can add to.

import { tools } from '../shell/shell.js';
import { button, byId, element } from '../util/dom.js';
import { formatRun, formatSpan, parseSpan } from '../util/format.js';
import { icon, iconButton } from '../util/icons.js';
import { exportPicture } from './timeline/export.js';

/** @import {State, Store} from './state/store.js' */
/** @import {Viewer} from './viewer.js' */

const RANGE_HELP = 'Type a range such as "1.2s to 1.5s" or "900ms + 50us".';
const divider = element('span', { class: 'divider' });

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
    store.follow(['window'], show);
    return input;
}

/** @param {Viewer} viewer */
function historyButtons({ history }) {
    const back = iconButton('back', 'Previous view', () => history.go(-1));
    const forward = iconButton('forward', 'Next view', () => history.go(1));
    const show = () => {
        back.disabled = !history.canGo(-1);
        forward.disabled = !history.canGo(1);
    };
    history.subscribe(show);
    show();
    return [back, forward];
}

/**
 * Adds a chip that says what keeps things from view. A click undoes it.
 * @template {Store} S
 * @param {S} store
 * @param {Partial<S['state']>} undo
 * @param {(state: S['state']) => string} describe empty while there is nothing to undo
 */
export function addChip(store, undo, describe) {
    const label = element('span');
    const attributes = { class: 'chip', title: 'Undo' };
    const chip = button(attributes, () => store.update(undo), label, icon('close'));
    byId('chips', HTMLElement).append(chip);
    store.follow(/** @type {(keyof State)[]} */ (Object.keys(undo)), (state) => {
        label.textContent = describe(state);
        chip.hidden = !label.textContent;
    });
}

/** @param {HTMLElement} chip goes before those that undo something */
export function addFirstChip(chip) {
    byId('chips', HTMLElement).prepend(chip);
}

/** @param {HTMLElement} tool goes at the header's right end, after the buttons that zoom */
export function addTool(tool) {
    divider.after(tool);
}

/** @param {HTMLElement} band goes across the page, between the minimap and the timeline */
export function addBand(band) {
    byId('overview', HTMLElement).after(band);
}

/** @param {HTMLElement} link to another page, which goes after the profile's name */
export function addPageLink(link) {
    byId('profile', HTMLElement).after(link);
}

/** @param {Viewer} viewer */
function mountFilter({ store, timeline }) {
    const input = byId('filter', HTMLInputElement);
    input.addEventListener('input', () => store.update({ filter: input.value, scroll: 0 }));
    input.addEventListener('keydown', (event) => {
        if (event.key === 'Escape') store.update({ filter: '' });
        if (event.key === 'Escape' || event.key === 'Enter') timeline.canvas.focus();
    });
    store.follow(['filter'], ({ filter }) => {
        if (input.value !== filter) input.value = filter;
    });
}

/** @param {Viewer} viewer */
export function mountToolbar(viewer) {
    const { camera, store } = viewer;
    const { profile } = viewer.data;
    tools.prepend(
        ...historyButtons(viewer),
        rangeInput(viewer),
        iconButton('minus', 'Zoom out', () => camera.zoom(0.5)),
        iconButton('plus', 'Zoom in', () => camera.zoom(2)),
        iconButton('fit', 'Show the whole run', () => camera.showAll()),
        divider,
        iconButton('download', 'Export a PNG', () => exportPicture(viewer)),
    );
    tools.append(iconButton('help', 'Keys and gestures', () => viewer.commands.showHelp()));
    byId('summary', HTMLElement).textContent = formatRun(
        profile.stop_ns - profile.start_ns,
        profile.nodes.length,
        profile.interval_count,
    );
    addChip(store, { hidden: [] }, ({ hidden }) =>
        hidden.length ? `${hidden.length} hidden` : '',
    );
    mountFilter(viewer);
}
