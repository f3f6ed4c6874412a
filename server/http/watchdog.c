#include "server/http/watchdog.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>

#include "base/vec.h"
#include "base/workers.h"

enum { LEAST_BYTES_PER_SECOND = 1024, SECOND_US = 1000 * 1000, PATROL_MS = 1000 };

typedef struct watched {
    LIST_ENTRY(watched) link;
    int socket;
    int64_t idle_us;
    int64_t left_us; /* when it was paused */
    _Atomic int64_t deadline_us;
} watched;

struct cl_watchdog {
    int64_t idle_us;
    pthread_t thread;
    sem_t stop;
    pthread_mutex_t lock; /* guards the list */
    LIST_HEAD(, watched) clients;
};

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

static int64_t time_for(size_t bytes)
{
    return (int64_t)bytes * SECOND_US / LEAST_BYTES_PER_SECOND;
}

/* A client leaves the list before the library closes its socket, so none here is stale. */
static void *patrol(void *context)
{
    cl_watchdog *watchdog = context;
    while (!cl_semaphore_take(&watchdog->stop, PATROL_MS)) {
        pthread_mutex_lock(&watchdog->lock);
        int64_t now = now_us();
        for (watched *client = LIST_FIRST(&watchdog->clients); client;
             client = LIST_NEXT(client, link)) {
            if (client->deadline_us < now)
                shutdown(client->socket, SHUT_RDWR);
        }
        pthread_mutex_unlock(&watchdog->lock);
    }
    return NULL;
}

int cl_watchdog_start(int idle_seconds, cl_watchdog **watchdog, cl_error *error)
{
    cl_watchdog *made = malloc(sizeof *made);
    if (!made)
        return cl_fail_memory(error);
    *made = (cl_watchdog){
        .idle_us = (int64_t)idle_seconds * SECOND_US,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    sem_init(&made->stop, 0, 0);
    if (pthread_create(&made->thread, NULL, patrol, made)) {
        free(made);
        return cl_fail(error, "cannot start a thread");
    }
    *watchdog = made;
    return 0;
}

void cl_watchdog_stop(cl_watchdog *watchdog)
{
    if (!watchdog)
        return;
    sem_post(&watchdog->stop);
    pthread_join(watchdog->thread, NULL);
    sem_destroy(&watchdog->stop);
    free(watchdog);
}

static watched *watch(cl_watchdog *watchdog, struct MHD_Connection *connection)
{
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    watched *client = calloc(1, sizeof *client);
    if (!client) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    client->socket = socket;
    client->idle_us = watchdog->idle_us;
    client->deadline_us = now_us() + client->idle_us;
    LIST_INSERT_HEAD(&watchdog->clients, client, link);
    return client;
}

void cl_watchdog_notice(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode code)
{
    cl_watchdog *watchdog = context;
    pthread_mutex_lock(&watchdog->lock);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = watch(watchdog, connection);
    } else if (*state) {
        watched *client = *state;
        LIST_REMOVE(client, link);
        free(client);
        *state = NULL;
    }
    pthread_mutex_unlock(&watchdog->lock);
}

static watched *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void cl_watchdog_pause(struct MHD_Connection *connection)
{
    watched *client = client_of(connection);
    if (client)
        client->left_us = atomic_exchange(&client->deadline_us, INT64_MAX) - now_us();
}

void cl_watchdog_expect(struct MHD_Connection *connection, size_t bytes)
{
    watched *client = client_of(connection);
    if (client)
        client->deadline_us = now_us() + client->idle_us + time_for(bytes);
}

void cl_watchdog_credit(struct MHD_Connection *connection, size_t bytes)
{
    watched *client = client_of(connection);
    if (client)
        client->deadline_us = now_us() + CL_MIN(client->idle_us, client->left_us + time_for(bytes));
}
