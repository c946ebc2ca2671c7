package text_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gpusrv/gpusrv/internal/media/text"
)

func ExampleTypesetter_Layout() {
	cache, err := os.MkdirTemp("", "fonts")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cache)
	library := text.NewLibrary(text.NewSystem(text.Options{CacheDir: cache}))
	font, err := library.Find(text.Query{Family: "monospace"})
	if err != nil {
		log.Fatal(err)
	}
	defer font.Release()

	const sample = "parsed once for every app"
	layout, err := text.NewTypesetter(library).Layout(font, sample, text.Style{Size: 10, Width: 80})
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range layout.Lines {
		fmt.Printf("%q\n", sample[line.Start:line.End])
	}
	// Output:
	// "parsed once "
	// "for every app"
}
