#include "cpu/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>

#include "cores.h"
#endif

// A render's buffers are on the stack, and some C libraries give a thread only 128 KiB.
#define WORKER_STACK_BYTES (4 << 20)

#define SLICE_NS 50000000
// Longer than Python takes between two calls in a loop, so that a worker need not be woken.
#define SPIN_NS 100000

// A job of fewer tasks is over before a worker could join it.
#define TASKS_PER_THREAD 2

static struct Pool {
    pthread_mutex_t owner; // held by the one caller whom the workers serve
    pthread_mutex_t lock;  // guards job and seated
    pthread_cond_t wake;
    Job *job;
    int seated;
    int workers;
    atomic_int busy;
    atomic_uint round;
    atomic_bool pausing;
} pool;

static atomic_int thread_limit;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

// Every thread computes in the same floating-point mode, and the caller's flags stay as they were.
#ifdef __x86_64__
typedef unsigned int FloatMode;

static FloatMode enter_float_mode(void) {
    FloatMode saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON); // denormal results take a hundred cycles
    return saved;
}

static void leave_float_mode(const FloatMode *saved) { _mm_setcsr(*saved); }
#else
typedef fenv_t FloatMode;

static FloatMode enter_float_mode(void) {
    FloatMode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static void leave_float_mode(const FloatMode *saved) { fesetenv(saved); }
#endif

// Seat 0 is the caller, who keeps the time.
static void take_tasks(Job *job, int seat) {
    FloatMode saved = enter_float_mode();
    int64_t deadline = seat == 0 && job->tasks > 1 ? now() + SLICE_NS : 0;
    for (;;) {
        ptrdiff_t task = atomic_fetch_add(&job->next, 1);
        if (task >= job->tasks) {
            break;
        }
        job->run(job, task, seat);
        if (seat == 0 ? deadline && now() > deadline : atomic_load(&pool.pausing)) {
            break;
        }
    }
    leave_float_mode(&saved);
}

static void *work(void *unused) {
    (void)unused;
    unsigned seen = 0;
    bool needed = false;
    for (;;) {
        for (int64_t until = now() + SPIN_NS;
             needed && atomic_load(&pool.round) == seen && now() < until;) {
            sched_yield();
        }
        pthread_mutex_lock(&pool.lock);
        while (atomic_load(&pool.round) == seen) {
            pthread_cond_wait(&pool.wake, &pool.lock);
        }
        seen = atomic_load(&pool.round);
        Job *job = pool.job;
        int seat = job != NULL && pool.seated < job->threads ? pool.seated++ : 0;
        needed = seat > 0 || job == NULL;
        atomic_fetch_add(&pool.busy, seat > 0);
        pthread_mutex_unlock(&pool.lock);
        if (seat > 0) {
            take_tasks(job, seat);
            atomic_fetch_sub(&pool.busy, 1);
        }
    }
    return NULL;
}

// Also runs in a forked child, which has none of the workers and may have inherited a held lock.
static void reset_pool(void) {
    pool = (struct Pool){.owner = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .wake = PTHREAD_COND_INITIALIZER};
}

static void prepare_pool(void) {
    reset_pool();
    pthread_atfork(NULL, NULL, reset_pool);
}

// If the system refuses a thread, the job runs on those that there are.
static void hire(int workers) {
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved); // signals are for Python's threads
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    pthread_t thread;
    while (pool.workers < workers && pthread_create(&thread, &attributes, work, NULL) == 0) {
        pthread_detach(thread);
        pool.workers++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

static void post(Job *job) {
    pthread_mutex_lock(&pool.lock);
    pool.job = job;
    pool.seated = 1;
    atomic_store(&pool.pausing, job == NULL);
    pthread_mutex_unlock(&pool.lock);
}

static void share(Job *job) {
    if (pool.workers < job->threads - 1) {
        hire(job->threads - 1);
    }
    post(job);
    // After the lock is free, so that a spinning worker does not block on it.
    atomic_fetch_add(&pool.round, 1);
    pthread_mutex_lock(&pool.lock);
    pthread_cond_broadcast(&pool.wake);
    pthread_mutex_unlock(&pool.lock);
    take_tasks(job, 0);
    post(NULL);
    while (atomic_load(&pool.busy) > 0) {
        sched_yield();
    }
}

bool job_advance(Job *job) {
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    pthread_once(&prepared, prepare_pool);
    // A caller who finds the workers taken works alone rather than wait.
    if (job->threads > 1 && pthread_mutex_trylock(&pool.owner) == 0) {
        share(job);
        pthread_mutex_unlock(&pool.owner);
    } else {
        take_tasks(job, 0);
    }
    return atomic_load(&job->next) >= job->tasks;
}

void job_run_task(Job *job, ptrdiff_t task) {
    FloatMode saved = enter_float_mode();
    job->run(job, task, 0);
    leave_float_mode(&saved);
}

void job_init(Job *job, void (*run)(const Job *, ptrdiff_t, int), ptrdiff_t tasks) {
    ptrdiff_t useful = tasks < TASKS_PER_THREAD ? 1 : tasks / TASKS_PER_THREAD;
    int limit = pool_threads();
    job->run = run;
    job->tasks = tasks;
    job->threads = useful < limit ? (int)useful : limit;
    atomic_init(&job->next, 0);
}

int pool_threads(void) {
    if (atomic_load(&thread_limit) == 0) {
        pool_set_threads(0);
    }
    return atomic_load(&thread_limit);
}

void pool_set_threads(int threads) {
    threads = threads == 0 ? usable_cores() : threads;
    atomic_store(&thread_limit, threads < MAX_THREADS ? threads : MAX_THREADS);
}
