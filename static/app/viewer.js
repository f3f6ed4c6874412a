// Puts the parts of the page together for one ready profile.

import { ProfileData } from '../data/profile-data.js';
import { nodeOf } from '../data/tracks.js';
import { detailsTab } from '../panel/details.js';
import { Panel } from '../panel/panel.js';
import { warningsTab } from '../panel/warnings.js';
import { Camera } from '../state/camera.js';
import { ViewHistory } from '../state/history.js';
import { Selection } from '../state/selection.js';
import { Store } from '../state/store.js';
import { Gestures } from '../timeline/gestures.js';
import { Labels } from '../timeline/labels.js';
import { FEW_NODES } from '../timeline/layout.js';
import { Minimap } from '../timeline/minimap.js';
import { pointerLayer, rulerLayer, selectionLayer } from '../timeline/overlays.js';
import { Timeline } from '../timeline/timeline.js';
import { fillHelp } from '../ui/help.js';
import { showNotice } from '../ui/notices.js';
import { watchTheme } from '../ui/theme.js';
import { mountToolbar } from '../ui/toolbar.js';
import { tooltipLayer } from '../ui/tooltip.js';
import { messageOf } from '../util/dom.js';
import { COMMANDS, listenToKeys } from './commands.js';
import { Navigation } from './navigation.js';

/** @import {Profile} from '../api/types.js' */
/** @import {State} from '../state/store.js' */

export class Viewer {
    /**
     * @param {Profile} profile
     * @param {State} state
     */
    constructor(profile, state) {
        this.store = new Store(state);
        this.history = new ViewHistory(this.store);
        this.camera = new Camera(this.store, { start: profile.start_ns, stop: profile.stop_ns });
        /** @type {ProfileData} */
        this.data = new ProfileData(profile, {
            arrived: () => this.timeline.redraw(),
            reshaped: () => this.timeline.relayout(),
            failed: (error) => showNotice(messageOf(error)),
        });
        this.selection = new Selection(this.store, this.data);
        /** @type {Timeline} */
        this.timeline = new Timeline(this);
        /** @type {Navigation} */
        this.navigation = new Navigation(this);

        this.#mountTimeline();
        new Panel(this.store, [detailsTab(this), warningsTab(this)]);
        mountToolbar(this);
        fillHelp(COMMANDS);
        listenToKeys(this);
        this.store.subscribe(['opened', 'pinned'], () => this.#loadNodes());
        this.#restore();
    }

    #mountTimeline() {
        const { timeline, store } = this;
        const labels = new Labels(this);
        const minimap = new Minimap(this);
        new Gestures(this);
        timeline.layers.push(
            rulerLayer(this),
            selectionLayer(this),
            pointerLayer(this),
            (frame) => minimap.draw(frame),
            (_, scene) => labels.sync(scene),
            tooltipLayer(this),
        );
        const highlight = () => {
            const name = store.state.highlight;
            timeline.emphasis = name ? (interval) => interval.name === name : null;
        };
        store.subscribe(['highlight'], highlight);
        highlight();
        watchTheme(() => timeline.retheme());
    }

    /** Loads the nodes whose tracks decide where the rows are. The rest wait until they are seen. */
    #loadNodes() {
        const { profile, tracks } = this.data;
        const { opened, pinned } = this.store.state;
        const nodes =
            profile.nodes.length <= FEW_NODES
                ? profile.nodes.map(({ node }) => node)
                : [...opened.map(Number), ...pinned].map(nodeOf);
        return Promise.all(nodes.map((node) => tracks.load(node)));
    }

    /** A link may come from a taller window, so its selection is brought back into view. */
    async #restore() {
        await Promise.all([this.#loadNodes(), this.selection.loaded]);
        this.navigation.scrollToSelection();
    }
}
