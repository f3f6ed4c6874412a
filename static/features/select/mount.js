// Selection queries: their tab, and the lighting of the names that one chooses.

import { SelectTab } from './feature.js';
import { SearchLights } from '../search/lights.js';
import { addChip } from '../../core/toolbar.js';

/** @param {import('../../core/viewer.js').Viewer} viewer */
export function mountSelect(viewer) {
    const { store, panel } = viewer;
    const lights = new SearchLights(viewer, 'select');
    const tab = new SelectTab(viewer);
    const { job } = tab;
    panel.add(tab);
    job.subscribe(() => lights.show(job.value ? store.state.select : ''));
    store.follow(['select'], () => tab.run());
    addChip(store, { select: '' }, ({ select }) => select.trim() && `Select: ${select}`);
}
