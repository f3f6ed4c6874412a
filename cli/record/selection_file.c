#include "cli/record/selection_file.h"

#include <ctype.h>
#include <string.h>

#include "base/terminal.h"
#include "base/text_file.h"
#include "recorder/layout.h"

/* Text copied from a web page has these for spaces. */
#define NO_BREAK_SPACE "\u00a0"

typedef struct {
    cl_function_rules *rules;
    const char *path;
    enum { UNDECIDED, NAMES, BETWEEN_BLOCKS, REGION_BLOCK, FILE_BLOCK } state;
    char sign; /* of the latest INCLUDE or EXCLUDE in this block, or 0 */
} parser;

static void add_rule(cl_function_rules *rules, char sign, const char *text)
{
    cl_buffer_printf(&rules->lines, "%c%.*s\n", sign, (int)strcspn(text, "\n"), text);
}

void cl_function_rules_add_name(cl_function_rules *rules, const char *name)
{
    add_rule(rules, CL_REC_RULE_NAME, name);
}

/* Ends the word in place. A backslash keeps a space or a # in it. NULL at the end of the line. */
static char *next_word(char **line)
{
    char *word = *line + strspn(*line, " \t");
    char *end = word;
    while (*end && !strchr(" \t#", *end))
        end += *end == '\\' && end[1] ? 2 : 1;
    *line = *end && *end != '#' ? end + 1 : end;
    *end = '\0';
    return end > word ? word : NULL;
}

static int read_filter_word(parser *reading, const char *word, cl_error *error)
{
    if (reading->state == BETWEEN_BLOCKS) {
        reading->sign = 0;
        if (!strcmp(word, "SCOREP_REGION_NAMES_BEGIN")) {
            reading->state = REGION_BLOCK;
        } else if (!strcmp(word, "SCOREP_FILE_NAMES_BEGIN")) {
            reading->state = FILE_BLOCK;
            cl_tell("warning: %s: rules for file names are not applied", reading->path);
        } else {
            return cl_fail(error, "'%s' is outside any SCOREP_REGION_NAMES_BEGIN block", word);
        }
    } else if (!strcmp(word, "SCOREP_REGION_NAMES_END") || !strcmp(word, "SCOREP_FILE_NAMES_END")) {
        reading->state = BETWEEN_BLOCKS;
    } else if (!strcmp(word, "INCLUDE")) {
        reading->sign = CL_REC_RULE_INCLUDE;
    } else if (!strcmp(word, "EXCLUDE")) {
        reading->sign = CL_REC_RULE_EXCLUDE;
    } else if (!reading->sign) {
        return cl_fail(error, "expected INCLUDE or EXCLUDE before '%s'", word);
    } else if (reading->state == REGION_BLOCK && strcmp(word, "MANGLED") &&
               strcmp(word, "DEMANGLED")) {
        add_rule(reading->rules, reading->sign, word);
    }
    return 0;
}

static int read_line(parser *reading, char *line, cl_error *error)
{
    for (char *at = line; (at = strstr(at, NO_BREAK_SPACE));)
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    line += strspn(line, " \t");
    if (!*line || *line == '#')
        return 0;
    if (reading->state == UNDECIDED) {
        reading->state = strncmp(line, "SCOREP_", strlen("SCOREP_")) ? NAMES : BETWEEN_BLOCKS;
        if (reading->state == BETWEEN_BLOCKS)
            add_rule(reading->rules, CL_REC_RULE_INCLUDE, "*"); /* where a filter starts from */
    }
    if (reading->state == NAMES) {
        cl_function_rules_add_name(reading->rules, line);
        return 0;
    }
    for (const char *word; (word = next_word(&line));) {
        if (read_filter_word(reading, word, error))
            return -1;
    }
    return 0;
}

int cl_function_rules_read(cl_function_rules *rules, const char *path, cl_error *error)
{
    cl_buffer content = {0};
    char *rest = cl_text_file_read(path, SIZE_MAX, &content, error);
    parser reading = {.rules = rules, .path = path};
    int result = rest ? 0 : -1;
    for (long number = 1; !result && rest; number++) {
        result = read_line(&reading, strsep(&rest, "\n"), error);
        if (result)
            cl_error_prefix(error, "%s:%ld", path, number);
    }
    if (!result && (reading.state == REGION_BLOCK || reading.state == FILE_BLOCK))
        result = cl_fail(error, "%s: its last block has no SCOREP_..._NAMES_END", path);
    cl_buffer_free(&content);
    return result;
}

void cl_function_rules_free(cl_function_rules *rules)
{
    cl_buffer_free(&rules->lines);
}
