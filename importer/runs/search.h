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
    bool has_time_gap;      /* it joined its group though their times do not meet */

    size_t run; /* its place in the list of runs, plus 1; or 0 */
} runs_file;

typedef struct {
    const cl_run_search *options;
    cl_examined *examined;
    cl_containers *containers;
    CL_VEC(runs_file) files;
    cl_intern folders;
    cl_map seats; /* which ranks, or processes, each group has */
} runs_search;

/* examine.c. Facts last until the end of the next search. NULL means that there is no memory. */
void runs_begin_examining(cl_examined *examined);
void runs_end_examining(cl_examined *examined);
runs_facts *runs_examine(cl_examined *examined, const char *path, const struct stat *file);
runs_facts *runs_note_problem(cl_examined *examined, const char *path, const cl_error *problem);
void runs_probe_end(runs_facts *facts, bool only_if_quick);

/* walk.c */
int runs_walk(runs_search *search, const char *const *paths, size_t count, cl_error *error);

/* kinship.c: whether two logs are of one job. Only RUNS_APART sets the reason. */
typedef enum { RUNS_APART, RUNS_POSSIBLE, RUNS_SIMULTANEOUS } runs_kinship;
runs_kinship runs_judge(const runs_file *a, const runs_file *b, cl_error *reason);

/* The part of that which needs no times, and so reads nothing. */
bool runs_may_be_kin(const runs_file *a, const runs_file *b);

/* When it starts on a clock that other logs may share, or 0. */
int64_t runs_shared_start(const runs_file *file);

/* How many ranks it says that its job has, or 0. */
int64_t runs_job_size(const runs_file *file);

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
