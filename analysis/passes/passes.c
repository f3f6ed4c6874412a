#include "analysis/passes/passes.h"

#include <stdio.h>
#include <string.h>

#define PASS_ADDRESS(name) &cl_##name##_pass,
const cl_pass *const cl_passes[] = {CL_PASSES(PASS_ADDRESS) NULL};

/* It runs during the import (clock.h), because every time that is shown depends on it. */
const cl_pass cl_clock_pass = {
    .name = "clock",
    .summary = "offsets between the nodes' clocks, from their messages",
    .documents = "clock",
};

bool cl_next_name(const char **list, char name[CL_RESULT_NAME_SIZE])
{
    if (!*list)
        return false;
    *list += strspn(*list, " ");
    size_t length = strcspn(*list, " ");
    (void)snprintf(name, CL_RESULT_NAME_SIZE, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static bool lists(const char *list, const char *wanted)
{
    char name[CL_RESULT_NAME_SIZE];
    while (cl_next_name(&list, name)) {
        if (strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

const cl_pass *cl_pass_giving(const cl_pass *const *table, const char *result)
{
    while (*table && !lists((*table)->facts, result) && !lists((*table)->documents, result))
        table++;
    return *table;
}

static size_t place_in(const cl_plan *plan, const cl_pass *pass)
{
    size_t place = 0;
    while (place < plan->count && plan->passes[place] != pass)
        place++;
    return place;
}

static int fail_cycle(const cl_plan *open, const cl_pass *pass, cl_error *error)
{
    cl_buffer names = {0};
    for (size_t i = place_in(open, pass); i < open->count; i++)
        cl_buffer_printf(&names, "%s needs ", open->passes[i]->name);
    const char *text = cl_buffer_text(&names);
    cl_error_set(error, "the passes form a cycle: %s%s", text ? text : "", pass->name);
    cl_buffer_free(&names);
    return -1;
}

int cl_plan_add(cl_plan *plan, const cl_pass *const *table, const char *wanted, cl_error *error)
{
    cl_plan open = {0};                                  /* each waits for the next */
    const char *unplanned[CL_MAX_PASSES + 1] = {wanted}; /* then the needs of each open pass */
    for (;;) {
        char name[CL_RESULT_NAME_SIZE];
        if (!cl_next_name(&unplanned[open.count], name)) {
            if (!open.count)
                return 0;
            plan->passes[plan->count++] = open.passes[--open.count];
            continue;
        }
        const cl_pass *pass = cl_pass_giving(table, name);
        if (!pass)
            return cl_fail(error, "no pass gives \"%s\"", name);
        if (place_in(plan, pass) < plan->count)
            continue;
        if (place_in(&open, pass) < open.count)
            return fail_cycle(&open, pass, error);
        if (plan->count + open.count == CL_MAX_PASSES)
            return cl_fail(error, "a plan needs more than %d passes", CL_MAX_PASSES);
        open.passes[open.count++] = pass;
        unplanned[open.count] = pass->needs;
    }
}

void cl_pass_add_fact(cl_pass_run *run, int64_t interval_id, int64_t key, int64_t value)
{
    cl_batch_add_fact(run->facts, interval_id, key, value);
}

int cl_pass_add_document(cl_pass_run *run, const char *name, json_t *tree, cl_error *error)
{
    cl_graph_allocated(&run->graph, json_object_set_new(run->documents, name, tree));
    return cl_graph_check(&run->graph, error);
}

int cl_pass_seal(cl_pass_run *run, cl_error *error)
{
    if (run->sealed)
        return 0;
    run->sealed = true;
    return cl_batch_end(run->facts, error) ? -1 : cl_writer_seal(run->writer, error);
}
