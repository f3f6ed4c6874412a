/* dictionary.h: what a log's ids stand for: names, texts and numbers.
 * A description may follow its use, or be in another node's log. So a format keeps ids in its
 * notes, and looks them up when all logs have been read. `cl_dictionary words = {0};` is empty. */
#ifndef CRITLINE_IMPORTER_BUILDER_DICTIONARY_H
#define CRITLINE_IMPORTER_BUILDER_DICTIONARY_H

#include "base/intern.h"

typedef struct {
    uint64_t table; /* the format's own numbering */
    uint64_t first;
    uint64_t second;
} cl_term;

typedef struct {
    const char *text; /* or NULL */
    int64_t number;
    bool strong;  /* it overrides earlier meanings, and those that other logs give */
    bool is_item; /* `number` is an item of the part, and later that item's interval id */
} cl_meaning;

typedef struct {
    int64_t number;
    uint32_t text;
    bool strong;
    bool is_item;
} cl_stored_meaning;

typedef struct {
    cl_intern terms;
    cl_intern texts;
    CL_VEC(cl_stored_meaning) meanings;
} cl_dictionary;

typedef enum {
    CL_UNDESCRIBED_NAME,
    CL_UNDESCRIBED_MEMORY,
    CL_UNDESCRIBED_INSTANCE,
    CL_UNDESCRIBED_SORTS
} cl_undescribed;

/* A node's dictionary, with the whole run's behind it. */
typedef struct {
    const cl_dictionary *own;
    const cl_dictionary *run;
    int64_t *undescribed; /* for each cl_undescribed, how often the format found no meaning */
} cl_glossary;

/* Both return 0, or -1 if there is no memory. */
int cl_dictionary_put(cl_dictionary *dictionary, cl_term term, cl_meaning meaning);
int cl_dictionary_gather(cl_dictionary *run, const cl_dictionary *own);

/* An unknown term means no text and 0. The text is valid until the dictionary changes. */
cl_meaning cl_dictionary_get(const cl_dictionary *dictionary, cl_term term);
cl_meaning cl_look_up(const cl_glossary *glossary, cl_term term);

void cl_dictionary_free(cl_dictionary *dictionary);

#endif
