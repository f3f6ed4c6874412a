/* steps.h: the steps of build.h, in the order in which they run. */
#ifndef CRITLINE_IMPORTER_BUILDER_STEPS_H
#define CRITLINE_IMPORTER_BUILDER_STEPS_H

#include "importer/builder/build.h"

static inline cl_item *cl_item_at(const cl_node_build *node, size_t index)
{
    return &node->part.items.items[node->order.items[index]];
}

/* Turns each nested item's `owner_key` into its `owner`. One that has none becomes top-level. */
int cl_find_owners(cl_part *part, cl_error *error);

/* Lists node, groups and tracks in display order, and gives each track its range of indexes.
 * Unless it is NULL, `placed` gets the position of each of the part's tracks. */
int cl_place_tracks(cl_node_build *node, uint32_t *placed, cl_error *error);

/* Appends the next row of the track at `position`, and gives it its id. Returns 0 or -1. */
int cl_add_lane(cl_node_build *node, uint32_t position, cl_lane lane);

/* Fills `order` and `lanes`, and replaces item numbers by indexes wherever else they are held. */
int cl_lay_out(cl_node_build *node, cl_workers *workers, cl_error *error);

/* Decides which events become intervals, and makes and parks the node's edges. */
int cl_fold_graph(cl_build *build, cl_node_build *node, cl_error *error);

/* Fills `edges` with what waiting for a key comes down to, and returns how many there are: at most
 * two triggers of folded events, and then an item and its companion, or an event. */
enum { CL_MAX_FOLDED = 4 };
size_t cl_fold_event(const cl_node_build *node, cl_key key, cl_edge_kind kind, cl_edge *edges);

/* Notes each task in its operation's row, and lists the operations that have no row here. */
int cl_match_operations(cl_node_build *node, cl_error *error);

/* The operation's row, or NULL. Searches that share `near`, from 0, are quick if they are close. */
cl_operation *cl_find_operation(const cl_part *part, uint64_t operation, size_t *near);

/* Replaces each row's slice by its index launch, as far as this log tells. */
int cl_climb_slices(cl_node_build *node, cl_error *error);

/* Stands in for the steps above if the part is ready-made. */
int cl_adopt(cl_node_build *node, cl_error *error);

/* Fills `previous` for a group's tracks, and makes their plots. */
int cl_sweep_group(cl_node_build *node, uint32_t group, cl_summaries *plots, cl_error *error);

/* Puts each counter's samples in order, and widens the node's time to hold them. */
int cl_order_samples(cl_node_build *node, cl_error *error);
int cl_plot_counters(cl_node_build *node, uint32_t group, cl_summaries *plots, cl_error *error);

int cl_link_nodes(cl_build *build, cl_error *error);
int cl_link_events(cl_build *build, cl_error *error);
int cl_link_index_launches(cl_build *build, cl_error *error);
int cl_link_operations(cl_build *build, cl_error *error);

/* Sets each node's offset from the messages among the open edges. */
int cl_align_clocks(cl_build *build, cl_error *error);

/* A chunk's edges, which are read into `copy` if they are parked. Pass that empty, and free it
 * afterwards. NULL on failure. */
const cl_local_edges *cl_chunk_edges(cl_build *build, const cl_edge_chunk *chunk,
                                     cl_local_edges *copy, cl_error *error);

int cl_finish_node(cl_build *build, cl_node_build *node, cl_error *error);
int cl_write_dependencies(cl_build *build, cl_node_build *node, size_t chunk, cl_error *error);
int cl_write_effects(cl_build *build, cl_node_build *node, cl_error *error);
int cl_write_operations(cl_build *build, cl_node_build *node, cl_error *error);

int cl_write_catalog(cl_build *build, cl_error *error);

void cl_node_build_free(cl_node_build *node);

#endif
