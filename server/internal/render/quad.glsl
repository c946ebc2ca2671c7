// This vertex shader reads quads from the stream as the client recorded them, except that the server's flags replace
// the texture's handle.

const uint SOLID = 1u << 24, SKIP = 1u << 25, SOFT = 1u << 28;

#ifdef MESH
layout(location = 0) in vec4 vertex; // position and texture coordinates
layout(location = 1) in vec4 vertexColor;
#endif

void main() {
#ifdef MESH
	int quad = gl_InstanceID;
#elif defined(PIECES)
	int quad = 0;
#else
	int quad = gl_VertexID >> 2;
#endif
	uvec4 a = texelFetch(stream, firstQuad + 3 * quad);
	uvec4 b = texelFetch(stream, firstQuad + 3 * quad + 1);
	uvec4 c = texelFetch(stream, firstQuad + 3 * quad + 2);
	uint flags = c.w;

	mat2 m = mat2(uintBitsToFloat(a));
	float area = determinant(m);
	vec2 origin = uintBitsToFloat(b.xy);
	vec2 size = vec2(ivec2(c.xy - b.zw));
	vec2 corner = vec2(ivec2(b.zw)) + vec2(flags & 0xfffu, flags >> 12 & 0xfffu);
	bool solid = (flags & SOLID) != 0u, soft = (flags & SOFT) != 0u;
#ifdef TINT
	tint = unpackUnorm4x8(c.z);
#endif
#ifdef FILTER
	source = vec4(solid ? vec2(-1.0) : corner, size);
#endif

#ifdef MESH
	vec2 p = origin + m * vertex.xy;
	position = vertex.zw * size;
	tint *= vertexColor;
#else
	// The fragment shader computes a soft edge's coverage, so any geometry that encloses such a quad is enough.
	vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);
#ifdef PIECES
	vec4 box = vec4(ivec4(texelFetch(stream, firstQuad + 3 + (gl_VertexID >> 2))));
	vec2 p = mix(box.xy, box.zw, side);
#else
	vec2 far = origin + m * size;
	vec2 p = soft ? mix(floor(min(origin, far)), ceil(max(origin, far)), bvec2(side)) : mix(origin, roundEven(far), bvec2(side));
	p = clamp(p, scissor.xy, scissor.zw);
#endif

#ifdef FILTER
	precise vec4 back = vec4(m[1][1], m[0][0], -m[1][0], -m[0][1]) / area;
	frame = vec4(origin, back.xy);
#ifdef PRESCALED
	frame = vec4(origin + surfaceShift, back.xy * 256.0);
	source = vec4(corner * 256.0 + NUDGE * 256.0, size * 256.0 - 128.0);
#ifdef SOFTWARE
	toBody = bodyScale / 256.0;
#endif
#endif
#else
	texel = solid ? vec2(-1.0) : p - origin + corner;
#endif

#ifdef SOFT_EDGES
	precise vec2 pitch = abs(area) / vec2(length(m[1]), length(m[0]));
	slant = vec4(back.zw, soft ? pitch : vec2(0.0));
#ifndef PIECES
	if ((m[0][1] != 0.0 || m[1][0] != 0.0) && (m[0][0] != 0.0 || m[1][1] != 0.0)) {
		vec2 margin = soft ? 0.6 / pitch : vec2(0.0);
		p = origin + m * mix(-margin, size + margin, side);
	}
#endif
#endif
#endif

	bool hidden = (flags & SKIP) != 0u || abs(area) < 1e-30;
	gl_Position = hidden ? vec4(2.0, 2.0, 0.0, 1.0) : vec4((p + surfaceShift) * toClipSpace - 1.0, 0.0, 1.0);
}
