package client

import "github.com/gpusrv/gpusrv/protocol/wire"

// Clipboard returns the text on the desktop's clipboard, or "" if there is none.
func (c *Conn) Clipboard() (string, error) {
	reply, err := query[wire.Clipboard](c, &wire.GetClipboard{})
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
			_ = c.out.Send(&m) // A failure reaches whoever waits.
		} else {
			_ = c.out.SendBytes(&m, &m.Data, []byte(text), nil)
		}
		done := c.out.AskBarrier(&wire.Sync{}, nil)
		c.mu.Unlock()
		return done.Wait()
	}))
}
