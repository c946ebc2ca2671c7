package host

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/systray"
)

// maxTrayDepth limits how deeply menus nest. D-Bus drops a connection that sends more than 64 nested containers, and
// each menu takes three.
const maxTrayDepth = 16

type trayItem struct {
	label                        string
	icon                         []byte
	separator, checked, disabled bool
	action                       func()
	children                     []trayItem
}

// withQuit returns items with a last one that quits. It leaves the program's menu as it is.
func withQuit(items []*fyne.MenuItem) []*fyne.MenuItem {
	quit := fyne.MenuItem{Label: lang.L("Quit")}
	items = slices.Clone(items)
	if last := len(items) - 1; last >= 0 && (items[last].IsQuit || items[last].Label == quit.Label) {
		quit, items = *items[last], items[:last]
	} else if last >= 0 {
		items = append(items, fyne.NewMenuItemSeparator())
	}
	quit.IsQuit = true
	return append(items, &quit)
}

func (a *App) trayItems(items []*fyne.MenuItem, depth int) []trayItem {
	if depth == maxTrayDepth {
		fyne.LogError("Leaving out part of the tray's menu", fmt.Errorf("it is over %d menus deep", maxTrayDepth))
		return nil
	}
	copies := make([]trayItem, len(items))
	for i, item := range items {
		c := trayItem{
			label:     strings.ReplaceAll(busText(item.Label), "_", "__"), // A lone one marks an access key.
			separator: item.IsSeparator, checked: item.Checked, disabled: item.Disabled,
			action: item.Action,
		}
		if item.IsQuit && c.action == nil {
			c.action = a.driver.Quit
		}
		if item.Icon != nil {
			c.icon = item.Icon.Content()
		}
		if item.ChildMenu != nil {
			c.children = a.trayItems(item.ChildMenu.Items, depth+1)
		}
		copies[i] = c
	}
	return copies
}

func (a *App) showTrayMenu(items []trayItem) {
	systray.ResetMenu()
	var last *systray.MenuItem
	for _, item := range items {
		last = a.addTrayItem(nil, item)
	}
	if last != nil {
		last.Show() // Adding an item tells the desktop nothing, but this does.
	}
}

// addTrayItem adds to the top menu if parent is nil. It returns nil for a separator.
func (a *App) addTrayItem(parent *systray.MenuItem, item trayItem) *systray.MenuItem {
	add, addCheckbox, addSeparator := systray.AddMenuItem, systray.AddMenuItemCheckbox, systray.AddSeparator
	if parent != nil {
		add, addCheckbox, addSeparator = parent.AddSubMenuItem, parent.AddSubMenuItemCheckbox, parent.AddSeparator
	}

	var added *systray.MenuItem
	switch {
	case item.separator:
		addSeparator()
		return nil
	case item.checked:
		added = addCheckbox(item.label, "", true)
	default:
		added = add(item.label, "")
	}
	if icon := bitmap(item.icon); icon != nil {
		added.SetIcon(icon)
	}
	if item.disabled {
		added.Disable()
	} else if item.action != nil {
		go func() {
			for range added.ClickedCh { // ResetMenu closes it.
				a.driver.DoFromGoroutine(item.action, false)
			}
		}()
	}
	for _, child := range item.children {
		a.addTrayItem(added, child)
	}
	return added
}
