
// This kernel copies units of a box between one chunk of an array and a scratch buffer. Offsets may wrap at 32 bits,
// since each is in range once the chunk's start is subtracted.

layout(local_size_x = 256) in;
uniform uvec4 u[6];

#define size           u[0]
#define arrayStrides   u[1]
#define scratchStrides u[2]
#define first          u[3].x
#define count          u[3].y
#define arrayStart     u[3].z
#define scratchStart   u[3].w
#define M              u[4].x
#define N              u[4].y
#define corner         u[4].zw
#define rowPeriod      u[5].x // M/G
#define columnPeriod   u[5].y // N/G
#define mode           u[5].z
#define stores         (u[5].w != 0u)

uint sum(uvec4 v) { return v.x + v.y + v.z + v.w; }

void main() {
	if (gl_GlobalInvocationID.x >= count) return;
	uvec4 at = uvec4(first + gl_GlobalInvocationID.x);
	at.z = at.w / size.w;
	at.y = at.z / size.z;
	at.x = at.y / size.y;
	at.yzw -= at.xyz * size.yzw;
	uint inArray = arrayStart + sum(at * arrayStrides);

	uint i = at.y + corner.x, j = at.z + corner.y;
	if (mode == 1u) at.y = (i + j / columnPeriod) % M;
	else if (mode == 2u) at.z = ((i + j / columnPeriod) % M + j * M) % N;
	else if (mode == 3u) at.y = (i * N + j - i / rowPeriod) % M;
	uint inScratch = scratchStart + sum(at * scratchStrides);

	to_set(stores ? inArray : inScratch, from_get(stores ? inScratch : inArray));
}
