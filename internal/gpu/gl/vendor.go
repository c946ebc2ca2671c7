package gl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ownVendor starts the file name of gpusrv's OpenGL library.
const ownVendor = "libEGL_gpusrv."

// hideOwnVendor keeps libglvnd from loading gpusrv's OpenGL library, with which a server would wait for itself. It must
// precede the process's first call of EGL. It changes the environment only if that leads to the library, and only once.
var hideOwnVendor = sync.OnceFunc(func() {
	const variable = "__EGL_VENDOR_LIBRARY_FILENAMES"
	files, named := os.LookupEnv(variable)
	all := filepath.SplitList(files)
	if !named {
		all = vendorsIn(vendorFolders())
	}
	if !slices.ContainsFunc(all, isOwnVendor) {
		return
	}
	others := slices.DeleteFunc(all, isOwnVendor)
	for _, folders := range [...]string{vendorFolders(), systemVendorFolders} {
		if len(others) == 0 {
			others = slices.DeleteFunc(vendorsIn(folders), isOwnVendor)
		}
	}
	_ = os.Setenv(variable, strings.Join(others, ":")) // Setenv fails only for an invalid name or a NUL byte.
})

const systemVendorFolders = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"

func vendorFolders() string {
	if folders, named := os.LookupEnv("__EGL_VENDOR_LIBRARY_DIRS"); named {
		return folders
	}
	return systemVendorFolders
}

// vendorsIn lists the vendors' files in the order in which libglvnd reads them.
func vendorsIn(folders string) (files []string) {
	for _, folder := range filepath.SplitList(folders) {
		entries, _ := os.ReadDir(folder) // libglvnd skips a folder that it cannot read
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".json") {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}

func isOwnVendor(file string) bool {
	var vendor struct {
		ICD struct {
			Path string `json:"library_path"`
		}
	}
	text, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(text, &vendor) != nil {
		return false
	}
	target, _ := filepath.EvalSymlinks(vendor.ICD.Path) // the path may be a bare name
	return strings.HasPrefix(filepath.Base(vendor.ICD.Path), ownVendor) || strings.HasPrefix(filepath.Base(target), ownVendor)
}
