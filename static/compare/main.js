// The comparison of two runs: see docs/compare.md.

import { getProfile, listProfiles, read, watchConnection } from '../api/client.js';
import { separateHues } from '../core/paint/palette.js';
import { writeFragment } from '../core/state/fragment.js';
import { showConnection } from '../shell/notices.js';
import { hideScreen, showScreen } from '../shell/screen.js';
import { applyTheme, toggleTheme } from '../shell/theme.js';
import { button, byId, element, messageOf } from '../util/dom.js';
import { formatCount, formatDuration } from '../util/format.js';
import { iconButton } from '../util/icons.js';
import { comparisonAddress, readComparison } from './address.js';
import { changesContent } from './changes.js';
import { Pane } from './pane.js';

/** @import {ProfileEntry} from '../api/types.js' */
/** @import {State} from '../core/state/store.js' */

const LETTERS = ['A', 'B'];
const MAX_LISTED = 1000;
// Safari refuses more than 100 history writes in 30 seconds.
const WRITE_GAP_MS = 320;
const ZOOM_STEP = 1.5;
const PAN_STEP = 0.1;

/** @param {string[]} ids */
function compare(ids) {
    location.assign(comparisonAddress(ids.map((profile) => ({ profile }))));
}

/**
 * @param {ProfileEntry[]} entries
 * @param {string[]} ids
 */
function showChoices(entries, ids) {
    const menus = LETTERS.map((letter, i) => {
        const menu = element(
            'select',
            { 'aria-label': `Run ${letter}` },
            element('option', { value: '', disabled: '' }, 'Choose a run'),
            ...entries.map(({ id, name }) => element('option', { value: id }, name)),
        );
        menu.value = ids[i];
        menu.addEventListener('change', () => compare(ids.with(i, menu.value)));
        return element('label', {}, `${letter} `, menu);
    });
    const swap = button({ class: 'plain' }, () => compare(ids.toReversed()), 'Swap');
    byId('choices', HTMLElement).append(...menus, swap);
}

/**
 * Gives the panes one window, and keeps the address bar equal to their states.
 * @param {Pane[]} panes
 */
function couple(panes) {
    let timer = 0;
    const write = () => {
        timer = 0;
        history.replaceState(null, '', comparisonAddress(panes.map(({ store }) => store.state)));
    };
    panes.forEach(({ store }, i) => {
        const other = panes[1 - i];
        store.subscribe(['window'], () => {
            if (other.store.state.window === store.state.window) return;
            other.store.update({ window: store.state.window });
            // A drag does not glide, so neither may while they are to stay in line.
            for (const { timeline } of panes) timeline.glide.skip();
        });
        store.subscribe(null, () => {
            timer ||= window.setTimeout(write, WRITE_GAP_MS);
        });
    });
    addEventListener('hashchange', () => clearTimeout(timer));
}

/** @param {Pane} pane either, since the other follows */
function mountMoves({ camera, store }) {
    const showAll = () => store.update({ window: null });
    /** @type {[string[], () => void][]} */
    const moves = [
        [['w', '+', '='], () => camera.zoom(ZOOM_STEP)],
        [['s', '-'], () => camera.zoom(1 / ZOOM_STEP)],
        [['a', 'ArrowLeft'], () => camera.pan(-PAN_STEP)],
        [['d', 'ArrowRight'], () => camera.pan(PAN_STEP)],
        [['0'], showAll],
    ];
    byId('viewer', HTMLElement).addEventListener('keydown', (event) => {
        if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
        moves.find(([keys]) => keys.includes(event.key))?.[1]();
    });
    byId('tools', HTMLElement).prepend(
        iconButton('minus', 'Zoom out', () => camera.zoom(0.5)),
        iconButton('plus', 'Zoom in', () => camera.zoom(2)),
        iconButton('fit', 'Show both runs whole', showAll),
    );
}

/**
 * @param {string} title
 * @param {Pane} pane
 */
function heading(title, { data: { profile }, store }) {
    const length = formatDuration(profile.stop_ns - profile.start_ns);
    const facts = `${length} · ${formatCount(profile.nodes.length, 'node')}`;
    const link = element('a', {}, 'Open in the viewer');
    const point = () => link.setAttribute('href', `.${writeFragment(store.state)}`);
    store.subscribe(null, point);
    point();
    const note = element('span', { class: 'muted' }, facts);
    return element('header', {}, element('h2', {}, title), note, link);
}

/**
 * @param {State[]} states
 * @param {string[]} names
 */
async function showComparison(states, names) {
    const profiles = await Promise.all(states.map(({ profile }) => getProfile(profile)));
    separateHues([...new Set(profiles.flatMap((profile) => profile.task_names))]);
    const axis = {
        start: Math.min(...profiles.map((profile) => profile.start_ns)),
        stop: Math.max(...profiles.map((profile) => profile.stop_ns)),
    };
    const panes = profiles.map((profile, i) => new Pane(profile, states[i], axis));
    couple(panes);
    mountMoves(panes[0]);
    const changes = element('section', { id: 'changes', 'aria-label': 'Changes', tabindex: '0' });
    changes.append(element('p', {}, 'Comparing…'));
    const main = byId('viewer', HTMLElement);
    panes.forEach((pane, i) => main.append(heading(`${LETTERS[i]}: ${names[i]}`, pane), pane.host));
    main.append(changes);
    hideScreen();
    document.title = `${names.join(' and ')} · critline`;
    try {
        const [from, to] = profiles.map(({ id }) => id);
        const diff = await read(`/${encodeURIComponent(from)}/diff`, { to });
        changes.replaceChildren(...changesContent(diff, panes));
    } catch (error) {
        changes.replaceChildren(element('p', { role: 'alert' }, messageOf(error)));
    }
}

async function start() {
    const states = readComparison(location.hash);
    const ids = states.map(({ profile }) => profile);
    const { profiles } = await listProfiles({ limit: MAX_LISTED });
    const entries = profiles.filter(({ state }) => state === 'ready');
    showChoices(entries, ids);
    if (ids.every(Boolean)) {
        const names = ids.map((id) => entries.find((entry) => entry.id === id)?.name ?? id);
        await showComparison(states, names);
    } else if (entries.length < 2) {
        showScreen('Too few runs', 'A comparison needs two: critline serve before.db after.db');
    } else {
        showScreen('Choose two runs', 'A is the run before a change, and B the one after it.');
    }
}

applyTheme();
watchConnection(showConnection);
byId('tools', HTMLElement).append(iconButton('theme', 'Switch theme', toggleTheme));
addEventListener('hashchange', () => location.reload());
start().catch((error) => showScreen('Could not compare the runs', messageOf(error)));
