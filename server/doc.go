// Package server runs gpusrv inside a program, which then needs no other process:
//
//	srv, err := server.New(server.Options{})
//	defer srv.Close()
//	socket, err := srv.Connect()
//	c, err := client.NewConn(ctx, socket, client.Options{})
//
// It needs cgo, and OpenGL 4.3 through EGL. Its windows are off screen; the gpusrv command
// serves a desktop.
package server
