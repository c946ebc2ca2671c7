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

// Edit applies a run of edits to the draft. It leaves out each invalid edit, and returns the first error. An error in
// the tree's structure breaks the scene permanently, since the client's copy of the tree no longer matches.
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
		pathBytes := (int(head.PathBytes) + 3) &^ 3
		if short || head.Op == 0 || head.Bytes%4 != 0 || pathBytes+int(head.Bytes) > len(data) {
			s.broken = wire.Errorf(protocol.CodeInvalid, "an edit is malformed, or the edits end inside one")
			break
		}
		record := data[pathBytes:][:head.Bytes]
		path, s.broken = parsePath(path[:0], data[:head.PathBytes])
		if s.broken != nil {
			break
		}
		data = data[pathBytes+len(record):]
		var err error
		switch {
		case head.Op <= wire.EditEmpty:
			s.broken = s.restructure(head.Op, path, record)
		case head.Op == wire.EditPlace || head.Op == wire.EditWithdraw:
			err = s.editPublication(head.Op, path, record)
		default:
			var d *draft
			d, s.broken = s.draftAt(path)
			if s.broken == nil {
				err = s.setProperty(&d.properties, head.Op, record, from)
			}
		}
		if first == nil {
			first = err
		}
		if s.broken == nil {
			s.broken = cmp.Or(s.checkDrafts(), wire.CheckLimit("siblings shifted by a run of edits", s.shifts, wire.MaxEditShifts))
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
		s.charge(newNodeCost)
		return s.insert(path, child{draft: &draft{properties: groupProperties()}})
	case wire.EditEmpty:
		d, err := s.draftAt(path)
		if err == nil {
			*d = draft{properties: d.properties}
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

// recordOf copies data into a T, which must have exactly its size.
func recordOf[T any](data []byte) (*T, error) {
	record := new(T)
	if len(data) != copy(shm.BytesOf(record), data) || len(data) != int(unsafe.Sizeof(*record)) {
		return record, wire.Errorf(protocol.CodeInvalid, "an edit has a record of %d bytes, where %d are needed", len(data), unsafe.Sizeof(*record))
	}
	return record, nil
}

// checkNumbers refuses numbers that are out of range or NaN. Each part must consist of float32s.
func checkNumbers(what string, parts ...[]byte) error {
	for _, part := range parts {
		if slices.ContainsFunc(shm.View[float32](part), func(v float32) bool { return !(max(v, -v) <= wire.MaxCoordinate) }) {
			return wire.Errorf(protocol.CodeInvalid, "a node's %s is not made of numbers within ±%d", what, wire.MaxCoordinate)
		}
	}
	return nil
}

// numbersOf is recordOf and checkNumbers, for a record that consists of float32s.
func numbersOf[T any](what string, data []byte) (*T, error) {
	record, err := recordOf[T](data)
	if err != nil {
		return record, err
	}
	return record, checkNumbers(what, data)
}

// setProperty applies one edit to l. If it fails, l is unchanged.
func (s *Scene) setProperty(l *properties, op wire.EditOp, data []byte, from Resolver) error {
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
			err = s.hold(next.content, from)
		}
	}
	if err == nil {
		*l = next
	}
	return err
}

// readAnimation reads a record that consists of a wire.Timing and then float32s.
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

// hold takes over a reference, and charges the client for it until the draft ends.
func (s *Scene) hold(item resources.Item, from Resolver) error {
	if _, kept := s.held[item]; kept {
		s.registry.store.Release(item)
		return nil
	}
	if err := from.Hold(item); err != nil {
		return err
	}
	s.held[item] = struct{}{}
	return nil
}
