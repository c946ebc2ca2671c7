package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// table is calls.txt, with what gl.xml adds to it.
type table struct {
	api, version string
	extensions   []string
	unregistered []string
	groups       []group
	rows         []*row
	entryPoints  []entryPoint // sorted by name
}

// group is a set of enums.
type group struct {
	name    string
	members []member
}

type member struct {
	name, value string // as in gl.xml
	result      int
}

// entryPoint is a name that programs look up, with the row that implements it.
type entryPoint struct {
	name string
	row  *row
}

// row is an entry point, a command or both.
type row struct {
	name      string
	params    []parameter
	result    string // the C type that the entry point returns, or "" if the row has no entry point
	isCommand bool
	enums     [][2]string       // a parameter and its group
	clauses   map[string]string // the rest, by their first word
}

func (r *row) has(clause string) bool {
	_, found := r.clauses[clause]
	return found
}

// returns is the C type of the command's result.
func (r *row) returns() string { return cmp.Or(r.clauses["returns"], r.result, "void") }

// isQuery reports whether the library waits for the command's result.
func (r *row) isQuery() bool {
	return r.returns() != "void" || slices.ContainsFunc(r.params, parameter.isOutput)
}

// data returns the parameter that travels as data, or nil.
func (r *row) data() *parameter {
	if i := slices.IndexFunc(r.params, parameter.isData); i >= 0 {
		return &r.params[i]
	}
	return nil
}

func (t *table) commands() []*row {
	return slices.DeleteFunc(slices.Clone(t.rows), func(r *row) bool { return !r.isCommand })
}

func readTable(path string, gl *registry) (*table, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := new(table)
	for line := range strings.Lines(regexp.MustCompile(`\n +`).ReplaceAllString(string(text), " ")) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "api" && len(words) == 3:
			t.api, t.version = words[1], words[2]
		case words[0] == "extensions":
			for _, name := range words[1:] {
				t.extensions = append(t.extensions, "GL_"+name)
			}
		case words[0] == "unregistered":
			for _, name := range words[1:] {
				t.unregistered = append(t.unregistered, "GL_"+name)
			}
		case words[0] == "enum":
			err = t.addGroup(words[1:], gl)
		default:
			err = t.addRow(strings.Join(words, " "), gl)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %.40q: %w", path, line, err)
		}
	}
	return t, t.matchRegistry(gl)
}

func (t *table) addGroup(words []string, gl *registry) (err error) {
	g := group{name: strings.TrimSuffix(words[0], ":")}
	for i, word := range words[1:] {
		name, result, numbered := strings.Cut(word, "=")
		m := member{name: "GL_" + name, value: gl.value("GL_" + name), result: i + 1}
		if numbered {
			m.result, err = strconv.Atoi(strings.ReplaceAll(result, "_", ""))
			if err != nil {
				return err
			}
		}
		g.members = append(g.members, m)
	}
	t.groups = append(t.groups, g)
	return nil
}

func (t *table) addRow(line string, gl *registry) (err error) {
	parts := regexp.MustCompile(`^(\w*)(\(([^)]*)\))? ?(.*)$`).FindStringSubmatch(line)
	r := &row{name: parts[1], clauses: make(map[string]string)}
	if parts[2] == "" {
		r.result, r.params, err = gl.signature("gl" + r.name)
	}
	for text := range strings.FieldsFuncSeq(parts[3], func(c rune) bool { return c == ',' }) {
		r.params = append(r.params, parseParameter(text))
	}
	known := []string{"=", "through", "valid", "errors", "then", "after", "answers", "returns", "otherwise", "size", "session", "survives"}
	for clause := range strings.FieldsFuncSeq(parts[4], func(c rune) bool { return c == ';' }) {
		first, rest, _ := strings.Cut(strings.TrimSpace(clause), " ")
		if name, ok := strings.CutPrefix(rest, "in "); ok {
			r.enums = append(r.enums, [2]string{first, name})
		} else if slices.Contains(known, first) {
			r.clauses[first] = rest
		} else {
			return fmt.Errorf("there is no clause %q", first)
		}
	}
	r.isCommand = !r.has("=")
	t.rows = append(t.rows, r)
	return err
}

// matchRegistry finds the row of each entry point, and refuses a table that has more or less than the API.
func (t *table) matchRegistry(gl *registry) error {
	required, err := gl.required(t.api, t.version, t.extensions)
	if err != nil {
		return err
	}
	vendor := regexp.MustCompile(`(OES|EXT|KHR)$`)
	for _, name := range required {
		if !strings.HasPrefix(name, "gl") {
			continue
		}
		i := slices.IndexFunc(t.rows, func(r *row) bool {
			return r.result != "" && ("gl"+r.name == name || "gl"+r.name == vendor.ReplaceAllString(name, ""))
		})
		if i < 0 {
			return fmt.Errorf("%s has no row", name)
		}
		// A program may call an extension's function by the name that a later version gives it.
		t.entryPoints = append(t.entryPoints, entryPoint{name, t.rows[i]}, entryPoint{"gl" + t.rows[i].name, t.rows[i]})
	}
	slices.SortFunc(t.entryPoints, func(a, b entryPoint) int { return cmp.Compare(a.name, b.name) })
	t.entryPoints = slices.Compact(t.entryPoints)
	for _, r := range t.rows {
		if r.result != "" && !slices.ContainsFunc(t.entryPoints, func(e entryPoint) bool { return e.row == r }) {
			return fmt.Errorf("gl%s is not in the API or its extensions", r.name)
		}
	}
	for _, g := range t.groups {
		for _, m := range g.members {
			if !slices.Contains(required, m.name) {
				return fmt.Errorf("%s, in the group %s, is not in the API or its extensions", m.name, g.name)
			}
		}
	}
	return nil
}
