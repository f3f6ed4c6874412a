// The way to a comparison with another run, where the server has one: see docs/compare.md.

import { listProfiles } from '../../api/client.js';
import { comparisonAddress } from '../../compare/address.js';
import { byId, element } from '../../util/dom.js';

/** @param {import('../../core/viewer.js').Viewer} viewer */
export function mountCompare({ data, timeline }) {
    // An exported page holds one run.
    if (location.protocol === 'file:') return;
    const href = comparisonAddress([{ profile: data.profile.id }]);
    const link = element('a', { id: 'to-comparison', href }, 'Compare');
    // A lost connection has its own notice.
    const listing = listProfiles({ limit: 2 }).catch(() => null);
    timeline.busyWith(listing).then((found) => {
        if (found && found.profiles.length > 1) byId('profile', HTMLElement).after(link);
    });
}
