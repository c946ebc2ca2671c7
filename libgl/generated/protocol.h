// Code generated from protocol/glstream/calls.txt. DO NOT EDIT.

#pragma once

#include <stdint.h>

enum {
	GS_ATTRIBUTE_ENTRY = 1,
	GS_ATTRIBUTE_STRIDE = 2048,
	GS_ATTRIBUTES = 16,
	GS_BLOCK_BINDINGS = 24,
	GS_BLOCK_ENTRY = 2,
	GS_BUFFER = 0,
	GS_CAUSE_GUILTY = 3,
	GS_CAUSE_UNKNOWN = 0,
	GS_DATA_BYTES = 130816,
	GS_DRAW_BUFFERS = 8,
	GS_FEEDBACK = 9,
	GS_FEEDBACK_BUFFERS = 4,
	GS_FRAMEBUFFER = 6,
	GS_KINDS = 10,
	GS_MAX_BUFFER_BYTES = 1073741824,
	GS_MAX_DRAW_VERTICES = 268435456,
	GS_MAX_NAME = 256,
	GS_MAX_SHADER_BYTES = 1048576,
	GS_NAME_CLASSES = 3,
	GS_OP_DONE = 32768,
	GS_OP_WELCOME = 32770,
	GS_PROGRAM = 4,
	GS_PROGRAM_NAME = 0,
	GS_QUERY = 8,
	GS_RENDERBUFFER = 2,
	GS_RING_BYTES = 524288,
	GS_RING_OFFSET = 4096,
	GS_SAMPLER = 3,
	GS_SEGMENT_BYTES = 131072,
	GS_SEGMENTS = 4,
	GS_STAGING_BYTES = 528384,
	GS_STATUS_OFFSET = 64,
	GS_SYNC = 5,
	GS_TEXTURE = 1,
	GS_TEXTURE_UNITS = 32,
	GS_UNIFORM_ENTRY = 0,
	GS_VERTEX_ARRAY = 7,
};

struct gs_status {
	_Atomic uint32_t batches;
	_Atomic uint32_t errors;
	_Atomic uint32_t shortages;
	_Atomic uint32_t fences;
	_Atomic uint32_t frames;
	uint32_t failed;
	uint32_t result_bytes;
	uint32_t more_bytes;
	uint32_t lasting;
	uint32_t max_viewport;
	char renderer[192];
	char extensions[2048];
};

struct gs_program_head {
	uint32_t linked;
	uint32_t attributes;
	uint32_t samplers;
};

struct gs_program_entry {
	uint32_t class;
	uint32_t location;
	uint32_t elements;
	uint32_t name_bytes;
};

struct gs_rows {
	uint32_t x;
	uint32_t y;
	uint32_t width;
	uint32_t height;
	uint32_t more;
};

// Each message is its op, its msgpack body and the body's length. In a body, 0xc1 and then 'u' or 's' stand for a number or a string.
#define GS_HELLO 1, "\203\247version\002\244name\301s\250farewell\202\246offset\000\246length\100", 43
#define GS_ACK 2, "\200", 1
#define GS_OPEN_GL 61, "\201\245table\260b62e57c82d87563e", 24
#define GS_RUN_GL 62, "\201\250commands\202\246offset\301u\246length\301u", 29
#define GS_ATTACH_GL 63, "\201\246memory\301u", 10
