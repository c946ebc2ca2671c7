package gl

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// With multisampling, llvmpipe writes some samples of the pixels just above and to the left of the scissor. So a pass
// saves that row and that column before it draws, and restores them when the scissor changes.

// borderStrip is a saved row or column of one attachment.
type borderStrip struct {
	attachment, saved *gpu.Texture
	area              image.Rectangle
}

// saveBorder must precede each draw or clear.
func (p *pass) saveBorder() {
	if p.Samples == nil || !p.info.Software || len(p.border) > 0 {
		return
	}
	r := p.bound.scissor
	if r.Empty() || r.Min == (image.Point{}) {
		return
	}
	p.finishDraws()
	above, left := image.Rect(r.Min.X-1, r.Min.Y-1, r.Max.X, r.Min.Y), image.Rect(r.Min.X-1, r.Min.Y, r.Min.X, r.Max.Y)
	for _, area := range [...]image.Rectangle{above, left} {
		area = area.Intersect(image.Rectangle{Max: p.Size})
		if area.Empty() {
			continue
		}
		for _, attachment := range [...]*gpu.Texture{p.Samples, p.Depth} {
			saved := &gpu.Texture{TextureDesc: attachment.TextureDesc}
			saved.Size = area.Size()
			p.allocate(saved) // a failure stays for Err to report
			p.Copy(gpu.Surface{Texture: saved}, image.Point{}, gpu.Surface{Texture: attachment}, area)
			p.border = append(p.border, borderStrip{attachment, saved, area})
		}
	}
}

func (p *pass) restoreBorder() {
	if len(p.border) > 0 {
		p.finishDraws()
	}
	for _, strip := range p.border {
		p.Copy(gpu.Surface{Texture: strip.attachment}, strip.area.Min, gpu.Surface{Texture: strip.saved}, image.Rectangle{Max: strip.saved.Size})
		p.FreeTexture(strip.saved)
	}
	p.border = nil
}

// finishDraws waits for llvmpipe's threads, which Copy does not always do.
func (p *pass) finishDraws() {
	p.batch.run()
	gl.Finish()
}
