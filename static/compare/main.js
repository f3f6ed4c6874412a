// The comparison of two runs: see docs/compare.md.

import { listProfiles, ProfileClient } from '../api/client.js';
import { getVersion, watchVersion } from '../api/runs.js';
import { cameraBindings, Commands } from '../core/commands.js';
import { separateHues } from '../core/paint/palette.js';
import { writeFragment } from '../core/state/fragment.js';
import { WRITE_GAP_MS } from '../core/state/history.js';
import { IDS_LOST, idsIn, inImport } from '../core/state/ids.js';
import { CORE_FIELDS } from '../core/state/store.js';
import { showMain, showNotice, showScreen, tools } from '../shell/shell.js';
import { button, byId, element, messageOf } from '../util/dom.js';
import { formatCount, formatDuration } from '../util/format.js';
import { iconButton } from '../util/icons.js';
import { alignmentForm, findAlignment, readAlignment, shifted } from './alignment.js';
import { changesContent } from './changes.js';
import { comparisonAddress, makePane, paneElement, readComparison } from './pane.js';
import { steadyContent } from './steady.js';

/** @import {ProfileEntry} from '../api/types.js' */
/** @import {Store} from '../core/state/store.js' */
/** @import {Pane} from './pane.js' */
/** @import {Steady} from './steady.js' */

const LETTERS = ['A', 'B'];

/** @param {Store[]} stores */
function idsOf(stores) {
    return stores.map(({ state }) => state.profile);
}

/** @param {string[]} ids */
function compare(ids) {
    location.assign(
        comparisonAddress(ids.map((profile) => writeFragment(CORE_FIELDS, { profile }))),
    );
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
            ...entries.map(({ pinned_id: id = '', name }) =>
                element('option', { value: id }, name),
            ),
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
 * @param {number[]} aligned
 * @param {number} offset by which B's window is later than A's
 */
function couple(panes, aligned, offset) {
    let isFollowing = false;
    let timer = 0;
    const write = () => {
        timer = 0;
        const fragments = panes.map(({ store }) => store.fragment);
        history.replaceState(null, '', comparisonAddress(fragments, aligned));
    };
    panes.forEach(({ store }, i) => {
        const other = panes[1 - i];
        store.subscribe(['window'], () => {
            if (isFollowing) return;
            const span = store.state.window;
            isFollowing = true;
            other.store.update({ window: span && shifted(span, i ? -offset : offset) });
            isFollowing = false;
            // A drag does not glide, so neither may while they are to stay in line.
            for (const { timeline } of panes) timeline.glide.skip();
        });
        store.subscribe(null, () => {
            timer ||= window.setTimeout(write, WRITE_GAP_MS);
        });
    });
    addEventListener('hashchange', () => clearTimeout(timer));
    write();
}

/** @param {Pane} pane either, since the other follows */
function mountMoves({ camera }) {
    new Commands().add(
        'Move',
        cameraBindings(camera, () => 0.5),
    );
    tools.prepend(
        iconButton('minus', 'Zoom out', () => camera.zoom(0.5)),
        iconButton('plus', 'Zoom in', () => camera.zoom(2)),
        iconButton('fit', 'Show both runs whole', () => camera.showAll()),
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
    store.follow(null, () => link.setAttribute('href', `.${store.fragment}`));
    const note = element('span', { class: 'muted' }, facts);
    return element('header', {}, element('h2', {}, title), note, link);
}

/**
 * Opens the comparison again, on the iterations.
 * @param {Store[]} stores
 * @param {number[]} indexes none gives each run its own times back
 */
async function align(stores, indexes) {
    const ids = idsOf(stores);
    const span = indexes.length ? (await findAlignment(ids, indexes)).window : null;
    const fragments = stores.map(({ fields, state }) =>
        writeFragment(fields, { ...state, window: span }),
    );
    location.assign(comparisonAddress(fragments, indexes));
}

/**
 * @param {Steady} steady
 * @param {Store[]} stores
 * @param {number[]} aligned
 */
function offerAlignment({ a, b }, stores, aligned) {
    const form = alignmentForm(aligned, [a.typical.index, b.typical.index], (indexes) =>
        align(stores, indexes).catch((error) => showNotice(messageOf(error))),
    );
    byId('choices', HTMLElement).append(form);
}

/**
 * @param {Store[]} stores
 * @param {string[]} names
 */
async function showComparison(stores, names) {
    const profiles = await Promise.all(
        stores.map(({ state }) => new ProfileClient(state.profile).profile()),
    );
    separateHues(profiles);
    const [a, b] = profiles;
    const aligned = readAlignment(location.hash);
    const offset = aligned.length ? (await findAlignment([a.id, b.id], aligned)).offset : 0;
    const axis = {
        start: Math.min(a.start_ns, b.start_ns - offset),
        stop: Math.max(a.stop_ns, b.stop_ns - offset),
    };
    const span = stores[0].state.window;
    stores[1].update({ window: span && shifted(span, offset) });
    const panes = [makePane(a, stores[0], axis), makePane(b, stores[1], shifted(axis, offset))];
    couple(panes, aligned, offset);
    mountMoves(panes[0]);
    const changes = element('section', {
        id: 'changes',
        class: 'scrolls-by-keys',
        'aria-label': 'Changes',
        tabindex: '0',
    });
    changes.append(element('p', {}, 'Comparing…'));
    const main = byId('comparison', HTMLElement);
    panes.forEach((pane, i) =>
        main.append(heading(`${LETTERS[i]}: ${names[i]}`, pane), paneElement(pane)),
    );
    main.append(changes);
    showMain(main);
    document.title = `${names.join(' and ')} · critline`;
    try {
        const diff = await panes[0].data.client.get('/diff', { to: b.id });
        changes.replaceChildren(...changesContent(diff, panes));
        if (!diff.steady) return;
        changes.prepend(...steadyContent(diff.steady, panes));
        offerAlignment(diff.steady, stores, aligned);
    } catch (error) {
        changes.replaceChildren(element('p', { role: 'alert' }, messageOf(error)));
    }
}

/**
 * Makes a pane's id a pinned one, so that it stays on its run.
 * @param {Store} store
 * @param {ProfileEntry[]} entries gains the run if that is an earlier version
 */
async function pin(store, entries) {
    const asked = store.state.profile;
    if (!asked) return;
    const { pinned_id: pinned, latest_import: latest } = await getVersion(asked);
    const id = pinned ?? latest;
    if (!id) throw new Error('One of them has been replaced or removed.');
    if (!pinned && idsIn(store.fragment)) showNotice(IDS_LOST);
    store.update(pinned ? { profile: id } : store.read(inImport(store.fragment, id)));
    if (entries.some((entry) => entry.pinned_id === id)) return;
    const [entry] = (await listProfiles({ id })).profiles;
    const name = entry.id === id ? `${entry.name} (earlier)` : entry.name;
    entries.push({ ...entry, name });
}

/**
 * @param {string[]} ids
 * @param {string[]} names
 */
function tellOfChanges(ids, names) {
    ids.forEach((id, i) =>
        watchVersion(id, ({ state, newer }) => {
            const run = `${LETTERS[i]}: ${names[i]}`;
            if (state === 'gone') showNotice(`The server no longer has ${run}.`);
            else if (newer && !ids.includes(newer.id))
                showNotice(`A newer run of ${newer.name} exists. This page stays on ${run}.`);
        }),
    );
}

async function start() {
    const stores = readComparison(location.hash);
    const { profiles } = await listProfiles();
    const entries = profiles.filter(({ state }) => state === 'ready');
    try {
        for (const store of stores) await pin(store, entries);
    } finally {
        showChoices(entries, idsOf(stores));
    }
    const ids = idsOf(stores);
    if (ids.every(Boolean)) {
        const names = ids.map((id) => entries.find((entry) => entry.pinned_id === id)?.name ?? id);
        tellOfChanges(ids, names);
        await showComparison(stores, names);
    } else if (entries.length < 2) {
        showScreen('Too few runs', 'A comparison needs two: critline serve before.db after.db');
    } else {
        showScreen('Choose two runs', 'A is the run before a change, and B the one after it.');
    }
}

addEventListener('hashchange', () => location.reload());
start().catch((error) => showScreen('Could not compare the runs', messageOf(error)));
