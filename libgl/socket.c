// Messages to and from the server: see docs/protocol.md. No call here is a point at which a thread can be cancelled, since
// the thread holds the lock.

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link.h"

enum { GREETING_SECONDS = 10 };

struct header {
	uint32_t length;
	uint16_t op, files;
	uint64_t sequence;
};

static int forbid_cancel(void) {
	int state = PTHREAD_CANCEL_DISABLE;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static void restore_cancel(int state) { pthread_setcancelstate(state, NULL); }

void gs_lose(struct gs_link *link) {
	const int cancel = forbid_cancel();
	if (!gs_is_lost(link)) {
		close(link->socket);
		if (link->unaware > 0 && !link->inherited)
			gs_report_loss(link->address.sun_path);
	}
	link->socket = -1;
	restore_cancel(cancel);
}

void gs_poll(struct gs_link *link) {
	const int cancel = forbid_cancel();
	struct pollfd polled = {.fd = link->socket};
	if (poll(&polled, 1, 0) > 0)
		gs_lose(link);
	restore_cancel(cancel);
}

static void send_all(struct gs_link *link, uint8_t *bytes, size_t count, int file) {
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof file)];
	} control = {.room = {0}};
	control.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(&control.header), &file, sizeof file);
	const int cancel = forbid_cancel();
	for (size_t done = 0; done < count && !gs_is_lost(link);) {
		struct iovec rest = {bytes + done, count - done};
		struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
		if (file >= 0 && done == 0) {
			message.msg_control = &control;
			message.msg_controllen = sizeof control;
		}
		const ssize_t sent = sendmsg(link->socket, &message, MSG_NOSIGNAL);
		if (sent > 0)
			done += sent;
		else if (errno != EINTR)
			gs_lose(link);
	}
	restore_cancel(cancel);
}

// Writes one of msgpack's codes, and a big-endian number of four bytes.
static uint8_t *put_number(uint8_t *at, uint8_t code, uint32_t number) {
	*at++ = code;
	for (int shift = 24; shift >= 0; shift -= 8)
		*at++ = (uint8_t)(number >> shift);
	return at;
}

void gs_send(struct gs_link *link, bool answered, int file, uint16_t op, const char *body, size_t bytes, ...) {
	enum { PLACEHOLDER = 0xc1, UINT32 = 0xce, STR32 = 0xdb };
	uint8_t message[sizeof(struct header) + 128 + GS_MAX_NAME], *at = message + sizeof(struct header);
	va_list fields;
	va_start(fields, bytes);
	for (size_t i = 0; i < bytes; i++) {
		if ((uint8_t)body[i] != PLACEHOLDER) {
			*at++ = body[i];
		} else if (body[++i] == 'u') {
			at = put_number(at, UINT32, va_arg(fields, unsigned)); // NOLINT(clang-analyzer-valist.Uninitialized): it is initialised
		} else {
			const char *text = va_arg(fields, const char *); // NOLINT(clang-analyzer-valist.Uninitialized): likewise
			const size_t length = strnlen(text, GS_MAX_NAME);
			at = mempcpy(put_number(at, STR32, length), text, length);
		}
	}
	va_end(fields);
	const struct header header = {at - message - sizeof header, op, file >= 0, answered ? ++link->asked : 0};
	memcpy(message, &header, sizeof header);
	send_all(link, message, at - message, file);
}

static void receive(struct gs_link *link, uint8_t *into, size_t count) {
	const int cancel = forbid_cancel();
	for (size_t done = 0; done < count && !gs_is_lost(link);) {
		const ssize_t got = recv(link->socket, into + done, count - done, 0);
		if (got > 0)
			done += got;
		else if (got == 0 || errno != EINTR)
			gs_lose(link);
	}
	restore_cancel(cancel);
}

// The server sends this client nothing but replies, in order. Any but Done and Welcome is an error, which ends the link.
void gs_await(struct gs_link *link, uint64_t sequence) {
	while (link->answered < sequence && !gs_is_lost(link)) {
		struct header header;
		uint8_t bytes[256] = {0};
		receive(link, bytes, sizeof header + 1); // which is all of a Done
		memcpy(&header, bytes, sizeof header);
		if (header.op != GS_OP_DONE && header.op != GS_OP_WELCOME)
			gs_lose(link);
		for (size_t done = 1; done < header.length; done += sizeof bytes)
			receive(link, bytes, gs_min(header.length - done, sizeof bytes));
		link->answered = header.sequence;
	}
}

void *gs_shared_memory(size_t size, int *file) {
	void *memory = MAP_FAILED;
	*file = memfd_create("gpusrv-opengl", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*file < 0)
		return NULL;
	if (ftruncate(*file, (off_t)size) == 0 && fcntl(*file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
	if (memory != MAP_FAILED)
		return memory;
	close(*file);
	return NULL;
}

static const char *setting(const char *variable) {
	const char *value = secure_getenv(variable);
	return value && *value ? value : NULL;
}

// Finds the socket as wire.SocketPath does.
static bool find_socket(char *path, size_t room) {
	const char *named = setting("GPUSRV_SOCKET"), *runtime = setting("XDG_RUNTIME_DIR"), *temporary = setting("TMPDIR");
	int length;
	if (named)
		length = snprintf(path, room, "%s", named);
	else if (runtime)
		length = snprintf(path, room, "%s/gpusrv/socket", runtime);
	else
		length = snprintf(path, room, "%s/gpusrv-%u/socket", temporary ? temporary : "/tmp", getuid());
	return length > 0 && (size_t)length < room;
}

static void set_timeouts(int socket, time_t seconds) {
	const struct timeval timeout = {.tv_sec = seconds};
	setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
	setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static bool reach(int socket, const struct sockaddr_un *address) {
	int status = connect(socket, (const struct sockaddr *)address, sizeof *address);
	while (status != 0 && errno == EINTR)
		status = connect(socket, (const struct sockaddr *)address, sizeof *address);
	return status == 0;
}

// Returns a socket that is connected to a server of this user's, or -1.
static int dial(const struct sockaddr_un *address) {
	const int dialled = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (dialled < 0)
		return -1;
	set_timeouts(dialled, GREETING_SECONDS);
	bool reached = reach(dialled, address);
	if (!reached && (errno == ENOENT || errno == ECONNREFUSED)) {
		gs_launch(address->sun_path);
		reached = reach(dialled, address);
	}
	struct ucred peer;
	socklen_t size = sizeof peer;
	if (reached && getsockopt(dialled, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
		return dialled;
	close(dialled);
	return -1;
}

// Reports whether to try again: a server that is dying takes a connection, and ends it at once with no answer.
static bool greet(struct gs_link *link, int staging) {
	link->socket = dial(&link->address);
	if (gs_is_lost(link))
		return false;
	const uint64_t began = gs_now();
	link->asked = link->answered = 0;
	gs_send(link, true, staging, GS_HELLO, program_invocation_short_name);
	gs_send(link, true, -1, GS_OPEN_GL);
	gs_await(link, link->asked);
	set_timeouts(link->socket, 0);
	return gs_is_lost(link) && link->answered == 0 && gs_now() - began < GREETING_SECONDS * (uint64_t)1000000000 / 2;
}

bool gs_connect(struct gs_link *link) {
	link->address.sun_family = AF_UNIX;
	if (!find_socket(link->address.sun_path, sizeof link->address.sun_path))
		return false;
	const int cancel = forbid_cancel();
	int file = -1;
	link->staging = gs_shared_memory(GS_STAGING_BYTES, &file);
	if (link->staging) {
		link->status = (struct gs_status *)(link->staging + GS_STATUS_OFFSET);
		link->ring = link->staging + GS_RING_OFFSET;
		if (greet(link, file))
			greet(link, file);
		close(file);
	}
	restore_cancel(cancel);
	return link->staging != NULL;
}
