/* modules.h: which loaded file an address lies in. Modules are found as their addresses appear, so
 * those that dlopen brings are too. They are never freed. */
#ifndef CRITLINE_RECORDER_MODULES_H
#define CRITLINE_RECORDER_MODULES_H

#include "recorder/log.h"

typedef struct rec_module {
    cl_rec_module place;
    const uint8_t *selected; /* a bit for each address from `low`; NULL if all are selected */
    const struct rec_module *next;
    char path[];
} rec_module;

const rec_module *rec_module_find(uint64_t address);

/* Also sees to it that this thread has logged the module. NULL if the address is in none. */
static inline const rec_module *rec_module_of(uint64_t address)
{
    const rec_module *latest = rec_self.module;
    if (latest && address >= latest->place.low && address < latest->place.high)
        return latest;
    return rec_module_find(address);
}

#endif
