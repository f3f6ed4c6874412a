/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/**
 * The index of the first item that passes, in a list where all later ones pass too.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
export function firstIndex(items, passes) {
    let low = 0;
    let high = items.length;
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (passes(items[middle])) high = middle;
        else low = middle + 1;
    }
    return low;
}
