
// Reduces the middle dimension of outer×n×inner elements. Some lanes of a work group share
// each result. A lane takes at most 16,384 elements of a 4 MiB buffer, a quarter of llvmpipe's limit on loops.

layout(local_size_x = 256) in;
uniform uvec4 u[2];

#define results u[0].x // outer times inner
#define n       u[0].y
#define inner   u[0].z
#define lanes   u[0].w // a power of two
#define resumes (u[1].x != 0u)

layout(std430) buffer b1 { A to[]; };
shared A partial[256];

void main() {
	uint across = 256u / lanes, me = gl_LocalInvocationID.x, lane = me / across;
	uint result = gl_WorkGroupID.x * across + me % across;
	A value = NEUTRAL;
	if (result < results) {
		uint start = result / inner * n * inner + result % inner;
		for (uint i = lane; i < n; i += lanes) value = combine(value, lift(from_get(start + i * inner)));
	}
	partial[me] = value;
	for (uint apart = 128u; apart >= across; apart >>= 1) {
		barrier();
		if (me < apart) partial[me] = combine(partial[me], partial[me + apart]);
	}
	if (lane == 0u && result < results) to[result] = resumes ? combine(to[result], partial[me]) : partial[me];
}
