/* search.h: the steps of cl_runs_find. The walk lists the files, and has each examined. The logs
 * among them are grouped, each group is made a run, and the runs are named. */
#ifndef CRITLINE_IMPORTER_RUNS_SEARCH_H
#define CRITLINE_IMPORTER_RUNS_SEARCH_H

#include <sys/stat.h>

#include "base/intern.h"
#include "base/map.h"
#include "importer/inputs.h"
#include "importer/runs/runs.h"

typedef enum { RUNS_USELESS, RUNS_LOG, RUNS_SUPPLEMENT, RUNS_PROFILE } runs_sort;

/* What a file's content says. It belongs to a cl_examined. */
typedef struct {
    runs_sort sort;
    cl_log log;       /* an archive's header is that of its first node */
    cl_paths members; /* of an archive */
    char *problem;    /* or NULL; it names the file */
    uint64_t stamp;   /* differs once the file has changed; 0 if it must be examined anyway */
    bool was_probed_quickly;
    bool is_container; /* this and the next are of useless files */
    bool is_foreign;   /* `problem` names its format */
} runs_facts;

/* The ranks of a job start their traces within this many nanoseconds of each other, as a rule. */
#define RUNS_START_SPREAD INT64_C(2000000000)

/* Where a trace stands among those of its rank in its folder, in order of time. */
typedef struct {
    size_t place, count;
    int64_t since_first;
    int64_t span; /* from the first start to the last, or 0 if they share no clock */
} runs_capture;

/* Why a trace may not belong with the first of its group. */
typedef enum {
    RUNS_NO_DOUBT,
    RUNS_DOUBT_GAP,
    RUNS_DOUBT_CLOCKS,
    RUNS_DOUBT_PATHS,
    RUNS_DOUBT_RANKS,
    RUNS_DOUBT_RIVAL,
} runs_doubt;

/* A file that matters to this search. */
typedef struct runs_file {
    runs_facts *facts;
    size_t order;    /* of finding */
    size_t operand;  /* which of the paths led to it */
    uint32_t folder; /* its number in the search's `folders` */
    bool is_named;
    bool is_nested;
    bool is_folder; /* one that holds no logs, or cannot be read */

    /* A group is a list of logs, and its first stands for it. */
    int64_t rank; /* or -1 */
    bool is_named_rank;
    bool is_copy; /* of an earlier log of its group */
    struct runs_file *first, *next;
    struct runs_file *last; /* this and the next are set in the first */
    size_t size;            /* without copies */

    /* These are set only in traces that have a rank. */
    uint64_t name_pattern;
    runs_capture capture;
    runs_doubt doubt;

    size_t run; /* its place in the list of runs, plus 1; or 0 */
} runs_file;

typedef struct {
    const cl_run_search *options;
    cl_examined *examined;
    cl_containers *containers;
    CL_VEC(runs_file) files;
    cl_intern folders;
    cl_map seats;      /* which ranks, or processes, each group has */
    char *passed_over; /* as in cl_runs */
    int looked_at;     /* how many files were tried in order to set that */
} runs_search;

/* examine.c. Facts last until the end of the next search. NULL means that there is no memory. */
void runs_begin_examining(cl_examined *examined);
void runs_end_examining(cl_examined *examined);
runs_facts *runs_examine(cl_examined *examined, const char *path, const struct stat *file);
runs_facts *runs_note_problem(cl_examined *examined, const char *path, const cl_error *problem);
void runs_probe_end(runs_facts *facts, bool only_if_quick);

/* walk.c */
int runs_walk(runs_search *search, const char *const *paths, size_t count, cl_error *error);

/* passed_over.c */
void runs_note_passed_over(runs_search *search, const char *folder);

/* kinship.c: whether two logs are of one job. The two lowest answers set the reason. */
typedef enum { RUNS_APART, RUNS_UNLIKELY, RUNS_POSSIBLE, RUNS_SIMULTANEOUS } runs_kinship;
runs_kinship runs_judge(const runs_file *a, const runs_file *b, cl_error *reason);

/* The part of that which needs no times, and so reads nothing. */
bool runs_may_be_kin(const runs_file *a, const runs_file *b);

/* When it starts on a clock that other logs may share, or 0. */
int64_t runs_shared_start(const runs_file *file);

/* How many ranks it says that its job has, or 0. */
int64_t runs_job_size(const runs_file *file);

bool runs_are_of_one_host(const runs_file *a, const runs_file *b);

/* The next four take traces. Times compare if they are on the wall clock, or on one host's. */
bool runs_times_compare(const runs_file *a, const runs_file *b);
bool runs_are_on_different_clocks(const runs_file *a, const runs_file *b);

/* From the end of one to the start of the other, or 0 if they overlap. */
int64_t runs_time_gap(const runs_file *a, const runs_file *b);

/* Whether two of one rank were written at once by jobs that look alike. */
bool runs_are_rivals(const runs_file *a, const runs_file *b);

/* pairing.c. Names pair if they differ only in the rank. They conflict if both have the word for
 * it, and differ in more. */
bool runs_names_pair(const runs_file *a, const runs_file *b);
bool runs_names_conflict(const runs_file *a, const runs_file *b);

/* Whether the paths of their folders differ in one part at most, as those of a job's hosts do. */
bool runs_folders_pair(const runs_search *search, const runs_file *a, const runs_file *b);

/* Whether their ranks have as many captures, at the same intervals, and these two correspond. */
bool runs_captures_pair(const runs_file *a, const runs_file *b);

/* Of traces in order of folder, rank and start: how many have the first one's folder and rank. */
size_t runs_count_captures(runs_file *const *logs, size_t count);
void runs_number_captures(runs_file *const *logs, size_t count);

/* doubts.c. Rivals are looked for once every group has its other doubts. */
void runs_find_doubts(runs_file *first);
void runs_find_rivals(runs_file *const *captures, size_t count);
const runs_file *runs_doubted_log(const runs_file *first); /* or NULL */
void runs_say_doubt(const runs_file *log, cl_error *reason);

/* group.c. Afterwards each log has a `first`, unless it is cut in its header. */
int runs_group(runs_search *search, cl_error *error);

/* A log of group `b` whose rank or process group `a` has too, or NULL. */
const runs_file *runs_shared_seat(const runs_search *search, const runs_file *a,
                                  const runs_file *b);

/* wording.c. Both take the first logs of groups. */
void runs_say_why_grouped(const runs_file *first, cl_buffer *out);
void runs_say_why_parted(const runs_search *search, const runs_file *a, const runs_file *b,
                         cl_error *reason);

/* titles.c. Returns 0, or -1 if there is no memory. */
int runs_give_titles(cl_runs *runs);

static inline const cl_log_header *runs_header(const runs_file *file)
{
    return &file->facts->log.header;
}

static inline const char *runs_path(const runs_file *file)
{
    return file->facts->log.path;
}

#endif
