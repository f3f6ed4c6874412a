#include "questions/text/efficiency.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/sort.h"
#include "questions/text/paragraph.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum {
    LEAST_PART_LISTED = 200, /* of the whole, for a line or a cause */
    LEAST_PART_UNUSED = 50,  /* of the elapsed time, for it to be mentioned */
    LONGEST_NAME = 44,
    MOST_RANKS_NAMED = 3,
    WHOLE_SHARE = 1000000,
};

static cl_short_text percent_text(const json_t *object, const char *key)
{
    const json_t *share = json_object_get(object, key);
    if (!json_is_number(share))
        return (cl_short_text){"-"};
    double fraction = fmin(fmax(json_number_value(share), 0), 1);
    return cl_share_text(llround(fraction * WHOLE_SHARE), WHOLE_SHARE);
}

static cl_short_text time_text(const json_t *object, const char *key)
{
    return cl_duration_text(cl_member_integer(object, key));
}

static void add_factors(cl_text_table *table, const json_t *level)
{
    cl_table_cell(table, "%s", percent_text(level, "parallel_efficiency").text);
    cl_table_cell(table, "%s", percent_text(level, "load_balance").text);
    cl_table_cell(table, "%s", percent_text(level, "communication_efficiency").text);
}

/* The two levels are shown only if there are several ranks with several processors each. */
static void add_kind(cl_text_table *table, const json_t *kind)
{
    const json_t *ranks = json_object_get(kind, "ranks");
    const json_t *threads = json_object_get(kind, "threads");
    int64_t rank_count = cl_member_integer(ranks, "count");
    add_factors(table, kind);
    cl_table_duration(table, cl_member_integer(kind, "useful_ns"));
    if (rank_count > 1)
        cl_table_cell(table, "%s (%" PRId64 " on %" PRId64 " ranks)", cl_member_text(kind, "name"),
                      cl_member_integer(kind, "count"), rank_count);
    else
        cl_table_cell(table, "%s (%" PRId64 ")", cl_member_text(kind, "name"),
                      cl_member_integer(kind, "count"));
    if (!json_is_object(threads) || rank_count == 1)
        return;
    add_factors(table, ranks);
    cl_table_cell(table, "%s", "");
    cl_table_cell(table, "  between ranks");
    add_factors(table, threads);
    cl_table_cell(table, "%s", "");
    cl_table_cell(table, "  within each rank");
}

static void print_extremes(const json_t *ranks)
{
    const json_t *busiest = json_object_get(ranks, "busiest");
    const json_t *idlest = json_object_get(ranks, "idlest");
    if (cl_member_integer(busiest, "node") != cl_member_integer(idlest, "node"))
        printf("Rank %" PRId64 " has the most useful time, %s, and rank %" PRId64
               " the least, %s.\n",
               cl_member_integer(busiest, "node"), time_text(busiest, "useful_ns").text,
               cl_member_integer(idlest, "node"), time_text(idlest, "useful_ns").text);
}

/* What the headline would hide about a run that is judged by its GPUs. */
static void print_gpu_caveats(const json_t *answer)
{
    const json_t *kind = json_array_get(json_object_get(answer, "processors"), 0);
    const json_t *devices = json_object_get(answer, "devices");
    int64_t unused = cl_member_integer(answer, "unused_ns");
    int64_t elapsed = cl_member_integer(answer, "elapsed_ns");
    if (!json_is_true(json_object_get(kind, "is_device")))
        return;
    if (unused > elapsed / LEAST_PART_UNUSED)
        cl_print_paragraph(
            "That leaves out %s before the first work on a GPU and after the last. "
            "With that time, it is %s.",
            cl_duration_text(unused).text,
            cl_share_text(cl_member_integer(kind, "useful_ns"), elapsed + unused).text);
    bool communicates = false;
    for (size_t i = 0; i < json_array_size(devices); i++)
        communicates |= cl_member_integer(json_array_get(devices, i), "communication_ns") > 0;
    if (!communicates &&
        json_number_value(json_object_get(answer, "communication_efficiency")) < 0.9)
        cl_print_paragraph(
            "No GPU communicates here: what lowers the communication efficiency is gaps between "
            "kernels, and copies. `critline idle` gives the gaps' causes.");
}

static int print_factors(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("parallel"),      CL_RIGHT("balance"),
                                        CL_RIGHT("communication"), CL_RIGHT("mean useful"),
                                        CL_LEFT("processors"),     {0}};
    const json_t *answer = ask->answer;
    const json_t *kinds = json_object_get(answer, "processors");
    const char *doubt = cl_member_text(answer, "unknown_because");
    if (*doubt)
        cl_print_paragraph("%s: the parallel efficiency is unknown: %s.", ask->name, doubt);
    else
        cl_print_paragraph(
            "%s: the parallel efficiency is %s, over %s. It is the load balance, %s, "
            "times the communication efficiency, %s.",
            ask->name, percent_text(answer, "parallel_efficiency").text,
            time_text(answer, "elapsed_ns").text, percent_text(answer, "load_balance").text,
            percent_text(answer, "communication_efficiency").text);
    if (!*doubt && cl_member_integer(answer, "set_up_ns"))
        printf("That leaves out %s in which every rank was starting or stopping a library, such as "
               "MPI.\n",
               time_text(answer, "set_up_ns").text);
    print_gpu_caveats(answer);
    cl_print_scope("These figures are", &ask->scope, ask->profile);
    if (json_array_size(kinds))
        putchar('\n');
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < json_array_size(kinds); i++)
        add_kind(&table, json_array_get(kinds, i));
    int status = cl_table_end(&table, error);
    print_extremes(json_object_get(json_array_get(kinds, 0), "ranks"));
    return status;
}

/* Fills a row's last two cells. */
static void add_place(cl_text_table *table, const json_t *row)
{
    const char *source = cl_member_text(row, "source");
    const char *name = cl_member_text(row, "name");
    const char *slash = strrchr(source, '/');
    source = slash ? slash + 1 : source;
    bool adds_source = !strstr(name, source);
    cl_table_cell(table, "%" PRId64,
                  cl_member_integer(json_object_get(row, "link"), "interval_id"));
    cl_table_cell(table, "%s%s%s", cl_clip_name(name, LONGEST_NAME).text, adds_source ? " at " : "",
                  adds_source ? source : "");
}

/* Fills a row's first two cells, unless it is too far down or too small to list. */
static bool begin_row(const cl_ask *ask, cl_text_table *table, const json_t *rows, size_t index,
                      int64_t whole)
{
    int64_t time = cl_member_integer(json_array_get(rows, index), "ns");
    if (index >= CL_MIN(json_array_size(rows), cl_ask_top(ask)) ||
        (index && time < whole / LEAST_PART_LISTED))
        return false;
    cl_table_duration(table, time);
    cl_table_share(table, time, whole);
    return true;
}

static int print_waits(const cl_ask *ask, cl_error *error)
{
    static const cl_column by_class[] = {CL_RIGHT("time"),
                                         CL_RIGHT("share"),
                                         {"waits", CL_AS_INTEGER, "count"},
                                         {"class", CL_AS_TEXT, "class"},
                                         {0}};
    static const cl_column by_line[] = {CL_RIGHT("time"),
                                        CL_RIGHT("share"),
                                        {"waits", CL_AS_INTEGER, "count"},
                                        {"class", CL_AS_TEXT, "class"},
                                        CL_RIGHT("longest"),
                                        CL_LEFT("in"),
                                        {0}};
    const json_t *classes = json_object_get(ask->answer, "waits");
    const json_t *lines = json_object_get(ask->answer, "waiting_lines");
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(classes); i++)
        total =
            CL_MIN(total + cl_member_integer(json_array_get(classes, i), "ns"), 4 * CL_MAX_TIME);
    if (!total) {
        puts("\nThe log shows no waits.");
        return 0;
    }
    printf("\nWaiting: %s, added up over all that waited.\n", cl_duration_text(total).text);
    cl_text_table table = {.columns = by_class};
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const json_t *class = json_array_get(classes, i);
        cl_table_duration(&table, cl_member_integer(class, "ns"));
        cl_table_share(&table, cl_member_integer(class, "ns"), total);
        cl_table_members(&table, class);
    }
    if (cl_table_end(&table, error))
        return -1;
    puts("\nWhere they wait:");
    table = (cl_text_table){.columns = by_line};
    for (size_t i = 0; begin_row(ask, &table, lines, i, total); i++) {
        cl_table_members(&table, json_array_get(lines, i));
        add_place(&table, json_array_get(lines, i));
    }
    return cl_table_end(&table, error);
}

static bool is_absent(const json_t *cause)
{
    return json_is_null(json_object_get(cause, "node"));
}

static void print_late_ranks(const json_t *ranks, int64_t traced)
{
    size_t count = CL_MIN(json_array_size(ranks), (size_t)MOST_RANKS_NAMED);
    while (count &&
           cl_member_integer(json_array_get(ranks, count - 1), "ns") < traced / LEAST_PART_LISTED)
        count--;
    for (size_t i = 0; i < count; i++) {
        const json_t *rank = json_array_get(ranks, i);
        printf("%s", i ? ", " : "In all, ");
        if (is_absent(rank))
            printf("a rank that is not in the profile");
        else
            printf("rank %" PRId64, cl_member_integer(rank, "node"));
        printf(" %s%s%s",
               i                 ? ""
               : is_absent(rank) ? "may have caused "
                                 : "caused ",
               cl_share_text(cl_member_integer(rank, "ns"), traced).text,
               i + 1 == count ? ".\n" : "");
    }
}

static int print_causes(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("time"),
                                        CL_RIGHT("share"),
                                        CL_RIGHT("rank"),
                                        CL_RIGHT("id"),
                                        CL_LEFT("was late because of"),
                                        {0}};
    const json_t *causes = json_object_get(ask->answer, "wait_causes");
    int64_t traced = cl_member_integer(ask->answer, "traced_ns");
    if (!json_array_size(causes))
        return 0;
    printf("\nWhat caused the %s of waiting for ranks and at barriers:\n",
           cl_duration_text(traced).text);
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; begin_row(ask, &table, causes, i, traced); i++) {
        const json_t *cause = json_array_get(causes, i);
        if (is_absent(cause))
            cl_table_cell(&table, "absent");
        else
            cl_table_cell(&table, "%" PRId64, cl_member_integer(cause, "node"));
        add_place(&table, cause);
    }
    int status = cl_table_end(&table, error);
    const json_t *ranks = json_object_get(ask->answer, "late_ranks");
    if (json_array_size(ranks) > 1)
        print_late_ranks(ranks, traced);
    return status;
}

static void add_device(cl_text_table *table, const json_t *device)
{
    cl_table_cell(table, "%s", percent_text(device, "idle_share").text);
    cl_table_members(table, device);
    cl_table_cell(table, "%s", percent_text(device, "overlap_share").text);
    cl_table_members(table, device);
    cl_table_cell(table, "%s", cl_clip_name(cl_member_text(device, "name"), LONGEST_NAME).text);
}

/* `critline idle` counts this time as idle, so the two commands differ by it. */
static void print_device_waits(const json_t *devices)
{
    double count = (double)json_array_size(devices);
    double share = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        share += (double)cl_member_integer(device, "waiting_ns") /
                 (double)CL_MAX(cl_member_integer(device, "span_ns"), 1) / count;
    }
    if (share * LEAST_PART_LISTED >= 1)
        cl_print_paragraph("For another %s of that time, on average, a GPU only waited for other "
                           "ranks inside a kernel. That is communication here, and idle time in "
                           "`critline idle` and the report.",
                           cl_share_text(llround(fmin(share, 1) * WHOLE_SHARE), WHOLE_SHARE).text);
}

/* If there are too many to list, the least and the most idle stand for them. */
static int print_devices(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("idle"),
        {"of", CL_AS_DURATION, "span_ns"},
        {"unused", CL_AS_DURATION, "outside_ns"},
        {"compute", CL_AS_DURATION, "compute_ns"},
        {"comm.", CL_AS_DURATION, "communication_ns"},
        CL_RIGHT("overlapped"),
        {"exposed", CL_AS_DURATION, "exposed_ns"},
        {"rank", CL_AS_INTEGER, "node"},
        CL_LEFT("GPU"),
        {0},
    };
    const json_t *devices = json_object_get(ask->answer, "devices");
    size_t count = json_array_size(devices);
    size_t top = cl_ask_top(ask);
    if (!count)
        return 0;
    cl_pairs order = {0};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        double idle = json_number_value(json_object_get(json_array_get(devices, i), "idle_share"));
        int64_t key = count > top ? -llround(fmin(fmax(idle, 0), 1) * WHOLE_SHARE) : 0;
        status = cl_vec_push(&order, (cl_pair){key, (int64_t)i});
    }
    if (status || cl_sort_pairs(order.items, order.count)) {
        cl_vec_free(&order);
        return cl_fail_memory(error);
    }
    puts("\nGPUs, from each one's first work to its last. Before and after that it was unused.");
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        if (i < top - top / 2 || i + top / 2 >= count)
            add_device(&table, json_array_get(devices, (size_t)order.items[i].value));
    }
    cl_vec_free(&order);
    status = cl_table_end(&table, error);
    if (count > top)
        printf("  These are the most and the least idle of %zu.\n", count);
    print_device_waits(devices);
    return status;
}

static void print_amount(const json_t *sum, const char *noun, const char *verb)
{
    int64_t count = cl_member_integer(sum, "count");
    int64_t unsized = cl_member_integer(sum, "unsized");
    if (count && unsized == count)
        printf("%" PRId64 " %s%s, of no logged size.\n", count, noun, cl_plural(count));
    else if (count && !unsized && !cl_member_integer(sum, "bytes"))
        printf("%" PRId64 " %s%s, with no data.\n", count, noun, cl_plural(count));
    else if (count)
        printf("%" PRId64 " %s%s %s %s%s.\n", count, noun, cl_plural(count), verb,
               unsized ? "at least " : "", cl_size_text(cl_member_integer(sum, "bytes")).text);
}

static int print_traffic(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("moved"),
        {"messages", CL_AS_INTEGER, "count"},
        {"between", CL_AS_TEXT, "name"},
        {0},
    };
    const json_t *traffic = json_object_get(ask->answer, "traffic");
    const json_t *messages = json_object_get(traffic, "messages");
    const json_t *collectives = json_object_get(traffic, "collectives");
    if (!cl_member_integer(messages, "count") && !cl_member_integer(collectives, "count"))
        return 0;
    putchar('\n');
    print_amount(collectives, "collective call", "gave");
    print_amount(messages, "message", "moved");
    const json_t *pairs = json_object_get(traffic, "pairs");
    size_t shown = CL_MIN(json_array_size(pairs), cl_ask_top(ask));
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < shown; i++) {
        const json_t *pair = json_array_get(pairs, i);
        bool has_size = cl_member_integer(pair, "unsized") < cl_member_integer(pair, "count");
        cl_table_cell(&table, "%s",
                      has_size ? cl_size_text(cl_member_integer(pair, "bytes")).text : "unknown");
        cl_table_members(&table, pair);
    }
    int status = cl_table_end(&table, error);
    int64_t rest = cl_member_integer(traffic, "pair_count") - (int64_t)shown;
    if (rest > 0)
        printf("  and %" PRId64 " more\n", rest);
    int64_t partial = cl_member_integer(traffic, "with_absent_ranks");
    if (partial)
        cl_print_paragraph("In %" PRId64 " call%s a rank took part that is not in the profile. A "
                           "wait for it may count as a transfer, and is then not among the waits.",
                           partial, cl_plural(partial));
    return status;
}

int cl_print_efficiency(const cl_ask *ask, cl_error *error)
{
    bool failed = print_factors(ask, error) || print_waits(ask, error) ||
                  print_causes(ask, error) || print_devices(ask, error) ||
                  print_traffic(ask, error);
    return failed ? -1 : 0;
}
