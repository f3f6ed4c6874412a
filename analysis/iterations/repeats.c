/* The loops in a sequence of marks.
 * A symbol that comes at even distances is a beat. The quickest beat whose turns are mostly alike
 * is an innermost loop. A slower beat is then either a loop around it, or something that the loop
 * does every so often, such as a checkpoint. is_outer_loop tells which. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/iterations/series.h"

enum {
    MOST_BEATS = 512, /* these two keep the time near linear, however many symbols there are */
    MOST_LOOPS = 8,
    UNEVEN = 3, /* a distance is even if it is within this factor of the usual one */
};

typedef struct {
    const size_t *places; /* of its marks in the sequence, rising */
    size_t count;
    size_t usual; /* the median distance between two */
    size_t widest;
    bool is_exact; /* most of its turns hold the same marks */
} beat;

typedef struct {
    const cl_marks *marks;
    CL_VEC(uint64_t) sums; /* of the hashes of the symbols before each place */
    CL_VEC(size_t) places; /* the beats point into this, so it never grows */
    CL_VEC(beat) beats;    /* the quickest first */
    cl_pairs scratch;      /* room for a pair for each mark */
    bool failed;
} finder;

static size_t first_of(const beat *own)
{
    return own->places[0];
}

static size_t last_of(const beat *own)
{
    return own->places[own->count - 1];
}

/* The median of the first keys of the scratch. */
static int64_t median_key(finder *with, size_t count)
{
    with->failed |= cl_sort_pairs(with->scratch.items, count) != 0;
    return with->scratch.items[(count - 1) / 2].key;
}

/* The order within a turn is left out, since logs do not always keep it. */
static bool turns_are_alike(finder *with, const beat *own)
{
    size_t turns = own->count - 1;
    for (size_t i = 0; i < turns; i++)
        with->scratch.items[i].key =
            (int64_t)(with->sums.items[own->places[i + 1]] - with->sums.items[own->places[i]]);
    int64_t commonest = median_key(with, turns); /* a majority always holds the middle */
    size_t alike = 0;
    for (size_t i = 0; i < turns; i++)
        alike += with->scratch.items[i].key == commonest;
    return alike * 2 > turns;
}

static void add_beat_if_even(finder *with, const size_t *places, size_t count)
{
    if (count < 2)
        return;
    for (size_t i = 0; i + 1 < count; i++)
        with->scratch.items[i].key = (int64_t)(places[i + 1] - places[i]);
    beat own = {places, count, .usual = (size_t)median_key(with, count - 1)};
    size_t even = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        size_t distance = places[i + 1] - places[i];
        even += distance <= own.usual * UNEVEN && distance * UNEVEN >= own.usual;
        own.widest = CL_MAX(own.widest, distance);
    }
    if (even * 4 < (count - 1) * 3)
        return;
    own.is_exact = turns_are_alike(with, &own);
    with->failed |= cl_vec_push(&with->beats, own) != 0;
}

/* A symbol may beat with each of its marks, and with each unbroken run of them. */
static void add_beats_of_symbol(finder *with, const cl_pair *marks, size_t count)
{
    size_t *each = with->places.items + with->places.count;
    size_t *runs = each + count;
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++) {
        each[i] = (size_t)marks[i].value;
        if (!i || each[i] != each[i - 1] + 1)
            runs[run_count++] = each[i];
    }
    with->places.count += count + run_count;
    add_beat_if_even(with, each, count);
    if (run_count < count)
        add_beat_if_even(with, runs, run_count);
}

static int compare_beats(const void *left, const void *right)
{
    const beat *a = left;
    const beat *b = right;
    return a->count != b->count ? CL_COMPARE(b->count, a->count)
                                : CL_COMPARE(first_of(a), first_of(b));
}

static void find_beats(finder *with)
{
    size_t count = with->marks->count;
    cl_pairs sorted = {0};
    with->failed = cl_vec_resize(&sorted, count) || cl_vec_resize(&with->scratch, count) ||
                   cl_vec_resize(&with->sums, count + 1) ||
                   cl_vec_reserve(&with->places, 2 * count);
    for (size_t i = 0; i < count && !with->failed; i++) {
        uint32_t symbol = with->marks->items[i].symbol;
        sorted.items[i] = (cl_pair){symbol, (int64_t)i};
        with->sums.items[i + 1] = with->sums.items[i] + cl_mix(cl_mix(symbol));
    }
    with->failed = with->failed || cl_sort_pairs(sorted.items, count);
    for (size_t from = 0, to = 0; from < count && !with->failed; from = to) {
        while (to < count && sorted.items[to].key == sorted.items[from].key)
            to++;
        add_beats_of_symbol(with, sorted.items + from, to - from);
    }
    cl_vec_free(&sorted);
    if (with->beats.count)
        qsort(with->beats.items, with->beats.count, sizeof(beat), compare_beats);
    with->beats.count = CL_MIN(with->beats.count, (size_t)MOST_BEATS);
}

/* How many of a beat's marks come before a place. */
static size_t count_before(const beat *own, size_t place)
{
    size_t low = 0;
    for (size_t high = own->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (own->places[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the slower beat goes on for nearly as long as the quicker one. */
static bool spans(const beat *slower, const beat *quicker)
{
    size_t from = first_of(slower) - CL_MIN(first_of(slower), slower->widest);
    size_t within =
        count_before(quicker, last_of(slower) + slower->widest + 1) - count_before(quicker, from);
    return within * 10 >= quicker->count * 9;
}

/* Whether the slower beat opens each round of the quicker one, and another closes it. */
static bool brackets(const finder *with, const beat *opener, const beat *inner)
{
    if (first_of(opener) > first_of(inner) || last_of(opener) > last_of(inner))
        return false;
    for (const beat *closer = opener + 1;
         closer < with->beats.items + with->beats.count && closer->count + 1 >= opener->count;
         closer++) {
        if (first_of(closer) > first_of(inner) && first_of(closer) < opener->places[1] &&
            count_before(inner, first_of(closer)) == count_before(inner, opener->places[1]) &&
            (last_of(closer) > last_of(inner) || closer->count < opener->count))
            return true;
    }
    return false;
}

/* Whether the inner loop goes round now more and now less often, as a solver does. The first
 * distance is left out: an output before the loop need not be in step with the later ones. */
static bool rounds_vary(const beat *outer, const beat *inner)
{
    size_t least = SIZE_MAX;
    size_t most = 0;
    for (size_t i = 1; i + 1 < outer->count; i++) {
        size_t rounds =
            count_before(inner, outer->places[i + 1]) - count_before(inner, outer->places[i]);
        least = CL_MIN(least, rounds);
        most = CL_MAX(most, rounds);
    }
    bool has_an_end = first_of(outer) < first_of(inner) || last_of(outer) > last_of(inner);
    return outer->count >= 4 && has_an_end && most >= least + 2;
}

/* The share of a beat's time that it would take if every turn were a usual one. */
static double usual_time_share(finder *with, const beat *own)
{
    const cl_mark *marks = with->marks->items;
    for (size_t i = 0; i + 1 < own->count; i++)
        with->scratch.items[i].key = marks[own->places[i + 1]].stop - marks[own->places[i]].stop;
    double usual = (double)median_key(with, own->count - 1) * (double)(own->count - 1);
    double time = (double)(marks[last_of(own)].stop - marks[first_of(own)].stop);
    return time > 0 ? usual / time : 1;
}

static bool is_outer_loop(const finder *with, const beat *outer, const beat *inner,
                          double inner_time_share)
{
    if (outer->count >= inner->count || !spans(outer, inner))
        return false;
    if (brackets(with, outer, inner))
        return true;
    if (outer->count < 3)
        return false;
    double turns = (double)(outer->count - 1);
    double rounds =
        (double)(count_before(inner, last_of(outer)) - count_before(inner, first_of(outer))) /
        turns;
    double own_marks =
        (double)(last_of(outer) - first_of(outer)) / turns - rounds * (double)inner->usual;
    bool is_hardly_a_loop = outer->is_exact && rounds <= (inner->usual == 1 ? 3 : 2);
    bool does_more_itself = own_marks > 2 * (double)inner->usual || inner_time_share < 0.1;
    return is_hardly_a_loop || does_more_itself || rounds_vary(outer, inner);
}

static const beat *outermost(finder *with, const beat *inner, size_t wanted_turns)
{
    const beat *end = with->beats.items + with->beats.count;
    for (const beat *other = with->beats.items; other < end; other++) {
        if (other->count == wanted_turns && spans(other, inner))
            return other;
    }
    double time_share = usual_time_share(with, inner);
    for (const beat *outer = inner + 1; outer < end; outer++) {
        if (is_outer_loop(with, outer, inner, time_share)) {
            inner = outer;
            time_share = usual_time_share(with, inner);
        }
    }
    return inner;
}

/* How many marks before turn `turn`'s beat are the same as before the second turn's. */
static size_t shared_lead(const finder *with, const beat *own, size_t turn, size_t most)
{
    const cl_mark *marks = with->marks->items;
    size_t room = own->places[turn] - (turn ? own->places[turn - 1] + 1 : 0);
    size_t lead = 0;
    while (lead < CL_MIN(most, room) &&
           marks[own->places[turn] - lead - 1].symbol == marks[own->places[1] - lead - 1].symbol)
        lead++;
    return lead;
}

/* The last turn goes on while its marks are such as the other turns have. */
static size_t end_of_last_turn(finder *with, const beat *own, const size_t *cuts)
{
    const cl_mark *marks = with->marks->items;
    size_t last_cut = cuts[own->count - 1];
    cl_map seen = {0};
    for (size_t i = cuts[0]; i < last_cut; i++)
        with->failed |= cl_map_put(&seen, marks[i].symbol, 1) != 0;
    size_t end = last_of(own) + 1;
    size_t longest = own->is_exact ? own->widest : 2 * own->widest;
    while (end < CL_MIN(with->marks->count, last_cut + longest) &&
           cl_map_get(&seen, marks[end].symbol))
        end++;
    cl_map_free(&seen);
    return end;
}

/* A beat may fall in the middle of a turn. The first turn shows what comes before it. */
static void add_loop(finder *with, const beat *own, uint32_t depth, cl_series_list *list)
{
    CL_VEC(size_t) cuts = {0};
    if (cl_vec_resize(&cuts, own->count + 1)) {
        with->failed = true;
        return;
    }
    assert(cuts.items);
    size_t lead = shared_lead(with, own, 0, own->places[1] - own->places[0] - 1);
    for (size_t turn = 0; turn < own->count; turn++)
        cuts.items[turn] = own->places[turn] - shared_lead(with, own, turn, lead);
    cuts.items[own->count] = end_of_last_turn(with, own, cuts.items);
    with->failed |= cl_series_add(list, with->marks, cuts.items, own->count, depth) != 0;
    cl_vec_free(&cuts);
}

static bool is_part_of(const beat *own, const beat *const *loops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (spans(loops[i], own) || (first_of(own) < last_of(loops[i]) && spans(own, loops[i]) &&
                                     last_of(own) > first_of(loops[i])))
            return true;
    }
    return false;
}

/* A name may count the turns, as that of a model's layer does, so that no two are quite alike. This
 * gives the quickest beat whose many long turns match nearly mark for mark, or NULL. */
static const beat *nearly_exact_beat(const finder *with)
{
    enum { FEWEST_TURNS = 6, MARKS_FOR_EACH_ODD = 10 };
    const cl_mark *marks = with->marks->items;
    for (size_t place = 0; place < with->beats.count; place++) {
        const beat *own = &with->beats.items[place];
        if (own->count < FEWEST_TURNS || own->usual < MARKS_FOR_EACH_ODD ||
            own->usual != own->widest)
            continue;
        size_t odd = 0;
        for (size_t i = first_of(own) + own->usual; i < last_of(own); i++)
            odd += marks[i].symbol != marks[i - own->usual].symbol;
        return odd * MARKS_FOR_EACH_ODD <= last_of(own) - first_of(own) ? own : NULL;
    }
    return NULL;
}

int cl_find_repeats(const cl_marks *marks, size_t wanted_turns, uint32_t depth,
                    cl_series_list *list)
{
    if (marks->count < 2)
        return 0;
    finder with = {.marks = marks};
    const beat *loops[MOST_LOOPS];
    size_t count = 0;
    find_beats(&with);
    for (size_t i = 0; i < with.beats.count && count < MOST_LOOPS && !with.failed; i++) {
        const beat *own = &with.beats.items[i];
        if (!own->is_exact || is_part_of(own, loops, count))
            continue;
        loops[count] = outermost(&with, own, wanted_turns);
        add_loop(&with, loops[count++], depth, list);
    }
    const beat *nearly = count || with.failed ? NULL : nearly_exact_beat(&with);
    if (nearly)
        add_loop(&with, outermost(&with, nearly, wanted_turns), depth, list);
    cl_vec_free(&with.sums);
    cl_vec_free(&with.places);
    cl_vec_free(&with.beats);
    cl_vec_free(&with.scratch);
    return with.failed ? -1 : 0;
}

int cl_cut_at_name(const cl_marks *marks, uint32_t name, uint32_t depth, cl_series_list *list)
{
    finder with = {.marks = marks};
    beat own = {.is_exact = true};
    for (size_t i = 0; i < marks->count && !with.failed; i++) {
        if (marks->items[i].name != name)
            continue;
        own.widest = with.places.count ? CL_MAX(own.widest, i - *cl_vec_last(&with.places)) : 0;
        with.failed = cl_vec_push(&with.places, i);
    }
    own.places = with.places.items;
    own.count = with.failed ? 0 : with.places.count;
    if (own.count > 1)
        add_loop(&with, &own, depth, list);
    if (own.count == 1)
        with.failed =
            cl_series_add(list, marks, (size_t[]){first_of(&own), first_of(&own) + 1}, 1, depth);
    cl_vec_free(&with.places);
    return with.failed ? -1 : 0;
}
