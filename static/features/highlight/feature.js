// Lights the intervals that share a name, and dims the rest.

import { field, TEXT } from '../../core/state/fragment.js';
import { addChip } from '../../core/toolbar.js';
import { button } from '../../util/dom.js';
import { detailButtons } from '../details/feature.js';
import { secondTimelineParts } from '../iterations/feature.js';

/** @import {Stage, With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const fields = { highlight: field('light', TEXT) };

/** @param {With<Stage, typeof fields>} stage */
export function followHighlight({ store, timeline }) {
    store.follow(['highlight'], ({ highlight }) => {
        timeline.emphasize('highlight', highlight ? ({ name }) => name === highlight : null);
    });
}

/** @param {With<Viewer, typeof fields>} viewer */
export function mount(viewer) {
    const { store, selection, commands } = viewer;
    const toggle = () => {
        const name = selection.current?.interval.name ?? '';
        store.update({ highlight: name === store.state.highlight ? '' : name });
    };
    followHighlight(viewer);
    secondTimelineParts.push(followHighlight);
    Object.assign(viewer.cleared, { highlight: '' });
    addChip(store, { highlight: '' }, ({ highlight }) => highlight && `Highlighting ${highlight}`);
    detailButtons.unshift(button({ class: 'plain' }, toggle, 'Highlight this name'));
    commands.add('Selection', [[['h'], 'Highlight its name', toggle]]);
}
