/* Uses every name of critline.h, as C and as C++. With an argument it fails. */
#ifdef AS_BUILT_WITH_0_1
#include <dlfcn.h>
#include <stddef.h>

/* That release's header compiled these two symbols of the recorder into programs. */
#define FIND(name) dlsym(dlopen(NULL, RTLD_LAZY), name)
#define critline_push(label) \
    ((void (*)(const char *, size_t))FIND("critline_record_push"))(label, (size_t)-1)
#define critline_pop() ((void (*)(void))FIND("critline_record_pop"))()
#else
#include <critline.h>
#endif

void solve(void)
{
#ifdef __cplusplus
    critline::range scope("scoped");
#endif
    critline_push("pushed");
    critline_pop();
}

int main(int count, char **words)
{
    (void)words;
    solve();
    return count > 1 ? 7 : 0;
}
