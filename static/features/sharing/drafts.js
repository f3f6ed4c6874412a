// What has been typed for a profile and not yet saved. The browser keeps it, so it outlasts a
// reload, a closed tab and a new token.

export class Drafts {
    #prefix;

    /** @param {string} profile a pinned id, whose first part outlasts a move and a new import */
    constructor(profile) {
        this.#prefix = `critline.draft.${profile.split('-')[0]}.`;
    }

    /**
     * @param {string} name
     * @returns {string} empty if there is none
     */
    read(name) {
        try {
            return localStorage.getItem(this.#prefix + name) ?? '';
        } catch {
            return '';
        }
    }

    /**
     * The rest of each draft's name that starts so.
     * @param {string} start
     */
    namesAfter(start) {
        const prefix = this.#prefix + start;
        try {
            const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
            return keys.map((key) => key.slice(prefix.length));
        } catch {
            return [];
        }
    }

    /**
     * @param {string} name
     * @param {string} text empty forgets the draft
     */
    write(name, text) {
        try {
            if (text) localStorage.setItem(this.#prefix + name, text);
            else localStorage.removeItem(this.#prefix + name);
        } catch {
            // Storage is full or forbidden. The field itself still has the text.
        }
    }

    /**
     * Gives a field its draft, if there is one, and keeps what is typed into it from now on.
     * @param {string} name
     * @param {HTMLInputElement | HTMLTextAreaElement} field
     */
    bind(name, field) {
        field.value = this.read(name) || field.value;
        field.addEventListener('input', () => this.write(name, field.value));
    }
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} text
 */
export function setText(field, text) {
    field.value = text;
    field.dispatchEvent(new Event('input'));
}

/**
 * Saves a field's text, and then takes that out of it. What was typed meanwhile stays.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {(text: string) => Promise<unknown>} save
 */
export async function saveFrom(field, save) {
    const sent = field.value;
    await save(sent.trim());
    if (field.value.startsWith(sent)) setText(field, field.value.slice(sent.length));
}
