#include "server/library/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "server/http/request.h"

/* As the last word, it stands for the paths on the standard input, which are fields. A run may have
 * more of them than a command line can hold. */
#define FILES_WORD "--files-of-a-library"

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

static cl_child_words environment(const cl_child *child)
{
    cl_child_words variables = {0};
    /* Of two values for a name, the first counts. */
    if (child->temporary_folder)
        cl_child_add_word(&variables, "TMPDIR=", child->temporary_folder);
    for (char **variable = environ; *variable; variable++)
        cl_child_add_word(&variables, *variable, "");
    cl_child_add_word(&variables, "CRITLINE_PROGRESS_LINES=", "1");
    cl_child_add_word(&variables, NULL, NULL);
    return variables;
}

/* Between fork and exec, nothing may be allocated. */
pid_t cl_child_spawn(const char *folder, char **line, char **variables, const int streams[3])
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    bool is_set_up =
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && chdir(folder) == 0;
    for (int i = 0; i <= STDERR_FILENO && is_set_up; i++)
        is_set_up = streams[i] < 0 || dup2(streams[i], i) >= 0;
    if (is_set_up)
        execve("/proc/self/exe", line, variables);
    _exit(EXIT_NOT_RUN);
}

static int spawn(const char *folder, char **line, char **variables, int files, cl_child *child,
                 cl_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return cl_fail_errno(error, "cannot start the %s", child->job);
    child->pid = cl_child_spawn(folder, line, variables, (int[]){files, ends[1], ends[1]});
    child->output = ends[0];
    int result = child->pid < 0 ? cl_fail_errno(error, "cannot start the %s", child->job) : 0;
    close(ends[1]);
    if (result)
        close(ends[0]);
    return result;
}

int cl_child_launch(const char *folder, cl_child_words *line, int input, cl_child *child,
                    cl_error *error)
{
    cl_child_add_word(line, NULL, NULL);
    cl_child_words variables = environment(child);
    int result = line->failed || variables.failed
                     ? cl_fail_memory(error)
                     : spawn(folder, line->list.items, variables.list.items, input, child, error);
    cl_child_free_words(&variables);
    return result;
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

static void take_line(const char *line, cl_progress *progress, cl_error *error)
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
    }
}

/* Returns whether the output has ended. */
static bool read_lines(int output, cl_progress *progress, cl_error *error)
{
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
                take_line(line, progress, error);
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
    if (!read_lines(child->output, progress, error))
        kill(child->pid, SIGKILL);
    close(child->output);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0) {
        if (errno != EINTR)
            return cl_fail_errno(error, "cannot wait for the %s", child->job);
    }
    if (WIFSIGNALED(status))
        return cl_fail(error, "the %s was ended by a signal: %s", child->job,
                       strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? 0 : -1;
}
