#include "questions/text/scope.h"

#include <inttypes.h>
#include <stdio.h>

#include "questions/text/table.h"

enum { MOST_NAMED = 16 };

bool cl_print_scope(const char *subject, const cl_scope *scope, const cl_profile *profile)
{
    if (cl_scope_is_whole(scope, profile))
        return false;
    cl_error why;
    if (cl_scope_check(scope, profile, &why)) {
        printf("Nothing is in the scope: %s.\n", why.message);
        return true;
    }
    bool has_window = !cl_scope_has_all_time(scope, profile);
    cl_scope window = cl_scope_clamp(scope, profile->start, profile->stop);
    printf("%s", subject);
    if (has_window)
        printf(" from %s to %s", cl_moment_text(window.start).text,
               cl_moment_text(window.stop).text);
    if (!cl_scope_has_all_nodes(scope, profile)) {
        printf("%s on node%s", has_window ? "," : "", cl_plural((int64_t)scope->node_count));
        for (size_t i = 0; i < CL_MIN(scope->node_count, (size_t)MOST_NAMED); i++)
            printf("%s %" PRId64, i ? "," : "", scope->nodes[i]);
        if (scope->node_count > MOST_NAMED)
            printf(" and %zu more", scope->node_count - MOST_NAMED);
    }
    puts(scope->track_count ? " in the chosen tracks." : ".");
    return true;
}
