#include "importer/builder/dictionary.h"

int cl_dictionary_put(cl_dictionary *dictionary, cl_term term, cl_meaning meaning)
{
    uint32_t number = cl_intern_add(&dictionary->terms, &term, sizeof term);
    if (!number)
        return -1;
    if (number <= dictionary->meanings.count && !meaning.strong)
        return 0;
    uint32_t text = meaning.text ? cl_intern_add_text(&dictionary->texts, meaning.text) : 0;
    if ((meaning.text && !text) ||
        (number > dictionary->meanings.count && cl_vec_resize(&dictionary->meanings, number)))
        return -1;
    dictionary->meanings.items[number - 1] =
        (cl_stored_meaning){meaning.number, text, meaning.strong, meaning.is_item};
    return 0;
}

static cl_meaning meaning_of(const cl_dictionary *dictionary, uint32_t number)
{
    if (!number || number > dictionary->meanings.count)
        return (cl_meaning){0};
    const cl_stored_meaning *stored = &dictionary->meanings.items[number - 1];
    const char *text = stored->text ? cl_intern_get(&dictionary->texts, stored->text) : NULL;
    return (cl_meaning){text, stored->number, stored->strong, stored->is_item};
}

cl_meaning cl_dictionary_get(const cl_dictionary *dictionary, cl_term term)
{
    return meaning_of(dictionary, cl_intern_find(&dictionary->terms, &term, sizeof term));
}

int cl_dictionary_gather(cl_dictionary *run, const cl_dictionary *own)
{
    for (uint32_t number = 1; number <= own->meanings.count; number++) {
        cl_term term;
        memcpy(&term, cl_intern_get(&own->terms, number), sizeof term);
        cl_meaning meaning = meaning_of(own, number);
        if (meaning.strong && cl_dictionary_get(run, term).strong)
            continue;
        if (cl_dictionary_put(run, term, meaning))
            return -1;
    }
    return 0;
}

cl_meaning cl_look_up(const cl_glossary *glossary, cl_term term)
{
    cl_meaning own = cl_dictionary_get(glossary->own, term);
    if (own.strong)
        return own;
    cl_meaning shared = cl_dictionary_get(glossary->run, term);
    return shared.strong || (!own.text && !own.number) ? shared : own;
}

void cl_dictionary_free(cl_dictionary *dictionary)
{
    cl_intern_free(&dictionary->terms);
    cl_intern_free(&dictionary->texts);
    cl_vec_free(&dictionary->meanings);
}
