// Reads the "Critical Path" field of items and their waits from `legion_prof serve`.
import { decodeAnswer, withPeer } from '../bench/peer.js';

/** A run longer than this is sampled, in evenly spaced windows. */
const WHOLE_NS = 4e9;
const WINDOWS = 20;
const WINDOW_NS = 20e6;

function windowsOf({ start, stop }) {
    if (stop - start <= WHOLE_NS) return [`${start}_${stop}`];
    return Array.from({ length: WINDOWS }, (_, i) => {
        const from = start + Math.floor((stop - start) / WINDOWS) * i;
        return `${from}_${from + WINDOW_NS}`;
    });
}

/** The peer's own words, up to where they name an item: "Created by", "Completion of". */
const wordingOf = (title) => title.match(/^(Unknown|.*? (by|of|for))\b/)?.[0] ?? title;

/** An item comes in pieces. One that waits is about the wait, whose cause is its last field. */
function rowOf({ original_interval, fields }, fieldIds) {
    const fieldNamed = (name) => fields.findLast(([id]) => id === fieldIds[name])?.[1];
    if (fieldNamed('Ready')) return undefined;
    const field = fieldNamed('Critical Path');
    const link = field?.ItemLink;
    return {
        stop_ns: (fieldNamed('Waiting')?.Interval ?? original_interval).stop,
        cause_stop_ns: link?.interval.stop ?? '',
        wording: wordingOf(link?.title ?? field?.String ?? ''),
    };
}

/** Rows of `{stop_ns, cause_stop_ns, wording}` for one node's log, for items that end at `stops`. */
export function askPeer(log, stops) {
    return withPeer([log], async ({ get, info }) => {
        const { entry_info, interval, field_schema } = decodeAnswer(info);
        const lanes = entry_info.Panel.slots[0].Panel.slots.flatMap(({ Panel }, kind) =>
            Panel.short_name === 'utility' ? [] : Panel.slots.map((_, slot) => `0_${kind}_${slot}`),
        );
        const rows = new Map();
        for (const lane of lanes) {
            for (const window of windowsOf(interval)) {
                const tile = decodeAnswer(await get(`/slot_meta_tile/${lane}/${window}?full=true`));
                for (const item of tile.data.items.flat()) {
                    const row = rowOf(item, field_schema.field_ids);
                    if (stops.has(row?.stop_ns)) rows.set(row.stop_ns, row);
                }
            }
        }
        return [...rows.values()].sort((a, b) => a.stop_ns - b.stop_ns);
    });
}
