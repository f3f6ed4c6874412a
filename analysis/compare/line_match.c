#include "analysis/compare/line_match.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/code/source_file.h"
#include "analysis/sources/lines.h"
#include "base/sort.h"

enum {
    MOST_CELLS = 1 << 20, /* of one file's table; beyond it, only equal numbers match */

    /* An edit moves lines, but seldom renames their work or changes what all of it costs. Equal
     * numbers only break ties: a table has too few pairs for them to add up to any other score. */
    SCORE_OF_NUMBER = 1,
    SCORE_OF_NEAR_COST = 1 << 10,
    SCORE_OF_SAME_COST = 2 * SCORE_OF_NEAR_COST,
    SCORE_OF_NAME = 3 * SCORE_OF_NEAR_COST,
};

int cl_line_match_add(cl_line_match *match, size_t run, const char *source, const char *name,
                      int64_t weight)
{
    uint32_t number = cl_intern_add_text(&match->sources[run], source);
    if (!number)
        return -1;
    if (number > match->lines[run].count) {
        cl_source_place place = cl_source_place_of(source);
        cl_known_line line = {source, source, place.file_length, place.line, .name = name};
        if (cl_vec_push(&match->lines[run], line))
            return -1;
    }
    cl_known_line *known = &match->lines[run].items[number - 1];
    known->cost += (double)weight;
    if (weight > known->weight) {
        known->name = name;
        known->weight = weight;
    }
    return 0;
}

/* A file that the other run lacks goes by its last part, in case only its folder differs. */
static int drop_own_folders(cl_line_match *match)
{
    cl_intern files[2] = {0};
    int status = 0;
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < match->lines[run].count; i++) {
            const cl_known_line *line = &match->lines[run].items[i];
            status |= !cl_intern_add(&files[run], line->file, line->file_length);
        }
    }
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < match->lines[run].count; i++) {
            cl_known_line *line = &match->lines[run].items[i];
            const char *slash = memrchr(line->file, '/', line->file_length);
            if (!slash || cl_intern_find(&files[1 - run], line->file, line->file_length))
                continue;
            line->file_length -= (size_t)(slash + 1 - line->file);
            line->file = slash + 1;
        }
    }
    cl_intern_free(&files[0]);
    cl_intern_free(&files[1]);
    return status ? -1 : 0;
}

static void find_shares(cl_known_line *lines, size_t count)
{
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += lines[i].cost;
    for (size_t i = 0; i < count && whole > 0; i++)
        lines[i].share = lines[i].cost / whole;
}

/* A line, in a list that is sorted by file and number. */
typedef struct {
    cl_known_line *known;
    size_t run;
} entry;

static int compare_files(const cl_known_line *a, const cl_known_line *b)
{
    if (a->file_length != b->file_length)
        return CL_COMPARE(a->file_length, b->file_length);
    return memcmp(a->file, b->file, a->file_length);
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int by_file = compare_files(a->known, b->known);
    if (by_file || a->run != b->run)
        return by_file ? by_file : CL_COMPARE(a->run, b->run);
    if (a->known->line != b->known->line)
        return CL_COMPARE(a->known->line, b->known->line);
    return strcmp(a->known->source, b->known->source);
}

/* One file's lines in one run. */
typedef struct {
    const entry *lines;
    size_t count;
} listing;

/* It goes in steps, so that noise does not choose among lines that cost about the same. */
static int score_of_costs(double a, double b)
{
    if (fmin(a, b) >= 0.85 * fmax(a, b))
        return SCORE_OF_SAME_COST;
    return fmin(a, b) >= 0.6 * fmax(a, b) ? SCORE_OF_NEAR_COST : 0;
}

/* A line keeps its cost if only others have changed, and its share if the whole run is longer. */
static int score_of(const cl_known_line *a, const cl_known_line *b)
{
    int score = a->line == b->line ? SCORE_OF_NUMBER : 0;
    if (strcmp(a->name, b->name) != 0)
        return score;
    return score + SCORE_OF_NAME +
           CL_MAX(score_of_costs(a->cost, b->cost), score_of_costs(a->share, b->share));
}

static void match_by_number(listing a, listing b)
{
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        int order = CL_COMPARE(a.lines[i].known->line, b.lines[j].known->line);
        if (!order)
            b.lines[j].known->key = a.lines[i].known->key;
        i += order <= 0;
        j += order >= 0;
    }
}

/* Finds the pairs that keep the lines' order and score the most, as a diff of two texts does. A
 * cell of the table holds the best score for the lines from its row and its column on. */
static int align(listing a, listing b)
{
    size_t width = b.count + 1;
    if (a.count + 1 > MOST_CELLS / width) {
        match_by_number(a, b);
        return 0;
    }
    int *best = calloc((a.count + 1) * width, sizeof *best);
    if (!best)
        return -1;
    for (size_t i = a.count; i--;) {
        for (size_t j = b.count; j--;) {
            int *cell = &best[i * width + j];
            int paired = score_of(a.lines[i].known, b.lines[j].known) + cell[width + 1];
            *cell = CL_MAX(paired, CL_MAX(cell[1], cell[width]));
        }
    }
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        const int *cell = &best[i * width + j];
        int score = score_of(a.lines[i].known, b.lines[j].known);
        if (score && *cell == score + cell[width + 1])
            b.lines[j++].known->key = a.lines[i++].known->key;
        else if (*cell == cell[width])
            i++;
        else
            j++;
    }
    free(best);
    return 0;
}

/* The lines at the start of a list that are of this file and run. */
static listing take_listing(const entry *list, const entry *end, const cl_known_line *of_file,
                            size_t run)
{
    const entry *next = list;
    while (next < end && next->run == run && compare_files(next->known, of_file) == 0)
        next++;
    return (listing){list, (size_t)(next - list)};
}

int cl_line_match_settle(cl_line_match *match)
{
    CL_VEC(entry) all = {0};
    int status = drop_own_folders(match);
    for (size_t run = 0; run < 2; run++) {
        find_shares(match->lines[run].items, match->lines[run].count);
        for (size_t i = 0; i < match->lines[run].count && !status; i++) {
            match->lines[run].items[i].key = ++match->key_count;
            status = cl_vec_push(&all, (entry){&match->lines[run].items[i], run});
        }
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(entry), compare_entries);
    for (size_t i = 0; i < all.count && !status;) {
        const entry *first = &all.items[i];
        listing a = take_listing(first, all.items + all.count, first->known, 0);
        listing b = take_listing(first + a.count, all.items + all.count, first->known, 1);
        status = align(a, b);
        i += a.count + b.count;
    }
    cl_vec_free(&all);
    return status;
}

uint32_t cl_line_match_key(const cl_line_match *match, size_t run, const char *source)
{
    uint32_t number = cl_intern_find(&match->sources[run], source, strlen(source));
    assert(number && match->key_count);
    return match->lines[run].items[number - 1].key;
}

int cl_line_match_want(cl_line_match *match, const char *wanted)
{
    assert(!match->is_wanted.count);
    for (uint32_t key = 0; key <= match->key_count; key++) {
        if (cl_vec_push(&match->is_wanted, false))
            return -1;
    }
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < match->lines[run].count; i++) {
            const cl_known_line *line = &match->lines[run].items[i];
            match->is_wanted.items[line->key] |=
                cl_line_matches(line->source, wanted, strlen(wanted));
        }
    }
    return 0;
}

bool cl_line_match_is_wanted(const cl_line_match *match, size_t run, const char *source)
{
    return !match->is_wanted.count ||
           (source && match->is_wanted.items[cl_line_match_key(match, run, source)]);
}

void cl_line_match_free(cl_line_match *match)
{
    cl_vec_free(&match->is_wanted);
    for (size_t run = 0; run < 2; run++) {
        cl_intern_free(&match->sources[run]);
        cl_vec_free(&match->lines[run]);
    }
}
