// What the importer repaired, guessed or left out.

import { addFirstChip } from '../../core/toolbar.js';
import { button, element, table } from '../../util/dom.js';
import { formatCount, formatNumber } from '../../util/format.js';
import { icon } from '../../util/icons.js';

/** @import {Viewer} from '../../core/viewer.js' */

const WARNING_ICON = { path: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1' };

/** @param {Viewer} viewer */
export function mount({ data, panel }) {
    const { warnings } = data.profile;
    if (!warnings.length) return;
    const rows = warnings.map(({ code, count, message }) => [
        element('code', {}, code),
        formatNumber(count),
        message,
    ]);
    const content = element('div', {}, table(['Code', 'Count', 'Message'], rows));
    panel.add({ id: 'warnings', title: 'Warnings', content });

    const title = warnings.map(({ message }) => message).join('\n');
    const text = formatCount(warnings.length, 'warning');
    const toggle = () => panel.toggle('warnings');
    addFirstChip(button({ class: 'chip warning', title }, toggle, icon(WARNING_ICON), text));

    const cut = warnings.find(({ code }) => code === 'cut');
    if (cut) addFirstChip(button({ class: 'chip', title: cut.message }, toggle, 'Part of a run'));
}
