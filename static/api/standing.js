// Who the server takes this browser for. That can change under an open page: a link ends, or the
// server restarts with another token.

import { Notifier } from '../util/events.js';

/**
 * The owner has the token and a guest has a link. A visitor has neither, where reading needs
 * neither. A reader has an exported page.
 * @typedef {'owner' | 'guest' | 'visitor' | 'reader'} Role
 */

class Standing extends Notifier {
    /** @type {Role | null} What the server last said; null until it has. */
    role = null;
    wasOwner = false;
    /** Whether the server now refuses what it once gave to this page. */
    isShutOut = false;

    get mayChange() {
        return this.role === 'owner' && !this.isShutOut;
    }

    /** @param {Role | undefined} role */
    learn(role) {
        if (!role || role === this.role) return;
        this.role = role;
        this.wasOwner ||= role === 'owner';
        this.notify();
    }

    /** @param {boolean} isShutOut */
    shutOut(isShutOut) {
        this.isShutOut = isShutOut;
        this.notify();
    }
}

export const standing = new Standing();
