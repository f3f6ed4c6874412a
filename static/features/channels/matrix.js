// Flows as a matrix: between memories while there are few, else between nodes or runs of nodes.

/**
 * @typedef {object} Flow
 * @property {string} name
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

/**
 * What a memory is counted under.
 * @param {Flow[]} flows
 * @returns {{unit: string, endOf: (name: string | null, node: number | null) => End}}
 */
function grouping(flows) {
    const names = new Set(flows.flatMap(({ source, target }) => [source, target]));
    if (names.size <= MAX_SIDE) {
        return {
            unit: 'memories',
            endOf: (name, node) =>
                name === null ? NO_MEMORY : { label: name, order: node ?? Infinity },
        };
    }
    const nodes = flows
        .flatMap((flow) => [flow.source_node, flow.target_node])
        .filter((node) => node !== null);
    const first = nodes.reduce((a, b) => Math.min(a, b), Infinity);
    const last = nodes.reduce((a, b) => Math.max(a, b), 0);
    const width = Math.ceil((last - first + 1) / MAX_SIDE);
    return {
        unit: 'nodes',
        endOf(_, node) {
            if (node === null) return NO_MEMORY;
            const from = node - ((node - first) % width);
            const to = Math.min(last, from + width - 1);
            return { label: from === to ? `n${from}` : `n${from}-${to}`, order: from };
        },
    };
}

/**
 * `cells[row][column]` holds the flows from `sources[row]` to `targets[column]`.
 * @param {Flow[]} flows
 */
export function trafficMatrix(flows) {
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
