/* The intervals that fit a query: as a list, and as spans to light in the timeline. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/search/search.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/select.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum { USUAL_COMMAND_LIMIT = 20, USUAL_PIXELS = 1000 };

static int check_query(const char *text, cl_error *error)
{
    cl_filter *filter = NULL;
    int status = cl_filter_parse(text, &filter, error);
    cl_filter_free(filter);
    return status;
}

static const cl_option query_option = {
    .operand = CL_LAST_OPERAND,
    .operand_noun = "a query",
    .key = "q",
    .type = CL_OPTION_TEXT,
    .value = "QUERY",
    .check = check_query,
    .help = "a search query",
};
static const cl_option select_option = {
    .key = "select",
    .type = CL_OPTION_TEXT,
    .help = "keep only the names that this selection query chooses",
};
static const cl_option order_option = {
    .key = "sort",
    .type = CL_OPTION_CHOICE,
    .value = CL_SEARCH_ORDERS,
    .help = "the order of the list; a - makes it descend (default: start)",
};
static const cl_option bins_option = {
    .key = "bins",
    .type = CL_OPTION_INTEGER,
    .most = CL_MAX_SEARCH_BINS,
    .help = "count the matches in so many equal parts of the window",
};
static const cl_option sort_option = {
    .name = "sort",
    .type = CL_OPTION_CHOICE,
    .value = "start|duration|name",
    .help = "the order of the list; by duration, the longest first (default: start)",
};
static const cl_option reverse_option = {.name = "reverse", .help = "turn that order around"};
static const cl_option limit_option = {
    .name = "limit",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .most = CL_MAX_SEARCH_LIMIT,
    .help = "the most matches to list, up to 10000 (default: 20)",
};
static const cl_option after_option = {
    .name = "after",
    .type = CL_OPTION_INTEGER,
    .value = "ID",
    .least = 1,
    .most = INT64_C(1) << 53,
    .help = "begin the list after this interval",
};
static const cl_option pixels_option = {
    .key = "pixels",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = 20000,
    .help = "join matches that are less than one of so many pixels apart (default: 1000)",
};

typedef struct {
    cl_search search;
    cl_intern selected; /* the filter points to it */
} searching;

/* Free the search whether or not this succeeds. */
static int prepare(const cl_ask *ask, searching *job, cl_error *error)
{
    *job = (searching){.search.scope = ask->scope};
    if (cl_filter_parse(cl_option_text(ask->arguments, &query_option, ""), &job->search.filter,
                        error))
        return -1;
    const char *selection = cl_option_text(ask->arguments, &select_option, NULL);
    if (!selection)
        return 0;
    cl_filter_keep_names(job->search.filter, &job->selected);
    return cl_select_names(ask, selection, &job->selected, error);
}

static void searching_free(searching *job)
{
    cl_filter_free(job->search.filter);
    cl_intern_free(&job->selected);
}

static int choose_page(const cl_ask *ask, cl_search *search, cl_error *error)
{
    const cl_arguments *arguments = ask->arguments;
    if (arguments->is_command) {
        int order = cl_search_order_named(cl_option_text(arguments, &sort_option, "start"));
        bool longest_first = order == cl_search_order_named("duration");
        bool descends = longest_first != cl_option_given(arguments, &reverse_option);
        search->order = descends ? order + 1 : order;
        search->cursor = cl_option_number(arguments, &after_option, 0);
        search->limit = (size_t)cl_option_number(arguments, &limit_option, USUAL_COMMAND_LIMIT);
        return 0;
    }
    search->order = (int)cl_option_number(arguments, &order_option, 0);
    search->bins = (size_t)cl_option_number(arguments, &bins_option, 0);
    search->limit = (size_t)ask->bookmark.limit;
    if (ask->bookmark.is_first)
        return 0;
    cl_interval last_listed;
    search->cursor = ask->bookmark.position;
    if (!search->cursor)
        return cl_fail_as(error, CL_BAD_PARAMETER, "cursor must be an interval's id");
    return cl_lookup_interval(ask->reader, search->cursor, &last_listed, error);
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    searching job;
    bool failed = prepare(ask, &job, error) || choose_page(ask, &job.search, error);
    json_t *matches = failed ? NULL : cl_search_run(ask->reader, &job.search, ask->progress, error);
    searching_free(&job);
    return cl_scope_label(&ask->scope, ask->profile, matches);
}

static int print(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {
        {"at", CL_AS_MOMENT, "start_ns"}, {"time", CL_AS_LENGTH, "stop_ns"}, CL_PLACE_COLUMNS, {0}};
    const json_t *rows = json_object_get(ask->answer, "matches");
    int64_t count = cl_member_integer(ask->answer, "count");
    cl_print("%s: %" PRId64 " %s, %s in all", ask->name, count, count == 1 ? "match" : "matches",
             cl_duration_text(cl_member_integer(ask->answer, "total_ns")).text);
    cl_print_scope("This searches only what ran", &ask->scope, ask->profile);
    if (json_array_size(rows))
        putchar('\n');
    if (cl_print_rows(columns, rows, SIZE_MAX, error))
        return -1;
    int64_t passed = cl_member_integer(ask->answer, "offset") + (int64_t)json_array_size(rows);
    const char *next = cl_member_text(ask->answer, "next");
    if (*next)
        printf("\n%" PRId64 " more: add --after %s\n", count - passed, next);
    return 0;
}

/* Appends the strip that begins with this span. */
static void add_strip(cl_buffer *out, const cl_match_span *first, const cl_match_span *end)
{
    cl_json_add_integer(out, "{\"track_id\":", first->track_id);
    cl_json_add_integer(out, ",\"row\":", first->row);
    cl_json_add_integer(out, ",\"depth\":", first->depth);
    for (const cl_match_span *at = first; at < end && !cl_compare_strips(at, first); at++) {
        cl_json_add_integer(out, at == first ? ",\"spans\":[[" : ",[", at->start);
        cl_json_add_integer(out, ",", at->stop);
        cl_buffer_add_text(out, "]");
    }
    cl_buffer_add_text(out, "]}");
}

static void add_strips(const cl_ask *ask, const cl_match_spans *spans, bool is_truncated,
                       cl_buffer *out)
{
    json_t *head = json_pack("{sb}", "truncated", is_truncated);
    cl_list list = cl_ask_list(ask, out, head, "strips");
    out->failed |= !head;
    json_decref(head);
    int64_t strips = 0;
    for (size_t i = 0; i < spans->count; i++) {
        const cl_match_span *span = &spans->items[i];
        if ((!i || cl_compare_strips(span - 1, span)) && cl_list_offer(&list, 0, strips++))
            add_strip(out, span, spans->items + spans->count);
    }
    cl_list_end(&list);
}

static int write_spans(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    cl_scope window = cl_scope_clamp(&ask->scope, ask->profile->start, ask->profile->stop);
    int64_t pixels = cl_option_number(ask->arguments, &pixels_option, USUAL_PIXELS);
    int64_t gap = CL_MAX((window.stop - window.start) / pixels, 1);
    searching job;
    cl_match_spans spans = {0};
    bool is_truncated = false;
    bool failed =
        prepare(ask, &job, error) ||
        cl_search_spans(ask->reader, &job.search, gap, &spans, &is_truncated, ask->progress, error);
    if (!failed)
        add_strips(ask, &spans, is_truncated, out);
    cl_vec_free(&spans);
    searching_free(&job);
    return failed ? -1 : 0;
}

const cl_question cl_search_question = {
    .summary = "find intervals by name, kind, duration or metadata",
    .description =
        "Counts and lists the intervals that fit every term of the query. A term is a "
        "part of the name, a /regex/, name=\"whole name\", kind:task, node:3, source:heat.py:11, "
        "duration>=1ms, or metadata as key:part, key=value, key>number or any:part. A - "
        "before a term negates it. On a command line the query is one argument, with -- "
        "before it if it begins with a -.",
    .options = CL_OPTIONS(&query_option, &select_option, &order_option, &bins_option, &sort_option,
                          &reverse_option, &limit_option, &after_option, CL_SCOPE_OPTIONS,
                          &cl_tracks_option),
    .command = "search",
    .usage = "INPUT... QUERY [OPTION...]",
    .examples = CL_EXAMPLES(
        {"search run.db 'kind:task duration>1ms'", "list the tasks that took over a millisecond"},
        {"search run.db 'size>1MiB' --sort duration", "find the slowest of the large transfers"}),
    .path = "/search",
    .operation = "search",
    .paging = {100, CL_MAX_SEARCH_LIMIT, CL_BY_ID},
    .cost = CL_COST_SLOW,
    .gives = "{within: Scope?, count total_ns start_ns stop_ns offset: integer, "
             "kinds: [{kind: string, count total_ns: integer}], bins: [integer], matches: [Place], "
             "warnings: [Warning], next: string?}",
    .notes = "[Search](search.md) describes the queries. A scope keeps the intervals that overlap "
             "it, and `total_ns` sums their lengths within it; nested matches each count. `bins` "
             "says how many touch each equal part of `start_ns` to `stop_ns`, and `offset` how "
             "many come before this page. Ties go by start and then by id. A cursor may be any "
             "interval's id: the list begins after it.",
    .answer = answer,
    .print = print,
};

const cl_question cl_spans_question = {
    .summary = "say where the matches of a search lie, at each depth of each row",
    .options = CL_OPTIONS(&query_option, &select_option, &pixels_option, CL_SCOPE_OPTIONS,
                          &cl_tracks_option),
    .path = "/search/spans",
    .operation = "searchSpans",
    .paging = CL_WHOLE_LISTS(NULL),
    .cost = CL_COST_SLOW,
    .gives = "{strips: [{track_id row depth: integer, spans: [[integer]]}], truncated: boolean, "
             "next: string?}",
    .notes = "A span is a start and a stop. Past 200,000 spans the rest are left out, and "
             "`truncated` is true.",
    .write = write_spans,
};
