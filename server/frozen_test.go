package server_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// script is the bytes of a session. Its hello and its load each bring a descriptor, with their first byte.
type script struct {
	wire.Encoder
	loadAt  int
	replies uint64 // numbered from 1, but for the load's
}

const (
	loadSeq = 1000
	// Where a script's bytes lie in staging memory.
	givenAt, listAt, textureAt, frameAt, arrayAt = 0, 256, 512, 768, 1024
)

var loadedIcon = wire.NewHandle(wire.KindTexture, 0, 4)

func frameList() []byte {
	quad := wire.Quad{Matrix: wire.Matrix{1, 0, 0, 1}, Source: wire.Rect{X1: 4, Y1: 4}, Texture: icon, Color: [4]uint8{0xff, 0xff, 0xff, 0xff}}
	return slices.Concat(shm.Bytes([]wire.Command{{Op: wire.DrawQuads, Count: 1}}), shm.Bytes([]wire.Quad{quad}))
}

func newScript() *script {
	s, window, array := new(script), wire.NewHandle(wire.KindWindow, 0, 0), wire.NewHandle(wire.KindArray, 0, 2)
	size, all := wire.Size{Width: 4, Height: 4}, wire.Rect{X1: 4, Y1: 4}
	tell := func(m wire.Message) { s.Encode(m, 0, 0) }
	ask := func(m wire.Message, files int) {
		s.replies++
		s.Encode(m, s.replies, files)
	}
	ask(&wire.Hello{Version: wire.Version}, 1)
	ask(&wire.OpenWindow{Handle: window, Size: size}, 0)
	tell(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: wire.Span{Offset: givenAt, Length: 40}})
	tell(&wire.More{Data: wire.Span{Offset: givenAt + 40, Length: 24}})
	tell(&wire.Draw{Target: window, Begin: size, List: wire.Span{Offset: listAt, Length: len(frameList())}})
	s.loadAt = s.Len()
	s.Encode(&wire.LoadImages{Handles: []wire.Handle{loadedIcon}}, loadSeq, 1)
	tell(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: 64})
	tell(&wire.WriteArray{Handle: array, Size: 64, Data: wire.Span{Offset: givenAt, Length: 64}})
	ask(&wire.Rearrange{Handle: array, Steps: []wire.Arrangement{{Dims: [4]int64{1, 64, 1, 1}, Flip: true}}}, 0)
	tell(&wire.Draw{Target: window, Present: true})
	ask(&wire.ReadArray{Handle: array, Into: wire.Span{Offset: arrayAt, Length: 64}}, 0)
	ask(&wire.ReadTexture{Handle: window, Region: all, Into: wire.Span{Offset: frameAt, Length: 64}}, 0)
	return s
}

// scriptRunner is a client that sends a script, a part at a time.
type scriptRunner struct {
	*peer
	script  *script
	files   map[int]int // by the byte that each goes with
	sent    int
	picture []byte
}

func (d *desktop) newScriptRunner(t *testing.T, s *script, seed int, file *os.File) *scriptRunner {
	p := &scriptRunner{peer: d.dial(t), script: s, picture: check.Noise(seed, 4, 4).Pix}
	mem, fd, err := shm.Create("test", 4096)
	check.OK(t, err)
	t.Cleanup(mem.Unmap)
	t.Cleanup(func() { wire.CloseFiles([]int{fd}) })
	p.staging, p.files = mem, map[int]int{0: fd, s.loadAt: int(file.Fd())}
	copy(mem[givenAt:], p.picture)
	copy(mem[listAt:], frameList())
	return p
}

func (p *scriptRunner) sendUpTo(end int) {
	for p.sent < end {
		to := end
		if p.sent < p.script.loadAt {
			to = min(to, p.script.loadAt)
		}
		if fd, due := p.files[p.sent]; due {
			p.write(p.script.Bytes()[p.sent:to], fd)
		} else {
			p.write(p.script.Bytes()[p.sent:to])
		}
		p.sent = to
	}
}

// verify reads every reply, and compares what came back.
func (p *scriptRunner) verify(what string, loaded []byte) {
	for next, loading := uint64(1), true; next <= p.script.replies || loading; {
		h, err := p.in.Next()
		check.OK(p.t, err)
		check.Equal(p.t, what+": whether there is an error", h.Op == wire.OpFor[protocol.Error](), false)
		if h.Seq == loadSeq {
			loading = false
		} else if h.Seq != 0 {
			check.Equal(p.t, what+": the next reply", h.Seq, next)
			next++
		}
	}
	p.send(&wire.ReadTexture{Handle: loadedIcon, Region: wire.Rect{X1: 4, Y1: 4}, Into: wire.Span{Offset: textureAt, Length: 64}}, 1)
	check.OK(p.t, p.answer())
	slices.Reverse(p.staging[arrayAt:][:64])
	for at, want := range map[int][]byte{textureAt: loaded, frameAt: p.picture, arrayAt: p.picture} {
		check.Equal(p.t, fmt.Sprint(what, ": the bytes at ", at), firstDifference(p.staging[at:][:64], want), "")
	}
}

// busyBystander returns a check that another client can do all that a script does.
func busyBystander(d *desktop) func(*testing.T) {
	c, seed := d.app(), 1000
	return func(t *testing.T) {
		t.Helper()
		seed++
		v, picture := &memoryProbe{t: t, c: c}, check.Noise(seed, 4, 4)
		defer v.release()
		win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(4, 4)}))
		defer win.Close()
		tex := hold(v, check.Must(c.LoadTexture(client.Reader("noise", strings.NewReader(string(check.PNG(picture)))), client.TextureOptions{})))
		check.Next[client.FrameEvent](t, win).Canvas.DrawImage(tex, client.ImageOptions{})
		check.OK(t, win.Present())
		check.Equal(t, "the bystander's frame", firstDifference(check.Copy(check.Must(win.Image())).Pix, picture.Pix), "")
		check.Equal(t, "the bystander's array", firstDifference(check.Must(hold(v, check.Must(client.NewArrayFromTexture[uint8](tex))).Values()), picture.Pix), "")
	}
}

func TestAClientMayStopAtAnyByte(t *testing.T) {
	const atOnce = 100
	d, s, picture, path := newDesktop(t, server.Options{}), newScript(), check.Noise(0, 4, 4), filepath.Join(t.TempDir(), "icon.png")
	unharmed := busyBystander(d)
	check.OK(t, os.WriteFile(path, check.PNG(picture), 0o600))
	file := check.Must(os.Open(path))
	defer file.Close()
	for first := 0; first <= s.Len(); first += atOnce {
		t.Run(fmt.Sprint("from byte ", first), func(t *testing.T) {
			var frozen []*scriptRunner
			for cut := first; cut < first+atOnce && cut <= s.Len(); cut++ {
				p := d.newScriptRunner(t, s, cut, file)
				p.sendUpTo(cut)
				frozen = append(frozen, p)
			}
			unharmed(t)
			for i, p := range frozen {
				p.sendUpTo(s.Len())
				p.verify(fmt.Sprint("stopped at byte ", first+i), picture.Pix)
			}
		})
	}
}

func TestClientsThatStopInLargePayloadsHoldUpNoOther(t *testing.T) {
	d, desc := newDesktop(t, server.Options{}), wire.TextureDesc{Width: 4096, Height: 4096}
	for range 32 {
		p := d.greeted(t)
		p.send(&wire.CreateTexture{Handle: icon, Desc: desc, Data: wire.Span{Length: 64}}, 0)
		p.send(&wire.Ack{}, 1) // which is answered inside a payload
		check.OK(t, p.reply())
	}
	picture := check.Noise(1, 1024, 1024)
	check.Shows(t, upload(t, d.app(), picture, client.TextureOptions{}), picture, 0)
}

// The ten seconds pass while the other tests run.
func TestAClientMayReadNothingForTenSeconds(t *testing.T) {
	const requests = 10_000
	d := &desktop{Server: servertest.NewServer(t, server.Options{}), t: t}
	unharmed, nonReader := busyBystander(d), d.greeted(t)
	var out wire.Encoder
	for seq := range uint64(requests) {
		out.Encode(&wire.Sync{}, seq+1, 0)
	}
	nonReader.write(out.Bytes())
	waking := time.After(10 * time.Second)
	unharmed(t)
	inParallel(t)
	<-waking
	unharmed(t)
	for seq := range uint64(requests) {
		check.Equal(t, "sequence number", check.Must(nonReader.in.Next()).Seq, seq+1)
	}
	check.OK(t, nonReader.sync())
}

// liveHeap takes the least of a few looks, since what is allocated during a collection counts as live.
func liveHeap() int64 {
	var stats runtime.MemStats
	least := int64(math.MaxInt64)
	for range 8 {
		runtime.GC()
		runtime.ReadMemStats(&stats)
		least = min(least, int64(stats.HeapAlloc))
	}
	return least
}

func TestAClientThatReadsNothingHoldsLittleMemory(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c := d.app()
	check.OK(t, c.SetClipboard(strings.Repeat("x", 100<<10)))
	for _, request := range []wire.Message{&wire.GetLimits{}, &wire.GetClipboard{}, &wire.GetMemInfo{}} {
		check.Stats(t, c, func(s client.Stats) bool { return s.Totals.Clients == 1 })  // the watcher
		for range 1000 * flagOf(wire.OpOf(request) == wire.OpFor[wire.GetMemInfo]()) { // so that their list is long
			owned(t, check.Must(client.NewArray[uint8](c, client.Dims{1}, client.ArrayOptions{})))
		}
		check.OK(t, c.Sync())
		nonReader, before := d.greeted(t), liveHeap()
		var out wire.Encoder
		for seq := range uint64(400) {
			out.Encode(request, seq+1, 0)
		}
		for sent, err := 0, error(nil); !errors.Is(err, os.ErrDeadlineExceeded); sent++ { // until the server reads no more, for now at least
			check.OK(t, errors.Join(err, nonReader.socket.SetWriteDeadline(time.Now().Add(100*time.Millisecond))))
			check.Equal(t, "whether the server has read a million requests", sent == 2500, false)
			_, err = nonReader.socket.Write(out.Bytes())
		}
		if grown := liveHeap() - before; grown > 4*mib {
			t.Errorf("the replies to %T take %d bytes", request, grown)
		}
		check.OK(t, nonReader.socket.Close())
	}
}

func TestMotionAndFramesCoalesceForAClientThatReadsNothing(t *testing.T) {
	const moves = 3000
	d := newDesktop(t, server.Options{AllowInject: true})
	p := d.greeted(t)
	window := p.window("asleep")
	for i := range moves { // the first fill the socket
		check.OK(t, d.watcher.Inject("asleep", client.MoveEvent{Pos: client.Pt(float32(i+1), 0)}))
	}
	for range 5 {
		p.send(&wire.SetWindow{Handle: window, Frame: true}, 0)
		check.Refreshes(t, d.watcher, 2)
	}
	check.OK(t, d.watcher.Inject("asleep", client.CloseEvent{}))
	counts, last := make(map[wire.EventKind]int), float32(0)
	for e := p.event(); e.Kind != wire.EventClose; e = p.event() {
		counts[e.Kind]++
		if e.Kind == wire.EventMove {
			check.Equal(t, "whether the pointer moves on", e.X > last, true)
			last = e.X
		}
	}
	check.Equal(t, "where the pointer ends", last, moves)
	check.Equal(t, "whether moves coalesced", counts[wire.EventMove] < moves/2, true)
	check.Equal(t, "frame events", counts[wire.EventFrame], 1)
}

// The server stops reading a client that is behind with its replies, so the client has to
// take them in as it writes, whether or not the application waits for any.
func TestTheGoClientMayWriteMuchAndWaitForNothing(t *testing.T) {
	c := newDesktop(t, server.Options{Quota: mib}).app()
	src := owned(t, check.Must(client.NewArray[uint8](c, client.Dims{1}, client.ArrayOptions{})))
	refused := owned(t, check.Must(client.NewArray[uint8](c, client.Dims{2 * mib}, client.ArrayOptions{}))) // so that each reply is long
	defer time.AfterFunc(time.Minute, func() { _ = c.Close() }).Stop()
	var last *client.Transfer
	for range 10_000 {
		var err error
		last, err = refused.CopyFrom(0, src, 0, 1)
		check.OK(t, err)
	}
	check.Is(t, last.Wait(), client.ErrLimit)
}
