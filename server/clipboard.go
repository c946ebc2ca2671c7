package server

import "github.com/gpusrv/gpusrv/protocol/wire"

func clipboardHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *windowSet { return &c.windows }, on(getClipboard), on(setClipboard))
}

// getClipboard runs asynchronously, since the clipboard's owner may be slow.
func getClipboard(set *windowSet, seq uint64, _ *wire.GetClipboard) error {
	if err := checkClipboardUse(set); err != nil {
		set.out.reply(seq, nil, err)
		return nil
	}
	set.jobs.runAsync(func() {
		text, err := set.display.desktop.Clipboard()
		set.out.reply(seq, &wire.Clipboard{Text: text}, displayError(err))
	})
	return nil
}

func setClipboard(set *windowSet, _ uint64, m *wire.SetClipboard) error {
	if err := wire.CheckLimit("clipboard bytes", int64(m.Length), wire.MaxClipboard); err != nil {
		return err
	}
	return set.in.withPayload(0, m.Data, int(m.Length), set.jobs.refuse, func(text []byte) (work, error) {
		if err := checkClipboardUse(set); err != nil {
			return work{}, err
		}
		return work{}, displayError(set.display.desktop.SetClipboard(string(text)))
	})
}

// checkClipboardUse leaves it to the user whether a sandboxed client reaches the clipboard. An
// offscreen window has the focus whenever its client likes, so that does not count.
func checkClipboardUse(set *windowSet) error {
	if !set.client.Sandboxed {
		return nil
	}
	for _, w := range set.windows {
		if !set.display.headless && w.state().focused {
			return nil
		}
	}
	return errSandboxed("use the clipboard while none of its windows has the keyboard's focus")
}
