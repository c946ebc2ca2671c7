// What calls Shadertoy's mainImage, whose coordinates start at the bottom left.
out vec4 shaderOutput;

void main() {
	vec4 shaderResult = vec4(0.0);
	mainImage(shaderResult, vec2(gl_FragCoord.x, iResolution.y - gl_FragCoord.y));
	shaderOutput = shaderResult;
}
