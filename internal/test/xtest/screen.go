package xtest

import (
	"encoding/binary"
	"image"
)

// DecodeScreen reads the XWD file of Options.Framebuffer, which has the bytes of a pixel in the machine's order.
func DecodeScreen(file []byte) *image.RGBA {
	const (
		headerBytesAt, widthAt, heightAt, strideAt, coloursAt = 0, 16, 20, 48, 76
		colourBytes                                           = 12
	)
	field := func(at int) int { return int(binary.BigEndian.Uint32(file[at:])) }
	pixels, stride := file[field(headerBytesAt)+colourBytes*field(coloursAt):], field(strideAt)
	screen := image.NewRGBA(image.Rect(0, 0, field(widthAt), field(heightAt)))
	for y := range screen.Rect.Dy() {
		from, to := pixels[y*stride:], screen.Pix[y*screen.Stride:][:screen.Stride]
		for i := 0; i < len(to); i += 4 {
			binary.BigEndian.PutUint32(to[i:], binary.NativeEndian.Uint32(from[i:])<<8|0xff)
		}
	}
	return screen
}
