// What the importer repaired, guessed or left out.

import { element } from '../util/dom.js';
import { formatNumber } from '../util/format.js';
import { table } from './values.js';

/** @import {Viewer} from '../app/viewer.js' */
/** @import {Tab} from './panel.js' */

/**
 * @param {Viewer} viewer
 * @returns {Tab}
 */
export function warningsTab({ data }) {
    const { warnings } = data.profile;
    const rows = warnings.map(({ code, count, message }) => [
        element('code', {}, code),
        formatNumber(count),
        message,
    ]);
    const content = element('div', {}, table(['Code', 'Count', 'Message'], rows));
    return { id: 'warnings', title: 'Warnings', content, absent: !warnings.length };
}
