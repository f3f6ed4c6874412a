/* The passes, and the documents that they give. */
#include <stdio.h>

#include "analysis/passes/results.h"
#include "questions/questions.h"
#include "questions/text/table.h"

static const cl_option result_option = {
    .key = "result",
    .type = CL_OPTION_TEXT,
    .help = "the name of a document that a pass gives",
};

static json_t *list_names(const char *names)
{
    json_t *list = json_array();
    char name[CL_RESULT_NAME_SIZE];
    while (cl_next_name(&names, name))
        list = cl_json_append(list, json_string(name));
    return list;
}

static json_t *list_tables(const cl_pass *pass)
{
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MAX_PASS_TABLES && pass->tables[i]; i++) {
        if (pass->tables[i]->summary)
            list = cl_json_append(list, json_string(pass->tables[i]->name));
    }
    return list;
}

static json_t *describe_pass(const cl_profile *profile, const cl_pass *pass)
{
    const cl_json_member gives[] = {
        {"tables", list_tables(pass)},
        {"facts", list_names(pass->fact)},
        {"documents", list_names(pass->documents)},
        {0},
    };
    const cl_json_member members[] = {
        {"name", json_string(pass->name)},
        {"summary", json_string(pass->summary)},
        {"needs", list_names(pass->needs)},
        {"gives", cl_json_extend(json_object(), gives)},
        {"stored", profile ? json_boolean(cl_results_are_stored(profile, pass, &CL_WHOLE_RUN, 0))
                           : json_null()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static json_t *list_passes(const cl_ask *ask, cl_error *error)
{
    (void)error;
    json_t *list = json_array();
    for (const cl_pass *const *pass = cl_passes; *pass; pass++)
        list = cl_json_append(list, describe_pass(ask->profile, *pass));
    return json_pack("{so}", "passes", list);
}

static void print_names(const char *label, const json_t *names)
{
    size_t count = json_array_size(names);
    if (!count)
        return;
    printf("  %-10s", label);
    for (size_t i = 0; i < count; i++)
        printf(" %s%s", json_string_value(json_array_get(names, i)), i + 1 < count ? "," : "\n");
}

static int print(const cl_ask *ask, cl_error *error)
{
    (void)error;
    const json_t *passes = json_object_get(ask->answer, "passes");
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const json_t *pass = json_array_get(passes, i);
        const json_t *gives = json_object_get(pass, "gives");
        const json_t *stored = json_object_get(pass, "stored");
        printf("%s%s: %s\n", i ? "\n" : "", cl_member_text(pass, "name"),
               cl_member_text(pass, "summary"));
        print_names("needs", json_object_get(pass, "needs"));
        print_names("tables", json_object_get(gives, "tables"));
        print_names("facts", json_object_get(gives, "facts"));
        print_names("documents", json_object_get(gives, "documents"));
        if (json_is_boolean(stored))
            printf("  %-10s %s\n", "results", json_is_true(stored) ? "stored" : "not made yet");
    }
    return 0;
}

/* NULL if no pass gives such a document. */
static const cl_pass *pass_asked_for(const cl_ask *ask)
{
    const char *wanted = cl_option_text(ask->arguments, &result_option, "");
    const cl_pass *pass = cl_pass_giving(cl_passes, wanted);
    return pass && cl_name_number(pass->documents, wanted) ? pass : NULL;
}

static bool result_is_stored(const cl_ask *ask)
{
    const cl_pass *pass = pass_asked_for(ask);
    return !pass || cl_results_are_stored(ask->profile, pass, &CL_WHOLE_RUN, 0);
}

static json_t *find_result(const cl_ask *ask, cl_error *error)
{
    const char *name = cl_option_text(ask->arguments, &result_option, "");
    if (pass_asked_for(ask))
        return cl_document_get(ask->profile, name, ask->progress, error);
    (void)cl_fail_as(error, CL_NOT_FOUND, "no pass gives a document '%s'", name);
    return NULL;
}

const cl_question cl_passes_question = {
    .summary = "list the analyses, with what each needs and gives",
    .description = "Lists the passes over a profile. Each gives tables for SQL, facts, which are "
                   "numbers about intervals, or documents about the run. Given a run, it says "
                   "which results are stored. It runs none of them.",
    .command = "passes",
    .usage = "[INPUT...] [OPTION...]",
    .examples = CL_EXAMPLES({"passes run.db", "see which analyses of a profile are stored"},
                            {"passes --json", "list the analyses, for a script"}),
    .operands = CL_MAYBE_A_RUN,
    .path = "/passes",
    .operation = "listPasses",
    .paging = CL_WHOLE_LISTS("passes"),
    .cost = CL_COST_QUICK,
    .gives = "{passes: [{name summary: string, needs: [string], gives: {tables facts documents: "
             "[string]}, stored: boolean}], next: string?}",
    .answer = list_passes,
    .print = print,
};

const cl_question cl_result_question = {
    .summary = "give a pass's document, such as `clock`, and run the pass if it has not run",
    .options = CL_OPTIONS(&result_option),
    .path = "/results/{result}",
    .operation = "getResult",
    .cost = CL_COST_SLOW,
    .is_stored = result_is_stored,
    .gives = "any",
    .notes = "It is null if the pass has nothing to say about this run.",
    .answer = find_result,
};
