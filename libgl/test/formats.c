// The formats that depend on the device.

#include "test.h"

static bool offers(const char *extension) {
	GLint count = 0;
	glGetIntegerv(GL_NUM_EXTENSIONS, &count);
	bool found = false;
	for (GLint i = 0; i < count; i++)
		found |= strcmp((const char *)glGetStringi(GL_EXTENSIONS, i), extension) == 0;
	FAILS(glGetStringi(GL_EXTENSIONS, count), GL_INVALID_VALUE);
	EQUAL(strstr((const char *)glGetString(GL_EXTENSIONS), extension) != NULL, found);
	return found;
}

static GLint compressed_formats(void) {
	GLint count = 0;
	glGetIntegerv(GL_NUM_COMPRESSED_TEXTURE_FORMATS, &count);
	return count;
}

enum { ETC_FORMATS = 11, ASTC_FORMATS = 28 };

// An ASTC block of one colour.
struct block {
	uint64_t head;
	uint16_t channels[4];
};

static struct block block_of(uint32_t color) {
	struct block block = {.head = 0xfffffffffffffdfc};
	for (int i = 0; i < 4; i++)
		block.channels[i] = (color >> 8 * i & 0xff) * 0x101;
	return block;
}

static uint32_t texel(GLuint program, int x, int y) {
	glUniform2i(glGetUniformLocation(program, "at"), x, y);
	draw();
	return pixel(0, 0);
}

// The image is larger than a command, and its last blocks are partly outside it.
static void check_astc(GLuint program, GLenum format, int across, int down) {
	enum { COLUMNS = 100, ROWS = 90 };
	static struct block blocks[ROWS][COLUMNS];
	const int width = COLUMNS * across - 1, height = ROWS * down - 2;
	for (int i = 0; i < ROWS * COLUMNS; i++)
		blocks[i / COLUMNS][i % COLUMNS] = block_of(i == ROWS * COLUMNS - 1 ? GREEN : RED);
	const GLuint texture = new_texture(GL_TEXTURE_2D);
	FAILS(glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, sizeof blocks - 1, blocks), GL_INVALID_VALUE);
	FAILS(glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, sizeof blocks, blocks), GL_NO_ERROR);
	const struct block blue = block_of(BLUE);
	FAILS(glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 4, 4, across, down, format, sizeof blue, &blue), GL_INVALID_OPERATION);
	FAILS(glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, across, down, across, down, format, sizeof blue, &blue), GL_NO_ERROR);
	glCompressedTexImage2D(GL_TEXTURE_2D, 1, format, width / 2, height / 2, 0, sizeof blocks / 4, blocks); // so the draw copies level 0
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
	EQUAL(texel(program, across, down), BLUE);
	EQUAL(texel(program, across, 2 * down), RED);
	EQUAL(texel(program, width - 1, height - 1), GREEN);
	EQUAL(texel(program, width - across, height - 1), RED);
	FAILS(glTexStorage2D(GL_TEXTURE_2D, 2, format, 2 * across + 1, down), GL_NO_ERROR);
	EQUAL(texel(program, 2 * across, 0), 0);
	glDeleteTextures(1, &texture);
}

void test_formats(void) {
	const GLuint program = use("#version 300 es\nin vec4 place; void main() { gl_Position = place; }",
				   "#version 300 es\nuniform sampler2D picture; uniform highp ivec2 at; out lowp vec4 color;"
				   "void main() { color = texelFetch(picture, at, 0); }");
	const bool has_astc = offers("GL_KHR_texture_compression_astc_ldr");
	EQUAL(compressed_formats(), ETC_FORMATS + has_astc * ASTC_FORMATS);
	if (has_astc) {
		check_astc(program, GL_COMPRESSED_RGBA_ASTC_6x5_KHR, 6, 5);
		check_astc(program, GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR, 12, 10);
	}
	const bool has_srgb_red = offers("GL_EXT_texture_sRGB_R8");
	new_texture(GL_TEXTURE_2D);
	FAILS(glTexImage2D(GL_TEXTURE_2D, 0, GL_SR8_EXT, 1, 1, 0, GL_RED, GL_UNSIGNED_BYTE, "\x89"), has_srgb_red ? GL_NO_ERROR : GL_INVALID_VALUE);
	EQUAL(texel(program, 0, 0), BLACK + has_srgb_red * 0x40);
}

// The server's device has neither extension.
void test_lacking(void) {
	CHECK(!offers("GL_KHR_texture_compression_astc_ldr") && !offers("GL_EXT_texture_sRGB_R8"));
	test_formats();
	const GLenum format = GL_COMPRESSED_RGBA_ASTC_4x4_KHR;
	const struct block block = block_of(RED);
	FAILS(glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, 4, 4, 0, sizeof block, &block), GL_INVALID_ENUM);
	FAILS(glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, format, sizeof block, &block), GL_INVALID_ENUM);
	FAILS(glTexStorage2D(GL_TEXTURE_2D, 1, format, 4, 4), GL_INVALID_ENUM);
}
