#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* "PID FOLDER": posix_spawn can neither tie a child to its parent nor, in older systems, give it a
 * folder, so the child does both itself. */
#define PARENT_VARIABLE "CRITLINE_PARENT"
#define RUNNING_PROGRAM "/proc/self/exe"

enum { PAUSE_MS = 20, STREAMS = 3 };

/* Where this program was at its start, if there is no /proc to say. */
static struct {
    char path[PATH_MAX];
    struct stat status;
} program;

static void find_program(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    if (access(RUNNING_PROGRAM, F_OK) == 0 || !started_as || !realpath(started_as, program.path) ||
        stat(program.path, &program.status))
        *program.path = '\0';
}

/* NULL if it has been replaced since: another version need not understand this one. */
static const char *program_path(void)
{
    struct stat now;
    if (!*program.path)
        return RUNNING_PROGRAM;
    bool is_same = stat(program.path, &now) == 0 && now.st_dev == program.status.st_dev &&
                   now.st_ino == program.status.st_ino;
    return is_same ? program.path : NULL;
}

int cl_process_begin(void)
{
    find_program();
    const char *told = getenv(PARENT_VARIABLE);
    if (!told)
        return 0;
    char *folder = NULL;
    long parent = strtol(told, &folder, 10);
    /* The parent may have gone before the first call took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent || *folder++ != ' ' ||
        (*folder && chdir(folder)))
        return -1;
    prctl(PR_SET_NAME, "critline");
    return unsetenv(PARENT_VARIABLE);
}

/* Free only the list. Of two values for a name, the first counts. */
static char **environment_of(const cl_process_plan *plan, char *first)
{
    size_t count = 0;
    size_t inherited = 0;
    while (environ && environ[inherited])
        inherited++;
    char **all = calloc(1 + CL_MAX_PROCESS_VARIABLES + inherited + 1, sizeof *all);
    if (!all)
        return NULL;
    all[count++] = first;
    for (size_t i = 0; i < CL_MAX_PROCESS_VARIABLES && plan->variables[i]; i++)
        all[count++] = (char *)plan->variables[i];
    for (size_t i = 0; i < inherited; i++)
        all[count++] = environ[i];
    return all;
}

/* This and the next return 0 or an errno. The child gets SIGALRM whatever the parent does with it.
 */
static int spawn_with(const cl_process_plan *plan, const posix_spawn_file_actions_t *actions,
                      pid_t *pid)
{
    const char *path = program_path();
    if (!path)
        return ESTALE;
    char parent[sizeof PARENT_VARIABLE + 32 + PATH_MAX];
    if (snprintf(parent, sizeof parent, PARENT_VARIABLE "=%ld %s", (long)getpid(),
                 plan->folder ? plan->folder : "") >= (int)sizeof parent)
        return ENAMETOOLONG;
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGALRM);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char **variables = environment_of(plan, parent);
    failure =
        variables ? posix_spawn(pid, path, actions, &attributes, plan->line, variables) : ENOMEM;
    free(variables);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Each descriptor is first copied above the standard streams, or one could overwrite another. */
static int spawn(const cl_process_plan *plan, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    int copies[STREAMS] = {-1, -1, -1};
    for (int i = 0; i < STREAMS && !failure; i++) {
        if (plan->streams[i] < 0)
            continue;
        copies[i] = fcntl(plan->streams[i], F_DUPFD_CLOEXEC, STREAMS);
        failure = copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
    if (!failure)
        failure = spawn_with(plan, &actions, pid);
    for (int i = 0; i < STREAMS; i++) {
        if (copies[i] >= 0)
            close(copies[i]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Whoever started us may have ignored SIGCHLD, and then nobody can learn how a child ended. */
static void keep_ended_children(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        (void)signal(SIGCHLD, SIG_DFL);
}

int cl_process_launch(const cl_process_plan *plan, cl_process *process)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -1;
    cl_process_plan connected = *plan;
    for (int i = 0; i < STREAMS; i++) {
        if (plan->streams[i] == CL_STREAM_TO_PARENT)
            connected.streams[i] = ends[1];
    }
    keep_ended_children();
    int failure = spawn(&connected, &process->pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return -1;
    }
    process->socket = ends[0];
    return 0;
}

int cl_process_start(const char *word, int input, cl_process *process)
{
    cl_process_plan plan = {
        .line = (char *[]){"critline", (char *)word, NULL},
        .streams = {input, CL_STREAM_TO_PARENT, CL_STREAM_INHERITED},
    };
    return cl_process_launch(&plan, process);
}

int cl_process_wait(cl_process *process)
{
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(process->socket);
    return status;
}

int cl_process_end(cl_process *process)
{
    /* A process that is already dying keeps its own cause. */
    kill(process->pid, SIGKILL);
    int status = cl_process_wait(process);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

int cl_process_send(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return -1;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return 0;
}

int cl_process_receive(int socket, void *bytes, size_t size, const cl_progress *progress)
{
    for (size_t done = 0; done < size;) {
        if (cl_progress_cancelled(progress))
            return -1;
        if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, progress ? PAUSE_MS : -1) <=
            0)
            continue;
        ssize_t got = read(socket, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

int cl_process_receive_error(int socket, cl_error *error, const cl_progress *progress)
{
    cl_error sent;
    if (cl_process_receive(socket, &sent, sizeof sent, progress))
        return -1;
    sent.message[sizeof sent.message - 1] = '\0';
    if ((unsigned)sent.code >= CL_ERROR_CODE_COUNT)
        sent.code = CL_INTERNAL_ERROR;
    *error = sent;
    return 0;
}
