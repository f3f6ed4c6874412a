#include "base/stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"

/* All stand-ins lie in one folder, so that thousands of them need only one janitor: a process that
 * deletes the folder if this one is killed. The folder exists while any stand-in does. */
static struct {
    cl_file_path path;
    pid_t janitor; /* or 0 */
    int janitor_socket;
    CL_VEC(cl_stand_in *) stand_ins; /* by number less 1; NULL for those that are gone */
    size_t alive;
} yard;

/* It guards the yard. Setting an error takes it too, so none may be set while it is held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The janitor waits for a line, which means that the folder is gone. If the socket closes without
 * one, it deletes the folder. That covers SIGKILL and crashes, which no handler could. */
static pid_t spawn_janitor(const char *folder, int socket)
{
    char *words[] = {
        "sh",           "-c", "read -r line || exec rm -rf -- \"$1\"", "critline-janitor",
        (char *)folder, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&files))
        return 0;
    pid_t janitor = 0;
    if (posix_spawnattr_init(&attributes) == 0) {
        /* In a process group of its own, it outlives a Ctrl-C. */
        if (posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) ||
            posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO) ||
            posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ||
            posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) ||
            posix_spawn(&janitor, "/bin/sh", &files, &attributes, words, environ))
            janitor = 0;
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&files);
    return janitor;
}

/* Without a janitor, the folder is still deleted on every orderly way out. */
static void try_hiring_janitor(void)
{
    int ends[2];
    yard.janitor = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return;
    yard.janitor = spawn_janitor(yard.path.text, ends[0]);
    yard.janitor_socket = ends[1];
    close(ends[0]);
    if (!yard.janitor)
        close(ends[1]);
}

/* The path is resolved, so that its files' paths stay the same when a caller resolves them. Returns
 * 0, or -1 with errno set. */
static int open_yard(void)
{
    cl_file_path parent;
    if (!realpath(cl_memory_spill_folder(), parent.text))
        return -1;
    yard.path = cl_file_path_join(strcmp(parent.text, "/") ? parent.text : "/.", "critline-XXXXXX");
    if (!mkdtemp(yard.path.text))
        return -1;
    try_hiring_janitor();
    return 0;
}

/* What this process could not delete, as when it ran out of descriptors, is left to the janitor. */
static void close_yard(void)
{
    bool is_gone = rmdir(yard.path.text) == 0;
    cl_vec_free(&yard.stand_ins);
    if (!yard.janitor)
        return;
    if (is_gone)
        send(yard.janitor_socket, "\n", 1, MSG_NOSIGNAL);
    close(yard.janitor_socket);
    while (waitpid(yard.janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* Gives it a number and a root. Returns 0, or the errno of the failure. */
static int enter_yard(cl_stand_in *stand_in, const char *name)
{
    if (!yard.alive && open_yard())
        return errno;
    char number[16];
    stand_in->number = (uint32_t)yard.stand_ins.count + 1;
    (void)snprintf(number, sizeof number, "%08" PRIx32, stand_in->number);
    stand_in->root = cl_file_path_join(yard.path.text, number);
    stand_in->path = cl_file_path_join(stand_in->root.text, name);
    int failure = cl_vec_push(&yard.stand_ins, NULL) ? ENOMEM : 0;
    if (!failure && mkdir(stand_in->root.text, 0700))
        failure = errno;
    if (!failure) {
        *cl_vec_last(&yard.stand_ins) = stand_in;
        yard.alive++;
    } else if (!yard.alive) {
        close_yard();
    }
    return failure;
}

int cl_stand_in_fail_to_write(cl_error *error)
{
    return cl_fail_errno(error, "cannot unpack to %s (choose another folder with --tmpdir)",
                         cl_memory_spill_folder());
}

int cl_stand_in_make(const char *shown, const char *name, cl_stand_in **stand_in, cl_error *error)
{
    cl_stand_in *made = calloc(1, sizeof *made);
    *stand_in = NULL;
    if (!made)
        return cl_fail_memory(error);
    (void)snprintf(made->shown.text, sizeof made->shown.text, "%s", shown);
    pthread_mutex_lock(&lock);
    int failure = enter_yard(made, name);
    pthread_mutex_unlock(&lock);
    if (failure) {
        free(made);
        errno = failure;
        return cl_stand_in_fail_to_write(error);
    }
    *stand_in = made;
    return 0;
}

void cl_stand_in_free(cl_stand_in *stand_in)
{
    if (!stand_in)
        return;
    cl_error ignored;
    cl_folder_remove(stand_in->root.text, &ignored);
    pthread_mutex_lock(&lock);
    yard.stand_ins.items[stand_in->number - 1] = NULL;
    if (!--yard.alive)
        close_yard();
    pthread_mutex_unlock(&lock);
    free(stand_in);
}

/* The stand-in whose root the text starts with, or NULL. */
static const cl_stand_in *stand_in_at(const char *text)
{
    size_t length = strlen(yard.path.text);
    if (strncmp(text, yard.path.text, length) != 0 || text[length] != '/')
        return NULL;
    unsigned long number = strtoul(text + length + 1, NULL, 16);
    return number && number <= yard.stand_ins.count ? yard.stand_ins.items[number - 1] : NULL;
}

uint32_t cl_stand_in_number(const char *path)
{
    pthread_mutex_lock(&lock);
    const cl_stand_in *stand_in = stand_in_at(path);
    uint32_t number = stand_in ? stand_in->number : 0;
    pthread_mutex_unlock(&lock);
    return number;
}

/* What does not fit in `size` bytes is cut off. */
static void replace_all(char *text, size_t size, const char *old, const char *new)
{
    size_t old_length = strlen(old);
    for (char *at = text; old_length && (at = strstr(at, old));) {
        size_t room = size - 1 - (size_t)(at - text);
        size_t new_length = strnlen(new, room);
        size_t rest = strnlen(at + old_length, room - new_length);
        memmove(at + new_length, at + old_length, rest);
        memcpy(at, new, new_length);
        at += new_length;
        at[rest] = '\0';
    }
}

static void rename_for(const cl_stand_in *stand_in, char *text, size_t size)
{
    replace_all(text, size, stand_in->path.text, stand_in->shown.text);
    cl_file_path beside = stand_in->shown;
    replace_all(text, size, stand_in->root.text, dirname(beside.text));
}

void cl_stand_in_rename(char *text, size_t size)
{
    pthread_mutex_lock(&lock);
    for (char *at = text; yard.alive && *at && (at = strstr(at, yard.path.text)); at++) {
        const cl_stand_in *stand_in = stand_in_at(at);
        if (stand_in)
            rename_for(stand_in, at, size - (size_t)(at - text));
    }
    pthread_mutex_unlock(&lock);
}

cl_file_path cl_shown_path(const char *path)
{
    cl_file_path shown;
    (void)snprintf(shown.text, sizeof shown.text, "%s", path);
    cl_stand_in_rename(shown.text, sizeof shown.text);
    return shown;
}
