package glsl

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A word that must not keep its meaning in desktop GLSL is replaced by an alias, which is esPrefix and the word.
const (
	esPrefix     = "gpusrv_es_"
	versionAlias = esPrefix + "VERSION" // a compiler warns of a name that contains "__"
	// row_major is also a layout qualifier. Desktop GLSL ignores case in qualifiers, so this alias serves for both uses.
	rowMajorAlias = "rOW_MAJOR"
)

// These match the macros that identify GLSL ES, and the keywords of a desktop version that are identifiers in the
// ES version. Built-in functions are not among them, because desktop GLSL lets a shader replace those.
const (
	aliasedInAll = `GL_ES|__VERSION__|row_major|image[12]D(Array)?Shadow`
	aliasedIn300 = aliasedInAll + `|precise|[iu]?samplerCubeArray(Shadow)?`
	aliasedIn100 = aliasedInAll + `|active|case|centroid|common|filter|noperspective|partition|smooth|uint|uvec[234]|mat[234]x[234]` +
		`|[iu]?image([123]D|Cube|Buffer)(Rect|MS)?(Array)?|[iu]sampler([123]D|Cube)(Array)?|sampler([12]DArray(Shadow)?|Buffer|CubeShadow)`
)

// ForDesktop turns GLSL ES into a version of desktop GLSL that has all of its features, since
// an ES shader cannot be linked with gpu.LoopCheck. It leaves any other source alone.
func (s Source) ForDesktop() Source {
	at, words := s.versionLine()
	if at < 0 || words[1] != "100" && !slices.Contains(words, "es") {
		return s
	}
	desktop, known := map[string]struct{ version, aliased string }{
		"100": {"130", aliasedIn100}, "300": {"420", aliasedIn300}, "310": {"450", aliasedInAll}, "320": {"450", aliasedInAll},
	}[words[1]]
	if !known {
		return s
	}
	s.lines, s.aliased = slices.Clone(s.lines), regexp.MustCompile(`\b(`+desktop.aliased+`)\b`)
	s.lines[at] = "#version " + desktop.version
	s.declarations += "#define " + alias("GL_ES") + " 1\n#define " + versionAlias + " " + words[1] + "\n"
	return s
}

func alias(word string) string {
	switch word {
	case "__VERSION__":
		return versionAlias
	case "row_major":
		return rowMajorAlias
	}
	return esPrefix + word
}

// originalNames puts the user's names back in a text from the driver.
var originalNames = strings.NewReplacer("gpusrv_main", "main", versionAlias, "__VERSION__", rowMajorAlias, "row_major", esPrefix, "")

// RestoreNames gives a linked program's attributes, uniforms and bindings the names that the user wrote.
func RestoreNames(info *wire.ProgramInfo) {
	for _, variables := range [][]wire.Variable{info.Attributes, info.Uniforms} {
		for i, v := range variables {
			variables[i].Name = originalNames.Replace(v.Name)
		}
	}
	for i, b := range info.Bindings {
		info.Bindings[i].Name = originalNames.Replace(b.Name)
	}
}
