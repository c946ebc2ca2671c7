// The ring that carries commands to the server, and results back.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "generated/calls.h"

// A batch is sent once it has this many bytes, so that the server works while the program goes on.
enum { EAGER_BYTES = 32 << 10 };

static void send_batch(struct gs_link *link, bool answered) {
	gs_send(link, answered, -1, GS_RUN_GL, (unsigned)(GS_RING_OFFSET + link->start), (unsigned)(link->end - link->start));
	link->batches++;
	link->start = link->end;
}

void gs_submit(struct gs_link *link) {
	if (link->end > link->start)
		send_batch(link, false);
}

static void enter_segment(struct gs_link *link, size_t segment) {
	gs_await(link, link->acks[segment]);
	link->segment = segment;
	link->start = link->end = segment * GS_SEGMENT_BYTES;
}

static uint8_t *reserve(struct gs_link *link, size_t bytes) {
	// The ring starts again whenever the server has caught up, so that most programs touch only its first pages.
	if (link->start == link->end && link->end > 0 && link->status->batches == link->batches)
		enter_segment(link, 0);
	if (link->end + bytes > (link->segment + 1) * GS_SEGMENT_BYTES) {
		gs_submit(link);
		gs_send(link, true, -1, GS_ACK);
		link->acks[link->segment] = link->asked;
		enter_segment(link, (link->segment + 1) % GS_SEGMENTS);
	} else if (link->end - link->start >= EAGER_BYTES) {
		gs_submit(link);
	}
	link->end += bytes;
	return link->ring + link->end - bytes;
}

uint8_t *gs_write(struct gs_link *link, uint32_t context, const uint32_t *words, size_t word_bytes, size_t data_bytes) {
	if (context != 0 && context != link->context) {
		const bool predicted = link->memo.predicted;
		link->context = context;
		gs_UseContext(link, context);
		link->memo.predicted = predicted;
	}
	return mempcpy(reserve(link, word_bytes + gs_align(data_bytes, 4)), words, word_bytes);
}

void gs_round_trip(struct gs_link *link) {
	send_batch(link, true);
	gs_await(link, link->asked);
	gs_settle(link);
}

size_t gs_take(struct gs_result *result, void *to, size_t bytes) {
	size_t done = 0;
	while (done < bytes && result->bytes + result->more > 0) {
		if (result->bytes == 0)
			*result = gs_MoreResult(result->link);
		const size_t piece = gs_min(bytes - done, result->bytes);
		if (to)
			gs_copy((uint8_t *)to + done, result->at, piece);
		result->at += piece;
		result->bytes -= piece;
		done += piece;
	}
	return done;
}

void gs_take_text(struct gs_result *result, char *to, GLsizei room) {
	if (to && room > 0 && !result->failed)
		to[gs_take(result, to, room - 1)] = '\0';
}

uint64_t gs_now(void) {
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool has_reached(uint32_t value, uint32_t serial) { return (int32_t)(value - serial) >= 0; }

bool gs_wait(struct gs_link *link, _Atomic uint32_t *futex, uint32_t serial, uint64_t timeout) {
	const uint64_t poll_every = 100000000; // since a server that dies wakes nobody
	const uint64_t began = gs_now();
	for (uint32_t seen = *futex; !has_reached(seen, serial); seen = *futex) {
		gs_submit(link);
		gs_poll(link);
		const uint64_t waited = gs_now() - began;
		if (gs_is_lost(link) || waited >= timeout)
			return gs_is_lost(link);
		const struct timespec pause = {.tv_nsec = (long)(timeout - waited < poll_every ? timeout - waited : poll_every)};
		gs_unlock();
		syscall(SYS_futex, futex, FUTEX_WAIT, seen, &pause, NULL, 0);
		gs_lock();
	}
	return true;
}

uint32_t gs_attach(struct gs_link *link, int file) {
	gs_submit(link);
	gs_send(link, false, file, GS_ATTACH_GL, ++link->last_id);
	return link->last_id;
}
