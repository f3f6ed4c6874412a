#include "server/library/child.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "server/http/request.h"

/* As the last word, it stands for the paths on the standard input, which are fields. A run may have
 * more of them than a command line can hold. */
#define FILES_WORD "--files-of-a-library"

/* A child that has this set writes lines for its parent to read, in place of a progress bar. */
#define LINES_VARIABLE "CRITLINE_PROGRESS_LINES"
#define REFUSAL_LINE "refused"

enum { PAUSE_MS = 100, STEPS = 10000, MAX_STAGES = 64, STAGE_SIZE = 64, EXIT_NOT_RUN = 127 };

void cl_child_add_word(cl_child_words *all, const char *start, const char *rest)
{
    char *word = NULL;
    if (start && asprintf(&word, "%s%s", start, rest) < 0) {
        all->failed = true;
    } else if (cl_vec_push(&all->list, word)) {
        free(word);
        all->failed = true;
    }
}

void cl_child_add_number(cl_child_words *all, const char *option, int64_t value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%lld", (long long)value);
    if (value)
        cl_child_add_word(all, option, text);
}

void cl_child_free_words(cl_child_words *all)
{
    for (size_t i = 0; i < all->list.count; i++)
        free(all->list.items[i]);
    cl_vec_free(&all->list);
}

static cl_child_words command_line(const cl_library_options *options, const char *profile)
{
    cl_child_words line = {0};
    cl_child_add_word(&line, "critline", "");
    cl_child_add_word(&line, "import", "");
    cl_child_add_word(&line, "--quiet", "");
    cl_child_add_word(&line, "--one-run", "");
    cl_child_add_word(&line, "--output=", profile);
    cl_child_add_word(&line, "--clock=", options->clock == CL_CLOCK_RAW ? "raw" : "aligned");
    cl_child_add_number(&line, "--jobs=", options->jobs);
    cl_child_add_number(&line, "--memory=", options->memory);
    char spill[PATH_MAX];
    if (options->spill_folder && realpath(options->spill_folder, spill))
        cl_child_add_word(&line, "--tmpdir=", spill);
    cl_child_add_word(&line, FILES_WORD, "");
    return line;
}

int cl_child_launch(const char *folder, cl_child_words *line, int input, cl_child *child,
                    cl_error *error)
{
    cl_child_add_word(line, NULL, NULL);
    if (line->failed)
        return cl_fail_memory(error);
    cl_process_plan plan = {
        .line = line->list.items,
        .folder = folder,
        .streams = {input, CL_STREAM_TO_PARENT, CL_STREAM_TO_PARENT},
        .variables = {LINES_VARIABLE "=1"},
    };
    char temporary[sizeof "TMPDIR=" + PATH_MAX];
    if (child->temporary_folder) {
        (void)snprintf(temporary, sizeof temporary, "TMPDIR=%s", child->temporary_folder);
        plan.variables[1] = temporary;
    }
    if (cl_process_launch(&plan, &child->process))
        return cl_fail_errno(error, "cannot start the %s", child->job);
    return 0;
}

int cl_child_start(const cl_library_options *options, const cl_source *run, const char *profile,
                   cl_child *child, cl_error *error)
{
    int files = memfd_create("files", MFD_CLOEXEC);
    if (files < 0 || cl_write_at(files, run->files.bytes, run->files.size, 0)) {
        cl_error_set_errno(error, "cannot start the import");
        if (files >= 0)
            close(files);
        return -1;
    }
    cl_child_words line = command_line(options, profile);
    *child = (cl_child){.job = "import"};
    int result = cl_child_launch(options->folder, &line, files, child, error);
    close(files);
    cl_child_free_words(&line);
    return result;
}

int cl_child_run_words(char **given, int (*run)(char **line))
{
    size_t count = 0;
    while (given[count])
        count++;
    if (!count || strcmp(given[count - 1], FILES_WORD) != 0)
        return run(given);
    cl_child_words line = {0};
    for (size_t i = 0; i + 1 < count; i++)
        cl_child_add_word(&line, given[i], "");
    char *file = NULL;
    size_t room = 0;
    while (getdelim(&file, &room, '\0', stdin) > 0)
        cl_child_add_word(&line, *file == '-' ? "./" : "", file);
    free(file);
    cl_child_add_word(&line, NULL, NULL);
    int status = line.failed || !feof(stdin) ? EXIT_NOT_RUN : run(line.list.items);
    cl_child_free_words(&line);
    return status;
}

void cl_child_tell_fault(const cl_error *error)
{
    if (getenv(LINES_VARIABLE) && error->code != CL_INTERNAL_ERROR && error->code != CL_DAMAGED)
        fputs(REFUSAL_LINE "\n", stderr);
}

/* A cl_progress keeps a pointer to its stage, so each distinct text is copied once and never freed.
 */
static const char *lasting_stage(const char *stage)
{
    static char known[MAX_STAGES][STAGE_SIZE];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *found = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_STAGES && !found; i++) {
        if (!*known[i])
            (void)snprintf(known[i], STAGE_SIZE, "%.63s", stage);
        if (strncmp(known[i], stage, STAGE_SIZE - 1) == 0)
            found = known[i];
    }
    pthread_mutex_unlock(&lock);
    return found ? found : "working";
}

static void take_line(cl_child *child, const char *line, cl_progress *progress, cl_error *error)
{
    if (cl_scan_text(&line, "progress ")) {
        char *stage = NULL;
        double fraction = strtod(line, &stage);
        if (fraction >= 0 && fraction <= 1 && *stage == ' ') {
            progress->done = (int64_t)(fraction * STEPS);
            cl_progress_stage(progress, lasting_stage(stage + 1));
        }
    } else if (cl_scan_text(&line, "critline: ") && !cl_scan_text(&line, "warning: ")) {
        cl_error_set(error, "%s", line);
    } else if (strcmp(line, REFUSAL_LINE) == 0) {
        child->has_refused = true;
    }
}

/* Returns whether the output has ended. */
static bool read_lines(cl_child *child, cl_progress *progress, cl_error *error)
{
    int output = child->process.socket;
    char line[sizeof error->message];
    size_t used = 0;
    while (!cl_progress_cancelled(progress)) {
        if (poll(&(struct pollfd){.fd = output, .events = POLLIN}, 1, PAUSE_MS) <= 0)
            continue;
        char piece[PIPE_BUF];
        ssize_t size = read(output, piece, sizeof piece);
        if (size == 0 || (size < 0 && errno != EINTR))
            return size == 0;
        for (ssize_t i = 0; i < size; i++) {
            if (piece[i] == '\n') {
                line[used] = '\0';
                take_line(child, line, progress, error);
                used = 0;
            } else if (used < sizeof line - 1) {
                line[used++] = piece[i];
            }
        }
    }
    return false;
}

int cl_child_follow(cl_child *child, cl_progress *progress, cl_error *error)
{
    cl_error_set(error, "the %s could not be run", child->job);
    cl_progress_begin(progress, STEPS);
    cl_progress_stage(progress, "starting");
    if (!read_lines(child, progress, error))
        kill(child->process.pid, SIGKILL);
    int status = cl_process_wait(&child->process);
    if (WIFSIGNALED(status))
        return cl_fail(error, "the %s was ended by a signal: %s", child->job,
                       strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? 0 : -1;
}
