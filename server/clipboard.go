package server

import "github.com/gpusrv/gpusrv/protocol/wire"

// getClipboard works beside later requests, since the clipboard's owner may be slow.
func (c *conn) getClipboard(seq uint64, _ *wire.GetClipboard) error {
	if err := c.checkClipboardUse(); err != nil {
		c.reply(seq, nil, err)
		return nil
	}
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
		if err := c.checkClipboardUse(); err != nil {
			return work{}, err
		}
		return work{}, displayError(c.desktop.SetClipboard(string(text)))
	})
}

// checkClipboardUse leaves it to the user whether a sandboxed client reaches the clipboard. An
// offscreen window has the focus whenever its client likes, so that does not count.
func (c *conn) checkClipboardUse() error {
	if !c.sandboxed {
		return nil
	}
	for _, w := range c.windows {
		if !c.welcome.Headless && w.hasFocus() {
			return nil
		}
	}
	return errSandboxed("use the clipboard while none of its windows has the keyboard's focus")
}
