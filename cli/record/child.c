#include "cli/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"

enum { SHORTEST_TICK_NS = 10000000, LONGEST_TICK_NS = 999999999, TICK_PART = 100 };

static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* If the program cannot be started, errno goes to `report`. */
static _Noreturn void become(const char *const *command, char *const *settings,
                             const sigset_t *mask, int report)
{
    (void)signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    while (*settings && putenv(*settings) == 0)
        settings++;
    if (!*settings)
        execvp(command[0], (char *const *)command);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

static int wait_passing_signals(pid_t child, const sigset_t *signals, cl_child_watcher watcher,
                                int *status)
{
    int64_t waited = 0;
    pid_t ended;
    while ((ended = waitpid(child, status, WNOHANG)) == 0) {
        watcher.tick(watcher.context, child);
        struct timespec pause = {
            .tv_nsec = CL_MIN(CL_MAX(waited / TICK_PART, SHORTEST_TICK_NS), LONGEST_TICK_NS)};
        waited += pause.tv_nsec;
        siginfo_t sent;
        /* What the terminal sends has reached the child already. */
        if (sigtimedwait(signals, &sent, &pause) > 0 && sent.si_signo != SIGCHLD &&
            (sent.si_code != SI_KERNEL || sent.si_signo == SIGHUP) && sent.si_pid != child)
            kill(child, sent.si_signo);
    }
    /* A signal sent to both processes has ended the program. Discard our copy, so that the profile
     * is still written. */
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
    return ended < 0 ? -1 : 0;
}

int cl_child_run(const char *const *command, char *const *settings, cl_child_watcher watcher,
                 int *status, cl_error *error)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC))
        return cl_fail_errno(error, "cannot run %s", command[0]);
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (size_t i = 0; i < CL_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    (void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status */
    sigprocmask(SIG_BLOCK, &signals, &before);

    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        become(command, settings, &before, report[1]);
    int cause = child < 0 ? errno : 0;
    close(report[1]);
    if (child > 0 && read(report[0], &cause, sizeof cause) < 0)
        cause = errno;
    close(report[0]);
    if (child > 0 && wait_passing_signals(child, &signals, watcher, status) && !cause)
        cause = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return cause ? cl_fail_errno(error, "cannot run %s", command[0]) : 0;
}

void cl_child_end_alike(int status)
{
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the program's */
    (void)signal(WTERMSIG(status), SIG_DFL);
    (void)raise(WTERMSIG(status));
    exit(128 + WTERMSIG(status));
}
