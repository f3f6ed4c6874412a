/* Teams, barriers, tasks, locks and threads. Their events name what they wait for, so each gives to
 * or awaits a meeting with that name. */
#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include "importer/otf2/replay.h"

static uint32_t meeting(otf2_replay *replay, otf2_key_sort sort, uint64_t first, uint64_t second)
{
    return otf2_key(replay->archive, sort, replay->location->node, first, second);
}

static uint32_t meeting_of_team(otf2_replay *replay, otf2_key_sort sort, const otf2_team *team)
{
    return meeting(replay, sort, otf2_pair(team->communicator, team->turn),
                   sort == KEY_BARRIER ? team->barriers : 0);
}

/* Makes the whole thread depend on the meeting at which it was created. */
static void await_birth(otf2_replay *replay, uint32_t creation)
{
    otf2_need need = {replay->first, replay->first, 0, creation, .sort = NEED_LOOSE};
    if (replay->location->is_thread)
        otf2_add(replay->archive, &replay->location->needs, need);
}

static OTF2_CallbackCode on_fork(EVENT, UNUSED OTF2_Paradigm model, UNUSED uint32_t threads)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        replay->fork = otf2_give(replay, 0, replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_begin(EVENT, OTF2_CommRef communicator)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    otf2_archive *archive = replay->archive;
    bool is_first = !replay->team_turns.count;
    otf2_team team = {communicator, cl_map_get(&replay->team_turns, communicator) + 1,
                      .outer_task = replay->task, .is_master = replay->fork != 0,
                      .first_span = (uint32_t)replay->location->spans.count};
    otf2_put(archive, &replay->team_turns, communicator, team.turn);
    archive->failed |= cl_vec_push(&replay->teams, team) != 0;
    uint32_t fork = meeting_of_team(replay, KEY_FORK, &team);
    if (team.is_master)
        archive->signals.items[replay->fork].meeting = fork;
    else if (is_first)
        await_birth(replay, fork);
    if (!team.is_master && replay->now > replay->first)
        otf2_await(replay, fork, replay->active, NEED_FIRM);
    replay->fork = replay->task = 0;
    replay->is_idle = false;
    replay->active = replay->now;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_end(EVENT, UNUSED OTF2_CommRef communicator)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay || !replay->teams.count)
        return OTF2_CALLBACK_SUCCESS;
    replay->left = replay->teams.items[--replay->teams.count];
    replay->task = replay->left.outer_task;
    replay->is_idle = !replay->left.is_master;
    replay->active = replay->now;
    if (replay->is_idle)
        otf2_give(replay, meeting_of_team(replay, KEY_JOIN, &replay->left), replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_join(EVENT, UNUSED OTF2_Paradigm model)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay && replay->left.is_master) {
        otf2_await(replay, meeting_of_team(replay, KEY_JOIN, &replay->left), replay->active,
                   NEED_LOOSE);
        replay->active = replay->now;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t take_child(otf2_replay *replay, uint32_t parent)
{
    if (!replay->children.count || cl_vec_last(&replay->children)->parent != parent)
        return 0;
    return replay->children.items[--replay->children.count].child;
}

/* A thread arrives at a barrier when it has run its last task there. */
void otf2_leave_threads(otf2_replay *replay)
{
    otf2_role role = otf2_role_now(replay);
    if (role == ROLE_BARRIER && replay->teams.count) {
        otf2_team *team = cl_vec_last(&replay->teams);
        team->barriers++;
        uint32_t barrier = meeting_of_team(replay, KEY_BARRIER, team);
        otf2_give(replay, barrier, CL_MIN(replay->active, replay->now));
        otf2_await(replay, barrier, replay->active, NEED_FIRM);
        while (take_child(replay, replay->task))
            continue;
    } else if (role == ROLE_TASK_WAIT) {
        for (uint32_t child; (child = take_child(replay, replay->task));)
            otf2_await(replay, child, replay->active, NEED_LOOSE);
    } else if (replay->is_idle && otf2_span_now(replay) < replay->left.first_span) {
        otf2_await(replay, meeting_of_team(replay, KEY_FORK, &replay->left), replay->active,
                   NEED_IDLE);
    }
}

static OTF2_CallbackCode on_task_create(EVENT, OTF2_CommRef team, uint32_t creator,
                                        uint32_t generation)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    uint64_t id = otf2_pair(creator, generation);
    otf2_give(replay, meeting(replay, KEY_TASK_CREATED, team, id), replay->now);
    otf2_child child = {replay->task, meeting(replay, KEY_TASK_DONE, team, id)};
    replay->archive->failed |= cl_vec_push(&replay->children, child) != 0;
    return OTF2_CALLBACK_SUCCESS;
}

/* Implicit tasks are of generation 0. */
static OTF2_CallbackCode on_task_switch(EVENT, OTF2_CommRef team, uint32_t creator,
                                        uint32_t generation)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    uint64_t id = otf2_pair(creator, generation);
    replay->task = generation ? meeting(replay, KEY_TASK_DONE, team, id) : 0;
    replay->begins_task = replay->task && !cl_map_get(&replay->started, replay->task);
    if (replay->begins_task) {
        otf2_put(replay->archive, &replay->started, replay->task, 1);
        otf2_role role = otf2_role_now(replay);
        bool was_waiting = role == ROLE_BARRIER || role == ROLE_TASK_WAIT;
        otf2_await(replay, meeting(replay, KEY_TASK_CREATED, team, id),
                   was_waiting ? replay->active : replay->now, NEED_LOOSE);
    }
    replay->active = CL_MAX(replay->active, replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_task_complete(EVENT, OTF2_CommRef team, uint32_t creator,
                                          uint32_t generation)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    uint32_t task = meeting(replay, KEY_TASK_DONE, team, otf2_pair(creator, generation));
    otf2_give(replay, task, replay->now);
    replay->begins_task = false;
    while (take_child(replay, task))
        continue;
    return OTF2_CALLBACK_SUCCESS;
}

/* A release may be logged a little after the next owner has the lock. */
static OTF2_CallbackCode on_acquire(EVENT, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay) {
        otf2_await(replay, meeting(replay, KEY_LOCK, otf2_pair(model, lock), order - 1),
                   otf2_waiting_since(replay), NEED_FIRM);
        replay->active = replay->now;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_release(EVENT, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_give(replay, meeting(replay, KEY_LOCK, otf2_pair(model, lock), order), replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread_create(EVENT, OTF2_CommRef family, uint64_t sequence)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_give(replay, meeting(replay, KEY_THREAD_CREATED, family, sequence), replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread_begin(EVENT, OTF2_CommRef family, uint64_t sequence)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        await_birth(replay, meeting(replay, KEY_THREAD_CREATED, family, sequence));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread_end(EVENT, OTF2_CommRef family, uint64_t sequence)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_give(replay, meeting(replay, KEY_THREAD_DONE, family, sequence), replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread_wait(EVENT, OTF2_CommRef family, uint64_t sequence)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_await(replay, meeting(replay, KEY_THREAD_DONE, family, sequence),
                   otf2_waiting_since(replay), NEED_FIRM);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(EVENT, UNUSED OTF2_StringRef name, UNUSED uint32_t count,
                                          UNUSED const OTF2_StringRef *arguments)
{
    otf2_advance(context, tick);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_end(EVENT, UNUSED int64_t status)
{
    otf2_advance(context, tick);
    return OTF2_CALLBACK_SUCCESS;
}

void otf2_listen_to_threads(OTF2_EvtReaderCallbacks *on)
{
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(on, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadJoinCallback(on, on_join);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(on, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(on, on_team_end);
    OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback(on, on_task_create);
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(on, on_task_switch);
    OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback(on, on_task_complete);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(on, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(on, on_release);
    OTF2_EvtReaderCallbacks_SetThreadCreateCallback(on, on_thread_create);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(on, on_thread_begin);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(on, on_thread_end);
    OTF2_EvtReaderCallbacks_SetThreadWaitCallback(on, on_thread_wait);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(on, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(on, on_program_end);
}
#endif
