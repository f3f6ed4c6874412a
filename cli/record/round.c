#include "cli/record/round.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/text_file.h"
#include "cli/input/importing.h"
#include "cli/record/recording.h"
#include "schema/writer.h"

static cl_file_path path_of(const cl_round *round, const char *ending)
{
    char name[64];
    (void)snprintf(name, sizeof name, "round-%" PRId64 ".%s", round->number, ending);
    return cl_file_path_join(round->folder, name);
}

/* The description doubles as the selection file. It holds the program's date, so that rounds are
 * recorded again after a rebuild. */
static void describe_round(const cl_round *round, cl_buffer *text)
{
    cl_buffer_add_text(text, "# critline refine ran");
    for (const char *const *word = round->command; *word; word++) {
        struct stat about;
        cl_buffer_add_text(text, " ");
        cl_text_add_json(text, *word);
        if (!stat(*word, &about) && S_ISREG(about.st_mode) && about.st_mode & S_IXUSR)
            cl_buffer_printf(text, " (of %" PRId64 ".%09ld)", (int64_t)about.st_mtim.tv_sec,
                             about.st_mtim.tv_nsec);
    }
    cl_buffer_printf(text, "\n%s",
                     round->names ? round->names
                                  : "SCOREP_REGION_NAMES_BEGIN\nSCOREP_REGION_NAMES_END\n");
}

static const char NOTHING_RAN[] = "# none of these ran\n";

static bool file_holds(const char *path, const char *text, const char *ending)
{
    cl_buffer content = {0};
    cl_error ignored;
    const char *stored = cl_text_file_read(path, strlen(text) + strlen(ending), &content, &ignored);
    bool is_same = stored && cl_scan_text(&stored, text) && strcmp(stored, ending) == 0;
    cl_buffer_free(&content);
    return is_same;
}

static int run_program(const cl_round *round, const char *logs, cl_error *error)
{
    cl_function_rules rules = {0};
    for (const char *name = round->names; name && *name; name = strchr(name, '\n') + 1)
        cl_function_rules_add_name(&rules, name);
    cl_recording recording = {
        .command = round->command,
        .folder = logs,
        .functions = round->names ? &rules : NULL,
        .quiet = round->number > 1 || cl_option_given(round->arguments, &cl_quiet_option),
    };
    int ending = 0;
    int status = cl_record(&recording, &ending, error);
    cl_function_rules_free(&rules);
    if (!status && WIFSIGNALED(ending))
        return cl_fail(error, "%s was ended by a signal: %s", round->command[0],
                       strsignal(WTERMSIG(ending)));
    if (!status && ending)
        return cl_fail(error, "%s ended with status %d", round->command[0], WEXITSTATUS(ending));
    return status;
}

static int remove_file(const char *path, cl_error *error)
{
    return unlink(path) && errno != ENOENT ? cl_fail_errno(error, "%s", path) : 0;
}

static int record_round(cl_round *round, cl_buffer *text, cl_error *error)
{
    cl_file_path logs = path_of(round, "logs");
    cl_file_path note = path_of(round, "txt");
    if (cl_check_replaceable(round->profile.text, error) || remove_file(note.text, error) ||
        remove_file(round->profile.text, error) || cl_folder_remove(logs.text, error) ||
        run_program(round, logs.text, error))
        return -1;
    if (cl_recording_has_events(logs.text)) {
        if (cl_import_paths(round->arguments, &(const char *){logs.text}, 1, round->profile.text,
                            error))
            return -1;
    } else if (round->number == 1) {
        return cl_fail(error, "nothing was recorded. That takes a dynamically linked program built "
                              "with -finstrument-functions, and a selected function that runs");
    } else {
        *round->profile.text = '\0';
        cl_buffer_add_text(text, NOTHING_RAN);
    }
    return cl_folder_remove(logs.text, error) || cl_file_write(note.text, text, error) ? -1 : 0;
}

int cl_round_get(cl_round *round, cl_error *error)
{
    cl_buffer text = {0};
    describe_round(round, &text);
    const char *wanted = cl_buffer_text(&text);
    if (!wanted) {
        cl_buffer_free(&text);
        return cl_fail_memory(error);
    }
    cl_file_path note = path_of(round, "txt");
    bool was_empty = file_holds(note.text, wanted, NOTHING_RAN);
    round->profile = was_empty ? (cl_file_path){""} : path_of(round, "db");
    round->was_kept =
        was_empty || (file_holds(note.text, wanted, "") && !access(round->profile.text, R_OK));
    int status = round->was_kept ? 0 : record_round(round, &text, error);
    cl_buffer_free(&text);
    return status;
}
