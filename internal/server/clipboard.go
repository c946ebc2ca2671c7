package server

import "github.com/gpusrv/gpusrv/internal/wire"

// getClipboard works beside later requests, since the clipboard's owner may be slow.
func (c *conn) getClipboard(seq uint64, _ *wire.GetClipboard) error {
	c.beside(func() {
		text, err := c.desktop.Clipboard()
		c.reply(seq, &wire.Clipboard{Text: text}, displayError(err))
	})
	return nil
}

func (c *conn) setClipboard(_ uint64, m *wire.SetClipboard) error {
	if err := wire.CheckLimit("clipboard bytes", int64(m.Length), wire.MaxClipboard); err != nil {
		return err
	}
	return c.withPayload(0, m.Data, int(m.Length), c.refuse, func(text []byte) (work, error) {
		return work{}, displayError(c.desktop.SetClipboard(string(text)))
	})
}
