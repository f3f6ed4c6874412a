/* With a violation v allowed, each link asks offset[sender] <= offset[receiver] + latency + v. That
 * is a shortest-path problem, solvable unless it has a negative cycle, so v is found by bisection.
 */
#include "analysis/machine/clock.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/vec.h"

enum { CENTRING_SWEEPS = 8 };

/* Latencies beyond this (18 minutes) are cut to it, so that sums over a million nodes fit. */
#define MAX_LATENCY (INT64_C(1) << 40)

typedef struct {
    int64_t value;
    size_t parent; /* the node that last lowered it, from 1 */
    size_t mark;
    int64_t least_in; /* the smallest latencies to and from it, with the offsets so far */
    int64_t least_out;
} node_state;

typedef struct {
    const cl_clock_link *links;
    size_t link_count;
    node_state *nodes;
    size_t node_count;
    int64_t longest_transit;
} problem;

static int64_t latency_of(const cl_clock_link *link)
{
    return CL_MAX(-MAX_LATENCY, CL_MIN(link->latency, MAX_LATENCY));
}

/* A cycle of parents proves a negative cycle, long before the rounds run out. */
static bool parents_cycle(const problem *clocks)
{
    node_state *nodes = clocks->nodes;
    for (size_t i = 0; i < clocks->node_count; i++)
        nodes[i].mark = 0;
    for (size_t first = 1; first <= clocks->node_count; first++) {
        size_t at = first;
        for (; at && !nodes[at - 1].mark; at = nodes[at - 1].parent)
            nodes[at - 1].mark = first;
        if (at && nodes[at - 1].mark == first)
            return true;
    }
    return false;
}

/* Leaves the greatest solution that is nowhere above 0. `mirrored` swaps each link's ends, which
 * gives the negative of the least solution that is nowhere below 0. */
static bool relax(const problem *clocks, int64_t violation, bool mirrored)
{
    for (size_t i = 0; i < clocks->node_count; i++)
        clocks->nodes[i] = (node_state){0};
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < clocks->link_count; i++) {
            const cl_clock_link *link = &clocks->links[i];
            size_t from = mirrored ? link->sender : link->receiver;
            node_state *to = &clocks->nodes[mirrored ? link->receiver : link->sender];
            int64_t bound = clocks->nodes[from].value + latency_of(link) + violation;
            if (bound < to->value) {
                to->value = bound;
                to->parent = from + 1;
                changed = true;
            }
        }
        if (changed && parents_cycle(clocks))
            return false;
    }
    return true;
}

/* Moves each node halfway to where its quickest messages in and out take equally long. A link's two
 * ends each use at most half of its room above the worst, so the worst never worsens. */
static void centre(const problem *clocks, int64_t *offsets)
{
    node_state *nodes = clocks->nodes;
    for (size_t i = 0; i < clocks->node_count; i++)
        nodes[i].least_in = nodes[i].least_out = INT64_MAX;
    for (size_t i = 0; i < clocks->link_count; i++) {
        const cl_clock_link *link = &clocks->links[i];
        int64_t latency = latency_of(link) + offsets[link->receiver] - offsets[link->sender];
        latency = CL_MIN(latency, clocks->longest_transit);
        nodes[link->receiver].least_in = CL_MIN(nodes[link->receiver].least_in, latency);
        nodes[link->sender].least_out = CL_MIN(nodes[link->sender].least_out, latency);
    }
    for (size_t i = 0; i < clocks->node_count; i++) {
        if (nodes[i].least_in != INT64_MAX && nodes[i].least_out != INT64_MAX)
            offsets[i] += (nodes[i].least_out - nodes[i].least_in) / 4;
    }
}

static void solve(const problem *clocks, int64_t worst, int64_t *offsets)
{
    int64_t least = 0;
    while (least < worst) {
        int64_t middle = least ? least + (worst - least) / 2 : 0;
        if (relax(clocks, middle, false))
            worst = middle;
        else
            least = middle + 1;
    }
    relax(clocks, worst, false);
    for (size_t i = 0; i < clocks->node_count; i++)
        offsets[i] = clocks->nodes[i].value;
    relax(clocks, worst, true);
    for (size_t i = 0; i < clocks->node_count; i++)
        offsets[i] = (offsets[i] - clocks->nodes[i].value) >> 1;
    for (int sweep = 0; sweep < CENTRING_SWEEPS; sweep++)
        centre(clocks, offsets);
    for (size_t i = clocks->node_count; i-- > 0;)
        offsets[i] -= offsets[0];
}

int cl_clock_solve(const cl_clock_link *links, size_t link_count, int64_t longest_transit,
                   int64_t *offsets, size_t node_count, cl_error *error)
{
    int64_t worst = 0;
    for (size_t i = 0; i < link_count; i++)
        worst = CL_MAX(worst, -latency_of(&links[i]));
    for (size_t i = 0; i < node_count; i++)
        offsets[i] = 0;
    if (!worst || !node_count)
        return 0;
    problem clocks = {links, link_count, calloc(node_count, sizeof *clocks.nodes), node_count,
                      longest_transit};
    if (!clocks.nodes)
        return cl_fail_memory(error);
    solve(&clocks, worst, offsets);
    free(clocks.nodes);
    return 0;
}
