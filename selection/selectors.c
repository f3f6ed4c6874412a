#include "selection/selectors.h"

#include <ctype.h>

#include "selection/models.h"
#include "selection/refinement.h"

#define COUNTED(name, metric, needs)                                     \
    {                                                                    \
        name, "on", "\">\", 10", 1, 1, cl_select_compared, metric, needs \
    }
#define TIMED(name, metric, needs)                                        \
    {                                                                     \
        name, "on", "\">\", 5ms", 1, 1, cl_select_compared, metric, needs \
    }

const cl_selector cl_selectors[] = {
    {"all", "", "", 0, 0, cl_select_all, NULL, NULL},
    {"join", "", "", 2, 2, cl_select_union, NULL, NULL},
    {"intersect", "", "", 2, 2, cl_select_intersection, NULL, NULL},
    {"subtract", "", "", 2, 2, cl_select_difference, NULL, NULL},

    {"by_name", "p?p*", "\"MPI_.*\"", 1, 1, cl_select_by_name, NULL, NULL},
    {"by_path", "p", "\".*/solver/.*\"", 1, 1, cl_select_by_path, NULL, NULL},

    {"in_system_header", "", "", 1, 1, cl_select_flagged, "fileProperties.systemInclude", NULL},
    {"contains_unresolved_calls", "", "", 1, 1, cl_select_flagged, "containsPointerCall", NULL},
    {"inline_specified", "", "", 1, 1, cl_select_inline, NULL, NULL},
    COUNTED("flops", "numOperations.numberOfFloatOps", NULL),
    COUNTED("memops", "numOperations.numberOfMemoryAccesses", NULL),
    COUNTED("loop_depth", "loopDepth", NULL),
    {"inclusive_statement_count", "on?b", "\">\", 100", 1, 1, cl_select_inclusive_statements, NULL,
     NULL},
    {"has_flip_metrics", "", "", 1, 1, cl_select_having, "FLIP_counts.invocations", NULL},
    COUNTED("flip_cycles", "FLIP_counts.cycles", NULL),
    COUNTED("flip_invocations", "FLIP_counts.invocations", NULL),

    {"on_call_path_to", "", "", 1, 1, cl_select_callers, NULL, NULL},
    {"on_call_path_from", "", "", 1, 1, cl_select_callees, NULL, NULL},
    {"callers", "?w", "1", 1, 1, cl_select_callers, NULL, NULL},
    {"callees", "?w", "1", 1, 1, cl_select_callees, NULL, NULL},
    {"min_call_depth", "on", "\"<=\", 3", 1, 1, cl_select_call_depth, NULL, NULL},
    {"coarse", "", "", 1, 2, cl_select_coarse, NULL, NULL},
    {"roots", "", "", 1, 1, cl_select_roots, NULL, NULL},
    {"strongly_connected", "", "", 1, 1, cl_select_cycles, NULL, NULL},
    {"common_caller", "?w", "1", 2, 2, cl_select_common_callers, NULL, NULL},
    {"common_caller_partial", "?w", "1", 2, 2, cl_select_partial_callers, NULL, NULL},
    {"common_caller_distinct", "?w", "1", 2, 2, cl_select_distinct_callers, NULL, NULL},

    {"measured", "", "", 1, 1, cl_select_flagged, "measured", "calls"},
    {"by_kind", "s", "\"task\"", 1, 1, cl_select_by_kind, NULL, "calls"},
    TIMED("total_time", "total_ns", "statistics"),
    TIMED("self_time", "self_ns", "statistics"),
    TIMED("waiting_time", "waiting_ns", "statistics"),
    TIMED("mean_time", "mean_ns", "statistics"),
    COUNTED("count", "count", "statistics"),
    TIMED("critical_path_time", "critical_path_ns", "critical_path_ns"),
    TIMED("slack", "slack_ns.min", "slack_ns"),
    {"top", "w?k", "10, \"self_ns\"", 1, 1, cl_select_top, "total_ns", NULL},
    {"metric", "kon", "\"max_ns\", \">\", 5ms", 1, 1, cl_select_by_metric, NULL, NULL},
    {"has_metric", "k", "\"loopDepth\"", 1, 1, cl_select_having, NULL, NULL},

    {"time_share", "on", "\">=\", 0.05", 1, 1, cl_select_time_share, "total_ns", "statistics"},
    {"imbalance", "?on", "\">\", 0.25", 1, 1, cl_select_imbalanced, "imbalance.percentage",
     "imbalance"},
    {"statement_aggregation", "?sw", "\"fixed\", 200", 1, 1, cl_select_aggregated,
     CL_AGGREGATED_METRIC, NULL},
    {"call_sites", "", "", 1, 1, cl_select_call_sites, NULL, NULL},
    {"runtime_refinement", "", "", 1, 1, cl_select_runtime_step, "total_ns", "statistics"},
    {"lide_round", "?snnswsnn", "\"ImbalancePercentage\", 0.05", 1, 1, cl_select_lide_round,
     "imbalance.lide_percentage", "statistics imbalance"},
    {"will_dominate", "?n", "0.9", 1, 1, cl_select_dominant, CL_PREDICTED_METRIC, NULL},
    {0},
};

static bool is_spelling_of(const char *written, const char *name)
{
    for (; *name; name++, written++) {
        bool is_hump = *name == '_' && *written == toupper((unsigned char)name[1]);
        if (!is_hump && *written != *name)
            return false;
        name += is_hump;
    }
    return !*written;
}

const cl_selector *cl_selector_named(const char *name)
{
    for (const cl_selector *selector = cl_selectors; selector->name; selector++) {
        if (is_spelling_of(name, selector->name))
            return selector;
    }
    return NULL;
}

bool cl_compare(double value, const char *comparison, double bound)
{
    if (value < bound)
        return !strcmp(comparison, "<") || !strcmp(comparison, "<=") || !strcmp(comparison, "!=");
    if (value > bound)
        return !strcmp(comparison, ">") || !strcmp(comparison, ">=") || !strcmp(comparison, "!=");
    return value == bound &&
           (!strcmp(comparison, "==") || !strcmp(comparison, "<=") || !strcmp(comparison, ">="));
}
