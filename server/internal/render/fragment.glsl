layout(binding = 3) uniform sampler2D backdrop; // or a painted shape's coverage
layout(binding = 4) uniform sampler2D clipMask;

out vec4 color;

#ifdef MASK
#define SHOWN(value) value
#else
#define SHOWN(value) converted(value, sourceSpace)
#endif

// covered returns how much of a pixel lies between two parallel edges, given how far inside each its centre is.
vec2 covered(vec2 a, vec2 b) {
	return max(min(a, 0.5) + min(b, 0.5), 0.0);
}

#ifdef SOLIDS
#define UNLESS_SOLID(place, value) (place.x < 0.0 ? vec4(1.0) : value)
#else
#define UNLESS_SOLID(place, value) value
#endif

void main() {
#ifdef TINT
	color = tint;
#elif defined(ONE_TINT)
	color = oneTint;
#else
	color = vec4(1.0);
#endif
	color = converted(color, SRGB);
	vec2 pixel = gl_FragCoord.xy - surfaceShift;

#ifdef PAINTED
	color *= painted(toPaint * (pixel - paintOrigin)) * UNLESS_SOLID(texel, texelFetch(backdrop, ivec2(texel), 0).rrrr);
#elif defined(MESH)
#ifdef TEXTURE
	color *= SHOWN(sampleSource(position, source, dFdx(position), dFdy(position)));
#endif
#elif defined(TEXTURED_BLITS)
	color *= UNLESS_SOLID(texel, SHOWN(readNearest(texel)));
#elif defined(PRESCALED)
	precise vec2 inBody = roundEven(clamp((gl_FragCoord.xy - frame.xy) * frame.zw, vec2(128.0), source.zw)) + source.xy;
	color *= SHOWN(textureLod(body, inBody * toBody, 0.0));
#elif defined(FILTER)
	// The position comes from the pixel rather than from interpolation, so that it
	// does not depend on how the quad was cut up.
	precise vec2 from = pixel - frame.xy;
	precise vec2 position = from * frame.zw;
	vec2 skew = vec2(0.0);
#ifdef SOFT_EDGES
	skew = slant.xy;
	position += from.yx * skew;
	vec2 inside = covered(position * slant.zw, (source.zw - position) * slant.zw);
	color *= slant.z == 0.0 ? 1.0 : inside.x * inside.y;
#endif
#ifdef TEXTURE
	color *= UNLESS_SOLID(source, SHOWN(sampleSource(position, source, vec2(frame.z, skew.y), vec2(skew.x, frame.w))));
#endif
#elif defined(TEXTURE)
	color *= UNLESS_SOLID(texel, SHOWN(read(texel, 0)));
#endif

	float unclipped = 1.0;
#ifdef CLIP_MASK
	unclipped = texelFetch(clipMask, ivec2(pixel - maskCorner), 0).r;
#endif
#ifdef CLIPS
	for (int i = 0; i < clipCount; i++) {
		vec4 a = clipAxis(2 * i), b = clipAxis(2 * i + 1);
		vec2 along = vec2(dot(a.xy, pixel), dot(b.xy, pixel));
		vec2 within = covered(along - vec2(a.z, b.z), vec2(a.w, b.w) - along);
		unclipped *= within.x * within.y;
	}
#endif

#ifdef BLEND_MODE
	vec4 under = texelFetch(backdrop, ivec2(texel), 0);
	color = mix(under, blended(under, color), unclipped);
#else
	color *= unclipped;
#endif
}
