package host

import (
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

// bus is the app's private connection to the session bus, made on first use. The process's shared connection is not
// used, because the tray closes it, and because it launches a bus if there is none.
type bus struct {
	dialling sync.Mutex
	conn     atomic.Pointer[dbus.Conn]
}

// connect blocks until the bus answers, so the main goroutine must not call it.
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
