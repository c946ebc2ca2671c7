// The library's lock, and the lifetime of links.

#include <pthread.h>
#include <sys/mman.h>

#include "link.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gs_link *newest; // or NULL; any older link is lost
static bool watches_forks;
static struct gs_strings strings;

void gs_lock(void) { pthread_mutex_lock(&lock); }

void gs_unlock(void) { pthread_mutex_unlock(&lock); }

// A child has lost its contexts. It gets memory of its own in place of the staging memory, which stays the parent's.
static void after_fork_in_child(void) {
	if (newest && !gs_is_lost(newest)) {
		newest->inherited = true;
		gs_lose(newest);
		if (mmap(newest->staging, GS_STAGING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
			abort(); // The child must not write to its parent's stream.
	}
	gs_unlock();
}

static void copy_strings(const struct gs_status *status) {
	memcpy(strings.renderer, status->renderer, sizeof strings.renderer - 1);
	memcpy(strings.extensions, status->extensions, sizeof strings.extensions - 1);
	for (size_t i = 0; i < sizeof strings.extensions; i++)
		strings.each_extension[i] = (char)(strings.extensions[i] == ' ' ? 0 : strings.extensions[i]);
}

struct gs_link *gs_link_open(void) {
	if (!watches_forks && pthread_atfork(gs_lock, gs_unlock, after_fork_in_child) != 0)
		return NULL;
	watches_forks = true;
	if (newest)
		gs_poll(newest);
	if (newest && !gs_is_lost(newest)) {
		newest->refs++;
		return newest;
	}
	struct gs_link *link = calloc(1, sizeof *link);
	if (!link || !gs_connect(link)) {
		free(link);
		return NULL;
	}
	link->refs = 1;
	if (gs_is_lost(link)) {
		gs_link_release(link);
		return NULL;
	}
	copy_strings(link->status);
	newest = link;
	return link;
}

void gs_link_release(struct gs_link *link) {
	if (!link || --link->refs > 0)
		return;
	if (newest == link)
		newest = NULL;
	gs_lose(link);
	munmap(link->staging, GS_STAGING_BYTES);
	free(link->memo.entries);
	free(link);
}

void *gs_allocate(struct gs_link *link, size_t bytes) {
	void *memory = calloc(1, bytes);
	if (!memory)
		gs_lose(link);
	return memory;
}

const struct gs_strings *gs_strings(void) { return &strings; }
