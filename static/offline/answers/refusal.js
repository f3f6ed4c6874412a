// What an exported page says in place of an answer that it does not have.

export class NeedsServer extends Error {}

/** @param {string} [what] begins a sentence */
export function needsServer(what = 'This') {
    return new NeedsServer(
        `${what} needs a server (critline serve): an exported page cannot work it out.`,
    );
}

/** @param {string} reason why the server's code would not answer */
export function leftOut(reason) {
    return needsServer(`The export left this out (${reason}). That`);
}

export function damaged() {
    return new Error('A part of this export is missing or damaged. Copy it again, whole.');
}
