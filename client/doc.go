// Package client draws and computes through a gpusrv server. It is pure Go.
//
//	c, err := client.Dial(ctx, client.Options{Name: "gallery"})
//	defer c.Close() // frees all that the app held; so does a crash
//
//	icon, err := c.LoadImage("folder.png") // decoded once for the whole desktop
//	frame, err := c.NewTarget(image.Pt(800, 600), client.TargetOptions{})
//
//	canvas := frame.Canvas()
//	canvas.Clear(color.White)
//	canvas.DrawImage(icon, client.ImageOptions{At: client.Pt(16, 16)})
//	picture, err := frame.Image()
//
// # Where to start
//
// A [Canvas] draws images, text and shapes, into a [Texture], a [Window] or a
// [DisplayList]. A [Pass] draws with shaders of your own. A [Scene] is kept and
// animated by the server. An [Array] is for computing, with an [Expr] or a [Kernel].
//
// # Resources
//
// What New, Load, Find, Store and Record calls return lives in the server until its Release, or until the connection
// ends. Each has SetLabel, to name it in statistics, and Lost. Textures, geometry, buffers and arrays can be written,
// and have Clone and SetReload. A [Conn] and a [Window] are closed rather than released.
//
// The zero value of every option is its default. Later releases may add fields to options, events and reports, so their
// literals must name their fields. Whatever an application passes in can be named through this package; the parts of
// reports, such as [protocol.ClientStats], are in package protocol.
//
// # Order
//
// Everything done on a connection takes effect in the order of the calls: a draw sees the writes made before it and
// none made after, and a resource may be released straight after it is drawn. All methods are safe to call from several
// goroutines. Slices and images are copied before a call returns.
//
// # Errors
//
// Creating, writing and drawing do not wait for the server. An error that the client can detect is returned at once, if
// the method returns an error. Any other is kept, and the first one is returned by the next [Conn.Sync], [Conn.Finish]
// or read-back. A resource whose creation failed reports that same cause whenever it is used. Test errors with
// errors.Is and the Err values, or with errors.As and [*Error].
//
// A method of a nil or zero handle does nothing, and returns an error if it can. So Release and Close
// may be deferred before the error of a creation is checked.
//
// # Recovery
//
// If the server dies or loses its GPU, the connection waits for another and carries on. Windows, scenes, programs,
// fonts and whatever came from a file come back, and so does what has a reload function: see [Texture.SetReload]. Using
// anything else gives ErrLost, never wrong pixels. A [RecoveredEvent] says when that has happened.
//
// # Sharing
//
// Equal content is stored once. Files, fonts, programs and whatever is supplied in pieces of 64 KiB or more are shared
// among all applications. The rest could be guessed, so it is shared only within a connection. None of this can be seen
// in the pixels: writing to a resource changes it for that handle alone.
package client
