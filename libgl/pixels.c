// Pixels in the program's memory travel packed, after the server has accepted the call: see buffer.c.

#include "context.h"

// Where the pixels of a box lie in memory. For compressed pixels, a block takes the place of a pixel.
struct layout {
	size_t pixel, row, image, skip;
	int across, down; // the pixels in a block
};

// A box of one of a texture's images.
struct box {
	GLenum target;
	GLint level, x, y, z;
	GLsizei width, height, depth;
};

GLint *gs_pixel_parameter(struct gs_context *c, GLenum name) {
	struct gs_pixel_store *u = &c->unpack, *p = &c->pack;
	GLint *const places[] = {
		&u->alignment, &u->row_length, &u->skip_pixels, &u->skip_rows, &u->image_height, &u->skip_images,
		&p->alignment, &p->row_length, &p->skip_pixels, &p->skip_rows,
	};
	return places[gs_enum_pixel_store(name) - 1]; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): the name is in the group
}

void gs_track_pixel_store(struct gs_context *c, GLenum name, GLint value) { *gs_pixel_parameter(c, name) = value; }

static struct layout layout_of(const struct gs_pixel_store *store, int dimensions, GLenum format, GLenum type, GLsizei width, GLsizei height) {
	struct layout l = {.pixel = gs_enum_packed_type(type) + (size_t)gs_enum_channel_type(type) * gs_enum_pixel_format(format), .across = 1, .down = 1};
	l.row = gs_align(l.pixel * (store->row_length ? store->row_length : width), store->alignment);
	l.image = l.row * (store->image_height ? store->image_height : height);
	l.skip = store->skip_pixels * l.pixel + store->skip_rows * l.row + (dimensions == 3 ? store->skip_images * l.image : 0);
	return l;
}

static size_t blocks_in(GLsizei pixels, int side) { return ((size_t)pixels + side - 1) / side; }

static struct layout layout_of_blocks(GLenum format, GLsizei width, GLsizei height) {
	const int digits = gs_enum_compressed_format(format);
	if (digits == 0)
		return (struct layout){0};
	struct layout l = {.pixel = digits % 100, .across = digits / 100 / 100, .down = digits / 100 % 100};
	l.row = l.pixel * blocks_in(width, l.across);
	l.image = l.row * blocks_in(height, l.down);
	return l;
}

// Returns where the last pixel of a box ends.
static size_t extent(struct layout l, GLsizei width, GLsizei height, GLsizei depth) {
	return width > 0 && height > 0 && depth > 0 ? l.skip + (depth - 1) * l.image + (height - 1) * l.row + width * l.pixel : 0;
}

static void send_layer(struct gs_context *c, struct box box, GLenum format, GLenum type, struct layout l, const uint8_t *pixels) {
	const size_t columns = blocks_in(box.width, l.across), rows = blocks_in(box.height, l.down);
	const size_t most_columns = gs_min(columns, GS_DATA_BYTES / l.pixel), most_rows = GS_DATA_BYTES / (most_columns * l.pixel);
	for (size_t y = 0; y < rows; y += most_rows) {
		for (size_t x = 0; x < columns; x += most_columns) {
			const size_t row_bytes = gs_min(columns - x, most_columns) * l.pixel, count = gs_min(rows - y, most_rows);
			const GLint left = (GLint)x * l.across, bottom = (GLint)y * l.down;
			const GLsizei width = (GLsizei)gs_min(box.width - left, most_columns * l.across), height = (GLsizei)gs_min(box.height - bottom, count * l.down);
			uint8_t *to = gs_WritePixels(c, box.target, box.level, box.x + left, box.y + bottom, box.z, width, height, format, type, count * row_bytes);
			for (size_t i = 0; i < count; i++)
				memcpy(to + i * row_bytes, pixels + (y + i) * l.row + x * l.pixel, row_bytes);
		}
	}
}

static bool in_memory(struct gs_context *c, const void *pixels) { return pixels && !*gs_buffer_binding(c, GL_PIXEL_UNPACK_BUFFER); }

static void send_pixels(struct gs_context *c, struct box box, GLenum format, GLenum type, struct layout l, const uint8_t *pixels) {
	for (GLsizei z = 0; z < box.depth && box.width > 0 && l.pixel > 0; z++, box.z++)
		send_layer(c, box, format, type, l, pixels + l.skip + z * l.image);
}

void gs_tex_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint internal_format, GLsizei width, GLsizei height,
		  GLsizei depth, GLint border, GLenum format, GLenum type, const void *pixels) {
	gs_DefineImage(c, dimensions, target, level, internal_format, width, height, depth, border, format, type, (GLintptr)pixels);
	if (!gs_succeeded(c->link))
		return;
	gs_track_image(c, target, level, internal_format, type, (GLsizei[]){width, height, depth});
	const struct box box = {target, level, 0, 0, 0, width, height, depth};
	if (in_memory(c, pixels))
		send_pixels(c, box, format, type, layout_of(&c->unpack, dimensions, format, type, width, height), pixels);
}

void gs_tex_sub_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width,
		      GLsizei height, GLsizei depth, GLenum format, GLenum type, const void *pixels) {
	gs_UpdateImage(c, dimensions, target, level, x, y, z, width, height, depth, format, type, (GLintptr)pixels);
	const struct box box = {target, level, x, y, z, width, height, depth};
	if (in_memory(c, pixels) && gs_succeeded(c->link))
		send_pixels(c, box, format, type, layout_of(&c->unpack, dimensions, format, type, width, height), pixels);
}

void gs_compressed_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height,
			 GLsizei depth, GLint border, GLsizei bytes, const void *blocks) {
	gs_DefineCompressed(c, dimensions, target, level, format, width, height, depth, border, bytes, (GLintptr)blocks);
	if (!gs_succeeded(c->link))
		return;
	gs_track_image(c, target, level, format, 0, (GLsizei[]){width, height, depth});
	if (in_memory(c, blocks))
		send_pixels(c, (struct box){target, level, 0, 0, 0, width, height, depth}, format, 0, layout_of_blocks(format, width, height), blocks);
}

void gs_compressed_sub_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width,
			     GLsizei height, GLsizei depth, GLenum format, GLsizei bytes, const void *blocks) {
	gs_UpdateCompressed(c, dimensions, target, level, x, y, z, width, height, depth, format, bytes, (GLintptr)blocks);
	if (in_memory(c, blocks) && gs_succeeded(c->link))
		send_pixels(c, (struct box){target, level, x, y, z, width, height, depth}, format, 0, layout_of_blocks(format, width, height), blocks);
}

void gs_read_pixels(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, int64_t room, void *pixels) {
	if (*gs_buffer_binding(c, GL_PIXEL_PACK_BUFFER)) {
		gs_ReadToBuffer(c, x, y, width, height, format, type, (GLintptr)pixels);
		return;
	}
	const struct layout l = layout_of(&c->pack, 2, format, type, width, height);
	if (extent(l, width, height, 1) > (uint64_t)(room > 0 ? room : 0)) {
		gs_Raise(c, GL_INVALID_OPERATION);
		return;
	}
	struct gs_rows rows = {.more = true};
	for (GLuint first = 0; rows.more; first += rows.height) {
		struct gs_result result = gs_ReadRows(c, x, y, width, height, format, type, first);
		if (gs_take(&result, &rows, sizeof rows) < sizeof rows || !pixels)
			return;
		for (uint32_t i = 0; i < rows.height; i++)
			gs_take(&result, (uint8_t *)pixels + l.skip + (rows.y + i) * l.row + rows.x * l.pixel, rows.width * l.pixel);
	}
}

uint64_t gs_key_alignment(struct gs_context *c, GLenum name, GLint value) {
	(void)c;
	return name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT ? GS_KEY(value) : 0;
}

// Where a sum could overflow, or depends on the dimensions of the call, the key is a new one.
static uint64_t key_transfer(struct gs_context *c, GLenum target, const struct gs_pixel_store *store, struct layout l, const GLsizei size[3], GLintptr offset) {
	if (!*gs_buffer_binding(c, target))
		return 0;
	const GLuint all = size[0] | size[1] | size[2] | store->row_length | store->skip_pixels | store->skip_rows | store->image_height | store->skip_images;
	const uint64_t range = gs_key_range(c, target, offset, (GLsizeiptr)extent(l, size[0], size[1], size[2]));
	return all < 1U << 16 && store->skip_images == 0 ? GS_KEY(range, offset & 7) : ++c->link->serial;
}

uint64_t gs_key_unpack(struct gs_context *c, GLenum format, GLenum type, GLsizei width, GLsizei height, GLsizei depth, GLintptr offset) {
	const struct layout l = layout_of(&c->unpack, 3, format, type, width, height);
	return key_transfer(c, GL_PIXEL_UNPACK_BUFFER, &c->unpack, l, (GLsizei[]){width, height, depth}, offset);
}

uint64_t gs_key_pack(struct gs_context *c, GLenum format, GLenum type, GLsizei width, GLsizei height, GLintptr offset) {
	const struct layout l = layout_of(&c->pack, 2, format, type, width, height);
	return key_transfer(c, GL_PIXEL_PACK_BUFFER, &c->pack, l, (GLsizei[]){width, height, 1}, offset);
}
