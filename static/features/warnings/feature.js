// What the importer repaired, guessed or left out.

import { table } from '../../core/panel/values.js';
import { button, byId, element } from '../../util/dom.js';
import { formatCount, formatNumber } from '../../util/format.js';
import { icon } from '../../util/icons.js';

/** @import {Viewer} from '../../core/viewer.js' */

/** @param {Viewer} viewer */
export function mountWarnings({ data, panel }) {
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
    byId('chips', HTMLElement).prepend(
        button({ class: 'chip warning', title }, toggle, icon('warning'), text),
    );
}
