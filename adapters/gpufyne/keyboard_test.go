package gpufyne_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func (d *desk) focused() fyne.Focusable { return ask(d.window.Canvas().Focused) }

func TestTypingAndClipboard(t *testing.T) {
	var first, off, last *widget.Entry
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		first, off, last = widget.NewEntry(), widget.NewEntry(), widget.NewEntry()
		off.Disable()
		return container.NewVBox(first, off, last)
	})
	d.click(100, 15)
	d.user(client.TextEvent{Text: "héllo wörld"})
	d.user(client.KeyEvent{Key: client.KeyShift, Mods: client.ModShift, Down: true})
	for range 5 {
		d.press(client.KeyLeft, client.ModShift)
	}
	d.user(client.KeyEvent{Key: client.KeyShift})
	d.press("x", client.ModControl)
	check.Equal(t, "clipboard", check.Must(d.conn.Clipboard()), "wörld")
	check.Equal(t, "what is left", ask(func() string { return first.Text }), "héllo ")

	d.press(client.KeyTab, 0)
	check.Equal[fyne.Focusable](t, "after Tab", d.focused(), last)
	d.user(client.KeyEvent{Key: "м", Code: 47, Mods: client.ModControl, Down: true}) // where V is
	check.Equal(t, "pasted", ask(func() string { return last.Text }), "wörld")
	d.press(client.KeyTab, 0)
	check.Equal[fyne.Focusable](t, "round the end", d.focused(), first)
	d.press(client.KeyTab, client.ModShift)
	check.Equal[fyne.Focusable](t, "backwards", d.focused(), last)
	d.click(200, 280)
	check.Equal(t, "after a tap on nothing", d.focused(), nil)
}

func TestKeysWithNoFocus(t *testing.T) {
	var seen string
	d := open(t, func(w fyne.Window) fyne.CanvasObject {
		w.Canvas().SetOnTypedRune(func(r rune) { seen += string(r) + " " })
		w.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) { seen += string(e.Name) + " " })
		w.Canvas().(desktop.Canvas).SetOnKeyUp(func(*fyne.KeyEvent) { seen += "^ " })
		w.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyK, Modifier: fyne.KeyModifierAlt}, func(fyne.Shortcut) { seen += "alt-k " })
		return widget.NewLabel("")
	})
	d.press("F5", 0)
	d.press("k", client.ModAlt)
	d.user(client.KeyEvent{Key: client.KeyEnter, Code: 96, Down: true}, client.KeyEvent{Key: client.KeyShift, Code: 54, Down: true}, client.TextEvent{Text: "ß"})
	check.Equal(t, "seen", ask(func() string { return seen }), "F5 ^ alt-k ^ KP_Enter RightShift ß ")
}

func TestDialogHoldsTheKeyboard(t *testing.T) {
	var behind, inside *widget.Entry
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		behind, inside = widget.NewEntry(), widget.NewEntry()
		return container.NewVBox(behind)
	})
	d.click(100, 15)
	box := ask(func() dialog.Dialog {
		box := dialog.NewCustom("Name", "OK", inside, d.window)
		box.Show()
		return box
	})
	d.click(100, 15)
	d.press(client.KeyTab, 0)
	d.user(client.TextEvent{Text: "a"})
	fyne.DoAndWait(box.Hide)
	d.user(client.TextEvent{Text: "b"})
	check.Equal(t, "texts", ask(func() [2]string { return [2]string{inside.Text, behind.Text} }), [2]string{"a", "b"})
}

func TestMainMenu(t *testing.T) {
	var done string
	item := func(name string) *fyne.MenuItem { return fyne.NewMenuItem(name, func() { done += name + " " }) }
	var entry *widget.Entry
	d := open(t, func(w fyne.Window) fyne.CanvasObject {
		deep, more := item("deep"), item("more")
		deep.Shortcut = &desktop.CustomShortcut{KeyName: fyne.KeyD, Modifier: fyne.KeyModifierControl}
		more.ChildMenu = fyne.NewMenu("", deep)
		w.SetMainMenu(fyne.NewMainMenu(fyne.NewMenu("File", item("new")), fyne.NewMenu("Edit", more)))
		entry = widget.NewMultiLineEntry()
		return entry
	})
	d.click(300, 200)
	d.click(25, 12)
	d.click(30, 45)
	d.press("d", client.ModControl)
	d.press(client.KeyAlt, 0)
	for _, key := range []client.Key{client.KeyRight, client.KeyDown, client.KeyRight, client.KeyEnter} {
		d.press(key, 0)
	}
	check.Equal(t, "done", ask(func() string { return done }), "new deep deep ")

	d.press(client.KeyAlt, 0)
	d.press(client.KeyEscape, 0)
	check.Equal[fyne.Focusable](t, "focus after Escape", d.focused(), entry)

	d.press(client.KeyAlt, 0)
	d.press(client.KeyUp, 0) // to the Quit that the driver adds
	check.OK(t, d.conn.Inject(t.Name(), client.KeyEvent{Key: client.KeyEnter, Down: true}))
	<-d.ended
}
