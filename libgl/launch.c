// Starting a server, through `gpusrv start`. The program must see no child and get no signal. A child that is cloned with no
// exit signal is hidden from wait, but exec gives it SIGCHLD again. So that child clones another, and exits.

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link.h"

enum { STACK_BYTES = 64 << 10, START_SECONDS = 10 };

// Both children share the program's memory, and each parent is suspended until its child has executed or exited.
struct launch {
	char command[PATH_MAX];
	const char *socket;
	int output; // the command's standard output, whose end says that it has finished
	uint8_t *stacks;
};

// A process that adopts orphans would get the server as its child.
static bool may_start(void) {
	const char *off = getenv("GPUSRV_NO_START");
	int adopts = 0;
	prctl(PR_GET_CHILD_SUBREAPER, &adopts);
	return (!off || !*off || strcmp(off, "0") == 0) && !adopts && getpid() != 1 && !getauxval(AT_SECURE);
}

// Finds the command of the library's own build: beside the library, or under its prefix.
static bool find_command(char command[PATH_MAX]) {
	static const char *const places[] = {"gpusrv", "../../bin/gpusrv"};
	char folder[PATH_MAX];
	Dl_info library;
	if (!dladdr(places, &library) || !realpath(library.dli_fname, folder))
		return false;
	*strrchr(folder, '/') = '\0';
	for (size_t i = 0; i < GS_COUNT(places); i++) {
		if (snprintf(command, PATH_MAX, "%s/%s", folder, places[i]) < PATH_MAX && access(command, X_OK) == 0)
			return true;
	}
	return false;
}

// The sanitizer does not know the children's stacks.
__attribute__((no_sanitize("address"))) static int execute(void *argument) {
	const struct launch *launch = argument;
	setsid();
	// Any of the three standard descriptors may be closed in the program, and so may be the output's.
	dup2(fcntl(launch->output, F_DUPFD, STDERR_FILENO + 1), STDOUT_FILENO);
	dup2(STDOUT_FILENO, STDIN_FILENO);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0); // Before Linux 5.9, the command keeps them from the server.
	const struct sigaction standard = {.sa_handler = SIG_DFL};
	for (int number = 1; number < NSIG; number++)
		sigaction(number, &standard, NULL);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execl(launch->command, "gpusrv", "start", "--on-demand", "--socket", launch->socket, NULL);
	return EXIT_FAILURE;
}

static int detach(void *argument) {
	const struct launch *launch = argument;
	return clone(execute, launch->stacks + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, argument) < 0;
}

// Signals are blocked meanwhile, so that none of the program's handlers runs in a child.
static void spawn(struct launch *launch) {
	const size_t bytes = 2 * (size_t)STACK_BYTES;
	launch->stacks = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (launch->stacks == MAP_FAILED)
		return;
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	const pid_t child = clone(detach, launch->stacks + bytes, CLONE_VM | CLONE_VFORK, launch);
	if (child > 0)
		waitpid(child, NULL, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	munmap(launch->stacks, bytes);
}

void gs_launch(const char *socket) {
	struct launch launch = {.socket = socket};
	int ends[2];
	if (!may_start() || !find_command(launch.command) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return;
	launch.output = ends[1];
	spawn(&launch);
	close(ends[1]);
	const uint64_t deadline = gs_now() + START_SECONDS * (uint64_t)1000000000;
	const struct timeval pause = {.tv_sec = 1};
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &pause, sizeof pause);
	char ignored[256];
	for (ssize_t got = 1; (got > 0 || (got < 0 && (errno == EINTR || errno == EAGAIN))) && gs_now() < deadline;)
		got = read(ends[0], ignored, sizeof ignored);
	close(ends[0]);
}
