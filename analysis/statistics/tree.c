#include "analysis/statistics/tree.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/sort.h"

static const cl_result_column line_columns[] = {
    CL_SUMS_COLUMNS(cl_tree_line),
    {"depth", CL_INTEGER_AT(cl_tree_line, depth)},
    {0},
};

const cl_result_table cl_top_down_table = {
    "top_down", "how names nest, each before those inside it; empty if that is over 50,000 rows",
    line_columns, false};
const cl_result_table cl_bottom_up_table = {
    "bottom_up", "the same, each name before those around it", line_columns, false};

/* Branches are numbered from 1. Number 0 is the root, which has no row. */
typedef struct {
    cl_nesting nesting;
    cl_sums sums;
    uint32_t depth;
    uint32_t first_child;
    uint32_t next_sibling;
} branch;

typedef struct {
    const cl_census *census;
    bool bottom_up;
    CL_VEC(branch) branches;
    cl_map numbers; /* by parent and label */
} tree;

static cl_nesting nesting_of(const cl_census *census, uint32_t number)
{
    return *(const cl_nesting *)cl_intern_get(&census->nestings, number);
}

/* Adds to a child of `*number`, which may be new, and moves `number` to that child. */
static int add_to_child(tree *out, uint32_t *number, uint32_t label, const cl_sums *sums)
{
    uint32_t parent = *number;
    uint64_t key = (uint64_t)parent << 32 | label;
    *number = cl_map_get(&out->numbers, key);
    if (!*number) {
        *number = (uint32_t)out->branches.count;
        branch child = {{parent, label}, .depth = out->branches.items[parent].depth + 1};
        if (cl_vec_push(&out->branches, child) || cl_map_put(&out->numbers, key, *number))
            return -1;
    }
    cl_sums_add(&out->branches.items[*number].sums, sums);
    return 0;
}

static bool is_too_large(const tree *out)
{
    return out->census->too_many_nestings || out->branches.count > CL_MAX_NESTINGS + 1;
}

/* Top-down, each nesting makes one branch, which so has the same number. Bottom-up, it adds to a
 * branch for each of its labels, from the innermost out. */
static int add_nesting(tree *out, uint32_t number)
{
    const cl_sums *sums = &out->census->sums.nestings.items[number - 1];
    cl_nesting nesting = nesting_of(out->census, number);
    if (!out->bottom_up)
        return add_to_child(out, &nesting.parent, nesting.label, sums);
    for (uint32_t reached = 0; number; number = nesting.parent) {
        nesting = nesting_of(out->census, number);
        if (add_to_child(out, &reached, nesting.label, sums))
            return -1;
    }
    return 0;
}

static int compare_branches(const void *first, const void *second, void *context)
{
    const tree *out = context;
    const branch *a = &out->branches.items[*(const uint32_t *)first];
    const branch *b = &out->branches.items[*(const uint32_t *)second];
    int by_time = out->bottom_up ? CL_COMPARE(b->sums.self, a->sums.self)
                                 : CL_COMPARE(b->sums.total, a->sums.total);
    return by_time ? by_time : cl_label_compare(out->census, a->nesting.label, b->nesting.label);
}

static int link_in_order(tree *out)
{
    size_t count = out->branches.count - 1;
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_branches, out);
    for (size_t i = count; i-- > 0;) {
        branch *child = &out->branches.items[order[i]];
        branch *parent = &out->branches.items[child->nesting.parent];
        child->next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
    free(order);
    return 0;
}

/* 0 after the last. */
static uint32_t next_row(const branch *branches, uint32_t number)
{
    if (branches[number].first_child)
        return branches[number].first_child;
    while (number && !branches[number].next_sibling)
        number = branches[number].nesting.parent;
    return branches[number].next_sibling;
}

static json_t *list_rows(const tree *out, cl_pass_run *run)
{
    const cl_result_table *table = out->bottom_up ? &cl_bottom_up_table : &cl_top_down_table;
    json_t *rows = json_array();
    const branch *branches = out->branches.items;
    for (uint32_t number = next_row(branches, 0); number; number = next_row(branches, number)) {
        const branch *at = &branches[number];
        cl_tree_line line = {cl_label_kind(out->census, at->nesting.label),
                             cl_label_name(out->census, at->nesting.label), at->sums,
                             at->depth - 1};
        if (run)
            cl_pass_add_row(run, table, &line);
        rows = cl_json_append(rows, cl_row_json(table, &line));
    }
    return rows;
}

json_t *cl_tree_rows(const cl_census *census, bool bottom_up, cl_pass_run *run)
{
    tree out = {.census = census, .bottom_up = bottom_up};
    int status = cl_vec_resize(&out.branches, 1);
    for (uint32_t i = 0; !status && i < census->sums.nestings.count && !is_too_large(&out); i++)
        status = add_nesting(&out, i + 1);
    json_t *rows = NULL;
    if (!status && is_too_large(&out))
        rows = json_null();
    else if (!status && !link_in_order(&out))
        rows = list_rows(&out, run);
    cl_vec_free(&out.branches);
    cl_map_free(&out.numbers);
    return rows;
}
