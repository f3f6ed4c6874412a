/* habits.h: command lines as users of legion_prof type them. Its options that choose a part of a
 * run are in trim.h. */
#ifndef CRITLINE_CLI_HELP_HABITS_H
#define CRITLINE_CLI_HELP_HABITS_H

#include "cli/command.h"

/* The command that a name of legion_prof's stands for. Any other name stays as it is. */
const char *cl_habit_name(const char *name);

/* Whether legion_prof has this command of ours too, so that it must take its options. */
bool cl_has_habits(const char *command);

/* What to do in place of one of its other commands, or NULL. */
const char *cl_habit_advice(const char *name);

/* Takes out of `words`, with a note on stderr, its options that have no meaning here. */
void cl_drop_idle_options(char **words);

#endif
