package server

import (
	"cmp"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// fileLoad makes a texture of one file of a load. It charges the client for the texture and for the
// decoder's memory before any pixel is decoded.
type fileLoad struct {
	*load
	index   int
	memory  *working.Reservation
	decoder decode.Decoder
	data    []byte
	fileKey dedupe.Key // zero if the file is not shared
}

// loadData hashes these very bytes, since the file may have changed since it was last read.
func (f *fileLoad) loadData(data []byte) error {
	f.data, f.sums[f.index] = data, wire.Checksum(0).Add(data)
	if f.shares(f.request.Private) {
		f.fileKey = f.key(data)
		f.call(func() { f.open(f.index, f.fileKey) })
		if f.done(f.index) {
			return nil
		}
	}
	header, err := f.readHeader()
	if err != nil {
		return withCode(protocol.CodeImage, err)
	}
	desc := f.describe(header)
	if err := desc.Check(); err != nil {
		return err
	}
	if err := f.in.checkQuota(desc.Bytes()); err != nil {
		return err
	}
	var settle func()
	f.call(func() { settle, err = f.client.ExpectTexture(desc) })
	if err != nil {
		return err
	}
	err = f.memory.Grow(max(header.Memory-int64(desc.Bytes()), 0))
	if err == nil {
		err = f.memory.GrowForContent(int64(desc.Bytes()))
	}
	if err == nil {
		err = f.decodeOnce(desc, settle)
	}
	if err != nil {
		f.call(settle)
	}
	return err
}

func (f *fileLoad) call(run func()) {
	f.own.CallAs(sched.Job{Bulk: true, Activity: protocol.ActivityUpload}, run)
}

func (f *fileLoad) size() image.Point { return image.Pt(int(f.request.Width), int(f.request.Height)) }

// readHeader gives an SVG, which is laid out whole, more memory at each try until that is enough.
func (f *fileLoad) readHeader() (header decode.Header, err error) {
	read := func() (err error) {
		header, err = f.decoder.ReadHeader(f.data, f.size())
		return err
	}
	if !decode.Scalable(f.data) {
		err = read()
		return header, err
	}
	most := min(max(f.memory.Room(), 1), wire.MaxSVGMemory)
	for bytes := 256<<10 + 64*int64(len(f.data)); ; bytes *= 4 {
		bytes = min(bytes, most)
		if err := f.memory.Grow(bytes); err != nil {
			return header, err
		}
		f.decoder.HeaderMemory = int(bytes)
		err = f.reader.workers.run(f.reader.ctx, read)
		f.memory.Shrink(bytes)
		if bytes == most || !decode.NeedsHeaderMemory(err) {
			return header, err
		}
	}
}

func (f *fileLoad) describe(header decode.Header) wire.TextureDesc {
	m := f.request
	desc := wire.TextureDesc{Width: header.Width, Height: header.Height, Straight: m.Straight, Mipmaps: m.Mipmaps, ColorMap: m.ColorMap}
	desc.Space = cmp.Or(m.Space, [...]protocol.Space{decode.LinearSRGB: protocol.LinearSRGB, decode.DisplayP3: protocol.DisplayP3}[header.Space])
	if header.Deep {
		desc.Format = protocol.RGBA16
	}
	return desc
}

// decodeOnce decodes the file unless another load has done or is doing so. Unless it fails, it calls settle
// in the job that gives the handle its texture.
func (f *fileLoad) decodeOnce(desc wire.TextureDesc, settle func()) error {
	i, shared, unclaim := f.index, f.shares(f.request.Private), func() {}
	// finish runs a job. If the job has to wait long, as it does behind the client's own endless draw list, the
	// load gives up its claim meanwhile.
	finish := func(run func()) {
		defer time.AfterFunc(5*time.Second, unclaim).Stop()
		f.call(func() {
			run()
			if f.done(i) {
				settle()
			}
		})
	}
	if shared {
		var err error
		unclaim, err = f.loader.claim(f.reader.ctx, f.fileKey)
		if err != nil {
			return err
		}
		defer unclaim()
		finish(func() { f.open(i, f.fileKey) })
		if f.done(i) {
			return nil
		}
	}
	picture := &resources.Picture{Desc: desc, Private: f.isPrivate(f.request.Private), File: f.fileKey}
	if err := f.reader.workers.run(f.reader.ctx, func() (err error) {
		f.loader.decodes.Add(1)
		picture.Pix, err = f.decoder.Decode(f.data, f.size(), desc.Straight)
		return err
	}); err != nil {
		return withCode(protocol.CodeImage, err)
	}
	if shared {
		picture.Digest = f.hasher.Texture(desc, picture.Pix)
	}
	finish(func() { f.setResult(i, desc, f.client.CreateTexture(f.request.Handles[i], picture)) })
	return nil
}
