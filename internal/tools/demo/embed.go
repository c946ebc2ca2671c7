package demo

import (
	"fmt"
	"image"
	"io"
	"os"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// OwnerGone is the line that an Embed prints when it loses the card.
const OwnerGone = "the owner has quit"

// Embed shows the card that another process publishes, twice, on a page of its own.
type Embed struct {
	scene        *client.Scene
	page, status *client.Node
}

var _ Interactive = (*Embed)(nil)

// NewEmbed embeds the card of a token from Publish, and prints OwnerGone to out when the token is withdrawn.
func NewEmbed(c *client.Conn, token string, out io.Writer) (*Embed, error) {
	scene, err := c.NewScene()
	if err != nil {
		return nil, err
	}
	const far = 1 << 15 // past the edge of any window
	scene.Root().SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, far, far), paper) })
	e := &Embed{scene: scene, page: scene.Root().Add().SetDrawing(drawPage)}
	addSlot(e.page, token).SetTransform(client.Translate(40, 120))
	addSlot(e.page, token).SetTransform(client.Scale(0.5, 0.5).Then(client.Translate(510, 326))).SetMotion(client.Motion{
		Timing: client.Timing{Duration: 3 * time.Second, Easing: client.EaseInOut, Repeat: client.Forever, Alternate: true},
		From:   client.Pose{Angle: 0.12}, To: client.Pose{Angle: -0.12}, Pivot: client.V3(cardWidth/2, cardHeight/2, 0),
	})
	e.status = e.page.Add()
	e.setStatus("Live", teal)
	if err := scene.Commit(); err != nil {
		scene.Release()
		return nil, err
	}
	go func() {
		for ev := range scene.Events() {
			if _, gone := ev.(client.WithdrawnEvent); gone {
				e.setStatus("The owner has quit", amber)
				_ = scene.Commit() // Commit fails only if the connection has ended.
				fmt.Fprintln(out, OwnerGone)
				return
			}
		}
	}()
	return e, nil
}

func drawPage(cv *client.Canvas) {
	cv.DrawText("One scene inside another", client.TextOptions{At: client.Pt(40, 36), Size: 28, Color: ink})
	cv.DrawText(fmt.Sprint("Embedder: process ", os.Getpid()), client.TextOptions{At: client.Pt(40, 76), Size: 15, Color: muted})
	cv.DrawText("The card belongs to another process. This one holds only a token, and does no work when the card changes.\n\n"+
		"Stop the owner, and the rings still turn. End it, and this page draws on.",
		client.TextOptions{At: client.Pt(440, 164), Width: 320, Size: 15, LineHeight: 1.4, Color: ink})
}

// addSlot adds a place for the card, with an outline that shows once the card has gone.
func addSlot(parent *client.Node, token string) *client.Node {
	area := client.XYWH(0, 0, cardWidth, cardHeight)
	slot := parent.Add().SetDrawing(func(cv *client.Canvas) {
		cv.Shadow(area.Inset(2).Rounded(18), client.ShadowOptions{Color: ink.withAlpha(0.25), Offset: client.Pt(0, 8), Blur: 24})
		cv.Fill(area.Inset(2).Rounded(18), client.FillOptions{Color: white})
		cv.Stroke(area.Inset(14).Rounded(10), client.StrokeOptions{Color: muted, Width: 2, Dashes: []float32{8, 8}})
		cv.DrawText("Nothing is published", client.TextOptions{At: client.Pt(0, cardHeight/2-12), Width: cardWidth, Align: client.AlignCenter, Size: 20, Color: muted})
	})
	slot.Add().SetClip(area).SetEmbed(token)
	return slot
}

func (e *Embed) setStatus(text string, colour rgb) {
	e.status.SetDrawing(func(cv *client.Canvas) {
		cv.Fill(client.Circle(client.Pt(447, 136), 7), client.FillOptions{Color: colour})
		cv.DrawText(text, client.TextOptions{At: client.Pt(464, 125), Size: 18, Color: ink})
	})
}

// Size implements Scene.
func (*Embed) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

// Draw implements Scene.
func (e *Embed) Draw(cv *client.Canvas, _ int) { cv.DrawScene(e.scene) }

// Graph implements Retained.
func (e *Embed) Graph() *client.Scene { return e.scene }

// MinSize implements Interactive.
func (*Embed) MinSize() image.Point { return image.Pt(FrameWidth/4, FrameHeight/4) }

// Handle implements Interactive.
func (e *Embed) Handle(_ *client.Window, ev client.Event) {
	if ev, ok := ev.(client.ResizeEvent); ok {
		scale := min(ev.Size.X/FrameWidth, ev.Size.Y/FrameHeight)
		e.page.SetTransform(client.Scale(scale, scale).Then(client.Translate(floor((ev.Size.X-scale*FrameWidth)/2), floor((ev.Size.Y-scale*FrameHeight)/2))))
		_ = e.scene.Commit() // This fails only if the connection has ended, which ends the window's events.
	}
}
