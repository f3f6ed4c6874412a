#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 20 };

/* Returns 0 or an errno. The child gets SIGALRM whatever the parent does with it. */
static int spawn_with(const char *word, const posix_spawn_file_actions_t *actions, pid_t *pid)
{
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
    char *line[] = {"critline", (char *)word, NULL};
    failure = posix_spawn(pid, "/proc/self/exe", actions, &attributes, line, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Neither descriptor may be a standard stream, which the other could overwrite. */
static int spawn(const char *word, int input, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!failure)
        failure = spawn_with(word, &actions, pid);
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

int cl_process_start(const char *word, int input, cl_process *process)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -1;
    keep_ended_children();
    int high_input = fcntl(input, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int high_output = high_input < 0 ? -1 : fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int failure = high_output < 0 ? errno : spawn(word, high_input, high_output, &process->pid);
    if (high_input >= 0)
        close(high_input);
    if (high_output >= 0)
        close(high_output);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return -1;
    }
    process->socket = ends[0];
    return 0;
}

int cl_process_end(cl_process *process)
{
    /* A process that is already dying keeps its own cause. */
    kill(process->pid, SIGKILL);
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(process->socket);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

void cl_process_follow_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "critline");
    /* The parent may have gone before that took effect. */
    if (poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) > 0)
        (void)raise(SIGKILL);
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
        if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, PAUSE_MS) <= 0)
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
