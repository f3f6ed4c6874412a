// The list of named views, with the owner's form for saving one.

import { aside, refill, section } from '../../core/panel/parts.js';
import { writeFragment } from '../../core/state/fragment.js';
import { IDS_LOST } from '../../core/state/ids.js';
import { showNotice } from '../../shell/shell.js';
import { button, element } from '../../util/dom.js';
import { saveFrom } from './drafts.js';
import { deleteButton, form } from './forms.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Board, NamedView} from './board.js' */

/**
 * The form is in a tab itself, so the view's tab is a choice. It starts as the last other one.
 * @param {Viewer} viewer
 * @param {string} ownTab
 */
function tabChoice({ store, panel }, ownTab) {
    const select = element('select', { 'aria-label': 'Tab that the view opens' });
    let before = '';
    const follow = () => {
        if (panel.open !== ownTab) {
            before = panel.open;
            return;
        }
        select.replaceChildren(
            new Option('No tab', ''),
            ...panel.tabs.map(({ id, title }) => new Option(`${title} tab`, id)),
        );
        select.value = before;
    };
    select.addEventListener('change', () => (before = select.value));
    store.subscribe(['panel', 'selection'], follow);
    // The features that follow have yet to add their tabs.
    queueMicrotask(follow);
    return select;
}

/**
 * @param {Viewer} viewer
 * @param {Board} board
 * @param {string} ownTab
 */
function viewForm(viewer, board, ownTab) {
    const { store } = viewer;
    const input = element('input', {
        'aria-label': 'Name of the view',
        placeholder: 'Name this view',
    });
    board.drafts.bind('view', input);
    const tab = tabChoice(viewer, ownTab);
    /** @param {string} name */
    const save = async (name) => {
        const view = writeFragment(store.fields, { ...store.state, panel: tab.value }).slice(1);
        if (name) await board.change('POST', '/views', { name, view });
    };
    return element(
        'div',
        { class: 'owner-only' },
        form('Save view', () => saveFrom(input, save), input, tab),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Board} board
 * @param {NamedView} named
 */
function viewRow({ store, history }, board, named) {
    const { id, name, view, ids_lost: idsLost, is_partial: isPartial } = named;
    const open = () => {
        history.step({ ...store.read(`#${view}`), profile: store.state.profile });
        if (idsLost) showNotice(IDS_LOST);
        if (isPartial)
            showNotice('This export cannot show all of that view, so a part is left out.');
    };
    return element(
        'li',
        {},
        button({ class: 'link words' }, open, name),
        deleteButton(() => board.change('DELETE', `/views/${id}`)),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Board} board
 * @param {string} ownTab the id of the tab that shows it
 */
export function namedViews(viewer, board, ownTab) {
    const list = element('ul', { class: 'entries' });
    board.subscribe(() => {
        const rows = board.views.map((view) => viewRow(viewer, board, view));
        refill(list, ...(rows.length ? rows : [element('li', {}, aside('None yet.'))]));
    });
    return section('Named views', viewForm(viewer, board, ownTab), list);
}
