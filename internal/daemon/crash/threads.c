// A thread that the GPU's thread starts is the driver's, and so is each that such a thread starts.
// The Go runtime never starts one of its own from a locked thread.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <threads.h>

#include "crash.h"

enum { SIGNAL_STACK_BYTES = 128 << 10 }; // takes no memory until a signal comes

// The routine of a new thread, in one of its two forms.
struct start {
	void *(*posix)(void *);
	thrd_start_t c11;
	void *argument;
};

static struct start *new_start(struct start value) {
	struct start *start = malloc(sizeof *start);
	if (start != NULL)
		*start = value;
	return start;
}

static void free_signal_stack(void *stack) {
	sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	if (stack != MAP_FAILED)
		munmap(stack, SIGNAL_STACK_BYTES);
}

// run lets the handler run on this thread, and then calls the thread's routine.
static void *run(void *allocated) {
	struct start start = *(struct start *)allocated;
	free(allocated);
	crash_role = CRASH_DRIVER_THREAD;
	void *result, *stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (stack != MAP_FAILED)
		sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
	sigset_t faults;
	sigemptyset(&faults);
	for (const int *signal = crash_signals; *signal != 0; signal++)
		sigaddset(&faults, *signal);
	pthread_sigmask(SIG_UNBLOCK, &faults, NULL);

	pthread_cleanup_push(free_signal_stack, stack);
	result = start.posix != NULL ? start.posix(start.argument) : (void *)(intptr_t)start.c11(start.argument);
	pthread_cleanup_pop(1);
	return result;
}

// dlsym waits while another thread loads a library, so it is called only for the first thread.
static pthread_once_t found = PTHREAD_ONCE_INIT;
static __typeof__(pthread_create) *libc_pthread_create;
static __typeof__(thrd_create) *libc_thrd_create;

static void find_libc(void) {
	libc_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
	libc_thrd_create = dlsym(RTLD_NEXT, "thrd_create");
}

static int run_c11(void *start) { return (int)(intptr_t)run(start); }

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
	pthread_once(&found, find_libc);
	if (crash_role == CRASH_OTHER_THREAD)
		return libc_pthread_create(thread, attributes, routine, argument);
	struct start *start = new_start((struct start){.posix = routine, .argument = argument});
	int error = start == NULL ? EAGAIN : libc_pthread_create(thread, attributes, run, start);
	if (error != 0)
		free(start);
	return error;
}

int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
	pthread_once(&found, find_libc);
	if (crash_role == CRASH_OTHER_THREAD)
		return libc_thrd_create(thread, routine, argument);
	struct start *start = new_start((struct start){.c11 = routine, .argument = argument});
	int status = start == NULL ? thrd_nomem : libc_thrd_create(thread, run_c11, start);
	if (status != thrd_success)
		free(start);
	return status;
}
