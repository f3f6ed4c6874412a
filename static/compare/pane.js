// One run's timeline in a comparison. A shadow tree keeps its ids apart from the other's.

import { Navigation } from '../core/navigation.js';
import { loadNodes } from '../core/nodes.js';
import { ProfileData } from '../core/data/profile-data.js';
import { pathRow } from '../features/path/feature.js';
import { selectionLayer } from '../core/marks.js';
import { Camera } from '../core/state/camera.js';
import { CriticalPath } from '../features/path/path.js';
import { Selection } from '../core/state/selection.js';
import { Store } from '../core/state/store.js';
import { Gestures } from '../core/timeline/gestures.js';
import { Labels } from '../core/timeline/labels.js';
import { pointerLayer } from '../core/timeline/overlays.js';
import { Timeline } from '../core/timeline/timeline.js';
import { showNotice } from '../shell/notices.js';
import { watchTheme } from '../shell/theme.js';
import { tooltipLayer } from '../core/timeline/tooltip.js';
import { buildWithin, byId, element, messageOf } from '../util/dom.js';

/** @import {Profile} from '../api/types.js' */
/** @import {State} from '../core/state/store.js' */
/** @import {Span} from '../util/format.js' */

export class Pane {
    host = element('div', { class: 'run' });

    /**
     * @param {Profile} profile
     * @param {State} state
     * @param {Span} axis holds both runs
     */
    constructor(profile, state, axis) {
        const root = this.host.attachShadow({ mode: 'open' });
        root.append(byId('pane', HTMLTemplateElement).content.cloneNode(true));
        this.store = new Store(state);
        this.camera = new Camera(this.store, axis);
        /** @type {ProfileData} */
        this.data = new ProfileData(profile, {
            arrived: () => this.timeline.redraw(),
            reshaped: () => this.timeline.relayout(),
            failed: (error) => showNotice(messageOf(error)),
        });
        this.selection = new Selection(this.store, this.data);
        this.path = new CriticalPath(this.store, this.data, this.selection);
        /** @type {Timeline} */
        this.timeline = buildWithin(root, () => new Timeline(this));
        /** @type {Navigation} */
        this.navigation = new Navigation(this);
        new Gestures(this);
        buildWithin(root, () => this.#addLayers());
        watchTheme(() => this.timeline.retheme());
        this.store.follow(['opened', 'pinned'], () => loadNodes(this));
    }

    #addLayers() {
        const { timeline, store, path } = this;
        const labels = new Labels(this);
        timeline.pinnedRows.push(() => [{ ...pathRow(this), switches: [] }]);
        path.summary.subscribe(() => timeline.relayout());
        store.follow(['highlight'], ({ highlight }) => {
            timeline.emphasize('highlight', highlight ? ({ name }) => name === highlight : null);
        });
        timeline.layers.push(
            selectionLayer(this),
            pointerLayer(this),
            (_, scene) => labels.sync(scene),
            tooltipLayer(this),
        );
    }
}
