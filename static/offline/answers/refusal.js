// What an exported page says in place of an answer that it does not have.

/** @param {string} [what] begins a sentence */
export function needsServer(what = 'This') {
    return new Error(
        `${what} needs a server (critline serve): an exported page cannot work it out.`,
    );
}

export function damaged() {
    return new Error('A part of this export is missing or damaged. Copy it again, whole.');
}
