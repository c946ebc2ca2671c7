package client

import "github.com/gpusrv/gpusrv/protocol/wire"

// Clipboard returns the text on the desktop's clipboard, or "" if there is none.
func (c *Conn) Clipboard() (string, error) {
	var reply wire.Clipboard
	err := c.call(&wire.GetClipboard{}, &reply)
	return reply.Text, err
}

// SetClipboard puts text on the desktop's clipboard, where it outlasts this
// application. Like Sync, it reports an earlier call's error.
func (c *Conn) SetClipboard(text string) error {
	c = c.orPlaceholder()
	if err := wire.CheckLimit("clipboard bytes", int64(len(text)), wire.MaxClipboard); err != nil {
		return err
	}
	return c.firstError(c.retry(func() error {
		m := wire.SetClipboard{Length: uint32(len(text))}
		c.mu.Lock()
		if text == "" {
			_ = c.send(&m) // a failure reaches whoever waits
		} else {
			_ = (&payload{c, &m, &m.Data}).addBytes([]byte(text), nil)
		}
		done := c.ask(&wire.Sync{}, nil)
		c.mu.Unlock()
		return done.wait()
	}))
}
