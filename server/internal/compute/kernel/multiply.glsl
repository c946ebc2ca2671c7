
// This kernel multiplies an m×k tile by a k×n tile. Each invocation has 4×4 of a group's 64×64 results. k is at most
// 1,024, so the loops make a few thousand iterations, well within llvmpipe's limit.

layout(local_size_x = 16, local_size_y = 16) in;
uniform uvec4 u[1];

#define m       u[0].x
#define k       u[0].y
#define n       u[0].z
#define accumulates (u[0].w != 0u)

layout(std430) buffer b2 { A to[]; };

const uint DEPTH = 8u;
shared T rows[DEPTH * 64u], columns[DEPTH * 64u];

// These name each sum by a constant index, which keeps the sums in registers.

void addRow(inout A sums[4], T a, T b[4]) {
	sums = A[](addProduct(sums[0], a, b[0]), addProduct(sums[1], a, b[1]), addProduct(sums[2], a, b[2]), addProduct(sums[3], a, b[3]));
}

void store(uint y, uint x, A sum) {
	if (y < m && x < n) to[y * n + x] = accumulates ? combine(to[y * n + x], endTile(sum)) : endTile(sum);
}

void storeRow(uint y, uint x, A sums[4]) {
	store(y, x, sums[0]);
	store(y, x + 16u, sums[1]);
	store(y, x + 32u, sums[2]);
	store(y, x + 48u, sums[3]);
}

void main() {
	uvec2 corner = gl_WorkGroupID.xy * 64u, local = gl_LocalInvocationID.xy;
	A sums0[4] = A[](NEUTRAL, NEUTRAL, NEUTRAL, NEUTRAL), sums1[4] = sums0, sums2[4] = sums0, sums3[4] = sums0;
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
			uint row = z * 64u + local.y * 4u, column = z * 64u + local.x;
			T b[4] = T[](columns[column], columns[column + 16u], columns[column + 32u], columns[column + 48u]);
			addRow(sums0, rows[row], b);
			addRow(sums1, rows[row + 1u], b);
			addRow(sums2, rows[row + 2u], b);
			addRow(sums3, rows[row + 3u], b);
		}
		barrier();
	}
	uint y = corner.y + local.y * 4u, x = corner.x + local.x;
	storeRow(y, x, sums0);
	storeRow(y + 1u, x, sums1);
	storeRow(y + 2u, x, sums2);
	storeRow(y + 3u, x, sums3);
}
