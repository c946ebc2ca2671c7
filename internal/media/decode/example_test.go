package decode_test

import (
	"fmt"
	"image"

	"github.com/gpusrv/gpusrv/internal/media/decode"
)

func Example() {
	redDot := []byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\x00\x00\x00\x00\x00" +
		",\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02\x44\x01\x00;")

	h, err := decode.ReadHeader(redDot, image.Point{})
	fmt.Println(h.Format, h.Width, h.Height, err)
	fmt.Println(decode.Decode(redDot, image.Point{}, false))
	fmt.Println(decode.Decode(redDot[:30], image.Point{}, false))
	// Output:
	// GIF 1 1 <nil>
	// [255 0 0 255] <nil>
	// [] the GIF is cut short
}
