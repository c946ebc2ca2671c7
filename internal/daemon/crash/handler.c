#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "crash.h"

__thread enum crash_role crash_role;
const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, 0};

// The start of a blame.Record.
struct head {
	uint32_t cause, signal;
};

static struct sigaction go_actions[NSIG]; // never changed once the handler is installed
static __thread bool handling;

// The flag guards the rest. A thread keeps it if its signal is fatal, so the first fault is the one saved.
static atomic_flag busy = ATOMIC_FLAG_INIT;
static struct {
	int fd;
	const void *record;
	struct head *snapshot;
	size_t size;
	struct crash_causes causes;
} watched;

static void lock(void) {
	while (atomic_flag_test_and_set(&busy))
		poll(NULL, 0, 1);
}

static uint32_t cause_of(const siginfo_t *info) {
	bool from_kernel = info->si_code > 0, raised = info->si_code == SI_TKILL && info->si_pid == getpid();
	if (!from_kernel && !raised)
		return watched.causes.signalled;
	if (crash_role == CRASH_OTHER_THREAD)
		return watched.causes.elsewhere;
	return crash_role == CRASH_GPU_THREAD ? watched.causes.gpu_thread : watched.causes.driver_thread;
}

static void save(struct head head) {
	*watched.snapshot = head;
	while (pwrite(watched.fd, watched.snapshot, watched.size, 0) < 0 && errno == EINTR) {
	}
}

// Go's handler ends the process, or returns if it has made a panic of a fault in Go code. The
// program may recover from that, so the record is then withdrawn.
static void on_signal(int signal, siginfo_t *info, void *context) {
	if (handling) {
		go_actions[signal].sa_sigaction(signal, info, context);
		return;
	}
	int interrupted = errno;
	handling = true;
	lock();
	memcpy(watched.snapshot, watched.record, watched.size);
	save((struct head){cause_of(info), signal});
	go_actions[signal].sa_sigaction(signal, info, context);
	save((struct head){0});
	atomic_flag_clear(&busy);
	handling = false;
	errno = interrupted;
}

static void install(void) {
	struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask);
	for (const int *signal = crash_signals; *signal != 0; signal++) {
		sigaction(*signal, NULL, &go_actions[*signal]);
		if (go_actions[*signal].sa_flags & SA_SIGINFO)
			sigaction(*signal, &action, NULL);
	}
}

void crash_watch(int fd, const void *record, void *snapshot, size_t size, struct crash_causes causes) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	crash_role = CRASH_GPU_THREAD;
	handling = true;
	lock();
	if (watched.record == NULL) // A copy stays open, so that a late crash never writes to another file.
		watched.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	watched.record = record;
	watched.snapshot = snapshot;
	watched.size = size;
	watched.causes = causes;
	atomic_flag_clear(&busy);
	handling = false;
	pthread_once(&once, install);
}
