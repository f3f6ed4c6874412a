/* random.h: seeded random numbers (SplitMix64), the same on every machine. */
#ifndef CRITLINE_TESTS_UNIT_RANDOM_H
#define CRITLINE_TESTS_UNIT_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* From `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
    return low + (int64_t)(random_next(state) % (uint64_t)(high - low + 1));
}

/* Below 2^bits, with each order of magnitude as likely as any other. */
static inline int64_t random_magnitude(uint64_t *state, int bits)
{
    return random_between(state, 0, (INT64_C(1) << random_between(state, 0, bits)) - 1);
}

#endif
