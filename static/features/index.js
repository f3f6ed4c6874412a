// A feature is one function that adds its tabs, keys, layers and marks to the viewer.
// See "Extending the viewer" in docs/viewer.md. Tabs and layers come in this table's order.

import { mountCauses } from './why/causes.js';
import { mountChannels } from './channels/feature.js';
import { mountCompare } from './compare/feature.js';
import { mountHighlight } from './highlight/feature.js';
import { mountKept } from './kept/feature.js';
import { mountMemory } from './memory/feature.js';
import { mountOverview } from './overview/feature.js';
import { mountPathOnly } from './path/only.js';
import { mountPathTab } from './path-tab/feature.js';
import { mountPathTrack } from './path/feature.js';
import { mountPins } from '../core/timeline/pins.js';
import { mountRegion } from '../core/region.js';
import { mountRuler } from '../core/ruler.js';
import { mountSearch } from './search/feature.js';
import { mountSelect } from './select/mount.js';
import { mountSelection } from '../core/marks.js';
import { mountSql } from './sql/feature.js';
import { mountSharing } from './sharing/feature.js';
import { mountStatistics } from './statistics/feature.js';
import { mountWarnings } from './warnings/feature.js';

/** @type {((viewer: import('../core/viewer.js').Viewer) => void)[]} */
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
