/* The reference of routes, as Markdown. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/help/help.h"
#include "server/api/routes.h"

static void print_parameter(const cl_option *option)
{
    printf("- `%s%s%s`", option->key, option->type == CL_OPTION_CHOICE ? "=" : "",
           option->type == CL_OPTION_CHOICE ? option->value : "");
    if (option->repeats)
        printf(" (up to %" PRId64 " times)", option->most);
    else if (option->type == CL_OPTION_INTEGER && option->most < INT32_MAX)
        printf(" (%" PRId64 " to %" PRId64 ")", option->least, option->most);
    printf("%s: %s\n", option->required ? " (required)" : "", option->help);
}

/* The options of a scope mean the same everywhere, so they share a line. */
static void print_parameters(const cl_route *route)
{
    char scope[128] = "";
    for (const cl_option *const *option = route->options; option && *option; option++) {
        size_t used = strlen(scope);
        if (cl_is_scope_option(*option))
            (void)snprintf(scope + used, sizeof scope - used, "%s`%s`", used ? ", " : "",
                           (*option)->key);
        else if ((*option)->key)
            print_parameter(*option);
    }
    if (*scope)
        printf("- %s: the [scope](scope.md)\n", scope);
}

static void print_traits(const cl_route *route)
{
    if (route->paging.usual == INT32_MAX)
        fputs(" It comes whole, or in pages of `limit` items.", stdout);
    else if (route->paging.most)
        printf(" A page has %" PRId64 " items, or `limit`, up to %" PRId64 ".", route->paging.usual,
               route->paging.most);
    if (route->cost == CL_COST_SLOW)
        fputs(" It may be [slow](api.md#slow-requests).", stdout);
    if (!cl_route_is_open(route))
        fputs(" It needs the token.", stdout);
}

static void print_route(const cl_route *route)
{
    printf("\n## %s %s\n\n", route->method, route->path);
    printf("%c%s.", toupper((unsigned char)route->summary[0]), route->summary + 1);
    print_traits(route);
    if (route->notes)
        printf(" %s", route->notes);
    fputs("\n\n", stdout);
    print_parameters(route);
    if (route->takes)
        printf("- Takes `%s`\n", route->takes);
    printf("- Gives `%s`\n", route->gives ? route->gives : route->media);
}

void cl_print_route_reference(void)
{
    puts("<!-- `make reference` writes this page. -->\n# Routes\n\n"
         "These lie under `/api/v1`. [The REST API](api.md) says what they have in common, and how "
         "to read a shape.");
    for (const cl_route *route = cl_routes(); route->path; route++)
        print_route(route);

    puts("\n## Errors\n\n| Status | Code | Cause |\n|---|---|---|");
#define PRINT_ERROR(constant, name, status, meaning) \
    if (*(meaning))                                  \
        printf("| %d | `%s` | %s |\n", status, name, meaning);
    CL_ERROR_CODES(PRINT_ERROR)
}
