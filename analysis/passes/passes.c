#include "analysis/passes/passes.h"

#include <assert.h>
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

int64_t cl_name_number(const char *list, const char *wanted)
{
    char name[CL_RESULT_NAME_SIZE];
    for (int64_t number = 1; cl_next_name(&list, name); number++) {
        if (strcmp(name, wanted) == 0)
            return number;
    }
    return 0;
}

const cl_pass *cl_pass_giving(const cl_pass *const *table, const char *result)
{
    while (*table && !cl_name_number((*table)->fact, result) &&
           !cl_name_number((*table)->documents, result))
        table++;
    return *table;
}

const cl_pass *cl_pass_of_fact(const char *name)
{
    const cl_pass *pass = cl_pass_giving(cl_passes, name);
    return pass && cl_name_number(pass->fact, name) ? pass : NULL;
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

static const cl_result_column document_columns[] = {
    {"key", CL_TEXT_AT(cl_document, key)},
    {"json", CL_TEXT_AT(cl_document, json)},
    {0},
};

const cl_result_table cl_document_table = {"results", NULL, document_columns, false};

int cl_pass_add_document(cl_pass_run *run, const char *name, json_t *tree, cl_error *error)
{
    run->document_count++;
    assert(cl_name_number(run->pass->documents, name) == run->document_count);
    cl_buffer text = {0};
    int status = cl_json_add_tree(&text, tree);
    json_decref(tree);
    if (cl_graph_allocated(&run->graph, status || !cl_buffer_text(&text)))
        cl_pass_add_row(run, &cl_document_table, &(cl_document){name, cl_buffer_text(&text)});
    cl_buffer_free(&text);
    return cl_graph_check(&run->graph, error);
}
