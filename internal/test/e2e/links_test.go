package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// readProse returns a Markdown page without its blocks of code.
func readProse(path string) string {
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(check.Must(os.ReadFile(path))), "")
}

// headingAnchors returns the anchors that GitHub makes of a page's headings.
func headingAnchors(path string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(readProse(path), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheDocsLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // a URL has a colon, and so does not match
	seen := 0
	for _, pattern := range []string{"../../../*.md", "../../../docs/*.md", "../../../bench/*.md"} {
		for _, page := range check.Must(filepath.Glob(pattern)) {
			for _, m := range link.FindAllStringSubmatch(readProse(page), -1) {
				seen++
				target, anchor := page, m[2]
				if m[1] != "" {
					target = filepath.Join(filepath.Dir(page), m[1])
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s: %v", page, err)
				} else if anchor != "" && !slices.Contains(headingAnchors(target), anchor) {
					t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
				}
			}
		}
	}
	if seen == 0 {
		t.Error("the pages have no links")
	}
}
