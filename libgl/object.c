#include "object.h"

struct gs_object *gs_object_new(struct gs_link *link, unsigned kind, GLuint name) {
	struct gs_object *object = gs_allocate(link, sizeof *object + (kind == GS_VERTEX_ARRAY ? sizeof *object->array : 0));
	if (!object)
		return NULL;
	object->link = link;
	object->kind = kind;
	object->name = name;
	object->refs = 1;
	object->serial = ++link->serial;
	if (kind == GS_VERTEX_ARRAY)
		object->array = (struct gs_vertex_array *)(object + 1);
	return object;
}

static void destroy(struct gs_object *object) {
	while (object->slot_count > 0)
		gs_set_slot(object, (struct gs_slot){.index = object->slots[0].index});
	if (object->kind == GS_BUFFER) {
		if (!object->buffer.shadow)
			free(object->buffer.mapping);
		free(object->buffer.shadow);
	} else if (object->kind == GS_PROGRAM) {
		free(object->program.entries);
	} else if (object->kind == GS_VERTEX_ARRAY) {
		gs_assign(&object->array->indices, NULL);
		for (int i = 0; i < GS_ATTRIBUTES; i++)
			gs_assign(&object->array->attributes[i].buffer, NULL);
	}
	free(object->slots);
	free(object);
}

void gs_assign(struct gs_object **place, struct gs_object *to) {
	struct gs_object *old = *place;
	if (to)
		to->refs++;
	*place = to;
	if (old && --old->refs == 0)
		destroy(old);
}

uint64_t gs_shape(const struct gs_object *object) {
	if (!object)
		return 0;
	uint64_t shape = object->serial <= object->link->doubtful ? GS_KEY(object->serial) : 1;
	for (unsigned i = 0; i < object->slot_count; i++) {
		const struct gs_slot *slot = &object->slots[i];
		shape += GS_KEY(slot->index, slot->value, gs_shape(slot->object));
	}
	return shape;
}

struct gs_slot *gs_find_slot(const struct gs_object *object, uint32_t index) {
	for (unsigned i = 0; object && i < object->slot_count; i++) {
		if (object->slots[i].index == index)
			return &object->slots[i];
	}
	return NULL;
}

static struct gs_slot *add_slot(struct gs_object *object) {
	struct gs_slot *slots = realloc(object->slots, (object->slot_count + 1) * sizeof *slots);
	if (!slots) {
		gs_lose(object->link);
		return NULL;
	}
	object->slots = slots;
	slots[object->slot_count] = (struct gs_slot){0};
	return &slots[object->slot_count++];
}

void gs_set_slot(struct gs_object *object, struct gs_slot slot) {
	struct gs_slot *place = gs_find_slot(object, slot.index);
	if (!place && object && slot.value != 0)
		place = add_slot(object);
	if (!place)
		return;
	object->link->allocated += slot.bytes - place->bytes;
	gs_assign(&place->object, slot.object);
	*place = slot.value != 0 ? slot : object->slots[--object->slot_count];
}

static struct gs_object **bucket(const struct gs_names *names, GLuint name) { return &names->buckets[name & (names->capacity - 1)]; }

// Returns the place that points to a name's object, or to none.
static struct gs_object **place_of(const struct gs_names *names, GLuint name) {
	struct gs_object **place = bucket(names, name);
	while (*place && (*place)->name != name)
		place = &(*place)->next;
	return place;
}

struct gs_object *gs_names_find(const struct gs_names *names, GLuint name) { return names->count > 0 ? *place_of(names, name) : NULL; }

static void insert(struct gs_names *names, struct gs_object *object) {
	object->next = *bucket(names, object->name);
	*bucket(names, object->name) = object;
}

static bool grow(struct gs_names *names, struct gs_link *link) {
	struct gs_names grown = *names;
	grown.capacity = names->capacity ? 2 * names->capacity : 16;
	grown.buckets = gs_allocate(link, grown.capacity * sizeof(struct gs_object *));
	if (!grown.buckets)
		return false;
	for (uint32_t i = 0; i < names->capacity; i++) {
		while (names->buckets[i]) {
			struct gs_object *object = names->buckets[i];
			names->buckets[i] = object->next;
			insert(&grown, object);
		}
	}
	free(names->buckets);
	*names = grown;
	return true;
}

struct gs_object *gs_names_add(struct gs_names *names, struct gs_link *link, unsigned kind, GLuint name) {
	if (names->count == names->capacity && !grow(names, link))
		return NULL;
	while (name == 0) {
		names->taken++;
		if (!gs_names_find(names, names->taken))
			name = names->taken;
	}
	struct gs_object *object = gs_object_new(link, kind, name);
	if (object) {
		insert(names, object);
		names->count++;
	}
	return object;
}

void gs_names_remove(struct gs_names *names, GLuint name) {
	struct gs_object *object = gs_names_find(names, name);
	if (!object)
		return;
	*place_of(names, name) = object->next;
	names->count--;
	if (name <= names->taken)
		names->taken = name - 1;
	gs_assign(&object, NULL);
}

void gs_names_clear(struct gs_names *names) {
	for (uint32_t i = 0; i < names->capacity; i++) {
		while (names->buckets[i])
			gs_names_remove(names, names->buckets[i]->name);
	}
	free(names->buckets);
	*names = (struct gs_names){0};
}
