package fault

/*
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <threads.h>

static void *write_nowhere(void *address) {
	*(volatile int *)address = 1;
	return NULL;
}

static void *trap(void *unused) { __builtin_trap(); }

static int overflow(void *caller) {
	volatile char frame[1024] = {caller != NULL};
	return frame[0] == 2 ? 0 : overflow((void *)frame) + frame[1];
}

// Mesa starts its threads with nearly all signals blocked.
static void block_signals(void) {
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void on_new_thread(void *(*routine)(void *)) {
	pthread_t thread;
	block_signals();
	pthread_create(&thread, NULL, routine, NULL);
	pthread_join(thread, NULL);
}

static void fault_here(void) { write_nowhere(NULL); }
static void fault_on_thread(void) { on_new_thread(write_nowhere); }
static void trap_on_thread(void) { on_new_thread(trap); }

static void overflow_on_thread(void) {
	thrd_t thread;
	block_signals();
	thrd_create(&thread, overflow, NULL);
	thrd_join(thread, NULL);
}
*/
import "C"

import "strings"

// A program or a kernel whose source contains one of these words really ends the process, in a draw or in
// a dispatch of more than one work group.
const (
	CrashInCall      = "crash_in_call"      // SIGSEGV on the calling thread
	AbortInCall      = "abort_in_call"      // abort on the calling thread
	PanicInCall      = "panic_in_call"      // a Go panic on the calling thread
	CrashOnThread    = "crash_on_thread"    // SIGSEGV on a thread that the call starts, as a driver does
	TrapOnThread     = "trap_on_thread"     // an illegal instruction on such a thread
	OverflowOnThread = "overflow_on_thread" // a stack overflow on such a thread
	CrashElsewhere   = "crash_elsewhere"    // SIGSEGV on a thread that has nothing to do with the device
)

func crashFor(source string) {
	switch {
	case strings.Contains(source, CrashInCall):
		C.fault_here()
	case strings.Contains(source, AbortInCall):
		C.abort()
	case strings.Contains(source, PanicInCall):
		panic("fault: " + PanicInCall)
	case strings.Contains(source, CrashOnThread):
		C.fault_on_thread()
	case strings.Contains(source, TrapOnThread):
		C.trap_on_thread()
	case strings.Contains(source, OverflowOnThread):
		C.overflow_on_thread()
	case strings.Contains(source, CrashElsewhere):
		go func() { C.fault_here() }()
		select {}
	}
}
