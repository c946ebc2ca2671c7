// Telling the user what the program may not: that its contexts are lost, or that it wants an API which is not served.

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "link.h"

enum { LINE_BYTES = 256 };

static _Atomic enum { NONE_YET, ALL_REFUSED, SOME_SERVED } requests;

// Writes nothing if that would block, and raises no SIGPIPE.
static void write_line(int file, const char *line) {
	struct pollfd polled = {.fd = file, .events = POLLOUT};
	sigset_t broken, before;
	sigemptyset(&broken);
	sigaddset(&broken, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken, &before);
	if (poll(&polled, 1, 0) > 0 && polled.revents == POLLOUT && write(file, line, strlen(line)) < 0 && errno == EPIPE)
		sigtimedwait(&broken, NULL, &(struct timespec){0});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// The log exists if a server has run in the background. It may be in /tmp, so it must be the user's own.
static void write_to_log(const char *socket, const char *line) {
	char path[PATH_MAX];
	if (snprintf(path, sizeof path, "%s.log", socket) >= PATH_MAX)
		return;
	const int file = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (file < 0)
		return;
	struct stat status;
	if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid())
		write_line(file, line);
	close(file);
}

static void describe(char line[LINE_BYTES], const char *event) {
	char name[64] = {0};
	for (size_t i = 0; i < sizeof name - 1 && program_invocation_short_name[i]; i++) {
		const char letter = program_invocation_short_name[i];
		name[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
	}
	(void)snprintf(line, LINE_BYTES, "gpusrv: \"%s\" (process %d) %s\n", name, getpid(), event);
}

void gs_note_request(bool served) {
	if (served || requests == NONE_YET)
		requests = served ? SOME_SERVED : ALL_REFUSED;
}

// Many programs ask for desktop OpenGL first and then take OpenGL ES, so a refusal matters only if no context has followed.
__attribute__((destructor)) static void report_refusal(void) {
	char line[LINE_BYTES];
	if (requests == ALL_REFUSED) {
		describe(line, "has asked only for desktop OpenGL, which is not served; start it without `gpusrv run`");
		write_line(STDERR_FILENO, line);
	}
}

void gs_report_loss(const char *socket) {
	char line[LINE_BYTES];
	describe(line, "has lost its server and its OpenGL contexts; restart it if it no longer draws");
	write_line(STDERR_FILENO, line);
	write_to_log(socket, line);
}
