#include "importer/runs/file_names.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/vec.h"
#include "schema/model.h"

#define RANK "rank"

const char *cl_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* `words` has a space before and after each. */
static bool is_among(const char *words, const char *word, size_t length)
{
    for (const char *at = words; at[1]; at = strchr(at + 1, ' ')) {
        if (strncasecmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    }
    return false;
}

static size_t without_ending(const char *name, size_t length, const char *endings)
{
    const char *dot = memrchr(name, '.', length);
    size_t stem = dot ? (size_t)(dot - name) : 0;
    return stem && is_among(endings, dot + 1, length - stem - 1) ? stem : length;
}

size_t cl_unpacked_name_length(const char *name)
{
    return without_ending(name, strlen(name), " gz zst zstd xz bz2 ");
}

size_t cl_stem_length(const char *name)
{
    static const char endings[] = " json jsonl log txt prof sqlite db otf2 trace pt pfw crl ";
    size_t length = cl_unpacked_name_length(name);
    for (size_t shorter; (shorter = without_ending(name, length, endings)) < length;)
        length = shorter;
    return length;
}

bool cl_stem_says_nothing(const char *stem, size_t length)
{
    static const char usual[] = " prof profile profiler trace traces tracing timeline rank report "
                                "log out output result legate legion libkineto activities pt "
                                "eztrace scorep process stdout stderr ";
    for (size_t at = 0; at < length;) {
        if ((unsigned char)stem[at] >= 0x80)
            return false;
        size_t letters = 0;
        while (at + letters < length && isalpha((unsigned char)stem[at + letters]))
            letters++;
        if (letters && !is_among(usual, stem + at, letters))
            return false;
        at += letters ? letters : 1;
    }
    return true;
}

/* The number after the word, or -1. `end` is set past it. */
static int64_t number_after(const char *word, const char **end)
{
    const char *digits = word + strlen(RANK);
    digits += *digits && strchr("_-.= ", *digits);
    *end = digits + strspn(digits, "0123456789");
    long rank = *end > digits ? strtol(digits, NULL, 10) : -1;
    return rank < CL_MAX_NODES ? rank : -1;
}

/* Not so in pagerank_10, lora_rank8 or local_rank0. */
static bool means_rank_in_job(const char *name, const char *word)
{
    bool is_joined = word > name && isalpha((unsigned char)word[-1]);
    const char *end = word - (word > name && !isalnum((unsigned char)word[-1]));
    const char *start = end;
    while (start > name && isalpha((unsigned char)start[-1]))
        start--;
    size_t length = (size_t)(end - start);
    if (length && is_among(" page lora low local node tp pp dp ep cp ", start, length))
        return false;
    return !is_joined || *word == 'R' ||
           is_among(" mpi my global world report trace prof profile ", start, length);
}

int64_t cl_rank_of_folder(const char *name, size_t length)
{
    const char *end;
    if (length <= strlen(RANK) || strncasecmp(name, RANK, strlen(RANK)))
        return -1;
    int64_t rank = number_after(name, &end);
    return end == name + length ? rank : -1;
}

/* The word that gives the rank, or NULL. */
static const char *find_rank_word(const char *name)
{
    const char *end;
    for (const char *word = name; (word = strcasestr(word, RANK)); word++) {
        if (number_after(word, &end) >= 0 && means_rank_in_job(name, word))
            return word;
    }
    return NULL;
}

int64_t cl_rank_in_name(const char *name)
{
    const char *word = find_rank_word(name);
    const char *end;
    return word ? number_after(word, &end) : -1;
}

int64_t cl_rank_in_path(const char *path)
{
    const char *name = cl_file_name(path);
    int64_t rank = cl_rank_in_name(name);
    if (rank >= 0)
        return rank;
    char typed[PATH_MAX];
    char resolved[PATH_MAX];
    (void)snprintf(typed, sizeof typed, "%.*s", name > path ? (int)(name - 1 - path) : 1,
                   name > path ? path : ".");
    const char *folder = cl_file_name(typed);
    bool is_nameless = strspn(folder, ".") == strlen(folder);
    if (is_nameless && realpath(typed, resolved))
        folder = cl_file_name(resolved);
    return cl_rank_of_folder(folder, strlen(folder));
}

uint64_t cl_name_pattern(const char *name, int64_t rank)
{
    size_t length = cl_stem_length(name);
    const char *word = find_rank_word(name);
    size_t start = length; /* of the rank's digits, if the name has them */
    size_t stop = length;
    for (size_t at = word ? (size_t)(word - name) : 0; at < length;) {
        size_t digits = strspn(name + at, "0123456789");
        if (digits && (word || strtoll(name + at, NULL, 10) == rank)) {
            start = at;
            stop = at + digits;
            if (word)
                break;
        }
        at += digits ? digits : 1;
    }
    assert(stop <= length);
    return XXH3_64bits_withSeed(name + stop, length - stop, XXH3_64bits(name, start)) | 1;
}
