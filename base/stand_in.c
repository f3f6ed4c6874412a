#include "base/stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list */
static cl_stand_in *stand_ins;

/* The janitor waits for a line, which means that the folder is gone. If the socket closes without
 * one, this process has died. That covers SIGKILL and crashes, which no handler could. */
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
static void try_hiring_janitor(cl_stand_in *stand_in)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return;
    stand_in->janitor = spawn_janitor(stand_in->root.text, ends[0]);
    stand_in->janitor_socket = ends[1];
    close(ends[0]);
    if (!stand_in->janitor)
        close(ends[1]);
}

static void dismiss_janitor(const cl_stand_in *stand_in)
{
    if (!stand_in->janitor)
        return;
    send(stand_in->janitor_socket, "\n", 1, MSG_NOSIGNAL);
    close(stand_in->janitor_socket);
    while (waitpid(stand_in->janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* The root is resolved, so that its files' paths stay the same when a caller resolves them. */
static int make_root(cl_file_path *root, cl_error *error)
{
    cl_file_path parent;
    if (realpath(cl_memory_spill_folder(), parent.text)) {
        *root = cl_file_path_join(strcmp(parent.text, "/") ? parent.text : "/.", "critline-XXXXXX");
        if (mkdtemp(root->text))
            return 0;
    }
    return cl_fail_errno(error, "cannot unpack to %s (choose another folder with --tmpdir)",
                         cl_memory_spill_folder());
}

int cl_stand_in_make(const char *shown, const char *name, cl_stand_in **stand_in, cl_error *error)
{
    cl_stand_in *made = calloc(1, sizeof *made);
    *stand_in = NULL;
    if (!made)
        return cl_fail_memory(error);
    if (make_root(&made->root, error)) {
        free(made);
        return -1;
    }
    made->path = cl_file_path_join(made->root.text, name);
    (void)snprintf(made->shown.text, sizeof made->shown.text, "%s", shown);
    try_hiring_janitor(made);
    pthread_mutex_lock(&lock);
    made->next = stand_ins;
    stand_ins = made;
    pthread_mutex_unlock(&lock);
    *stand_in = made;
    return 0;
}

void cl_stand_in_free(cl_stand_in *stand_in)
{
    if (!stand_in)
        return;
    pthread_mutex_lock(&lock);
    cl_stand_in **link = &stand_ins;
    while (*link != stand_in)
        link = &(*link)->next;
    *link = stand_in->next;
    pthread_mutex_unlock(&lock);
    cl_error ignored;
    cl_folder_remove(stand_in->root.text, &ignored);
    dismiss_janitor(stand_in);
    free(stand_in);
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
    if (!strstr(text, stand_in->root.text))
        return;
    replace_all(text, size, stand_in->path.text, stand_in->shown.text);
    cl_file_path beside = stand_in->shown;
    replace_all(text, size, stand_in->root.text, dirname(beside.text));
}

void cl_stand_in_rename(char *text, size_t size)
{
    pthread_mutex_lock(&lock);
    for (const cl_stand_in *each = stand_ins; each; each = each->next)
        rename_for(each, text, size);
    pthread_mutex_unlock(&lock);
}

cl_file_path cl_shown_path(const char *path)
{
    cl_file_path shown;
    (void)snprintf(shown.text, sizeof shown.text, "%s", path);
    cl_stand_in_rename(shown.text, sizeof shown.text);
    return shown;
}
