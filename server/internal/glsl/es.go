package glsl

import (
	"regexp"

	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
)

// These match the keywords of a desktop version that are names in an ES version.
const (
	keywordsInAll = `row_major|image[12]D(Array)?Shadow`
	keywordsIn300 = keywordsInAll + `|precise|[iu]?samplerCubeArray(Shadow)?`
	keywordsIn100 = keywordsInAll + `|active|case|centroid|common|filter|noperspective|partition|smooth|uint|uvec[234]|mat[234]x[234]` +
		`|[iu]?image([123]D|Cube|Buffer)(Rect|MS)?(Array)?|[iu]sampler([123]D|Cube)(Array)?|sampler([12]DArray(Shadow)?|Buffer|CubeShadow)`
)

// toDesktop turns GLSL ES into a version of desktop GLSL that has all of its features, and those of its extensions.
func (r *rewriter) toDesktop() {
	number, keywords := 450, keywordsInAll
	switch r.Version.Number {
	case 100:
		number, keywords = 130, keywordsIn100
	case 300:
		number, keywords = 420, keywordsIn300
	}
	r.driverVersion, r.Extensions, r.keywords = preprocess.Version{Number: number}, nil, make(map[string]bool)
	isKeyword := regexp.MustCompile(`^(` + keywords + `)$`)
	for i, t := range r.Tokens {
		if t.Kind != preprocess.Name || r.LayoutNames[i] {
			continue
		}
		if _, seen := r.keywords[t.Text]; !seen {
			r.keywords[t.Text] = isKeyword.MatchString(t.Text)
		}
		r.Tokens[i].Text = r.name(t.Text)
	}
	for _, at := range r.FunctionNames { // in desktop GLSL, an overload of a built-in function hides the others
		if r.Builtins[r.Tokens[at].Text] {
			r.prefix(at, preprocess.AliasPrefix)
		}
	}
}

// name returns how the driver's text spells a user's name.
func (r *rewriter) name(name string) string {
	if r.keywords[name] {
		return preprocess.AliasPrefix + name
	}
	return name
}
