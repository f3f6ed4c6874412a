// Everything that is fetched and kept for one profile.

import { ProfileClient } from '../../api/client.js';
import { Machine } from './machine.js';
import { Outlines } from './outlines.js';
import { Tiles } from './tiles.js';
import { Tracks } from './tracks.js';
import { familyOf, mainGroupOf } from './traits.js';

/** @import {Profile} from '../../api/types.js' */

/**
 * @typedef {object} Listener
 * @property {() => void} arrived there is more to draw
 * @property {() => void} reshaped the rows may have changed
 * @property {(error: unknown) => void} failed
 */

export class ProfileData {
    /**
     * @param {Profile} profile
     * @param {Listener} listener
     */
    constructor(profile, listener) {
        this.profile = profile;
        this.listener = listener;
        this.client = new ProfileClient(profile.id);
        this.tracks = new Tracks(this);
        this.tiles = new Tiles(this);
        this.outlines = new Outlines(this);
        this.machine = new Machine(this);
        /** For each of the profile's groups. */
        this.families = profile.groups.map((group) => familyOf(profile, group));
        this.mainGroup = mainGroupOf(profile);
    }

    /**
     * The kind of the tracks in groups of this name or family.
     * @param {string} group
     */
    kindOfGroup(group) {
        const { groups, group_kinds: kinds } = this.profile;
        return kinds[groups.indexOf(group)] ?? kinds[this.families.indexOf(group)];
    }

    get busy() {
        return this.tracks.busy || this.tiles.busy || this.outlines.busy || this.machine.busy;
    }
}
