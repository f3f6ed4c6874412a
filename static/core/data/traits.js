// What the importer has said about a run. The viewer goes by this, and never by the format.

/** @import {Profile, Trait} from '../../api/types.js' */

/**
 * @param {Trait} trait
 * @param {string} name
 */
function fits({ value, is_part, at_start }, name) {
    if (at_start) return name.toLowerCase().startsWith(value.toLowerCase());
    return is_part ? name.toLowerCase().includes(value.toLowerCase()) : name === value;
}

/**
 * @param {Profile} profile
 * @param {string} key
 * @param {string} value
 */
export function hasTrait({ traits }, key, value) {
    return traits.some((each) => each.trait === key && fits(each, value));
}

/**
 * The group that stands for a node, or for the machine. Earlier traits are preferred.
 * @param {Profile} profile
 * @returns {string | undefined}
 */
export function mainGroupOf({ traits, groups }) {
    const wanted = traits.filter(({ trait }) => trait === 'main_group');
    return wanted.flatMap((trait) => groups.filter((name) => fits(trait, name)))[0] ?? groups[0];
}
