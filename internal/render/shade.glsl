#ifdef MESH
in vec4 tint;
in vec2 position;
#else
flat in vec4 tint;
#ifdef FILTER
flat in vec4 toSource;
flat in vec4 frame;
#else
in vec3 texel;
#endif
#endif

#ifdef FILTER
flat in vec4 source;
#endif

out vec4 color;

// covered is how much of a pixel lies between two parallel edges, given how far
// inside each its middle is.
vec2 covered(vec2 a, vec2 b) {
	return max(min(a, 0.5) + min(b, 0.5), 0.0);
}

void main() {
	color = tint;
	vec2 pixel = gl_FragCoord.xy - surfaceShift;

#ifdef MESH
#ifdef TEXTURE
	color *= sampleSource(position, source, dFdx(position), dFdy(position));
#endif
#elif defined(FILTER)
	// The position comes from the pixel rather than from interpolation, so that it
	// does not depend on how the quad was cut up.
	precise vec2 from = pixel - frame.xy;
	precise vec2 position = toSource.xy * from.x + toSource.zw * from.y;
	vec2 inside = covered(position * frame.zw, (source.zw - position) * frame.zw);
	color *= inside.x * inside.y;
#ifdef TEXTURE
	color *= source.x < 0.0 ? vec4(1.0) : sampleSource(position, source, toSource.xy, toSource.zw);
#endif
#elif defined(TEXTURE)
	color *= texel.z > 0.5 ? vec4(1.0) : read(floor(texel.xy) + 0.5, 0);
#endif

#ifdef CLIPS
	for (int i = 0; i < clipCount; i++) {
		vec4 a = clipAxis(2 * i), b = clipAxis(2 * i + 1);
		vec2 along = vec2(dot(a.xy, pixel), dot(b.xy, pixel));
		vec2 within = covered(along - vec2(a.z, b.z), vec2(a.w, b.w) - along);
		color *= within.x * within.y;
	}
#endif
}
