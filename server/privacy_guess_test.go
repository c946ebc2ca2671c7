package server_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

// observe returns all that c can read of the server, but for names, times and the process's own figures.
func observe(c *client.Conn) string {
	stats := check.Must(c.Stats())
	stats.Process, stats.Driver, stats.Counters.HashNanos = protocol.ProcessStats{}, nil, 0
	seen := []any{&stats, check.Must(c.MemInfo())}
	for i := range stats.Clients {
		row := &stats.Clients[i]
		var lines []string
		for _, r := range check.Must(c.Resources(row.ID, 0, 0)).Resources {
			r.Sharers = nil
			lines = append(lines, fmt.Sprint(r))
		}
		seen = append(seen, lines)
		row.ID, row.PID, row.Name, row.GPUNanos = 0, 0, "", 0
	}
	return string(check.Must(json.MarshalIndent(seen, "", " ")))
}

func checkSameView(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("the views differ:\n%s\nagainst\n%s", strings.Join(gotLines[max(i-8, 0):i+1], "\n"), wantLines[i])
		}
	}
	check.Equal(t, "lines", len(gotLines), len(wantLines))
}

// secretUse has an application make something of a secret.
type secretUse func(v *memoryProbe, secret string)

// textUses are the ways in which text reaches the server.
func textUses() map[string]secretUse {
	drawing := func(secret string) func(*client.Canvas) {
		return func(cv *client.Canvas) { cv.DrawText(secret, client.TextOptions{}) }
	}
	return map[string]secretUse{
		"measured": func(v *memoryProbe, secret string) { check.Must(v.c.MeasureText(secret, client.TextOptions{})) },
		"drawn":    func(v *memoryProbe, secret string) { drawing(secret)(v.target(512, 64).Canvas()) },
		"drawn and frozen": func(v *memoryProbe, secret string) {
			target := v.target(512, 64)
			drawing(secret)(target.Canvas())
			check.OK(v.t, target.Freeze())
		},
		"drawn into a private target": func(v *memoryProbe, secret string) {
			drawing(secret)(hold(v, check.Must(v.c.NewTarget(image.Pt(512, 64), client.TargetOptions{Private: true}))).Canvas())
		},
		"placed glyphs": func(v *memoryProbe, secret string) {
			var glyphs []client.Glyph
			for i, letter := range secret {
				glyphs = append(glyphs, client.Glyph{ID: uint32(letter), Pos: client.Pt(float32(10*i), 20)})
			}
			v.target(512, 64).Canvas().DrawGlyphs(glyphs, client.TextOptions{})
		},
		"a display list": func(v *memoryProbe, secret string) { hold(v, check.Must(v.c.Record(drawing(secret)))) },
		"a scene": func(v *memoryProbe, secret string) {
			scene := hold(v, check.Must(v.c.NewScene()))
			scene.Root().Add().SetDrawing(drawing(secret))
			check.OK(v.t, scene.Commit())
		},
	}
}

// contentUses are the ways in which small content does. Its size depends on the secret's length alone.
func contentUses() map[string]secretUse {
	pixels := func(secret string, side int) *image.RGBA {
		m := check.Filled(side, side, color.White)
		copy(m.Pix, secret)
		return m
	}
	outline := func(secret string) *client.Path {
		var p client.Path
		for i, letter := range secret {
			p.LineTo(client.Pt(float32(4*i), float32(letter%32)))
		}
		return &p
	}
	page := check.Noise(1, 512, 512)
	return map[string]secretUse{
		"an icon": func(v *memoryProbe, secret string) { hold(v, check.Texture(v.c, pixels(secret, 16))) },
		"the largest small": func(v *memoryProbe, secret string) {
			hold(v, check.Texture(v.c, check.Copy(pixels(secret, 128).SubImage(image.Rect(0, 0, 128, 127)))))
		},
		"a released icon": func(v *memoryProbe, secret string) { check.Texture(v.c, pixels(secret, 16)).Release() },
		"layers": func(v *memoryProbe, secret string) {
			hold(v, check.Must(v.c.NewTextureArray(slices.Repeat([]*client.Texture{hold(v, check.Texture(v.c, pixels(secret, 64)))}, 8))))
		},
		"a buffer": func(v *memoryProbe, secret string) {
			hold(v, check.Must(v.c.NewBuffer([]byte(secret), client.BufferOptions{})))
		},
		"a write to a large buffer": func(v *memoryProbe, secret string) {
			check.OK(v.t, hold(v, check.Must(v.c.NewBuffer(page.Pix, client.BufferOptions{}))).Write(8, []byte(secret)))
		},
		"an array": func(v *memoryProbe, secret string) {
			hold(v, check.Must(client.NewArrayOf(v.c, nil, []byte(secret), client.ArrayOptions{})))
		},
		"a path": func(v *memoryProbe, secret string) { hold(v, check.Must(v.c.StorePath(outline(secret)))) },
		"a shape": func(v *memoryProbe, secret string) {
			v.target(64, 64).Canvas().Fill(outline(secret), client.FillOptions{})
		},
		"a scene's nodes": func(v *memoryProbe, secret string) {
			scene := hold(v, check.Must(v.c.NewScene()))
			for i, letter := range secret {
				scene.Root().Add().SetTransform(client.Translate(float32(i), float32(letter)))
			}
			check.OK(v.t, scene.Commit())
		},
		"a patch": func(v *memoryProbe, secret string) {
			hold(v, check.Texture(v.c, page))
			check.OK(v.t, hold(v, check.Texture(v.c, page)).Write(image.Pt(9, 9), pixels(secret, 8)))
		},
		"a tile of a picture that differs elsewhere": func(v *memoryProbe, secret string) {
			picture := edited(page, image.Pt(9, 9), pixels(secret, 8))
			check.Paste(picture, image.Pt(400, 400), pixels(fmt.Sprintf("%p", v), 8))
			hold(v, check.Texture(v.c, picture))
		},
	}
}

// spyOn has one application use a secret and another a guess, and returns what the second then sees.
func spyOn(t *testing.T, victimUse, spyUse secretUse, secret, guess string) string {
	d := newDesktop(t, server.Options{})
	victim, spy := &memoryProbe{t: t, c: d.named("a victim")}, &memoryProbe{t: t, c: d.named("a spy")}
	t.Cleanup(victim.release)
	t.Cleanup(spy.release)
	victimUse(victim, secret)
	check.OK(t, victim.c.Sync())
	spyUse(spy, guess)
	before := observe(spy.c)
	check.Must(spy.c.GC()) // which merges what has been written
	return before + observe(spy.c)
}

// view is spyOn with a server that has gone when it returns.
func view(t *testing.T, victimUse, spyUse secretUse, secret, guess string) (seen string) {
	t.Run(secret, func(t *testing.T) { seen = spyOn(t, victimUse, spyUse, secret, guess) })
	return seen
}

func TestNothingThatAnAppReadsDependsOnAnothersText(t *testing.T) {
	for name, use := range textUses() {
		t.Run(name, func(t *testing.T) {
			const guess = "hunter2"
			checkSameView(t, view(t, use, use, guess, guess), view(t, use, use, "A longer phrase, with other glyphs", guess))
		})
	}
}

func TestAGuessAtSmallContentIsNotConfirmed(t *testing.T) {
	for name, use := range contentUses() {
		t.Run(name, func(t *testing.T) {
			checkSameView(t, view(t, use, use, "1234", "1234"), view(t, use, use, "9876", "1234"))
		})
	}
}

func TestAGuessInAnotherFormIsNotConfirmed(t *testing.T) {
	page, uses := check.Noise(1, 512, 512), contentUses()
	pin := func(secret string, side int) *image.RGBA {
		m := check.Filled(side, side, color.White)
		copy(m.Pix, secret)
		return m
	}
	covered := check.Noise(2, 8, 8)
	for name, pair := range map[string][2]secretUse{
		"an icon as a file": {uses["an icon"], func(v *memoryProbe, guess string) {
			hold(v, load(v.t, v.c, check.PNG(pin(guess, 16)), client.TextureOptions{}))
		}},
		"a patch as a whole picture": {uses["a patch"], func(v *memoryProbe, guess string) {
			hold(v, check.Texture(v.c, edited(page, image.Pt(9, 9), pin(guess, 8))))
		}},
		"what a patch covers, as an undo": {func(v *memoryProbe, secret string) {
			hold(v, check.Texture(v.c, edited(page, image.Pt(9, 9), pin(secret, 8))))
			hold(v, check.Texture(v.c, edited(page, image.Pt(9, 9), covered)))
		}, func(v *memoryProbe, guess string) {
			check.OK(v.t, hold(v, check.Texture(v.c, edited(page, image.Pt(9, 9), covered))).Write(image.Pt(9, 9), pin(guess, 8)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			checkSameView(t, view(t, pair[0], pair[1], "1234", "1234"), view(t, pair[0], pair[1], "9876", "1234"))
		})
	}
}

func TestTheSizeAndPlaceOfASmallWriteAreNotShown(t *testing.T) {
	page := check.Noise(1, 512, 512)
	variant := edited(page, image.Pt(9, 9), check.Noise(2, 8, 8))
	var seen []string
	for _, area := range []image.Rectangle{image.Rect(9, 9, 13, 13), image.Rect(200, 200, 230, 208)} {
		t.Run(area.String(), func(t *testing.T) {
			d := newDesktop(t, server.Options{})
			victim, spy := d.named("a victim"), d.named("a spy")
			upload(t, spy, page, client.TextureOptions{})
			upload(t, spy, variant, client.TextureOptions{})
			write(t, victim, upload(t, victim, variant, client.TextureOptions{}), area.Min, check.Noise(3, area.Dx(), area.Dy()))
			seen = append(seen, observe(spy))
		})
	}
	checkSameView(t, seen[0], seen[1])
}

func TestLongTextInListsCountsInWholePages(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c := d.named("a")
	list := check.Must(c.Record(func(cv *client.Canvas) {
		for range 3 {
			cv.DrawText(strings.Repeat(" ", 50000), client.TextOptions{})
		}
	}))
	check.OK(t, c.Sync())
	lists := d.stats().Kinds["list"]
	check.Equal(t, "pages of text", [2]int64{lists.LogicalBytes >> 16, lists.PhysicalBytes >> 16}, [2]int64{2, 2})
	check.Equal(t, "pages in its share", d.row("a").ShareBytes>>16, 2)
	list.Release()
	check.OK(t, c.Sync())
	check.Equal(t, "afterwards", d.stats().Kinds["list"], protocol.KindStats{})
}

func TestATraceLeavesOutAnAppThatIsTypedInto(t *testing.T) {
	d := newDesktop(t, server.Options{})
	typed, other := d.named("typed"), d.named("other")
	win := check.Must(typed.NewWindow(client.WindowOptions{Hidden: true}))
	check.OK(t, win.Inject(client.TextEvent{Text: "x"}))
	check.Must(d.watcher.ReadTrace())
	for _, c := range []*client.Conn{typed, other} {
		check.Texture(c, check.Noise(1, 40, 12)).Release()
		check.OK(t, c.Finish())
	}
	trace := check.Must(d.watcher.StopTrace())
	names := make(map[string]bool)
	for _, c := range trace.Clients {
		names[c.Name] = true
	}
	check.Equal(t, "typed and other are there", [2]bool{names["typed"], names["other"]}, [2]bool{false, true})
	for _, e := range trace.Events {
		check.Equal(t, "the size of a small upload", e.Bytes, 0)
	}
}
