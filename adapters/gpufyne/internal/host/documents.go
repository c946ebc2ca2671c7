package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
)

// documents implements [fyne.Storage] on the Documents folder inside the app's own folder.
type documents struct {
	app    *App
	config string
}

func (d *documents) root() string   { return filepath.Join(d.config, d.app.UniqueID()) }
func (d *documents) folder() string { return filepath.Join(d.root(), "Documents") }

// RootURI makes the folder, since callers write into it.
func (d *documents) RootURI() fyne.URI {
	if d.app.id != "" {
		if err := os.MkdirAll(d.root(), 0o700); err != nil {
			fyne.LogError("Cannot make the app's folder", err)
		}
	}
	return storage.NewFileURI(d.root())
}

func (d *documents) locate(name string) (fyne.URI, error) {
	if d.app.id == "" {
		return nil, errNoID
	}
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return nil, fmt.Errorf("the name %q is not within the app's documents", name)
	}
	return storage.NewFileURI(filepath.Join(d.folder(), name)), nil
}

func (d *documents) Create(name string) (fyne.URIWriteCloser, error) {
	uri, err := d.locate(name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.folder(), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(uri.Path(), os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, storage.ErrAlreadyExists
	} else if err != nil {
		return nil, err
	}
	f.Close()
	return storage.Writer(uri)
}

func (d *documents) Save(name string) (fyne.URIWriteCloser, error) {
	uri, err := d.locate(name)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(uri.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil, storage.ErrNotExists
	}
	return storage.Writer(uri)
}

func (d *documents) Open(name string) (fyne.URIReadCloser, error) {
	uri, err := d.locate(name)
	if err != nil {
		return nil, err
	}
	return storage.Reader(uri)
}

func (d *documents) Remove(name string) error {
	uri, err := d.locate(name)
	if err != nil {
		return err
	}
	return storage.Delete(uri)
}

func (d *documents) List() []string {
	if d.app.id == "" {
		return nil
	}
	entries, err := os.ReadDir(d.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		fyne.LogError("Cannot list the app's documents", err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
