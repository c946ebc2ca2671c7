package top

import (
	"fmt"
	"slices"
	"strings"
)

// list is a table that is sorted, scrolls, and has a selected row.
type list[T any] struct {
	columns  []column[T]
	same     []func(a, b T) bool // tests that identify a row in the next sample, the most reliable first
	given    []T                 // in the server's order, which breaks ties
	rows     []T
	sortedBy int
	reversed bool

	cursor, first int // the selected row, and the first that shows
	width, height int // height counts rows, without the heading
}

func newList[T any](columns []column[T], sortedBy string, same ...func(a, b T) bool) *list[T] {
	return &list[T]{columns: columns, same: same, sortedBy: slices.IndexFunc(columns, func(c column[T]) bool { return c.title == sortedBy })}
}

func (l *list[T]) selected() (row T, ok bool) {
	if len(l.rows) == 0 {
		return row, false
	}
	return l.rows[l.cursor], true
}

// find returns where a row of an earlier sample is now, or -1.
func (l *list[T]) find(old T) int {
	for _, same := range l.same {
		if l.cursor < len(l.rows) && same(old, l.rows[l.cursor]) {
			return l.cursor
		}
		if i := slices.IndexFunc(l.rows, func(row T) bool { return same(old, row) }); i >= 0 {
			return i
		}
	}
	return -1
}

// set replaces the rows. The selection follows its row, or keeps its position if the row has gone.
func (l *list[T]) set(rows []T) {
	old, had := l.selected()
	l.given, l.rows = rows, slices.Clone(rows)
	slices.SortStableFunc(l.rows, l.columns[l.sortedBy].compare)
	if l.reversed {
		slices.Reverse(l.rows)
	}
	if i := l.find(old); had && i >= 0 {
		l.cursor = i
	}
	l.move(0)
}

func (l *list[T]) resize(width, height int) {
	l.width, l.height = width, max(height, 1)
	l.move(0)
}

func (l *list[T]) move(by int) {
	l.cursor = max(min(l.cursor+by, len(l.rows)-1), 0)
	l.first = max(min(l.first, l.cursor, len(l.rows)-l.height), l.cursor-l.height+1, 0)
}

// shows reports whether column i fits the terminal. The column that the list is sorted by is always shown.
func (l *list[T]) shows(i int) bool {
	return l.columns[i].minTerminalWidth <= l.width || i == l.sortedBy
}

func (l *list[T]) sortByNext(step int) {
	n := len(l.columns)
	next := (l.sortedBy + step + n) % n
	for !l.shows(next) {
		next = (next + step + n) % n
	}
	l.sortedBy, l.reversed = next, false
	l.set(l.given)
}

func (l *list[T]) press(key string) {
	switch key {
	case "up", "k":
		l.move(-1)
	case "down", "j":
		l.move(1)
	case "pgup":
		l.move(-l.height)
	case "pgdown", "space":
		l.move(l.height)
	case "home", "g":
		l.move(-len(l.rows))
	case "end", "G":
		l.move(len(l.rows))
	case "left", "<":
		l.sortByNext(-1)
	case "right", ">", "s":
		l.sortByNext(1)
	case "r":
		l.reversed = !l.reversed
		l.set(l.given)
	}
}

// position returns the selected row's number and the total, or "" if all rows are visible.
func (l *list[T]) position() string {
	if len(l.rows) <= l.height {
		return ""
	}
	return fmt.Sprintf("%d/%d", l.cursor+1, len(l.rows))
}

// view returns the heading and the visible rows. With no rows it shows the text none.
func (l *list[T]) view(p palette, none string) []string {
	lines := []string{p.heading(fill(l.line(" ", func(i int) string {
		title := l.columns[i].title
		if i != l.sortedBy {
			return title
		}
		if l.reversed {
			return "▲" + title
		}
		return "▼" + title
	}), l.width))}
	for n := l.first; n < min(l.first+l.height, len(l.rows)); n++ {
		text := func(i int) string { return l.columns[i].text(l.rows[n]) }
		if n == l.cursor {
			lines = append(lines, p.selected(fill(l.line(">", text), l.width)))
		} else {
			lines = append(lines, l.line(" ", text))
		}
	}
	if len(l.rows) == 0 {
		lines = append(lines, "  "+none)
	}
	return append(lines, make([]string, l.height+1-len(lines))...)
}

func (l *list[T]) line(mark string, text func(column int) string) string {
	var b strings.Builder
	b.WriteString(mark)
	for i, c := range l.columns {
		if c.width == 0 {
			b.WriteString(" " + text(i))
		} else if l.shows(i) {
			fmt.Fprintf(&b, "%*s ", c.width, clip(text(i), c.width))
		}
	}
	return b.String()
}
