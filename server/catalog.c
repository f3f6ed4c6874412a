#include "server/catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IDLE_READERS = 16 };

struct cl_reader_pool {
    pthread_mutex_t lock;
    cl_reader *idle[MAX_IDLE_READERS]; /* a stack, so that the warmest is lent first */
    size_t idle_count;
};

static void free_entry(cl_entry *entry)
{
    if (entry->pool) {
        for (size_t i = 0; i < entry->pool->idle_count; i++)
            cl_reader_close(entry->pool->idle[i]);
        pthread_mutex_destroy(&entry->pool->lock);
    }
    if (entry->profile)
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
    if (entry->pool)
        pthread_mutex_init(&entry->pool->lock, NULL);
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

void cl_entry_set_ready(cl_entry *entry, cl_profile *profile)
{
    entry->profile = profile;
    entry->state = CL_ENTRY_READY;
}

void cl_entry_set_failed(cl_entry *entry, const cl_error *failure)
{
    entry->failure = *failure;
    entry->state = CL_ENTRY_FAILED;
}

int cl_entry_borrow_reader(cl_entry *entry, cl_reader **reader, cl_error *error)
{
    struct cl_reader_pool *pool = entry->pool;
    pthread_mutex_lock(&pool->lock);
    *reader = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return *reader ? 0 : cl_reader_open(entry->profile, reader, error);
}

void cl_entry_return_reader(cl_entry *entry, cl_reader *reader)
{
    if (!reader)
        return;
    struct cl_reader_pool *pool = entry->pool;
    pthread_mutex_lock(&pool->lock);
    bool kept = pool->idle_count < MAX_IDLE_READERS;
    if (kept)
        pool->idle[pool->idle_count++] = reader;
    pthread_mutex_unlock(&pool->lock);
    if (!kept)
        cl_reader_close(reader);
}
