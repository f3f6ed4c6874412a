/* recording.h: runs a program under the recorder, leaving its logs in a folder. */
#ifndef CRITLINE_CLI_RECORD_RECORDING_H
#define CRITLINE_CLI_RECORD_RECORDING_H

#include "cli/record/selection_file.h"

/* What to do with a program that is linked against libgomp. */
typedef enum { CL_RUNTIME_AUTO, CL_RUNTIME_OWN, CL_RUNTIME_LLVM } cl_runtime_choice;

typedef struct {
    const char *const *command;         /* ends with NULL */
    const char *folder;                 /* made if absent; it must hold no earlier run's logs */
    const cl_function_rules *functions; /* NULL for all; see cl_function_rules_add_name */
    cl_runtime_choice runtime;
    bool quiet;
} cl_recording;

/* Waits for the program, passing signals on to it, and gives its status as waitpid does. A program
 * that fails is no failure of this. Call it on the main thread, while no other runs. */
int cl_record(const cl_recording *recording, int *status, cl_error *error);

/* Whether any log in the folder has an event. If none has, it prints what the logs say of why. */
bool cl_recording_has_events(const char *folder);

/* Says what this node's log lacks, and why. */
void cl_recording_tell_troubles(const char *folder, unsigned node);

#endif
