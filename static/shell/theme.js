// Light or dark: the system's choice, until the reader makes another.

import { Notifier } from '../util/events.js';

const STORAGE_KEY = 'critline-theme';
const SYSTEM_DARK = matchMedia('(prefers-color-scheme: dark)');

/** Tells its subscribers when the colours have changed. */
export const theme = new Notifier();

/** @type {string | null} */
let choice = null;

try {
    choice = localStorage.getItem(STORAGE_KEY);
} catch {
    // Storage is blocked: the choice lasts as long as the page.
}

function systemTheme() {
    return SYSTEM_DARK.matches ? 'dark' : 'light';
}

export function applyTheme() {
    document.documentElement.dataset.theme = choice ?? systemTheme();
    theme.notify();
}

export function toggleTheme() {
    const next = (choice ?? systemTheme()) === 'dark' ? 'light' : 'dark';
    choice = next === systemTheme() ? null : next;
    applyTheme();
    try {
        if (choice) localStorage.setItem(STORAGE_KEY, choice);
        else localStorage.removeItem(STORAGE_KEY);
    } catch {
        // Storage is blocked here too.
    }
}

SYSTEM_DARK.addEventListener('change', applyTheme);
