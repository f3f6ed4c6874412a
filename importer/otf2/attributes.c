/* A note is a region's number plus 1, and then perhaps a side. The dictionary holds the members
 * that give the region's place in the code. */
#include "base/json.h"
#include "importer/otf2/archive.h"
#include "importer/ranks/ranks.h"

static bool describe_region(const otf2_archive *archive, cl_part *part, uint32_t number)
{
    const otf2_region *region = number ? &archive->regions.items[number] : NULL;
    const char *file = region ? otf2_string(archive, region->file) : "";
    if (!*file || !region->line)
        return false;
    cl_buffer members = {0};
    cl_json_add_text(&members, ",\"file\":", file);
    cl_json_add_integer(&members, ",\"line\":", region->line);
    cl_part_describe(part, (cl_term){.first = (uint64_t)number + 1},
                     (cl_meaning){.text = cl_buffer_text(&members)});
    part->failed |= members.failed;
    cl_buffer_free(&members);
    return true;
}

uint32_t otf2_attributes(const otf2_archive *archive, cl_part *part, uint32_t region,
                         const cl_side *side)
{
    uint64_t note[1 + CL_SIDE_NOTE_WORDS] = {(uint64_t)region + 1};
    if (!side)
        return describe_region(archive, part, region) ? cl_part_attributes(part, note, 1) : 0;
    cl_side_note(side, note + 1);
    return cl_part_attributes(part, note, CL_COUNT(note));
}

void otf2_describe(const cl_glossary *glossary, const uint64_t *note, size_t count, cl_buffer *out)
{
    const char *place = cl_look_up(glossary, (cl_term){.first = *note}).text;
    size_t start = out->size;
    cl_buffer_add_text(out, place ? place : "");
    if (count > 1)
        cl_side_add_members(out, note + 1);
    if (out->size == start)
        cl_buffer_add_text(out, ",");
    cl_buffer_add_text(out, "}");
    if (!out->failed)
        out->bytes[start] = '{'; /* in the place of the first member's comma */
}
