package host

import (
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

// bus is the app's connection to the session bus, made on first use. It is not the process's shared one, which the
// tray closes, and which launches a bus if there is none.
type bus struct {
	dialling sync.Mutex
	conn     atomic.Pointer[dbus.Conn]
}

// connect waits for as long as the bus takes to answer, so it is not for the main goroutine.
func (b *bus) connect() (*dbus.Conn, error) {
	b.dialling.Lock()
	defer b.dialling.Unlock()
	if conn := b.conn.Load(); conn != nil && conn.Connected() {
		return conn, nil
	}
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, err
	}
	b.conn.Store(conn) // From here on, close ends the wait.
	err = conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// close does not wait. A later connect makes a new connection.
func (b *bus) close() {
	if conn := b.conn.Swap(nil); conn != nil {
		conn.Close()
	}
}
