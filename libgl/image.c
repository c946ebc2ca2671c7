// The shared memory that the server writes a frame to and a window system reads it from.

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "generated/calls.h"
#include "window.h"

enum { MAX_IMAGE_BYTES = 1 << 30 }; // wire.MaxGLMemoryBytes

struct gs_rect gs_rect_union(struct gs_rect a, struct gs_rect b) {
	if (a.width == 0 || a.height == 0)
		return b;
	if (b.width == 0 || b.height == 0)
		return a;
	int x = MIN(a.x, b.x);
	int y = MIN(a.y, b.y);
	return (struct gs_rect){x, y, MAX(a.x + a.width, b.x + b.width) - x, MAX(a.y + a.height, b.y + b.height) - y};
}

size_t gs_image_bytes(const struct gs_image *image) {
	return sizeof *image->pixels * image->width * image->height;
}

bool gs_image_create(struct gs_image *image, int width, int height) {
	struct gs_image made = {.width = width, .height = height, .stale = {0, 0, width, height}};
	if (gs_image_bytes(&made) <= MAX_IMAGE_BYTES)
		made.pixels = gs_shared_memory(gs_image_bytes(&made), &made.fd);
	if (made.pixels)
		*image = made;
	return made.pixels != NULL;
}

static void detach(struct gs_image *image) {
	if (image->link) {
		gs_DetachMemory(image->link, image->id);
		gs_submit(image->link);
	}
	gs_link_release(image->link);
}

void gs_image_refresh(struct gs_image *image, struct gs_link *link, uint32_t surface) {
	if (image->link != link) {
		detach(image);
		image->link = link;
		image->id = gs_attach(link, image->fd);
		link->refs++;
	}
	struct gs_rect r = image->stale; // It may reach past the image, if the window has been larger meanwhile.
	r.width = MAX(MIN(r.width, image->width - r.x), 0);
	r.height = MAX(MIN(r.height, image->height - r.y), 0);
	image->stale = (struct gs_rect){0};
	gs_ReadSurface(link, surface, r.x, r.y, r.width, r.height, image->id, 0, 4 * image->width, ++link->frames);
	gs_wait(link, &link->status->frames, link->frames, UINT64_MAX);
}

void gs_image_free(struct gs_image *image) {
	if (!image->pixels)
		return;
	detach(image);
	munmap(image->pixels, gs_image_bytes(image));
	close(image->fd);
	*image = (struct gs_image){0};
}
