/*
 * Preloaded into slurmctld and its clients. The time is whatever /run/case/time holds, and each of slurmctld's periodic
 * threads stands at a gate in place of its sleep, until the recorder lets it take one turn. See ../clock.ts.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define YEAR (365 * 86400)
/* The least SchedulerTimeSlice. Every other timer in slurmctld's own code is shorter. */
#define SHORTEST_SLICE 5

/* These are slurmctld's. A client has none of them. */
extern int get_agent_count(void) __attribute__((weak));
extern int retry_list_size(void) __attribute__((weak));

static const volatile int64_t *now;
static __thread int gate = -1, turns;
static __typeof__(pthread_cond_wait) *real_wait;
static __typeof__(pthread_cond_timedwait) *real_timed_wait;

__attribute__((constructor)) static void load(void)
{
	int file = open("/run/case/time", O_RDONLY);
	now = mmap(NULL, sizeof(*now), PROT_READ, MAP_SHARED, file, 0);
	close(file);
	real_wait = dlsym(RTLD_NEXT, "pthread_cond_wait");
	real_timed_wait = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
}

time_t time(time_t *copy)
{
	if (copy)
		*copy = *now;
	return *now;
}

/* The main scheduler makes a pass only if a microsecond has gone by since its last. So it makes one in each turn. */
int gettimeofday(struct timeval *restrict moment, void *restrict zone)
{
	*moment = (struct timeval) { *now, turns % 1000000 };
	return 0;
}

/* Says that this thread's turn is over, and waits for its next. */
static int stand_at_gate(const char *name, pthread_mutex_t *lock)
{
	static const struct sockaddr_un recorder = { AF_UNIX, "/run/case/gates" };
	char go;

	pthread_mutex_unlock(lock);
	/* A message to a node would time out if the clock moved while it was under way. */
	while (retry_list_size() || get_agent_count())
		usleep(1000);
	if (gate < 0) {
		gate = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
		connect(gate, (const struct sockaddr *) &recorder, sizeof(recorder));
	}
	write(gate, name, strlen(name));
	while (read(gate, &go, 1) != 1)
		usleep(1000);
	turns++;
	pthread_mutex_lock(lock);
	return ETIMEDOUT;
}

/* The main scheduler sleeps between passes on the first condition that its thread waits for. */
static int is_between_passes(pthread_cond_t *condition)
{
	static __thread pthread_cond_t *first;
	char thread[16] = "";

	if (!first && get_agent_count && !prctl(PR_GET_NAME, thread) && !strcmp(thread, "sched_agent"))
		first = condition;
	return condition == first;
}

/* slurmctld's first thread does the work in the background. The others are known by whose condition they sleep on. */
static const char *gate_of(pthread_cond_t *condition, time_t seconds)
{
	Dl_info owner;

	if (!get_agent_count || !dladdr(condition, &owner))
		return NULL;
	if (is_between_passes(condition))
		return "main";
	if (strstr(owner.dli_fname, "/sched_"))
		return "backfill";
	if (strstr(owner.dli_fname, "/priority_"))
		return "decay";
	if (gettid() == getpid())
		return "background";
	return !strstr(owner.dli_fname, ".so") && seconds >= SHORTEST_SLICE ? "gang" : NULL;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock)
{
	if (!is_between_passes(condition))
		return real_wait(condition, lock);
	stand_at_gate("main", lock);
	return 0;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *deadline)
{
	struct timespec real;
	time_t seconds = deadline->tv_sec - *now;
	const char *name;

	clock_gettime(CLOCK_REALTIME, &real);
	/* This deadline was worked out from the machine's own clock. */
	if (deadline->tv_sec < real.tv_sec + YEAR)
		return real_timed_wait(condition, lock, deadline);
	if ((name = gate_of(condition, seconds)))
		return stand_at_gate(name, lock);
	real.tv_sec += seconds > 1 ? seconds : 1;
	return real_timed_wait(condition, lock, &real);
}
