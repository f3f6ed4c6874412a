// Which nodes a timeline needs before it can be laid out.

import { nodeOf } from './data/tracks.js';
import { FEW_NODES } from './timeline/layout.js';

/**
 * Loads the nodes whose tracks decide where the rows are. The rest wait until they are seen.
 * @param {import('./viewer.js').Stage} stage
 */
export function loadNodes({ data, store }) {
    const { profile, tracks } = data;
    const { opened, pinned } = store.state;
    const nodes =
        profile.nodes.length <= FEW_NODES
            ? profile.nodes.map(({ node }) => node)
            : [...opened.map(Number), ...pinned].map(nodeOf);
    return Promise.all(nodes.map((node) => tracks.load(node)));
}
