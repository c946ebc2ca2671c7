package shuffle

import (
	"iter"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// perform runs a plan on the array 0, 1, 2...
func perform(t *rapid.T, plan iter.Seq[Move], n, room int64) []int64 {
	array, scratch := make([]int64, n), [2][]int64{make([]int64, room), make([]int64, room)}
	for i := range array {
		array[i] = int64(i)
	}
	for m := range plan {
		for k := range m.Box.Len() {
			if k > 0 && m.Box.At(k) <= m.Box.At(k-1) {
				t.Fatalf("the places of %+v do not rise", m.Box)
			}
			at := coordinates(k, m.Box.Size)
			switch i, j := at[1]+m.Row, at[2]+m.Column; m.Mode {
			case Rotate:
				at[1] = (i + j/(m.N/m.G)) % m.M
			case Scatter:
				at[2] = ((i+j/(m.N/m.G))%m.M + j*m.M) % m.N
			case Gather:
				at[1] = (i*m.N + j - i/(m.M/m.G)) % m.M
			}
			if kept := &scratch[m.Scratch][m.Offset+dot(at, m.Strides)]; m.Store {
				array[m.Box.At(k)] = *kept
			} else {
				*kept = array[m.Box.At(k)]
			}
		}
	}
	return array
}

func coordinates(i int64, size [4]int64) (at [4]int64) {
	for d := 3; d >= 0; d-- {
		at[d], i = i%size[d], i/size[d]
	}
	return at
}

func dot(a, b [4]int64) int64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }

func TestTransposeAnyShape(t *testing.T) {
	const room = 96
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			draw := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "size") }
			d := rapid.SampledFrom([][4]int64{{3, 40, 40, 3}, {2, 5, 400, 2}, {2, 400, 5, 2}, {2, 4, 6, 150}, {40, 4, 4, 2}}).Draw(t, "most")
			d = [4]int64{draw(d[0]), draw(d[1]), draw(d[2]), draw(d[3])}
			for k, got := range perform(t, Transpose(d, room), PackedBox(0, d).Len(), room) {
				at := coordinates(int64(k), [4]int64{d[0], d[2], d[1], d[3]})
				if want := dot([4]int64{at[0], at[2], at[1], at[3]}, Packed(d)); got != want {
					t.Fatalf("%v: unit %d is %d, want %d", d, k, got, want)
				}
			}
		}
	})
}

func TestFlipAnyShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "size") }
		d, room := [4]int64{1, draw(5), draw(40), draw(40)}, 1+draw(60)
		for k, got := range perform(t, Flip(d[1], d[2], d[3], room), PackedBox(0, d).Len(), room) {
			at := coordinates(int64(k), d)
			at[2] = d[2] - 1 - at[2]
			if got != dot(at, Packed(d)) {
				t.Fatalf("%v with room %d: unit %d is %d", d, room, k, got)
			}
		}
	})
}

func TestSplitKeepsOrder(t *testing.T) {
	b := Box{7, [4]int64{3, 4, 5, 6}, [4]int64{1000, 200, 30, 2}}
	for _, room := range []int64{1, 5, 6, 29, 31, 121, 1000} {
		var got, want []int64
		for part := range b.Split(room) {
			if part.Len() > room {
				t.Errorf("a part of %d does not fit in %d", part.Len(), room)
			}
			for i := range part.Len() {
				got, want = append(got, part.At(i)), append(want, b.At(int64(len(want))))
			}
		}
		if !slices.Equal(got, want) || int64(len(got)) != b.Len() {
			t.Errorf("room %d: got %v", room, got)
		}
	}
}
