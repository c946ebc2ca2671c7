package parse

import (
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
)

type qualifiers struct {
	any                           bool
	storage                       Storage
	constant, readOnly, perPatch  bool
	inOut, subroutine             bool
	implements                    []*Function // the types of subroutine that a function has
	group                         [3]int
	inputVertices, outputVertices int
}

// atQualifier excludes a word before a brace, which is the name of a block.
func (p *parser) atQualifier() bool {
	switch word := p.peek(0).Text; word {
	case "const", "in", "out", "inout", "attribute", "varying", "uniform", "buffer", "shared", "layout", "subroutine",
		"centroid", "sample", "patch", "smooth", "flat", "noperspective", "invariant", "precise", "highp", "mediump", "lowp",
		"coherent", "volatile", "restrict", "readonly", "writeonly":
		return !p.isDeclared(word) && p.peek(1).Text != "{"
	}
	return false
}

func (p *parser) qualifiers() (q qualifiers) {
	for p.atQualifier() {
		q.any = true
		switch p.name() {
		case "const":
			q.constant = true
		case "in", "attribute":
			q.storage, q.inOut = Input, q.inOut || q.storage == Output
		case "out":
			q.storage, q.inOut = Output, q.inOut || q.storage == Input
		case "inout":
			q.inOut = true
		case "varying":
			if q.storage == Private {
				q.storage = Output
				if p.config.Stage == Fragment {
					q.storage = Input
				}
			}
		case "uniform":
			q.storage = Uniform
		case "buffer":
			q.storage = Buffer
		case "shared":
			q.storage = Shared
		case "patch":
			q.perPatch = true
		case "readonly":
			q.readOnly = true
		case "layout":
			p.layout(&q)
		case "subroutine":
			p.subroutineTypes(&q)
		}
	}
	if q.inOut {
		q.storage = Input // a parameter or an output that starts with a value
	}
	return q
}

func (p *parser) layout(q *qualifiers) {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		p.LayoutNames[p.at] = true
		name := strings.ToLower(p.name())
		if !p.accept("=") {
			q.inputVertices = max(q.inputVertices, primitiveVertices(name))
			continue
		}
		switch name {
		case "local_size_x", "local_size_y", "local_size_z":
			q.group[name[len(name)-1]-'x'] = p.size()
		case "vertices":
			q.outputVertices = p.size()
		default:
			p.conditional()
		}
	}
	p.expect(")")
}

func primitiveVertices(name string) int {
	switch name {
	case "points":
		return 1
	case "lines":
		return 2
	case "triangles":
		return 3
	case "lines_adjacency":
		return 4
	case "triangles_adjacency":
		return 6
	}
	return 0
}

func (p *parser) subroutineTypes(q *qualifiers) {
	if !p.accept("(") {
		q.subroutine = true
		return
	}
	for more := true; more; more = p.accept(",") {
		name := p.name()
		f := p.subroutines[p.types.Opaque(subroutinePrefix+name)]
		if f == nil {
			p.fail("%.80s is not a type of subroutine", name)
		}
		q.implements = append(q.implements, f)
	}
	p.expect(")")
}

// subroutinePrefix keeps the types of subroutines apart from other opaque types.
const subroutinePrefix = preprocess.ServerMark

// setLayout applies a declaration that has only qualifiers.
func (p *parser) setLayout(q *qualifiers) {
	if q.storage == Input && q.inputVertices > 0 {
		p.inputVertices = q.inputVertices
	}
	if q.outputVertices > 0 {
		p.outputVertices = q.outputVertices
	}
	if q.group == [3]int{} {
		return
	}
	group := [3]int{max(q.group[0], 1), max(q.group[1], 1), max(q.group[2], 1)}
	if p.DeclaresGroup && group != p.Group {
		p.fail("the work group is %v here, and %v before", group, p.Group)
	}
	if !p.DeclaresGroup && len(p.GroupSizes) > 0 {
		p.fail("gl_WorkGroupSize is used before the work group is declared")
	}
	p.Group, p.DeclaresGroup = group, true
}
