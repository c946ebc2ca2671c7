package tradeoff

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// measure fills in the figures of c. Only one server works at any moment.
func (b *bench) measure(ctx context.Context, c *Case, result *Result) error {
	b.pictures.mix(c.Overlap)
	if err := b.forEachWay(0, func(r *wayServer, _ Way) error {
		r.last = &app{conn: r.conn, picture: b.pictures.mixed}
		return r.addOtherApps(c, b.pictures.common)
	}); err != nil {
		return err
	}
	// Round 0 is thrown away: it compiles the shaders and fills the buffer pools.
	for round := range 1 + b.Repeats {
		if err := b.forEachWay(round, func(r *wayServer, way Way) error {
			f := c.Ways.of(way)
			if round == 0 {
				f = new(Figures)
			}
			if err := b.trial(r, c, f); err != nil {
				return err
			}
			if round == b.Repeats {
				return b.inspect(r, c, f)
			}
			return r.last.release()
		}); err != nil {
			return err
		}
	}
	if err := b.checkFrames(); err != nil {
		return err
	}
	for round := 0; c.timeRehash && round < b.Repeats; round++ {
		if err := b.forEachWay(round, func(r *wayServer, way Way) error { return b.timeRehash(ctx, r, c, c.Ways.of(way)) }); err != nil {
			return err
		}
	}
	return b.forEachWay(0, func(r *wayServer, way Way) error {
		if !c.crossCheck {
			return r.releaseApps()
		}
		check, err := b.crossCheck(ctx, r, way)
		result.CrossChecks = append(result.CrossChecks, check)
		return err
	})
}

func (b *bench) forEachWay(round int, step func(*wayServer, Way) error) error {
	for _, way := range wayOrder(round) {
		if err := step(b.servers[way], way); err != nil {
			return fmt.Errorf("%v: %w", way, b.servers[way].explain(err))
		}
	}
	return nil
}

func timed(into *Timing, work func() error) error {
	start := time.Now()
	err := work()
	into.add(time.Since(start))
	return err
}

// trial adds a sample to each timing: the last app uploads, edits twice and draws.
func (b *bench) trial(r *wayServer, c *Case, f *Figures) error {
	a := r.last
	before, err := r.conn.Stats()
	if err != nil {
		return err
	}
	if err := timed(&f.Upload, func() error { return a.upload(c.columns) }); err != nil {
		return err
	}
	after, err := r.conn.Stats()
	if err != nil {
		return err
	}
	f.Hash.add(time.Duration(after.Counters.HashNanos - before.Counters.HashNanos))
	f.UneditedBytes, _, err = r.held()
	if err != nil {
		return err
	}
	if len(c.edit) > 0 {
		// A write to the scratch texture warms the code path, so that the first write is as warm as the second.
		if err := errors.Join(
			a.write(r.scratch, c.edit, b.pictures.own),
			timed(&f.FirstWrite, func() error { return a.edit(c.edit, b.pictures.own) }),
			timed(&f.RepeatWrite, func() error { return a.edit(c.edit, b.pictures.overwrite) }),
		); err != nil {
			return err
		}
	}
	// A shared texture has been drawn in earlier rounds and a fresh copy has not, so
	// the first frame would favour sharing.
	return errors.Join(a.draw(r.frame), timed(&f.Draw, func() error { return a.draw(r.frame) }))
}

// inspect counts the memory and checks the pixels. It runs a GC, so that this server does not rehash while another is
// timed.
func (b *bench) inspect(r *wayServer, c *Case, f *Figures) error {
	for i := 0; c.allEdit && i < len(r.others); i++ {
		elsewhere := c.edit[0].Add(image.Pt((i+1)*smallEdit, (i+1)*smallEdit))
		if err := r.others[i].edit([]image.Rectangle{elsewhere}, b.pictures.overwrite); err != nil {
			return err
		}
	}
	var err error
	f.MemoryBytes, f.IndexBytes, err = r.held()
	if err != nil {
		return err
	}
	if _, err := r.conn.GC(); err != nil {
		return err
	}
	return b.checkTextures(r)
}

// timeRehash edits again, and times the rehash that a server does once a texture stops changing. GC forces it to run
// now.
func (b *bench) timeRehash(ctx context.Context, r *wayServer, c *Case, f *Figures) error {
	before, err := r.conn.Stats()
	if err != nil {
		return err
	}
	if err := errors.Join(r.last.edit(c.edit, b.pictures.overwrite), timed(&f.Rehash, func() error {
		_, err := r.conn.GC()
		return err
	})); err != nil {
		return err
	}
	after, err := r.conn.Stats()
	f.RehashedBytes = after.Counters.HashedBytes - before.Counters.HashedBytes
	// The server goes on collecting its heap for a moment.
	return errors.Join(err, child.Sleep(ctx, 10*time.Millisecond))
}
