package host

import (
	"encoding/json"
	"fmt"

	"fyne.io/fyne/v2"
)

// lookup returns fallback if the key is missing or holds another type.
func lookup[T any](p *preferences, key string, fallback T) T {
	var value *T
	if raw := p.get(key); raw == nil || json.Unmarshal(raw, &value) != nil || value == nil {
		return fallback
	}
	return *value
}

func store[T any](p *preferences, key string, value T) {
	raw, err := json.Marshal(value)
	if err != nil { // JSON has no NaN and no infinity.
		fyne.LogError(fmt.Sprintf("Cannot set the preference %q", key), err)
		return
	}
	p.set(key, raw)
}

// storeList stores nil as an empty list, since null reads as a missing key.
func storeList[T any](p *preferences, key string, list []T) {
	if list == nil {
		list = []T{}
	}
	store(p, key, list)
}

// whole is an int that also reads from a fraction, which it truncates.
type whole int

func (w *whole) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*int)(w)) == nil {
		return nil
	}
	var f float64
	err := json.Unmarshal(data, &f)
	*w = whole(f)
	return err
}

func (p *preferences) RemoveValue(key string) { p.set(key, nil) }

func (p *preferences) Bool(key string) bool             { return p.BoolWithFallback(key, false) }
func (p *preferences) BoolList(key string) []bool       { return p.BoolListWithFallback(key, []bool{}) }
func (p *preferences) SetBool(key string, v bool)       { store(p, key, v) }
func (p *preferences) SetBoolList(key string, v []bool) { storeList(p, key, v) }

func (p *preferences) BoolWithFallback(key string, fallback bool) bool {
	return lookup(p, key, fallback)
}

func (p *preferences) BoolListWithFallback(key string, fallback []bool) []bool {
	return lookup(p, key, fallback)
}

func (p *preferences) Float(key string) float64 { return p.FloatWithFallback(key, 0) }
func (p *preferences) FloatList(key string) []float64 {
	return p.FloatListWithFallback(key, []float64{})
}
func (p *preferences) SetFloat(key string, v float64)       { store(p, key, v) }
func (p *preferences) SetFloatList(key string, v []float64) { storeList(p, key, v) }

func (p *preferences) FloatWithFallback(key string, fallback float64) float64 {
	return lookup(p, key, fallback)
}

func (p *preferences) FloatListWithFallback(key string, fallback []float64) []float64 {
	return lookup(p, key, fallback)
}

func (p *preferences) Int(key string) int             { return p.IntWithFallback(key, 0) }
func (p *preferences) IntList(key string) []int       { return p.IntListWithFallback(key, []int{}) }
func (p *preferences) SetInt(key string, v int)       { store(p, key, v) }
func (p *preferences) SetIntList(key string, v []int) { storeList(p, key, v) }

func (p *preferences) IntWithFallback(key string, fallback int) int {
	return int(lookup(p, key, whole(fallback)))
}

func (p *preferences) IntListWithFallback(key string, fallback []int) []int {
	stored := lookup[[]whole](p, key, nil)
	if stored == nil {
		return fallback
	}
	list := make([]int, len(stored))
	for i, w := range stored {
		list[i] = int(w)
	}
	return list
}

func (p *preferences) String(key string) string { return p.StringWithFallback(key, "") }
func (p *preferences) StringList(key string) []string {
	return p.StringListWithFallback(key, []string{})
}
func (p *preferences) SetString(key, v string)              { store(p, key, v) }
func (p *preferences) SetStringList(key string, v []string) { storeList(p, key, v) }

func (p *preferences) StringWithFallback(key, fallback string) string {
	return lookup(p, key, fallback)
}

func (p *preferences) StringListWithFallback(key string, fallback []string) []string {
	return lookup(p, key, fallback)
}
