package text

import (
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/image/font/gofont/goregular"
)

// builtIn returns the file of the Go font that best matches the traits.
func builtIn(t fontTraits) []byte {
	const leastBold = 600
	styles := [...][]byte{goregular.TTF, goitalic.TTF, gobold.TTF, gobolditalic.TTF}
	if t.generic == mono {
		styles = [...][]byte{gomono.TTF, gomonoitalic.TTF, gomonobold.TTF, gomonobolditalic.TTF}
	}
	style := 0
	if t.italic {
		style++
	}
	if t.weight >= leastBold {
		style += 2
	}
	return styles[style]
}
