// Shows the page's standing with the server: it hides what is only for the owner, and says why a
// page has lost its access.

import { standing } from '../api/standing.js';
import { element } from '../util/dom.js';

const LINK_ENDED =
    'Your link has expired or was revoked, so this page can load nothing more. Ask its sender ' +
    'for a new one.';
const TO_GO_ON = 'Open the URL that it printed in another tab, and this page will carry on.';

function describe() {
    const { role, wasOwner, isShutOut } = standing;
    if (isShutOut && role === 'guest' && !wasOwner) return LINK_ENDED;
    if (isShutOut)
        return `critline now has a new token, so this page can load nothing more. ${TO_GO_ON}`;
    if (wasOwner && role !== 'owner')
        return `critline now has a new token, so this page can only read. ${TO_GO_ON}`;
    return '';
}

/** A notice that stays for as long as it is true. It also drives the class `owner-only`. */
export function accessNotice() {
    const notice = element('div', { class: 'notice' });
    const show = () => {
        document.documentElement.toggleAttribute('data-may-change', standing.mayChange);
        notice.textContent = describe();
        notice.hidden = !notice.textContent;
    };
    standing.subscribe(show);
    show();
    return notice;
}
