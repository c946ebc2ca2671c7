package tree

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Expire has Fyne destroy the renderers, and drop the icons, that have not been used for a
// minute. Its drivers do that through an internal package, which capturing a test canvas also calls.
func Expire() {
	c := test.NewCanvas()
	c.Resize(fyne.Size{})
	c.Capture()
}

// ForgetThemed returns a function that empties Fyne's cache of icons, which have the colours of
// the theme that they were drawn in. Overriding a widget's theme does that in passing.
func ForgetThemed() func() {
	return container.NewThemeOverride(widget.NewSeparator(), theme.DefaultTheme()).Refresh
}
