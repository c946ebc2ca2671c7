package gles

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestTheTranslationsAreBounded(t *testing.T) {
	var cache translationCache
	quarter := &translation{source: strings.Repeat(" ", wire.MaxGLTranslations/4-objectBytes)}
	for i := range byte(5) {
		cache.add(dedupe.Key{i}, quarter)
		cache.find(dedupe.Key{0})
	}
	for i, kept := range []bool{true, false, true, true, true} {
		if found := cache.find(dedupe.Key{byte(i)}) != nil; found != kept {
			t.Errorf("translation %d: found is %v", i, found)
		}
	}
}
