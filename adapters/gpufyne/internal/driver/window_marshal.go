package driver

import "fyne.io/fyne/v2"

// lenient is a window as the app has it. Apps from before fyne.Do change their windows, and quit,
// from any goroutine, and Fyne's own driver moves those calls to the main one. So does this.
type lenient struct{ *window }

func (l lenient) do(f func()) { l.driver.loop.Ensure(f) }

func (l lenient) Show()                          { l.do(l.window.Show) }
func (l lenient) Hide()                          { l.do(l.window.Hide) }
func (l lenient) Close()                         { l.do(l.window.Close) }
func (l lenient) CenterOnScreen()                { l.do(l.window.CenterOnScreen) }
func (l lenient) Resize(size fyne.Size)          { l.do(func() { l.window.Resize(size) }) }
func (l lenient) SetTitle(title string)          { l.do(func() { l.window.SetTitle(title) }) }
func (l lenient) SetFullScreen(on bool)          { l.do(func() { l.window.SetFullScreen(on) }) }
func (l lenient) SetFixedSize(on bool)           { l.do(func() { l.window.SetFixedSize(on) }) }
func (l lenient) SetPadded(on bool)              { l.do(func() { l.window.SetPadded(on) }) }
func (l lenient) SetIcon(icon fyne.Resource)     { l.do(func() { l.window.SetIcon(icon) }) }
func (l lenient) SetMainMenu(m *fyne.MainMenu)   { l.do(func() { l.window.SetMainMenu(m) }) }
func (l lenient) SetContent(o fyne.CanvasObject) { l.do(func() { l.window.SetContent(o) }) }
