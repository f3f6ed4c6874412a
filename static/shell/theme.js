// Light or dark: the system's choice, until the reader makes another.

const STORAGE_KEY = 'critline-theme';
const SYSTEM_DARK = matchMedia('(prefers-color-scheme: dark)');

/** @type {(() => void)[]} */
const watchers = [];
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
    watchers.forEach((watcher) => watcher());
}

export function toggleTheme() {
    const theme = (choice ?? systemTheme()) === 'dark' ? 'light' : 'dark';
    choice = theme === systemTheme() ? null : theme;
    applyTheme();
    try {
        if (choice) localStorage.setItem(STORAGE_KEY, choice);
        else localStorage.removeItem(STORAGE_KEY);
    } catch {
        // As above.
    }
}

/** @param {() => void} watcher */
export function watchTheme(watcher) {
    watchers.push(watcher);
}

SYSTEM_DARK.addEventListener('change', applyTheme);
