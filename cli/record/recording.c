#include "cli/record/recording.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/terminal.h"
#include "cli/record/child.h"
#include "cli/record/libgomp.h"
#include "cli/record/watch.h"
#include "importer/recording/recording.h"
#include "recorder/ranks.h"

#define LIBRARY "libcritline-record.so"

/* Looks for the recorder in the build tree, in an installation that has been moved, and where it
 * was installed. */
static int find_library(cl_file_path *library, cl_error *error)
{
    cl_file_path own = cl_own_folder();
    cl_file_path moved = cl_file_path_join(own.text, "../lib/critline");
    const char *folders[] = {own.text, moved.text, PKGLIBDIR};
    for (size_t i = 0; i < CL_COUNT(folders); i++) {
        if (realpath(cl_file_path_join(folders[i], LIBRARY).text, library->text))
            return strpbrk(library->text, " :")
                       ? cl_fail(error, "%s: LD_PRELOAD cannot name a path with a space or a colon",
                                 library->text)
                       : 0;
    }
    return cl_fail(error, "cannot find " LIBRARY " in %s or %s", own.text, PKGLIBDIR);
}

static int is_log(const struct dirent *entry)
{
    return fnmatch("process-*.crl", entry->d_name, 0) == 0;
}

/* Ranks that each run `critline record` share the folder, so each minds only its own log. */
static bool holds_earlier_run(const char *folder)
{
    cl_rec_rank place = cl_rec_own_rank();
    if (place.count > 1) {
        char path[PATH_MAX + 32];
        snprintf(path, sizeof path, CL_REC_LOG_NAME, folder, (unsigned)place.rank);
        return access(path, F_OK) == 0;
    }
    DIR *listing = opendir(folder);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) && !is_log(entry))
        continue;
    if (listing)
        closedir(listing);
    return entry != NULL;
}

static int write_rules(const char *folder, const cl_function_rules *rules, cl_error *error)
{
    cl_file_path path = cl_file_path_join(folder, CL_REC_RULES_NAME);
    if (!rules)
        return unlink(path.text) && errno != ENOENT ? cl_fail_errno(error, "%s", path.text) : 0;
    return cl_file_write(path.text, &rules->lines, error);
}

static int prepare_folder(const cl_recording *recording, cl_file_path *folder, cl_error *error)
{
    if (cl_folder_make(recording->folder) || !realpath(recording->folder, folder->text) ||
        access(folder->text, W_OK | X_OK))
        return cl_fail_errno(error, "%s: cannot hold the logs", recording->folder);
    if (holds_earlier_run(folder->text))
        return cl_fail(error,
                       "%s holds the logs of an earlier run; remove them or name another folder",
                       recording->folder);
    return write_rules(folder->text, recording->functions, error);
}

/* Leaves the empty path if the program is to keep its own runtime. */
static int choose_runtime(const cl_recording *recording, cl_file_path *libomp, cl_error *error)
{
    *libomp = recording->runtime == CL_RUNTIME_OWN ? (cl_file_path){""} : cl_find_libomp();
    if (recording->runtime == CL_RUNTIME_LLVM && !*libomp->text)
        return cl_fail(error, "cannot find LLVM's libomp; install it (Debian's libomp5-19), or put "
                              "its folder in LD_LIBRARY_PATH");
    if (recording->runtime != CL_RUNTIME_AUTO)
        return 0;
    const char *program = cl_libomp_stands_in_for(libomp->text, recording->command);
    if (!program)
        *libomp->text = '\0';
    else if (!recording->quiet)
        cl_tell("%s runs on %s, because libgomp tells tools nothing; --runtime own keeps libgomp",
                program, libomp->text);
    return 0;
}

/* Appends a colon and what the variable holds, if it holds anything. */
static void add_inherited(cl_buffer *setting, const char *variable)
{
    const char *value = getenv(variable);
    if (value && *value)
        cl_buffer_printf(setting, ":%s", value);
}

/* Without the library that lies beside the recorder, only the lines of constructs suffer. */
static void add_stand_in(cl_buffer *preload, const cl_file_path *recorder,
                         const cl_file_path *libomp)
{
    cl_file_path folder = *recorder;
    cl_file_path outlined = cl_file_path_join(dirname(folder.text), "libcritline-outlined.so");
    if (access(outlined.text, R_OK) == 0)
        cl_buffer_printf(preload, ":%s", outlined.text);
    cl_buffer_printf(preload, ":%s", libomp->text);
}

static int run_watched(const char *const *command, char *const *settings, const char *folder,
                       int *status, cl_error *error)
{
    cl_watch watch = {.folder = folder};
    int result =
        cl_child_run(command, settings, (cl_child_watcher){cl_watch_look, &watch}, status, error);
    if (!result && cl_is_launcher(*command))
        cl_watch_end_remote_ranks(&watch);
    cl_watch_free(&watch);
    return result;
}

int cl_record(const cl_recording *recording, int *status, cl_error *error)
{
    cl_file_path library;
    cl_file_path libomp;
    cl_file_path folder;
    if (find_library(&library, error) || choose_runtime(recording, &libomp, error) ||
        prepare_folder(recording, &folder, error))
        return -1;

    cl_buffer preload = {0};
    cl_buffer_printf(&preload, "LD_PRELOAD=%s", library.text);
    if (*libomp.text)
        add_stand_in(&preload, &library, &libomp);
    add_inherited(&preload, "LD_PRELOAD");
    cl_buffer logs = {0};
    cl_buffer_printf(&logs, CL_REC_FOLDER_VARIABLE "=%s", folder.text);
    cl_buffer sanitizer = {0}; /* ASan refuses to start if it is not the first library */
    cl_buffer_add_text(&sanitizer, "ASAN_OPTIONS=verify_asan_link_order=0");
    add_inherited(&sanitizer, "ASAN_OPTIONS");

    char *settings[] = {(char *)cl_buffer_text(&preload), (char *)cl_buffer_text(&logs),
                        (char *)cl_buffer_text(&sanitizer), "OMP_TOOL=enabled", NULL};
    int result = preload.failed || logs.failed || sanitizer.failed
                     ? cl_fail_memory(error)
                     : run_watched(recording->command, settings, folder.text, status, error);
    cl_buffer_free(&preload);
    cl_buffer_free(&logs);
    cl_buffer_free(&sanitizer);
    return result;
}

/* Whether the log has any events, which follow its header of one page. */
static bool examine_log(const char *path, cl_warnings *troubles)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    cl_rec_header header;
    if (cl_read_at(fd, &header, sizeof header, 0) == 0)
        cl_recording_explain(&header, troubles);
    bool has_chunks = lseek(fd, 0, SEEK_END) > sysconf(_SC_PAGESIZE);
    close(fd);
    return has_chunks;
}

static void tell_troubles(const cl_warnings *troubles)
{
    for (size_t i = 0; i < troubles->list.count; i++)
        cl_tell("%s [%s]", troubles->list.items[i].message, troubles->list.items[i].code);
}

void cl_recording_tell_troubles(const char *folder, unsigned node)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, CL_REC_LOG_NAME, folder, node);
    cl_warnings troubles = {0};
    examine_log(path, &troubles);
    tell_troubles(&troubles);
    cl_warnings_free(&troubles);
}

bool cl_recording_has_events(const char *folder)
{
    cl_warnings troubles = {0};
    bool found = false;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));)
        found =
            is_log(entry) && examine_log(cl_file_path_join(folder, entry->d_name).text, &troubles);
    if (listing)
        closedir(listing);
    if (!found)
        tell_troubles(&troubles);
    cl_warnings_free(&troubles);
    return found;
}
