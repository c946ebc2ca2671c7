// Package gpufyne draws a Fyne application through gpusrv. Replace app.New with [New], and
// build with CGO_ENABLED=0:
//
//	a := gpufyne.New()
//	w := a.NewWindow("Hello")
//	w.SetContent(widget.NewLabel("Hello"))
//	w.ShowAndRun()
//
// A program that still imports fyne.io/fyne/v2/app somewhere also needs -tags ci, which takes
// Fyne's own OpenGL driver out of that package.
package gpufyne
