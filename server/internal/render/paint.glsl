
// Gradients and patterns are evaluated at the pixel's position.

#if defined(GRADIENT) || defined(PATTERN)
#define PAINTED

// extended brings v within 0 to size, unless the ends are to be padded.
vec2 extended(vec2 v, vec2 size) {
	if (extension == 1) return mod(v, size);
	return extension == 2 ? size - abs(mod(v, 2.0 * size) - size) : v;
}
#endif

#ifdef GRADIENT
vec4 stopColor(uvec4 stop) { return vec4(unpackUnorm2x16(stop.y), unpackUnorm2x16(stop.z)); }

vec4 painted(vec2 p) {
	float t = p.x;
#ifdef RADIAL
	// The circle for t has radius t, and its centre is that fraction of the way from the focus to the origin.
	vec2 d = p - focus;
	float a = 1.0 - dot(focus, focus), b = dot(d, focus);
	t = (b + sqrt(b * b + a * dot(d, d))) / a;
#endif
	t = extended(vec2(t), vec2(1.0)).x;
	int low = 0;
	for (int n = stopCount - 1; n > 1; n -= n / 2) {
		if (uintBitsToFloat(texelFetch(stream, firstStop + low + n / 2).x) <= t) low += n / 2;
	}
	uvec4 from = texelFetch(stream, firstStop + low), to = texelFetch(stream, firstStop + min(low + 1, stopCount - 1));
	float start = uintBitsToFloat(from.x), span = uintBitsToFloat(to.x) - start;
	return converted(mix(stopColor(from), stopColor(to), clamp((t - start) / max(span, 1e-9), 0.0, 1.0)), SRGB);
}
#endif

#ifdef PATTERN
// Each texel is fetched by itself, since its neighbour may be at the far edge.
vec4 patternTexel(vec2 p, int level) {
	vec2 size = levelSize(level);
	return read(clamp(extended(floor(p) + 0.5, size), vec2(0.5), size - 0.5) + patternCorner, level);
}

vec4 patternLevel(vec2 p, int level) {
	p *= levelSize(level) / pictureSize;
#ifdef NEAREST
	return patternTexel(p, level);
#else
	p = snapped(p) - 0.5;
	vec2 weight = fract(p);
	return mix(mix(patternTexel(p, level), patternTexel(p + vec2(1.0, 0.0), level), weight.x),
	           mix(patternTexel(p + vec2(0.0, 1.0), level), patternTexel(p + 1.0, level), weight.x), weight.y);
#endif
}

vec4 painted(vec2 p) {
#ifdef MIPMAPS
	float detail = detailOf(toPaint[0], toPaint[1]);
	return converted(mix(patternLevel(p, int(detail)), patternLevel(p, int(ceil(detail))), fract(detail)), sourceSpace);
#else
	return converted(patternLevel(p, 0), sourceSpace);
#endif
}
#endif
