package driver

import "fyne.io/fyne/v2"

// marshalledWindow is the window that the app receives. It runs each change on the loop, as Fyne's own driver does, because apps
// written before fyne.Do change their windows from any goroutine.
type marshalledWindow struct{ *window }

func (m marshalledWindow) do(f func()) { m.driver.loop.Ensure(f) }

func (m marshalledWindow) Show()                      { m.do(m.window.Show) }
func (m marshalledWindow) Hide()                      { m.do(m.window.Hide) }
func (m marshalledWindow) Close()                     { m.do(m.window.Close) }
func (m marshalledWindow) CenterOnScreen()            { m.do(m.window.CenterOnScreen) }
func (m marshalledWindow) Resize(size fyne.Size)      { m.do(func() { m.window.Resize(size) }) }
func (m marshalledWindow) SetTitle(title string)      { m.do(func() { m.window.SetTitle(title) }) }
func (m marshalledWindow) SetFullScreen(on bool)      { m.do(func() { m.window.SetFullScreen(on) }) }
func (m marshalledWindow) SetFixedSize(on bool)       { m.do(func() { m.window.SetFixedSize(on) }) }
func (m marshalledWindow) SetPadded(on bool)          { m.do(func() { m.window.SetPadded(on) }) }
func (m marshalledWindow) SetIcon(icon fyne.Resource) { m.do(func() { m.window.SetIcon(icon) }) }
func (m marshalledWindow) SetMainMenu(menu *fyne.MainMenu) {
	m.do(func() { m.window.SetMainMenu(menu) })
}
func (m marshalledWindow) SetContent(o fyne.CanvasObject) { m.do(func() { m.window.SetContent(o) }) }
