
// This vertex shader replaces quad.glsl for blits: rectangles of the atlas that lie on whole pixels.

void main() {
	uvec4 blit = texelFetch(stream, firstQuad + (gl_VertexID >> 2));
	vec2 reach = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * vec2(blit.y & 0xffffu, blit.y >> 16);
	vec2 p = vec2(ivec2(blit.x << 16, blit.x) >> 16) + reach;
	texel = vec2(blit.z & 0xffffu, blit.z >> 16) + reach;
#ifdef SHIFT
	p += blitShift;
#endif
#ifdef TEXTURED_BLITS
	texel *= bodyScale;
#endif
#ifdef SOLIDS
	if ((blit.z & 0xffffu) == 0xffffu) texel = vec2(-1.0);
#endif
#ifdef TINT
	tint = unpackUnorm4x8(blit.w);
#endif
	gl_Position = vec4(p * toClipSpace - 1.0, 0.0, 1.0);
}
