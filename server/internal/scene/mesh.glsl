// This vertex shader transforms the instances of a mesh. Lighting is in the camera's coordinates.

uniform mat4 projection;

in vec3 position;
in vec3 normal;
in vec4 coordinates;
in vec4 color;
in mat4x3 toView;
in float opacity;

out vec3 place;
centroid out vec3 facing; // centroid avoids extrapolating past a thin triangle's edge
out vec4 uv;
centroid out vec4 tint;
flat out float fade;

void main() {
	place = toView * vec4(position, 1.0);
	// The cofactor matrix keeps a normal perpendicular to the surface under any scale.
	vec3 x = toView[0], y = toView[1], z = toView[2];
	float size = max(max(length(x), length(y)), max(length(z), 1e-30));
	x /= size, y /= size, z /= size;
	facing = mat3(cross(y, z), cross(z, x), cross(x, y)) * normal * (dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0);
	uv = coordinates;
	tint = color;
	fade = opacity;
	gl_Position = projection * vec4(place, 1.0);
}
