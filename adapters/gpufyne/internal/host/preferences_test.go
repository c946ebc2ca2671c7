package host

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"fyne.io/fyne/v2/data/binding"
	"golang.org/x/sys/unix"
)

func preferencesPath(t *testing.T) string { return newHome(t) + "/" + testID + "/preferences.json" }

func TestPreferenceTypes(t *testing.T) {
	write(t, preferencesPath(t), `{"half": 2.5, "list": [1, 2.5], "mixed": [1, "a"], "null": null, "text": "x"}`)
	logged := captureLog(t)
	p := newApp(t, testID).Preferences()
	equal(t, p.Int("half"), 2)
	equal(t, p.IntList("list"), []int{1, 2})
	equal(t, p.FloatList("list"), []float64{1, 2.5})
	equal(t, p.IntListWithFallback("mixed", []int{9}), []int{9})
	equal(t, p.StringWithFallback("null", "none"), "none")
	equal(t, p.IntWithFallback("text", 9), 9)
	equal(t, p.BoolList("missing"), []bool{})

	changes := 0
	p.AddChangeListener(func() { changes++ })
	p.SetFloatList("list", []float64{1, 2.5})
	p.RemoveValue("missing")
	p.SetFloat("half", math.NaN())
	logged.await(t, "NaN")
	equal(t, changes, 0)
	p.SetInt("big", math.MaxInt)
	p.SetStringList("empty", nil)
	p.RemoveValue("text")
	equal(t, changes, 3)
	equal(t, p.Int("big"), math.MaxInt)
	equal(t, p.StringListWithFallback("empty", []string{"a"}), []string{})
	equal(t, p.String("text"), "")
}

func TestPreferencesAreSavedWhileRunning(t *testing.T) {
	path := preferencesPath(t)
	target := t.TempDir() + "/linked.json"
	write(t, target, `{"mixed":[1,"<"]}`)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.Symlink(target, path))
	p := newApp(t, testID).Preferences()
	p.SetInt("n", 1)
	equal(t, read(target), `{"mixed":[1,"<"],"n":1}`+"\n")
	for n := range 100 {
		p.SetInt("n", n)
	}
	eventually(t, "the last value", func() bool { return read(target) == `{"mixed":[1,"<"],"n":99}`+"\n" })
}

func TestTwoProgramsKeepEachOthersPreferences(t *testing.T) {
	path := preferencesPath(t)
	one, two := newApp(t, testID).Preferences(), newApp(t, testID).Preferences()
	equal(t, two.Int("one"), 0)
	one.SetInt("one", 1)
	two.SetInt("two", 2)
	equal(t, read(path), `{"one":1,"two":2}`+"\n")
}

func TestBindingsFollowTheFile(t *testing.T) {
	path := preferencesPath(t)
	a := newApp(t, testID)
	run(t, a)
	name := binding.BindPreferenceString("name", a.Preferences())
	heard := make(chan string, 16)
	name.AddListener(binding.NewDataListener(func() {
		s, _ := name.Get()
		heard <- s
	}))
	equal(t, receive(t, heard), "")
	write(t, path, `{"name":"Ada"}`)
	equal(t, receive(t, heard), "Ada")
	check(t, name.Set("Grace"))
	equal(t, read(path), `{"name":"Grace"}`+"\n")
}

func TestDamagedPreferencesAreKept(t *testing.T) {
	for _, damaged := range []string{`{"precious":`, `[1]`} {
		path := preferencesPath(t)
		write(t, path, damaged)
		logged := captureLog(t)
		a := newApp(t, testID)
		equal(t, a.Preferences().IntWithFallback("n", 9), 9)
		logged.await(t, "damaged")
		run(t, a)()
		equal(t, read(path), damaged)

		a.Preferences().SetInt("n", 1)
		equal(t, read(path), `{"n":1}`+"\n")
		kept, _ := filepath.Glob(path + ".damaged-*")
		if len(kept) != 1 || read(kept[0]) != damaged {
			t.Fatalf("kept %q", kept)
		}
		logged.await(t, kept[0])
	}
}

func TestPreferencesAsPeopleLeaveThem(t *testing.T) {
	const both, first, none = `"a":"x","b":12,`, `"a":"x",`, ""
	for name, c := range map[string]struct {
		text, survivors string
		damaged         bool
	}{
		"empty":           {"", none, false},
		"blank":           {"\uFEFF \r\n", none, false},
		"UTF-8 mark":      {"\uFEFF{\r\n \"a\": \"x\",\r\n \"b\": 12\r\n}\r\n", both, false},
		"UTF-16 mark":     {"\xff\xfe{\x00\"\x00a\x00\"\x00:\x00\"\x00x\x00\"\x00}\x00", first, false},
		"cut after value": {`{"a":"x"`, first, true},
		"cut in a key":    {`{"a":"x","b`, first, true},
		"cut in a number": {`{"a":"x","b":1`, first, true},
		"cut in a list":   {`{"a":"x","b":12,"c":[1,`, both, true},
		"last comma":      {`{"a":"x","b":12,}`, both, true},
		"leftovers":       {`{"a":"x","b":12}"c":3}`, both, true},
		"zeros":           {"\x00\x00\x00", none, true},
	} {
		t.Run(name, func(t *testing.T) {
			path := preferencesPath(t)
			write(t, path, c.text)
			captureLog(t)
			p := newApp(t, testID).Preferences()
			equal(t, p.String("a") == "x", c.survivors != none)
			equal(t, read(path), c.text)
			p.SetInt("n", 1)
			equal(t, read(path), "{"+c.survivors+`"n":1}`+"\n")
			kept, _ := filepath.Glob(path + ".damaged-*")
			equal(t, len(kept) == 1 && read(kept[0]) == c.text, c.damaged)
		})
	}
}

// obeyPermissions takes from the test's goroutine the right to ignore permissions, which root has. The thread ends
// with the goroutine.
func obeyPermissions(t *testing.T) {
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	check(t, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

func TestPreferencesThatCannotBeWritten(t *testing.T) {
	const before, after = `{"a":  "x",       "b": 2}`, `{"a":"x","b":2,"n":1}` + "\n"
	for name, c := range map[string]struct {
		folder, file os.FileMode
		want         string
	}{
		"folder":     {0o500, 0o600, after},
		"file":       {0o700, 0o400, before},
		"both":       {0o500, 0o400, before},
		"unreadable": {0o700, 0o200, before},
	} {
		t.Run(name, func(t *testing.T) {
			obeyPermissions(t)
			path := preferencesPath(t)
			write(t, path, before)
			check(t, errors.Join(os.Chmod(path, c.file), os.Chmod(filepath.Dir(path), c.folder)))
			logged := captureLog(t)
			a := newApp(t, testID)
			a.prefs.stopDelaying() // Every save is now on this goroutine.
			a.Preferences().SetInt("n", 1)
			equal(t, a.Preferences().Int("n"), 1)
			check(t, errors.Join(os.Chmod(path, 0o600), os.Chmod(filepath.Dir(path), 0o700)))
			equal(t, read(path), c.want)
			if c.want == before {
				logged.await(t, "permission denied")
			}
			run(t, a)()
			equal(t, read(path), after)
		})
	}
}

func TestOversizePreferencesAreLeftAlone(t *testing.T) {
	path := preferencesPath(t)
	write(t, path, "{}")
	check(t, os.Truncate(path, maxFileSize+1))
	logged := captureLog(t)
	newApp(t, testID).Preferences().SetInt("n", 1)
	logged.await(t, "over the limit")
	info, err := os.Stat(path)
	check(t, err)
	equal(t, info.Size(), maxFileSize+1)
}

func TestFilesAreSharedWithFynesOwnApp(t *testing.T) {
	root := newHome(t)
	stock := t.TempDir() + "/stock"
	// Package apps builds Fyne with the same tags, so the build cache serves both.
	build := exec.Command("go", "build", "-buildvcs=false", "-tags", "migrated_fynedo,ci", "-o", stock)
	build.Dir = "testdata/stock" // A module of its own keeps what only Fyne's app needs out of ours.
	build.Env = append(slices.Clip(realEnviron), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	a := newApp(t, testID)
	p := a.Preferences()
	p.SetBool("bool", true)
	p.SetInt("int", -3)
	p.SetFloat("float", 0.1)
	p.SetString("string", "<é>")
	p.SetBoolList("bools", []bool{true, false})
	p.SetIntList("ints", []int{1, 2})
	p.SetFloatList("floats", []float64{1.5})
	p.SetStringList("strings", []string{"a", "b"})
	w, err := a.Storage().Create("ours")
	check(t, errors.Join(err, w.Close()))
	run(t, a)()

	// With the ci tag, Fyne's folder is $TMPDIR/fyne-test.
	tmp := t.TempDir()
	check(t, os.Symlink(root, tmp+"/fyne-test"))
	cmd := exec.Command(stock, testID)
	cmd.Env = append(os.Environ(), "TMPDIR="+tmp)
	out, err := cmd.Output()
	check(t, err)
	equal(t, string(out), "true -3 0.1 <é> [true false] [1 2] [1.5] [a b] [ours]\n")

	a = newApp(t, testID)
	p = a.Preferences()
	equal(t, p.IntList("theirs"), []int{7, 8})
	equal(t, []bool{p.Bool("bool"), p.BoolList("bools")[1]}, []bool{true, false})
	equal(t, []float64{p.Float("float"), p.Float("int"), p.FloatList("floats")[0]}, []float64{0.1, -3, 1.5})
	equal(t, append(p.StringList("strings"), p.String("string")), []string{"a", "b", "<é>"})
	equal(t, a.Storage().List(), []string{"ours", "theirs"})
}
