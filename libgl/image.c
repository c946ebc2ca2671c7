// The shared memory that the server writes a frame to and a window system reads it from.
#include "window.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

struct gs_rect gs_rect_union(struct gs_rect a, struct gs_rect b)
{
	if (a.width == 0 || a.height == 0)
		return b;
	if (b.width == 0 || b.height == 0)
		return a;
	int x = MIN(a.x, b.x);
	int y = MIN(a.y, b.y);
	return (struct gs_rect){x, y, MAX(a.x + a.width, b.x + b.width) - x, MAX(a.y + a.height, b.y + b.height) - y};
}

size_t gs_image_bytes(const struct gs_image *image)
{
	return sizeof *image->pixels * image->width * image->height;
}

bool gs_image_create(struct gs_image *image, int width, int height)
{
	struct gs_image made = {.width = width, .height = height, .pixels = MAP_FAILED, .stale = {0, 0, width, height}};
	made.fd = memfd_create("gpusrv-frame", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (made.fd < 0)
		return false;
	size_t bytes = gs_image_bytes(&made);
	if (ftruncate(made.fd, (off_t)bytes) == 0 && fcntl(made.fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
		made.pixels = mmap(NULL, bytes, PROT_READ, MAP_SHARED, made.fd, 0);
	if (made.pixels == MAP_FAILED) {
		close(made.fd);
		return false;
	}
	*image = made;
	return true;
}

void gs_image_free(struct gs_image *image)
{
	if (!image->pixels)
		return;
	munmap(image->pixels, gs_image_bytes(image));
	close(image->fd);
	*image = (struct gs_image){0};
}
