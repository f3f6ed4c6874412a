// Puts the parts of the page together for one ready profile.

import { ProfileData } from './data/profile-data.js';
import { FEATURES } from '../features/index.js';
import { separateHues } from './paint/palette.js';
import { Panel } from './panel/panel.js';
import { Camera } from './state/camera.js';
import { ViewHistory } from './state/history.js';
import { CriticalPath } from '../features/path/path.js';
import { Selection } from './state/selection.js';
import { Store } from './state/store.js';
import { Gestures } from './timeline/gestures.js';
import { Labels } from './timeline/labels.js';
import { Minimap } from './timeline/minimap.js';
import { pointerLayer } from './timeline/overlays.js';
import { Timeline } from './timeline/timeline.js';
import { showNotice } from '../shell/notices.js';
import { watchTheme } from '../shell/theme.js';
import { mountToolbar } from './toolbar.js';
import { tooltipLayer } from './timeline/tooltip.js';
import { messageOf } from '../util/dom.js';
import { Commands } from './commands.js';
import { Navigation } from './navigation.js';
import { loadNodes } from './nodes.js';

/** @import {Profile} from '../api/types.js' */
/** @import {State} from './state/store.js' */

/**
 * The parts that one timeline needs. A comparison has two, with no history of their own.
 * @typedef {Pick<Viewer, 'store' | 'camera' | 'data' | 'selection' | 'path' | 'timeline' | 'navigation'>
 *     & {history?: ViewHistory}} Stage
 */

export class Viewer {
    /**
     * @param {Profile} profile
     * @param {State} state
     */
    constructor(profile, state) {
        separateHues(profile.task_names);
        this.store = new Store(state);
        /** @type {ViewHistory} */
        this.history = new ViewHistory(this.store, () => this.timeline.busyWith(this.#restore()));
        this.camera = new Camera(this.store, { start: profile.start_ns, stop: profile.stop_ns });
        /** @type {ProfileData} */
        this.data = new ProfileData(profile, {
            arrived: () => this.timeline.redraw(),
            reshaped: () => this.timeline.relayout(),
            failed: (error) => showNotice(messageOf(error)),
        });
        this.selection = new Selection(this.store, this.data);
        this.path = new CriticalPath(this.store, this.data, this.selection);
        /** @type {Timeline} */
        this.timeline = new Timeline(this);
        /** @type {Navigation} */
        this.navigation = new Navigation(this);
        /** @type {Minimap} */
        this.minimap = new Minimap(this);
        /** @type {Gestures} */
        this.gestures = new Gestures(this);
        /** @type {Commands} */
        this.commands = new Commands(this);
        this.panel = new Panel(this.store);

        mountToolbar(this);
        for (const mount of FEATURES) mount(this);
        this.#addTopLayers();
        watchTheme(() => this.timeline.retheme());
        this.store.subscribe(['opened', 'pinned'], () => loadNodes(this));
        this.#restore();
    }

    #addTopLayers() {
        const labels = new Labels(this);
        this.timeline.layers.push(
            pointerLayer(this),
            (frame) => this.minimap.draw(frame),
            (_, scene) => labels.sync(scene),
            tooltipLayer(this),
        );
    }

    async #restore() {
        await Promise.all([loadNodes(this), this.selection.loaded]);
        this.navigation.showLinkedSelection();
    }
}
