// The way to a comparison with another run, where the server has one: see docs/compare.md.

import { listProfiles } from '../../api/client.js';
import { addPageLink } from '../../core/toolbar.js';
import { element } from '../../util/dom.js';

/** @import {Viewer} from '../../core/viewer.js' */

export const needsServer = true;

/** @param {Viewer} viewer */
export function mount({ data, timeline }) {
    const href = `compare.html#${new URLSearchParams({ v: '1', 'a.p': data.profile.id })}`;
    const link = element('a', { class: 'page-link', href }, 'Compare');
    // A lost connection has its own notice.
    const listing = listProfiles({ limit: 2 }).catch(() => null);
    timeline.busyWith(listing).then((found) => {
        if (found && found.profiles.length > 1) addPageLink(link);
    });
}
