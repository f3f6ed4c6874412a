#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"

static const char replacement[] = "\xef\xbf\xbd";

/* The length of the well-formed character at `at`, or 0. */
static size_t character_size(const uint8_t *at, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc0 || at[0] >= 0xf8)
        return 0;
    size_t size = 2 + (size_t)(at[0] >= 0xe0) + (size_t)(at[0] >= 0xf0);
    if (size > left)
        return 0;
    uint32_t code = at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || surrogate ? 0 : size;
}

typedef enum { AS_IS, FOR_JSON, FOR_TERMINAL } destination;

static bool needs_escape(const uint8_t *at, size_t size, destination to)
{
    if (to == FOR_JSON)
        return at[0] < 0x20 || at[0] == '"' || at[0] == '\\';
    if (to == FOR_TERMINAL)
        return at[0] < 0x20 || at[0] == 0x7f || (size == 2 && at[0] == 0xc2 && at[1] < 0xa0);
    return false;
}

static void add_escape(cl_buffer *out, unsigned code, destination to)
{
    if (code == '\n')
        cl_buffer_add_text(out, "\\n");
    else if (code == '"' || code == '\\')
        cl_buffer_printf(out, "\\%c", (char)code);
    else if (to == FOR_JSON)
        cl_buffer_printf(out, "\\u%04x", code);
    else
        cl_buffer_printf(out, "\\x%02x", code);
}

static bool add(cl_buffer *out, const char *text, size_t length, destination to)
{
    const uint8_t *at = (const uint8_t *)text;
    const uint8_t *end = at + length;
    const uint8_t *plain = at;
    bool replaced = false;
    while (at < end) {
        size_t size = character_size(at, (size_t)(end - at));
        if (size && !needs_escape(at, size, to)) {
            at += size;
            continue;
        }
        cl_buffer_add(out, plain, (size_t)(at - plain));
        if (size) {
            add_escape(out, at[size - 1], to);
            at += size;
        } else {
            cl_buffer_add_text(out, replacement);
            replaced = true;
            at++;
        }
        plain = at;
    }
    cl_buffer_add(out, plain, (size_t)(at - plain));
    return replaced;
}

bool cl_text_add_utf8(cl_buffer *out, const char *text, size_t size)
{
    return add(out, text, size, AS_IS);
}

void cl_text_add_json(cl_buffer *out, const char *text)
{
    cl_buffer_add(out, "\"", 1);
    add(out, text, strlen(text), FOR_JSON);
    cl_buffer_add(out, "\"", 1);
}

void cl_text_add_in_quotes(cl_buffer *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\'')
            cl_buffer_add_text(out, "'\\''");
        else
            cl_buffer_add(out, &text[i], 1);
    }
}

void cl_text_add_printable(cl_buffer *out, const char *text)
{
    add(out, text, strlen(text), FOR_TERMINAL);
}

/* Three significant digits in the largest unit that keeps the number at 1 or more. */
static cl_short_text scaled(int64_t amount, double base, const char *const *units, size_t count)
{
    double value = (double)amount;
    size_t unit = 0;
    while (unit + 1 < count && (value >= base - 0.5 || value <= 0.5 - base)) {
        value /= base;
        unit++;
    }
    double size = value < 0 ? -value : value;
    int decimals = unit == 0 ? 0 : (size < 99.95) + (size < 9.995);
    cl_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

cl_short_text cl_duration_text(int64_t ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return scaled(ns, 1000, units, CL_COUNT(units));
}

cl_short_text cl_long_duration_text(int64_t ns)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"years", 365.25 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}};
    for (size_t i = 0; i < CL_COUNT(units); i++) {
        double count = (double)ns / 1e9 / units[i].seconds;
        if (count < 2)
            continue;
        cl_short_text result;
        (void)snprintf(result.text, sizeof result.text, "%.*f %s", count < 10 ? 1 : 0, count,
                       units[i].name);
        return result;
    }
    return cl_duration_text(ns);
}

cl_short_text cl_moment_text(int64_t ns)
{
    int64_t microseconds = imaxabs(ns / 1000);
    cl_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%s%" PRId64 ".%06" PRId64 " s",
                   ns < 0 ? "-" : "", microseconds / 1000000, microseconds % 1000000);
    return result;
}

cl_short_text cl_size_text(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return scaled(bytes, 1024, units, CL_COUNT(units));
}

bool cl_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}
