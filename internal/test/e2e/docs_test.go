package e2e_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// fragment makes a function of a page's statements. They may use c, canvas and err,
// and the parameters in a line `<!-- given: n int -->` above their block.
const fragment = `package page
import ("context"; "errors"; "fmt"; "image"; "image/color"; "os"; "time"; "github.com/gpusrv/gpusrv/client"; "github.com/gpusrv/gpusrv/gltf")
func _(c *client.Conn, canvas *client.Canvas, %s) (err error) {{
%s}; return }`

func TestTheDocsCodeCompiles(t *testing.T) {
	block := regexp.MustCompile("(?s)(?:<!-- given: ([^\n]*) -->\n)?```go\n(.*?)```")
	files := token.NewFileSet()
	imports := importer.ForCompiler(files, "gc", exportData)
	seen := 0
	for _, path := range append(check.Must(filepath.Glob("../../../docs/*.md")), "../../../README.md") {
		page := string(check.Must(os.ReadFile(path)))
		for _, m := range block.FindAllStringSubmatch(page, -1) {
			seen++
			given, code := m[1], m[2]
			whole := strings.HasPrefix(code, "package ")
			code = fmt.Sprintf("//line %s:%d\n%s", filepath.Base(path), 1+strings.Count(page[:strings.Index(page, code)], "\n"), code)
			if !whole {
				code = fmt.Sprintf(fragment, given, code)
			}
			file, err := parser.ParseFile(files, filepath.Base(path), code, 0)
			if err != nil {
				t.Error(err)
				continue
			}
			config := types.Config{Importer: imports, Error: func(err error) {
				if e, _ := errors.AsType[types.Error](err); whole || !e.Soft || !strings.Contains(e.Msg, "and not used") {
					t.Error(err)
				}
			}}
			_, _ = config.Check("page", files, []*ast.File{file}, nil) // Error has had each
		}
	}
	if seen == 0 {
		t.Error("the pages have no code")
	}
}

func exportData(path string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path)
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	file, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}
