/* bomb.h: how much a file may unpack to. Real logs reach 10 times their size in gzip. One that
 * repeats a long call stack in every event reaches 140 in gzip and 800 in xz, so such ratios are
 * allowed too, but only for a bounded number of bytes. */
#ifndef CRITLINE_BASE_BOMB_H
#define CRITLINE_BASE_BOMB_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CL_USUAL_RATIO = 100,         /* this is allowed at any size */
    CL_DEFLATE_RATIO = 250,       /* gzip and zip pass it only if records repeat unchanged */
    CL_WIDE_WINDOW_RATIO = 10000, /* for zstd, xz and bzip2 */
};

#define CL_BOMB_MESSAGE                                                                        \
    "it unpacks to over 100 times its size, and is refused in case it is a compression bomb; " \
    "if you trust it, unpack it yourself and give the result"

typedef struct {
    int64_t packed;
    int64_t unpacked;
    int most_ratio; /* one of those above */
} cl_expansion;

/* The bytes beyond the usual ratio. */
static inline int64_t cl_expansion_excess(cl_expansion file)
{
    bool is_usual = file.unpacked / CL_USUAL_RATIO <= file.packed;
    return is_usual ? 0 : file.unpacked - file.packed * CL_USUAL_RATIO;
}

/* Files that are unpacked together share what is allowed beyond the usual ratio. */
static inline bool cl_is_bomb(cl_expansion file, int64_t excess_of_others)
{
    enum { FREE_SIZE = 32 << 20, MOST_EXCESS = 1 << 30 };
    int64_t excess = cl_expansion_excess(file);
    if (!excess || file.unpacked + excess_of_others <= FREE_SIZE)
        return false;
    return file.unpacked / file.most_ratio > file.packed || excess + excess_of_others > MOST_EXCESS;
}

#endif
