/* critline.h: named ranges for `critline record`, in C and C++.
 *
 *     critline_push("assemble");  ...  critline_pop();
 *     critline::range scope("solve");          (C++)
 *
 * Ranges nest, and belong to the OpenMP task or else the thread that pushed them. A label is
 * copied, up to 255 bytes, and the range keeps the file and line of its push. There is no library
 * to link: the recorder is looked for at the first call, and without it a call is a load and a
 * branch or two. Define CRITLINE_DISABLE to remove those too.
 */
#ifndef CRITLINE_H
#define CRITLINE_H

#define CRITLINE_INLINE_ __inline__ __attribute__((no_instrument_function, unused))

#ifdef CRITLINE_DISABLE

static CRITLINE_INLINE_ void critline_push(const char *label)
{
    (void)label;
}

static CRITLINE_INLINE_ void critline_push_at_(const char *label, const char *file, int line)
{
    (void)label, (void)file, (void)line;
}

static CRITLINE_INLINE_ void critline_pop(void)
{
}

#else

#include <dlfcn.h>
#include <stddef.h>

/* `known` starts as null, and points to itself once the function is known to be absent. */
static CRITLINE_INLINE_ void *critline_find_(void **known, const char *name)
{
    void *found = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (__builtin_expect(!found, 0)) {
        void *program = dlopen(NULL, RTLD_LAZY);
        found = program ? dlsym(program, name) : NULL;
        if (!found) {
            (void)dlerror();
            found = known;
        }
        __atomic_store_n(known, found, __ATOMIC_RELAXED);
    }
    return found == known ? NULL : found;
}

static CRITLINE_INLINE_ void critline_push(const char *label)
{
    static void *known;
    void *found = critline_find_(&known, "critline_record_push");
    void (*push)(const char *, size_t);
    __builtin_memcpy(&push, &found, sizeof push);
    if (push)
        push(label, (size_t)-1);
}

/* The recorder of release 0.1 takes no line. */
static CRITLINE_INLINE_ void critline_push_at_(const char *label, const char *file, int line)
{
    static void *known;
    void *found = critline_find_(&known, "critline_record_push_at");
    void (*push)(const char *, const char *, int);
    __builtin_memcpy(&push, &found, sizeof push);
    if (push)
        push(label, file, line);
    else
        critline_push(label);
}

static CRITLINE_INLINE_ void critline_pop(void)
{
    static void *known;
    void *found = critline_find_(&known, "critline_record_pop");
    void (*pop)(void);
    __builtin_memcpy(&pop, &found, sizeof pop);
    if (pop)
        pop();
}

#endif

/* The function is still there for whoever takes its address. */
#if (defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L) || \
    (defined __cplusplus && __cplusplus >= 201103L)
#define critline_push(...) critline_push_at_(__VA_ARGS__, __FILE__, __LINE__)
#endif

#ifdef __has_builtin
#if __has_builtin(__builtin_FILE) && __has_builtin(__builtin_LINE)
#define CRITLINE_KNOWS_CALLER_
#endif
#endif

#ifdef __cplusplus
namespace critline
{
class range
{
  public:
#ifdef CRITLINE_KNOWS_CALLER_
    CRITLINE_INLINE_ explicit range(const char *label, const char *file = __builtin_FILE(),
                                    int line = __builtin_LINE())
    {
        critline_push_at_(label, file, line);
    }
#else
    CRITLINE_INLINE_ explicit range(const char *label)
    {
        (critline_push)(label);
    }
#endif
    CRITLINE_INLINE_ ~range()
    {
        critline_pop();
    }

  private:
    range(const range &);
    range &operator=(const range &);
};
} // namespace critline
#endif

#endif
