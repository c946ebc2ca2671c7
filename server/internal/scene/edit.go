package scene

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Edit applies a run of edits to the draft. One that is mistaken is left out, and the
// first such error is returned. A fault in the tree's structure is for good, since the
// client's idea of it can no longer be right.
func (s *Scene) Edit(data []byte, from Resolver) error {
	s.shifts = 0
	return s.apply(data, from)
}

func (s *Scene) apply(data []byte, from Resolver) (first error) {
	var path []int
	for len(data) > 0 && s.broken == nil {
		var head wire.Edit
		short := len(data) < int(unsafe.Sizeof(head))
		data = data[copy(shm.BytesOf(&head), data):]
		way := (int(head.PathBytes) + 3) &^ 3
		if short || head.Op == 0 || head.Bytes%4 != 0 || way+int(head.Bytes) > len(data) {
			s.broken = wire.Errorf(protocol.CodeInvalid, "an edit is malformed, or the edits end inside one")
			break
		}
		record := data[way:][:head.Bytes]
		path, s.broken = parsePath(path[:0], data[:head.PathBytes])
		if s.broken != nil {
			break
		}
		data = data[way+len(record):]
		var mistake error
		switch {
		case head.Op <= wire.EditEmpty:
			s.broken = s.restructure(head.Op, path, record)
		case head.Op == wire.EditPlace || head.Op == wire.EditWithdraw:
			mistake = s.place(head.Op, path, record)
		default:
			var d *draft
			d, s.broken = s.open(path)
			if s.broken == nil {
				mistake = s.restyle(&d.look, head.Op, record, from)
			}
		}
		if first == nil {
			first = mistake
		}
		if s.broken == nil {
			s.broken = cmp.Or(s.owner.checkDrafts(), wire.CheckLimit("siblings shifted by a run of edits", s.shifts, wire.MaxEditShifts))
		}
	}
	if s.broken != nil {
		s.dropDraft()
		return s.broken
	}
	return first
}

func parsePath(path []int, data []byte) ([]int, error) {
	for len(data) > 0 {
		index, n := binary.Uvarint(data)
		if n <= 0 || index > math.MaxInt32 {
			return nil, errNoNode()
		}
		path, data = append(path, int(index)), data[n:]
	}
	return path, wire.CheckLimit("scene depth", int64(len(path)), wire.MaxSceneDepth)
}

func (s *Scene) restructure(op wire.EditOp, path []int, record []byte) error {
	switch op {
	case wire.EditInsert:
		s.weigh(addedWeight)
		return s.insert(path, child{draft: &draft{look: group()}})
	case wire.EditEmpty:
		d, err := s.open(path)
		if err == nil {
			*d = draft{look: d.look}
		}
		return err
	}
	c, err := s.remove(path)
	if err != nil || op == wire.EditRemove {
		return err
	}
	var to []int
	for _, index := range shm.View[uint32](record) {
		to = append(to, int(index))
	}
	return s.insert(to, c)
}

// recordOf copies a record that must be all of data.
func recordOf[T any](data []byte) (*T, error) {
	record := new(T)
	if len(data) != copy(shm.BytesOf(record), data) || len(data) != int(unsafe.Sizeof(*record)) {
		return record, wire.Errorf(protocol.CodeInvalid, "an edit has a record of %d bytes, where %d are needed", len(data), unsafe.Sizeof(*record))
	}
	return record, nil
}

// checkNumbers refuses what is not finite. Each of the parts is all float32s.
func checkNumbers(what string, parts ...[]byte) error {
	for _, part := range parts {
		if slices.ContainsFunc(shm.View[float32](part), func(v float32) bool { return !(max(v, -v) <= wire.MaxCoordinate) }) {
			return wire.Errorf(protocol.CodeInvalid, "a node's %s is not made of numbers within ±%d", what, wire.MaxCoordinate)
		}
	}
	return nil
}

// numbersOf is recordOf for one that is all float32s.
func numbersOf[T any](what string, data []byte) (*T, error) {
	record, err := recordOf[T](data)
	if err != nil {
		return record, err
	}
	return record, checkNumbers(what, data)
}

// restyle changes l only if all is well.
func (s *Scene) restyle(l *look, op wire.EditOp, data []byte, from Resolver) error {
	next, err := *l, error(nil)
	switch none := len(data) == 0; {
	case op == wire.EditTransform:
		var m *protocol.Mat4
		m, err = numbersOf[protocol.Mat4]("transform", data)
		next.matrix, err = affineOf(m), cmp.Or(err, checkAffine("transform", m))
	case op == wire.EditOpacity:
		var opacity *float32
		opacity, err = numbersOf[float32]("opacity", data)
		next.opacity = min(max(*opacity, 0), 1)
	case op == wire.EditClip && none:
		next.clipped, next.clip = 0, wire.Area{}
	case op == wire.EditClip:
		var clip *wire.Area
		clip, err = numbersOf[wire.Area]("clip", data)
		next.clipped, next.clip = 1, *clip
	case op == wire.EditMotion && none:
		next.motion = nil
	case op == wire.EditMotion:
		next.motion = new(motion)
		err = readAnimation(&next.motion.Motion, &next.motion.Timing, data)
	case op == wire.EditFade && none:
		next.fade = nil
	case op == wire.EditFade:
		next.fade = new(fade)
		err = readAnimation(&next.fade.Fade, &next.fade.Timing, data)
	case op == wire.EditDrawing && none:
		next.content = nil
	default:
		next.content, err = s.content(op, data, from)
		if err == nil {
			err = s.keep(next.content, from)
		}
	}
	if err == nil {
		*l = next
	}
	return err
}

// readAnimation fills a record that is a timing and then numbers.
func readAnimation[T wire.Motion | wire.Fade](into *T, timing *wire.Timing, data []byte) error {
	record, err := recordOf[T](data)
	*into = *record
	if err != nil {
		return err
	}
	if err := checkTiming(timing); err != nil {
		return err
	}
	return checkNumbers("animation", data[unsafe.Sizeof(*timing):])
}

// keep takes over a reference, and charges the client for it until the draft ends.
func (s *Scene) keep(item resources.Item, from Resolver) error {
	if _, kept := s.kept[item]; kept {
		s.stage.store.Release(item)
		return nil
	}
	if err := from.Hold(item); err != nil {
		return err
	}
	s.kept[item] = struct{}{}
	return nil
}
