
// This kernel reduces the middle dimension of outer×n×inner elements. Several lanes of a work group share each result.
// A lane takes at most 16,384 elements of a 4 MiB buffer, a quarter of llvmpipe's limit on loops.

layout(local_size_x = 256) in;
uniform uvec4 u[2];

#define results u[0].x // outer times inner
#define n       u[0].y
#define inner   u[0].z
#define lanes   u[0].w // a power of two
#define accumulates (u[1].x != 0u)

layout(std430) buffer b1 { A to[]; };
shared A partial[256];

void main() {
	uint across = 256u / lanes, local = gl_LocalInvocationID.x, lane = local / across;
	uint result = gl_WorkGroupID.x * across + local % across;
	A value = NEUTRAL;
	if (result < results) {
		uint start = result / inner * n * inner + result % inner;
		for (uint i = lane; i < n; i += lanes) value = combine(value, lift(from_get(start + i * inner)));
	}
	partial[local] = value;
	for (uint stride = 128u; stride >= across; stride >>= 1) {
		barrier();
		if (local < stride) partial[local] = combine(partial[local], partial[local + stride]);
	}
	if (lane == 0u && result < results) to[result] = accumulates ? combine(to[result], partial[local]) : partial[local];
}
