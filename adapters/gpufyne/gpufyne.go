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

import (
	"context"
	"log"

	"fyne.io/fyne/v2"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/driver"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/host"
	"github.com/gpusrv/gpusrv/client"
)

// New is app.New. It connects to the desktop's gpusrv, or starts one, and like Fyne's own
// ends the program with a message if there is nothing to draw with.
func New() fyne.App { return NewWithID("") }

// NewWithID is app.NewWithID: New for an app that stores preferences and documents.
func NewWithID(id string) fyne.App {
	conn, err := client.Dial(context.Background(), client.Options{})
	if err != nil {
		log.Fatal("gpufyne: ", err)
	}
	return NewWithConn(id, conn)
}

// NewWithConn is NewWithID on a connection of your own, such as a private one or a test's.
// The id may be empty. The app does not close the connection.
func NewWithConn(id string, conn *client.Conn) fyne.App {
	d := driver.New(conn)
	app := host.New(id, d)
	d.Attach(app)
	return app
}

// SetMetadata is app.SetMetadata. Call it before New.
func SetMetadata(m fyne.AppMetadata) { host.SetMetadata(m) }
