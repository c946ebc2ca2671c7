package demo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Files lists the regular files under dir in the order of their names, and
// passes whatever else it meets to warn. It follows links to files, but not
// those to folders, which can form a loop. It opens nothing but folders.
func Files(dir string, warn func(error)) ([]string, error) {
	// A link is resolved before "..", which filepath.Join would cancel against it.
	if filepath.Clean(dir) != dir {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
	}
	return appendFiles(nil, dir, warn)
}

func appendFiles(files []string, dir string, warn func(error)) ([]string, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var problem error
		if entry.IsDir() {
			files, problem = appendFiles(files, path, warn)
		} else {
			problem = checkRegular(path, entry.Type())
			if problem == nil {
				files = append(files, path)
			}
		}
		if problem != nil {
			warn(problem)
		}
	}
	return files, err
}

func checkRegular(path string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		mode = info.Mode()
	}
	switch {
	case mode.IsRegular():
		return nil
	case mode.IsDir():
		return &fs.PathError{Op: "skip", Path: path, Err: errors.New("a link to a folder is not followed")}
	}
	return &fs.PathError{Op: "skip", Path: path, Err: errors.New("not a regular file")}
}
