/* Profile files, which the daemon takes as uploads. Whatever opens is asked every question, and is
 * exported. Each may refuse it with a message, but none may crash, hang, leak or write bad JSON.
 * A seed may be a log, which stands for the profile that it gives today. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/sql/query.h"
#include "export/formats.h"
#include "questions/questions.h"
#include "tests/fuzz/harness.h"

enum { MOST_OPTIONS = 32, TILE_PIXELS = 256, FIRST_TRACKS = 16, EXPORT_ONE_IN = 4 };

/* In intervals. A page asks two questions about each, so larger ones take too long. */
enum { LARGEST_PAGE = 64 };

typedef struct {
    char text[256];
} value;

/* It starts from the input's hash, so that one input is always asked the same. */
static unsigned seed;

static size_t pick(size_t limit)
{
    return limit ? fuzz_pick(&seed, limit) : 0;
}

/* One of the texts that `|` parts. */
static value one_of(const char *choices)
{
    size_t count = 1;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (size_t left = pick(count); left; left--)
        choices = strchr(choices, '|') + 1;
    value chosen;
    (void)snprintf(chosen.text, sizeof chosen.text, "%.*s", (int)strcspn(choices, "|"), choices);
    return chosen;
}

/* A place in the run. One question's options all name the same place, so that they fit together. */
typedef struct {
    int64_t node;
    int64_t interval;
    int64_t track; /* that of the interval */
    int64_t plot;  /* another, of any kind */
    int64_t time;
    int level;
} place;

static place pick_place(const cl_ask *ask)
{
    const cl_profile *profile = ask->profile;
    cl_node node = profile->node_count ? profile->nodes[pick(profile->node_count)] : (cl_node){0};
    place at = {node.node, cl_id(node.node, 1 + (uint32_t)pick(node.interval_count)),
                .plot = cl_id(node.node, 1 + (uint32_t)pick(FIRST_TRACKS)), .level = (int)pick(32)};
    cl_interval interval = {0};
    cl_error ignored;
    if (cl_interval_get(ask->reader, at.interval, &interval, &ignored) > 0) {
        at.track = cl_id(node.node, interval.track);
        at.time = interval.start;
    }
    return at;
}

/* What to give an option that is known by its key or name. NULL leaves it out. */
static const char *texts_for(const cl_question *question, const char *name)
{
    static const char *const texts[][2] = {
        {"facts", "all|none|slack_ns"},
        {"group", "CPU|Utility"},
        {"ids", "1,2,3|5,4294967297"},
        {"iterations", "steady|0-1|1"},
        {"kind", "all|task,range"},
        {"result",
         "clock|statistics|top_down|bottom_up|calls|critical_path|imbalance|findings|slack"},
        {"scale", "kind:task=0.5|kind:range=0|main=3"},
        {"select", "top(2)"},
        {"to", "itself"},
    };
    for (size_t i = 0; i < CL_COUNT(texts); i++) {
        if (!strcmp(name, texts[i][0]))
            return texts[i][1];
    }
    if (question == &cl_query_question && !*name)
        return "SELECT * FROM named_intervals|SELECT * FROM metadata|SELECT * FROM steps|"
               "SELECT * FROM tracks, profile|SELECT * FROM results|SELECT * FROM dependencies";
    if (strcmp(name, "q") != 0)
        return NULL;
    if (question == &cl_select_question || question == &cl_selection_question)
        return "%%|top(3, \"size\")|callers(slack(\"<\", 1ms))|imbalance|by_kind(\"task\")";
    return "duration>=0|/a.*n/i|any:1|size>0|operation=2|slack_ns<1ms|kind:task -main";
}

static bool number_for(const char *name, const place *at, int64_t *number)
{
    const struct {
        const char *name;
        int64_t number;
    } numbers[] = {
        {"after", at->interval},
        {"end", at->interval},
        {"interval", at->interval},
        {"node", at->node},
        {"nodes", at->node},
        {"track", pick(2) ? at->track : at->plot},
        {"tracks", at->plot},
        {"plots", at->plot},
        {"memory", at->plot},
        {"level", at->level},
        {"index", at->time / ((int64_t)TILE_PIXELS << at->level)},
        {"start_ns", at->time},
        {"at_ns", at->time},
        {"stop_ns", at->time + (INT64_C(1) << at->level)},
        {"pixels", 1 + (int64_t)pick(100)},
        {"bins", 1 + (int64_t)pick(10)},
    };
    for (size_t i = 0; i < CL_COUNT(numbers); i++) {
        if (!strcmp(name, numbers[i].name)) {
            *number = numbers[i].number;
            return true;
        }
    }
    return false;
}

static bool choose_value(const cl_ask *ask, const cl_option *option, const place *at, value *out)
{
    const char *name = option->key ? option->key : option->name ? option->name : "";
    const char *texts =
        option->type == CL_OPTION_CHOICE ? option->value : texts_for(ask->question, name);
    bool needs_unit = option->type == CL_OPTION_DURATION && ask->arguments->is_command;
    int64_t number;
    if (texts)
        *out = one_of(texts);
    else if (number_for(name, at, &number))
        (void)snprintf(out->text, sizeof out->text, "%" PRId64 "%s", number,
                       needs_unit ? "ns" : "");
    else if (!strcmp(name, "lanes"))
        (void)snprintf(out->text, sizeof out->text, "%" PRId64 ".0,%" PRId64 ".0.s", at->track,
                       at->track);
    else
        return false;
    return true;
}

static bool is_needed(const cl_question *question, const cl_option *option)
{
    char in_path[64];
    (void)snprintf(in_path, sizeof in_path, "{%s}", option->key ? option->key : "");
    return option->required || option->operand ||
           (question->path && strstr(question->path, in_path));
}

/* A model needs five sizes. Each is the profile itself. */
static int add_runs(const cl_question *question, cl_arguments *arguments, cl_error *error)
{
    static const char *const runs[] = {"3=itself", "4=itself", "5=itself", "6=itself"};
    for (size_t i = 0; i < CL_COUNT(runs); i++) {
        if (cl_arguments_add(arguments, cl_option_with_key(question->options, "run"), runs[i],
                             error))
            return -1;
    }
    return 0;
}

/* `values` holds the texts, which the arguments do not copy. */
static int add_options(const cl_ask *ask, cl_arguments *arguments, value *values, cl_error *error)
{
    const cl_question *question = ask->question;
    place at = pick_place(ask);
    if (question == &cl_model_question)
        return add_runs(question, arguments, error);
    for (size_t i = 0; question->options && question->options[i]; i++) {
        const cl_option *option = question->options[i];
        fuzz_require(i < MOST_OPTIONS, question->summary, "too many options");
        bool is_offered = arguments->is_command ? option->name : option->key;
        if (!is_needed(question, option) && (!is_offered || pick(2)))
            continue;
        if (!choose_value(ask, option, &at, &values[i]))
            fuzz_require(!is_needed(question, option), "a value is needed here", option->help);
        else if (cl_arguments_add(arguments, option, values[i].text, error))
            return -1;
    }
    return 0;
}

static int visit_itself(const cl_ask *ask, const char *name, cl_run_visitor *visit, void *context,
                        cl_error *error)
{
    (void)name;
    return visit(context, ask->reader, NULL, error);
}

static int write_answer(const cl_ask *ask, cl_error *error)
{
    cl_buffer out = {0};
    int status = cl_ask_write(ask, &out, error);
    if (!status && !ask->arguments->is_command && !strcmp(cl_ask_media(ask), "application/json")) {
        json_error_t fault;
        json_t *parsed =
            json_loadb((char *)out.bytes, out.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
        /* JSON allows numbers of any size, though jansson does not. */
        bool is_json = parsed || json_error_code(&fault) == json_error_numeric_overflow;
        fuzz_require(is_json, ask->question->summary, fault.text);
        json_decref(parsed);
    }
    cl_buffer_free(&out);
    return status;
}

static void ask_question(const cl_question *question, cl_reader *reader)
{
    bool is_command =
        !question->path || (question->command && question->operands == CL_ONE_RUN && pick(2));
    cl_arguments arguments = {.is_command = is_command};
    cl_ask ask = {question,
                  &arguments,
                  "id",
                  "name",
                  cl_reader_profile(reader),
                  reader,
                  .open_run = visit_itself};
    value values[MOST_OPTIONS];
    cl_error error = {0};
    bool failed = add_options(&ask, &arguments, values, &error) || cl_ask_answer(&ask, &error) ||
                  (is_command && question->print ? question->print(&ask, &error)
                                                 : write_answer(&ask, &error));
    /* These profiles are small, so a lack of memory is damage that was taken for something else. */
    fuzz_require(!failed || (*error.message && !strstr(error.message, "out of memory")),
                 question->summary, error.message);
    cl_ask_free(&ask);
    cl_arguments_free(&arguments);
}

static void export_part(cl_reader *reader)
{
    cl_export_options options = {.cut = {.scope = CL_WHOLE_RUN, .name = "name"}};
    const cl_profile *profile = cl_reader_profile(reader);
    if (pick(2))
        options.cut.scope.start = profile->start / 2 + profile->stop / 2;
    cl_error error = {0};
    cl_export_chrome(reader, &options, fuzz_path("part.json").text, NULL, &error);
    if (profile->interval_count <= LARGEST_PAGE && !pick(EXPORT_ONE_IN))
        cl_export_html(reader, &options, fuzz_path("part.html").text, NULL, &error);
    if (cl_cut_profile(reader, &options.cut, fuzz_path("part.db").text, NULL, &error))
        return;
    cl_profile *part;
    int status = cl_profile_open(fuzz_path("part.db").text, CL_CLOCK_ALIGNED, &part, &error);
    fuzz_require(!status, "a cut that was written opens", error.message);
    cl_profile_close(part);
}

// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter): libFuzzer's
int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count;
    (void)words;
    cl_query_setup();
    fuzz_require(freopen("/dev/null", "w", stdout), "hiding the reports", "cannot");
    return 0;
}

/* NULL if it is refused. */
static cl_profile *open_upload(const uint8_t *bytes, size_t size)
{
    fuzz_empty_folder();
    fuzz_write("run.db", bytes, size);
    cl_error error = {0};
    cl_profile *profile;
    if (cl_profile_open(fuzz_path("run.db").text, CL_CLOCK_ALIGNED, &profile, &error))
        fuzz_require(strstr(error.message, "run.db"), "a refusal names the file", error.message);
    return profile;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    seed = (unsigned)XXH3_64bits(bytes, size);
    cl_profile *profile =
        fuzz_is_database(bytes, size) ? open_upload(bytes, size) : fuzz_import(bytes, size);
    if (!profile)
        return 0;
    cl_error error = {0};
    cl_reader *reader;
    fuzz_require(!cl_reader_open(profile, &reader, &error), "opening a reader", error.message);
    for (size_t i = 0; i < CL_QUESTION_COUNT; i++)
        ask_question(cl_questions[i], reader);
    if (!pick(EXPORT_ONE_IN))
        export_part(reader);
    cl_reader_close(reader);
    cl_profile_close(profile);
    return 0;
}
