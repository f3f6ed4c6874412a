/* Pairs the collectives of two logs that each show a window of the run.
 * Members leave a collective at nearly one instant. So the right difference between the two clocks
 * is the one under which their ends agree best. A loop agrees nearly as well one iteration off, and
 * the least difference among those that agree is then taken: clocks are mostly right. */
#include <stdlib.h>

#include "importer/ranks/exchange.h"

enum {
    MOST_COMPARED = 256, /* collectives of each log, while the difference is sought */
    MOST_SHIFT = 64,     /* how many one log may begin before the other */
    TRIED_STARTS = 3,    /* since a log's first collective may be missing from the other */
    FEWEST_TO_MOVE = 3,  /* fewer pairs are no evidence against the clocks */
    NOISE_NS = 20000,    /* ends that are this close agree as well as any */
};

typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t signature;
    bool may_leave_early; /* it is a collective that need not wait for all its members */
} span;

typedef struct {
    span *items;
    size_t count;
} spans;

typedef struct {
    int64_t difference; /* to add to the times of `own` */
    size_t pairs;
    int64_t spread; /* the median distance of the pairs' ends from their usual one */
} fit;

static spans list_spans(cl_exchange *exchange, const ranks_entry *entries, size_t count)
{
    spans list = {calloc(count, sizeof(span)), count};
    exchange->failed |= !list.items;
    for (size_t i = 0; i < count && list.items; i++) {
        const cl_side *side = ranks_side(exchange, entries[i].place);
        const cl_completion *end = ranks_completion(exchange, entries[i].place);
        list.items[i] = (span){side->posted, end ? end->stop : side->posted, side->signature,
                               side->sort == CL_COLLECTIVE && !side->is_synchronous};
    }
    return list;
}

static int64_t distance(const span *known, const span *own, int64_t difference)
{
    return llabs(known->stop - own->stop - difference);
}

/* Two sides can be of one collective only if they overlap. */
static bool can_pair(const span *known, const span *own, int64_t difference)
{
    return known->signature == own->signature && known->start <= own->stop + difference &&
           own->start + difference <= known->stop;
}

/* Gives each of `own` the place of its partner plus 1, or 0. Pairs keep their order. */
static void pair_up(spans known, spans own, int64_t difference, uint32_t *partners)
{
    size_t next = 0;
    for (size_t i = 0; i < own.count; i++) {
        const span *side = &own.items[i];
        size_t nearest = next;
        while (nearest + 1 < known.count && distance(&known.items[nearest + 1], side, difference) <=
                                                distance(&known.items[nearest], side, difference))
            nearest++;
        partners[i] = 0;
        next = nearest;
        if (nearest == known.count || !can_pair(&known.items[nearest], side, difference))
            continue;
        const span *partner = &known.items[nearest];
        if (i + 1 < own.count && can_pair(partner, side + 1, difference) &&
            distance(partner, side + 1, difference) < distance(partner, side, difference))
            continue;
        partners[i] = (uint32_t)++next;
    }
}

/* It corrects the difference to the pairs' usual one. */
static fit try_difference(spans known, spans own, int64_t difference)
{
    uint32_t partners[MOST_COMPARED];
    int64_t gaps[MOST_COMPARED];
    own.count = CL_MIN(own.count, (size_t)MOST_COMPARED);
    pair_up(known, own, difference, partners);
    fit found = {.difference = difference};
    for (size_t i = 0; i < own.count; i++) {
        if (partners[i])
            gaps[found.pairs++] = known.items[partners[i] - 1].stop - own.items[i].stop;
    }
    if (!found.pairs)
        return found;
    found.difference = ranks_median(gaps, found.pairs);
    for (size_t i = 0; i < found.pairs; i++)
        gaps[i] = llabs(gaps[i] - found.difference);
    found.spread = ranks_median(gaps, found.pairs);
    return found;
}

enum { MOST_FITS = 1 + 2 * TRIED_STARTS * MOST_SHIFT };

/* The first is that of the clocks as they were logged. */
static size_t list_fits(spans known, spans own, fit *fits)
{
    size_t count = 0;
    fits[count++] = try_difference(known, own, 0);
    for (size_t i = 0; i < CL_MIN(known.count, (size_t)MOST_SHIFT); i++) {
        for (size_t j = 0; j < CL_MIN(own.count, (size_t)MOST_SHIFT); j++) {
            if (CL_MIN(i, j) >= TRIED_STARTS || known.items[i].signature != own.items[j].signature)
                continue;
            fits[count] = try_difference(known, own, known.items[i].stop - own.items[j].stop);
            count += fits[count].pairs >= FEWEST_TO_MOVE;
        }
    }
    return count;
}

/* Keeps the fits whose ends agree about as well as any do, and returns how many pairs the fullest
 * of them has. The others are left with none. */
static size_t keep_agreeing(fit *fits, size_t count)
{
    size_t most_pairs = 0;
    for (size_t i = 0; i < count; i++)
        most_pairs = CL_MAX(most_pairs, fits[i].pairs);
    int64_t least_spread = CL_MAX_TIME;
    for (size_t i = 0; i < count; i++) {
        if (2 * fits[i].pairs > most_pairs)
            least_spread = CL_MIN(least_spread, fits[i].spread);
    }
    size_t fullest = 0;
    for (size_t i = 0; i < count; i++) {
        if (2 * fits[i].pairs <= most_pairs || fits[i].spread > 2 * least_spread + NOISE_NS)
            fits[i].pairs = 0;
        fullest = CL_MAX(fullest, fits[i].pairs);
    }
    return fullest;
}

static int64_t find_difference(spans known, spans own)
{
    fit fits[MOST_FITS];
    size_t count = list_fits(known, own, fits);
    size_t fullest = keep_agreeing(fits, count);
    const fit *best = NULL;
    for (const fit *own_fit = fits; own_fit < fits + count; own_fit++) {
        /* A part of each iteration may fit another part, but that leaves the rest unpaired. */
        bool is_whole = own_fit == fits || 4 * own_fit->pairs >= 3 * fullest;
        if (own_fit->pairs && is_whole &&
            (!best || llabs(own_fit->difference) < llabs(best->difference)))
            best = own_fit;
    }
    /* Unrelated logs have a few pairs by chance, under some difference. */
    size_t comparable = CL_MIN(CL_MIN(known.count, own.count), (size_t)MOST_COMPARED);
    return best && (best == fits || 2 * best->pairs > comparable) ? best->difference : 0;
}

/* Collectives that run at once may end in any order. So if two logs show the same ones, and their
 * order is a possible pairing, that holds. */
static bool pair_in_order(spans known, spans own, int64_t difference, uint32_t *partners)
{
    bool fits = known.count == own.count;
    for (size_t i = 0; i < own.count && fits; i++) {
        const span *side = &own.items[i];
        fits = can_pair(&known.items[i], side, difference) ||
               (side->may_leave_early && side->signature == known.items[i].signature);
        partners[i] = (uint32_t)i + 1;
    }
    return fits;
}

/* Whether their ends are no further apart than the transfer took. */
static bool end_together(const span *known, const span *own, int64_t difference)
{
    int64_t transfer =
        CL_MIN(known->stop, own->stop + difference) - CL_MAX(known->start, own->start + difference);
    return distance(known, own, difference) - NOISE_NS <= transfer;
}

ranks_pairing ranks_pair_windows(cl_exchange *exchange, const ranks_entry *known,
                                 size_t known_count, ranks_entry *own, size_t own_count)
{
    spans known_spans = list_spans(exchange, known, known_count);
    spans own_spans = list_spans(exchange, own, own_count);
    uint32_t *partners = calloc(own_count, sizeof *partners);
    exchange->failed |= !partners;
    size_t together = 0;
    int64_t difference = 0;
    if (!exchange->failed) {
        if (!pair_in_order(known_spans, own_spans, 0, partners)) {
            difference = find_difference(known_spans, own_spans);
            if (!pair_in_order(known_spans, own_spans, difference, partners))
                pair_up(known_spans, own_spans, difference, partners);
        }
        for (size_t i = 0; i < own_count; i++) {
            own[i].turn = partners[i] ? known[partners[i] - 1].turn : 0;
            together += partners[i] && end_together(&known_spans.items[partners[i] - 1],
                                                    &own_spans.items[i], difference);
        }
    }
    free(partners);
    free(own_spans.items);
    free(known_spans.items);
    return (ranks_pairing){difference, together};
}
