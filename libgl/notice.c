// Telling the user of lost contexts that the program will not notice.

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "link.h"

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

void gs_report_loss(const char *socket) {
	char name[64] = {0}, line[256];
	for (size_t i = 0; i < sizeof name - 1 && program_invocation_short_name[i]; i++) {
		const char letter = program_invocation_short_name[i];
		name[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
	}
	(void)snprintf(line, sizeof line, "gpusrv: \"%s\" (process %d) has lost its server and its OpenGL contexts; restart it if it no longer draws\n", name, getpid());
	write_line(STDERR_FILENO, line);
	write_to_log(socket, line);
}
