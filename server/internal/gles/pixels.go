package gles

import (
	"cmp"
	"image"
	"iter"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// bandBytes is the most that a transfer moves between two chances to pause. A row of any image is smaller.
const bandBytes = gpu.MaxStream

// pixelStore is the state that places pixels in a buffer. The library applies it to the program's memory.
type pixelStore struct{ alignment, rowLength, skipPixels, skipRows, imageHeight, skipImages int }

func (c *context) pixelParameter(name uint32) *int {
	u, p := &c.unpack, &c.pack
	return [...]*int{
		&u.alignment, &u.rowLength, &u.skipPixels, &u.skipRows, &u.imageHeight, &u.skipImages,
		&p.alignment, &p.rowLength, &p.skipPixels, &p.skipRows,
	}[enumPixelStore(name)-1]
}

func (c *context) pixelStorei(name uint32, value int) {
	require(name != gl.PACK_ALIGNMENT && name != gl.UNPACK_ALIGNMENT || value == 1 || value == 2 || value == 4 || value == 8, invalidValue)
	*c.pixelParameter(name) = value
}

// pixels says where the pixels of a transfer lie: in data, or else in a buffer.
type pixels struct {
	pixelFormat
	data    []byte
	repeats bool // each band is the start of data
	buffer  *buffer
	offset  int // of the first pixel

	rowLength, alignment int // for the driver
	rowBytes, imageBytes int // from one to the next; a row of blocks counts as one
}

func packedPixels(f pixelFormat, size extent) pixels {
	across, down := f.block()
	row := alignUp(size.width, across) / across * f.bytes()
	return pixels{pixelFormat: f, rowLength: size.width, alignment: 1, rowBytes: row, imageBytes: row * (alignUp(size.height, down) / down)}
}

// work returns what some pixels cost to write, in bytes. Blocks count as at least a byte for each pixel, since the driver decodes them.
func (p pixelFormat) work(width, height int) int {
	return max(packedPixels(p, extent{width, height, 1}).imageBytes, width*height)
}

// inBuffer places pixels in a buffer, and refuses them if they are not all inside it.
func (store pixelStore) inBuffer(b *buffer, offset int, f pixelFormat, size extent, dimensions int) pixels {
	require(!b.mapped() && offset >= 0 && offset%min(enumChannelType(f.kind)+enumPackedType(f.kind), 4) == 0, invalidOperation)
	if dimensions == 2 {
		store.imageHeight, store.skipImages = 0, 0
	}
	p := pixels{pixelFormat: f, buffer: b, rowLength: cmp.Or(store.rowLength, size.width), alignment: store.alignment}
	p.rowBytes = alignUp(p.rowLength*f.bytes(), p.alignment)
	rows := cmp.Or(store.imageHeight, size.height)
	// An int may overflow here. A float64 is exact for all that fits in a buffer.
	lastRow := float64(store.skipImages+size.depth-1)*float64(rows) + float64(store.skipRows+size.height-1)
	end := float64(offset) + lastRow*float64(p.rowBytes) + float64((store.skipPixels+size.width)*f.bytes())
	require(size.isEmpty() || end <= float64(b.size), invalidOperation)
	p.imageBytes = rows * p.rowBytes
	p.offset = offset + store.skipImages*p.imageBytes + store.skipRows*p.rowBytes + store.skipPixels*f.bytes()
	return p
}

// bands cuts a rectangle into bands of whole rows, and yields each with the offset of its pixels from the first.
func (p *pixels) bands(r image.Rectangle) iter.Seq2[image.Rectangle, int] {
	return func(yield func(image.Rectangle, int) bool) {
		_, down := p.block()
		rows := max(bandBytes/max(p.rowBytes, p.work(r.Dx(), down), 1), 1) * down
		for y := 0; y < r.Dy() && !r.Empty(); y += rows {
			if !yield(image.Rect(r.Min.X, r.Min.Y+y, r.Max.X, min(r.Min.Y+y+rows, r.Max.Y)), y/down*p.rowBytes) {
				return
			}
		}
	}
}

// setStore gives the driver the distance between the rows of a band.
func (p *pixels) setStore(alignment, rowLength uint32, band image.Rectangle) {
	gl.PixelStorei(alignment, int32(p.alignment))
	gl.PixelStorei(rowLength, int32(p.rowLength*btoi(band.Dy() > 1))) // Only a length that is used has been checked.
}

// upload writes a box of an image, which the caller has checked.
func (s *Session) upload(im *mipImage, at, size extent, source pixels) {
	for z := range size.depth {
		for band, offset := range source.bands(image.Rect(at.width, at.height, at.width+size.width, at.height+size.height)) {
			s.uploadBand(im, band, at.depth+z, &source, (source.offset+z*source.imageBytes+offset)*btoi(!source.repeats))
			s.endBand()
		}
	}
}

func (s *Session) uploadBand(im *mipImage, band image.Rectangle, layer int, source *pixels, offset int) {
	bytes := packedPixels(source.pixelFormat, extent{band.Dx(), band.Dy(), 1}).imageBytes
	s.spend(&s.byteRate, source.work(band.Dx(), band.Dy()))
	t := s.writeTexture(im.store)
	var data []byte
	var buffer uint32
	switch {
	case source.buffer != nil:
		buffer = source.buffer.real().id
	case s.direct:
		data = source.data[offset:][:bytes]
	default: // On a GPU, an upload from ordinary memory stalls behind a copy.
		staged := s.dev.StreamRange(source.data[offset:][:bytes])
		buffer, offset = uint32(staged.Buffer), staged.Offset
	}
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer)
	source.setStore(gl.UNPACK_ALIGNMENT, gl.UNPACK_ROW_LENGTH, band)
	gl.BindTexture(t.target, t.id)
	subImage(t.imageTarget(im.face), im.level, band, layer, source.pixelFormat, bytes, data, offset)
}

// download reads a rectangle of an attachment, which the caller has checked.
func (s *Session) download(from attachedImage, r image.Rectangle, to pixels) {
	for band, offset := range to.bands(r) {
		s.spend(&s.byteRate, band.Dx()*band.Dy()*to.bytes())
		var target *realBuffer
		if to.buffer != nil {
			target = s.writeBuffer(to.buffer)
		}
		s.bindSource(from, attachedImage{}, attachedImage{})
		to.setStore(gl.PACK_ALIGNMENT, gl.PACK_ROW_LENGTH, band)
		gl.BindBuffer(gl.PIXEL_PACK_BUFFER, target.name())
		if target != nil {
			readPixels(band, to.pixelFormat, nil, to.offset+offset)
		} else {
			readPixels(band, to.pixelFormat, to.data[offset:][:(band.Dy()-1)*to.rowBytes+band.Dx()*to.bytes()], 0)
		}
		s.endBand()
	}
}
