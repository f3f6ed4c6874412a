// Lights the intervals that share a name, and dims the rest.

import { addChip } from '../../core/toolbar.js';

/** @import {Viewer} from '../../core/viewer.js' */

/** @param {Viewer} viewer */
export function mountHighlight({ store, timeline, commands, navigation }) {
    store.follow(['highlight'], ({ highlight }) => {
        timeline.emphasize('highlight', highlight ? ({ name }) => name === highlight : null);
    });
    addChip(store, { highlight: '' }, ({ highlight }) => highlight && `Highlighting ${highlight}`);
    commands.add('Selection', [[['h'], 'Highlight its name', () => navigation.toggleHighlight()]]);
}
