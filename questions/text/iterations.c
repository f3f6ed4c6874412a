/* A short loop gets a row for each iteration. A long one gets a row for each stretch of them, and
 * then its slowest. */
#include "questions/text/iterations.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/iterations/iterations.h"
#include "analysis/part/carried.h"
#include "base/sort.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum { MOST_LISTED = 50, STRETCHES = 20, LONGEST_BAR = 30 };

typedef struct {
    const cl_iteration *items; /* those in the scope */
    size_t count;
    int64_t full_bar; /* the length that fills a bar */
    cl_pairs scratch; /* room for a pair for each */
} listing;

static int64_t length_of(const cl_iteration *own)
{
    return own->stop - own->start;
}

static size_t count_class(const cl_iteration *items, size_t count, cl_iteration_class class)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += items[i].class == class;
    return found;
}

static void print_loop_of_cut(const cl_ask *ask, const cl_iterations *all)
{
    cl_print("%s is a cut of a run with %" PRId64 " iterations, found by %s.", ask->name,
             all->run_count, all->found_by);
    printf(
        "In the whole run the median one takes %s, and the mean is %s. The cut holds %zu whole.\n",
        cl_duration_text(all->median).text, cl_duration_text(all->mean).text, all->list.count);
}

static void print_loop(const cl_ask *ask, const cl_iterations *all, size_t warm_up)
{
    size_t count = all->list.count;
    int64_t time = cl_vec_last(&all->list)->stop - all->list.items[0].start;
    cl_print("%s has %zu iteration%s, found by %s.", ask->name, count, cl_plural((int64_t)count),
             all->found_by);
    printf("The median one takes %s, and the mean is %s%s. The loop is %s of the run.\n",
           cl_duration_text(all->median).text, cl_duration_text(all->mean).text,
           warm_up ? " after the warm-up" : "",
           cl_share_text(time, ask->profile->stop - ask->profile->start).text);
}

static void print_summary(const cl_ask *ask, const cl_iterations *all)
{
    size_t count = all->list.count;
    size_t warm_up = count_class(all->list.items, count, CL_WARM_UP);
    size_t slow = count_class(all->list.items, count, CL_SLOW);
    if (cl_profile_is_cut(ask->profile))
        print_loop_of_cut(ask, all);
    else
        print_loop(ask, all, warm_up);
    printf("Warm-up: %zu. Steady: %zu. Slow: %zu", warm_up, count - warm_up - slow, slow);
    if (all->slow_period)
        printf("; one comes every %" PRId64 " iterations", all->slow_period);
    size_t length;
    const cl_iteration *slowdown = cl_longest_slowdown(all->list.items, count, &length);
    if (slowdown && slowdown[length - 1].index + 1 == all->run_count)
        printf("; the loop stays slow from iteration %" PRId64 " on", slowdown->index);
    else if (slowdown)
        printf("; the loop stays slow from iteration %" PRId64 " to %" PRId64, slowdown->index,
               slowdown[length - 1].index);
    puts(all->drifts ? ". They get longer as the run goes on." : ".");
}

/* One that would be too long ends in a plus. */
static void add_bar(cl_text_table *table, int64_t length, int64_t full)
{
    char bar[LONGEST_BAR + 2] = "";
    double share = (double)CL_MIN(length, full) / (double)CL_MAX(full, 1);
    size_t width = (size_t)(share * LONGEST_BAR + 0.5);
    for (size_t i = 0; i < width; i++)
        bar[i] = '#';
    bar[width] = length > full ? '+' : '\0';
    cl_table_cell(table, "%s", bar);
}

/* The rows are the iterations whose places are the values of the scratch's first pairs. */
static int print_rows(const listing *list, size_t rows, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("iteration"), CL_RIGHT("at"), CL_RIGHT("time"),
                                        CL_LEFT("class"),      CL_LEFT(""),    {0}};
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < rows; i++) {
        const cl_iteration *own = &list->items[list->scratch.items[i].value];
        cl_table_cell(&table, "%" PRId64, own->index);
        cl_table_cell(&table, "%s", cl_moment_text(own->start).text);
        cl_table_duration(&table, length_of(own));
        cl_table_cell(&table, "%s", cl_iteration_class_words[own->class]);
        add_bar(&table, length_of(own), list->full_bar);
    }
    return cl_table_end(&table, error);
}

static int print_stretches(listing *list, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("iterations"),
                                        CL_RIGHT("at"),
                                        CL_RIGHT("slow"),
                                        CL_RIGHT("longest"),
                                        CL_RIGHT("median"),
                                        CL_LEFT(""),
                                        {0}};
    cl_text_table table = {.columns = columns};
    cl_pair *lengths = list->scratch.items;
    size_t each = (list->count + STRETCHES - 1) / STRETCHES;
    int status = 0;
    for (size_t from = 0; from < list->count; from += each) {
        const cl_iteration *first = &list->items[from];
        size_t count = CL_MIN(each, list->count - from);
        for (size_t i = 0; i < count; i++)
            lengths[i].key = length_of(&first[i]);
        status |= cl_sort_pairs(lengths, count);
        int64_t median = (lengths[(count - 1) / 2].key + lengths[count / 2].key) / 2;
        cl_table_cell(&table, "%" PRId64 "-%" PRId64, first->index, first[count - 1].index);
        cl_table_cell(&table, "%s", cl_moment_text(first->start).text);
        cl_table_cell(&table, "%zu", count_class(first, count, CL_SLOW));
        cl_table_duration(&table, lengths[count - 1].key);
        cl_table_duration(&table, median);
        add_bar(&table, median, list->full_bar);
    }
    return cl_table_end(&table, error) ? -1 : status ? cl_fail_memory(error) : 0;
}

static int print_slowest(listing *list, size_t most, cl_error *error)
{
    size_t slow = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].class == CL_SLOW)
            list->scratch.items[slow++] = (cl_pair){-length_of(&list->items[i]), (int64_t)i};
    }
    if (!slow)
        return 0;
    if (cl_sort_pairs(list->scratch.items, slow))
        return cl_fail_memory(error);
    list->full_bar = -list->scratch.items[0].key;
    puts("\nThe slowest");
    return print_rows(list, CL_MIN(slow, most), error);
}

static int print_listing(const cl_ask *ask, listing *list, cl_error *error)
{
    if (cl_vec_resize(&list->scratch, list->count))
        return cl_fail_memory(error);
    putchar('\n');
    if (list->count > CL_MAX((size_t)MOST_LISTED, cl_ask_top(ask))) {
        if (print_stretches(list, error) || print_slowest(list, cl_ask_top(ask), error))
            return -1;
        puts("\nAdd --iterations A-B to list some of them one by one.");
        return 0;
    }
    for (size_t i = 0; i < list->count; i++)
        list->scratch.items[i].value = (int64_t)i;
    return print_rows(list, list->count, error);
}

int cl_print_iterations(const cl_ask *ask, cl_error *error)
{
    cl_iterations all;
    int status = cl_iterations_get(ask->profile, &ask->scope, NULL, &all, error);
    if (!status && cl_why_no_iterations(&all)) {
        cl_print("%s lists no iterations: %s.", ask->name, cl_why_no_iterations(&all));
    } else if (!status && !all.list.count) {
        cl_print("%s has no loop: nothing repeats regularly for a real part of the run.",
                 ask->name);
        puts("If it has one, name a range or a task that comes once in each turn with "
             "--iteration NAME.");
    } else if (!status) {
        listing list = {.full_bar = 3 * all.median};
        list.items = cl_iterations_within(&all, &ask->scope, &list.count);
        print_summary(ask, &all);
        cl_print_scope("These are the iterations", &ask->scope, ask->profile);
        status = list.count ? print_listing(ask, &list, error) : 0;
        cl_vec_free(&list.scratch);
    }
    cl_iterations_free(&all);
    return status;
}
