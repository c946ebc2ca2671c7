package host

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"reflect"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/godbus/dbus/v5"
)

const wideRedSVG = `<svg viewBox="10 10 20 10"><rect x="10" y="10" width="20" height="10" fill="#ff0000"/></svg>`

type menuNode struct {
	ID       int32
	Props    map[string]dbus.Variant
	Children []dbus.Variant
}

// readMenu returns an outline of the menu as the desktop sees it, and each line's item.
func readMenu(t *testing.T, menu dbus.BusObject) (outline []string, ids map[string]int32) {
	var revision uint32
	var root menuNode
	check(t, menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root))
	ids = make(map[string]int32)
	var walk func(menuNode, string)
	walk = func(parent menuNode, indent string) {
		for _, child := range parent.Children {
			var node menuNode
			check(t, child.Store(&node))
			line, _ := node.Props["label"].Value().(string)
			if node.Props["toggle-type"].Value() == "checkmark" {
				line += " checked"
			}
			if node.Props["enabled"].Value() == false {
				line += " disabled"
			}
			if node.Props["icon-data"].Value() != nil {
				line += " icon"
			}
			outline, ids[line] = append(outline, indent+line), node.ID
			walk(node, indent+"  ")
		}
	}
	walk(root, "")
	return outline, ids
}

type shownWindow struct {
	fyne.Window
	events chan string
}

func (w shownWindow) Show() { w.events <- "shown" }

func TestTray(t *testing.T) {
	newHome(t)
	const service = "org.kde.StatusNotifierWatcher"
	desktop, joined := newBus(t), make(chan string, 4)
	serve(t, desktop, service, "/StatusNotifierWatcher", service, map[string]any{
		"RegisterStatusNotifierItem": func(sender dbus.Sender, _ string) *dbus.Error {
			joined <- string(sender)
			return nil
		},
	})

	a, events := newApp(t, testID), make(chan string, 64)
	icon := fyne.NewStaticResource("red.svg", []byte(wideRedSVG))
	menu := fyne.NewMenu("", &fyne.MenuItem{Label: "a_b", Icon: icon, Action: func() { events <- "clicked" }},
		&fyne.MenuItem{Label: "More", ChildMenu: fyne.NewMenu("", &fyne.MenuItem{Label: "On", Checked: true, Disabled: true})})
	a.SetSystemTrayMenu(menu)
	a.SetSystemTrayIcon(icon)
	a.SetSystemTrayWindow(shownWindow{a.NewWindow(""), events})
	equal(t, a.SystemTrayMenu() == menu, true)
	run(t, a)

	sender := receive(t, joined)
	item, shown := desktop.Object(sender, "/StatusNotifierItem"), desktop.Object(sender, "/StatusNotifierMenu")
	var title string
	check(t, item.StoreProperty("org.kde.StatusNotifierItem.Title", &title))
	equal(t, title, testID)
	var pixmaps []struct {
		W, H int32
		ARGB []byte
	}
	check(t, item.StoreProperty("org.kde.StatusNotifierItem.IconPixmap", &pixmaps))
	equal(t, pixmaps[0].ARGB[4*(32*svgIconSide+32):][:4], []byte{255, 255, 0, 0})
	check(t, item.Call("org.kde.StatusNotifierItem.Activate", 0, int32(0), int32(0)).Err)
	equal(t, receive(t, events), "shown")

	outline, ids := readMenu(t, shown)
	equal(t, outline, []string{"a__b icon", "More", "  On checked disabled", "", "Quit"})
	equal(t, len(menu.Items), 2)
	// The library drops a click that comes before anyone listens, so the clicks repeat.
	click := func(line string) {
		shown.Call("com.canonical.dbusmenu.Event", 0, ids[line], "clicked", dbus.MakeVariant(0), uint32(0))
	}
	eventually(t, "the action", func() bool { click("a__b icon"); return len(events) > 0 })
	equal(t, receive(t, events), "clicked")

	a.SetSystemTrayMenu(fyne.NewMenu("", fyne.NewMenuItem("New", nil), fyne.NewMenuItem("Quit", nil)))
	eventually(t, "the new menu", func() bool {
		outline, ids = readMenu(t, shown)
		return reflect.DeepEqual(outline, []string{"New", "Quit"})
	})
	eventually(t, "the app to leave the tray", func() bool {
		click("Quit")
		var present bool
		check(t, desktop.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, sender).Store(&present))
		return !present
	})
}

func TestTrayIcons(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(bitmap([]byte(wideRedSVG))))
	check(t, err)
	red := color.RGBA{R: 255, A: 255}
	for y, want := range map[int]color.RGBA{15: {}, 16: red, 47: red, 48: {}} {
		equal(t, color.RGBAModel.Convert(img.At(0, y)), color.Color(want))
	}

	logged := captureLog(t)
	var wide bytes.Buffer
	check(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, maxIconSide+1, 1))))
	equal(t, bitmap(wide.Bytes()), nil)
	logged.await(t, "over the limit")
	equal(t, bitmap([]byte("no picture")), nil)
	logged.await(t, "neither a bitmap nor an SVG")
}

func TestTrayMenuDepthIsLimited(t *testing.T) {
	newHome(t)
	logged := captureLog(t)
	item := &fyne.MenuItem{Label: "Again"}
	item.ChildMenu = fyne.NewMenu("", item)
	depth := 0
	for items := newApp(t, testID).trayItems(item.ChildMenu.Items, 0); items != nil; items = items[0].children {
		depth++
	}
	equal(t, depth, maxTrayDepth)
	logged.await(t, "menus deep")
}
