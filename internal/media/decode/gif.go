package decode

import (
	"bytes"
	"compress/lzw"
	"image"
	"io"
)

// A gifFile is the first frame of a GIF. image/gif is not used because it
// refuses what browsers show: a frame that overhangs the screen, an index past
// the palette, and spare data after the last pixel.
//
//	screen:    "GIF89a" width[2] height[2] flags background aspect [palette]
//	extension: '!' label sub-blocks
//	frame:     ',' left[2] top[2] width[2] height[2] flags [palette] code-size sub-blocks
//	end:       ';'
type gifFile struct {
	rest          []byte // not yet read
	width, height int
	frame         image.Rectangle
	colours       []byte
	transparent   int // index, or -1
	interlaced    bool
}

const maxLZWRatio = 4096

func openGIF(data []byte) (picture, error) {
	f := &gifFile{rest: data, transparent: -1}
	screen, err := f.descriptor(13, 10)
	if err != nil {
		return picture{}, err
	}
	f.width, f.height = le16(screen[6:]), le16(screen[8:])
	frame, err := f.nextFrame()
	if err == nil && frame == nil {
		err = damaged("it has no frame")
	}
	if err != nil { // the screen's size is still worth reporting
		p := picture{width: f.width, height: f.height, read: func() (raster, error) { return raster{}, err }}
		return p, nil
	}
	f.frame = image.Rect(0, 0, le16(frame[4:]), le16(frame[6:])).Add(image.Pt(le16(frame), le16(frame[2:])))
	f.interlaced = frame[8]&0x40 != 0
	f.width, f.height = max(f.width, f.frame.Max.X), max(f.height, f.frame.Max.Y)
	return picture{width: f.width, height: f.height, scratch: len(data) + f.width, read: f.read}, nil
}

// descriptor reads n bytes, and the palette that their flags may announce.
func (f *gifFile) descriptor(n, flagsAt int) ([]byte, error) {
	if len(f.rest) < n {
		return nil, errCutShort
	}
	d := f.rest[:n]
	if flags := d[flagsAt]; flags&0x80 != 0 {
		var ok bool
		f.colours, ok = span(f.rest, n, 6<<(flags&7))
		if !ok {
			return nil, errCutShort
		}
		n += len(f.colours)
	}
	f.rest = f.rest[n:]
	return d, nil
}

// nextFrame reads up to a frame's code size and returns its descriptor, or nil
// at the end of the file. It skips stray bytes between blocks.
func (f *gifFile) nextFrame() ([]byte, error) {
	for len(f.rest) > 0 {
		kind := f.rest[0]
		f.rest = f.rest[1:]
		switch kind {
		case ';':
			return nil, nil
		case ',':
			return f.descriptor(9, 8)
		case '!':
			if hasAt(f.rest, 0, "\xf9\x04") && len(f.rest) > 5 { // graphic control: flags delay[2] index
				f.transparent = -1
				if f.rest[2]&1 != 0 {
					f.transparent = int(f.rest[5])
				}
			}
			if err := f.subBlocks(io.Discard); err != nil {
				return nil, err
			}
		}
	}
	return nil, errCutShort
}

// subBlocks passes a label or code size, and copies the sub-blocks after it to w.
func (f *gifFile) subBlocks(w io.Writer) error {
	for at := 1; at < len(f.rest); {
		block, ok := span(f.rest, at+1, int(f.rest[at]))
		if !ok {
			break
		}
		at += 1 + len(block)
		if len(block) == 0 {
			f.rest = f.rest[at:]
			return nil
		}
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	return errCutShort
}

// checkRest walks a copy of the file to its end: an animation that is cut
// after its first frame is still cut short.
func (f gifFile) checkRest() error {
	for {
		if frame, err := f.nextFrame(); frame == nil {
			return err
		}
		if err := f.subBlocks(io.Discard); err != nil {
			return err
		}
	}
}

func (f *gifFile) read() (raster, error) {
	start := f.rest
	codes := bytes.NewBuffer(make([]byte, 0, len(start)))
	if err := f.subBlocks(codes); err != nil {
		return raster{}, err
	}
	if err := f.checkRest(); err != nil {
		return raster{}, err
	}
	if f.frame.Dx()*f.frame.Dy() > maxLZWRatio*codes.Len() {
		return raster{}, errCutShort
	}
	if f.colours == nil {
		return raster{}, damaged("it has no palette")
	}
	colours := blackPalette()
	for i := range len(f.colours) / 3 {
		copy(colours[i][:3], f.colours[3*i:])
	}
	if f.transparent >= 0 {
		colours[f.transparent][3] = 0
	}

	type pass struct{ first, step int }
	passes := []pass{{0, 1}}
	if f.interlaced {
		passes = []pass{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
	}
	indices := lzw.NewReader(codes, lzw.LSB, int(start[0]))
	defer indices.Close()
	pix, row := make([]byte, 4*f.width*f.height), make([]byte, f.frame.Dx())
	for _, p := range passes {
		for y := f.frame.Min.Y + p.first; y < f.frame.Max.Y; y += p.step {
			if _, err := io.ReadFull(indices, row); err != nil {
				return raster{}, libraryFault(err)
			}
			colours.expand(pix[4*(y*f.width+f.frame.Min.X):], row)
		}
	}
	return raster{pix, straightAlpha}, nil
}
