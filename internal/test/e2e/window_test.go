package e2e_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
)

// screen is a shell with a display, and a server that shows windows on it.
type screen struct {
	shell
	x       *xtest.Display
	scale   int
	watcher *client.Conn
}

func TestWindows(t *testing.T) {
	bin := e2e.Binaries(t)
	t.Setenv("XMODIFIERS", "@im=none")
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Run("bare", func(t *testing.T) {
		onDisplay(t, bin, xtest.Options{DPI: 96}, map[string]func(screen){
			"the screen shows what --out saves":     screenEqualsOut,
			"input reaches the window under it":     inputIsRouted,
			"a resize asks for a frame":             resizing,
			"a stopped app's window is repainted":   repainting,
			"an unmapped window holds nothing":      unmapping,
			"a killed app's window goes":            killedWindow,
			"a window is destroyed from outside":    destroyedWindow,
			"an idle app gets no frames":            idleApp,
			"the gallery scrolls and resizes":       scrollingGallery,
			"the clipboard is the desktop's":        sharedClipboard,
			"another display is an error with why":  wrongDisplay,
			"the manual's app draws and then quits": manualsApp,
			"a window has its icon and cursor":      dressing,
			"files are dropped on a window":         dropping,
		})
	})
	t.Run("openbox at scale 2", func(t *testing.T) {
		onDisplay(t, bin, xtest.Options{WindowManager: true, DPI: 192}, map[string]func(screen){
			"a resize asks for a frame":        resizing,
			"a minimised window holds nothing": minimising,
			"the user closes a window":         closing,
			"a window has its icon and cursor": dressing,
			"files are dropped on a window":    dropping,
			"a splash window has no frame":     splash,
		})
	})
	t.Run("the scenes outlive a killed server", func(t *testing.T) { outlivingWindows(t, bin) })
	t.Run("no display", func(t *testing.T) { noDisplay(newShell(t, bin)) })
}

// onDisplay runs tests in turn against one server, which each must leave empty.
func onDisplay(t *testing.T, bin string, opts xtest.Options, tests map[string]func(screen)) {
	x := check.Must(xtest.Start(opts))
	t.Cleanup(x.Close)
	t.Setenv("DISPLAY", x.Name)
	s := screen{shell: newShell(t, bin), x: x, scale: opts.DPI / 96}
	e2e.Serve(t, bin, s.socket, "--headless=false")
	s.watcher = s.dial("watcher")
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := s
			s.T = t
			t.Cleanup(func() {
				check.Empty(t, s.watcher)
				s.until("the windows to go", func() bool {
					return !strings.Contains(s.tree(), `"demo-client `) && !strings.Contains(s.tree(), `"app"`)
				})
			})
			s.do("mousemove 1270 790") // the pointer changes what some scenes draw
			test(s)
		})
	}
}

func (s screen) do(line ...string) { s.x.Run(s, "xdotool", strings.Fields(strings.Join(line, " "))...) }

// tree lists the display's windows. That fails if one closes meanwhile.
func (s screen) tree() (list string) {
	s.until("a list of windows", func() bool {
		out, err := s.x.Command("xwininfo", "-root", "-tree").Output()
		list = string(out)
		return err == nil
	})
	return list
}

func (s screen) until(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

func equalPixels(a, b image.Image) bool {
	return a.Bounds() == b.Bounds() && bytes.Equal(check.Copy(a).Pix, check.Copy(b).Pix)
}

func (s screen) shows(id string, want image.Image) {
	s.Helper()
	s.until("the expected pixels", func() bool { return equalPixels(s.x.Screenshot(s, id), want) })
}

func (s screen) windowsHold(bytes int) {
	s.Helper()
	check.Stats(s, s.watcher, func(stats client.Stats) bool { return stats.Kinds["window"].PhysicalBytes == int64(bytes) })
}

func (s screen) frames() int64 { return check.Must(s.watcher.Stats()).Counters.Frames }

// demo starts a scene in a window, and returns that and the frame that --out saves.
func (s screen) demo(args ...string) (app *exec.Cmd, id string, first image.Image) {
	out := filepath.Join(s.TempDir(), "out.png")
	app = s.hold(append(args, "--window", "--out", out)...)
	return app, s.x.Find(s, "demo-client "+args[0]), check.Must(png.Decode(bytes.NewReader(check.Must(os.ReadFile(out)))))
}

func (s screen) view() (app *exec.Cmd, id string, first image.Image) {
	return s.demo("view", s.picture(check.Noise(1, 201, 150)))
}

// open gives a new connection a 200×100 window, and returns once that is on the screen.
func (s screen) open(title string) (win *client.Window, id string) {
	win = check.Must(s.dial("app").NewWindow(client.WindowOptions{Title: title, Size: image.Pt(200, 100)}))
	id = s.x.Find(s, title)
	s.shows(id, s.draw(win, check.Next[client.FrameEvent](s, win)))
	return win, id
}

// draw presents a frame with a mark in one corner, and returns how that should look.
func (s screen) draw(win *client.Window, frame client.FrameEvent) image.Image {
	frame.Canvas.FillRect(client.XYWH(frame.Size.X-10, 0, 10, 20), color.Black)
	check.OK(s, win.Present())
	want := image.NewRGBA(image.Rectangle{Max: frame.Pixels})
	check.Paste(want, image.Point{}, image.NewUniform(color.White))
	check.Paste(want, image.Pt(frame.Pixels.X-10*s.scale, 0), image.NewGray(image.Rect(0, 0, 10*s.scale, 20*s.scale)))
	return want
}

func screenEqualsOut(s screen) {
	for _, args := range [][]string{{"view", s.picture(check.Noise(1, 201, 150))}, {"text", "Hello, مرحبا"}, {"dashboard"}} {
		_, id, first := s.demo(args...)
		s.shows(id, first)
		if args[0] == "view" {
			check.Equal(s, "--out is the picture", equalPixels(first, check.Noise(1, 201, 150)), true)
		}
	}
}

func inputIsRouted(s screen) {
	left, leftID := s.open("left")
	right, rightID := s.open("right")
	s.do("windowmove --sync", rightID, "300 0")
	use := func(win *client.Window, id, key string, x float32) {
		s.do("windowfocus --sync", id, "mousemove --window", id, fmt.Sprint(x), "40 click 1 click 5 key", key)
		at := client.Pt(x, 40)
		check.Equal(s, "the first click", check.Next[client.ButtonEvent](s, win), client.ButtonEvent{Pos: at, Button: client.ButtonLeft, Down: true})
		check.Equal(s, "the first scroll", check.Next[client.ScrollEvent](s, win), client.ScrollEvent{Pos: at, Delta: client.Pt(0, 1)})
		check.Equal(s, "the first key", check.Next[client.KeyEvent](s, win).Key, client.Key(key))
		check.Equal(s, "the first text", check.Next[client.TextEvent](s, win).Text, key)
	}
	// Input that had strayed would come before a window's own.
	use(left, leftID, "a", 10)
	use(right, rightID, "b", 20)
	use(left, leftID, "c", 30)
	check.Is(s, left.Inject(client.CloseEvent{}), client.ErrDisplay)
}

func resizing(s screen) {
	win, id := s.open("resized")
	expect := func(pixels image.Point) {
		var frame client.FrameEvent
		check.Until(s, win, func(ev client.Event) bool {
			frame, _ = ev.(client.FrameEvent)
			return frame.Pixels == pixels
		})
		check.Equal(s, "units", frame.Size, client.Pt(float32(pixels.X/s.scale), float32(pixels.Y/s.scale)))
		s.shows(id, s.draw(win, frame))
		s.windowsHold(4 * pixels.X * pixels.Y)
	}
	s.do("windowsize", id, "502 304")
	expect(image.Pt(502, 304))
	win.SetSize(image.Pt(120, 50))
	expect(image.Pt(120, 50).Mul(s.scale))
}

func dressing(s screen) {
	c := s.dial("app")
	win := check.Must(c.NewWindow(client.WindowOptions{Title: "dressed", Size: image.Pt(200, 100)}))
	id := s.x.Find(s, "dressed")
	property := func(name string) string {
		return s.x.Run(s, "xprop", "-id", id, "-notype", "-f", name, "32x", " $0+", name)
	}
	check.Equal(s, "class", s.x.Run(s, "xprop", "-id", id, "WM_CLASS"), `WM_CLASS(STRING) = "app", "app"`)

	picture := &image.RGBA{Pix: []byte{0x10, 0x20, 0x30, 0xff, 0x33, 0, 0, 0x33}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	tex := check.Texture(c, picture)
	win.SetIcon(tex)
	win.SetCursorImage(tex, image.Pt(1, 0))
	tex.Release()
	const straight = "0x2, 0x1, 0xff102030, 0x33ff0000"
	s.until("the icon", func() bool { return strings.HasSuffix(property("_NET_WM_ICON"), straight) })
	s.do("mousemove --window", id, "50 50")
	ours := func() bool {
		shown, hot := s.x.Cursor(s)
		return equalPixels(shown, picture) && hot == image.Pt(1, 0)
	}
	s.until("the cursor", ours)

	win.SetIcon(nil)
	win.SetCursor(client.CursorText)
	s.until("both to go", func() bool { return !ours() && !strings.HasSuffix(property("_NET_WM_ICON"), straight) })
	check.OK(s, c.Sync())
}

func dropping(s screen) {
	win, id := s.open("target")
	s.x.Drop(s, id, image.Pt(1, 1), "https://example.org/no-file")
	s.x.Drop(s, id, image.Pt(40, 20).Mul(s.scale), "file:///tmp/a%20b.txt", "https://example.org/", "file://localhost/caf%C3%A9")
	drop := check.Next[client.DropEvent](s, win)
	check.Equal(s, "position", drop.Pos, client.Pt(40, 20))
	check.Equal(s, "paths", strings.Join(drop.Paths, "|"), "/tmp/a b.txt|/café")
}

func splash(s screen) {
	c := s.dial("app")
	check.Equal(s, "scale", c.Info().Scale, float32(s.scale))
	frameless := func(id string) bool {
		return strings.HasSuffix(s.x.Run(s, "xprop", "-id", id, "_NET_FRAME_EXTENTS"), "= 0, 0, 0, 0")
	}
	check.Must(c.NewWindow(client.WindowOptions{Title: "splash", Size: image.Pt(200, 100), Undecorated: true, Centered: true}))
	id := s.x.Find(s, "splash")
	check.Equal(s, "it has no frame", frameless(id), true)
	check.Equal(s, "it is in the middle", strings.Contains(s.x.Run(s, "xwininfo", "-id", id), "+440+300  -440+300"), true)
	_, id = s.open("plain")
	check.Equal(s, "nor has the next", frameless(id), false)
}

func repainting(s screen) {
	app, id, first := s.view()
	s.shows(id, first)
	check.OK(s, app.Process.Signal(syscall.SIGSTOP))
	s.until("the app to stop", func() bool {
		return bytes.Contains(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", app.Process.Pid))), []byte("(stopped)"))
	})
	cover, _ := s.open("cover")
	check.Equal(s, "it is covered", equalPixels(s.x.Screenshot(s, id), first), false)
	cover.Close()
	s.shows(id, first)

	s.do("windowsize", id, "300 200")
	larger := image.NewRGBA(image.Rect(0, 0, 300, 200))
	check.Paste(larger, image.Point{}, image.NewUniform(color.White))
	check.Paste(larger, image.Point{}, first)
	s.shows(id, larger)
}

func unmapping(s screen)  { hideAndShow(s, "windowunmap", "windowmap") }
func minimising(s screen) { hideAndShow(s, "windowminimize", "windowactivate") }

func hideAndShow(s screen, hide, show string) {
	_, id, first := s.view()
	s.windowsHold(len(check.Copy(first).Pix))
	s.do(hide, id)
	s.windowsHold(0)
	s.do(show, id)
	s.windowsHold(len(check.Copy(first).Pix))
	s.shows(id, first)
}

func killedWindow(s screen) {
	app, _, _ := s.view()
	check.OK(s, app.Process.Kill())
	s.until("the window to go", func() bool { return !strings.Contains(s.tree(), `"demo-client view"`) })
	s.windowsHold(0)
}

func destroyedWindow(s screen) {
	bystander, bystanderID := s.open("bystander")
	app, id, _ := s.view()
	s.do("windowclose", id)
	check.OK(s, app.Wait())

	before := s.frames()
	animated := e2e.Start(s, s.command("demo-client", "text", "busy", "--window", "--frames", "100000"))
	id = s.x.Find(s, "demo-client text")
	s.until("an animation", func() bool { return s.frames() > before+2 })
	s.do("windowclose", id)
	check.OK(s, animated.Wait())

	bystander.RequestFrame()
	s.shows(bystanderID, s.draw(bystander, check.Next[client.FrameEvent](s, bystander)))
}

func closing(s screen) {
	app, id, _ := s.view()
	s.do("windowactivate --sync", id, "key alt+F4")
	check.OK(s, app.Wait())
}

func idleApp(s screen) {
	_, id, first := s.view()
	before := s.frames()
	s.do("mousemove --window", id, "50 50 click 1 key a")
	check.Refreshes(s, s.dial("app"), 10)
	s.shows(id, first)
	check.Equal(s, "frames", s.frames(), before)
}

func scrollingGallery(s screen) {
	const notch = 60
	dir := s.TempDir()
	for i := range 100 {
		check.OK(s, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), check.PNG(check.Noise(i, 32, 32)), 0o600))
	}
	_, id, first := s.demo("gallery", dir)
	// part leaves out the scroll bar.
	part := func(m image.Image, top int) image.Image {
		return check.Copy(check.Copy(m).SubImage(image.Rect(0, top, 790, top+400)))
	}
	s.do("mousemove --window", id, "50 50 click 5 click 5")
	s.until("it to scroll", func() bool { return equalPixels(part(s.x.Screenshot(s, id), 0), part(first, 2*notch)) })
	s.do("windowfocus --sync", id, "key Home")
	s.shows(id, first)

	s.do("windowsize", id, "400 700")
	s.windowsHold(4 * 400 * 700)
	s.until("a new layout", func() bool {
		narrow := s.x.Screenshot(s, id)
		return narrow.At(392, 650) == narrow.At(1, 1) && narrow.At(30, 650) != narrow.At(1, 1)
	})
}

func sharedClipboard(s screen) {
	check.OK(s, s.watcher.SetClipboard("東京"))
	check.Equal(s, "what another program pastes", s.x.Run(s, "xclip", "-o", "-selection", "clipboard"), "東京")
	s.x.Run(s, "sh", "-c", "printf Київ | xclip -selection clipboard")
	s.until("its text", func() bool {
		text, _ := s.watcher.Clipboard() // a loaded machine can make the owner too slow
		return text == "Київ"
	})
}

func wrongDisplay(s screen) {
	refused := func(display, wayland, why string) {
		s.Setenv("DISPLAY", display)
		s.Setenv("WAYLAND_DISPLAY", wayland)
		s.run(1, why, "demo-client", "text", "a", "--window")
		_, err := s.watcher.NewWindow(client.WindowOptions{})
		check.Is(s, err, client.ErrDisplay)
	}
	refused(s.x.Name+".1", "", fmt.Sprintf("this server's windows appear on %q", s.x.Name))
	refused("", "", "the application has no display")
	refused("", "wayland-0", "need XWayland")
}

func manualsApp(s screen) {
	app := e2e.Start(s, exec.Command(manualsProgram(s.T, "windows.md")))
	id := s.x.Find(s, "Dots")
	s.do("windowfocus --sync", id, "mousemove --window", id, "200 150 click 1")
	s.until("a dot", func() bool {
		m := check.Copy(s.x.Screenshot(s, id))
		return m.RGBAAt(200, 150) == color.RGBA{0x42, 0x63, 0xeb, 0xff}
	})
	s.do("key Escape")
	check.OK(s, app.Wait())
}

func noDisplay(s shell) {
	s.Setenv("DISPLAY", "")
	e2e.Serve(s, s.bin, s.socket, "--headless=false")
	s.run(1, "DISPLAY was not set when it started", "demo-client", "text", "a", "--window")
	s.run(0, "", "demo-client", "text", "a")
	_, err := s.dial("app").Clipboard()
	check.Is(s, err, client.ErrDisplay)

	s = newShell(s.T, s.bin)
	e2e.Serve(s, s.bin, s.socket)
	picture, out := check.Noise(1, 30, 20), filepath.Join(s.TempDir(), "out.png")
	s.run(0, "", "demo-client", "view", s.picture(picture), "--window", "--frames", "2", "--out", out)
	check.Equal(s, "a headless window shows the picture", equalPixels(check.Must(png.Decode(bytes.NewReader(check.Must(os.ReadFile(out))))), picture), true)
}
