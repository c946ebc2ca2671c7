package client

import "github.com/gpusrv/gpusrv/protocol"

// Clipboard returns the text on the desktop's clipboard, or "" if there is none.
func (c *Conn) Clipboard() (string, error) {
	var reply protocol.Clipboard
	err := c.call(&protocol.GetClipboard{}, &reply)
	return reply.Text, err
}

// SetClipboard puts text on the desktop's clipboard, where it outlasts this
// application. Like Sync, it reports an earlier call's error.
func (c *Conn) SetClipboard(text string) error {
	if err := protocol.CheckLimit("clipboard bytes", int64(len(text)), protocol.MaxClipboard); err != nil {
		return err
	}
	m := protocol.SetClipboard{Length: uint32(len(text))}
	c.mu.Lock()
	var err error
	if text == "" {
		err = c.send(&m)
	} else {
		err = (&payload{c, &m, &m.Data}).addBytes([]byte(text), nil)
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}
	return c.Sync()
}
