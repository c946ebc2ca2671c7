package text_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Each call may allocate twice its estimate in all, since it outgrows slices as it goes.
func TestTheEstimatesCoverWhatIsAllocated(t *testing.T) {
	library, data := newLibrary(t), dejavu().read(t)
	var font *text.Font
	check.Allocates(t, 2*text.LoadMemory(data, 0), func() { font = load(t, library, data, 0, text.Query{}) })
	typesetter, style := text.NewTypesetter(library), text.Style{Size: 10, Width: 500}
	for _, word := range []string{"a", "a b ", "\n"} {
		paragraph := strings.Repeat(word, 8000)
		check.Allocates(t, 2*typesetter.LayoutMemory(font, paragraph, style), func() { runtime.KeepAlive(check.Must(typesetter.Layout(font, paragraph, style))) })
		check.Equal(t, "the estimate once it is cached", typesetter.LayoutMemory(font, paragraph, style), 0)
	}
}
