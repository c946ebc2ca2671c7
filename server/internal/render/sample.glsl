// Sampling gives the same result wherever the texels lie: alone, in an atlas, or
// in tiles. Positions are snapped to 1/256 of a texel, the precision of hardware
// filters, before any offset is added, so no offset can change a weight.

#ifdef TEXTURE

#ifdef TILED_BODY
layout(binding = 0) uniform sampler2DArray body;
#else
layout(binding = 0) uniform sampler2D body;
#endif
layout(binding = 1) uniform sampler2DArray sheet;
layout(binding = 2) uniform sampler2D table;
layout(binding = 5) uniform sampler2D unfilteredBody;

const int TILE_SIDE = 64, TILE_PITCH = 63;

vec2 levelSize(int level) { return vec2(max(ivec2(pictureSize) >> level, 1)); }

vec4 premultiplied(vec4 c) {
#ifdef STRAIGHT
	c.rgb *= c.a;
#endif
	return c;
}

// The third coordinate is the level of a plain texture, or the layer of a grid.
vec4 fetch(sampler2D t, ivec2 p, int level) { return premultiplied(texelFetch(t, p, level)); }
vec4 fetch(sampler2DArray t, ivec2 p, int layer) { return premultiplied(texelFetch(t, ivec3(p, layer), 0)); }

// A mask's one channel is coverage, which is premultiplied white.
#ifdef MASK
#define CHANNELS rrrr
#else
#define CHANNELS rgba
#endif

#if !defined(FILTER) || defined(NEAREST)
#define READ(t, p, z) fetch(t, ivec2(p), z)

#elif defined(STRAIGHT) || defined(PRECISION)
#define READ(t, p, z) blend(t, p, z)
// A texel of weight zero is not fetched: it may be a neighbour's, or not a number.
#define BLEND(Sampler) \
vec4 blend(Sampler t, vec2 p, int z) { \
	vec2 weight = fract(p - 0.5); \
	ivec2 a = ivec2(p - 0.5), b = a + ivec2(ceil(weight)); \
	return mix(mix(fetch(t, a, z), fetch(t, ivec2(b.x, a.y), z), weight.x), \
	           mix(fetch(t, ivec2(a.x, b.y), z), fetch(t, b, z), weight.x), weight.y); \
}
BLEND(sampler2D)
BLEND(sampler2DArray)

#else
#define READ(t, p, z) filtered(t, p + NUDGE, z)
vec4 filtered(sampler2D t, vec2 p, int level) {
#ifdef MIPMAPS
	return textureLod(t, p / levelSize(level), float(level));
#else
	return textureLod(t, p * bodyScale, 0.0);
#endif
}
vec4 filtered(sampler2DArray t, vec2 p, int layer) {
	return textureLod(t, vec3(p / vec2(textureSize(t, 0).xy), layer), 0.0);
}
#endif

// read samples a level at p, which is at least half a texel inside it.
vec4 read(vec2 p, int level) {
#ifdef TABLE
#ifndef FILTER
	p = floor(p) + 0.5; // p was interpolated, and may be slightly off
#endif
	vec2 tiles = max(ceil((levelSize(level) - 1.5) / TILE_PITCH), 1.0);
	vec2 tile = min(floor((floor(p - 0.5) + 0.5) / TILE_PITCH), tiles - 1.0);
	int number = firstTile(level) + int(tile.y * tiles.x + tile.x);
	vec4 entry = round(255.0 * texelFetch(table, ivec2(number & 255, number >> 8), 0));
	precise vec2 inGrid = (p - tile * TILE_PITCH) + entry.xy * TILE_SIDE;
#endif
#ifdef SHEET
	if (entry.w != 0.0) return READ(sheet, inGrid, int(entry.z));
#endif
#ifdef TILED_BODY
	return READ(body, inGrid, int(entry.z));
#else
	return READ(body, p, level).CHANNELS;
#endif
}

vec4 readNearest(vec2 fraction) { return premultiplied(textureLod(unfilteredBody, fraction, 0.0)).CHANNELS; }

vec2 snapped(vec2 p) { return roundEven(p * 256.0) * (1.0 / 256.0); }

// readLevel reads only those texels of a level that lie wholly inside the source, as long as there is one.
vec4 readLevel(vec2 p, vec4 source, int level) {
	vec2 size = levelSize(level), scale = size / pictureSize;
	vec2 from = ceil(source.xy * scale - 1.0 / 64.0), to = floor((source.xy + source.zw) * scale + 1.0 / 64.0);
	vec2 middle = floor((source.xy + source.zw / 2.0) * scale);
	bvec2 none = lessThanEqual(to, from);
	from = min(mix(from, middle, none), size - 1.0);
	to = min(mix(to, middle + 1.0, none), size);
	precise vec2 here = (source.xy + p) * scale;
	return read(snapped(clamp(here, from + 0.5, to - 0.5)), level);
}

float detailOf(vec2 across, vec2 down) {
	return clamp(0.5 * log2(max(max(dot(across, across), dot(down, down)), 1.0)), 0.0, lastLevel);
}

// sampleSource takes p in texels from the source's corner, and p's derivatives along x and y.
vec4 sampleSource(vec2 p, vec4 source, vec2 across, vec2 down) {
#ifdef MIPMAPS
	float detail = detailOf(across, down);
#ifdef NEAREST
	return readLevel(p, source, int(detail + 0.5));
#else
	return mix(readLevel(p, source, int(detail)), readLevel(p, source, int(ceil(detail))), fract(detail));
#endif
#else
	precise vec2 inBody = snapped(clamp(p, vec2(0.5), source.zw - 0.5)) + source.xy;
	return read(inBody, 0);
#endif
}

#endif

