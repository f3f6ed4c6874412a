/* question.h: a question about a run, defined once.
 * Its command, its route, its OpenAPI entry, its --help, and its lines in the man page and the
 * reference all come from its cl_question. A new one is a file and a row in questions/questions.h.
 *
 * Whoever asks fills in the first part of a cl_ask, and then calls cl_ask_answer, one of
 * cl_ask_write and the question's `print`, and cl_ask_free. */
#ifndef CRITLINE_QUESTIONS_CORE_QUESTION_H
#define CRITLINE_QUESTIONS_CORE_QUESTION_H

#include "analysis/passes/results.h"
#include "analysis/scope/scope.h"
#include "base/progress.h"
#include "questions/core/page.h"
#include "schema/rows.h"

/* Each cost has its own queue in the server, so slow requests never hold up quick ones. From
 * CL_COST_SLOW on, a hang-up cancels a request. */
typedef enum {
    CL_COST_NONE,          /* it gets no reader, and never waits */
    CL_COST_QUICK,         /* its work follows the size of a screen */
    CL_COST_BULK,          /* its answer is bounded, but may take megabytes */
    CL_COST_SLOW,          /* its work can follow the size of the profile, as a search's does */
    CL_COST_ATTACHED_VIEW, /* a tile that another viewer draws; no question has it, or the next */
    CL_COST_ATTACHED_SLOW, /* one that it searches, or that waits for a pass */
    CL_COST_WHOLE_MACHINE, /* an export's, which takes its turn itself; no question has it */
    CL_COST_COUNT
} cl_cost;

/* What the operands of a command stand for, apart from those that are options. */
typedef enum {
    CL_ONE_RUN,      /* a profile, or the logs of one run */
    CL_MAYBE_A_RUN,  /* the same, or nothing; the ask then has no profile */
    CL_SEVERAL_RUNS, /* a run each, which the question opens with cl_ask_run */
} cl_operand_use;

typedef struct {
    const char *words; /* after "critline " */
    const char *effect;
} cl_example;

#define CL_EXAMPLES(...) ((const cl_example[]){__VA_ARGS__, {0}})

typedef struct cl_ask cl_ask;

typedef struct {
    const char *summary;             /* a line, in lower case and with no full stop */
    const char *description;         /* what it does, in whole sentences, for a command */
    const cl_option *const *options; /* may be NULL */

    /* A test of several options together, before any run is opened. May be NULL. */
    int (*check)(const cl_arguments *arguments, cl_error *error);

    /* The command, if it has one. */
    const char *command;
    const char *usage;          /* after the command's name; NULL is "INPUT... [OPTION...]" */
    const cl_example *examples; /* the first is shown in the overview */
    cl_operand_use operands;

    /* The route, if it has one. */
    const char *path;      /* under /api/v1/profiles/{profile} */
    const char *operation; /* its id in OpenAPI */
    const char *body_key;  /* makes it a POST, whose body is a JSON object with just this text */
    const cl_option *body_option; /* which takes that text */
    cl_paging paging;
    cl_cost cost;    /* any but CL_COST_NONE */
    bool shows_code; /* only then does a server fill in the ask's `source_root` */

    /* A slow request counts as bulk if its answer is stored: if `pass` has run and there is no
     * scope, or if `is_stored` says so. Either may be NULL. */
    const cl_pass *pass;
    bool (*is_stored)(const cl_ask *ask);
    bool is_quick_if_stored;

    /* The answer. */
    const char *gives; /* its shape, in the notation of docs/api.md */
    const char *media; /* its type, if it has no shape because it is not JSON */
    const char *notes; /* what its members mean, in Markdown; may be NULL */

    /* Finds the answer. NULL with no message in `error` stands for a lack of memory. */
    json_t *(*answer)(const cl_ask *ask, cl_error *error);

    /* Writes an answer that is too long for a tree, after `answer` if there is one. */
    int (*write)(const cl_ask *ask, cl_buffer *out, cl_error *error);

    /* Other forms of the answer. A command that has an `answer` needs `print`, which writes to
     * stdout for a person. `add_csv` goes with CL_CSV_OPTIONS. */
    int (*print)(const cl_ask *ask, cl_error *error);
    void (*add_csv)(const cl_ask *ask, cl_buffer *out);

    /* In place of `answer` and `add_csv`, for CSV that is more than a page of the answer. */
    int (*write_csv)(const cl_ask *ask, cl_buffer *out, cl_error *error);

    /* `print` gives the import's warnings, so they need not go to stderr as well. */
    bool prints_warnings;

    /* Whether the command should exit with the status of a regression, and why. May be NULL. */
    bool (*is_regression)(const cl_ask *ask, cl_error *why);
} cl_question;

/* A run that is open for as long as a visitor has it. */
typedef int cl_run_visitor(void *context, cl_reader *reader, cl_progress *progress,
                           cl_error *error);

struct cl_ask {
    const cl_question *question;
    const cl_arguments *arguments;
    const char *id; /* of the profile in a server */
    const char *name;
    const cl_profile *profile;
    cl_reader *reader;
    cl_progress *progress; /* may be NULL */
    bool wants_remarks;    /* on stderr, about choices that were made for the user */
    bool hides_paths;      /* the answer is for others: its warnings name files without folders */

    const char *source_root; /* a server's, if this client may see the code there; else NULL */
    bool code_is_withheld;   /* the server has one, but not for this client */

    /* Opens another run: by its path for a command, and by its id for a request. */
    int (*open_run)(const cl_ask *ask, const char *name, cl_run_visitor *visit, void *context,
                    cl_error *error);
    void *host; /* for `open_run` */

    /* Set by cl_ask_answer. */
    cl_scope scope;       /* the whole run, unless the question takes the options of a scope */
    cl_interval interval; /* the one that an option names, or one with the id 0 */
    cl_bookmark bookmark;
    json_t *answer;   /* its "warnings", if any, go to a command's stderr */
    cl_numbers nodes; /* these two hold the scope's lists */
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
};

/* Options that questions share. */
extern const cl_option cl_start_option, cl_stop_option, cl_nodes_option, cl_tracks_option;
extern const cl_option cl_interval_option, cl_top_option, cl_csv_option, cl_format_option;
extern const cl_option cl_iterations_option, cl_iteration_option;
extern const cl_option cl_pixels_option, cl_fingerprint_option;

#define CL_WINDOW_OPTIONS \
    &cl_start_option, &cl_stop_option, &cl_iterations_option, &cl_iteration_option
#define CL_SCOPE_OPTIONS CL_WINDOW_OPTIONS, &cl_nodes_option
#define CL_CSV_OPTIONS &cl_csv_option, &cl_format_option

bool cl_is_scope_option(const cl_option *option);

/* The checks that need several options, and no profile. */
int cl_ask_check(const cl_question *question, const cl_arguments *arguments, cl_error *error);

/* The cost of this request, which needs no reader yet. */
cl_cost cl_ask_cost(const cl_ask *ask);

int cl_ask_answer(cl_ask *ask, cl_error *error);

/* Appends the answer in the form that was asked for. `cl_ask_media` gives its type. */
int cl_ask_write(const cl_ask *ask, cl_buffer *out, cl_error *error);
const char *cl_ask_media(const cl_ask *ask);

void cl_ask_free(cl_ask *ask);

/* For the questions themselves. */

bool cl_ask_has_scope(const cl_ask *ask);

/* The scope, with the run's own ends for those that were not given. */
cl_scope cl_ask_window(const cl_ask *ask);

/* How many rows a table of the text form should have. */
size_t cl_ask_top(const cl_ask *ask);

/* The page that a request asked for. A command gets as many items as --top says. */
cl_page cl_ask_page(const cl_ask *ask);

/* Begins to write that page item by item. `head` has the answer's other members, or is NULL. */
cl_list cl_ask_list(const cl_ask *ask, cl_buffer *out, const json_t *head, const char *key);

/* Visits another run, or for NULL the one that was asked about. */
int cl_ask_run(const cl_ask *ask, const char *name, cl_run_visitor *visit, void *context,
               cl_error *error);

#endif
