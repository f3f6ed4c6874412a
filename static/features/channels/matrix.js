// Flows as a matrix: between memories or ranks while there are few, else between runs of nodes.

/**
 * @typedef {object} Flow
 * @property {string} name
 * @property {'copy' | 'message' | 'collective'} sort
 * @property {number} [width] how many ranks each end of a message or a collective stands for
 * @property {string | null} source
 * @property {number | null} source_node
 * @property {string | null} target
 * @property {number | null} target_node
 * @property {number} first_id
 * @property {number} bytes
 * @property {number} transfers
 * @property {number} unsized_transfers those that have no logged size
 * @property {number} time_ns
 */

/** @typedef {{label: string, order: number}} End */

const MAX_SIDE = 16;
const NO_MEMORY = { label: 'no memory', order: Infinity };

/** @param {End[]} ends */
function labelsOf(ends) {
    const distinct = [...new Map(ends.map((end) => [end.label, end])).values()];
    distinct.sort((a, b) => a.order - b.order || a.label.localeCompare(b.label));
    return distinct.map(({ label }) => label);
}

/** @param {Flow} flow */
export const isBetweenRanks = ({ sort }) => sort === 'message' || sort === 'collective';

/**
 * What a memory or a rank is counted under.
 * @param {Flow[]} flows
 * @returns {{unit: string, endOf: (name: string | null, node: number | null) => End}}
 */
function grouping(flows) {
    const ofRanks = flows.every(isBetweenRanks);
    const names = new Set(flows.flatMap(({ source, target }) => [source, target]));
    if (names.size <= MAX_SIDE) {
        return {
            unit: ofRanks ? 'ranks' : 'memories',
            endOf: (name, node) =>
                name === null ? NO_MEMORY : { label: name, order: node ?? Infinity },
        };
    }
    const nodes = flows
        .flatMap((flow) => [flow.source_node, flow.target_node])
        .filter((node) => node !== null);
    const step = flows[0].width ?? 1;
    const first = nodes.reduce((a, b) => Math.min(a, b), Infinity);
    const last = nodes.reduce((a, b) => Math.max(a, b), 0) + step - 1;
    const width = step * Math.ceil((last - first + 1) / step / MAX_SIDE);
    return {
        unit: ofRanks ? 'ranks' : 'nodes',
        endOf(name, node) {
            if (node === null)
                return ofRanks && name ? { label: name, order: Infinity } : NO_MEMORY;
            const from = node - ((node - first) % width);
            const to = Math.min(last, from + width - 1);
            const numbers = from === to ? `${from}` : `${from}-${to}`;
            const prefix = from === to ? 'rank ' : 'ranks ';
            return { label: (ofRanks ? prefix : 'n') + numbers, order: from };
        },
    };
}

/**
 * `cells[row][column]` holds the flows from `sources[row]` to `targets[column]`.
 * Where ranks communicate it is about them alone, and their devices' copies are left out.
 * @param {Flow[]} all
 */
export function trafficMatrix(all) {
    const flows = all.some(isBetweenRanks) ? all.filter(isBetweenRanks) : all;
    const { unit, endOf } = grouping(flows);
    const from = flows.map((flow) => endOf(flow.source, flow.source_node));
    const to = flows.map((flow) => endOf(flow.target, flow.target_node));
    const sources = labelsOf(from);
    const targets = labelsOf(to);
    /** @type {Flow[][][]} */
    const cells = sources.map(() => targets.map(() => []));
    flows.forEach((flow, i) => {
        cells[sources.indexOf(from[i].label)][targets.indexOf(to[i].label)].push(flow);
    });
    return { unit, sources, targets, cells };
}

/**
 * Each pair of labels narrows the flows to one cell of their matrix.
 * @param {Flow[]} flows
 * @param {string[]} path labels: a source, its target, the next source…
 */
export function flowsWithin(flows, path) {
    let within = flows;
    for (let i = 0; i + 1 < path.length; i += 2) {
        const { sources, targets, cells } = trafficMatrix(within);
        within = cells[sources.indexOf(path[i])]?.[targets.indexOf(path[i + 1])] ?? within;
    }
    return within;
}
