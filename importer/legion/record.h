/* record.h: a record of any release, with its fields where the handlers look for them. */
#ifndef CRITLINE_IMPORTER_LEGION_RECORD_H
#define CRITLINE_IMPORTER_LEGION_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define LG_FIELDS(X) \
    X(align_desc) X(backtrace) X(backtrace_id) X(bounds_checks) X(capacity) X(collective) \
    X(completion) X(copy_expr) X(create) X(created) X(creator) X(critical) X(debug) X(dense_size) \
    X(destroy) X(dim) X(dim_kind) X(dst) X(dst_fid) X(dst_inst) X(eqk) X(external) X(fevent) \
    X(fid) X(field) X(field_id) X(fill_expr) X(fspace_id) X(gc) X(gpu_start) X(gpu_stop) \
    X(has_align) X(host_id) X(hostname) X(index) X(index_id) X(indirect) X(inorder) X(inst_id) \
    X(inst_uid) X(is_sparse) X(ispace_id) X(kind) X(lg_id) X(mapper_id) X(mapper_proc) X(max_dim) \
    X(mem_id) X(mode) X(name) X(next) X(node_id) X(num_hops) X(num_nodes) X(num_requests) X(op_id) \
    X(overwrite) X(parent_id) X(part_checks) X(part_op) X(performed) X(piece_space) X(pre0) \
    X(pre1) X(pre2) X(pre3) X(precondition) X(previous) X(proc_id) X(process_id) X(prov) \
    X(provenance) X(ready) X(redop) X(reduction) X(rem) X(request_type) X(resilient) X(result) \
    X(safe_ctrlrepl) X(safe_mapper) X(safe_runtime) X(size) X(sparse_size) X(spawn) X(spy) X(src) \
    X(src_fid) X(src_inst) X(start) X(stop) X(task_id) X(tree_id) X(trigger) X(triggered) \
    X(union_space) X(unique_id) X(uuid_size) X(variant_id) X(version) X(wait_end) X(wait_event) \
    X(wait_ready) X(wait_start) X(zero_time)
// clang-format on

/* F_op_id and so on, spelled as in the logs. F_other takes what no handler reads. */
#define LG_FIELD_CONSTANT(name) F_##name,
typedef enum { LG_FIELDS(LG_FIELD_CONSTANT) F_other, LG_FIELD_COUNT } lg_field;

/* From this version on, the record of the machine does not state the version. */
enum { LG_FIRST_UNSTATED_VERSION = 1009 };

enum { LG_MAX_DIM = 9, LG_MAX_FIELDS = 64 };

/* A field that no release known here has. */
typedef struct {
    const char *name;
    const char *text; /* or NULL for a number */
    uint64_t value;
} lg_extra;

/* A field that the release lacks is 0. */
typedef struct {
    uint64_t values[LG_FIELD_COUNT];
    bool has[LG_FIELD_COUNT];
    const char *text;        /* the one known field that is a string, or NULL */
    int64_t low[LG_MAX_DIM]; /* `rem`: a point, or a rectangle */
    int64_t high[LG_MAX_DIM];
    lg_extra *extras;
    size_t extra_count;
} lg_record;

static inline int64_t lg_time(const lg_record *record, lg_field field)
{
    return (int64_t)record->values[field];
}

/* Realm packs a node and an index into the id of a processor or a memory. */
static inline int64_t lg_node_of_place(uint64_t id)
{
    return (int64_t)(id >> 40 & 0xffff);
}

static inline unsigned lg_index_of_place(uint64_t id)
{
    return id & 0xfff;
}

#endif
