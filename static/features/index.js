// A feature is one function that adds its tabs, keys, layers and marks to the viewer.
// See "Extending the viewer" in docs/viewer.md. Tabs and layers come in this table's order.

import { mountCauses } from './causes.js';
import { mountChannels } from './channels.js';
import { mountCompare } from './compare.js';
import { mountHighlight } from './highlight.js';
import { mountKept } from './kept.js';
import { mountMemory } from './memory.js';
import { mountOverview } from './overview.js';
import { mountPathOnly } from './path-only.js';
import { mountPathTab } from './path-tab.js';
import { mountPathTrack } from './path-track.js';
import { mountPins } from './pins.js';
import { mountRegion } from './region.js';
import { mountRuler } from './ruler.js';
import { mountSearch } from './search.js';
import { mountSelect } from './select.js';
import { mountSelection } from './selection.js';
import { mountSql } from './sql.js';
import { mountSharing } from './sharing.js';
import { mountStatistics } from './statistics.js';
import { mountWarnings } from './warnings.js';

/** @type {((viewer: import('../app/viewer.js').Viewer) => void)[]} */
export const FEATURES = [
    mountOverview,
    mountPathOnly,
    mountRuler,
    mountSelection,
    mountPathTrack,
    mountPathTab,
    mountSearch,
    mountSelect,
    mountRegion,
    mountStatistics,
    mountCauses,
    mountHighlight,
    mountPins,
    mountMemory,
    mountChannels,
    mountSql,
    mountSharing,
    mountWarnings,
    mountKept,
    mountCompare,
];
