/* What critline.h and -finstrument-functions call. */
#include <string.h>

#include "recorder/modules.h"

REC_EXPORT void critline_record_push(const char *label, size_t length);
REC_EXPORT void critline_record_pop(void);
REC_EXPORT void __cyg_profile_func_enter(void *function, void *caller);
REC_EXPORT void __cyg_profile_func_exit(void *function, void *caller);

/* The label ends after `length` bytes or at a NUL, whichever comes first. */
void critline_record_push(const char *label, size_t length)
{
    size_t most = length < CL_REC_LONGEST_LABEL ? length : CL_REC_LONGEST_LABEL;
    rec_write_text(CL_REC_RANGE_PUSH, NULL, 0, label ? label : "",
                   label ? strnlen(label, most) : 0);
}

void critline_record_pop(void)
{
    rec_write(CL_REC_RANGE_POP, 0, 0, NULL, 0);
}

static inline void note_function(cl_rec_type type, uint64_t address)
{
    const rec_module *module = rec_module_of(address);
    if (!module)
        return;
    uint64_t offset = address - module->place.low;
    if (!module->selected || module->selected[offset / 8] & 1 << offset % 8)
        rec_write(type, 0, 0, (uint64_t[]){address}, 1);
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    note_function(CL_REC_FUNCTION_ENTER, (uintptr_t)function);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    note_function(CL_REC_FUNCTION_EXIT, (uintptr_t)function);
}
