#include "server/catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IDLE_READERS = 16 };

struct cl_reader_pool {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    cl_reader *idle[MAX_IDLE_READERS]; /* a stack, so that the warmest is lent first */
    size_t idle_count;
};

static void free_entry(cl_entry *entry)
{
    if (entry->pool) {
        for (size_t i = 0; i < entry->pool->idle_count; i++)
            cl_reader_close(entry->pool->idle[i]);
        pthread_cond_destroy(&entry->pool->returned);
        pthread_mutex_destroy(&entry->pool->lock);
    }
    cl_profile_close(entry->profile);
    free(entry->pool);
    free(entry->id);
    free(entry->name);
    free(entry);
}

cl_entry *cl_catalog_add(cl_catalog *catalog, const char *id, const char *name)
{
    cl_entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    entry->id = strdup(id);
    entry->name = strdup(name);
    entry->pool = calloc(1, sizeof *entry->pool);
    if (entry->pool) {
        pthread_mutex_init(&entry->pool->lock, NULL);
        pthread_cond_init(&entry->pool->returned, NULL);
    }
    if (!entry->id || !entry->name || !entry->pool) {
        free_entry(entry);
        return NULL;
    }
    _Atomic(cl_entry *) *link = &catalog->first;
    for (cl_entry *taken = NULL; !atomic_compare_exchange_strong(link, &taken, entry); taken = NULL)
        link = &taken->next;
    return entry;
}

cl_entry *cl_catalog_find(const cl_catalog *catalog, const char *id)
{
    cl_entry *entry = catalog->first;
    while (entry && strcmp(entry->id, id) != 0)
        entry = entry->next;
    return entry;
}

void cl_catalog_free(cl_catalog *catalog)
{
    cl_entry *entry = atomic_exchange(&catalog->first, NULL);
    while (entry) {
        cl_entry *next = entry->next;
        free_entry(entry);
        entry = next;
    }
}

int cl_entry_set_ready(cl_entry *entry, cl_profile *profile, cl_error *error)
{
    cl_reader *first = NULL;
    if (cl_reader_open(profile, &first, error))
        return -1;
    cl_entry_return_reader(entry, first);
    entry->profile = profile;
    entry->state = CL_ENTRY_READY;
    return 0;
}

void cl_entry_set_failed(cl_entry *entry, const cl_error *failure)
{
    entry->failure = *failure;
    entry->state = CL_ENTRY_FAILED;
}

static cl_reader *take_idle(struct cl_reader_pool *pool, bool wait)
{
    pthread_mutex_lock(&pool->lock);
    while (wait && !pool->idle_count)
        pthread_cond_wait(&pool->returned, &pool->lock);
    cl_reader *reader = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return reader;
}

cl_reader *cl_entry_borrow_reader(cl_entry *entry)
{
    cl_reader *reader = take_idle(entry->pool, false);
    cl_error ignored;
    if (reader || cl_reader_open(entry->profile, &reader, &ignored) == 0)
        return reader;
    return take_idle(entry->pool, true);
}

void cl_entry_return_reader(cl_entry *entry, cl_reader *reader)
{
    struct cl_reader_pool *pool = entry->pool;
    pthread_mutex_lock(&pool->lock);
    bool kept = pool->idle_count < MAX_IDLE_READERS;
    if (kept)
        pool->idle[pool->idle_count++] = reader;
    pthread_cond_signal(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
    if (!kept)
        cl_reader_close(reader);
}
