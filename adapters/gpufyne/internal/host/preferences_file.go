package host

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
)

var errDamaged = errors.New("the file is damaged")

// preferencesFile is the path of a file that holds one JSON object.
type preferencesFile string

// read returns nil for a file that is missing or empty, as it is for a moment when Fyne's own app saves it.
func (f preferencesFile) read() (values, error) {
	data, err := readFile(string(f))
	if len(data) == 0 || err != nil {
		return nil, err
	}
	var stored values
	var compact bytes.Buffer // Values are compared as bytes.
	if err = json.Compact(&compact, data); err == nil {
		err = json.Unmarshal(compact.Bytes(), &stored)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return stored, nil
}

func (f preferencesFile) write(v values) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // Values must read back byte for byte.
	if err := encoder.Encode(v); err != nil {
		return err
	}
	if err := checkFileSize(int64(data.Len())); err != nil {
		return err
	}
	return replaceFile(string(f), data.Bytes())
}

// setAside keeps a copy of a damaged file, for its owner to mend.
func (f preferencesFile) setAside() error {
	kept := string(f) + ".damaged-" + rand.Text()[:8]
	data, err := readFile(string(f))
	if err == nil {
		err = replaceFile(kept, data)
	}
	if err == nil {
		fyne.LogError("Keeping the old preferences as "+kept, errDamaged)
	}
	return err
}
