package compare

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// sampleBytes is the decoded size of the default assets.
const sampleBytes = 32 << 20

// iconDirs lists the folders that hold the system's icon themes.
func iconDirs() []string {
	dirs := filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))
	for i := range dirs {
		dirs[i] = filepath.Join(dirs[i], "icons")
	}
	return dirs
}

// sampleTheme picks about size bytes from the theme that has the most PNG files.
// It returns no assets if that theme is much smaller.
//
// Files are taken in the order of their contents' digests, which is the same on
// every machine and favours no size. A theme's copies of one file count once, so
// that what dedup saves is saved between apps and not within one.
func sampleTheme(iconDirs []string, size int64) (theme string, sample []asset) {
	theme, files := largestTheme(iconDirs)
	type candidate struct {
		asset
		digest [sha256.Size]byte
	}
	var candidates []candidate
	for _, path := range files {
		if file, err := os.ReadFile(path); err == nil {
			if n, err := decodedSize(file); err == nil {
				candidates = append(candidates, candidate{asset{path, n}, sha256.Sum256(file)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return bytes.Compare(a.digest[:], b.digest[:]) })
	var taken int64
	for _, c := range slices.CompactFunc(candidates, func(a, b candidate) bool { return a.digest == b.digest }) {
		taken += c.bytes
		if taken > size {
			taken -= c.bytes
			break
		}
		sample = append(sample, c.asset)
	}
	if taken < size*3/4 {
		return "", nil
	}
	return theme, sample
}

func largestTheme(iconDirs []string) (theme string, pngs []string) {
	for _, dir := range iconDirs {
		entries, _ := os.ReadDir(dir) // most of these folders do not exist
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			files, _ := demo.Files(path, func(error) {})
			files = slices.DeleteFunc(files, func(f string) bool { return !strings.HasSuffix(f, ".png") })
			if len(files) > len(pngs) {
				theme, pngs = path, files
			}
		}
	}
	return theme, pngs
}
