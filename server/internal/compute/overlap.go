package compute

// mustGoBackward reports whether a stream must take its last piece first, so that no bytes of a file are
// overwritten before another operand has read them, as memmove does. It refuses operands for which neither order works.
func mustGoBackward(operands []operand, total int64) (bool, error) {
	forwardWorks, backwardWorks := true, true
	for i, written := range operands {
		for j, other := range operands {
			if i == j || !written.writes || !written.overlaps(other, total) {
				continue
			}
			// The distance changes linearly with the index, so the two ends decide.
			atStart, atEnd := written.fileOffset(0)-other.fileOffset(0), written.fileOffset(total)-other.fileOffset(total)
			forwardWorks = forwardWorks && !other.writes && atStart <= 0 && atEnd <= 0
			backwardWorks = backwardWorks && !other.writes && written.anyOrder && atStart >= 0 && atEnd >= 0
		}
	}
	if !forwardWorks && !backwardWorks {
		return false, invalid("the array that is written overlaps another in one file, and would overwrite elements before they are read: write to other bytes, or copy the input first")
	}
	return !forwardWorks, nil
}

// fileOffset is where one of the operand's elements starts in its file.
func (o operand) fileOffset(index int64) int64 {
	return o.array.Backing.Offset() + (o.first+index)*o.array.Elem.Bytes()
}

// overlaps reports whether the first total elements of two operands share bytes of a file.
func (o operand) overlaps(other operand, total int64) bool {
	a, b := o.array.Backing, other.array.Backing
	return a != nil && b != nil && a.SameFile(b) &&
		max(o.fileOffset(0), other.fileOffset(0)) < min(o.fileOffset(total), other.fileOffset(total))
}
