#include "analysis/models/extrap_text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text_file.h"

#define SPACE " \t"

enum { SNIFFED_BYTES = 16384 };

/* Squares of larger values could overflow. */
static const double MAX_VALUE = 1e100;

typedef struct {
    cl_experiment *experiment;
    bool has_parameter;
    double points[CL_MAX_MODEL_SIZES];
    size_t point_count;
    size_t next_point; /* of the next DATA line */
    char *region;
    char *first_metric;
    bool is_wanted; /* the current metric */
} parser;

static int read_parameter(parser *reading, const char *rest, cl_error *error)
{
    if (reading->has_parameter || strpbrk(rest, SPACE))
        return cl_fail(error, "only one PARAMETER can be modelled");
    reading->has_parameter = true;
    return 0;
}

/* Reads a number and the separators after it. */
static int read_number(const char **at, const char *separators, double *value, cl_error *error)
{
    char *end;
    size_t length = strcspn(*at, separators);
    *value = strtod(*at, &end);
    if (end != *at + length || !(fabs(*value) <= MAX_VALUE))
        return cl_fail(error, "'%.*s' is not a number up to 1e100", (int)CL_MIN(length, 40), *at);
    *at = end + strspn(end, separators);
    return 0;
}

static int read_points(parser *reading, const char *rest, cl_error *error)
{
    for (rest += strspn(rest, SPACE "()"); *rest;) {
        double size;
        if (read_number(&rest, SPACE "()", &size, error))
            return -1;
        if (!cl_model_size_is_valid(size))
            return cl_fail(error, "a point must be from 1e-9 to 1e18, not %g", size);
        if (reading->point_count == CL_MAX_MODEL_SIZES)
            return cl_fail(error, "there are more than %d POINTS", CL_MAX_MODEL_SIZES);
        reading->points[reading->point_count++] = size;
    }
    return 0;
}

static int end_block(parser *reading, cl_error *error)
{
    size_t lines = reading->next_point;
    reading->next_point = 0;
    if (!lines || lines == reading->point_count)
        return 0;
    return cl_fail(error, "'%.80s' ends after %zu DATA lines, but there are %zu POINTS",
                   reading->region, lines, reading->point_count);
}

static int read_region(parser *reading, const char *rest, cl_error *error)
{
    if (end_block(reading, error))
        return -1;
    free(reading->region);
    reading->region = strdup(rest);
    return reading->region ? 0 : cl_fail_memory(error);
}

static int read_metric(parser *reading, const char *rest, cl_error *error)
{
    if (!reading->first_metric)
        reading->first_metric = strdup(rest);
    if (!reading->first_metric)
        return cl_fail_memory(error);
    const char *wanted = reading->experiment->metric;
    reading->is_wanted = !strcmp(rest, wanted ? wanted : reading->first_metric);
    return end_block(reading, error);
}

static int read_data(parser *reading, const char *rest, cl_error *error)
{
    if (!reading->region || !reading->point_count)
        return cl_fail(error, "DATA must come after POINTS and a REGION");
    if (reading->next_point == reading->point_count)
        return cl_fail(error, "more DATA lines than the %zu POINTS", reading->point_count);
    double size = reading->points[reading->next_point++];
    while (*rest) {
        double value;
        if (read_number(&rest, SPACE, &value, error) ||
            (reading->is_wanted &&
             cl_experiment_add(reading->experiment, reading->region, size, value, error)))
            return -1;
    }
    return 0;
}

typedef struct {
    const char *word;
    int (*read)(parser *reading, const char *rest, cl_error *error);
} keyword;

static const keyword *keyword_at(const char *line)
{
    static const keyword keywords[] = {
        {"PARAMETER", read_parameter}, {"POINTS", read_points}, {"REGION", read_region},
        {"METRIC", read_metric},       {"DATA", read_data},
    };
    size_t length = strcspn(line, SPACE "\r\n");
    for (size_t i = 0; i < CL_COUNT(keywords); i++) {
        if (length == strlen(keywords[i].word) && !strncmp(line, keywords[i].word, length))
            return &keywords[i];
    }
    return NULL;
}

static const char *skip_blank(const char *text)
{
    return text + strspn(text, SPACE "\r\n");
}

bool cl_is_extrap_text(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    cl_buffer start = {0};
    uint8_t *room = cl_buffer_room(&start, SNIFFED_BYTES);
    start.size = room ? fread(room, 1, SNIFFED_BYTES, file) : 0;
    fclose(file);
    cl_text_normalize(&start);
    const char *text = cl_buffer_text(&start);
    const char *at = skip_blank(text ? text : "");
    while (*at == '#')
        at = skip_blank(at + strcspn(at, "\n"));
    bool has_keyword = keyword_at(at);
    cl_buffer_free(&start);
    return has_keyword;
}

static int read_line(parser *reading, char *line, cl_error *error)
{
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    const char *at = skip_blank(line);
    if (!*at || *at == '#')
        return 0;
    const keyword *found = keyword_at(at);
    if (!found)
        return cl_fail(error, "expected PARAMETER, POINTS, METRIC, REGION or DATA, not '%.40s'",
                       at);
    at = skip_blank(at + strlen(found->word));
    return *at ? found->read(reading, at, error) : cl_fail(error, "%s is empty", found->word);
}

int cl_extrap_text_read(cl_experiment *experiment, const char *path, cl_error *error)
{
    cl_buffer content = {0};
    char *rest = cl_text_file_read(path, SIZE_MAX, &content, error);
    if (!rest) {
        cl_buffer_free(&content);
        return -1;
    }
    parser reading = {.experiment = experiment, .is_wanted = !experiment->metric};
    long number = 0;
    int result = 0;
    for (; !result && rest && *rest; number++)
        result = read_line(&reading, strsep(&rest, "\n"), error);
    if (!result)
        result = end_block(&reading, error);
    if (result)
        cl_error_prefix(error, "%s:%ld", path, number);
    else if (!experiment->measurements.count)
        result = cl_fail(error, "%s has no DATA%s%.64s", path,
                         experiment->metric ? " of the metric " : "",
                         experiment->metric ? experiment->metric : "");
    cl_buffer_free(&content);
    free(reading.region);
    free(reading.first_metric);
    return result;
}
