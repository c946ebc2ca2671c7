package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// load is a kind of resource that is added to a server in batches. A batch depends only on its number.
type load struct {
	name     string
	perBatch int
	add      func(s *loadedServer, i int) batch
}

type batch struct {
	target *client.Texture
	draw   func()
}

// loadedServer is a server with a load, and a connection to it.
type loadedServer struct {
	load
	r       *harness.Harness
	server  *child.Server
	conn    *client.Conn
	target  *client.Texture
	font    *client.Font
	batches []batch
}

// tenTimes gives one fresh server some of a load, and another ten times as much.
func tenTimes(r *harness.Harness) {
	loads := []load{{"app", 1, addApp}, {"texture", texturesInBatch, addTextures}, {"glyph", len(printable), addGlyphs}}
	few := r.Count(2, 20, 20)
	counts := [2]int{few, 10 * few}
	making, drawing, memory := make([]harness.Samples, 2*len(loads)), make([]harness.Samples, 2*len(loads)), make([]harness.Samples, 2*len(loads))
	for range r.FewRounds() {
		r.Scope(func() {
			var servers []*loadedServer // each load's few, and then its many
			for i := range 2 * len(loads) {
				servers = append(servers, startLoaded(r, loads[i/2]))
			}
			units := func(i int) float64 { return float64(counts[i%2] * servers[i].perBatch) }
			before := settledBytes(r, servers)
			for i, s := range servers {
				making[i] = append(making[i], s.grow(counts[i%2]).Seconds()/units(i))
			}
			for i, after := range settledBytes(r, servers) {
				memory[i] = append(memory[i], (after-before[i])/units(i))
			}
			for i := 0; i < len(servers); i += 2 {
				small, large := servers[i], servers[i+1]
				check.Alike(r, large.picture(few), small.picture(few), 0)
				for j, t := range harness.Interleave(r.FewRounds(), small.side(10), large.side(1)) {
					drawing[i+j] = append(drawing[i+j], t.Times(1/units(i+j))...)
				}
			}
		})
	}
	for i, l := range loads {
		report := func(what, unit string, scale float64, all []harness.Samples) {
			r.Report(harness.Comparison{
				Name: fmt.Sprintf("each of %d %ss: %s", counts[1]*l.perBatch, l.name, what), Peer: fmt.Sprint("of ", few*l.perBatch, ":"),
				Unit: unit, Ours: all[2*i+1].Times(scale), Theirs: all[2*i].Times(scale), Target: harness.Target{AtMost: 1.2},
			})
		}
		report("first drawn", "µs", 1e6, making)
		report("drawn again", "µs", 1e6, drawing)
		report("memory", "KiB", 1.0/1024, memory)
	}
}

// startLoaded starts a server and adds one batch, which absorbs the one-time costs and is not counted.
func startLoaded(r *harness.Harness, l load) *loadedServer {
	s := &loadedServer{load: l, r: r, server: r.Serve()}
	s.conn = r.Connect(s.server.Socket)
	s.target, s.font = work.Target(r, s.conn), work.Font(r, s.conn)
	s.target.Canvas().Clear(color.White)
	s.grow(1)
	return s
}

// grow makes n more batches, and draws each.
func (s *loadedServer) grow(n int) time.Duration {
	return harness.Repeated(n, func() {
		b := s.add(s, len(s.batches))
		b.draw()
		s.batches = append(s.batches, b)
	}, harness.Finisher(s.r, s.conn))() * time.Duration(n)
}

func (s *loadedServer) side(passes int) harness.Side {
	return harness.Repeated(passes, func() {
		for _, b := range s.batches[1:] {
			b.draw()
		}
	}, harness.Finisher(s.r, s.conn))
}

// picture shows one batch alone.
func (s *loadedServer) picture(i int) image.Image {
	b := s.batches[i]
	b.target.Canvas().Clear(color.White)
	blank := check.Copy(check.Must(b.target.Image()))
	b.draw()
	m := check.Copy(check.Must(b.target.Image()))
	check.Equal(s.r, "a batch draws nothing", bytes.Equal(m.Pix, blank.Pix), false)
	return m
}

// settledBytes returns each server's memory without file-backed pages, which the servers share. GPU memory is the
// server's own count, since no driver's figure is precise enough.
func settledBytes(r *harness.Harness, servers []*loadedServer) (all []float64) {
	var pids []int
	for _, s := range servers {
		pids = append(pids, s.server.PID)
	}
	r.Settled(pids...)
	for _, s := range servers {
		m := check.Must(measure.Processes([]int{s.server.PID}))
		used := m.Anonymous + m.Unmapped
		if !r.Software {
			for _, kind := range check.Must(s.conn.Stats()).Kinds {
				used += kind.DeviceBytes
			}
		}
		all = append(all, float64(used))
	}
	return all
}

// addApp is a connection with a small frame and a picture of its own, which waits for each frame.
func addApp(s *loadedServer, i int) batch {
	c := s.r.Connect(s.server.Socket)
	target, picture := check.Target(c, 128, 128), check.Texture(c, check.Noise(i, 32, 32))
	s.r.Cleanup(target.Release)
	s.r.Cleanup(picture.Release)
	frame := work.Frame(target, func(canvas *client.Canvas) {
		for j := range 16 {
			canvas.DrawImage(picture, client.ImageOptions{At: client.Pt(float32(j%4*32), float32(j/4*32))})
		}
	})
	return batch{target, func() {
		frame()
		check.OK(s.r, c.Finish())
	}}
}

const texturesInBatch = 50

// addTextures makes icons, no two alike.
func addTextures(s *loadedServer, i int) batch {
	const side = 32
	column, sprites := check.Noise(i, side, side*texturesInBatch), make([]client.Sprite, texturesInBatch)
	for j := range sprites {
		icon := check.Texture(s.conn, column.SubImage(image.Rect(0, j*side, side, (j+1)*side)))
		s.r.Cleanup(icon.Release)
		sprites[j] = client.Sprite{Texture: icon, ImageOptions: client.ImageOptions{At: client.Pt(float32(j*15), float32(i%18*side))}}
	}
	canvas := s.target.Canvas()
	return batch{s.target, func() { canvas.DrawImages(sprites) }}
}

const printable = "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// addGlyphs draws every character at a new size. Steps of the golden ratio spread any number of
// sizes evenly, so few glyphs are as large as many.
func addGlyphs(s *loadedServer, i int) batch {
	_, part := math.Modf(float64(i) * math.Phi)
	opts := client.TextOptions{Font: s.font, Size: float32(10 + 4*part), At: client.Pt(0, float32(i%30*20))}
	canvas := s.target.Canvas()
	return batch{s.target, func() { canvas.DrawText(printable, opts) }}
}
