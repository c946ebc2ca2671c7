package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// constants type-checks the constants of one file, which may refer to those of the imported packages.
func constants(t *testing.T, path string, imported ...*types.Package) *types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		group, ok := d.(*ast.GenDecl)
		return !ok || group.Tok != token.CONST
	})
	pkg := types.NewPackage(file.Name.Name, file.Name.Name)
	for _, other := range imported {
		pkg.Scope().Insert(types.NewPkgName(token.NoPos, pkg, other.Name(), other))
	}
	if err := types.NewChecker(nil, files, pkg, nil).Files([]*ast.File{file}); err != nil {
		t.Fatal(err)
	}
	return pkg
}

// limits returns the value of each constant in protocol/wire/limits.go that is named as a limit.
func limits(t *testing.T) map[string]string {
	pkg := constants(t, "../../../protocol/wire/limits.go", constants(t, "../../../protocol/limits.go"))
	values := make(map[string]string)
	for _, name := range pkg.Scope().Names() {
		if strings.HasPrefix(name, "Max") {
			values[name] = pkg.Scope().Lookup(name).(*types.Const).Val().String()
		}
	}
	return values
}

// number reads a value as the table writes it: 4,096 or 64 KiB or 2^32 − 1.
func number(t *testing.T, text string) string {
	parts := regexp.MustCompile(`^(2\^)?([\d,]+)( − 1)?( [KMG]iB)?$`).FindStringSubmatch(text)
	if parts == nil {
		t.Fatalf("%q is not a value", text)
	}
	n, _ := strconv.ParseInt(strings.ReplaceAll(parts[2], ",", ""), 10, 64)
	if parts[1] != "" {
		n = 1 << n
	}
	if parts[3] != "" {
		n--
	}
	return strconv.FormatInt(n<<map[string]int{" KiB": 10, " MiB": 20, " GiB": 30}[parts[4]], 10)
}

func TestTheTableAgreesWithTheCode(t *testing.T) {
	page, err := os.ReadFile("../../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	unlisted := limits(t)
	for _, row := range regexp.MustCompile("(?m)^\\| `(Max\\w+)` \\| [^|]+ \\| ([^|]+) \\| [^|]+ \\|$").FindAllStringSubmatch(string(page), -1) {
		name, listed := row[1], number(t, row[2])
		if value, ok := unlisted[name]; !ok {
			t.Errorf("docs/limits.md has %s twice, or protocol/wire/limits.go lacks it", name)
		} else if value != listed {
			t.Errorf("%s is %s in protocol/wire/limits.go, and %s in docs/limits.md", name, value, listed)
		}
		delete(unlisted, name)
	}
	for name := range unlisted {
		t.Errorf("docs/limits.md lacks a row for %s", name)
	}
}

// eachFunction visits the functions of the module's tests, or else those of the rest of it.
func eachFunction(t *testing.T, tests bool, visit func(path string, f *ast.FuncDecl)) {
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() != ".." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") != tests {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok {
				visit(path, f)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// A test of a limit names the constant in its body, and says what it is for in its own name.
func TestEachLimitHasATest(t *testing.T) {
	untested, ofLimits := limits(t), regexp.MustCompile(`^Test.*(Limit|Edge|Bounded)`)
	eachFunction(t, true, func(_ string, f *ast.FuncDecl) {
		if ofLimits.MatchString(f.Name.Name) {
			for n := range ast.Preorder(f) {
				if s, ok := n.(*ast.SelectorExpr); ok && types.ExprString(s.X) == "wire" {
					delete(untested, s.Sel.Name)
				}
			}
		}
	})
	if len(untested) > 0 {
		t.Errorf("no test whose name matches %v uses %v", ofLimits, slices.Sorted(maps.Keys(untested)))
	}
}

func TestNoLimitIsALiteral(t *testing.T) {
	eachFunction(t, false, func(path string, f *ast.FuncDecl) {
		for n := range ast.Preorder(f) {
			if call, ok := n.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), "CheckLimit") {
				if allowed := types.ExprString(call.Args[2]); regexp.MustCompile(`^(\d[^a-z]*|max[A-Z]\w*)$`).MatchString(allowed) {
					t.Errorf("%s: %s allows %s, which belongs in protocol/wire/limits.go", path, f.Name, allowed)
				}
			}
		}
	})
}
