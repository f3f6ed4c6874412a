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
 * A name's numbers and stars, and the text between them.
 * @param {string} name
 */
const piecesOf = (name) => name.split(/(\d+|\*)/);

/**
 * @param {string} group
 * @param {string} family a name in which each `*` stands for a number
 */
export function isInFamily(group, family) {
    const [own, wanted] = [piecesOf(group), piecesOf(family)];
    return (
        own.length === wanted.length &&
        wanted.every((piece, i) => piece === '*' || piece === own[i])
    );
}

/**
 * The name under which the whole machine's plot shows a group. Each rank's GPU has a number of its
 * own, so devices that differ only in numbers share a name, with `*` in their place.
 * @param {Profile} profile
 * @param {string} group
 */
export function familyOf({ groups, group_kinds: kinds }, group) {
    if (kinds[groups.indexOf(group)] !== 'device') return group;
    const loosest = group.replace(/\d+/g, '*');
    const members = groups.filter((other) => isInFamily(other, loosest)).map(piecesOf);
    return piecesOf(group)
        .map((piece, i) => (members.every((member) => member[i] === piece) ? piece : '*'))
        .join('');
}

/**
 * The family of groups that stands for a node, or for the machine. Earlier traits are preferred.
 * @param {Profile} profile
 * @returns {string | undefined}
 */
export function mainGroupOf(profile) {
    const { traits, groups } = profile;
    const wanted = traits.filter(({ trait }) => trait === 'main_group');
    const group =
        wanted.flatMap((trait) => groups.filter((name) => fits(trait, name)))[0] ??
        groups.find((name) => !hasTrait(profile, 'background_group', name)) ??
        groups[0];
    return group && familyOf(profile, group);
}
