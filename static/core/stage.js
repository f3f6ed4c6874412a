// One profile on one timeline, with the parts that it needs. The viewer is a stage with a panel and
// a toolbar around it, and a comparison has two stages.

import { showNotice } from '../shell/shell.js';
import { messageOf } from '../util/dom.js';
import { ProfileData } from './data/profile-data.js';
import { nodeOf } from './data/tracks.js';
import { Navigation } from './navigation.js';
import { Camera } from './state/camera.js';
import { Selection } from './state/selection.js';
import { Gestures } from './timeline/gestures.js';
import { Labels } from './timeline/labels.js';
import { FEW_NODES } from './timeline/layout.js';
import { Timeline } from './timeline/timeline.js';
import { tooltipLayer } from './timeline/tooltip.js';

/** @import {Profile} from '../api/types.js' */
/** @import {Span} from '../util/format.js' */
/** @import {Fields, Values} from './state/fragment.js' */
/** @import {State, Store} from './state/store.js' */

/**
 * A stage or a viewer whose store is known to hold a feature's fields.
 * @template {Stage} S
 * @template {Fields} F
 * @typedef {{store: Store<State & Values<F>>} & S} With
 */

export class Stage {
    /**
     * @param {Profile} profile
     * @param {Store} store
     * @param {Span} axis the times that the camera can reach
     */
    constructor(profile, store, axis) {
        this.store = store;
        this.camera = new Camera(store, axis);
        /** @type {ProfileData} */
        this.data = new ProfileData(profile, {
            arrived: () => this.timeline.redraw(),
            reshaped: () => this.timeline.relayout(),
            failed: (error) => showNotice(messageOf(error)),
        });
        this.selection = new Selection(store, this.data);
        /** @type {Timeline} */
        this.timeline = new Timeline(this);
        /** @type {Navigation} */
        this.navigation = new Navigation(this);
        /** @type {Gestures} */
        this.gestures = new Gestures(this);
        new Labels(this);
        this.timeline.layers.push(tooltipLayer(this));
        store.follow(['opened', 'pinned'], () => this.loadNodes());
    }

    /** Loads the nodes whose tracks decide where the rows are. The rest wait until they are seen. */
    loadNodes() {
        const { profile, tracks } = this.data;
        const { opened, pinned } = this.store.state;
        const nodes =
            profile.nodes.length <= FEW_NODES
                ? profile.nodes.map(({ node }) => node)
                : [...opened.map(Number), ...pinned].map(nodeOf);
        return Promise.all(nodes.map((node) => tracks.load(node)));
    }
}
