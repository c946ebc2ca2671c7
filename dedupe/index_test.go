package dedupe

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func key(n int) Key { return Sum([]byte{byte(n), byte(n >> 8)}) }

// The model is a count for each value, and a list of the cached ones.
func TestIndexMatchesAModel(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		const capacity = 3
		var freed, wantFreed, cached []int
		index := NewIndex(capacity, func(v int) { freed = append(freed, v) })
		var entries []*Entry[int]
		var refs []int
		named := make(map[int]bool)
		pick := func(t *rapid.T, held bool) int {
			var choices []int
			for v, n := range refs {
				if n > 0 || !held && slices.Contains(cached, v) {
					choices = append(choices, v)
				}
			}
			if len(choices) == 0 {
				t.Skip("nothing to act on") // rapid chooses another action
			}
			return rapid.SampledFrom(choices).Draw(t, "value")
		}
		free := func(v int) {
			delete(named, v)
			cached, wantFreed = slices.DeleteFunc(cached, func(c int) bool { return c == v }), append(wantFreed, v)
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(*rapid.T) { entries, refs = append(entries, index.Add(len(entries), 1)), append(refs, 1) },
			"name": func(t *rapid.T) {
				v := pick(t, true)
				index.AddKey(entries[v], key(v))
				named[v] = true
			},
			"forget": func(t *rapid.T) {
				v := pick(t, false)
				index.DropKeys(entries[v])
				delete(named, v)
				if refs[v] == 0 {
					free(v)
				}
			},
			"retain": func(t *rapid.T) {
				v := pick(t, false)
				index.Retain(entries[v])
				refs[v]++
				cached = slices.DeleteFunc(cached, func(c int) bool { return c == v })
			},
			"release": func(t *rapid.T) {
				v := pick(t, true)
				index.Release(entries[v])
				refs[v]--
				if refs[v] == 0 && !named[v] {
					free(v)
				} else if refs[v] == 0 {
					cached = append(cached, v)
					if len(cached) > capacity {
						free(cached[0])
					}
				}
			},
			"": func(t *rapid.T) {
				if !slices.Equal(freed, wantFreed) {
					t.Fatalf("freed %v, want %v", freed, wantFreed)
				}
				for v, e := range entries {
					if e.Refs() != refs[v] || (index.Find(key(v)) == e) != named[v] {
						t.Fatalf("value %d has %d references, want %d; or is not found as it should be", v, e.Refs(), refs[v])
					}
				}
			},
		})
	})
}

func TestAnEntryKeepsItsFirstAndLatestKeys(t *testing.T) {
	index := NewIndex(0, func(int) {})
	e := index.Add(0, 1)
	for n := range 1000 {
		index.AddKey(e, key(n))
	}
	if index.Find(key(0)) != e || index.Find(key(999)) != e || len(index.byKey) != maxKeys {
		t.Errorf("%d keys are kept", len(index.byKey))
	}
}

func TestLeavesKeepTheirOrder(t *testing.T) {
	leaves := Leaves(1000, 2, func(i int, scratch []byte) []byte { return append(scratch[:0], byte(i), byte(i>>8)) })
	for i, leaf := range leaves {
		if leaf != key(i) {
			t.Fatalf("leaf %d is wrong", i)
		}
	}
}
