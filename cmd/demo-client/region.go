package main

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"
)

// region is a rectangle as a flag. It is empty until it is set.
type region struct{ image.Rectangle }

func (r *region) Set(text string) error {
	var n []int
	for field := range strings.SplitSeq(text, ",") {
		v, err := strconv.ParseInt(strings.TrimSpace(field), 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of pixels", field)
		}
		n = append(n, int(v))
	}
	if len(n) != 4 || n[2] < 1 || n[3] < 1 {
		return errors.New("not X,Y,W,H with a width and a height of at least 1")
	}
	r.Rectangle = image.Rect(n[0], n[1], n[0]+n[2], n[1]+n[3])
	return nil
}

func (r *region) String() string {
	if r.Empty() {
		return ""
	}
	return fmt.Sprintf("%d,%d,%d,%d", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func (*region) Type() string { return "X,Y,W,H" }
