package x11

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/desktop"
)

func (p *probe) hinted(text string, present bool) {
	p.r.Helper()
	p.r.until("the hint "+text, func() bool { return strings.Contains(p.property("WM_NORMAL_HINTS"), text) == present })
}

// centred waits for a window of this size to be in the middle of the screen.
func (p *probe) centred(width, height int) {
	p.r.Helper()
	want := fmt.Sprintf("Corners: +%d+%d -%[1]d+%[2]d -%[1]d-%[2]d", (1280-width)/2, (800-height)/2)
	p.r.until(want, func() bool {
		return strings.Contains(strings.Join(strings.Fields(p.r.x.Run(p.r.T, "xwininfo", "-id", p.id)), " "), want)
	})
}

func TestSizeRulesChange(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		p := r.focused()
		r.do("windowsize", p.id, "400 250")
		p.await(sized(400, 250))
		p.SetMinSize(image.Pt(100, 260))
		p.await(sized(400, 260))
		p.hinted("minimum size: 100 by 260", true)

		r.do("windowsize", p.id, "410 270")
		p.await(sized(410, 270))
		p.SetFixed(true)
		p.hinted("maximum size: 410 by 270", true)
		p.SetMinSize(image.Point{})
		p.SetSize(image.Pt(200, 100))
		p.await(sized(200, 100))
		p.hinted("maximum size: 200 by 100", true)
		p.SetFixed(false)
		p.hinted("maximum size", false)

		p.SetFullscreen(true)
		p.await(sized(1280, 800))
		p.SetMinSize(image.Pt(220, 50))
		p.SetFixed(true)
		p.SetFullscreen(false)
		p.await(sized(220, 100))
		p.hinted("maximum size: 220 by 100", true)
	})
}

func TestCentring(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		p := r.open(desktop.Options{Size: image.Pt(300, 200), Centered: true})
		p.await(visible(true))
		p.centred(300, 200)
		r.do("windowmove", p.id, "70 90 windowsize", p.id, "400 100")
		p.await(sized(400, 100))
		p.Center()
		p.centred(400, 100)
		p.SetSize(image.Pt(500, 300))
		p.Center()
		p.centred(500, 300)

		p.SetFullscreen(true)
		p.await(sized(1280, 800))
		p.SetSize(image.Pt(200, 200))
		p.Center()
		p.SetFullscreen(false)
		p.centred(200, 200)

		late := r.open(desktop.Options{Size: image.Pt(300, 200), Hidden: true, Centered: true})
		late.SetSize(image.Pt(600, 400))
		late.await(sized(600, 400))
		late.SetHidden(false)
		late.await(visible(true))
		late.centred(600, 400)
	})
}

func TestRequestFocus(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		first, second := r.focused(), r.focused()
		first.expect(focus(false))
		first.RequestFocus()
		first.expect(focus(true))
		second.expect(focus(false))
		r.do("key a")
		first.expect(text("a"))
	})
}
