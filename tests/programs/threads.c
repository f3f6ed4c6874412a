/* Threads of the program's own. The argument says which of them ends how. */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/critline.h"
#include "tests/programs/pause.h"

static sem_t has_begun;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static bool is_woken;

static void range(const char *label)
{
    critline_push(label);
    pause_ms(1);
    critline_pop();
}

static void *work_unseen(void *result)
{
    pause_ms(1);
    return result;
}

static void *beat_for_ever(void *unused)
{
    critline_push("beat");
    sem_post(&has_begun);
    pause();
    return unused;
}

static void *idle_for_ever(void *unused)
{
    range("brief");
    sem_post(&has_begun);
    pause();
    return unused;
}

static void *end_process(void *unused)
{
    (void)unused;
    range("last");
    exit(0);
}

static void *wake_main(void *unused)
{
    pthread_mutex_lock(&mutex);
    is_woken = true;
    pthread_cond_signal(&woken);
    pthread_mutex_unlock(&mutex);
    sem_post(&has_begun);
    return unused;
}

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, &has_begun))
        abort();
    return thread;
}

int main(int count, char **words)
{
    const char *wish = count > 1 ? words[1] : "";
    sem_init(&has_begun, 0, 0);
    range("first");
    if (!strcmp(wish, "alive")) {
        start(beat_for_ever);
        start(idle_for_ever);
        sem_wait(&has_begun);
        sem_wait(&has_begun);
        range("solve");
        return 0;
    }
    if (!strcmp(wish, "wake")) {
        pthread_mutex_lock(&mutex);
        start(wake_main);
        while (!is_woken)
            pthread_cond_wait(&woken, &mutex);
        return sem_wait(&has_begun);
    }
    void *result = NULL;
    int status = pthread_join(start(strcmp(wish, "exit") ? work_unseen : end_process), &result);
    return status || result != &has_begun;
}
