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
	if err := b.inTurn(0, func(r *rig, _ Way) error {
		r.last = &app{conn: r.conn, picture: b.pictures.mixed}
		return r.seat(c, b.pictures.common)
	}); err != nil {
		return err
	}
	// Round 0 is thrown away: it compiles the shaders and fills the buffer pools.
	for round := range 1 + b.Repeats {
		if err := b.inTurn(round, func(r *rig, way Way) error {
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
		if err := b.inTurn(round, func(r *rig, way Way) error { return b.timeRehash(ctx, r, c, c.Ways.of(way)) }); err != nil {
			return err
		}
	}
	return b.inTurn(0, func(r *rig, way Way) error {
		if !c.crossCheck {
			return r.vacate()
		}
		check, err := b.crossCheck(ctx, r, way)
		result.CrossChecks = append(result.CrossChecks, check)
		return err
	})
}

func (b *bench) inTurn(round int, step func(*rig, Way) error) error {
	for _, way := range turns(round) {
		if err := step(b.rigs[way], way); err != nil {
			return fmt.Errorf("%v: %w", way, b.rigs[way].explain(err))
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
func (b *bench) trial(r *rig, c *Case, f *Figures) error {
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
		// The rehearsal leaves the path of a write as warm for the first as for the second.
		if err := errors.Join(
			a.write(r.scratch, c.edit, b.pictures.own),
			timed(&f.FirstWrite, func() error { return a.edit(c.edit, b.pictures.own) }),
			timed(&f.RepeatWrite, func() error { return a.edit(c.edit, b.pictures.ink) }),
		); err != nil {
			return err
		}
	}
	// A shared texture has been drawn in earlier rounds and a fresh copy has not, so
	// the first frame would favour sharing.
	return errors.Join(a.draw(r.frame), timed(&f.Draw, func() error { return a.draw(r.frame) }))
}

// inspect counts the memory and checks the pixels. It leaves the server with no
// rehash to do during another's turn.
func (b *bench) inspect(r *rig, c *Case, f *Figures) error {
	for i := 0; c.allEdit && i < len(r.others); i++ {
		elsewhere := c.edit[0].Add(image.Pt((i+1)*smallEdit, (i+1)*smallEdit))
		if err := r.others[i].edit([]image.Rectangle{elsewhere}, b.pictures.ink); err != nil {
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

// timeRehash edits again, and times the work that a server does on its own once
// the texture is quiet. GC is what makes it do that now.
func (b *bench) timeRehash(ctx context.Context, r *rig, c *Case, f *Figures) error {
	before, err := r.conn.Stats()
	if err != nil {
		return err
	}
	if err := errors.Join(r.last.edit(c.edit, b.pictures.ink), timed(&f.Rehash, func() error {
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
