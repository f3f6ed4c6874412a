// The ids of intervals and tracks in a fragment, which hold for one import of a run only.

/** server/identity/view_ids.c has the same. */
const ID_FIELDS = 'sel end keep moment open fold stack pin hide tracks mem'.split(' ');

/**
 * The fields that hold ids, as a view.
 * @param {string} fragment with its "#"
 */
export function idsIn(fragment) {
    const fields = [...new URLSearchParams(fragment.slice(1))];
    const chosen = new URLSearchParams(fields.filter(([name]) => ID_FIELDS.includes(name)));
    return chosen.toString().replaceAll('%2C', ',');
}

/**
 * The same view in another import of its run.
 * @param {string} fragment with its "#"
 * @param {string} profile
 * @param {string} [ids] fields that take the place of its own
 */
export function inImport(fragment, profile, ids = '') {
    const fields = new URLSearchParams(fragment.slice(1));
    for (const name of ID_FIELDS) fields.delete(name);
    for (const [name, value] of new URLSearchParams(ids)) fields.set(name, value);
    fields.set('p', profile);
    return `#${fields.toString().replaceAll('%2C', ',')}`;
}

export const IDS_LOST =
    'This run has been imported again since that view was made, so some of what it selected is left out.';
