// Package x11perf runs x11perf on an Xvfb of its own, and does the work of its text test through gpusrv.
package x11perf

import (
	"bufio"
	"fmt"
	"html"
	"image"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// Display is an X server, and the one font that its clients can find.
type Display struct {
	r       *harness.Harness
	program string
	folder  string
	env     []string
}

// Start runs Xvfb until the end of the row.
func Start(r *harness.Harness) *Display {
	d := &Display{r: r, program: r.Need("x11perf", "x11-apps"), folder: r.Dir().NewPath("")}
	xvfb, config := r.Need("Xvfb", "xvfb"), filepath.Join(d.folder, "fonts.conf")
	check.OK(r, os.MkdirAll(filepath.Dir(d.font()), 0o700))
	check.OK(r, os.WriteFile(d.font(), goregular.TTF, 0o600))
	// Hinting changes only how a glyph looks, and gpusrv has none.
	check.OK(r, os.WriteFile(config, fmt.Appendf(nil, `<fontconfig><dir>%[1]s/fonts</dir><cachedir>%[1]s/cache</cachedir>
		<match target="font"><edit name="hinting"><bool>false</bool></edit></match></fontconfig>`, html.EscapeString(d.folder)), 0o600))
	// GLX is not used, and would load a GL driver.
	server := r.Start("Xvfb", []string{
		xvfb, "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-nocursor", "-extension", "GLX",
		"-screen", "0", "800x700x24", "-fbdir", d.folder,
	})
	check.OK(r, server.Read(r.Context(), func(from *bufio.Reader) error {
		number, err := from.ReadString('\n')
		d.env = []string{"DISPLAY=:" + strings.TrimSpace(number), "FONTCONFIG_FILE=" + config}
		return err
	}))
	return d
}

func (d *Display) font() string { return filepath.Join(d.folder, "fonts", "regular.ttf") }

func (d *Display) start(test string, reps int, flags ...string) *child.Process {
	return d.r.Start("x11perf", append([]string{d.program, "-reps", strconv.Itoa(reps), test}, flags...), d.env...)
}

// Side runs a test twice, since the first run rasterises and sends the glyphs. It gives the time for
// a rep of the second, by x11perf's own clock.
func (d *Display) Side(test string, reps, thingsInRep int) harness.Side {
	// The rate has three digits, and the time beside it as few as one.
	report := regexp.MustCompile(`reps @.*\n *(\d+) reps @.*\( *([\d.]+)/sec\)`)
	return func() (each time.Duration) {
		d.r.Scope(func() {
			var output []byte
			check.OK(d.r, d.start(test, reps, "-repeat", "2").Read(d.r.Context(), func(from *bufio.Reader) (err error) {
				output, err = io.ReadAll(from)
				return err
			}))
			found := report.FindStringSubmatch(string(output))
			if found == nil || found[1] != strconv.Itoa(reps*thingsInRep) {
				d.r.Fatalf("x11perf %s did not report %d things:\n%s", test, reps*thingsInRep, output)
			}
			each = time.Duration(float64(thingsInRep) * float64(time.Second) / check.Must(strconv.ParseFloat(found[2], 64)))
		})
		return each
	}
}

// Capture runs a test, and captures its window until accept returns nil. This works because x11perf pauses before it
// sends the request that clears the window. After a timeout it returns accept's last error.
func (d *Display) Capture(test string, reps int, accept func(*image.RGBA) error) (err error) {
	const timeout = 20 // seconds
	d.r.Scope(func() {
		process := d.start(test, reps, "-repeat", "1", "-pause", strconv.Itoa(timeout))
		for start := time.Now(); time.Since(start) < timeout*time.Second; time.Sleep(50 * time.Millisecond) {
			err = accept(d.window())
			if err == nil {
				return
			}
			if process.Gone() {
				err = process.Failure("exited")
				return
			}
		}
	})
	return err
}

// window reads the screen.
func (d *Display) window() *image.RGBA {
	const corner = 3 // of the window, inside its border
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	check.Paste(picture, image.Pt(-corner, -corner), xtest.DecodeScreen(check.Must(os.ReadFile(filepath.Join(d.folder, "Xvfb_screen0")))))
	return picture
}
