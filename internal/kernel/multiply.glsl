
// Multiplies an m×k tile by a k×n one. Each invocation has 4×4 of a group's 64×64 results.
// k is at most 1,024, so its loops make under half of the rounds that llvmpipe allows.

layout(local_size_x = 16, local_size_y = 16) in;
uniform uvec4 u[1];

#define m       u[0].x
#define k       u[0].y
#define n       u[0].z
#define resumes (u[0].w != 0u)

layout(std430) buffer b2 { A to[]; };

const uint DEPTH = 8u;
shared T rows[DEPTH * 64u], columns[DEPTH * 64u];

void main() {
	uvec2 corner = gl_WorkGroupID.xy * 64u, me = gl_LocalInvocationID.xy;
	A sums[16];
	for (int i = 0; i < 16; i++) sums[i] = NEUTRAL;
	for (uint from = 0u; from < k; from += DEPTH) {
		for (uint turn = 0u; turn < 2u; turn++) {
			uint i = gl_LocalInvocationIndex + 256u * turn;
			uint y = corner.y + i / DEPTH, z = from + i % DEPTH;
			rows[i % DEPTH * 64u + i / DEPTH] = y < m && z < k ? left_get(y * k + z) : T(0);
			uint x = corner.x + i % 64u;
			z = from + i / 64u;
			columns[i] = x < n && z < k ? right_get(z * n + x) : T(0);
		}
		barrier();
		for (uint z = 0u; z < DEPTH; z++) {
			T a[4], b[4];
			for (uint i = 0u; i < 4u; i++) {
				a[i] = rows[z * 64u + me.y * 4u + i];
				b[i] = columns[z * 64u + me.x + 16u * i];
			}
			for (int i = 0; i < 16; i++) sums[i] = combine(sums[i], times(a[i / 4], b[i % 4]));
		}
		barrier();
	}
	for (uint i = 0u; i < 16u; i++) {
		uint y = corner.y + me.y * 4u + i / 4u, x = corner.x + me.x + 16u * (i % 4u);
		if (y < m && x < n) to[y * n + x] = resumes ? combine(to[y * n + x], sums[i]) : sums[i];
	}
}
