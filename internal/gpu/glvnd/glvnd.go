// Package glvnd reads and writes the files and variables that tell libglvnd which EGL drivers, its vendors, to load.
package glvnd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// Library is the file name of gpusrv's own vendor.
	Library = ownPrefix + ".0"
	// FilesVariable lists the vendors' files in the order in which they are tried. If it is set, no other is loaded.
	FilesVariable = "__EGL_VENDOR_LIBRARY_FILENAMES"

	ownPrefix     = "libEGL_gpusrv.so"
	systemFolders = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"
)

// vendorFile is the content of a vendor's file.
type vendorFile struct {
	Version string `json:"file_format_version"`
	ICD     struct {
		Path string `json:"library_path"`
	}
}

// Describe returns the content of a vendor's file that names a library.
func Describe(library string) []byte {
	vendor := vendorFile{Version: "1.0.0"}
	vendor.ICD.Path = library
	text, _ := json.Marshal(vendor) // Strings always have an encoding.
	return text
}

// Others returns the files of the vendors that this process's environment leads to, without gpusrv's own, and reports
// whether that was among them. If it was the only one, the result is the vendors that are installed.
func Others() (files []string, hadOwn bool) {
	folders, named := os.LookupEnv("__EGL_VENDOR_LIBRARY_DIRS")
	if !named {
		folders = systemFolders
	}
	list, named := os.LookupEnv(FilesVariable)
	all := filepath.SplitList(list)
	if !named {
		all = filesIn(folders)
	}
	files = slices.DeleteFunc(all, isOwn)
	if len(files) == len(all) {
		return files, false
	}
	for _, installed := range [...]string{folders, systemFolders} {
		if len(files) == 0 {
			files = slices.DeleteFunc(filesIn(installed), isOwn)
		}
	}
	return files, true
}

// HideOwn keeps libglvnd from loading gpusrv's own vendor, with which a server would wait for itself. It must precede the
// process's first call of EGL. It changes the environment only if that leads to the library.
func HideOwn() {
	if files, hadOwn := Others(); hadOwn {
		_ = os.Setenv(FilesVariable, strings.Join(files, ":")) // Setenv fails only for an invalid name or a NUL byte.
	}
}

// filesIn lists the vendors' files in the order in which libglvnd reads them.
func filesIn(folders string) (files []string) {
	for _, folder := range filepath.SplitList(folders) {
		entries, _ := os.ReadDir(folder) // libglvnd skips a folder that it cannot read.
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".json") {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}

// isOwn reports whether a file names gpusrv's library. Like libglvnd, it ignores what follows the JSON value.
func isOwn(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var vendor vendorFile
	if json.NewDecoder(file).Decode(&vendor) != nil {
		return false
	}
	target, _ := filepath.EvalSymlinks(vendor.ICD.Path) // The path may be a bare name.
	return strings.HasPrefix(filepath.Base(vendor.ICD.Path), ownPrefix) || strings.HasPrefix(filepath.Base(target), ownPrefix)
}
