#include "importer/containers/libarchive.h"

#if defined(HAVE_LIBARCHIVE) && defined(LINK_LIBARCHIVE)

#define LINKED(name) archive_##name,

const libarchive *libarchive_load(void)
{
    static const libarchive linked = {LIBARCHIVE_FUNCTIONS(LINKED)};
    return &linked;
}

#elif defined(HAVE_LIBARCHIVE)

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "base/vec.h"

/* Every release of libarchive 3 has this name. */
#define LIBRARY_NAME "libarchive.so.13"

#define SYMBOL(name) {"archive_" #name, &functions.name},

static libarchive functions;
static bool loaded;

static void load(void)
{
    static const struct {
        const char *name;
        void *pointer; /* the address of its field in `functions` */
    } symbols[] = {LIBARCHIVE_FUNCTIONS(SYMBOL)};

    void *library = dlopen(LIBRARY_NAME, RTLD_LAZY);
    if (!library)
        library = dlopen(LIBARCHIVE_FOLDER "/" LIBRARY_NAME, RTLD_LAZY);
    loaded = library != NULL;
    for (size_t i = 0; i < CL_COUNT(symbols) && loaded; i++) {
        void *function = dlsym(library, symbols[i].name);
        memcpy(symbols[i].pointer, &function, sizeof function);
        loaded = function != NULL;
    }
}

const libarchive *libarchive_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? &functions : NULL;
}

#endif
