// A link is the process's connection to one server. One lock guards all of the library's state, and so puts all threads'
// commands in one order. Each function expects that lock to be held, unless it says otherwise.
//
// A link that is lost takes commands as before, and drops them. So only entry points need to ask whether it is.
#pragma once

#include <GLES3/gl32.h>

#include <GLES2/gl2ext.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "generated/protocol.h"

#define GS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// These are arguments for gs_write and gs_hash.
#define GS_WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__})
#define GS_LONG(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define GS_KEY(...) gs_hash((const uint64_t[]){__VA_ARGS__}, GS_COUNT(((const uint64_t[]){__VA_ARGS__})))

// These are no hash of anything: the key of a command that may fail, and that of one that cannot.
enum { GS_UNKNOWN, GS_CERTAIN };

// The commands that are known to succeed, and the results that last, by their keys.
struct gs_memo {
	struct gs_memo_entry *entries;
	uint32_t capacity, count;
	uint32_t round;             // rises with each round trip
	uint32_t errors, shortages; // the status's, at the last round trip
	bool unsure;                // a command that may fail has been written since
	bool predicted;             // the last command is known to succeed
};

// The strings that depend on the server's device. A program may keep pointers to them after it has lost its link.
struct gs_strings {
	char renderer[sizeof((struct gs_status *)NULL)->renderer];
	char extensions[sizeof((struct gs_status *)NULL)->extensions];
	char each_extension[sizeof((struct gs_status *)NULL)->extensions + 1]; // with a terminator after each, and an empty one last
};

struct gs_link {
	unsigned refs;
	int socket; // -1 once the link is lost
	struct sockaddr_un address;
	unsigned unaware; // contexts that have not asked to be notified of a reset
	bool inherited;   // this process is a child of the one that connected
	uint8_t *staging, *ring;
	struct gs_status *status;
	uint64_t asked, answered; // sequence numbers

	// The commands that have not been sent lie from start to end in the ring, within one segment.
	size_t segment, start, end;
	uint64_t acks[GS_SEGMENTS]; // the replies that free the segments
	uint32_t batches;
	uint32_t context; // that the server takes commands to be for

	struct gs_memo memo;
	uint64_t serial;   // rises with each object
	uint64_t doubtful; // an object up to this serial number may lack the storage that the library believes it has
	int64_t allocated; // about the bytes of all textures, renderbuffers and buffers
	uint32_t last_id;  // of a context, a surface, an EGL image or a memory
	uint32_t fences, frames;
};

// What is left to take of a query's result.
struct gs_result {
	struct gs_link *link;
	const uint8_t *at; // valid until the next command
	size_t bytes, more;
	bool failed;
};

// link.c

void gs_lock(void);
void gs_unlock(void);
// Returns a reference to the process's link. If there is none or it is lost, it connects, and has a server started if none
// listens. Returns NULL if no server of the library's build answers.
struct gs_link *gs_link_open(void);
void gs_link_release(struct gs_link *link);
// Returns zeroed memory. With none left, it loses the link and returns NULL.
void *gs_allocate(struct gs_link *link, size_t bytes);
// Returns those of the last link that has been open.
const struct gs_strings *gs_strings(void);

static inline bool gs_is_lost(const struct gs_link *link) { return link->socket < 0; }

// socket.c

// Connects a link that has no memory yet, and gives it the staging memory. Afterwards the link may be lost.
bool gs_connect(struct gs_link *link);
void gs_lose(struct gs_link *link);
// Loses the link if the server has hung up.
void gs_poll(struct gs_link *link);
// Sends a message of generated/protocol.h with its fields, and a descriptor unless that is -1. A message that is answered
// gets the sequence number link->asked.
void gs_send(struct gs_link *link, bool answered, int file, uint16_t op, const char *body, size_t bytes, ...);
void gs_await(struct gs_link *link, uint64_t sequence);
// Returns size bytes of memory that the server can map, and a descriptor for the caller to close; or NULL.
void *gs_shared_memory(size_t size, int *file);

// launch.c

// Has a server started for a socket, and waits a limited time for that to succeed or fail. The thread must not be cancellable.
void gs_launch(const char *socket);

// notice.c

// Names the program on its standard error, and in the log of a socket's server. The thread must not be cancellable.
void gs_report_loss(const char *socket);
// Records whether a request for a context has named the API that is served.
void gs_note_request(bool served);

// stream.c

// Returns the monotonic clock, in nanoseconds.
uint64_t gs_now(void);
// Adds a command for a context, or for the session if that is 0. Returns room for its data.
uint8_t *gs_write(struct gs_link *link, uint32_t context, const uint32_t *words, size_t word_bytes, size_t data_bytes);
void gs_submit(struct gs_link *link);
// Waits until all commands so far have run.
void gs_round_trip(struct gs_link *link);
// Copies the next bytes of a result, or skips them if to is NULL. Returns how many there were.
size_t gs_take(struct gs_result *result, void *to, size_t bytes);
void gs_take_text(struct gs_result *result, char *to, GLsizei room);
// Waits, without the lock, until one of the status's futexes has reached a serial number or the link is lost. Returns false
// after a timeout in nanoseconds.
bool gs_wait(struct gs_link *link, _Atomic uint32_t *futex, uint32_t serial, uint64_t timeout);
// Returns the number by which ReadSurface names some shared memory, until DetachMemory.
uint32_t gs_attach(struct gs_link *link, int file);

// memo.c

// Precedes each command that is no query, and takes the hash of all that its errors depend on.
void gs_predict(struct gs_link *link, uint64_t key);
// Reports whether the last command has succeeded. It makes a round trip unless that is known.
bool gs_succeeded(struct gs_link *link);
// Reports whether it is known that no command has failed since the last round trip.
bool gs_is_settled(const struct gs_link *link);
// Learns from a round trip.
void gs_settle(struct gs_link *link);
bool gs_recall(struct gs_link *link, uint64_t key, struct gs_result *result);
// Gets the result of the query that has just been written, and remembers it under a key if it lasts.
void gs_ask(struct gs_link *link, uint64_t key, struct gs_result *result);

static inline uint64_t gs_mix(uint64_t hash, uint64_t value) {
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
	return hash ^ hash >> 29;
}

static inline uint64_t gs_hash(const uint64_t *terms, size_t count) {
	uint64_t hash = count;
	for (size_t i = 0; i < count; i++)
		hash = gs_mix(hash + 0x243f6a8885a308d3U, terms[i]);
	return hash | (uint64_t)1 << 63;
}

static inline uint32_t gs_float_bits(float value) {
	uint32_t bits;
	memcpy(&bits, &value, sizeof bits);
	return bits;
}

// Is memcpy, but for a source that is NULL when there are no bytes.
static inline void gs_copy(void *to, const void *from, size_t bytes) {
	if (bytes > 0)
		memcpy(to, from, bytes);
}

static inline size_t gs_min(size_t a, size_t b) { return a < b ? a : b; }

static inline size_t gs_align(size_t bytes, size_t alignment) { return (bytes + alignment - 1) / alignment * alignment; }
