package cli

import "testing"

func TestSizes(t *testing.T) {
	for text, want := range map[string]Size{
		"0": 0, "4096": 4096, "64MiB": 64 << 20, "64M": 64 << 20, "64 mib": 64 << 20, "1.5GiB": 3 << 29, "2MB": 2_000_000,
		"": -1, "-1": -1, "1,5G": -1, "MiB": -1, "9999999TiB": -1,
	} {
		got := Size(-1)
		if err := got.Set(text); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q: got %d and error %v, want %d", text, got, err, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got, want := Printable("é 字\x1b[0m\u202e\xff"), `é 字\x1b[0m\u202e`+"\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
