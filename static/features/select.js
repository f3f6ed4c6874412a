// Selection queries: their tab, and the lighting of the names that one chooses.

import { SelectTab } from '../panel/select.js';
import { SearchLights } from '../timeline/search-lights.js';
import { addChip } from '../ui/toolbar.js';

/** @param {import('../app/viewer.js').Viewer} viewer */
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
