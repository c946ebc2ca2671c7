
// In place of place.glsl, for rectangles of the atlas that lie on whole pixels.

void main() {
	uvec4 stamp = texelFetch(stream, firstQuad + (gl_VertexID >> 2));
	vec2 reach = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * vec2(stamp.y & 0xffffu, stamp.y >> 16);
	vec2 p = vec2(ivec2(stamp.x << 16, stamp.x) >> 16) + reach;
	texel = vec2(stamp.z & 0xffffu, stamp.z >> 16) + reach;
#ifdef SHIFT
	p += stampShift;
#endif
#ifdef STAMPED
	texel *= bodyScale;
#endif
#ifdef SOLIDS
	if ((stamp.z & 0xffffu) == 0xffffu) texel = vec2(-1.0);
#endif
#ifdef TINT
	tint = unpackUnorm4x8(stamp.w);
#endif
	gl_Position = vec4(p * toClipSpace - 1.0, 0.0, 1.0);
}
