#include "base/json_scan.h"

#include <ctype.h>
#include <strings.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { STEP = 16 };

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

/* How many of the next STEP bytes are printable ASCII other than a quote or a backslash. */
static inline size_t count_plain(const uint8_t *at)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const void *)at);
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    /* The comparison is signed, so it finds bytes above 127 too. */
    marks = _mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')));
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8(marks) | 1U << STEP);
#else
    size_t count = 0;
    while (count < STEP && at[count] >= ' ' && at[count] < 0x80 && at[count] != '"' &&
           at[count] != '\\')
        count++;
    return count;
#endif
}

static inline void put(cl_json_scan *scan, const void *bytes, size_t size, size_t passed)
{
    memcpy(scan->out, bytes, size);
    scan->out += size;
    scan->at += passed;
}

/* The size of the well-formed sequence of several bytes that starts here, or 0. */
static size_t utf8_size(const uint8_t *at)
{
    if (*at < 0xc2 || *at > 0xf4)
        return 0;
    size_t size = 2 + (size_t)(*at >= 0xe0) + (size_t)(*at >= 0xf0);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    }
    bool overlong = (*at == 0xe0 && at[1] < 0xa0) || (*at == 0xf0 && at[1] < 0x90);
    bool no_character = (*at == 0xed && at[1] > 0x9f) || (*at == 0xf4 && at[1] > 0x8f);
    return overlong || no_character ? 0 : size;
}

static bool is_unit_escape(const uint8_t *at)
{
    return at[0] == '\\' && at[1] == 'u' && isxdigit(at[2]) && isxdigit(at[3]) && isxdigit(at[4]) &&
           isxdigit(at[5]);
}

/* `second_digits` tells the high halves of surrogate pairs from the low ones. */
static bool is_surrogate(const uint8_t *at, const char *second_digits)
{
    return is_unit_escape(at) && tolower(at[2]) == 'd' && strchr(second_digits, tolower(at[3]));
}

static void replace_character(cl_json_scan *scan, size_t size)
{
    scan->repairs[CL_JSON_BAD_UTF8]++;
    put(scan, "\xef\xbf\xbd", 3, size);
}

static void copy_escape(cl_json_scan *scan)
{
    const uint8_t *at = scan->at;
    if (is_surrogate(at, "89ab") && is_surrogate(at + 6, "cdef")) {
        put(scan, at, 12, 12);
    } else if (is_surrogate(at, "89abcdef") || memcmp(at, "\\u0000", 6) == 0) {
        replace_character(scan, 6);
    } else if (is_unit_escape(at) || (at[1] && strchr("\"\\/bfnrt", at[1]))) {
        put(scan, at, 2, 2);
    } else {
        scan->repairs[CL_JSON_LONE_BACKSLASH]++;
        put(scan, "\\\\", 2, 1);
    }
}

/* Copies what count_plain stopped at. False at the end of the input, which two zero bytes mark. */
static bool copy_odd_character(cl_json_scan *scan)
{
    static const char digits[] = "0123456789abcdef";
    uint8_t byte = *scan->at;
    size_t size = utf8_size(scan->at);
    if (byte == '\\') {
        copy_escape(scan);
    } else if (!byte && !scan->at[1]) {
        return false;
    } else if (byte && byte < ' ') {
        char escape[] = {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
        scan->repairs[CL_JSON_CONTROL_BYTE]++;
        put(scan, escape, sizeof escape, 1);
    } else if (size) {
        put(scan, scan->at, size, size);
    } else {
        replace_character(scan, 1);
    }
    return true;
}

static inline bool copy_string(cl_json_scan *scan)
{
    const uint8_t *at = scan->at + 1;
    char *out = scan->out;
    *out++ = '"';
    for (;;) {
        size_t plain = count_plain(at);
        memcpy(out, at, STEP);
        at += plain;
        out += plain;
        if (plain == STEP)
            continue;
        if (*at == '"')
            break;
        scan->at = at;
        scan->out = out;
        if (!copy_odd_character(scan))
            return false;
        at = scan->at;
        out = scan->out;
    }
    *out = '"';
    scan->at = at + 1;
    scan->out = out + 1;
    return true;
}

static inline bool copy_digits(cl_json_scan *scan)
{
    const uint8_t *at = scan->at;
    char *out = scan->out;
    bool any = is_digit(*at);
    while (is_digit(*at))
        *out++ = (char)*at++;
    scan->at = at;
    scan->out = out;
    return any;
}

static bool copy_word(cl_json_scan *scan)
{
    static const char *const literals[] = {"true", "false", "null"};
    static const char *const not_numbers[] = {"infinity", "inf", "nan(ind)", "nan"};
    for (size_t i = 0; i < sizeof literals / sizeof *literals; i++) {
        size_t size = strlen(literals[i]);
        if (memcmp(scan->at, literals[i], size) == 0) {
            put(scan, literals[i], size, size);
            return true;
        }
    }
    size_t sign = *scan->at == '-' || *scan->at == '+';
    for (size_t i = 0; i < sizeof not_numbers / sizeof *not_numbers; i++) {
        size_t size = strlen(not_numbers[i]);
        if (strncasecmp((const char *)scan->at + sign, not_numbers[i], size) == 0) {
            scan->repairs[CL_JSON_NOT_A_NUMBER]++;
            put(scan, "null", 4, sign + size);
            return true;
        }
    }
    return false;
}

static inline bool copy_scalar(cl_json_scan *scan)
{
    if (*scan->at == '"')
        return copy_string(scan);
    if (*scan->at == '-' && is_digit(scan->at[1]))
        put(scan, "-", 1, 1);
    if (!is_digit(*scan->at))
        return copy_word(scan);
    while (*scan->at == '0' && is_digit(scan->at[1]))
        scan->at++;
    copy_digits(scan);
    if (*scan->at == '.') {
        put(scan, ".", 1, 1);
        if (!copy_digits(scan))
            scan->out--;
    }
    if (*scan->at != 'e' && *scan->at != 'E')
        return true;
    put(scan, "e", 1, 1);
    if (*scan->at == '-' || *scan->at == '+')
        put(scan, scan->at, 1, 1);
    return copy_digits(scan);
}

static inline bool copy_key(cl_json_scan *scan)
{
    if (*scan->at != '"' || !copy_string(scan))
        return false;
    scan->at = cl_json_skip_space(scan->at);
    if (*scan->at != ':')
        return false;
    *scan->out++ = ':';
    scan->at = cl_json_skip_space(scan->at + 1);
    return true;
}

bool cl_json_copy_key(cl_json_scan *scan)
{
    return copy_key(scan);
}

/* After a value: closes what ends here, and passes the comma before the next value. */
static inline bool copy_ends(cl_json_scan *scan, const uint8_t *closers, size_t *depth)
{
    for (; *depth; --*depth) {
        scan->at = cl_json_skip_space(scan->at);
        bool comma = *scan->at == ',';
        if (comma)
            scan->at = cl_json_skip_space(scan->at + 1);
        if (*scan->at != closers[*depth - 1]) {
            *scan->out++ = ',';
            return comma;
        }
        scan->repairs[CL_JSON_EXTRA_COMMA] += comma;
        put(scan, scan->at, 1, 1);
    }
    return true;
}

static bool copy_container(cl_json_scan *scan)
{
    uint8_t closers[CL_JSON_MAX_DEPTH];
    size_t depth = 0;
    do {
        if (depth && closers[depth - 1] == '}' && !copy_key(scan))
            return false;
        if (*scan->at == '{' || *scan->at == '[') {
            scan->too_deep = depth == CL_JSON_MAX_DEPTH;
            if (scan->too_deep)
                return false;
            closers[depth++] = *scan->at == '{' ? '}' : ']';
            put(scan, scan->at, 1, 1);
            scan->at = cl_json_skip_space(scan->at);
            if (*scan->at != closers[depth - 1])
                continue;
        } else if (!copy_scalar(scan)) {
            return false;
        }
        if (!copy_ends(scan, closers, &depth))
            return false;
    } while (depth);
    return true;
}

bool cl_json_copy_value(cl_json_scan *scan)
{
    return *scan->at == '{' || *scan->at == '[' ? copy_container(scan) : copy_scalar(scan);
}
