/* What critline.h and -finstrument-functions call. */
#include <limits.h>
#include <string.h>

#include "recorder/modules.h"

REC_EXPORT void critline_record_push(const char *label, size_t length);
REC_EXPORT void critline_record_push_at(const char *label, const char *file, int line);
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

/* Logs the file's path, unless this thread did so lately. */
static uint32_t number_of_file(const char *file)
{
    for (uint32_t number = 0; number < REC_RECENT_FILES; number++) {
        if (rec_self.files[number] == file)
            return number;
    }
    cl_rec_range_place place = {.file = rec_self.file_count++ % REC_RECENT_FILES};
    rec_write_text(CL_REC_RANGE_FILE, &place, sizeof place, file, strnlen(file, PATH_MAX));
    rec_self.files[place.file] = file;
    return place.file;
}

/* `file` is a string literal, so its address stands for it. */
void critline_record_push_at(const char *label, const char *file, int line)
{
    if (rec_is_busy())
        return;
    cl_rec_range_place place = {number_of_file(file), line};
    rec_write_text(CL_REC_RANGE_PUSH_AT, &place, sizeof place, label ? label : "",
                   label ? strnlen(label, CL_REC_LONGEST_LABEL) : 0);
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
