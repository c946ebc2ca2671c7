// The server alone judges commands, and the library remembers its verdicts.
//
// A command's key is a hash of all that its errors depend on. A key that is new makes the library unsure, and is entered
// with the number of the present round. If the next round trip finds no new error, the keys of that round are known, and
// glGetError need not wait for such commands again.

#include "link.h"

enum {
	FIRST_CAPACITY = 256,
	MAX_CAPACITY = 1 << 15,
	DOUBTED = UINT32_MAX, // in place of a round: a command with the key may have failed
};

struct gs_memo_entry {
	uint64_t key; // GS_UNKNOWN if the entry is vacant
	uint32_t round;
	uint32_t bytes;
	uint8_t result[16];
};

static struct gs_memo_entry *probe(const struct gs_memo *memo, uint64_t key) {
	for (uint32_t i = (uint32_t)key;; i++) {
		struct gs_memo_entry *entry = &memo->entries[i & (memo->capacity - 1)];
		if (entry->key == key || entry->key == GS_UNKNOWN)
			return entry;
	}
}

static void forget_all(struct gs_memo *memo) {
	free(memo->entries);
	memo->entries = NULL;
	memo->capacity = memo->count = 0;
}

// Makes room for one more entry. A table that is full starts afresh.
static bool make_room(struct gs_memo *memo) {
	if (2 * memo->count < memo->capacity)
		return true;
	if (memo->capacity == MAX_CAPACITY)
		forget_all(memo);
	struct gs_memo grown = *memo;
	grown.capacity = memo->capacity ? 2 * memo->capacity : FIRST_CAPACITY;
	grown.entries = calloc(grown.capacity, sizeof *grown.entries);
	if (!grown.entries)
		return false;
	for (uint32_t i = 0; i < memo->capacity; i++) {
		if (memo->entries[i].key != GS_UNKNOWN)
			*probe(&grown, memo->entries[i].key) = memo->entries[i];
	}
	free(memo->entries);
	*memo = grown;
	return true;
}

// Returns a key's entry, which is DOUBTED if it is new; or NULL.
static struct gs_memo_entry *enter(struct gs_memo *memo, uint64_t key) {
	if (key == GS_UNKNOWN || !make_room(memo))
		return NULL;
	struct gs_memo_entry *entry = probe(memo, key);
	if (entry->key != key) {
		*entry = (struct gs_memo_entry){.key = key, .round = DOUBTED};
		memo->count++;
	}
	return entry;
}

void gs_predict(struct gs_link *link, uint64_t key) {
	struct gs_memo *memo = &link->memo;
	memo->predicted = key == GS_CERTAIN;
	if (memo->predicted)
		return;
	struct gs_memo_entry *entry = enter(memo, key);
	if (entry && entry->round == DOUBTED)
		entry->round = memo->round;
	memo->predicted = entry && entry->round < memo->round;
	memo->unsure |= !memo->predicted;
}

bool gs_succeeded(struct gs_link *link) {
	if (!link->memo.predicted) {
		gs_round_trip(link);
		link->memo.predicted = !link->status->failed;
	}
	return link->memo.predicted && !gs_is_lost(link);
}

bool gs_is_settled(const struct gs_link *link) {
	return !link->memo.unsure && link->status->errors == link->memo.errors && !gs_is_lost(link);
}

void gs_settle(struct gs_link *link) {
	struct gs_memo *memo = &link->memo;
	const uint32_t errors = link->status->errors, shortages = link->status->shortages;
	// Any allocation can fail, so after one has, a key that is known says nothing.
	if (shortages != memo->shortages || (errors != memo->errors && !memo->unsure && !link->status->failed)) {
		forget_all(memo);
		link->doubtful = link->serial;
	}
	for (uint32_t i = 0; errors != memo->errors && memo->unsure && i < memo->capacity; i++) {
		if (memo->entries[i].round == memo->round)
			memo->entries[i].round = DOUBTED;
	}
	if (++memo->round == DOUBTED) {
		forget_all(memo);
		memo->round = 0;
	}
	memo->errors = errors;
	memo->shortages = shortages;
	memo->unsure = false;
}

bool gs_recall(struct gs_link *link, uint64_t key, struct gs_result *result) {
	if (key == GS_UNKNOWN || link->memo.capacity == 0 || link->status->shortages != link->memo.shortages)
		return false;
	const struct gs_memo_entry *entry = probe(&link->memo, key);
	*result = (struct gs_result){.link = link, .at = entry->result, .bytes = entry->bytes};
	return entry->key == key;
}

void gs_ask(struct gs_link *link, uint64_t key, struct gs_result *result) {
	gs_round_trip(link);
	const struct gs_status *status = link->status;
	*result = (struct gs_result){.link = link, .at = link->ring, .failed = gs_is_lost(link) || status->failed};
	if (result->failed)
		return;
	result->bytes = gs_min(status->result_bytes, GS_RING_BYTES);
	result->more = status->more_bytes;
	struct gs_memo_entry *entry = status->lasting && result->bytes <= sizeof entry->result ? enter(&link->memo, key) : NULL;
	if (entry) {
		entry->bytes = result->bytes;
		gs_copy(entry->result, result->at, result->bytes);
	}
}
