/* Why one interval started, or one wait ended, as late as it did. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/path/why.h"
#include "questions/questions.h"
#include "questions/text/command.h"
#include "questions/text/table.h"
#include "questions/text/why_ranks.h"

static const struct {
    const char *key;
    const char *label;
    const char *verdict;
} causes[] = {
    {"launched_by", "launched by", "Its launch came last."},
    {"waited_for", "waited for", "What it waited for came last."},
    {"held_by", "held up by", "It was ready, but what it runs on was taken."},
};

static const cl_column columns[] = {
    {"at", CL_AS_MOMENT, "at_ns"},
    CL_LEFT("what"),
    {"node", CL_AS_INTEGER, "node"},
    {"id", CL_AS_INTEGER, "interval_id"},
    {"kind", CL_AS_TEXT, "kind"},
    CL_LEFT("name"),
    {0},
};

enum { USUAL_NEIGHBOURS = 64 };

static const cl_option at_option = {
    .name = "at",
    .key = "at_ns",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "explain what last held the interval up before this moment, as a link of the critical "
            "path does (default: explain its start, or a wait's end)",
};

enum { SKIP_NOTHING, SKIP_RUNTIME };

static const cl_option skip_option = {
    .name = "skip",
    .key = "skip",
    .type = CL_OPTION_CHOICE,
    .value = "nothing|runtime",
    .help = "lead on to the very next cause, or past the runtime's own steps to the application's "
            "work (default: nothing)",
};

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    const cl_arguments *arguments = ask->arguments;
    cl_why_request request = {
        .id = ask->interval.id,
        .has_moment = cl_option_given(arguments, &at_option),
        .moment = cl_option_number(arguments, &at_option, 0),
        .skips_runtime = cl_option_number(arguments, &skip_option, SKIP_NOTHING) == SKIP_RUNTIME,
    };
    if (request.moment < -2 * CL_MAX_TIME || request.moment > 2 * CL_MAX_TIME) {
        (void)cl_fail_as(error, CL_BAD_PARAMETER, "at_ns is beyond the times of any run");
        return NULL;
    }
    if (arguments->is_command) {
        request.neighbours = CL_MAX(cl_ask_top(ask), (size_t)USUAL_NEIGHBOURS);
        return cl_why_late(ask->reader, &request, ask->progress, error);
    }

    /* One item past the page shows whether another page follows. */
    size_t end = (size_t)cl_ask_page(ask).skip + (size_t)cl_ask_page(ask).limit;
    request.neighbours = end + 1;
    json_t *why = cl_why_late(ask->reader, &request, ask->progress, error);
    const cl_json_member more[] = {
        {"more_causes", json_boolean(json_array_size(json_object_get(why, "causes")) > end)},
        {"more_effects", json_boolean(json_array_size(json_object_get(why, "effects")) > end)},
        {0},
    };
    return cl_json_extend(why, more);
}

static void add_interval(cl_text_table *table, const char *label, const json_t *interval)
{
    const json_t *outer = json_object_get(interval, "within");
    cl_table_members(table, interval);
    cl_table_cell(table, "%s", label);
    cl_table_members(table, interval);
    const char *source = cl_member_text(interval, "source");
    cl_table_cell(table, "%s%s%s%s%s", cl_member_text(interval, "name"),
                  json_is_object(outer) ? ", in " : "", cl_member_text(outer, "name"),
                  *source ? " at " : "", source);
}

/* Such as: skewed (task 59, on node 0). A part is followed by the work that it is in. */
static void add_title(cl_buffer *out, const json_t *interval)
{
    const json_t *outer = json_object_get(interval, "within");
    cl_buffer_printf(out, "%s (%s %" PRId64 "%s%s, on node %" PRId64 ")",
                     cl_member_text(interval, "name"), cl_member_text(interval, "kind"),
                     cl_member_integer(interval, "interval_id"),
                     json_is_object(outer) ? ", in " : "", cl_member_text(outer, "name"),
                     cl_member_integer(interval, "node"));
    if (*cl_member_text(interval, "source"))
        cl_buffer_printf(out, " from %s", cl_member_text(interval, "source"));
}

/* Prints a line that was put together in a buffer, and frees it. */
static int print_line(cl_buffer *line, cl_error *error)
{
    bool failed = line->failed;
    if (!failed)
        cl_print("%s", cl_buffer_text(line));
    cl_buffer_free(line);
    return failed ? cl_fail_memory(error) : 0;
}

static bool is_wait(const json_t *interval)
{
    const char *kind = cl_member_text(interval, "kind");
    return strcmp(kind, cl_kind_name(CL_KIND_BLOCKED)) == 0 ||
           strcmp(kind, cl_kind_name(CL_KIND_READY)) == 0;
}

/* Says where the moment lies, and how long the work had been running by then. */
static int print_moment(const cl_ask *ask, cl_error *error)
{
    const json_t *moment = json_object_get(ask->answer, "moment");
    int64_t time = cl_member_integer(moment, "at_ns");
    int64_t ran = time - cl_member_integer(ask->answer, "running_ns");
    cl_buffer line = {0};
    cl_buffer_printf(&line, "%s: at %s, ", ask->name, cl_moment_text(time).text);
    add_title(&line, moment);
    if (ran < 0)
        cl_buffer_add_text(&line, " had not started.");
    else
        cl_buffer_printf(&line, " was %s past %s.", cl_duration_text(ran).text,
                         is_wait(ask->answer) ? "the last wait that held it up" : "the start");
    if (print_line(&line, error))
        return -1;
    if (time != cl_option_number(ask->arguments, &at_option, time))
        puts("It was not running at the time that you gave; this is when it last was.");
    return 0;
}

static int print_headline(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    const json_t *moment = json_object_get(answer, "moment");
    int64_t id = cl_member_integer(answer, "interval_id");
    int64_t start = cl_member_integer(answer, "start_ns");
    if (json_is_object(moment) && print_moment(ask, error))
        return -1;
    cl_buffer line = {0};
    if (!json_is_object(moment))
        cl_buffer_printf(&line, "%s: ", ask->name);
    if (cl_member_integer(moment, "interval_id") == id)
        cl_buffer_add_text(&line, "It");
    else if (cl_why_is_among_ranks(answer) && json_is_object(json_object_get(answer, "call")))
        cl_add_wait_for_rank(&line, answer);
    else if (json_is_object(moment) && is_wait(answer))
        cl_buffer_printf(&line, "That wait (%s %" PRId64 ")", cl_member_text(answer, "kind"), id);
    else
        add_title(&line, answer);
    cl_buffer_printf(&line, " lasted %s from %s.",
                     cl_duration_text(cl_member_integer(answer, "stop_ns") - start).text,
                     cl_moment_text(start).text);
    return print_line(&line, error);
}

/* A gap that the cause does not account for qualifies the verdict, however sure that is. */
static void print_doubts(const json_t *answer)
{
    const json_t *gaps = json_object_get(answer, "gaps");
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const json_t *gap = json_array_get(gaps, i);
        int64_t start = cl_member_integer(gap, "start_ns");
        cl_short_text length = cl_duration_text(cl_member_integer(gap, "stop_ns") - start);
        if (strcmp(cl_member_text(gap, "reason"), "stall") == 0)
            printf("That does not explain a stall of %s from %s, which is far longer than this "
                   "run's usual gaps.\n",
                   length.text, cl_moment_text(start).text);
        if (strcmp(cl_member_text(gap, "reason"), "descheduled") == 0)
            printf("For %s from %s, a thread that could run had no core.\n", length.text,
                   cl_moment_text(start).text);
        if (strcmp(cl_member_text(gap, "reason"), "unknown") == 0)
            printf("The %s from %s is unexplained.\n", length.text, cl_moment_text(start).text);
    }
    int64_t blind = cl_member_integer(answer, "blind_ns");
    if (blind)
        printf("The logs are blind for %s since then: it may have been waiting for other threads\n"
               "or ranks, which they do not link to it.\n",
               cl_duration_text(blind).text);
}

static void print_times(const json_t *answer)
{
    int64_t created = cl_member_integer(answer, "created_ns");
    int64_t ready = cl_member_integer(answer, "ready_ns");
    int64_t running = cl_member_integer(answer, "running_ns");
    bool has_creation = json_is_integer(json_object_get(answer, "created_ns"));
    putchar('\n');
    if (has_creation)
        printf("  Created at %s\n", cl_moment_text(created).text);
    printf("  Ready at   %s", cl_moment_text(ready).text);
    if (has_creation)
        printf(", %s later", cl_duration_text(ready - created).text);
    printf("\n  Running at %s, %s later\n", cl_moment_text(running).text,
           cl_duration_text(running - ready).text);
}

static int print_causes(const json_t *answer, cl_error *error)
{
    const char *decider = cl_member_text(answer, "decided_by");
    const char *verdict =
        *decider ? "It followed on from its own earlier work." : "The logs give no cause for it.";
    const json_t *decided = json_object_get(answer, decider);
    bool is_decided_here = json_is_object(decided) &&
                           cl_member_integer(decided, "node") == cl_member_integer(answer, "node");
    bool is_for_rank = cl_why_is_among_ranks(answer) && !is_decided_here;
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_COUNT(causes); i++) {
        const json_t *cause = json_object_get(answer, causes[i].key);
        if (json_is_object(cause) && !is_for_rank)
            add_interval(&table, causes[i].label, cause);
        if (strcmp(decider, causes[i].key) == 0)
            verdict = causes[i].verdict;
    }
    cl_buffer line = {0};
    if (is_for_rank)
        cl_add_awaited_rank(&line, answer);
    else
        cl_buffer_add_text(&line, verdict);
    putchar('\n');
    if (print_line(&line, error)) {
        (void)cl_table_end(&table, error);
        return -1;
    }
    if (*decider && json_is_true(json_object_get(answer, "uncertain")))
        puts("Something that the logs do not explain may have come later still.");
    print_doubts(answer);
    return cl_table_end(&table, error);
}

static int print_neighbours(const cl_ask *ask, const char *title, const char *key,
                            const char *more_key, cl_error *error)
{
    const json_t *rows = json_object_get(ask->answer, key);
    size_t shown = CL_MIN(json_array_size(rows), cl_ask_top(ask));
    cl_text_table table = {.columns = columns};
    if (shown)
        printf("\n%s\n", title);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        add_interval(&table, cl_member_text(row, "dependency"), row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (shown < json_array_size(rows) || json_is_true(json_object_get(ask->answer, more_key)))
        puts("  and more");
    return 0;
}

/* Prints the command that asks about a moment in an interval. `skip` may be NULL for no change. */
static int print_command(const cl_ask *ask, int64_t interval_id, int64_t moment, const char *skip,
                         cl_error *error)
{
    char id[24];
    char time[32];
    (void)snprintf(id, sizeof id, "%" PRId64, interval_id);
    (void)snprintf(time, sizeof time, "%" PRId64 "ns", moment);
    const cl_setting changes[] = {
        {.option = &cl_interval_option, .text = id},
        {.option = &at_option, .text = time},
        {.option = skip ? &skip_option : NULL, .text = skip},
        {0},
    };
    cl_buffer line = {0};
    cl_buffer_add_text(&line, "  ");
    cl_add_command(&line, ask, changes);
    return print_line(&line, error);
}

static int print_link(const cl_ask *ask, const char *lead, const json_t *cause, cl_error *error)
{
    cl_buffer line = {0};
    cl_buffer_printf(&line, "%s ", lead);
    add_title(&line, cause);
    cl_buffer_printf(&line, " at %s:", cl_moment_text(cl_member_integer(cause, "at_ns")).text);
    return print_line(&line, error) ? -1
                                    : print_command(ask, cl_member_integer(cause, "interval_id"),
                                                    cl_member_integer(cause, "at_ns"), NULL, error);
}

static int print_skipped(const cl_ask *ask, cl_error *error)
{
    const json_t *skipped = json_object_get(ask->answer, "skipped");
    int64_t links = cl_member_integer(skipped, "links");
    int64_t unexplained = cl_member_integer(skipped, "unexplained_ns");
    if (!cl_member_integer(skipped, "ns"))
        return 0;
    printf("This skips %" PRId64 " %s of the runtime, which took %s", links,
           links == 1 ? "link" : "links", cl_duration_text(cl_member_integer(skipped, "ns")).text);
    if (unexplained)
        printf("; the logs do not explain %s of that", cl_duration_text(unexplained).text);
    puts(".");
    char lead[80];
    (void)snprintf(lead, sizeof lead, "The longest, of %s, leads from",
                   cl_duration_text(cl_member_integer(skipped, "longest_ns")).text);
    return print_link(ask, lead, json_object_get(skipped, "longest"), error);
}

/* A range is explained by the start of the work around it, which may have waited since then.
 * A call that waited for another rank is explained by that wait, whose id follows its own. */
static int print_own_start(const cl_ask *ask, cl_error *error)
{
    const cl_interval *asked = &ask->interval;
    if (cl_option_given(ask->arguments, &at_option) ||
        cl_member_integer(ask->answer, "interval_id") == asked->id)
        return 0;
    bool is_inside = cl_member_integer(ask->answer, "interval_id") > asked->id;
    printf("Interval %" PRId64 " %s:\n", asked->id,
           is_inside ? "is the call that holds this wait. To see why it started when it did"
                     : "is a part of this one. To see what last held it up");
    int64_t start = asked->start + cl_profile_offset(ask->profile, asked->id);
    return print_command(ask, asked->id, start, NULL, error);
}

/* The answer is about a start, but the interval may hide a wait of its own. */
static int print_hidden_wait(const cl_ask *ask, cl_error *error)
{
    const cl_interval *asked = &ask->interval;
    if (cl_option_given(ask->arguments, &at_option) || cl_kind_is_wait(asked->kind))
        return 0;
    cl_why_request request = {asked->id, .has_moment = true,
                              .moment = asked->stop + cl_profile_offset(ask->profile, asked->id)};
    json_t *at_end = cl_why_late(ask->reader, &request, ask->progress, error);
    if (!at_end)
        return -1;
    bool is_blind = cl_member_integer(at_end, "blind_ns") > 0;
    json_decref(at_end);
    if (!is_blind)
        return 0;
    printf("The logs are blind before interval %" PRId64
           " ends. To see what it may have waited for:\n",
           asked->id);
    return print_command(ask, asked->id, request.moment, NULL, error);
}

/* The command for the next link is always the last line, if there is one. */
static int print_onward(const cl_ask *ask, cl_error *error)
{
    const json_t *cause = json_object_get(ask->answer, "decided");
    putchar('\n');
    if (print_hidden_wait(ask, error) || print_own_start(ask, error) || print_skipped(ask, error))
        return -1;
    const json_t *guess = json_object_get(ask->answer, "guess");
    if (json_is_object(guess) &&
        print_link(ask, "Only a guess: it went on soon after the end of", guess, error))
        return -1;
    if (!json_is_object(cause)) {
        puts("The trail ends here: the logs give no earlier cause.");
        return 0;
    }
    if (json_is_true(json_object_get(cause, "in_runtime"))) {
        puts("To skip the runtime's own steps from here on:");
        if (print_command(ask, cl_member_integer(cause, "interval_id"),
                          cl_member_integer(cause, "at_ns"), "runtime", error))
            return -1;
    }
    bool is_guess = !*cl_member_text(ask->answer, "decided_by");
    return print_link(ask,
                      is_guess ? "For want of a cause, the path goes on from" : "Next, ask about",
                      cause, error);
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    if (print_headline(ask, error))
        return -1;
    if (!cl_why_is_among_ranks(ask->answer) || !is_wait(ask->answer))
        print_times(ask->answer);
    bool failed = print_causes(ask->answer, error) ||
                  print_neighbours(ask, "It depends on", "causes", "more_causes", error) ||
                  print_neighbours(ask, "These depend on it", "effects", "more_effects", error) ||
                  print_onward(ask, error);
    return failed ? -1 : 0;
}

const cl_question cl_why_question = {
    .summary = "say why one interval started, or one wait ended, when it did",
    .description = "Shows what launched an interval, what it waited for and what held its "
                   "processor, and which of those came last. It ends with the command that asks "
                   "about that cause, at the moment that mattered; running those in turn follows "
                   "the critical path backwards. A scope chooses among the intervals of a name or "
                   "line; an id needs none.",
    .options =
        CL_OPTIONS(&cl_interval_option, &at_option, &skip_option, CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "why",
    .usage = "INPUT... ID|NAME [OPTION...]",
    .examples =
        CL_EXAMPLES({"why run.db consume", "see why a task started as late as it did"},
                    {"why run.db main --at 1.6s --skip runtime",
                     "see which of the application's work it had waited for by then"},
                    {"why run.db source:heat.py:11", "ask about the last work of a source line"},
                    {"why run.db 4294967472 --json", "ask about any interval, by its id"}),
    .path = "/intervals/{interval}/why",
    .operation = "getWhy",
    .paging = {USUAL_NEIGHBOURS, 10000, .lists = "causes effects"},
    .cost = CL_COST_SLOW,
    .gives =
        "{...Place {interval_id node start_ns stop_ns: integer, track_id row: integer?, "
        "kind name: string, source?: string?}, created_ns ready_ns: integer?, running_ns: integer, "
        "launched_by waited_for held_by: Origin {...Place, at_ns?: integer?, within?: Place?}?, "
        "awaited_call: Origin?, call: Place?, "
        "ready_by decided_by: string?, uncertain more_causes more_effects: boolean, "
        "causes effects: [{...Place, dependency: string, at_ns own_ns: integer?}], "
        "within: Place?, moment guess: Origin?, blind_ns: integer, decided: {...Place, at_ns: "
        "integer, within: Place?, "
        "in_runtime: boolean}?, "
        "gaps: [{reason: string, start_ns stop_ns: integer}], "
        "skipped: {links ns unexplained_ns longest_ns: integer, longest: Origin}?, "
        "next: string?}",
    .notes = "[The critical path](critical-path.md#json) describes the members.",
    .answer = answer,
    .print = print_report,
};
