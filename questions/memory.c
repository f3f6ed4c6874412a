/* How full the memories got, what was in them, and what moved between them. The command joins the
 * answers of the three routes. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/memory/memory.h"
#include "analysis/memory/traffic.h"
#include "questions/questions.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

static const cl_option memory_option = {
    .name = "memory",
    .key = "memory",
    .type = CL_OPTION_INTEGER,
    .value = "ID",
    .least = 1,
    .most = INT64_MAX,
    .help = "the memory whose contents are listed, by its track's id",
};
static const cl_option at_option = {
    .name = "at",
    .key = "at_ns",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "list what is alive at this time, not at the peak",
};

static json_t *list_memories(const cl_ask *ask, const cl_scope *scope, cl_error *error)
{
    return json_pack("{so}", "memories", cl_memories(ask->reader, scope, 0, ask->progress, error));
}

/* What is alive in the memory that was named, or else in `fullest`. JSON's null if there is none.
 */
static json_t *list_contents(const cl_ask *ask, const cl_scope *scope, const json_t *fullest,
                             cl_error *error)
{
    int64_t id = cl_option_number(ask->arguments, &memory_option, 0);
    int64_t at = cl_option_number(ask->arguments, &at_option, CL_NO_TIME);
    if (cl_option_given(ask->arguments, &at_option) && (at < -CL_MAX_TIME || at > CL_MAX_TIME)) {
        (void)cl_fail_usage(error, "the time must lie within 2^58 ns of 0");
        return NULL;
    }
    json_t *named = id ? cl_memories(ask->reader, scope, id, ask->progress, error) : NULL;
    const json_t *memory = id ? json_array_get(named, 0) : fullest;
    json_t *contents = NULL;
    if (memory)
        contents =
            cl_memory_contents(ask->reader, memory, at, cl_ask_page(ask), ask->progress, error);
    else if (!id)
        contents = json_null();
    else if (named)
        (void)cl_fail_as(error, CL_NOT_FOUND, "%s: track %" PRId64 " is no memory in use%s",
                         ask->name, id, scope->node_count ? " on those nodes" : "");
    json_decref(named);
    return contents;
}

static json_t *find_memories(const cl_ask *ask, cl_error *error)
{
    return cl_scope_label(&ask->scope, ask->profile, list_memories(ask, &ask->scope, error));
}

static json_t *find_contents(const cl_ask *ask, cl_error *error)
{
    return cl_scope_label(&ask->scope, ask->profile, list_contents(ask, &ask->scope, NULL, error));
}

static json_t *find_traffic(const cl_ask *ask, cl_error *error)
{
    return cl_scope_label(&ask->scope, ask->profile,
                          cl_traffic(ask->reader, &ask->scope, ask->progress, error));
}

static json_t *list_both(const cl_ask *ask, const cl_scope *scope, cl_error *error)
{
    json_t *answer = list_memories(ask, scope, error);
    if (!answer)
        return NULL;
    const json_t *fullest = json_array_get(json_object_get(answer, "memories"), 0);
    const cl_json_member members[] = {{"contents", list_contents(ask, scope, fullest, error)}, {0}};
    return cl_json_extend(answer, members);
}

/* Scripts written for release 0.1 expect a window to change only the traffic. So the memories'
 * figures for the window stand beside those for the whole run. */
static json_t *find_all(const cl_ask *ask, cl_error *error)
{
    cl_scope all_time = ask->scope;
    all_time.start = INT64_MIN;
    all_time.stop = INT64_MAX;
    json_t *answer = list_both(ask, &all_time, error);
    if (!answer)
        return NULL;
    bool has_window = !cl_scope_has_all_time(&ask->scope, ask->profile);
    const cl_json_member members[] = {
        {"in_window", has_window ? list_both(ask, &ask->scope, error) : json_null()},
        {"traffic", find_traffic(ask, error)},
        {0},
    };
    return cl_scope_label(&ask->scope, ask->profile, cl_json_extend(answer, members));
}

static bool peaks_are_stored(const cl_ask *ask)
{
    return !cl_option_given(ask->arguments, &cl_start_option) &&
           !cl_option_given(ask->arguments, &cl_stop_option) &&
           !cl_option_given(ask->arguments, &cl_iterations_option);
}

static void print_rest(const cl_ask *ask, size_t count)
{
    if (count > cl_ask_top(ask))
        printf("  and %zu more\n", count - cl_ask_top(ask));
}

static int print_memories(const cl_ask *ask, const json_t *memories, cl_error *error)
{
    static const cl_column columns[] = {
        {"peak", CL_AS_SIZE, "peak"},
        CL_RIGHT("capacity"),
        CL_RIGHT("full"),
        {"at", CL_AS_MOMENT, "peak_ns"},
        {"node", CL_AS_INTEGER, "node"},
        {"id", CL_AS_INTEGER, "track_id"},
        {"memory", CL_AS_TEXT, "name"},
        {0},
    };
    cl_text_table table = {.columns = columns};
    size_t count = json_array_size(memories);
    if (count)
        cl_print("%s: %zu %s in use.", ask->name, count, count == 1 ? "memory" : "memories");
    else
        cl_print("%s: the log shows no instances in any memory.", ask->name);
    cl_print_scope("The peaks and transfers are those", &ask->scope, ask->profile);
    for (size_t i = 0; i < CL_MIN(count, cl_ask_top(ask)); i++) {
        const json_t *row = json_array_get(memories, i);
        int64_t capacity = cl_member_integer(row, "capacity");
        cl_table_members(&table, row);
        cl_table_cell(&table, "%s", capacity > 0 ? cl_size_text(capacity).text : "unknown");
        cl_table_cell(&table, "%s",
                      capacity > 0 ? cl_share_text(cl_member_integer(row, "peak"), capacity).text
                                   : "-");
        cl_table_members(&table, row);
    }
    int status = cl_table_end(&table, error);
    print_rest(ask, count);
    return status;
}

static int print_contents(const cl_ask *ask, const json_t *contents, cl_error *error)
{
    static const cl_column columns[] = {
        {"size", CL_AS_SIZE, "size"},       {"from", CL_AS_MOMENT, "start_ns"},
        {"until", CL_AS_MOMENT, "stop_ns"}, {"id", CL_AS_INTEGER, "id"},
        {"instance", CL_AS_TEXT, "name"},   {0},
    };
    int64_t count = cl_member_integer(contents, "live_count");
    putchar('\n');
    cl_print("At %s, %s of node %" PRId64 " holds %s in %" PRId64 " instance%s.",
             cl_moment_text(cl_member_integer(contents, "at_ns")).text,
             cl_member_text(contents, "name"), cl_member_integer(contents, "node"),
             cl_size_text(cl_member_integer(contents, "live_bytes")).text, count, cl_plural(count));
    int status = cl_print_rows(columns, json_object_get(contents, "instances"), SIZE_MAX, error);
    print_rest(ask, (size_t)count);
    return status;
}

/* The members of the traffic that are about one sort of flow, and what to call its transfers. */
typedef struct {
    const char *flows;
    const char *bytes;
    const char *transfers;
    const char *unsized;
    const char *one;
    const char *several;
    bool is_timed;
} flow_sort;

static void print_total(const json_t *traffic, const flow_sort *sort)
{
    int64_t transfers = cl_member_integer(traffic, sort->transfers);
    int64_t unsized = cl_member_integer(traffic, sort->unsized);
    printf("\n%" PRId64 " %s moved ", transfers, transfers == 1 ? sort->one : sort->several);
    if (unsized == transfers)
        printf("an unknown amount");
    else
        printf("%s%s", unsized ? "at least " : "",
               cl_size_text(cl_member_integer(traffic, sort->bytes)).text);
    if (unsized)
        printf(": the log gives no size for %" PRId64 " of them", unsized);
    printf(".\n");
}

static int print_flows(const cl_ask *ask, const json_t *traffic, const flow_sort *sort,
                       cl_error *error)
{
    static const cl_column timed[] = {
        CL_RIGHT("moved"),
        {"transfers", CL_AS_INTEGER, "transfers"},
        {"time", CL_AS_DURATION, "time_ns"},
        {"channel", CL_AS_TEXT, "name"},
        {0},
    };
    static const cl_column untimed[] = {
        CL_RIGHT("moved"),
        {"calls", CL_AS_INTEGER, "transfers"},
        {"between", CL_AS_TEXT, "name"},
        {0},
    };
    const json_t *flows = json_object_get(traffic, sort->flows);
    if (!json_array_size(flows))
        return 0;
    print_total(traffic, sort);
    cl_text_table table = {.columns = sort->is_timed ? timed : untimed};
    for (size_t i = 0; i < CL_MIN(json_array_size(flows), cl_ask_top(ask)); i++) {
        const json_t *flow = json_array_get(flows, i);
        bool has_size =
            cl_member_integer(flow, "unsized_transfers") < cl_member_integer(flow, "transfers");
        cl_table_cell(&table, "%s",
                      has_size ? cl_size_text(cl_member_integer(flow, "bytes")).text : "unknown");
        cl_table_members(&table, flow);
    }
    int status = cl_table_end(&table, error);
    print_rest(ask, json_array_size(flows));
    return status;
}

static int print_traffic(const cl_ask *ask, const json_t *traffic, cl_error *error)
{
    static const flow_sort copies = {
        "flows", "bytes", "transfers", "unsized_transfers", "transfer", "transfers", true,
    };
    static const flow_sort messages = {
        "rank_flows",
        "rank_bytes",
        "rank_transfers",
        "unsized_rank_transfers",
        "message or collective call",
        "messages and collective calls",
        false,
    };
    if (!cl_member_integer(traffic, copies.transfers) &&
        !cl_member_integer(traffic, messages.transfers))
        printf("\nThe log shows no copies, fills or messages.\n");
    if (print_flows(ask, traffic, &copies, error))
        return -1;
    return print_flows(ask, traffic, &messages, error);
}

static int print(const cl_ask *ask, cl_error *error)
{
    const json_t *in_window = json_object_get(ask->answer, "in_window");
    const json_t *shown = json_is_object(in_window) ? in_window : ask->answer;
    const json_t *contents = json_object_get(shown, "contents");
    if (print_memories(ask, json_object_get(shown, "memories"), error) ||
        (json_is_object(contents) && print_contents(ask, contents, error)))
        return -1;
    return print_traffic(ask, json_object_get(ask->answer, "traffic"), error);
}

const cl_question cl_memory_question = {
    .summary = "show how full memories got, and the bytes moved between them",
    .description = "Ranks the memories by how near their capacity they came, lists the instances "
                   "alive in the fullest at its peak, and ranks the channels by the bytes that "
                   "they moved, and then the messages between ranks. In its JSON, `memories` and "
                   "`contents` cover all of the run's time, and `in_window` has the same two for "
                   "the window, if there is one.",
    .options = CL_OPTIONS(&memory_option, &at_option, CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "memory",
    .examples = CL_EXAMPLES(
        {"memory run.db", "see how full each memory got, and what moved between them"},
        {"memory run.db --memory 10 --at 1.5s", "list what one memory held at one time"}),
    .answer = find_all,
    .print = print,
};

const cl_question cl_memories_question = {
    .summary = "list the memories that were used, the fullest first",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS),
    .path = "/memories",
    .operation = "listMemories",
    .paging = CL_WHOLE_LISTS("memories"),
    .cost = CL_COST_SLOW,
    .is_stored = peaks_are_stored,
    .gives = "{within: Scope?, memories: [Memory {track_id node capacity peak peak_ns "
             "instance_count: integer, name: string}], next: string?}",
    .notes = "The peak and the count are those within the window. An unknown capacity is 0, and "
             "such a memory comes after the others.",
    .answer = find_memories,
};

const cl_question cl_contents_question = {
    .summary = "list what is alive in a memory at an instant, the largest first",
    .options = CL_OPTIONS(&memory_option, &at_option, CL_WINDOW_OPTIONS),
    .path = "/memories/{memory}",
    .operation = "getMemory",
    .paging = {100, 10000, .lists = "instances/live_count"},
    .cost = CL_COST_SLOW,
    .gives = "{...Memory, within: Scope?, at_ns live_bytes live_count: integer, "
             "instances: [{...Interval, size: integer}], next: string?}",
    .answer = find_contents,
};

const cl_question cl_traffic_question = {
    .summary = "add up the bytes moved on each channel, the heaviest first",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS),
    .path = "/traffic",
    .operation = "getTraffic",
    .paging = CL_WHOLE_LISTS("flows rank_flows"),
    .cost = CL_COST_SLOW,
    .gives = "{within: Scope?, bytes transfers unsized_transfers time_ns: integer, "
             "flows: [Flow {bytes transfers unsized_transfers time_ns first_id: integer, "
             "name sort: string, source target: string?, source_node target_node: integer?, "
             "width?: integer}], rank_bytes rank_transfers unsized_rank_transfers: integer, "
             "rank_flows: [Flow], next: string?}",
    .notes =
        "A transfer's bytes are spread evenly over its time, so adjoining windows add up. One "
        "that uses several channels counts once, on its first. `time_ns` sums the transfers' "
        "lengths, which may overlap. `first_id` is an interval on the channel, and a fill has a "
        "null source. `unsized_transfers` have no logged size, and add no bytes. If the log names "
        "no memories, a flow is the transfers of one name on one track of a device, and both its "
        "ends are null. All of those have the `sort` `copy`. The keys with `rank` in them are the "
        "[traffic between ranks](efficiency.md#traffic).",
    .answer = find_traffic,
};
