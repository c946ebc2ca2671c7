package tradeoff

import (
	"bytes"
	"context"
	"fmt"
	"image"
	imagedraw "image/draw"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// checkTextures reads back all that every app holds, and compares it with the
// same edits made on the CPU.
func (b *bench) checkTextures(r *wayServer) error {
	want, got := b.pictures.want, b.pictures.got
	for n, a := range append([]*app{r.last}, r.others...) {
		copy(want.Pix, a.picture.Pix)
		for _, area := range a.edited {
			imagedraw.Draw(want, area, b.pictures.overwrite, area.Min, imagedraw.Src)
		}
		clear(got.Pix)
		for i, part := range gridCells(b.Side, a.columns) {
			if err := a.textures[i].ReadPixels(image.Point{}, pixels(got, part)); err != nil {
				return err
			}
		}
		if err := sameWithin(0, got, want); err != nil {
			return fmt.Errorf("the texture of app %d is wrong: %w", n+1, err)
		}
	}
	return nil
}

// checkFrames compares the last frame of each way with that of private copies.
func (b *bench) checkFrames() error {
	var frames [wayCount]*image.RGBA
	return b.forEachWay(0, func(r *wayServer, way Way) error {
		frame := image.NewRGBA(r.frame.Bounds())
		if err := r.frame.ReadPixels(image.Point{}, pixels(frame, frame.Rect)); err != nil {
			return err
		}
		frames[way] = frame
		if !frame.Opaque() {
			return fmt.Errorf("the texture does not cover the %v frame", frame.Rect.Size())
		}
		if err := sameWithin(1, frame, frames[Private]); err != nil {
			return fmt.Errorf("the frame is not that of %v: %w", Private, err)
		}
		return nil
	})
}

// sameWithin names the first pixel at which a channel is off by more than the
// tolerance, in 255ths. The images have the same bounds, and no padding.
func sameWithin(tolerance int, got, want *image.RGBA) error {
	if bytes.Equal(got.Pix, want.Pix) {
		return nil
	}
	for i := range got.Pix {
		if off := int(got.Pix[i]) - int(want.Pix[i]); max(off, -off) > tolerance {
			x, y := i%got.Stride/4, i/got.Stride
			return fmt.Errorf("pixel (%d, %d) is %v, not %v", x, y, got.RGBAAt(x, y), want.RGBAAt(x, y))
		}
	}
	return nil
}

// crossCheck releases the content of a case, and measures how much memory the kernel and the driver get back.
func (b *bench) crossCheck(ctx context.Context, r *wayServer, way Way) (CrossCheck, error) {
	check := CrossCheck{Way: way}
	fullPSS, fullVRAM, err := b.footprint(ctx, r)
	if err != nil {
		return check, err
	}
	check.CountedBytes, _, err = r.held()
	if err != nil {
		return check, err
	}
	if err := r.releaseApps(); err != nil {
		return check, err
	}
	pss, vram, err := b.footprint(ctx, r)
	check.PSSBytes = fullPSS - pss
	if vram.Source != "" && vram.Source == fullVRAM.Source {
		check.VRAMBytes, check.VRAMSource = new(fullVRAM.Bytes-vram.Bytes), vram.Source
	}
	return check, err
}

// footprint returns the server's PSS and VRAM after it has freed all that it can.
func (b *bench) footprint(ctx context.Context, r *wayServer) (int64, measure.VRAM, error) {
	if _, err := r.conn.GC(); err != nil {
		return 0, measure.VRAM{}, err
	}
	const releaseDelay = 500 * time.Millisecond // the time that the server takes to free its heap and the staging memory
	if err := child.Sleep(ctx, releaseDelay); err != nil {
		return 0, measure.VRAM{}, err
	}
	pids := []int{r.server.PID}
	m, err := measure.Processes(pids)
	return m.PSS, b.vram.Read(ctx, pids, 1), err
}
