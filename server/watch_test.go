package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func (d *desktop) named(name string) *client.Conn { return d.Connect(d.t, client.Options{Name: name}) }

func (d *desktop) row(name string) protocol.ClientStats {
	all := d.stats().Clients
	return all[slices.IndexFunc(all, func(c protocol.ClientStats) bool { return c.Name == name })]
}

func (d *desktop) listed(name string) []protocol.ResourceInfo {
	return check.Must(d.watcher.Resources(d.row(name).ID, 0, 0)).Resources
}

// places returns the table by kind, having checked that it adds up.
func (d *desktop) places() map[string]protocol.KindPlaces {
	d.t.Helper()
	stats, rows := d.stats(), make(map[string]protocol.KindPlaces)
	var sum [3]int64
	for _, row := range stats.Places {
		check.Equal(d.t, "a negative cell for "+row.Kind, min(row.DeviceBytes, row.HostBytes, row.FileBytes) < 0, false)
		rows[row.Kind], sum = row, [3]int64{sum[0] + row.DeviceBytes, sum[1] + row.HostBytes, sum[2] + row.FileBytes}
	}
	check.Equal(d.t, "the table's sums", sum, [3]int64{stats.Totals.DeviceBytes, stats.Totals.HostBytes, stats.Totals.FileBytes})
	return rows
}

func TestTheTableOfPlaces(t *testing.T) {
	const mib = 1 << 20
	d := newDesktop(t, server.Options{Budget: 16 * mib, Quota: 64 * mib})
	c := d.app()
	defer check.Texture(c, check.Noise(1, 512, 512)).Release()
	defer check.Target(c, 512, 256).Release()
	defer check.Must(c.NewGeometry(make([]client.Vertex, 100), make([]uint32, 30), client.GeometryOptions{})).Release()
	defer check.Must(client.NewArray[uint8](c, client.Dims{2 * mib}, client.ArrayOptions{})).Release()
	defer check.Must(client.NewHostArray[uint8](c, client.Dims{3 * mib})).Release()
	check.Must(client.NewArray[uint8](c, client.Dims{mib}, client.ArrayOptions{})).Release()
	check.Texture(c, check.Noise(2, 1024, 512)).Release()
	check.OK(t, c.Finish())
	rows := d.places()
	for kind, want := range map[string]int64{
		"texture": mib, "target": mib / 2, "vertex": 100 * wire.VertexBytes, "index": 30 * 4, "array": 2 * mib, "pool": mib, "cache": 2 * mib,
	} {
		check.Equal(t, kind+" on the device", rows[kind].DeviceBytes, want)
	}
	check.Equal(t, "arrays in files", rows["array"].FileBytes, 3*mib)

	for i := range 5 {
		defer check.Texture(c, check.Noise(3+i, 1024, 1024)).Release()
	}
	check.OK(t, c.Finish())
	textures := d.places()["texture"]
	check.Equal(t, "textures are spilled", textures.HostBytes > 0, true)
	check.Equal(t, "textures in both places", textures.DeviceBytes+textures.HostBytes, 21*mib)
}

func TestTheSavingAndTheDriversFigure(t *testing.T) {
	d := newDesktop(t, server.Options{})
	for range 3 {
		c := d.app()
		defer check.Texture(c, check.Noise(1, 512, 512)).Release()
		check.OK(t, c.Finish())
	}
	stats := d.stats()
	check.Equal(t, "the saving", stats.Totals.SavedBytes, 2<<20-stats.Totals.IndexBytes)
	if driver := stats.Driver; d.watcher.Info().Software || driver != nil {
		check.Equal(t, "accounted", driver.AccountedBytes, 1<<20)
		check.Equal(t, "the difference", driver.UnaccountedBytes, driver.Bytes-1<<20)
		check.Equal(t, "the driver has more", driver.UnaccountedBytes > 0, true)
	}
}

func TestItemsAreDividedAmongTheirHolders(t *testing.T) {
	d := newDesktop(t, server.Options{})
	var paths []*client.StoredPath
	var whole int64
	var line client.Path
	for i := range 9000 { // so that it is shared
		line.LineTo(client.Pt(float32(i), 9))
	}
	for i, name := range []string{"a", "b", "c"} {
		c := d.named(name)
		paths = append(paths, check.Must(c.StorePath(&line)))
		check.OK(t, c.Sync())
		whole = max(whole, d.row("a").ExclusiveBytes)
		check.Equal(t, "a's share", d.row("a").ShareBytes, whole/int64(i+1))
		check.Equal(t, "its sharers", d.listed("a")[0].SharedWith, i)
	}
	paths[0].Release()
	paths[2].Release()
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Clients[1].ExclusiveBytes == whole && s.Clients[0].ShareBytes == 0 })
	check.Equal(t, "paths on the host", d.places()["path"].HostBytes, whole)
	paths[1].Release()
}

func TestFramesAndTimeAreEachClientsOwn(t *testing.T) {
	d := newDesktop(t, server.Options{})
	busy, idle := d.named("busy"), d.named("idle")
	before, target := d.row("idle"), check.Target(busy, 64, 64)
	defer target.Release()
	for range 5 {
		target.Canvas().Clear(color.White)
		check.OK(t, busy.Flush())
		target.Canvas().Clear(color.Black)
		check.OK(t, busy.Finish())
		check.OK(t, busy.Sync())
	}
	check.Equal(t, "frames in targets", d.row("busy").Frames, 5)
	check.Equal(t, "it has had time", d.row("busy").GPUNanos > 0, true)
	check.Equal(t, "the other client", d.row("idle"), before)

	win := check.Must(idle.NewWindow(client.WindowOptions{}))
	defer win.Close()
	check.Next[client.FrameEvent](t, win)
	check.OK(t, win.Present())
	check.OK(t, idle.Finish())
	check.Equal(t, "frames in windows", d.row("idle").Frames, 1)

	d.leave(idle)
	check.Equal(t, "resources of one that has gone", check.Must(d.watcher.Resources(before.ID, 0, 0)).Total, 0)
	d.named("idle")
	check.Equal(t, "the next ID is higher", d.row("idle").ID > before.ID, true)
}

func TestResourcesHaveLabelsAndSharers(t *testing.T) {
	d := newDesktop(t, server.Options{})
	a, b, picture := d.named("a"), d.named("b"), check.Noise(1, 300, 200)
	file := filepath.Join(t.TempDir(), "sky.png")
	check.OK(t, os.WriteFile(file, check.PNG(picture), 0o600))
	loaded, uploaded := check.Must(a.LoadImage(file)), check.Must(b.LoadImage(file))
	defer loaded.Release()
	defer uploaded.Release()
	check.OK(t, uploaded.SetLabel("b's own"))
	target, scene := check.Target(a, 400, 400), check.Must(a.NewScene())
	defer scene.Release()
	check.OK(t, target.SetLabel("backdrop"))
	check.OK(t, scene.SetLabel("page"))
	check.OK(t, a.Sync())
	check.OK(t, b.Sync())

	list := d.listed("a")
	check.Equal(t, "a's", fmt.Sprint(list[:2]), fmt.Sprint([]protocol.ResourceInfo{
		{Kind: "target", Bytes: 640000, DeviceBytes: 640000, Label: "backdrop", Shape: []int{400, 400}},
		{Kind: "texture", Bytes: 240000, DeviceBytes: 240000, Shape: []int{300, 200}, SharedWith: 1, Sharers: []uint64{d.row("b").ID}},
	}))
	check.Equal(t, "the scene", fmt.Sprint(list[2].Kind, list[2].Label, list[2].HostBytes), fmt.Sprint("scene", "page", d.row("a").HostBytes))
	check.Equal(t, "b's label", d.listed("b")[0].Label, "b's own")

	target.Release()
	defer check.Target(a, 400, 400).Release()
	check.OK(t, a.Sync())
	check.Equal(t, "the label of the slot's next handle", d.listed("a")[0].Label, "")
}

func TestPrivateResourcesShowOnlyTheirSize(t *testing.T) {
	d := newDesktop(t, server.Options{})
	a, b := d.named("a"), d.Connect(t, client.Options{Name: "b", Private: true})
	secret := check.Must(a.NewTexture(check.Noise(1, 30, 20), client.TextureOptions{Private: true}))
	for _, r := range []interface {
		SetLabel(string) error
		Release()
	}{
		secret, check.Must(secret.Clone()), check.Must(a.NewTextureArray([]*client.Texture{secret})),
		check.Must(a.Record(func(cv *client.Canvas) { cv.DrawImage(secret, client.ImageOptions{}) })),
		check.Must(a.NewKernel(client.KernelOptions{Source: "void main() {}", Private: true})),
		check.Must(client.NewArray[float32](a, client.Dims{9}, client.ArrayOptions{Private: true})),
		check.Target(b, 8, 8), check.Must(b.NewScene()),
	} {
		defer r.Release()
		check.OK(t, r.SetLabel("secret"))
	}
	check.OK(t, a.Sync())
	check.OK(t, b.Sync())
	all := append(d.listed("a"), d.listed("b")...)
	check.Equal(t, "resources", len(all), 8)
	for _, got := range all {
		want := protocol.ResourceInfo{Kind: "private", Private: true, Bytes: max(got.Bytes, 1), DeviceBytes: got.DeviceBytes, HostBytes: got.HostBytes}
		check.Equal(t, "what is shown", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestLimitsOfLabelsAndLists(t *testing.T) {
	const labelled = wire.MaxLabelBytes / (wire.MaxLabel + 64)
	d := newDesktop(t, server.Options{})
	c, longest := d.named("a"), strings.Repeat("x", wire.MaxLabel)
	icon := check.PNG(check.Noise(1, 1, 1))
	first := load(t, c, icon, client.TextureOptions{})
	defer first.Release()
	check.Is(t, first.SetLabel(longest+"x"), client.ErrLimit)
	check.OK(t, first.SetLabel(longest))
	for range labelled {
		clone := check.Must(first.Clone())
		defer clone.Release()
		check.OK(t, clone.SetLabel(longest))
	}
	for range wire.MaxSharers + 1 {
		other := d.app()
		defer load(t, other, icon, client.TextureOptions{}).Release()
		check.OK(t, other.Sync())
	}
	check.Past(t, c.Sync(), wire.MaxLabelBytes)
	id := d.row("a").ID
	page := check.Must(d.watcher.Resources(id, 0, wire.MaxListed+1))
	check.Equal(t, "total and page", [2]int{page.Total, len(page.Resources)}, [2]int{labelled + 1, wire.MaxListed})
	check.Equal(t, "sharers", [2]int{page.Resources[0].SharedWith, len(page.Resources[0].Sharers)}, [2]int{wire.MaxSharers + 1, wire.MaxSharers})
	last := check.Must(d.watcher.Resources(id, labelled-1, 5)).Resources
	check.Equal(t, "the last labels", [2]string{last[0].Label, last[1].Label}, [2]string{longest, ""})
	_, err := d.watcher.Resources(id, -1, 0)
	check.Is(t, err, client.ErrInvalid)
}

// logBuffer is a log that a test can read while it is written.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *logBuffer) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(line)
}

func (j *logBuffer) lines(with string) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(strings.Split(j.text.String(), "\n"), func(line string) bool { return !strings.Contains(line, with) })
}

func loggedDesktop(t *testing.T, level slog.Level) (*desktop, *logBuffer) {
	j := new(logBuffer)
	return newDesktop(t, server.Options{Logger: slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: level}))}), j
}

func TestLeftoversAreNamedInTheDebugLog(t *testing.T) {
	for level, want := range map[slog.Level]int{slog.LevelInfo: 0, slog.LevelDebug: 1} {
		d, log := loggedDesktop(t, level)
		tidy, leaky := d.app(), d.named("two\nlines")
		var tidied []*client.Texture
		check.OK(t, keep(t, check.Target(leaky, 64, 64)).SetLabel("\x1b[2J\u202e"))
		check.OK(t, keep(t, check.Must(leaky.NewTarget(image.Pt(50, 50), client.TargetOptions{Private: true}))).SetLabel("secret"))
		for range 100 {
			keep(t, check.Target(leaky, 1, 1))
			tidied = append(tidied, check.Target(tidy, 1, 1))
		}
		check.OK(t, errors.Join(tidy.Sync(), leaky.Sync()))
		for _, target := range tidied {
			target.Release()
		}
		check.OK(t, errors.Join(tidy.Close(), leaky.Close()))
		check.Empty(t, d.watcher)
		lines := log.lines("left without releasing")
		check.Equal(t, "lines", len(lines), want)
		for _, line := range lines {
			for _, part := range []string{
				`name="two\nlines" handles=102 private.count=1 private.bytes=10000 target.count=101 target.bytes=16784`,
				`largest1.label="\x1b[2J\u202e" largest2.kind=private largest2.bytes=10000 largest2.label=""`,
			} {
				check.Equal(t, line+" has "+part, strings.Contains(line, part), true)
			}
			check.Equal(t, "resources named", strings.Count(line, ".label="), 8)
		}
	}
}

func TestSteadyGrowthIsNamedInTheDebugLog(t *testing.T) {
	inParallel(t)
	d, log := loggedDesktop(t, slog.LevelDebug)
	leaky, steady := d.named("leaky"), d.named("steady")
	check.Stats(t, d.watcher, func(client.Stats) bool {
		check.OK(t, keep(t, check.Target(leaky, 8, 8)).SetLabel("thumbnail"))
		check.Target(steady, 8, 8).Release()
		time.Sleep(50 * time.Millisecond)
		return len(log.lines("grows steadily")) > 0
	})
	lines := log.lines("grows steadily")
	check.Equal(t, lines[0], len(lines) == 1 && strings.Contains(lines[0], "name=leaky") && strings.Contains(lines[0], "label=thumbnail"), true)
}

func TestATraceIsBoundedAndHasOneReader(t *testing.T) {
	d := newDesktop(t, server.Options{})
	reader, c := d.app(), d.Connect(t, client.Options{Private: true})
	texture := check.Texture(c, check.Noise(1, 1, 1))
	defer texture.Release()
	check.Must(reader.ReadTrace())
	_, err := d.watcher.StopTrace()
	check.Is(t, err, client.ErrInvalid)
	check.Texture(c, check.Noise(2, 9, 9)).Release()
	for range wire.MaxTraceEvents / 2 {
		check.Must(texture.Clone()).Release()
	}
	check.OK(t, c.Sync())
	part := check.Must(reader.ReadTrace())
	check.Equal(t, "events", len(part.Events), wire.MaxTraceEvents)
	check.Equal(t, "some are dropped", part.Dropped > 0, true)
	check.Equal(t, "private work is named", slices.ContainsFunc(part.Events, func(e protocol.TraceEvent) bool { return e.Work != 0 || e.Bytes != 0 }), false)
	d.leave(reader)
	check.Equal(t, "events of a new recording", len(check.Must(d.watcher.StopTrace()).Events), 0)
}
