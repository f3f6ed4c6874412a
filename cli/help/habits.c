#include "cli/help/habits.h"

#include <string.h>

#include "base/terminal.h"

static const struct {
    const char *theirs;
    const char *ours;
} names[] = {{"view", "serve"}, {"statistics", "stats"}};

const char *cl_habit_name(const char *name)
{
    for (size_t i = 0; i < CL_COUNT(names); i++) {
        if (strcmp(names[i].theirs, name) == 0)
            return names[i].ours;
    }
    return name;
}

bool cl_has_habits(const char *command)
{
    for (size_t i = 0; i < CL_COUNT(names); i++) {
        if (strcmp(names[i].ours, command) == 0)
            return true;
    }
    return false;
}

const char *cl_habit_advice(const char *name)
{
    static const char page[] = "'critline export INPUT... -o run.html' writes a page to share";
    static const char profile[] = "'critline import INPUT... -o run.db' writes a SQLite database, "
                                  "and 'critline query' prints its rows, also as JSON";
    static const char formats[] = "'critline export --help' lists the formats that are written";
    static const struct {
        const char *name;
        const char *advice;
    } commands[] = {
        {"archive", page},
        {"legacy", page},
        {"attach", "open the URL that 'critline serve' prints, or an exported page, in a browser"},
        {"duckdb", profile},
        {"dump", profile},
        {"nvtxw", formats},
        {"trace", formats},
    };
    for (size_t i = 0; i < CL_COUNT(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return commands[i].advice;
    }
    return NULL;
}

void cl_drop_idle_options(char **words)
{
    char **kept = words;
    bool options_ended = false;
    for (; *words; words++) {
        options_ended |= strcmp(*words, "--") == 0;
        if (!options_ended && (strcmp(*words, "--verbose") == 0 || strcmp(*words, "-v") == 0))
            cl_tell("%s has no effect: warnings are always printed", *words);
        else
            *kept++ = *words;
    }
    *kept = NULL;
}
