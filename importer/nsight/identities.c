/* The small tables: when the session began, and who its threads and ranks are. */
#include "importer/nsight/loader.h"
#include "schema/model.h"

#define LONGEST_SESSION (INT64_C(100) * 24 * 3600 * 1000000000)
#define LATEST_START (INT64_C(1) << 62)

/* With --ts-normalize, the exporter has added the session's start to every time. */
int64_t nsight_session_time(const nsight_export *export, int64_t logged)
{
    if (logged >= -LONGEST_SESSION && logged <= LONGEST_SESSION)
        return logged;
    bool is_on_wall_clock = logged >= export->session_start - LONGEST_SESSION &&
                            logged <= export->session_start + LONGEST_SESSION;
    return is_on_wall_clock ? logged - export->session_start : NSIGHT_NONE;
}

static int take_start(void *context, sqlite3_stmt *row)
{
    nsight_loader *loader = context;
    int64_t start = nsight_integer(row, 0);
    if (start > 0 && start < LATEST_START)
        loader->export->session_start = start;
    return 0;
}

void nsight_load_session(nsight_loader *loader)
{
    nsight_scan(loader, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", 1, take_start);
}

static int take_thread_name(void *context, sqlite3_stmt *row)
{
    nsight_loader *loader = context;
    int64_t thread = nsight_integer(row, 0);
    nsight_process *process = nsight_find_process(loader, thread);
    if (!process || cl_map_get(&process->thread_names, thread & NSIGHT_ID_MASK))
        return 0;
    uint32_t name = nsight_want_string(loader, nsight_integer(row, 1));
    return name ? cl_map_put(&process->thread_names, thread & NSIGHT_ID_MASK, name) : 0;
}

static bool is_rank(int64_t number)
{
    return number >= 0 && number < CL_MAX_NODES;
}

static int take_rank(void *context, sqlite3_stmt *row)
{
    nsight_process *process = nsight_find_process(context, nsight_integer(row, 0));
    if (process && is_rank(nsight_integer(row, 1)))
        process->mpi_rank = nsight_integer(row, 1);
    return 0;
}

/* Later versions give a communicator an id. Earlier ones give its root, and the root's count of
 * those that it has been the root of. */
static int take_membership(void *context, sqlite3_stmt *row)
{
    enum { RANK, HANDLE, PLACE, SIZE, CREATED, PARENT, ROOT, ROOT_COUNT, ID };
    nsight_loader *loader = context;
    nsight_membership member = {
        .rank = nsight_integer(row, RANK),
        .handle = nsight_integer(row, HANDLE),
        .created = nsight_session_time(loader->export, nsight_integer(row, CREATED)),
        .place = nsight_integer(row, PLACE),
        .size = nsight_integer(row, SIZE),
        .parent = nsight_integer(row, PARENT),
        .identity = {nsight_integer(row, SIZE), nsight_integer(row, ID)},
    };
    if (!is_rank(member.rank) || !is_rank(member.place) || member.size <= member.place ||
        member.size > CL_MAX_NODES)
        return 0;
    if (nsight_integer(row, ID) == NSIGHT_NONE) {
        member.identity[2] = nsight_integer(row, ROOT);
        member.identity[3] = nsight_integer(row, ROOT_COUNT);
        member.is_anonymous = member.identity[2] == NSIGHT_NONE;
    }
    return cl_vec_push(&loader->export->memberships, member);
}

void nsight_load_identities(nsight_loader *loader)
{
    nsight_scan(loader, "ThreadNames", "globalTid nameId", 2, take_thread_name);
    nsight_scan(loader, "MPI_RANKS", "globalTid rank", 2, take_rank);
    nsight_scan(loader, "MPI_COMMUNICATORS",
                "rank commHandle localRank size timestamp parentHandle groupRoot groupRootUid "
                "commUid",
                4, take_membership);
}
