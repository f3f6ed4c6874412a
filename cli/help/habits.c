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

/* How many words, from the first, make up an idle option. */
static size_t count_idle_words(char *const *words)
{
    static const char messages[] = "'critline report' weighs messages by what they cost the run";
    static const char warnings[] = "warnings are always printed";
    static const struct {
        const char *name;
        bool takes_value;
        const char *reason;
    } options[] = {
        {"--message-threshold", true, messages},
        {"--message-percentage", true, messages},
        {"--verbose", false, warnings},
        {"-v", false, warnings},
    };
    size_t length = strcspn(*words, "=");
    for (size_t i = 0; i < CL_COUNT(options); i++) {
        if (strlen(options[i].name) != length || memcmp(options[i].name, *words, length))
            continue;
        cl_tell("%s has no effect: %s", options[i].name, options[i].reason);
        return options[i].takes_value && !words[0][length] && words[1] ? 2 : 1;
    }
    return 0;
}

void cl_drop_idle_options(char **words)
{
    char **kept = words;
    bool options_ended = false;
    while (*words) {
        options_ended |= strcmp(*words, "--") == 0;
        size_t idle = options_ended ? 0 : count_idle_words(words);
        if (idle)
            words += idle;
        else
            *kept++ = *words++;
    }
    *kept = NULL;
}
