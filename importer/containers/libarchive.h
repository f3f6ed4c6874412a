/* libarchive.h: the few functions of libarchive that are used, loaded when they are first needed.
 * Linking it would bring libxml2, ICU and libstdc++ into every start of the program. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_LIBARCHIVE_H
#define CRITLINE_IMPORTER_CONTAINERS_LIBARCHIVE_H

#ifdef HAVE_LIBARCHIVE

#include <archive.h>
#include <archive_entry.h>

/* Their names without "archive_". */
#define LIBARCHIVE_FUNCTIONS(X) \
    X(read_new)                 \
    X(read_support_format_tar)  \
    X(read_support_format_zip)  \
    X(read_set_options)         \
    X(read_open)                \
    X(read_open_filename)       \
    X(read_next_header)         \
    X(read_header_position)     \
    X(read_data_block)          \
    X(read_free)                \
    X(filter_bytes)             \
    X(error_string)             \
    X(entry_pathname)           \
    X(entry_hardlink)           \
    X(entry_filetype)           \
    X(entry_is_encrypted)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define LIBARCHIVE_POINTER(name) __typeof__(archive_##name) *name;

typedef struct {
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_POINTER)
} libarchive;

/* NULL if the library is not installed. */
const libarchive *libarchive_load(void);

#endif

#endif
