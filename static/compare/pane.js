// One run's timeline in a comparison. A shadow tree keeps its ids apart from the other's.

import { Navigation } from '../app/navigation.js';
import { loadNodes } from '../app/nodes.js';
import { ProfileData } from '../data/profile-data.js';
import { pathRow } from '../features/path-track.js';
import { selectionLayer } from '../features/selection.js';
import { Camera } from '../state/camera.js';
import { CriticalPath } from '../state/path.js';
import { Selection } from '../state/selection.js';
import { Store } from '../state/store.js';
import { Gestures } from '../timeline/gestures.js';
import { Labels } from '../timeline/labels.js';
import { pointerLayer } from '../timeline/overlays.js';
import { Timeline } from '../timeline/timeline.js';
import { showNotice } from '../ui/notices.js';
import { watchTheme } from '../ui/theme.js';
import { tooltipLayer } from '../ui/tooltip.js';
import { buildWithin, byId, element, messageOf } from '../util/dom.js';

/** @import {Profile} from '../api/types.js' */
/** @import {State} from '../state/store.js' */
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
