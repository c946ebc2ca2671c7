package soak

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// What an application writes after each step.
const reportStep, reportLoss = '.', '!'

// app is an application, from inside. It takes turns at its activities.
type app struct {
	*client.Conn
	dir    folder
	random *rand.Rand
	icons  []*client.Texture
	making *activity
}

// activity makes some resources, and returns a step that changes and checks them. If any is
// lost, it starts again.
type activity struct {
	name  string
	start func() (step func())
	step  func()
	held  []func()
	born  int // the epoch in which it started
}

const activities = 7

// abort ends a step, as a panic.
type abort struct{ error }

func ok(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func must[V any](v V, err error) V {
	ok(err)
	return v
}

// hold has a resource released when its activity ends.
func hold[R interface{ Release() }](a *app, r R) R {
	a.making.held = append(a.making.held, r.Release)
	return r
}

func runApp(dir folder, seed uint64) error {
	a := &app{dir: dir, random: rand.New(rand.NewPCG(seed, 0))}
	redial := func(context.Context) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: dir.socket()})
	}
	for a.Conn == nil {
		epoch := dir.epoch()
		socket, err := redial(context.Background())
		if err == nil {
			a.Conn, err = client.NewConn(context.Background(), socket, client.Options{Private: seed%8 == 0, Redial: redial, Patience: patience})
		}
		if err != nil && !a.serverDiedSince(epoch) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
	defer a.Close()
	leaving := make(chan struct{})
	go func() {
		defer close(leaving)
		_, _ = io.Copy(io.Discard, os.Stdin) // until it is closed
	}()
	all := [activities]activity{
		{name: "editing", start: a.edit}, {name: "composing", start: a.compose}, {name: "text", start: a.write},
		{name: "a window", start: a.present}, {name: "a scene", start: a.stage}, {name: "computing", start: a.compute},
		{name: "making mistakes", start: a.makeMistakes},
	}
	for turn := a.random.IntN(activities); ; turn++ {
		next := &all[turn%activities]
		report, err := a.advance(next)
		if err != nil {
			return fmt.Errorf("%s, since epoch %d: %w", next.name, next.born, err)
		}
		fmt.Printf("%c", report)
		select {
		case <-leaving:
			return nil
		case <-time.After(time.Duration(a.random.IntN(10)) * time.Millisecond):
		}
	}
}

func (a *app) serverDiedSince(epoch int) bool { return epoch%2 == 0 || a.dir.epoch() != epoch }

// advance makes one step.
func (a *app) advance(v *activity) (report byte, err error) {
	err = a.try(v)
	if err == nil {
		if a.random.IntN(20) == 0 {
			v.end()
		}
		return reportStep, nil
	}
	v.end()
	if !errors.Is(err, client.ErrLost) || !a.serverDiedSince(v.born) {
		return 0, err
	}
	for i, icon := range a.icons {
		if lost := icon.Lost(); lost != nil {
			return 0, fmt.Errorf("icon %d, which is a file's, did not come back: %w", i, lost)
		}
	}
	if err := a.Sync(); !errors.Is(err, client.ErrLost) { // what else the step has brought about
		return reportLoss, err
	}
	return reportLoss, nil
}

func (a *app) try(v *activity) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	a.making = v
	if v.step == nil {
		v.born = a.dir.epoch()
		ok(a.Sync()) // so that the connection is to that epoch's server, or a later one
		for i := len(a.icons); i < iconCount; i++ {
			a.icons = append(a.icons, must(a.LoadImage(a.dir.icon(i))))
		}
		v.step = v.start()
	}
	v.step()
	return nil
}

func (v *activity) end() {
	for _, release := range v.held {
		release()
	}
	v.held, v.step = nil, nil
}

func same[T comparable](what string, got, want []T) {
	if len(got) != len(want) {
		ok(fmt.Errorf("%s has %d values, not %d", what, len(got), len(want)))
	}
	for i := range want {
		if got[i] != want[i] {
			ok(fmt.Errorf("%s is wrong from value %d of %d: got %v, want %v", what, i, len(want), got[i:min(i+8, len(got))], want[i:min(i+8, len(got))]))
		}
	}
}

func shows(what string, tex *client.Texture, want *image.RGBA) {
	same(what, check.Copy(must(tex.Image())).Pix, want.Pix)
}
