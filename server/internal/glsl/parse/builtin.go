package parse

import (
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/fold"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// variable returns the variable that a name means, or nil. It declares a built-in one at its first use.
func (p *parser) variable(name string) *Variable {
	if s := p.visible[name]; s.level > 0 || !strings.HasPrefix(name, "gl_") {
		return s.variable
	}
	v := &Variable{Name: name, Storage: Builtin, Global: true, Ready: p.at}
	value, isConstant := p.config.Constants[name]
	_, isVector := p.config.Constants[name+".x"]
	switch spelling := builtinType(name); {
	case isConstant:
		v.Type, v.scalars = types.Scalar(types.Int), []float64{float64(value)}
	case isVector:
		v.Type = types.Vector(types.Int, 3)
		for _, axis := range [...]string{".x", ".y", ".z"} {
			v.scalars = append(v.scalars, float64(p.config.Constants[name+axis]))
		}
	case spelling == "":
		return nil
	default:
		v.Type = p.spelt(spelling)
	}
	if name == "gl_WorkGroupSize" && p.Group[0] > 0 {
		v.scalars = fold.New(v.Type, float64(p.Group[0]), float64(p.Group[1]), float64(p.Group[2])).Scalars
	}
	if name == "gl_LocalInvocationIndex" && p.DeclaresGroup {
		v.bounds = below(p.Invocations())
	}
	p.visible[name], p.Variables = symbol{variable: v, level: 1}, append(p.Variables, v)
	return v
}

// Invocations returns the size of a work group, which is at least 1. An axis that no device has counts as 2^16.
func (u *Unit) Invocations() int {
	n := 1
	for _, size := range u.Group {
		n *= min(max(size, 1), 1<<16)
	}
	return n
}

// spelt returns a type that is written as a keyword, as "{type name name, type name}", or as either after "[size]".
func (p *parser) spelt(spelling string) types.Type {
	if rest, isArray := strings.CutPrefix(spelling, "["); isArray {
		size, element, _ := strings.Cut(rest, "]")
		length, _ := strconv.Atoi(size)
		return p.types.Array(p.spelt(element), max(length, p.config.Constants[size]))
	}
	if spelling[0] != '{' {
		t, _ := p.typeNamed(spelling)
		return t
	}
	var members []types.Member
	for group := range strings.SplitSeq(strings.Trim(spelling, "{}"), ",") {
		words := strings.Fields(group)
		for _, name := range words[1:] {
			members = append(members, types.Member{Name: name, Type: p.spelt(words[0])})
		}
	}
	return types.NewStruct(members)
}

// builtinType spells the type of a built-in variable of any version and stage.
func builtinType(name string) string {
	name = name[len("gl_"):]
	switch name {
	case "FrontFacing", "HelperInvocation":
		return "bool"
	case "VertexID", "InstanceID", "InstanceIDARB", "DrawID", "DrawIDARB", "BaseVertex", "BaseVertexARB", "BaseInstance", "BaseInstanceARB",
		"PrimitiveID", "PrimitiveIDIn", "InvocationID", "Layer", "ViewportIndex", "PatchVerticesIn", "SampleID", "NumSamples":
		return "int"
	case "LocalInvocationIndex", "SubGroupSizeARB", "SubGroupInvocationARB":
		return "uint"
	case "SubGroupEqMaskARB", "SubGroupGeMaskARB", "SubGroupGtMaskARB", "SubGroupLeMaskARB", "SubGroupLtMaskARB":
		return "uint64_t"
	case "PointSize", "FragDepth", "FragDepthEXT", "FogCoord", "FogFragCoord", "NormalScale":
		return "float"
	case "PointCoord", "SamplePosition":
		return "vec2"
	case "Normal", "TessCoord":
		return "vec3"
	case "Position", "FragCoord", "FragColor", "Vertex", "Color", "SecondaryColor", "ClipVertex", "FrontColor", "BackColor", "FrontSecondaryColor", "BackSecondaryColor",
		"MultiTexCoord0", "MultiTexCoord1", "MultiTexCoord2", "MultiTexCoord3", "MultiTexCoord4", "MultiTexCoord5", "MultiTexCoord6", "MultiTexCoord7":
		return "vec4"
	case "NumWorkGroups", "WorkGroupSize", "WorkGroupID", "LocalInvocationID", "GlobalInvocationID":
		return "uvec3"
	case "ClipDistance", "CullDistance":
		return "[]float"
	case "TexCoord":
		return "[]vec4"
	case "FragData":
		return "[gl_MaxDrawBuffers]vec4"
	case "SampleMask", "SampleMaskIn":
		return "[1]int" // for up to 32 samples
	case "TessLevelOuter":
		return "[4]float"
	case "TessLevelInner":
		return "[2]float"
	case "BoundingBox":
		return "[2]vec4"
	case "DepthRange":
		return "gl_DepthRangeParameters"
	case "in", "out":
		return "[]{vec4 gl_Position gl_ClipVertex gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor," +
			"float gl_PointSize gl_FogFragCoord, []float gl_ClipDistance gl_CullDistance, []vec4 gl_TexCoord}"
	}
	return fixedFunctionType(name)
}

// fixedFunctionType spells the uniforms of the compatibility profile, which GLSL 1.10 to 1.30 have in any context.
func fixedFunctionType(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, "Transpose"), "Inverse")
	switch name {
	case "ModelViewMatrix", "ProjectionMatrix", "ModelViewProjectionMatrix":
		return "mat4"
	case "TextureMatrix":
		return "[gl_MaxTextureCoords]mat4"
	case "NormalMatrix":
		return "mat3"
	case "ClipPlane":
		return "[gl_MaxClipPlanes]vec4"
	case "TextureEnvColor":
		return "[gl_MaxTextureUnits]vec4"
	case "EyePlaneS", "EyePlaneT", "EyePlaneR", "EyePlaneQ", "ObjectPlaneS", "ObjectPlaneT", "ObjectPlaneR", "ObjectPlaneQ":
		return "[gl_MaxTextureCoords]vec4"
	case "Point", "LightModel", "Fog":
		return "gl_" + name + "Parameters"
	case "FrontMaterial", "BackMaterial":
		return "gl_MaterialParameters"
	case "LightSource":
		return "[gl_MaxLights]gl_LightSourceParameters"
	case "FrontLightModelProduct", "BackLightModelProduct":
		return "gl_LightModelProducts"
	case "FrontLightProduct", "BackLightProduct":
		return "[gl_MaxLights]gl_LightProducts"
	}
	return ""
}

// builtinStruct spells a built-in struct type.
func builtinStruct(name string) string {
	switch name {
	case "gl_DepthRangeParameters":
		return "{float near far diff}"
	case "gl_PointParameters":
		return "{float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation}"
	case "gl_MaterialParameters":
		return "{vec4 emission ambient diffuse specular, float shininess}"
	case "gl_LightSourceParameters":
		return "{vec4 ambient diffuse specular position halfVector, vec3 spotDirection," +
			"float spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation}"
	case "gl_LightModelParameters":
		return "{vec4 ambient}"
	case "gl_LightModelProducts":
		return "{vec4 sceneColor}"
	case "gl_LightProducts":
		return "{vec4 ambient diffuse specular}"
	case "gl_FogParameters":
		return "{vec4 color, float density start end scale}"
	}
	return ""
}
